"""Key presses from the controlling terminal, whatever standard input and output are."""

from __future__ import annotations

import asyncio
import codecs
import math
import os
import re
import select
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from sekisho.gate.prompter import NoAnswer

if sys.platform != "win32":
    import termios

PASTE = "paste:"
_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_ESCAPE_SECONDS = 0.05
_POLL_SECONDS = 0.015
_LOCAL_FLAGS, _CONTROL_CHARACTERS = 3, 6  # Their places in the list that `tcgetattr` returns.
_NAMES = {
    **dict.fromkeys(("\x1b[A", "\x1bOA", "\x10"), "up"),
    **dict.fromkeys(("\x1b[B", "\x1bOB", "\x0e"), "down"),
    **dict.fromkeys(("\r", "\n"), "enter"),
    **dict.fromkeys(("\x7f", "\x08"), "backspace"),
    **dict.fromkeys(("\x03", "\x04"), "ctrl+c"),
    "\x1b": "escape",
    "\t": "tab",
    "\x1b[Z": "shift+tab",
    "\x15": "ctrl+u",
}
_KEY = re.compile(r"(?s)\x1b\[200~(.*?)\x1b\[201~|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P_^X].*?(?:\x07|\x1b\\)|\x1bO.|\x1b?.")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*|O)?\Z")


def keys_in(text: str) -> list[str]:
    """A named key, one printable character, or `PASTE` and pasted text. Any other sequence is dropped whole."""
    keys = []
    for match in _KEY.finditer(text):
        sequence, pasted = match[0], match[1]
        if pasted is not None:
            keys.append(PASTE + pasted)
        elif sequence in _NAMES:
            keys.append(_NAMES[sequence])
        elif sequence[0] >= " ":  # The control characters, Escape among them, all come before the blank.
            keys.append(sequence)
    return keys


class Terminal:
    """`screen` is written to. Inside `raw`, `keys` waits for presses."""

    def __init__(self, device: str) -> None:
        if sys.platform == "win32":
            raise NoAnswer("the terminal prompt does not run on Windows")
        try:
            self._descriptor = os.open(device, os.O_RDWR | os.O_NOCTTY)
        except OSError:
            raise NoAnswer("there is no terminal to ask on") from None
        if not os.isatty(self._descriptor):
            os.close(self._descriptor)
            raise NoAnswer(f"{device} is not a terminal")
        self.screen: IO[str] = open(self._descriptor, "w", encoding="utf-8", errors="backslashreplace")  # noqa: SIM115
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    @property
    def size(self) -> tuple[int, int]:
        columns, lines = os.get_terminal_size(self._descriptor)
        return columns or 80, lines or 24

    def write(self, text: str) -> None:
        self.screen.write(text)
        self.screen.flush()

    @contextmanager
    def raw(self) -> Iterator[None]:
        before = termios.tcgetattr(self._descriptor)
        during = termios.tcgetattr(self._descriptor)
        during[_LOCAL_FLAGS] &= ~(termios.ECHO | termios.ICANON | termios.ISIG | termios.IEXTEN)
        during[_CONTROL_CHARACTERS][termios.VMIN], during[_CONTROL_CHARACTERS][termios.VTIME] = 1, 0
        termios.tcsetattr(self._descriptor, termios.TCSAFLUSH, during)
        try:
            self.write("\x1b[0m\x1b[?25l\x1b[?2004h")  # Plain text, no cursor, and pasted text marked as such.
            yield
        finally:
            self.write("\x1b[?2004l\x1b[?25h")
            termios.tcsetattr(self._descriptor, termios.TCSAFLUSH, before)

    async def keys(self) -> list[str]:
        text = await self._read(None) or ""
        while True:
            pasting = text.rfind(_PASTE_START) > text.rfind(_PASTE_END)
            if not (pasting or _UNFINISHED.search(text)):
                return keys_in(text)
            more = await self._read(1 if pasting else _ESCAPE_SECONDS)
            if more is None:
                return keys_in(text + _PASTE_END if pasting else text)
            text += more

    async def _read(self, seconds: float | None) -> str | None:
        """Polled, since on macOS an event loop cannot watch /dev/tty."""
        deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        while not select.select([self._descriptor], [], [], 0)[0]:
            if time.monotonic() > deadline:
                return None
            await asyncio.sleep(_POLL_SECONDS)
        if not (data := os.read(self._descriptor, 65536)):
            raise NoAnswer("the terminal was closed")
        return self._decoder.decode(data)
