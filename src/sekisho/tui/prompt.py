"""The prompter for terminals. The call is printed whole into the scrollback, with a menu under it."""

from __future__ import annotations

import time
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.cells import chop_cells
from rich.console import Console
from rich.text import Text

from sekisho.gate.prompter import Answer, Choice, NoAnswer, Prompter
from sekisho.gate.session import mode_after
from sekisho.tui import prompt_view
from sekisho.tui.prompt_keys import PASTE, Terminal
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.gate.prompter import Request

MAX_REASONS = 8
_HARMLESS = ("up", "down", "escape", "ctrl+c")
_MODE_NAMES = {"default": "manual"}


@dataclass
class Menu:
    """What the keys have chosen so far. `comment` is None until Tab opens it."""

    request: Request
    mode: str
    index: int = 0
    comment: str | None = None

    @property
    def choice(self) -> Choice:
        return self.request.options[self.index].choice

    def is_stray(self, key: str) -> bool:
        """Text, which was meant for something else unless a comment is open."""
        digits = map(str, range(1, len(self.request.options) + 1))
        return self.comment is None and (len(key) == 1 or key.startswith(PASTE)) and key not in digits

    def press(self, key: str) -> Answer | None:
        """Only Enter approves: a digit moves to its option."""
        count = len(self.request.options)
        if key == "enter":
            return self._answer(self.choice, self.comment or "")
        if key == "ctrl+c" or (key == "escape" and self.comment is None):
            return self._answer(Choice.NO, "")
        if key in ("up", "down"):
            self.index = (self.index + (1 if key == "down" else -1)) % count
        elif key == "shift+tab":
            self.mode = mode_after(self.mode, self.request.modes)
        elif key in ("tab", "escape"):
            self.comment = "" if self.comment is None else None
        elif self.comment is None:
            self.index = int(key) - 1 if key in map(str, range(1, count + 1)) else self.index
        elif key in ("backspace", "ctrl+u"):
            self.comment = self.comment[:-1] if key == "backspace" else ""
        else:
            self.comment += key.removeprefix(PASTE).replace("\r\n", "\n").replace("\r", "\n")
        return None

    def _answer(self, choice: Choice, comment: str) -> Answer:
        return Answer(choice, comment, None if self.mode == self.request.mode else self.mode)

    def lines(self, width: int) -> list[Text]:
        lines = []
        for index, option in enumerate(self.request.options):
            chosen = index == self.index
            lead = f"{'❯' if chosen else ' '} {index + 1}. "
            lines += _wrapped(Text(option.label, "bold cyan" if chosen else ""), width, lead, " " * 5, words=True)
        if self.comment is not None:
            typed = _wrapped(Text(visible_line(self.comment) + "█"), width, "  Comment: ", " " * 11)
            lines += typed[-3:]
        mode = _MODE_NAMES.get(self.mode, self.mode) + " mode"
        keys = "Enter send · Esc drop the comment" if self.comment is not None else "Enter · Tab comment · Esc no"
        status = Text.assemble((mode, "bold red" if "bypass" in mode else "bold"), (f" (Shift+Tab) · {keys}", "dim"))
        return [*lines, Text(), *_wrapped(status, width, "  ", "  ", words=True)]


