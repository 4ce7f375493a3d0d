"""Words to arguments, as the shell expands them: braces, `~`, splitting and globs.

The value of a variable or a substitution comes from a subclass, because the prover and the search know different
things.
"""

from __future__ import annotations

import re

from sekisho.disk import globs
from sekisho.disk.world import TooManyFiles, upwards
from sekisho.effects.codes import Code
from sekisho.syntax.bash import nodes
from sekisho.syntax.sketch import SPLIT, TOKEN, blur, is_bounded
from sekisho.syntax.words import Unknown, sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.line import Line
    from sekisho.syntax.words import Word

    Chunk = tuple[str, bool]  # A sketch of a stretch of one argument, and whether it is quoted.

_MAX_WILD_NAMES = 12  # With links that lead back up, each further `*/` in a glob multiplies its matches.
_MAX_GLOB_STEPS = 16  # A glob costs a step for each name, but one glob over a large project must stay within the limit.


class Expansion:
    """Expands words in one directory. `patterns` gathers each glob that was expanded, and `matches` what they matched.

    `is_exact` stays true while every shell would find just those names, and in that order.
    """

    __slots__ = ("line", "cwd", "patterns", "matches", "is_exact", "blanks", "matches_hidden")

    def __init__(self, line: Line, cwd: str | None) -> None:
        self.line = line
        self.cwd = cwd
        self.patterns: list[str] = []
        self.matches: list[str] = []
        self.is_exact = True
        self.blanks = " \t\n"  # Where unquoted values are split.
        self.matches_hidden = False  # Whether `*` matches names that start with a dot.

    def values_of(self, piece: nodes.Expansion) -> Sequence[Word]:
        """What the shell puts in place of `piece`. Only an array has other than one value."""
        raise NotImplementedError

    def home_of(self, user: str, word: nodes.Word) -> Word:
        """What `~user` is."""
        raise NotImplementedError

    def cannot_expand(self, code: Code, word: nodes.Word) -> None:
        raise NotImplementedError

    def arguments(self, words: Sequence[str | nodes.Word]) -> list[Word]:
        argv: list[Word] = []
        for word in words:
            if isinstance(word, str):
                argv.append(word)
            else:
                argv += self.fields(word)
        return argv

    def fields(self, word: nodes.Word) -> list[Word]:
        """The arguments that one word becomes."""
        if word.text is not None:
            return [word.text]
        if isinstance(word, nodes.Declared):
            return [self._declared(word)]
        texts = []
        for pieces in self._after_braces(word):
            if not pieces:  # An empty choice in braces, which only zsh keeps as a word.
                self.line.differs_in_zsh = True
                if self.line.as_zsh:
                    texts.append("")
            for chunks in self._split(self._after_tilde(pieces, word)):
                texts += self._after_globs(chunks, word)
        self.line.spend(len(texts) // 16)
        return [word_from(text) for text in texts]

    def string(self, pieces: Sequence[nodes.Piece]) -> Word:
        """The one value of pieces that are neither split nor globbed."""
        text = "".join([self._sketch(piece) for piece in pieces])
        self.line.spend(len(text) // 256)
        return word_from(text)

    def assigned(self, word: nodes.Word) -> Word:
        """The value of a word as it stands after `name=`."""
        if word.text is not None:
            return word.text
        value = self.string(self._after_tilde(word.pieces, word))
        if _has_unquoted(word, ":~"):
            text = sketch_of(value)
            return word_from(self.line.guess(text.replace(":~", ":" + self.line.world.shell_home), blur(text)))
        return value

    def _sketch(self, piece: nodes.Piece) -> str:
        return piece.text if isinstance(piece, nodes.Text) else " ".join(sketches_of(self.values_of(piece)))

    def _declared(self, word: nodes.Declared) -> Word:
        name, items = sketch_of(self.string(word.pieces[:1])), word.assignment.items
        if items is None:
            return word_from(name + sketch_of(self.assigned(word.assignment.value)))
        return word_from(f"{name}({' '.join(sketches_of(self.arguments(items)))})")

    def _after_braces(self, word: nodes.Word) -> Sequence[Sequence[nodes.Piece]]:
        if not _has_unquoted(word, "{"):
            return [word.pieces]
        from sekisho.syntax.bash.braces import Unexpandable, expand_braces  # Few lines have braces.

        try:
            return expand_braces(word.pieces)
        except Unexpandable:
            self.cannot_expand(Code.BRACES, word)
            return [word.pieces]

    def _after_tilde(self, pieces: Sequence[nodes.Piece], word: nodes.Word) -> Sequence[nodes.Piece]:
        first = pieces[0] if pieces else None
        if not isinstance(first, nodes.Text) or first.quoted or "~" not in first.text:
            return pieces
        match = re.match(r"(?s)([A-Za-z_]\w*=)?~([^/]*)(.*)", first.text)
        if not match:
            return pieces
        name, user, rest = match[1] or "", match[2], match[3]
        following = pieces[1] if len(pieces) > 1 and not rest else None
        if not self._expands_tilde(follows_name=bool(name), before_quote=following is not None and following.quoted):
            return pieces
        if following and not following.quoted:
            user += "$"  # An expansion goes on with the user's name.
        home = sketch_of(self.home_of(user, word))
        return [nodes.Text(name + home, True), nodes.Text(rest, False), *pieces[1:]]

    def _expands_tilde(self, follows_name: bool, before_quote: bool) -> bool:
        """Only bash expands `of=~/x`, and only zsh expands `~"/x"`."""
        if follows_name == before_quote:
            return not follows_name
        self.line.differs_in_zsh = True
        return self.line.as_zsh == before_quote

    def _split(self, pieces: Sequence[nodes.Piece]) -> list[list[Chunk]]:
        fields: list[list[Chunk]] = [[]]
        for piece in pieces:
            if isinstance(piece, nodes.Text):
                fields[-1].append((piece.text, piece.quoted))
                continue
            for index, value in enumerate(self.values_of(piece)):
                if index:
                    fields.append([])
                self._add_value(fields, piece, value)
        return [chunks for chunks in fields if chunks]

    def _add_value(self, fields: list[list[Chunk]], piece: nodes.Expansion, value: Word) -> None:
        text = sketch_of(value)
        self.line.spend(len(text) // 256)
        is_variable = isinstance(piece, nodes.Parameter)
        if piece.quoted or (isinstance(piece, nodes.Substitution) and piece.sign != "$"):
            fields[-1].append((text, piece.quoted))
        elif isinstance(value, Unknown) and not value.is_bounded:
            fields[-1].append((text + SPLIT, True))
        elif is_variable and self._stays_whole(text):
            if text:
                fields[-1].append((text, True))
        else:
            for index, stretch in enumerate(re.split(f"[{re.escape(self.blanks)}]+", text) if self.blanks else [text]):
                if index:
                    fields.append([])
                if stretch:
                    fields[-1].append((stretch, False))

    def _stays_whole(self, value: str) -> bool:
        """zsh neither splits the value of a variable nor takes it for a glob."""
        if not set(value).isdisjoint(" \t\n*?["):
            self.line.differs_in_zsh = True
        return self.line.as_zsh

    def _after_globs(self, chunks: list[Chunk], word: nodes.Word) -> list[str]:
        text = "".join([text for text, _ in chunks])
        pattern = _pattern_of(chunks)
        if not pattern:
            return [text]
        self.patterns.append(pattern)
        line = self.line
        if line.remote:
            return [text]
        if not is_bounded(pattern) or (self.cwd is None and pattern[0] != "/"):
            return [text + SPLIT]
        if "***" in pattern:
            self.cannot_expand(Code.ZSH, word)
        line.first_look = min(line.first_look, len(line.planned))
        line.spend(4 + len(line.planned) // 4)
        try:
            if sum(map(globs.has_wildcard, pattern.split("/"))) > _MAX_WILD_NAMES:
                raise TooManyFiles
            names = line.world.glob(pattern.replace(TOKEN, "*"), self.cwd or "/", self.matches_hidden, line.planned)
        except TooManyFiles:
            self.cannot_expand(Code.TOO_MANY_FILES, word)
            return [text + SPLIT]
        line.spend(min(len(names), _MAX_GLOB_STEPS))
        self.matches += names
        may_stay = self._may_stay_as_written(pattern, text, names)
        if isinstance(word, nodes.NullGlob):
            # Where qualifiers are turned off, zsh takes `(N)` for a last letter.
            if line.planned or line.world.glob(pattern + "N", self.cwd or "/", self.matches_hidden):
                self.cannot_expand(Code.ZSH, word)
            return names
        return [*names, text] if may_stay else names

    def _may_stay_as_written(self, pattern: str, text: str, names: list[str]) -> bool:
        """A glob that matches nothing is passed on as `text`. zsh does that in some places even if it has matches."""
        line, cwd = self.line, self.cwd or "/"
        sure = [name for name in names if self._is_surely_there(name)] if line.planned else names
        is_plain = "**" not in pattern and not pattern.startswith(".*") and TOKEN not in pattern
        self.is_exact = self.is_exact and is_plain and len(sure) == len(names) and _sorts_alike_everywhere(names)
        if not sure or TOKEN in pattern:
            return text not in names
        if "[" not in pattern or text in names:
            return False
        is_a_name = line.world.kind_of(text, cwd) is not None or line.world.link(line.world.trail(text, cwd)[0])
        return bool(is_a_name)

    def _is_surely_there(self, name: str) -> bool:
        """A command that would make a file may fail, and one that would remove it may succeed."""
        world, removed = self.line.world, self.line.removed
        trail = world.trail(name, self.cwd or "/")
        if removed and not all(removed.isdisjoint(upwards(path)) for path in trail):
            return False
        return world.kind(trail[-1]) is not None


def _sorts_alike_everywhere(names: list[str]) -> bool:
    """Most locales ignore letter case when they sort, and some ignore punctuation too."""
    if len(names) < 2:
        return True
    folded = [name.lower() for name in names]
    bare = [re.sub(r"[\W_]", "", name) for name in folded]
    return "".join(names).isascii() and folded == sorted(folded) and bare == sorted(bare)


def _has_unquoted(word: nodes.Word, text: str) -> bool:
    return any(isinstance(piece, nodes.Text) and not piece.quoted and text in piece.text for piece in word.pieces)


def _pattern_of(chunks: list[Chunk]) -> str:
    """The glob that an argument is, or "" if it has no wildcard."""
    for text, quoted in chunks:
        if not quoted and ("*" in text or "?" in text or "[" in text):
            pattern = "".join([globs.escape(text) if quoted else text for text, quoted in chunks])
            return pattern if globs.has_wildcard(pattern) else ""
    return ""


def as_written(words: Sequence[str | nodes.Word], text: str) -> list[str]:
    """The words without their quotes, and with their expansions as they stand in `text`."""
    return [word if isinstance(word, str) else _as_written(word, text) for word in words]


def _as_written(word: nodes.Word, text: str) -> str:
    if word.text is not None:
        return word.text
    pieces = word.pieces
    return "".join([piece.text if isinstance(piece, nodes.Text) else text[piece.start : piece.end] for piece in pieces])


def trimmed(value: str, piece: nodes.Parameter, pattern: str) -> str | None:
    """`${name#pattern}` or `${name%pattern}`. None if quotes, zsh's patterns or its length make the result unsure."""
    operator = piece.operator
    is_written_plainly = piece.end - piece.start == len(f"${{{piece.name}{operator}{pattern}}}")
    is_literal = all(isinstance(inner, nodes.Text) for inner in piece.operand) and set(pattern).isdisjoint("'\"\\~(|<")
    if operator[0] not in "#%" or not (is_written_plainly and is_literal) or len(value) > 512:
        return None
    matches = globs.matcher(pattern)
    lengths = range(len(value), -1, -1) if len(operator) == 2 else range(len(value) + 1)
    if operator[0] == "#":
        return next((value[length:] for length in lengths if matches(value[:length])), value)
    return next((value[: len(value) - length] for length in lengths if matches(value[len(value) - length :])), value)
