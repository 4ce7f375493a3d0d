"""What the user has told the agent: their messages, and the standing instructions in `CLAUDE.md` and `AGENTS.md`."""

from __future__ import annotations

import re

from sekisho.disk.world import FILE, above, is_under, join, parent
from sekisho.policy.document import SettingsError, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.disk.world import World
    from sekisho.history.conversation import Conversation

MAX_BYTES = 2**20
MAX_IMPORT_DEPTH = 5  # As in Claude Code.
_IMPORT = r"(?<!\S)@([\w~./-]+\.(?i:md|txt))\b"
_NAMES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md")


class Instructions:
    """The user's own files, those in and above the start directory, their `rules` folders, and what they import.

    A repository may link one of these names to any file, such as a key, or import one from anywhere. So `texts`, which
    may be quoted and sent to a model, has only Markdown, and no import from outside the importing file's project. The
    rest is in `private_texts`. `gap` says why a file cannot be read, if one cannot.
    """

    def __init__(self, world: World, start: str) -> None:
        self.texts: list[str] = []
        self.private_texts: list[str] = []
        self.gap: str | None = None
        self._world = world
        self._seen: set[str] = set()
        for path in (world.config_folder + "/CLAUDE.md", *_rule_files(world, world.config_folder + "/rules")):
            self._add(path, "/")
        for path in (*(join(start, name) for name in _NAMES), *_rule_files(world, join(start, ".claude/rules"))):
            self._add(path, start)
        for folder in above(start):
            self._add(join(folder, "CLAUDE.md"), folder)

    def _add(self, path: str, root: str, depth: int = 0) -> None:
        try:
            text = _text_of(self._world.native(path))
        except SettingsError as error:
            self.gap = self.gap or f"{error.path} {error.cause}"
            return
        if not text or text in self._seen:
            return
        self._seen.add(text)
        real = self._world.real(path)
        may_be_shown = real.lower().endswith(".md") and (depth == 0 or is_under(real, root))
        (self.texts if may_be_shown else self.private_texts).append(text)
        if "@" not in text or depth >= MAX_IMPORT_DEPTH:
            return
        for name in re.findall(_IMPORT, text):
            self._add(join(parent(path), self._world.expand_home(name)), root, depth + 1)


def _rule_files(world: World, folder: str, depth: int = 0) -> Iterator[str]:
    """Teams share rules through links, so those are followed."""
    for name, kind in sorted(world.entries(folder)):
        if name.lower().endswith(".md"):
            yield f"{folder}/{name}"
        elif kind is not FILE and depth < MAX_IMPORT_DEPTH:
            yield from _rule_files(world, f"{folder}/{name}", depth + 1)


def messages_of(conversation: Conversation) -> list[str]:
    """What the person has said, oldest first."""
    if not conversation.transcript:
        return conversation.told
    from sekisho.history.transcripts import Message  # Only a host with a transcript needs this module.

    return [item.text for item in conversation.past() if isinstance(item, Message)] + conversation.told


def _text_of(path: str) -> str:
    content = read_bytes(path, MAX_BYTES) or b""
    not_text = SettingsError(path, "is not UTF-8 text")
    if b"\0" in content:  # English in UTF-16 is also valid UTF-8, with a zero byte beside each letter.
        raise not_text
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise not_text from None
