"""Whether a command is the one that a deny or ask rule describes, under any spelling.

The rule and the command are both read as their program would read them, and then compared piece by piece.

What must hold: every word of the rule counts. YES means that the command does what the rule's command does, perhaps
with more options or operands. Where that cannot be told, the answer is COULD_BE, which asks.
"""

from __future__ import annotations

from enum import IntEnum
from itertools import pairwise

from sekisho.disk.globs import joins
from sekisho.effects.parts import Part
from sekisho.policy.commands import Pattern, words_match
from sekisho.programs.arguments import Command
from sekisho.programs.model import COMMAND, DRY_RUN, MAYBE_FILE, SHELL_WORDS, TwoValues
from sekisho.syntax.sketch import SPLIT, TOKEN, fill, is_bounded, is_known
from sekisho.syntax.words import sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.programs.model import Option

_MAX_MAYBE_VALUES = 8
_MAX_ASSIGNMENTS = 64
_MAX_CLUSTER = 4  # With its dash. A longer word of an unknown program is more likely one option, such as `-force`.


class Match(IntEnum):
    NO = 0
    COULD_BE = 1
    YES = 2


NO, COULD_BE, YES = Match


def match(pattern: Pattern, part: Part) -> Match:
    argv, program = part.sketch, pattern.words[0]
    command = part.command or Command(part.argv, pattern.catalogue)
    if pattern.matches_text(argv) or (part.written and pattern.matches_text(part.written)):
        return YES
    if "*" in program or "=" in program:
        return YES if any(map(pattern.matches_text, _spellings_for_any_program(part, command, program))) else NO
    if not is_known(command.family):
        return _match_unknown_program(pattern, command.family, argv, part.cwd)
    if command.root is not pattern.command.root or not (command.is_known or command.family == pattern.command.family):
        return NO
    if pattern.matches_text([program, *argv[1:]]):
        return YES
    found = _compare(pattern, command, part.cwd)
    if found is not YES and command.spec.entry.handler and not set(command.operands) <= set(command.argv):
        # A handler has respelt an operand, as `:topic` becomes `--delete topic`, but the rule may hold the original.
        found = max(found, _compare(pattern, Command(part.argv, pattern.catalogue), part.cwd))
    if found is not YES and part.written:
        return max(found, _compare(pattern, Command(list(part.written), pattern.catalogue), part.cwd))
    return found


def plain_word(word: str, cwd: str | None = None) -> str:
    """One spelling for a word that may be a path: `build` for `./build/` and for its full name."""
    if "/" not in word or "*" in word:
        return word
    if word == "./":
        return "."
    return word.removeprefix(f"{cwd}/").removeprefix("./").rstrip("/") or word


def starts_its_operands(command: Command) -> bool:
    entry = command.spec.entry
    return list(entry.operands) == [COMMAND] or entry.runs_operands


def _spellings_for_any_program(part: Part, command: Command, program: str) -> list[Sequence[str]]:
    """For a rule that starts with a wildcard or an assignment. That may be one of several, or be made by `env`."""
    argv = part.sketch
    words = [*part.assignments, *argv]
    spellings: list[Sequence[str]] = [[command.family, *argv[1:]], words, part.source.split()]
    if "=" in program and (part.assignments or starts_its_operands(command)):
        for index, word in enumerate(words[:_MAX_ASSIGNMENTS]):
            if "=" in word:
                spellings.append([word, *(later for later in words[index + 1 :] if not _is_assignment(later))])
    return spellings


def _is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()


def _match_unknown_program(pattern: Pattern, name: str, argv: list[str], cwd: str | None) -> Match:
    """A program whose name is wholly unknown is beyond rules, unless its known arguments give it away."""
    name = fill(name, "*")
    has_telling_arguments = len(pattern.words) > 1 and all(map(is_bounded, argv[1:]))
    if (name == "*" and not has_telling_arguments) or not joins(name.split("*"), pattern.command.family):
        return NO
    command = Command([pattern.words[0], *map(word_from, argv[1:])], pattern.catalogue)
    return min(COULD_BE, _compare(pattern, command, cwd))


def _compare(pattern: Pattern, command: Command, cwd: str | None) -> Match:
    """Two commands of one program: the pattern's words must be there, and its options, in any order and spelling."""
    wanted, last = pattern.command, pattern.words[-1]
    if pattern.is_exact and _options_make_it_another(wanted, command):
        return NO
    is_open = pattern.is_open or (last.endswith("*") and last not in wanted.operands)
    found = _match_operands(pattern, is_open, command, cwd)
    if found is NO:
        return NO
    found = min(found, _match_options(wanted, command), _match_other_words(wanted, command))
    if found is YES and wanted.unlisted and not _reads_unlisted_options_alike(wanted, command):
        return COULD_BE
    return found


