"""What every piece of the search can ask of it."""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.line import Line, TooComplex
from sekisho.effects.parts import ALWAYS_ASKS, NEEDS_BARE_RULE
from sekisho.programs.name_lists import likely_names
from sekisho.syntax.words import sketch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.search.state import Outcome, State
    from sekisho.effects.line import Setting
    from sekisho.effects.parts import Feed, Part, Span, Weight
    from sekisho.syntax.bash.nodes import Substitution
    from sekisho.syntax.words import Word


def _writes_to_file(part: Part) -> bool:
    return any(file.is_redirect for file in part.changed())


class Guesser(Line):
    """A line that is followed twice if it holds a guess: with each such value unknown, and then with the likely one."""

    __slots__ = ("takes_guesses", "has_guesses", "writers", "outputs")

    def __init__(self, text: str, setting: Setting, takes_guesses: bool = False) -> None:
        super().__init__(text, setting)
        self.takes_guesses = takes_guesses
        self.has_guesses = False
        self.writers: dict[str, Part] = {}  # The command whose output each file gets.
        self.outputs: dict[Part, str | None] = {}

    def guess(self, likely: str, safe: str) -> str:
        return likely if likely != safe and self.dares() else safe

    def dares(self) -> bool:
        """Whether this is the pass that takes guesses. Asking makes sure that there will be one."""
        self.has_guesses = True
        return self.takes_guesses

    def likely_input(self, feed: Feed | None) -> str | None:
        if feed is None:
            return None
        return self.joint_output(feed.parts) if feed.text is None else sketch_of(feed.text)

    def joint_output(self, parts: Sequence[Part]) -> str | None:
        """What some commands print together, without what they hand to each other or put in files."""
        self.spend(len(parts) // 8)
        feeds = {part.feed for part in parts if part.feed}
        handed_on = {source for feed in feeds for source in feed.parts}
        handed_on.update(source for part in parts for source in part.sources)
        printers = [part for part in parts if part not in handed_on and not (len(parts) > 1 and _writes_to_file(part))]
        texts = [self.likely_output(part) for part in printers]
        known = "".join(filter(None, texts))
        return known if known.strip() or (texts and None not in texts) else None

    def likely_output(self, part: Part) -> str | None:
        if part not in self.outputs:
            self.outputs[part] = None  # A command may read a file that it writes itself.
            self.outputs[part] = self._guess_output(part)
            self.spend(len(self.outputs[part] or "") // 256)
        return self.outputs[part]

    def _guess_output(self, part: Part) -> str | None:
        names = part.found() if part.found else None
        if names and not names.is_for_readers_only:
            return "".join(name + "\n" for name in likely_names(self, names))
        probably_prints = part.command.spec.entry.probably_prints if part.command else None
        return probably_prints(part, self) if probably_prints else None

    def likely_content(self, path: str) -> str | None:
        return self.likely_output(self.writers[path]) if path in self.writers else None

    def unknown(
        self, code: Code, start: int, end: int, subject: str | None = None, weight: Weight = NEEDS_BARE_RULE
    ) -> Part:
        """Mark a stretch of the present text that cannot be followed."""
        part = self.mark(start, end)
        part.object(code, part.source if subject is None else subject, weight)
        return part

    def give_up(self, error: Exception) -> None:
        """Mark the whole text, after `error` has stopped the search at its limit on steps or on nesting."""
        code = Code.TOO_COMPLEX if isinstance(error, TooComplex) else Code.TOO_DEEP
        self.unknown(code, 0, len(self.text), "", ALWAYS_ASKS)

    @property
    def is_salvaging(self) -> bool:
        """Whether the present text is a scrap of a line that could not be parsed."""
        return self.parent is not None and self.parent.weight is ALWAYS_ASKS


class SearchBase(Guesser):
    """The state of a bash search, and the steps that lead back into the code that follows nested text."""

    __slots__ = ("left_early", "local_names")

    def __init__(self, text: str, setting: Setting, takes_guesses: bool = False) -> None:
        super().__init__(text, setting, takes_guesses)
        self.left_early: list[State] = []  # The states that left a loop or a function early.
        self.local_names: list[str] = []

    def substitute(self, piece: Substitution, state: State) -> str:
        """Follow a substitution and return a sketch of its value."""
        raise NotImplementedError

    def script(self, parent: Part | None, text: str, state: State, around: Span | None = None) -> Outcome:
        """Follow text that runs in the shell of `state`."""
        raise NotImplementedError

    def hidden_code(self, text: str, state: State, start: int = 0, end: int = 0) -> None:
        """Follow the substitutions in data that the shell would evaluate."""
        raise NotImplementedError

    def run_in_shell(self, parent: Part, argv: list[Word], state: State) -> Outcome:
        """Follow a command that `parent` runs in the same shell, so that it may be a builtin or a function."""
        raise NotImplementedError
