"""What the user has told the agent: their messages, and the standing instructions in `CLAUDE.md` and `AGENTS.md`."""

from __future__ import annotations

from sekisho.disk.world import above, join
from sekisho.policy.document import SettingsError, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.history.conversation import Conversation

MAX_BYTES = 2**20
_NAMES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md")


class Instructions:
    """The user's own file, and those in and above the start directory.

    A repository may link one of these names to any file, such as a key. So only Markdown is in `texts`, which may be
    quoted and sent to a model; the rest is in `private_texts`. `gap` says why a file cannot be read, if one cannot.
    """

    def __init__(self, world: World, start: str) -> None:
        self.texts: list[str] = []
        self.private_texts: list[str] = []
        self.gap: str | None = None
        paths = [world.config_folder + "/CLAUDE.md"]
        paths += [join(start, name) for name in _NAMES]
        paths += [join(folder, "CLAUDE.md") for folder in above(start)]
        for path in paths:
            try:
                text = _text_of(world.native(path))
            except SettingsError as error:
                self.gap = self.gap or f"{error.path} {error.cause}"
                continue
            if text and text not in self.texts:
                is_markdown = world.real(path).lower().endswith(".md")
                (self.texts if is_markdown else self.private_texts).append(text)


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
