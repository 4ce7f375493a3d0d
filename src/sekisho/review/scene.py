"""What a review knows besides the call: the settings, the conversation and the disk. Each is read when first needed."""

from __future__ import annotations

from sekisho.disk.world import FILE, is_under
from sekisho.effects.files import CHANGES, WRITE
from sekisho.effects.parts import READ_ONLY
from sekisho.review.areas import PROJECT, Areas
from sekisho.review.config import config_of
from sekisho.review.entry import Unsure
from sekisho.review.instructions import Instructions
from sekisho.review.memory import copied_folders, recall, remotes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.history.conversation import Conversation
    from sekisho.history.state import State
    from sekisho.policy.rulebook import Rulebook

MAX_CODE = 200_000


class Scene:
    def __init__(self, rulebook: Rulebook, conversation: Conversation) -> None:
        self.rulebook = rulebook
        self.world = rulebook.world.for_decision()
        self.start = rulebook.start
        self.conversation = conversation
        self.config = config_of(rulebook.policy)
        self.areas = Areas(rulebook)
        self.parts: list[Part] = []  # of the call, and of the scripts that it runs
        self._state: State | None = None
        self._messages: list[str] | None = None
        self._instructions: Instructions | None = None

    @property
    def state(self) -> State:
        if self._state is None:
            self._state = self.conversation.store.read()
            if self.conversation.transcript and not self._state.written:
                recall(self._state, self.conversation, self.areas, self.world)
        return self._state

    @property
    def messages(self) -> list[str]:
        """What the person has said."""
        if self._messages is None:
            self._messages = self.conversation.told
            if self.conversation.transcript:
                from sekisho.history.transcripts import Message

                self._messages[:0] = [item.text for item in self.conversation.past() if isinstance(item, Message)]
        return self._messages

    @property
    def instructions(self) -> Instructions:
        if self._instructions is None:
            self._instructions = Instructions(self.world, self.start)
        return self._instructions

    def memory(self) -> list[str]:
        """The text of the instruction files, as far as a model may see it."""
        return self.instructions.texts

    def gap(self) -> str | None:
        """Why the limits that the user has set are not all known, if they are not."""
        cause = self.conversation.gap() or self.instructions.gap
        return f"what the user has ruled out is not known, since {cause}" if cause else None

    def remotes(self) -> tuple[dict[str, str], bool]:
        """The remotes that are as they were at the start, and whether those are all."""
        now = remotes_of(self.world, self.start)
        first = now if self.state.remotes is None else self.state.remotes
        kept = {name: url for name, url in now.items() if first.get(name) == url}
        return kept, bool(kept) and kept == now

    def folder(self, part: Part) -> str:
        """Where `part` runs, which must be in a working directory."""
        if part.cwd is None or self.areas.of_trail((part.cwd,)) != PROJECT:
            raise Unsure("it runs outside the working directories")
        return part.cwd

    def writers(self, path: str) -> list[Part]:
        """The parts of this call that change `path`."""
        return [
            part
            for part in self.parts
            for file in part.files
            if file.access in CHANGES and (file.path == path or (file.tree and is_under(path, file.path)))
        ]

    def written(self) -> list[str]:
        """What this call writes, then what earlier ones wrote, the latest first."""
        on_line = [file.path for part in self.parts for file in part.files if file.access == WRITE]
        return list(dict.fromkeys([*on_line, *self.state.written[::-1]]))

    def agent_wrote(self, path: str) -> bool:
        folders = (*self.state.notes.get("copied_folders", ()), *copied_folders(self.parts, self.world))
        return self.state.wrote(path) or bool(self.writers(path)) or any(is_under(path, folder) for folder in folders)

    def texts(self, path: str) -> list[str]:
        """What the file may hold when it is used: what it holds now, and what this call writes there."""
        found = []
        for part in self.writers(path):
            if part.sketch[:1] not in (["chmod"], ["rm"]):
                found.append(_written(part, path))
        if self.world.kind(path) == FILE:
            text = self.world.text(path, MAX_CODE + 1)
            if text is None or len(text.encode()) > MAX_CODE - 4 or "\0" in text:
                raise Unsure(f"{path.rpartition('/')[2]} cannot be read as a script")
            found.append(text.replace("\r\n", "\n"))
        return list(dict.fromkeys(found))


def _written(part: Part, path: str) -> str:
    """The whole of a file that a here-document replaces."""
    feed = part.feed
    replaces = ">>" not in part.source.partition("\n")[0] and part.kind == READ_ONLY
    if part.argv == ["cat"] and replaces and feed and isinstance(feed.text, str):
        return feed.text
    raise Unsure(f"the same line changes {path.rpartition('/')[2]} and then uses it")
