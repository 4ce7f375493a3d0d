"""What the calls of a conversation have left behind, as far as their effects alone show it."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from sekisho.analysis.calls import analyse
from sekisho.disk.repository import Repository
from sekisho.effects.line import Setting
from sekisho.effects.tools import FORMER_NAMES, Malformed
from sekisho.history.state import MAX_WRITTEN, State
from sekisho.history.transcripts import Call
from sekisho.masking import mask
from sekisho.programs.catalogue import BUILT_IN
from sekisho.review.flows import copied_folders, downloads, secret_copies
from sekisho.review.variables import note_shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from sekisho.disk.world import World
    from sekisho.effects.parts import Part
    from sekisho.history.conversation import Conversation
    from sekisho.review.areas import Areas

_recalled: WeakKeyDictionary[Conversation, tuple[list[Call], State]] = WeakKeyDictionary()


def remotes_of(world: World, start: str) -> dict[str, str]:
    repository = Repository.around(world, start)
    return {name: mask(url) for name, url in repository.remotes().items()} if repository else {}


def append_note(notes: dict[str, Any], name: str, items: Sequence[object], most: int = MAX_WRITTEN) -> None:
    if items:
        notes[name] = [*notes.get(name, ()), *items][-most:]


def note_origins(notes: dict[str, Any], parts: Sequence[Part], areas: Areas) -> None:
    """Keep where the files that these parts write come from."""
    found = {
        "secret_copies": secret_copies(parts, areas, notes.get("secret_copies", ())),
        "copied_folders": copied_folders(parts, areas.world),
        "downloaded": downloads(parts, notes.get("downloaded", ())),
    }
    for name, paths in found.items():
        append_note(notes, name, [path for path in paths if path not in notes.get(name, ())])


def recall(state: State, conversation: Conversation, areas: Areas, world: World) -> None:
    """Add to `state` what the transcript shows, for a conversation whose allowed calls did not come through a gate."""
    calls = [item for item in conversation.past() if isinstance(item, Call) and not item.refused]
    seen, shown = _recalled.pop(conversation, ([], State()))
    if calls[: len(seen)] != seen:
        seen, shown = [], State()
    for call in calls[len(seen) :]:
        parts = parts_again(call.tool, call.input, call.cwd, areas.rulebook.start, world)
        note_origins(shown.notes, parts, areas)
        note_shell(shown.notes, call.input.get("command"), parts, by_person=False)  # A transcript does not say.
        for part in parts:
            shown.written += [file.path for file in part.changed() if not file.doubt]
            if part.command and part.command.spec.entry.sets_remote:
                shown.remotes = {}
    _recalled[conversation] = calls, shown
    state.written = shown.written.copy()
    state.remotes = state.remotes if shown.remotes is None else shown.remotes
    for name, items in shown.notes.items():
        append_note(state.notes, name, items)


def parts_again(tool: str, arguments: Mapping[str, object], cwd: str, start: str, world: World) -> list[Part]:
    """The parts of an earlier call. A malformed one has none."""
    try:
        setting = Setting(cwd or start, start, world, BUILT_IN)
        return list(analyse(FORMER_NAMES.get(tool, tool), arguments, setting).all_parts)
    except (Malformed, RecursionError):
        return []