def _options_make_it_another(wanted: Command, command: Command) -> bool:
    """For a rule without a wildcard: `git push` is not `git push --tags`, and a dry run is not the real one."""
    if not command.options:
        return False
    if not (wanted.globals or wanted.options) and (not wanted.operands or sketch_of(command.argv[-1]).startswith("-")):
        return True
    is_fully_read = not (command.unlisted or command.may_hide_option)
    return is_fully_read and _is_dry_run(command) and not _is_dry_run(wanted)


def _is_dry_run(command: Command) -> bool:
    options = (option for option, value in command.options if not value)
    return any(DRY_RUN in option.effects or "--dry-run" in option.names for option in options)


# -- Options.


def _match_options(wanted: Command, command: Command) -> Match:
    found, options = YES, wanted.globals + wanted.options
    for option, value in options:
        values = [
            sketch_of(given)
            for other, given in command.globals + command.options
            if _is_same_option(option, other, command)
        ]
        pieces = sketch_of(value).lower().split("*")
        matching = [given for given in values if not value or joins(pieces, given.lower())]
        needed = sum(other is option and same == value for other, same in options)  # `git clean -ff` is not `-f`.
        if len(matching) < needed:
            if not command.may_hide_option and all(map(is_bounded, values)):
                return NO
            found = COULD_BE
    return found


def _is_same_option(wanted: Option, given: Option, command: Command) -> bool:
    if wanted is given:
        return True
    shared = [name for name in given.names if any(joins(one.split("*"), name) for one in wanted.names)]
    if not shared:
        return False
    # A letter means one thing before a subcommand and another after it: `git -c x=y switch`, `git switch -c topic`.
    is_same_place = _is_before_subcommand(wanted, command) == _is_before_subcommand(given, command)
    return is_same_place or any(len(name) > 2 for name in shared)


def _is_before_subcommand(option: Option, command: Command) -> bool:
    root = command.root
    return root.entry.takes_subcommand and not root.entry.options_carry_over and root.option(option.name) is option


def _reads_unlisted_options_alike(wanted: Command, command: Command) -> bool:
    """Of an option that the catalogue does not list, we know neither where it ends nor whether it takes a value."""
    rule_words, words = sketches_of(wanted.argv), sketches_of(command.argv)
    for index in wanted.maybe_values:  # With `--env prod` in the rule, `prod --env dev` may be something else.
        name, value = rule_words[index - 1 : index + 1]
        following = [words[place] for place in command.maybe_values if words[place - 1] == name]
        if following and not any(joins(value.split("*"), word) for word in following):
            return False
    if command.is_known:
        return True
    given = sketches_of(command.unlisted)
    letters = {letter for word in given if len(word) <= _MAX_CLUSTER and not word.startswith("--") for letter in word}
    clusters = (word for word in sketches_of(wanted.unlisted) if not word.startswith("--") and "*" not in word)
    return all(word in given or letters.issuperset(word) for word in clusters)


def _match_other_words(wanted: Command, command: Command) -> Match:
    """The words that are kept neither as options nor as operands: `+nightly`, and the first of two values."""
    needed = [word for word in sketches_of(wanted.unlisted) if not word.startswith("-")]
    names = [name for option, _ in wanted.options if isinstance(option, TwoValues) for name in option.names]
    needed += [value for name, value in pairwise(sketches_of(wanted.argv)) if name in names]
    words = sketches_of(command.argv)
    if all(any(joins(one.split("*"), word) for word in words) for one in needed):
        return YES
    return NO if all(map(is_bounded, words)) else COULD_BE


# -- Subcommands and operands.


def _match_operands(pattern: Pattern, is_open: bool, command: Command, cwd: str | None) -> Match:
    wanted = pattern.command
    wanted_operands, operands = sketches_of(wanted.operands), sketches_of(command.operands)
    if not _has_dashes(wanted):
        return _match_words(pattern, wanted_operands, is_open, command, operands, cwd)
    in_place = _match_words(pattern, _with_dashes(wanted), is_open, command, _with_dashes(command), cwd)
    if in_place is not NO or not _has_dashes(command):
        return in_place
    # Every word of `git checkout -- *` is in `git checkout HEAD -- file`, but not in that order.
    return min(COULD_BE, _match_words(pattern, wanted_operands, is_open, command, operands, cwd))


def _has_dashes(command: Command) -> bool:
    return command.ends_at >= 0 or "--" in command.unlisted


def _with_dashes(command: Command) -> list[str]:
    """The operands, with `--` where it stands among them."""
    operands = sketches_of(command.operands)
    if _has_dashes(command):
        operands.insert(max(command.ends_at, 0), "--")
    return operands


