"""The prompter for terminals. The call is printed whole into the scrollback, with a menu under it."""

from __future__ import annotations

import time
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.cells import chop_cells
from rich.console import Console
from rich.text import Text

from sekisho.engine.modes import Mode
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
    mode: Mode
    index: int = 0
    comment: str | None = None

    @property
    def choice(self) -> Choice:
        return self.request.options[self.index].choice

    @property
    def _digits(self) -> list[str]:
        return [str(number) for number in range(1, len(self.request.options) + 1)]

    def is_stray(self, key: str) -> bool:
        """Whether a key is text that has no place here, and so was probably meant for something else."""
        is_text = len(key) == 1 or key.startswith(PASTE)
        return is_text and self.comment is None and key not in self._digits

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
        elif self.comment is not None:
            self.comment = _edited(self.comment, key)
        elif key in self._digits:
            self.index = int(key) - 1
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


def _edited(comment: str, key: str) -> str:
    if key == "backspace":
        return comment[:-1]
    if key == "ctrl+u":
        return ""
    return comment + key.removeprefix(PASTE).replace("\r\n", "\n").replace("\r", "\n")


class _AccidentFilter:
    """Drops the keys of a person who was still typing something else when the prompt came up."""

    def __init__(self, menu: Menu, quiet: float) -> None:
        self._menu = menu
        self._quiet = quiet
        self._ignore_until = time.monotonic() + quiet
        self._last_was_text = False

    def accepts(self, key: str) -> bool:
        now = time.monotonic()
        is_text = self._menu.is_stray(key)
        sends_text = self._last_was_text and key == "enter"
        is_too_soon = now < self._ignore_until and key not in _HARMLESS
        self._last_was_text = is_text
        if is_text or sends_text or is_too_soon:
            self._ignore_until = now + self._quiet
            return False
        return True


class TerminalPrompter(Prompter):
    """Asks on the controlling terminal, or on `device`, from any thread. Standard input and output are left alone.

    Enter counts only after a pause of `quiet` seconds since the prompt came up and since any stray text, and never
    right after such text, which it was probably meant to send. It does not run on Windows, where it denies with that
    cause.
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
        accidents = _AccidentFilter(menu, self.quiet)
        answer = None
        try:
            while answer is None:
                lines = menu.lines(terminal.size[0])
                terminal.write(_erasing(drawn, terminal.size[0]) + _rendered(terminal, lines))
                drawn = lines
                for key in await terminal.keys():
                    if accidents.accepts(key) and (answer := menu.press(key)):
                        break
        finally:
            terminal.write(_erasing(drawn, terminal.size[0]))
        terminal.write(_rendered(terminal, _wrapped(_answer_line(request, answer), width, "❯ ", "  ", words=True)))
        return answer


def _answer_line(request: Request, answer: Answer) -> Text:
    """What stays in the scrollback in place of the menu."""
    line = next(option.label for option in request.options if option.choice == answer.choice)
    if answer.comment:
        line += f": {visible_line(answer.comment)}"
    if answer.mode:
        line += f" · {_MODE_NAMES.get(answer.mode, answer.mode)} mode"
    return Text(line, "red" if answer.choice == Choice.NO else "green")


def _call_lines(request: Request, width: int, room: int) -> list[Text]:
    """Every line of the call has a bar before it, so that none can pose as a part of the prompt."""
    heading = Text.assemble(("── ", "dim"), (prompt_view.title(request), "bold"), " ")
    heading.append("─" * (width - heading.cell_len - 1), "dim")
    lines = _wrapped(heading, width, "", "")
    for line in prompt_view.subject(request):
        lines += _wrapped(line, width, "│ ", "┆ ")
    for line in prompt_view.details(request):
        lines += _wrapped(line, width, "╎ ", "┆ ")
    reasons = request.reasons
    if len(reasons) > MAX_REASONS:
        reasons = [*reasons[:MAX_REASONS], f"and {len(reasons) - MAX_REASONS} more"]
    why = [Text()]
    for reason in reasons:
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
