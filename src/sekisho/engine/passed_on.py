"""The commands that a part may pass on without our knowing: to an unknown wrapper, a script, or from inline code.

`inhouse git push -f` most likely pushes, though nothing says what `inhouse` is. All that is found here is a guess,
so it can only make a call ask. A quoted sentence is data, and is never taken for a command.
"""

from __future__ import annotations

from itertools import pairwise

from sekisho.analysis.calls import search_bash, search_within
from sekisho.effects.line import Setting, TooComplex
from sekisho.effects.parts import OTHER
from sekisho.programs.conventions import CODE_OPTIONS
from sekisho.programs.interpreted import inline_code_of
from sekisho.programs.model import Language
from sekisho.programs.own_command import NAME, holds_change
from sekisho.syntax.inline_code import TooMuchCode, started_by
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sekisho.effects.parts import Part
    from sekisho.policy.rulebook import ToolRules
    from sekisho.programs.arguments import Command
    from sekisho.syntax.words import Word

    Guess = str | tuple[Word, ...]  # Text for a shell, or an argument list.

_MAX_GUESSES = 200
_MAX_SIZE = 100_000  # The words and characters of all guesses together.
_SHELLS = (Language.SHELL, Language.OTHER_SHELL)  # The analysis follows their code itself.
_WITH_BACKTICKS = (Language.PERL, Language.RUBY, Language.PHP, Language.OTHER)
_SEPARATORS = str.maketrans(dict.fromkeys(";&|()`'\"", " "))


def may_pass_on(part: Part) -> bool:
    """False for most commands: the catalogue explains their arguments, and none of those is code."""
    command = part.command
    return command is not None and bool(_unexplained_words(part, command) or inline_code_of(part))


def passed_on(part: Part, lists: Sequence[ToolRules], setting: Setting) -> Iterator[tuple[str, list[Part]]]:
    """The text and the parts of each command that `part` may start, and that a rule in `lists` could care about.

    Raises TooComplex if there are too many to follow.
    """
    pending, seen, size = [part], set(), 0
    for parent in pending:
        for guess in _guesses(parent, lists, setting):
            if guess in seen:
                continue
            seen.add(guess)
            size += len(guess)
            if len(seen) > _MAX_GUESSES or size > _MAX_SIZE:
                raise TooComplex
            if isinstance(guess, str):
                there = Setting(parent.cwd or setting.cwd, setting.start, setting.world, setting.catalogue)
                text, parts = guess, search_bash(guess, there)
            else:
                text, parts = " ".join(sketches_of(guess)), search_within(parent, list(guess), setting)
            yield text, parts
            pending += [found for found in parts if found.kind is OTHER]


def may_pass_on_change(part: Part, setting: Setting) -> bool:
    """Whether `part` may start a command that changes Sekisho's own controls, as `inhouse sekisho approve` does."""
    command = part.command
    if command is None or NAME not in " ".join([*part.sketch, part.feed.sketch if part.feed else ""]).lower():
        return False
    words = _unexplained_words(part, command)
    guesses = [sketches_of(command.argv if command.spec.entry.language else words)]
    try:
        guesses += map(_names_in, (*_in_code(part, command, words), *_in_input(part, words, setting)))
    except TooComplex:
        return True
    return any(map(holds_change, guesses))


def _names_in(started: str | list[str]) -> list[str]:
    return (started if isinstance(started, str) else " ".join(started)).translate(_SEPARATORS).split()


def _guesses(part: Part, lists: Sequence[ToolRules], setting: Setting) -> Iterator[Guess]:
    command = part.command
    if command is None:
        return
    words = _unexplained_words(part, command)
    yield from (tuple(words[index:]) for index in _starts_among(words, lists, setting))
    for started in (*_in_code(part, command, words), *_in_input(part, words, setting)):
        names = _names_in(started)
        if _names_ruled_program(names, lists) or _may_meet_other_rule(names, lists, setting):
            yield started if isinstance(started, str) else tuple(started)


def _unexplained_words(part: Part, command: Command) -> Sequence[Word]:
    """The last arguments, from the first of which the catalogue does not say what it is."""
    argv, entry = command.argv, command.spec.entry
    if not command.is_known:
        return argv[1:]
    if entry.is_wrapper and not entry.language:
        return ()
    if command.unlisted_subcommand and command.unlisted_subcommand in argv:
        return argv[argv.index(command.unlisted_subcommand) + 1 :]
    if entry.language or (entry.runs_any_code and entry.options_come_first and not entry.handler):
        return command.rest or command.operands[1:]
    if "--" not in argv or command.spec.starts_command:
        return ()
    rest = argv[argv.index("--") + 1 :]
    runs_others = entry.runs_project_scripts or entry.runs_any_code
    return rest if runs_others or any(word in part.mentions for word in rest) else ()


def _starts_among(words: Sequence[Word], lists: Sequence[ToolRules], setting: Setting) -> Iterator[int]:
    """Where a program stands that a rule names, or a known one that may be handed code in a later word."""
    texts = sketches_of(words)
    last_code = max((index for index, text in enumerate(texts) if " " in text or "(" in text), default=0)
    for index, word in enumerate(words):
        if not isinstance(word, str) or word.startswith("-") or " " in word:
            continue
        if _names_ruled_program([word], lists) or (index < last_code and setting.catalogue.identify(word)[1]):
            yield index


def _in_code(part: Part, command: Command, words: Sequence[Word]) -> Iterator[str | list[str]]:
    for option, value in pairwise(["", *sketches_of(words)]):
        name, _, attached = value.partition("=")
        if option in CODE_OPTIONS or name in CODE_OPTIONS:
            yield value if option in CODE_OPTIONS else attached
    language = command.spec.entry.language
    if language not in _SHELLS:
        for code in inline_code_of(part):
            yield from _started_by(code, language)


def _in_input(part: Part, words: Sequence[Word], setting: Setting) -> Iterator[str | list[str]]:
    """A heredoc goes to the interpreter that the words end with: `inhouse python3 - <<END`."""
    names = [word for word in sketches_of(words) if not word.startswith("-")] if part.feed else []
    spec = setting.catalogue.identify(names[-1])[1] if names else None
    if not (part.feed and spec and spec.entry.language):
        return
    if spec.entry.language in _SHELLS:
        yield part.feed.sketch
    else:
        yield from _started_by(part.feed.sketch, spec.entry.language)


def _started_by(code: str, language: Language | None) -> Iterator[str | list[str]]:
    comment = "//" if language in (Language.JAVASCRIPT, None) else "#"
    try:
        yield from started_by(code, comment, language in _WITH_BACKTICKS)
    except TooMuchCode:
        raise TooComplex from None


def _names_ruled_program(names: Sequence[str], lists: Sequence[ToolRules]) -> bool:
    return any(rules.restricting.is_about(name) for rules in lists if rules.restricting for name in names)


def _may_meet_other_rule(names: Sequence[str], lists: Sequence[ToolRules], setting: Setting) -> bool:
    """Whether a path rule could match the command, or a rule that is about no one program, such as `curl * | bash`."""
    cares = any(rules.reads or rules.writes or (rules.restricting and rules.restricting.is_wide) for rules in lists)
    return cares and len(names) > 1 and setting.catalogue.identify(names[0])[1] is not None