class TerminalPrompter(Prompter):
    """Asks on the controlling terminal, or on `device`, from any thread. Standard input and output are left alone.

    Enter counts only after a pause of `quiet` seconds since the prompt came up and since any stray text, and never
    right after such text, which it was probably meant to send.
    """

    def __init__(self, device: str = "/dev/tty", quiet: float = 0.4) -> None:
        self.device = device
        self.quiet = quiet
        self.is_terminal = False
        with suppress(NoAnswer), closing(Terminal(device).screen):
            self.is_terminal = True
        self._held: list[str] | None = None  # notices that came while a menu was on the screen

    def notify(self, text: str) -> None:
        if (held := self._held) is not None:
            held.append(text)
            return
        with suppress(NoAnswer, OSError), closing(Terminal(self.device).screen) as screen:
            Console(file=screen).print(Text(visible_line(text), "yellow"), soft_wrap=True)

    async def ask(self, request: Request) -> Answer:
        terminal = Terminal(self.device)
        held = self._held = []
        try:
            with closing(terminal.screen), terminal.raw():
                return await self._converse(terminal, request)
        except OSError as error:
            raise NoAnswer(f"the terminal failed: {error.strerror}") from error
        finally:
            self._held = None
            for text in held:
                self.notify(text)

    async def _converse(self, terminal: Terminal, request: Request) -> Answer:
        menu = Menu(request, request.mode)
        width, height = terminal.size
        terminal.write("\n" + _rendered(terminal, _call_lines(request, width, height - len(menu.lines(width)) - 1)))
        drawn: list[Text] = []
        answer, was_text, deaf_until = None, False, time.monotonic() + self.quiet
        try:
            while answer is None:
                lines = menu.lines(terminal.size[0])
                terminal.write(_erasing(drawn, terminal.size[0]) + _rendered(terminal, lines))
                drawn = lines
                for key in await terminal.keys():
                    ends_text, was_text = was_text and key == "enter", menu.is_stray(key)
                    if was_text or ends_text or (time.monotonic() < deaf_until and key not in _HARMLESS):
                        deaf_until = time.monotonic() + self.quiet
                    elif answer := menu.press(key):
                        break
        finally:
            terminal.write(_erasing(drawn, terminal.size[0]))
        said = next(option.label for option in request.options if option.choice == answer.choice)
        said += f": {visible_line(answer.comment)}" * bool(answer.comment)
        said += f" · {_MODE_NAMES.get(answer.mode, answer.mode)} mode" if answer.mode else ""
        result = Text(said, "red" if answer.choice == Choice.NO else "green")
        terminal.write(_rendered(terminal, _wrapped(result, width, "❯ ", "  ", words=True)))
        return answer


def _call_lines(request: Request, width: int, room: int) -> list[Text]:
    """Every line of the call has a bar before it, so that none can pose as a part of the prompt."""
    heading = Text.assemble(("── ", "dim"), (prompt_view.title(request), "bold"), " ")
    heading.append("─" * (width - heading.cell_len - 1), "dim")
    lines = _wrapped(heading, width, "", "")
    for line in prompt_view.subject(request):
        lines += _wrapped(line, width, "│ ", "┆ ")
    for line in prompt_view.details(request):
        lines += _wrapped(line, width, "╎ ", "┆ ")
    reasons, why = request.reasons, [Text()]
    for reason in reasons[:MAX_REASONS] + [f"and {len(reasons) - MAX_REASONS} more"] * (len(reasons) > MAX_REASONS):
        why += _wrapped(Text(reason), width, "• ", "  ", words=True)
    if len(lines) + len(why) + 1 > room:
        warning = Text(
            f"The call takes {len(lines)} lines, more than fit here. Scroll up to read it all.", "bold yellow"
        )
        why += _wrapped(warning, width, "↑ ", "  ", words=True)
        for line in prompt_view.recap(request, 2 * width):
            why += _wrapped(line, width, "│ ", "┆ ")
    return [*lines, *why, Text()]


def _wrapped(text: Text, width: int, first: str, rest: str, words: bool = False) -> list[Text]:
    """`text` in lines that fit. Without `words` it is cut at the edge, and no blank is dropped."""
    room = max(width - len(first) - 1, 4)
    if "\t" in text.plain:
        text.expand_tabs(4)
    if text.cell_len <= room:
        pieces: Iterable[Text] = [text]
    elif words:
        pieces = text.wrap(Console(), room, overflow="fold")
    else:
        offsets = [0]
        for chunk in chop_cells(text.plain, room)[:-1]:
            offsets.append(offsets[-1] + len(chunk))
        pieces = text.divide(offsets[1:])
    return [Text.assemble((rest if n else first, "" if words else "dim"), piece) for n, piece in enumerate(pieces)]


def _rendered(terminal: Terminal, lines: list[Text]) -> str:
    console = Console(file=terminal.screen, force_jupyter=False)
    with console.capture() as captured:
        for line in lines:
            console.print(line, soft_wrap=True)
    return captured.get()


def _erasing(lines: list[Text], width: int) -> str:
    """Back to where `lines` began, which a narrowed window may have folded."""
    rows = sum(max(line.cell_len - 1, 0) // width + 1 for line in lines)
    return f"\r\x1b[{rows}A\x1b[J" if rows else ""
