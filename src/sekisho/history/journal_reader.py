"""Read the journal, oldest entry first across all conversations, in little memory.

    reader = JournalReader(state_folder(environ), project="/code/app", verdict="deny", since=time.time() - 3600)
    for entry in reader.read(): ...       # `journal.Entry` records; a later call yields only what is new
    reader.latest(20)                     # instead of `read`: the last few, without reading every file
    for entry in reader.follow(): ...     # what came after the last `read` or `latest`, and on for ever
    reader.damaged                        # lines skipped so far: broken, or of another version

Every filter is optional. `session` is an id or its beginning; `tool` is a name or a glob, in any letter case;
`project` takes conversations started in or under that folder; `since` and `until` are seconds since the epoch.
`verdict` and `answered_by` go by what really became of a call, as `outcomes.result_of` gives it.
The text of an entry is untrusted: pass it through `visible` before showing it.
"""

from __future__ import annotations

import heapq
import json
import os
import re
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from itertools import chain

from sekisho.disk.world import is_under, join
from sekisho.history import outcomes
from sekisho.history.files import private
from sekisho.history.journal import MAX_FILE_BYTES, TEXT_FIELDS, VERSION, Entry, Journal

_BATCH_BYTES = 8 * 1024
_NAMING_BYTES = 200
_MAX_WATCHED = 100
_OPEN_OUTCOMES = ("", outcomes.Outcome.PROMPTED)
_CLOCK_SLACK_SECONDS = 2  # Some file systems keep times no finer than this.


