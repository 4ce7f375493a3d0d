"""A project's recently denied calls, and a person's approval to retry one of them.

    denials = Denials(state_folder(environ), project)      # shared by all processes; `project` is its root folder
    denials = Denials()                                    # in memory

    denials.add("Bash", tool_input, cwd, "Data Exfiltration", reason="...", session="...", host="codex")
    denials.recent()                         # `Denial` records, newest first
    denials.approve(denial.key)              # the person's retry; `withdraw(key)` takes it back
    denials.take_retry(tool, input, cwd)     # True for exactly one caller
    denials.approve(denial.key, session)     # for every `take_retry` that names this conversation

An approval is a hash of the tool, its input and the directory. It lasts `RETRY_SECONDS`, or `LISTED_SECONDS` for a
conversation. With none outstanding, asking costs one failed `open`. Nothing raises for a bad disk: writes return
False, and what is missing or damaged approves nothing.
"""

from __future__ import annotations

import json
import os
import time

from sekisho.effects.tools import POWERSHELL, SHELL, TOOLS
from sekisho.history.excerpt import Excerpt, shortened
from sekisho.history.files import FileRecord, Record, digest, file_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_DENIALS = 50
LISTED_SECONDS = 7 * 24 * 3600
RETRY_SECONDS = 30 * 60
_TEXTS = ("key", "tool", "cwd", "label", "reason", "session")
_IN = " in "  # An approval for a conversation is stored as `KEY in SESSION`.
_ID_CHARS = 10


class Denial:
    """A denied call. `input` is for showing: masked, and cut short if `truncated`. `key` stands for the whole call.

    `time` is in seconds since the epoch. `approved` says that a retry is waiting to be used, and
    `for_conversation` that it is not used up. `host` names the agent; the first releases did not store it.
    """

    __slots__ = (*_TEXTS, "input", "truncated", "time", "host", "approved", "for_conversation")

    def __init__(self, data: dict[str, Any], approvals: dict[str, float]) -> None:
        self.key: str = data["key"]
        self.tool: str = data["tool"]
        self.cwd: str = data["cwd"]
        self.label: str = data["label"]
        self.reason: str = data["reason"]
        self.session: str = data["session"]
        self.input: Any = data.get("input")
        self.truncated = bool(data.get("truncated"))
        self.time: float = data["time"]
        self.host = str(data.get("host", ""))
        self.for_conversation = self.key + _IN + self.session in approvals
        self.approved = self.for_conversation or self.key in approvals

    @property
    def id(self) -> str:
        """A short name, by which a person picks the call."""
        return self.key[:_ID_CHARS]


