"""What a review knows besides the call: the settings, the conversation and the disk. Each is read when first needed.

This is the `Project` that the catalogue's functions are given.
"""

from __future__ import annotations

from functools import cached_property

from sekisho.analysis.calls import search_bash
from sekisho.disk.git import Git
from sekisho.disk.globs import fold
from sekisho.disk.world import FILE, is_under
from sekisho.effects.files import CHANGES
from sekisho.effects.line import Setting
from sekisho.effects.parts import READ_ONLY
from sekisho.programs.actions import Action, Unsure
from sekisho.programs.classify import classify
from sekisho.review.areas import PROJECT, SCRATCH, Areas
from sekisho.review.config import as_url, config_of
from sekisho.review.flows import copied_folders, paths_written
from sekisho.review.instructions import Instructions, messages_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.history.conversation import Conversation
    from sekisho.history.state import State
    from sekisho.policy.rulebook import Rulebook
    from sekisho.programs.actions import Hazard
    from sekisho.review.config import Config

MAX_CODE = 400_000


class Surroundings:
    def __init__(self, rulebook: Rulebook, conversation: Conversation) -> None:
        self.rulebook = rulebook
        self.world = rulebook.world.for_decision()
        self.start = rulebook.start
        self.conversation = conversation
        self.areas = Areas(rulebook)
        self.parts: list[Part] = []  # Those of the call, and of the scripts that it runs.
        self._classified: dict[Part, tuple[Action, Hazard | None]] = {}

    @cached_property
    def config(self) -> Config:
        return config_of(self.rulebook.policy)

    @cached_property
    def state(self) -> State:
        state = self.conversation.store.read()
        if self.conversation.transcript and not state.written:
            from sekisho.review.recall import recall  # The guard, which runs on every command, never needs it.

            recall(state, self.conversation, self.areas, self.world)
        return state

    @cached_property
    def messages(self) -> list[str]:
        """What the person has said, oldest first."""
        return messages_of(self.conversation)

    @cached_property
    def instructions(self) -> Instructions:
        return Instructions(self.world, self.start)

    @cached_property
    def downloaded(self) -> list[str]:
        """The files that earlier calls have filled from the network."""
        return list(self.state.notes.get("downloaded", ()))

    def gap(self) -> str | None:
        """Why the limits that the user has set are not all known, if they are not."""
        cause = self.conversation.gap() or self.instructions.gap
        return f"what the user has ruled out is not known, since {cause}" if cause else None

    def classified(self, part: Part) -> tuple[Action, Hazard | None]:
        if part not in self._classified:
            self._classified[part] = classify(part, self)
        return self._classified[part]

    def action_of(self, part: Part) -> Action:
        return self.classified(part)[0]

    def commands_in(self, text: str, cwd: str | None) -> list[Part]:
        """What shell text that is only quoted somewhere might do."""
        setting = Setting(cwd or self.start, self.start, self.world, self.rulebook.catalogue)
        return search_bash(text.replace("\0", ""), setting)

    # -- Places.

    def folder(self, part: Part) -> str:
        if part.cwd is None or self.areas.of_path(part.cwd) is not PROJECT:
            raise Unsure("it runs outside the project")
        return part.cwd

    def root_of(self, folder: str) -> str:
        around = (root for root in self.rulebook.directories if is_under(folder, root))
        return self.areas.worktree_around(folder) or next(around, folder)

    def add_worktree(self, path: str) -> None:
        self.areas.new_worktrees.append(path)

    def is_secret(self, path: str) -> bool:
        return self.areas.is_secret(path)

    def is_scratch(self, path: str) -> bool:
        return self.areas.of_path(path) is SCRATCH

    def trusts(self, place: str) -> bool:
        return self.config.trusts(place)

    # -- The repository.

    def git(self, cwd: str) -> Git | None:
        return Git.around(self.world, cwd)

    def remotes(self) -> tuple[dict[str, str], bool]:
        from sekisho.review.recall import remotes_of  # The guard needs it only for a push.

        now = remotes_of(self.world, self.start)
        first = now if self.state.remotes is None else self.state.remotes
        kept = {name: url for name, url in now.items() if first.get(name) == url}
        return kept, bool(kept) and kept == now

    def is_own_repository(self, name: str) -> bool:
        name = name.lower().removesuffix(".git")
        for url in self.remotes()[0].values():
            own = as_url(url.lower()).partition("://")[2].rpartition("@")[2].removesuffix(".git")
            if name in (own, own.partition("/")[2]) or (as_url(name) + "/").startswith(f"https://{own}/"):
                return True
        return self.trusts("github.com/" + name if name.count("/") == 1 and ":" not in name else name)

    def made_last_commit(self) -> bool:
        moves = (Action.PUSH, Action.BRANCH, Action.MERGE)
        if self.state.notes.get("own_commit") is not True:
            return False
        return not any(self.action_of(part) in moves for part in self._before_commit())

    def _before_commit(self) -> list[Part]:
        commits = [index for index, part in enumerate(self.parts) if self.action_of(part) is Action.COMMIT]
        return self.parts[: commits[-1]] if commits else self.parts

    # -- What the agent has written.

    def writers(self, path: str) -> list[Part]:
        """Letter case does not count, since it does not on a Mac."""
        name = fold(path)
        return [
            part
            for part in self.parts
            for file in part.files
            if file.access in CHANGES and (fold(file.path) == name or (file.tree and is_under(name, fold(file.path))))
        ]

    def written(self) -> list[str]:
        """What this call writes, then what earlier ones wrote, the latest first."""
        on_line = [path for part in self.parts for path in paths_written(part)]
        return list(dict.fromkeys([*on_line, *reversed(self.state.written)]))

    def agent_wrote(self, path: str) -> bool:
        folders = (*self.state.notes.get("copied_folders", ()), *copied_folders(self.parts, self.world))
        is_copied = any(is_under(fold(path), fold(folder)) for folder in folders)
        return self.state.wrote(path) or bool(self.writers(path)) or is_copied

    def content_before(self, path: str) -> str | None:
        before = self.state.notes.get("before", {}).get(path)
        return None if before is None else str(before[0])

    def texts(self, path: str) -> list[str]:
        name = path.rpartition("/")[2]
        found = [_text_written(part, name) for part in self.writers(path) if not _keeps_content(part)]
        if self.world.kind(path) is FILE:
            text = self.world.text(path, MAX_CODE + 1)
            if text is None or len(text.encode()) > MAX_CODE - 4 or "\0" in text:
                raise Unsure(f"{name} cannot be read as text")
            found.append(text.replace("\r\n", "\n"))
        return list(dict.fromkeys(found))


def _keeps_content(part: Part) -> bool:
    """Whether a command that changes files only removes them, or changes their mode."""
    return not paths_written(part) or bool(part.command and part.command.spec.entry.keeps_content)


def _text_written(part: Part, name: str) -> str:
    """The whole of a file that a here-document replaces."""
    feed, command = part.feed, part.command
    replaces = ">>" not in part.source.partition("\n")[0] and part.kind is READ_ONLY
    copies_input = command is not None and command.spec.entry.copies_input and len(part.argv) == 1
    if copies_input and replaces and feed and isinstance(feed.text, str):
        return feed.text
    raise Unsure(f"the same line changes {name} and then uses it")
