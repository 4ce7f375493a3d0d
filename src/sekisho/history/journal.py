"""Write the journal: one line of JSON for each decision, one file for each conversation.

    journal = Journal(state_folder(environ))
    journal.write(Entry(session=..., tool="Bash", input={"command": "ls"}, verdict="allow", answered_by="rule"))

`write` masks secrets and bounds the size itself, is safe from any number of processes and threads, and returns
False instead of raising. Files are private to the user. Read them with `journal_reader.JournalReader`.
"""

from __future__ import annotations

import json
import os
import time as clock

from sekisho.history.excerpt import Excerpt, shortened
from sekisho.history.files import FolderLock, file_name, private, prune

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

VERSION = 1
MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_TOTAL_BYTES = 100 * 1024 * 1024
MAX_FILES = 2000
_PRUNE_EVERY_BYTES = 256 * 1024

TEXT_FIELDS = (
    *("session", "host", "cwd", "start", "mode", "subagent", "call_id", "tool"),
    *("verdict", "answered_by", "approver", "code", "reason", "rule", "rule_file", "hook_said"),
)
_OWN_WORDS = ("mode", "verdict", "answered_by", "code", "hook_said")  # these hold no one's text, so they are not masked


class Entry:
    """One decision, as plain data. Text that does not apply is empty.

    `time` is in seconds since the epoch, now by default. `start` is the start directory and `cwd` the shell's.
    `call_id` is the host's id for the call. `code` is the reason's code and `reason` its prose. `answered_by` is
    `rule`, `mode`, `person`, `hook`, `reviewer` or the like, and `approver` names the person. `hook_said` is what an
    installed hook told its host: a verdict, or `nothing`.

    On an entry that was read back, `truncated` says that part of `input` was left out, and `outcome` is what the host
    has since reported of the call (see `outcomes.py`), with the host's `outcome_reason` if it denied it.
    """

    __slots__ = ("time", *TEXT_FIELDS, "input", "truncated", "outcome", "outcome_reason")

    def __init__(
        self,
        *,
        tool: str,
        input: Any,
        verdict: str,
        time: float | None = None,
        session: str = "",
        host: str = "",
        cwd: str = "",
        start: str = "",
        mode: str = "",
        subagent: str = "",
        call_id: str = "",
        answered_by: str = "",
        approver: str = "",
        code: str = "",
        reason: str = "",
        rule: str = "",
        rule_file: str = "",
        hook_said: str = "",
        truncated: bool = False,
    ) -> None:
        self.time = clock.time() if time is None else time
        self.session = session
        self.host = host
        self.cwd = cwd
        self.start = start
        self.mode = mode
        self.subagent = subagent
        self.call_id = call_id
        self.tool = tool
        self.input = input
        self.verdict = verdict
        self.answered_by = answered_by
        self.approver = approver
        self.code = code
        self.reason = reason
        self.rule = rule
        self.rule_file = rule_file
        self.hook_said = hook_said
        self.truncated = truncated
        self.outcome = ""
        self.outcome_reason = ""

    def __repr__(self) -> str:
        return f"Entry({self.as_json()})"

    def as_json(self) -> dict[str, Any]:
        """The entry in its stored form, without the empty fields. Nothing is masked here."""
        names = (*TEXT_FIELDS, "outcome", "outcome_reason")
        texts = {name: str(value) for name in names if (value := getattr(self, name))}
        marks = {"truncated": True} if self.truncated else {}
        return {"v": VERSION, "time": stamp_of(self.time), **texts, "input": self.input, **marks}


def stamp_of(time: float) -> str:
    """A time as it is stored. Such texts sort as their times do."""
    seconds, micros = divmod(round(time * 1e6), 10**6)
    return clock.strftime("%Y-%m-%dT%H:%M:%S", clock.gmtime(seconds)) + f".{micros:06}Z"


class Journal:
    """The journal under a state folder."""

    __slots__ = ("folder",)

    def __init__(self, state_folder: str) -> None:
        self.folder = os.path.join(state_folder, "journal")

    def write(self, entry: Entry) -> bool:
        """Append `entry` to its conversation's file. False if that failed."""
        try:
            return append_line(self.folder, str(entry.session or ""), _line(entry))
        except Exception:  # Whatever is wrong with the disk or the input, it must not change a decision.
            return False

    @property
    def fault(self) -> str:
        return f"the journal in {self.folder} cannot be written"


class JournalCallback:
    """A journal that hands each entry to a function, as the data that a line of the file would hold."""

    def __init__(self, function: Callable[[dict[str, Any]], None]) -> None:
        self._function = function
        self.fault = ""

    def write(self, entry: Entry) -> bool:
        try:
            self._function(json.loads(_line(entry)))
        except Exception as error:
            self.fault = f"the journal's function raised {type(error).__name__}"
            return False
        return True


def append_line(folder: str, session: str, line: bytes) -> bool:
    """Add a line to the conversation's file in `folder`, and keep both within their limits."""
    stem = os.path.join(folder, file_name(session))
    path = stem + ".jsonl"
    with FolderLock(folder):
        if os.path.exists(path) and os.path.getsize(path) + len(line) >= MAX_FILE_BYTES:
            os.rename(path, f"{stem}.{clock.time_ns()}.jsonl")
        with open(path, "a+b", buffering=0, opener=private) as file:
            size = file.seek(0, os.SEEK_END)
            if size:
                file.seek(size - 1)
                if file.read(1) != b"\n":  # A writer was cut short; its remains must not spoil this line.
                    line = b"\n" + line
            written = file.write(line)
        if not size or size // _PRUNE_EVERY_BYTES != (size + len(line)) // _PRUNE_EVERY_BYTES:
            prune(folder, max_files=MAX_FILES, max_bytes=MAX_TOTAL_BYTES)
    return written == len(line)


def _line(entry: Entry) -> bytes:
    record = entry.as_json()
    for name in TEXT_FIELDS:
        if name in record:
            record[name] = record[name][:100] if name in _OWN_WORDS else shortened(record[name])
    excerpt = Excerpt()
    record["input"] = excerpt.of(entry.input)
    if excerpt.truncated:
        record["truncated"] = True
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace") + b"\n"  # A lone surrogate becomes its JSON escape.
