"""A command's output: passed on or kept, and watched for the errors that a sandbox causes."""

from __future__ import annotations

import codecs
import os
import select
import threading
from collections.abc import Callable, Sequence

MAX_KEPT_BYTES = 10_000_000
_MAX_LINES = 200
_LARGEST_PIPE = 1 << 20  # Linux lets a program enlarge a pipe to this.


class Buffer:
    """Keeps all that is added, or its start and its end."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def add(self, data: bytes) -> None:
        self._kept += data
        if (extra := len(self._kept) - MAX_KEPT_BYTES) > MAX_KEPT_BYTES // 2:
            self._drop(extra)

    def _drop(self, count: int) -> None:
        del self._kept[MAX_KEPT_BYTES // 2 : MAX_KEPT_BYTES // 2 + count]
        self._dropped += count

    def take(self, is_last: bool) -> str:
        """What was added since the last call. Unless it `is_last`, half a character waits for its rest."""
        self._drop(max(len(self._kept) - MAX_KEPT_BYTES, 0))
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        kept, middle = self._kept, MAX_KEPT_BYTES // 2
        self._kept, self._dropped = bytearray(), 0
        return self._decoder.decode(kept[:middle] + gap + kept[middle:], is_last)


class Stream:
    """A pipe that `pump` empties into `target`, or into memory without one.

    `take_errors` gives the lines that hold one of `signs`, the fragments of messages that a sandbox can cause.
    `on_news` is called when there is something for `news` again.
    """

    def __init__(self, target: int | None, signs: Sequence[bytes], on_news: Callable[[], None] | None = None) -> None:
        self.reader, self.writer = os.pipe()
        self.target = target
        self.signs = signs
        self._errors: list[str] = []
        self.lost: str | None = None  # Why `target` could not be written. A reader that has left is no error.
        self._on_news = on_news
        self._has_news = False
        self._kept, self._news = Buffer(), Buffer()
        self._is_wanted = True
        self._is_open = True
        self._unfinished_line = b""
        self._lock = threading.Lock()

    def pump(self) -> None:
        while self._is_open:
            self._is_readable(wait=True)
            self.catch_up()
        with self._lock:
            os.close(self.reader)

    def catch_up(self) -> None:
        """Take in all that has been written so far. A process in the background may keep the pipe open."""
        with self._lock:
            if self._is_open and self._is_readable(wait=False):
                self._read()

    def _is_readable(self, wait: bool) -> bool:
        if not hasattr(select, "poll"):  # On Windows the read itself waits.
            return True
        events = select.poll()
        events.register(self.reader, select.POLLIN)
        return bool(events.poll(None if wait else 0))

    def _read(self) -> None:
        data = os.read(self.reader, _LARGEST_PIPE)
        text = self._unfinished_line + data
        self._watch(text)
        self._unfinished_line = text.rpartition(b"\n")[2][-500:]
        if not data:
            self._is_open = False
        elif self.target is not None:
            # If that fails, the command meets a broken pipe, as it would have without us.
            self._is_open = self._pass_on(self.target, data)
        elif self._is_wanted:
            self._keep(data)

    def _keep(self, data: bytes) -> None:
        self._kept.add(data)
        if self._on_news:
            self._news.add(data)
            if not self._has_news:
                self._has_news = True
                self._on_news()

    def _watch(self, data: bytes) -> None:
        if signs := [sign for sign in self.signs if sign in data]:
            lines = (line for line in data.splitlines() if any(sign in line for sign in signs))
            self._errors += [os.fsdecode(line[:1000]) for line in lines]
            del self._errors[_MAX_LINES // 2 : -_MAX_LINES // 2]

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

    def take_errors(self) -> list[str]:
        with self._lock:
            errors, self._errors = self._errors, []
        return errors

    def news(self, is_last: bool = False) -> str:
        """What has come since the last call, for a caller that streams it."""
        with self._lock:
            self._has_news = False
            return self._news.take(is_last)

    def text(self, is_last: bool = True) -> str:
        """What was kept since the last call. After the last, the pipe is still emptied, but nothing is kept."""
        with self._lock:
            self._is_wanted = not is_last
            return self._kept.take(is_last)
