"""What is kept of an allowed call for later reviews, in the `notes` of the conversation's state.

    approved         the keys of what a person's yes covers (`approvals.py`)
    before           for each file that the agent has changed, its git hash and its marks before the first change
    worktrees        the worktrees that the agent has made
    built            the files that a build has made
    own_commit       whether the last commit is the agent's, and not pushed
    posted, served   whether the agent has posted to the forge, and whether it has started a development server
    own_files        a hash of what the agent has put into each file outside the project (`own_files.py`)
    calls, blocks    for a model reviewer, and for the review of a subagent when it returns

`recall.py` and `variables.py` keep where files came from, and what has changed in the shell.
"""

from __future__ import annotations

from sekisho.disk.world import FILE, CannotLook
from sekisho.effects.files import WRITE
from sekisho.history.excerpt import Excerpt
from sekisho.policy.policy import OWNED
from sekisho.programs.actions import OWN_CODE, Action
from sekisho.review.approvals import OUTSIDE_READS
from sekisho.review.code.baseline import marks_of
from sekisho.review.flows import paths_written
from sekisho.review.own_files import note_own_files
from sekisho.review.own_server import serves
from sekisho.review.recall import append_note, note_origins
from sekisho.review.surroundings import MAX_CODE, Surroundings
from sekisho.review.variables import note_shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from sekisho.disk.world import World
    from sekisho.effects.parts import Part
    from sekisho.engine.decision import Decision
    from sekisho.history.conversation import Conversation
    from sekisho.history.state import State
    from sekisho.policy.rulebook import Rulebook

MAX_CALLS = 100
MAX_BEFORE = 300
_MOVES_HEAD = (Action.PUSH, Action.BRANCH, Action.MERGE, Action.POST)


def note_call(
    decision: Decision, conversation: Conversation, rulebook: Rulebook, by_person: bool, written: Sequence[str]
) -> None:
    """`written` has the files that the call is about to change. They must not be in the state yet."""
    call, parts, around = decision.call, decision.parts, Surroundings(rulebook, conversation)
    around.parts += parts
    calls = []
    if (call.agent and decision.mode == "auto") or rulebook.policy.value("sekisho", "reviewer", scopes=OWNED):
        kept = {"tool": call.tool, "input": Excerpt().of(dict(call.input)), "agent": call.agent or ""}
        calls.append(kept | {"cwd": call.cwd or "", "told": len(conversation.told), "by_person": by_person})
    trial = conversation.store.read()
    room = max(MAX_BEFORE - len(trial.notes.get("before", ())), 0)
    fresh = [path for path in dict.fromkeys(written) if not trial.wrote(path)][:room]
    before = {path: found for path in fresh if (found := _before_change(path, around.world))}

    def change(state: State) -> None:
        for part in parts:
            _note_command(state.notes, part, around)
        note_shell(state.notes, call.input.get("command"), parts, by_person)
        if any(part.argv and (part.hosts or part.files) for part in parts):
            note_origins(state.notes, parts, around.areas)
        note_own_files(state.notes, call.input, around)
        if before:
            state.notes["before"] = before | state.notes.get("before", {})
        append_note(state.notes, "calls", calls, MAX_CALLS)

    notes = dict(trial.notes)
    change(trial)
    if trial.notes != notes:  # Most calls teach nothing, and are not worth a write.
        conversation.store.update(change)


def _before_change(path: str, world: World) -> list[str] | None:
    try:
        kind = world.kind(path)
        content = world.read(path, MAX_CODE) if kind is FILE else None
    except CannotLook:
        return None
    if kind is None:
        return [""]
    if content is None or len(content) >= MAX_CODE:
        return None
    from hashlib import sha1  # It is slow to import, and only a call that changes a file gets here.

    git_hash = sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()
    return [git_hash, *marks_of(path, content.decode(errors="replace"))]


def _note_command(notes: dict[str, Any], part: Part, around: Surroundings) -> None:
    try:
        action, hazard = around.classified(part)
    except CannotLook:
        action, hazard = Action.MERGE, None  # It may have moved the branch.
    if action is Action.COMMIT and not hazard and part.command and not part.command.has("--dry-run"):
        notes["own_commit"] = True
    elif action in _MOVES_HEAD and notes.get("own_commit") and not _keeps_last_commit(part):
        notes["own_commit"] = False
    if action is Action.POST:
        notes["posted"] = True
    if action in OWN_CODE and serves(part, around):
        notes["served"] = True
    if action is Action.BRANCH and not hazard:
        folders = [file.path for file in part.files if file.access is WRITE and not (file.is_redirect or file.doubt)]
        append_note(notes, "worktrees", [path for path in folders if _is_new_outside(path, around)], MAX_CALLS)
    made = paths_written(part)
    built = [path for path in notes.get("built", ()) if path not in made]
    if action is Action.BUILD:
        built += [file.path for file in part.files if file.access is WRITE and not file.is_redirect]
    if built or "built" in notes:
        notes["built"] = built[-MAX_CALLS:]


def _keeps_last_commit(part: Part) -> bool:
    """A rebase leaves the same change on top, and a comment pushes nothing."""
    return part.command is not None and part.command.subcommands[-1:] in (["rebase"], ["comment"], ["api"])


def note_approval(keys: Sequence[str], conversation: Conversation) -> None:
    def change(state: State) -> None:
        append_note(state.notes, "approved", keys)
        state.outside_read_approved |= OUTSIDE_READS.key in keys

    conversation.store.update(change)


def note_block(agent: str, label: str, conversation: Conversation) -> None:
    conversation.store.update(lambda state: append_note(state.notes, "blocks", [[agent, label]], MAX_CALLS))


def _is_new_outside(path: str, around: Surroundings) -> bool:
    try:
        return not around.rulebook.holds((path,)) and around.world.kind(path) is None
    except CannotLook:
        return False
