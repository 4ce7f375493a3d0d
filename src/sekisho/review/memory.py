"""What is kept of an allowed call for later reviews, in the `notes` of the conversation's state."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from sekisho.analysis.calls import analyse
from sekisho.disk.repository import Repository
from sekisho.disk.world import FILE, CannotLook
from sekisho.effects.files import WRITE
from sekisho.effects.line import Setting
from sekisho.effects.parts import READ_ONLY
from sekisho.effects.tools import FORMER_NAMES, Malformed
from sekisho.history.state import MAX_WRITTEN, State
from sekisho.masking import mask
from sekisho.policy.policy import OWNED
from sekisho.programs.catalogue import BUILT_IN
from sekisho.review.areas import Areas
from sekisho.review.manifests import FETCH_UNASKED, is_named
from sekisho.review.step import Step, origins
from sekisho.review.variables import note_shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from sekisho.disk.world import World
    from sekisho.effects.parts import Part
    from sekisho.engine.decision import Decision
    from sekisho.history.conversation import Conversation
    from sekisho.history.transcripts import Call
    from sekisho.policy.rulebook import Rulebook

MAX_CALLS = 100
_MOVES_HEAD = (*(f"git {verb}" for verb in "push checkout switch pull merge rebase reset cherry-pick".split()), "gh pr")


def remotes_of(world: World, start: str) -> dict[str, str]:
    repository = Repository.around(world, start)
    return {name: mask(url) for name, url in repository.remotes().items()} if repository else {}


def only_reads(parts: Sequence[Part]) -> bool:
    return all(part.kind == READ_ONLY and not part.changed() for part in parts)


def secret_copies(parts: Sequence[Part], areas: Areas, earlier: Sequence[str]) -> list[str]:
    """The files with harmless names that these parts copy from a secret one, or from an `earlier` copy."""
    paths = []
    for part in parts:
        written = [file.path for file in part.files if file.access == WRITE and not areas.holds_secret(file)]
        if written and any(areas.holds_secret(file) or file.path in earlier for file in origins(part)):
            paths += [path for path in written if not path.startswith("/dev/")]
    return paths


def copied_folders(parts: Sequence[Part], world: World) -> list[str]:
    """The folders that these parts fill from another one, as `cp -r` and `mv` do."""
    copying = (part for part in parts if any(f.tree and _may_be_folder(f.path, world) for f in Step(part).read))
    return [file.path for part in copying for file in part.files if file.access == WRITE and not file.is_redirect]


def _may_be_folder(path: str, world: World) -> bool:
    try:
        return world.kind(path) != FILE
    except CannotLook:
        return True


def _append(notes: dict[str, Any], name: str, items: Sequence[object], most: int = MAX_WRITTEN) -> None:
    if items:
        notes[name] = [*notes.get(name, ()), *items][-most:]


def _note_origins(notes: dict[str, Any], parts: Sequence[Part], areas: Areas) -> None:
    """Where the files that these parts write come from."""
    found = {
        "secret_copies": secret_copies(parts, areas, notes.get("secret_copies", ())),
        "copied_folders": copied_folders(parts, areas.rulebook.world),
    }
    if "downloaded" in notes or any(part.hosts for part in parts):
        from sekisho.review.blocks.data import downloads

        found["downloaded"] = downloads(parts, notes.get("downloaded", ()))
    for name, paths in found.items():
        _append(notes, name, [path for path in paths if path not in notes.get(name, ())])


def _note_command(notes: dict[str, Any], part: Part, by_person: bool) -> None:
    """Whether the last commit is the agent's own, and whether a person has seen a fetch since its manifest changed."""
    step = Step(part)
    if step.starts("git commit") and not step.has("--amend", "--dry-run"):
        notes["own_commit"] = True
    elif step.starts(*_MOVES_HEAD):
        notes["own_commit"] = False
    if by_person and step.name in FETCH_UNASKED and part.kind != READ_ONLY:
        notes[f"fetched_{step.name}"] = True
    for file in part.files:
        for name, pattern in FETCH_UNASKED.items() if file.access == WRITE else ():
            if notes.get(f"fetched_{name}") and is_named(file.path, pattern):
                notes[f"fetched_{name}"] = False


def note_call(decision: Decision, conversation: Conversation, rulebook: Rulebook, by_person: bool) -> None:
    """`calls` is kept only where a model reviewer or a subagent's return review will read it."""
    call, parts = decision.call, decision.parts
    calls = []
    if (call.agent and decision.mode == "auto") or rulebook.policy.value("sekisho", "reviewer", scopes=OWNED):
        from sekisho.history.excerpt import Excerpt

        kept = {"tool": call.tool, "input": Excerpt().of(dict(call.input)), "agent": call.agent or ""}
        calls.append(kept | {"cwd": call.cwd or "", "told": len(conversation.told), "by_person": by_person})

    def change(state: State) -> None:
        for part in parts:
            _note_command(state.notes, part, by_person)
        note_shell(state.notes, call.input.get("command"), parts, by_person)
        if any(part.sketch and (part.hosts or part.files) for part in parts):
            _note_origins(state.notes, parts, Areas(rulebook))
        _append(state.notes, "calls", calls, MAX_CALLS)

    trial = conversation.store.read()
    before = dict(trial.notes)
    change(trial)
    if trial.notes != before:  # most calls teach nothing, and are not worth a write
        conversation.store.update(change)


def note_block(agent: str, label: str, conversation: Conversation) -> None:
    conversation.store.update(lambda state: _append(state.notes, "blocks", [[agent, label]], MAX_CALLS))


_recalled: WeakKeyDictionary[Conversation, tuple[list[Call], State]] = WeakKeyDictionary()


def recall(state: State, conversation: Conversation, areas: Areas, world: World) -> None:
    """Add to `state` what the transcript shows, for a conversation whose allowed calls did not come through a gate."""
    from sekisho.history.transcripts import Call

    calls = [item for item in conversation.past() if isinstance(item, Call) and not item.refused]
    seen, shown = _recalled.pop(conversation, ([], State()))
    if calls[: len(seen)] != seen:
        seen, shown = [], State()
    for call in calls[len(seen) :]:
        parts = parts_again(call.tool, call.input, call.cwd, areas.rulebook.start, world)
        _note_origins(shown.notes, parts, areas)
        note_shell(shown.notes, call.input.get("command"), parts, by_person=False)  # a transcript does not say
        for part in parts:
            shown.written += [file.path for file in part.changed() if not file.doubt]
            if part.command and part.command.key in ("git remote add", "git remote set-url"):
                shown.remotes = {}
    _recalled[conversation] = calls, shown
    state.written = shown.written.copy()
    state.remotes = state.remotes if shown.remotes is None else shown.remotes
    for name, items in shown.notes.items():
        _append(state.notes, name, items)


def parts_again(tool: str, arguments: Mapping[str, object], cwd: str, start: str, world: World) -> list[Part]:
    """The parts of an earlier call; none if it was malformed."""
    try:
        setting = Setting(cwd or start, start, world, BUILT_IN)
        return list(analyse(FORMER_NAMES.get(tool, tool), arguments, setting).all_parts)
    except (Malformed, RecursionError):
        return []