class Denials:
    """A project's recently denied calls, and a person's approvals to retry them."""

    __slots__ = ("_folder", "_project", "_listed", "_retries")

    def __init__(self, state_folder: str | None = None, project: str = "") -> None:
        self._folder = os.path.join(state_folder, "denials") if state_folder else ""
        self._project = project
        self._listed: Record | None = None if state_folder else Record()
        self._retries = FileRecord(os.path.join(self._folder, "retries.json")) if state_folder else Record()

    def add(
        self, tool: str, input: object, cwd: str, label: str, *, reason: str = "", session: str = "", host: str = ""
    ) -> bool:
        """List a denied call. The same call denied again moves to the top."""
        key = call_key(tool, input, cwd)
        if key is None:
            return False
        excerpt = Excerpt()
        texts = dict(zip(_TEXTS, map(shortened, (key, tool, cwd, label, reason, session)), strict=True))
        texts["host"] = shortened(host)
        denial = {**texts, "input": excerpt.of(input), "truncated": excerpt.truncated, "time": time.time()}
        return self._list().update(lambda data: {"denials": [denial, *_current(data, without=key)][:MAX_DENIALS]})

    def recent(self) -> list[Denial]:
        """The denied calls, newest first. Each has a `key`, a `tool`, a masked `input`, a `cwd` and a `label`."""
        approved = _unexpired(self._retries.read())
        return [Denial(data, approved) for data in _current(self._list().read())]

    def approve(self, key: str, session: str | None = None) -> bool:
        """Let the call with this key through once, or always in one conversation. Approving twice adds nothing."""
        name = key + _IN + session if session else key
        return self._change_retries(lambda retries: retries.update({name: time.time()}))

    def withdraw(self, key: str) -> bool:
        def remove(retries: dict[str, float]) -> None:
            for name in [name for name in retries if name.partition(_IN)[0] == key]:
                del retries[name]

        return self._change_retries(remove)

    def withdraw_all(self) -> bool:
        """Those of other projects too, and those whose call is no longer listed."""
        return self._change_retries(dict.clear)

    def take_retry(self, tool: str, input: object, cwd: str, session: str = "") -> bool:
        """Whether the call is approved. A single retry is used up by this, and the call comes off the list."""
        stored = self._retries.read()
        retries = _unexpired(stored)
        is_for_others = retries and all(name.partition(_IN)[2] not in ("", session) for name in retries)
        if stored == {} or is_for_others:  # This saves the hash, since a conversation's approval stays for days.
            return False
        key = call_key(tool, input, cwd) or ""
        if key + _IN + session in retries:
            return True
        if retries and key not in retries:
            return False
        taken = []  # Also reached when all have expired, so that the file goes.
        if not self._change_retries(lambda retries: taken.append(retries.pop(key, None))) or taken == [None]:
            return False
        self._list().update(lambda data: {"denials": _current(data, without=key)})
        return True

    def _change_retries(self, change: Callable[[dict[str, float]], object]) -> bool:
        def apply(data: dict[str, Any] | None) -> dict[str, Any]:
            retries = _unexpired(data)
            change(retries)
            return retries

        return self._retries.update(apply)

    def _list(self) -> Record:
        if self._listed is None:  # Named only when needed, since that takes a hash.
            name = file_name(os.path.normcase(os.path.realpath(self._project)))
            self._listed = FileRecord(os.path.join(self._folder, name + ".json"))
        return self._listed


def call_key(tool: str, input: object, cwd: str) -> str | None:
    """The hash that stands for a call, or None if its input is not JSON."""
    if tool in ("Bash", "PowerShell") and isinstance(input, dict):
        # A model words this anew on every try, and it has no effect on what runs.
        input = {name: value for name, value in input.items() if name != "description"}
    try:
        return digest(json.dumps([tool, input, cwd], sort_keys=True))
    except (TypeError, ValueError, RecursionError):
        return None


def call_text(denial: Denial) -> str:
    """All of a call's input that has an effect: the command, path or URL, then any other fields as JSON."""
    tool, fields = TOOLS.get(denial.tool), denial.input
    if not tool or not isinstance(fields, dict) or not isinstance(fields.get(tool.field), str):
        return json.dumps(fields, ensure_ascii=False)
    without_effect = ("description",) if tool.kind in (SHELL, POWERSHELL) else ()
    others = {name: value for name, value in fields.items() if name not in (tool.field, *without_effect)}
    return str(fields[tool.field]) + (f"\n{json.dumps(others, ensure_ascii=False)}" if others else "")


def age_of(then: float) -> str:
    seconds = time.time() - then
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{int(seconds // length)} {unit} ago"
    return "just now"


def _unexpired(data: dict[str, Any] | None) -> dict[str, float]:
    now = time.time()
    return {
        name: at
        for name, at in (data or {}).items()
        if isinstance(at, float) and 0 <= now - at < (LISTED_SECONDS if _IN in name else RETRY_SECONDS)
    }


def _current(data: dict[str, Any] | None, without: str = "") -> list[dict[str, Any]]:
    """The listed denials that are whole and not too old."""
    listed = (data or {}).get("denials")
    oldest = time.time() - LISTED_SECONDS
    return [
        denial
        for denial in (listed if isinstance(listed, list) else ())
        if isinstance(denial, dict)
        and all(isinstance(denial.get(name), str) for name in _TEXTS)
        and isinstance(denial.get("time"), float)
        and denial["time"] > oldest
        and denial["key"] != without
    ]
