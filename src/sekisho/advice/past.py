"""Past calls, from transcripts and the journal together, each once and as a stream."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from sekisho.disk.repository import Repository
from sekisho.disk.world import World, is_under, join
from sekisho.engine.decision import Call
from sekisho.engine.modes import mode_named
from sekisho.history.journal import Entry
from sekisho.history.journal_reader import JournalReader
from sekisho.history.outcomes import result_of
from sekisho.history.transcripts import TranscriptReader, find_transcripts
from sekisho.places import config_folder, state_folder


@dataclass(frozen=True, slots=True)
class PastCall:
    """`mode` is None where none was recorded. `refused` says that the person said no."""

    call: Call
    start: str
    mode: str | None
    refused: bool


@dataclass
class History:
    """The conversations started in or under `start`, in any worktree; or, with `paths`, those transcripts alone.

    Calls from before `since` (seconds since the epoch) are left out, except those that were refused, which are yielded
    with `keep_refused`. `progress` is told the bytes of transcripts read, and their total.
    """

    start: str
    world: World
    paths: Sequence[str] = ()
    since: float | None = None
    progress: Callable[[int, int], object] = lambda done, total: None
    transcripts: int = field(default=0, init=False)
    journal_calls: int = field(default=0, init=False)
    damaged: int = field(default=0, init=False)
    unreadable: list[str] = field(default_factory=list, init=False)

    def calls(self, keep_refused: bool = False) -> Iterator[PastCall]:
        files = self._files()
        self.transcripts = len(files)
        total = sum(os.path.getsize(path) for path in files if os.path.isfile(path))
        # A hooked call is in both places. The journal is bounded and transcripts are not, so its ids are the ones kept.
        journalled: dict[int, bool] = {}
        for entry in self._journal(count_damage=False):
            if entry.call_id:
                key = hash((entry.session, entry.call_id))
                journalled[key] = journalled.get(key, False) or _is_refusal(entry)
        reader = TranscriptReader()
        for found in reader.calls(files):
            self.progress(reader.bytes_read, total)
            refused = journalled.pop(hash((found.session, found.id)), False) or found.refused
            if self.since is None or _seconds(found.time) >= self.since or (refused and keep_refused):
                yield self._past(Call(found.tool, found.input, found.cwd or None), found.start, found.mode, refused)
        self.damaged += reader.damaged
        self.unreadable = reader.unreadable
        for entry in self._journal(count_damage=True):
            said_no = (
                journalled.pop(hash((entry.session, entry.call_id)), None) if entry.call_id else _is_refusal(entry)
            )
            wanted = self.since is None or entry.time >= self.since or (said_no and keep_refused)
            if said_no is not None and wanted and isinstance(entry.input, dict):
                self.journal_calls += 1
                yield self._past(Call(entry.tool, entry.input, entry.cwd or None), entry.start, entry.mode, said_no)

    def _folders(self) -> list[str]:
        """`start`, and the same place in each other worktree. One that lies in another is covered by that."""
        folders = [self.start]
        if repository := Repository.around(self.world, self.start):
            folders += [root + self.start.removeprefix(repository.root) for root in repository.other_checkouts()]
        outermost = (one for one in folders if not any(one != other and is_under(one, other) for other in folders))
        return list(dict.fromkeys(map(self.world.native, outermost)))

    def _files(self) -> list[str]:
        if not self.paths:
            found = (find_transcripts(config_folder(self.world.environ), folder) for folder in self._folders())
            return [path for paths in found for path in paths]
        files = []
        for path in self.paths:
            if not os.path.exists(path):
                raise FileNotFoundError(f"{path}: there is no such file or folder")
            inner = (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
            files += sorted(name for name in inner if name.endswith(".jsonl")) if os.path.isdir(path) else [path]
        return list(dict.fromkeys(files))

    def _journal(self, count_damage: bool) -> Iterator[Entry]:
        for folder in () if self.paths else self._folders():
            reader = JournalReader(state_folder(self.world.environ), project=folder)
            yield from reader.read()
            if count_damage:
                self.damaged += reader.damaged

    def _past(self, call: Call, start: str, mode: str, refused: bool) -> PastCall:
        start = join(self.start, self.world.portable(start or "."))
        return PastCall(
            call, self.start if is_under(start, self.start) else _real(self.world, start), _mode(mode), refused
        )


@lru_cache(maxsize=256)
def _real(world: World, folder: str) -> str:
    return world.real(folder)


def _is_refusal(entry: Entry) -> bool:
    return result_of(entry) == ("deny", "person")


def _mode(name: str) -> str | None:
    try:
        return mode_named(name) if name else None
    except ValueError:
        return None


def _seconds(time: str) -> float:
    """A call of unknown age counts as new."""
    try:
        return datetime.fromisoformat(time).timestamp()
    except (ValueError, OverflowError):
        return float("inf")
