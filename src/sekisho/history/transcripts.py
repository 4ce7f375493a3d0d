"""Read Claude Code's transcripts as a stream: the calls that were made, and what the person said.

    paths = find_transcripts(config_folder(environ), project="/code/app")     # `project=None` finds all
    reader = TranscriptReader()
    for item in reader.read(paths):      # `Call` and `Message` records, in the order of each file
        ...
    reader.calls(paths)                  # only the calls
    reader.damaged, reader.unreadable, reader.bytes_read      # lines skipped, files skipped, progress

A `Message` is the person's own: never a tool result, a notification, a summary, or a parent agent's brief. A call
copied into several files, as resuming does, is yielded once by one reader. Memory does not grow with the files.
"""

from __future__ import annotations

import json
import os
import re
import stat
from _thread import allocate_lock

from sekisho.history.transcript_records import blocks_of, object_at, persons_words, refuses, text_at
from sekisho.places import without_waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any, BinaryIO

MAX_LINE_BYTES = 16 * 1024 * 1024
# A call is held back until this much has followed it, so that its refusal can still be noted.
_HELD_ITEMS = 500
_HELD_BYTES = 4 * 1024 * 1024
_REMEMBERED_CALLS = 200_000
_TAIL_BYTES = 4096
# A long run of base64, such as a pasted image. Its start is kept, since that may be the end of an escape like `\n`.
_ENCODED_DATA = rb"(?<![\w+/=])([\w+/=]{8})[\w+/=]{4000,}"


class Call:
    """A tool call. Text that the transcript does not give is empty.

    `start` is the conversation's start directory and `cwd` the shell's. `mode` is the last one recorded. `subagent`
    is a subagent's type, or else its id. `time` is in ISO 8601. `refused` says that the person said no; a deny by a
    rule is not a refusal.
    """

    __slots__ = ("id", "tool", "input", "cwd", "start", "mode", "session", "subagent", "time", "refused")

    def __init__(self, block: dict[str, Any], place: Position, subagent: str, time: str) -> None:
        self.id = text_at(block, "id")
        self.tool = text_at(block, "name")
        self.input: dict[str, Any] = block["input"]
        self.cwd = place.cwd
        self.start = place.start
        self.mode = place.mode
        self.session = place.session
        self.subagent = subagent
        self.time = time
        self.refused = False


class Message:
    """Something the person typed. `time` is in ISO 8601."""

    __slots__ = ("text", "session", "time")

    def __init__(self, text: str, session: str, time: str) -> None:
        self.text = text
        self.session = session
        self.time = time


class Position:
    """Where a file has got to. A subagent's file states neither mode nor start, so those come from its parent's."""

    __slots__ = ("session", "start", "cwd", "mode", "modes", "parent")

    def __init__(self, parent: Position | None) -> None:
        self.session = self.start = self.cwd = self.mode = ""
        self.modes: list[tuple[str, str]] = []
        self.parent = parent

    def note(self, record: dict[str, Any]) -> None:
        time = text_at(record, "timestamp")
        self.session = text_at(record, "sessionId") or self.session
        self.cwd = text_at(record, "cwd") or self.cwd
        self.start = self.start or self.cwd
        if self.parent and self.parent.session == self.session:
            self.start = self.parent.start
            self.mode = next((mode for since, mode in reversed(self.parent.modes) if since <= time), "")
        elif (mode := text_at(record, "permissionMode")) and mode != self.mode:
            self.mode = mode
            self.modes.append((time, mode))


