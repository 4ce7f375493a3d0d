"""A command's output: passed on or kept, and watched for the errors that a sandbox causes."""

from __future__ import annotations

import os
import select
from collections.abc import Sequence

MAX_KEPT_BYTES = 10_000_000
_MAX_LINES = 200


class Stream:
    """A pipe that `pump` empties into `target`, or into memory without one.

    `errors` collects the lines that hold one of `signs`, the fragments of messages that a sandbox can cause.
    """

    def __init__(self, target: int | None, signs: Sequence[bytes]) -> None:
        self.reader, self.writer = os.pipe()
        self.target = target
        self.signs = signs
        self.errors: list[str] = []
        self.lost: str | None = None  # Why `target` could not be written. A reader that has left is no error.
        self._kept = bytearray()
        self._dropped = 0

    def pump(self) -> None:
        unfinished_line = b""
        with open(self.reader, "rb", buffering=0) as pipe:
            while data := pipe.read(65536):
                text = unfinished_line + data
                self._watch(text)
                unfinished_line = text.rpartition(b"\n")[2][-500:]
                if self.target is None:
                    self._keep(data)
                elif not self._pass_on(self.target, data):
                    return  # the command now meets a broken pipe, as it would have without us

    def _watch(self, data: bytes) -> None:
        if signs := [sign for sign in self.signs if sign in data]:
            lines = (line for line in data.splitlines() if any(sign in line for sign in signs))
            self.errors += [os.fsdecode(line[:1000]) for line in lines]
            del self.errors[_MAX_LINES // 2 : -_MAX_LINES // 2]

    def _keep(self, data: bytes) -> None:
        self._kept += data
        if (extra := len(self._kept) - MAX_KEPT_BYTES) > MAX_KEPT_BYTES // 2:
            self._drop(extra)

    def _drop(self, count: int) -> None:
        del self._kept[MAX_KEPT_BYTES // 2 : MAX_KEPT_BYTES // 2 + count]
        self._dropped += count

    def _pass_on(self, target: int, data: bytes) -> bool:
        while data:
            try:
                data = data[os.write(target, data) :]
            except BlockingIOError:
                select.select([], [target], [])
            except OSError as error:
                self.lost = None if isinstance(error, BrokenPipeError) else error.strerror
                return False
        return True

    def text(self) -> str:
        """What was kept: all of it, or its start and its end."""
        self._drop(max(len(self._kept) - MAX_KEPT_BYTES, 0))
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        middle = MAX_KEPT_BYTES // 2
        return (self._kept[:middle] + gap + self._kept[middle:]).decode(errors="replace")
