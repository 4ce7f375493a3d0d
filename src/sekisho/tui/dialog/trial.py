"""The line for trying a command. It shows what would be decided; nothing is run or recorded."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input, Static

from sekisho.advice.calls import read_call
from sekisho.engine.prose import label, sentence, shown
from sekisho.tui.dialog.widgets import COLOURS, MUTED, Field, plain

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate

_MAX_LABEL = 40


class Trial(Vertical):
    def __init__(self, gate: Gate) -> None:
        super().__init__()
        self.border_title = "Try a command"
        self._gate = gate
        self._judged: str | None = None
        self.field = Field(placeholder="Press t, then type a command or Read(path)", id="try")

    def compose(self) -> ComposeResult:
        yield self.field
        yield Static(id="verdict")

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        if self.field.value != self._judged:  # Keys that came during a slow decision are judged together.
            self.judge()

    def judge(self) -> None:
        self._judged = text = self.field.value
        self.query_one("#verdict", Static).update(self._verdict(text) if text.strip() else "")

    def _verdict(self, text: str) -> Content:
        call = read_call(text)
        decision = self._gate.check(call.tool, call.input)
        reason, verdict = decision.deciding, str(decision.verdict)
        part = label(reason.part) if reason.part else ""
        several = len(decision.parts) > 1 and part
        return Content.assemble(
            (f" {verdict.upper()} ", f"bold reverse {COLOURS[verdict]}"),
            " ",
            plain(f"{shown(part, _MAX_LABEL)}: " if several else "", "bold"),
            plain(sentence(reason)),
            plain(f" ({reason.rule.scope})" if reason.rule else "", MUTED),
        )