class TranscriptReader:
    __slots__ = ("damaged", "unreadable", "bytes_read", "line_is_whole", "_seen", "_seen_earlier")

    def __init__(self) -> None:
        self.damaged = 0
        self.unreadable: list[str] = []
        self.bytes_read = 0
        self.line_is_whole = True  # Whether the latest of `lines` had its line break.
        self._seen: set[int] = set()
        self._seen_earlier: set[int] = set()

    def read(self, paths: Iterable[str]) -> Iterator[Call | Message]:
        """The calls and messages in the files. Give a conversation's file before those of its subagents."""
        parent = None
        for path in paths:
            is_subagent = os.path.basename(path).startswith("agent-")
            place = Position(parent if is_subagent else None)
            parent = parent if is_subagent else place
            held: list[Call | Message] = []
            sizes: list[int] = []
            size = 0
            for record, length in self._records(path):
                place.note(record)
                for item in self.items(record, place, held):
                    held.append(item)
                    sizes.append(length)
                    size, length = size + length, 0
                while len(held) > _HELD_ITEMS or (size > _HELD_BYTES and len(held) > 1):
                    size -= sizes.pop(0)
                    yield held.pop(0)
            yield from held

    def calls(self, paths: Iterable[str]) -> Iterator[Call]:
        return (item for item in self.read(paths) if isinstance(item, Call))

    def _records(self, path: str, offset: int = 0, mark: bytes = b'"tool_use"') -> Iterator[tuple[dict[str, Any], int]]:
        for line in self.lines(path, offset):
            if (record := self.parsed(line, mark)) is not None:
                yield record, len(line)

    def parsed(self, line: bytes, mark: bytes = b'"tool_use"', also_results: bool = False) -> dict[str, Any] | None:
        """The record, if it may matter. Inside a JSON string a quote is escaped, so the marks match structure only."""
        if not (line.startswith(b"{") and line.endswith(b"}")):
            if line:
                self.damaged += 1
            return None
        if b'"tool_result"' in line:
            has_failed = b'"is_error":true' in line or b'"is_error": true' in line
            wanted = also_results or has_failed or mark in line or _may_hold_a_message_too(line)
        else:
            wanted = any(sign in line for sign in (mark, b'"user"', b'"queued_command"', b'"permissionMode"'))
        try:
            record: dict[str, Any] | None = json.loads(line) if wanted else None
        except (ValueError, RecursionError):
            self.damaged += 1
            return None
        return record

    def lines(self, path: str, offset: int) -> Iterator[bytes]:
        try:
            if not stat.S_ISREG(os.stat(path).st_mode):
                raise OSError("not a file")
            with open(path, "rb", buffering=256 * 1024) as file:
                file.seek(offset)
                while line := file.readline(MAX_LINE_BYTES):
                    if line.startswith((b"\xff\xfe{", b"\xfe\xff\0{")):
                        raise ValueError("UTF-16")
                    self.bytes_read += len(line)
                    self.line_is_whole = line.endswith(b"\n")
                    if _goes_on(line):
                        line = self._long_line(line, file)
                    yield line.removeprefix(b"\xef\xbb\xbf").strip()
        except (OSError, ValueError):
            self.unreadable.append(path)

    def _long_line(self, piece: bytes, file: BinaryIO) -> bytes:
        """The line that starts with `piece`, without its images. What is still too long comes back as no record."""
        line = re.sub(_ENCODED_DATA, rb"\1", piece)
        while _goes_on(piece):
            piece = file.readline(MAX_LINE_BYTES)
            self.bytes_read += len(piece)
            self.line_is_whole = piece.endswith(b"\n")
            if len(line) <= MAX_LINE_BYTES:
                line += re.sub(_ENCODED_DATA, rb"\1", piece)
        return line if len(line) <= MAX_LINE_BYTES else b"too long"

    def items(self, record: dict[str, Any], place: Position, held: list[Call | Message]) -> Iterator[Call | Message]:
        subagent = ""
        if record.get("type") == "progress":  # Older clients wrap a subagent's records in these.
            data = object_at(record, "data")
            subagent, record = text_at(data, "agentId") or "subagent", object_at(data, "message")
        elif record.get("isSidechain") or place.parent:
            subagent = text_at(record, "attributionAgent") or text_at(record, "agentId") or "subagent"
        kind, time = record.get("type"), text_at(record, "timestamp")
        blocks = blocks_of(object_at(record, "message").get("content"))
        if kind == "assistant":
            for block in blocks:
                is_call = block.get("type") == "tool_use" and isinstance(block.get("input"), dict)
                if is_call and text_at(block, "name") and self._is_new(text_at(block, "id"), time):
                    yield Call(block, place, subagent, time)
        elif results := [block for block in blocks if block.get("type") == "tool_result"]:
            refused = {text_at(block, "tool_use_id") for block in results if kind == "user" and refuses(record, block)}
            if refused:
                _mark_refused(held[-_HELD_ITEMS:], refused)
        elif not subagent and (text := persons_words(record)):
            yield Message(text, place.session, time)

    def _is_new(self, call_id: str, time: str) -> bool:
        key = hash((call_id, time))  # Some gateways number the calls of every conversation from zero.
        if call_id and (key in self._seen or key in self._seen_earlier):
            return False
        if len(self._seen) >= _REMEMBERED_CALLS:
            self._seen_earlier, self._seen = self._seen, set()
        self._seen.add(key)
        return True


