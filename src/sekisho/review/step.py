"""A part, as the checks ask about it."""

from __future__ import annotations

from sekisho.effects.files import READ, REMOVE
from sekisho.review.entry import Unsure
from sekisho.syntax.words import sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from sekisho.effects.files import File
    from sekisho.effects.parts import Part


def origins(part: Part) -> list[File]:
    """The files whose content may end up in what `part` writes or sends. `mv` removes the one that it copies."""
    return [file for source in (part, *part.upstream()) for file in source.files if file.access in (READ, REMOVE)]


class Step:
    """`name` is the program; `words` are its subcommands and operands, and `verb` the first of them.

    `options` has the spellings and the value of each option, before the subcommand or after it.
    """

    __slots__ = ("part", "children", "name", "words", "verb", "operands", "options", "flags", "is_genuine")

    def __init__(self, part: Part, children: Sequence[Part] = ()) -> None:
        command = part.command
        self.part = part
        self.children = children  # a check that speaks for them empties this
        self.name = command.family if command else part.sketch[0] if part.sketch else ""
        self.operands = sketches_of(command.operands) if command else part.sketch[1:]
        self.words = command.subcommands + self.operands if command else self.operands
        self.verb = self.words[0] if self.words else ""
        self.options = (
            [(option.names, sketch_of(value)) for option, value in command.globals + command.options] if command else []
        )
        self.flags = {name for names, _ in self.options for name in names}
        self.is_genuine = False  # it is the installed program of that name

    def has(self, *names: str) -> bool:
        return not self.flags.isdisjoint(names)

    def values(self, *wanted: str) -> list[str]:
        return [value for names, value in self.options if any(name in names for name in wanted)]

    def says(self, words: Collection[str]) -> str | None:
        """The first subcommand or operand that is one of `words`."""
        return next((word for word in self.words if word in words), None)

    def starts(self, *phrases: str) -> bool:
        """Whether the program and its first words are one of `phrases`, such as `gh pr merge`."""
        spoken = " ".join([self.name, *self.words[:4], ""])
        return any(spoken.startswith(phrase + " ") for phrase in phrases)

    def only(self, allowed: str | Collection[str]) -> None:
        """Raise `Unsure` at an option that is not allowed under any of its spellings."""
        allowed = allowed.split() if isinstance(allowed, str) else allowed
        for names, _ in self.options:
            if not any(name in allowed for name in names):
                raise Unsure(f"the option {names[0]} is not known to be routine")

    @property
    def text(self) -> str:
        """The arguments, and standard input where the line gives it."""
        feed = self.part.feed
        fed = (feed.sketch or " ".join(feed.last.sketch[1:] if feed.last else ())) if feed else ""
        return " ".join([*self.part.sketch[1:], fed])

    @property
    def read(self) -> list[File]:
        return [file for file in self.part.files if file.access == READ]