def _match_words(
    pattern: Pattern, wanted_operands: list[str], is_open: bool, command: Command, operands: list[str], cwd: str | None
) -> Match:
    wanted = pattern.command
    wanted_words, words = wanted.subcommands + wanted_operands, command.subcommands + operands
    if words_match(wanted_words, is_open, words):
        return YES
    if wanted.key != command.key:
        # A synonym can drop a word: `docker container rm` is `docker rm`.
        if words_match([*wanted.path, *wanted_operands], is_open, [*command.path, *operands]):
            return YES
    elif wanted.operands and command.operands and starts_its_operands(wanted):
        started = sketches_of(wanted.operands)  # In `sudo rm -rf *`, the operands are a pattern of their own.
        inner = Pattern([*started, "*"] if is_open else started, pattern.catalogue)
        return match(inner, Part(command.operands, (0, 0), cwd))
    elif wanted.operands and _has_same_operands(wanted_operands, is_open, command, operands, cwd):
        return YES
    if _matches_without_values(wanted_words, is_open, command, words):
        return COULD_BE
    return COULD_BE if not is_bounded("".join(words)) and _gaps_could_match(wanted_words, is_open, words) else NO


def _matches_without_values(wanted: list[str], is_open: bool, command: Command, words: list[str]) -> bool:
    """Each word after an unlisted option may be its value, or a word of the command."""
    doubtful = [sketch_of(command.argv[index]) for index in command.maybe_values[:_MAX_MAYBE_VALUES]]
    for choice in range(1, 1 << len(doubtful)):
        values = [value for bit, value in enumerate(doubtful) if choice >> bit & 1]
        if words_match(wanted, is_open, [word for word in words if word not in values]):
            return True
    return False


def _has_same_operands(wanted: list[str], is_open: bool, command: Command, given: list[str], cwd: str | None) -> bool:
    """Whether the operands are the wanted ones with paths spelled another way, or in an order that does not matter."""
    pattern = [plain_word(word) for word in wanted]
    plain = [plain_word(word, cwd) for word in given]
    if words_match(pattern, is_open, plain):
        return True
    entry = command.spec.entry
    are_terms = entry.has_no_options and any(word.startswith("-") or "=" in word for word in pattern)  # As for `find`.
    are_tasks = entry.runs_project_scripts and not command.root.entry.takes_subcommand  # As for `make`.
    if are_terms or are_tasks:
        return all(any(joins(one.split("*"), word) for word in plain + given) for one in pattern)
    places = _places_in_list(command, len(pattern), len(given))
    candidates = plain[places] + given[places]
    return any(words_match(pattern, False, [*plain[: len(pattern) - 1], word]) for word in candidates)


def _places_in_list(command: Command, wanted: int, given: int) -> slice:
    """Where among `given` operands the last of `wanted` may stand, if it is in a list of files or other names."""
    entry, nowhere = command.spec.entry, slice(0)
    if entry.replaces_files and not any(value for _, value in command.options):
        # The last operand is the destination, so `cp .env *` is not about `cp template .env`.
        return slice(given - 1) if wanted == 1 else slice(max(given, wanted) - 1, None)
    if wanted < len(entry.operands) and not command.options:
        return nowhere  # It has a role of its own, as the pattern of `grep` does.
    is_list = entry.operands[-1] not in (MAYBE_FILE, COMMAND, SHELL_WORDS) and not command.unlisted_subcommand
    holds_names = bool(command.path) or not entry.prints_arguments
    starts_with_other = wanted == 1 and entry.handler is not None  # The first may be a remote, or a kind of resource.
    if entry.is_file_utility or (is_list and holds_names and not starts_with_other):
        return slice(wanted - 1, None)
    return nowhere


def _gaps_could_match(pattern: Sequence[str], is_open: bool, words: Sequence[str]) -> bool:
    """Whether the unknown stretches of `words` could be filled so that they match."""
    for index, word in enumerate(words):
        if index >= len(pattern):
            return is_open or all(SPLIT in rest for rest in words[index:])
        pieces = fill(word.replace(TOKEN, "\0").replace("*", "\0"), "*").split("*")
        wanted = pattern[index].split("*")
        if len(wanted) > 1 or SPLIT in word:  # From here on the words need not line up, so only the ends can tell.
            starts_alike = pieces[0].startswith(wanted[0]) or (len(pieces) > 1 and wanted[0].startswith(pieces[0]))
            ends_alike = pieces[-1].endswith(wanted[-1]) or wanted[-1].endswith(pieces[-1])
            is_last = SPLIT not in word and index + 1 == len(words) == len(pattern)
            return starts_alike and (ends_alike or not is_last)
        if not joins(pieces, pattern[index]):
            return False
    return len(words) == len(pattern)