@dataclass
class JournalReader:
    """Reads the journal in `sekisho.places.state_folder(os.environ)`, oldest entry first.

    The keywords are the filters of `sekisho log`, with times in seconds since the epoch. An entry has the journal's
    fields as attributes. Its text is untrusted, so pass it through `visible` before showing it.
    """

    state_folder: str
    _: KW_ONLY
    session: str | None = None
    project: str | None = None
    tool: str | None = None
    verdict: str | None = None
    answered_by: str | None = None
    since: float | None = None
    until: float | None = None
    damaged: int = field(default=0, init=False)
    # A full file is renamed and inode numbers are reused, so a file is known by its inode and its first bytes.
    _offsets: dict[tuple[int, bytes], int] = field(default_factory=dict, init=False, repr=False)
    _finished: dict[str, tuple[int, int]] = field(default_factory=dict, init=False, repr=False)
    _open: deque[tuple[str, Entry]] = field(default_factory=lambda: deque(maxlen=_MAX_WATCHED), init=False, repr=False)

    def read(self) -> Iterator[Entry]:
        """The matching entries that this reader has not yet yielded."""
        return heapq.merge(*(self._entries(path) for _, path in sorted(self._changed_files())), key=_time)

    def latest(self, count: int) -> list[Entry]:
        """The last `count` entries that `read` would yield. The earlier ones are passed over for good."""
        kept: list[Entry] = []
        for changed, path in sorted(self._changed_files(), reverse=True):
            if len(kept) >= count and (not kept or changed < kept[-1].time - _CLOCK_SLACK_SECONDS):
                self._next_lines(path, skip=True)
            else:
                kept = heapq.nlargest(count, chain(kept, self._entries(path)), key=_time)
        return sorted(kept, key=_time)

    def follow(self, interval: float = 0.2, *, repeat: bool = False) -> Iterator[Entry]:
        """`read`, again every `interval` seconds. With `repeat`, an entry comes again if its result has changed."""
        while True:
            if repeat:
                yield from self._changed_results()
            yield from self.read()
            time.sleep(interval)

    def _changed_results(self) -> Iterator[Entry]:
        timelines = {path: self._timeline(path) for path in {path for path, _ in self._open}}
        for path, entry in list(self._open):
            before = outcomes.result_of(entry)
            timelines[path].fill_in(entry)
            if entry.outcome not in _OPEN_OUTCOMES:
                self._open.remove((path, entry))
            if outcomes.result_of(entry) != before and self._wanted(entry):
                yield entry

    def _timeline(self, path: str) -> outcomes.Timeline:
        conversation = os.path.basename(path).partition(".")[0]  # A full file has a time in its name too.
        return outcomes.Timeline(os.path.join(self.state_folder, outcomes.FOLDER, conversation + ".jsonl"))

    def _changed_files(self) -> Iterator[tuple[float, str]]:
        folder = Journal(self.state_folder).folder
        for name in os.listdir(folder) if os.path.isdir(folder) else ():
            path = os.path.join(folder, name)
            try:
                status = os.stat(path)
            except FileNotFoundError:
                continue
            if name.endswith(".jsonl") and self._finished.get(path) != (status.st_size, status.st_mtime_ns):
                yield status.st_mtime, path

    def _entries(self, path: str) -> Iterator[Entry]:
        # Most lines are another project's. Without these bytes a whole line cannot match, so it need not be parsed.
        needed = max(re.findall(r"[\w/.-]*", join("/", self.project or ""), re.ASCII), key=len).encode()
        timeline = None
        while lines := self._next_lines(path):
            for line in lines:
                if self.project and needed not in line and line.endswith(b"}\n"):
                    continue
                entry = _parsed(line)
                if entry is None:
                    if not line.isspace():
                        self.damaged += 1
                    continue
                if entry.hook_said not in ("", "deny"):
                    timeline = timeline or self._timeline(path)
                    timeline.fill_in(entry)
                    if entry.outcome in _OPEN_OUTCOMES:
                        self._open.append((path, entry))
                if self._wanted(entry):
                    yield entry

    def _next_lines(self, path: str, skip: bool = False) -> list[bytes]:
        """A few more whole lines. The file is closed in between, as there may be more files than descriptors."""
        lines: list[bytes] = []
        try:
            with open(path, "rb", opener=private) as file:
                status = os.fstat(file.fileno())
                first_bytes = file.readline(_NAMING_BYTES)
                if len(first_bytes) < _NAMING_BYTES and not first_bytes.endswith(b"\n"):
                    return []  # The first line is still being written, so the file cannot be told from others yet.
                identity = (status.st_ino, first_bytes)
                start = end = file.seek(status.st_size if skip else self._offsets.get(identity, 0))
                while not skip and end - start < _BATCH_BYTES:
                    line = file.readline(MAX_FILE_BYTES)
                    if not line.endswith(b"\n") and len(line) < MAX_FILE_BYTES:  # Still being written.
                        break
                    lines.append(line)
                    end += len(line)
        except FileNotFoundError:
            return []
        except OSError:
            self.damaged += 1
            return []
        self._offsets[identity] = end
        if not lines:
            self._finished[path] = (status.st_size, status.st_mtime_ns)
        return lines

    def _wanted(self, entry: Entry) -> bool:
        verdict, answered_by = outcomes.result_of(entry)
        return (
            (self.session is None or entry.session.startswith(self.session))
            and (self.verdict is None or verdict == self.verdict)
            and (self.answered_by is None or self.answered_by in (answered_by, entry.answered_by))
            and (self.since is None or entry.time >= self.since)
            and (self.until is None or entry.time <= self.until)
            and (self.tool is None or fnmatchcase(entry.tool.lower(), self.tool.lower()))
            and (self.project is None or is_under(entry.start or entry.cwd, join("/", self.project)))
        )


def _time(entry: Entry) -> float:
    return entry.time


def _parsed(line: bytes) -> Entry | None:
    try:
        record = json.loads(line)
        texts = {name: record.get(name, "") for name in TEXT_FIELDS}
        if record["v"] != VERSION or not all(isinstance(text, str) for text in texts.values()):
            return None
        when = datetime.fromisoformat(record["time"]).timestamp()
        return Entry(time=when, input=record["input"], truncated=bool(record.get("truncated")), **texts)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