def _mark_refused(items: list[Call | Message], call_ids: set[str]) -> None:
    for item in items:
        if isinstance(item, Call) and item.id in call_ids:
            item.refused = True


def _goes_on(piece: bytes) -> bool:
    return len(piece) == MAX_LINE_BYTES and not piece.endswith(b"\n")


def _may_hold_a_message_too(line: bytes) -> bool:
    """After a crash, the next record is written onto the end of a line that was cut short."""
    return line.count(b'"role"') > 1 or b'"queued_command"' in line


class GrowingTranscript:
    """The transcript of a running conversation. Each `read` gives all of it, and parses only what has been added."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._lock = allocate_lock()
        self._start_over()

    def _start_over(self) -> None:
        self._reader, self._place = TranscriptReader(), Position(None)
        self._items: list[Call | Message] = []
        self._mark: tuple[int, int, int, bytes] | None = None

    def damage(self) -> str | None:
        """What the last `read` had to leave out, as a clause. Any line that is lost may be a message of the user's."""
        with self._lock:
            if self._reader.unreadable:
                return "the transcript cannot be read"
            return "a line of the transcript is damaged or too long" if self._reader.damaged else None

    def read(self) -> list[Call | Message]:
        with self._lock:
            before, now = self._mark, self._marked()
            if before and before == now:
                return self._items
            if not (before and now and now[0] == before[0] and now[2] > before[2] and now[3] == before[3]):
                self._start_over()
            reader, items = self._reader, self._items.copy()
            self._mark = None  # If this is interrupted, the next read starts over.
            for record, _ in reader._records(self.path, reader.bytes_read):
                self._place.note(record)
                items += reader.items(record, self._place, items)
            self._items, mark = items, self._marked()
            if mark and mark[3].endswith(b"\n") and not reader.unreadable:  # Else a line is half written.
                self._mark = (*mark[:2], reader.bytes_read, mark[3])
            return items

    def _marked(self) -> tuple[int, int, int, bytes] | None:
        """The file's inode, time and size, and the last bytes read, which tell a file that grew from a new one."""
        end = self._reader.bytes_read
        try:
            with open(self.path, "rb", buffering=0, opener=without_waiting) as file:
                status = os.fstat(file.fileno())
                start = file.seek(max(end - _TAIL_BYTES, 0))
                return status.st_ino, status.st_mtime_ns, status.st_size, file.read(end - start)
        except (OSError, ValueError):
            return None


def find_transcripts(config_folder: str, project: str | None = None) -> list[str]:
    """The transcripts of conversations started in or under `project`: oldest first, each before its subagents'."""
    from pathlib import PurePath  # A hook reads transcripts too, and must not pay for this.

    found: list[tuple[float, str]] = []
    for folder, inner, names in os.walk(os.path.join(config_folder, "projects"), followlinks=True):
        if os.path.dirname(folder) == os.path.join(config_folder, "projects"):
            inner.clear()
            paths = (os.path.join(folder, name) for name in names if name.endswith(".jsonl"))
            found += [(os.path.getmtime(path), path) for path in paths if os.path.isfile(path)]
    roots = (project, os.path.realpath(project)) if project else ()
    transcripts = []
    for _, path in sorted(found):
        # A folder's name cannot tell: `/a/b`, `/a-b` and any two Japanese names of one length share theirs.
        start = _start_directory(path) if roots else ""
        if not roots or any(PurePath(start).is_relative_to(root) for root in roots):
            transcripts.append(path)
            for folder, _inner, names in os.walk(os.path.join(path.removesuffix(".jsonl"), "subagents")):
                transcripts += [os.path.join(folder, name) for name in sorted(names) if name.endswith(".jsonl")]
    return transcripts


def _start_directory(path: str) -> str:
    records = TranscriptReader()._records(path, mark=b'"cwd"')
    return next((cwd for record, _ in records if (cwd := text_at(record, "cwd"))), "")
