"""Whether a command is the one that a deny or ask rule describes, under any spelling: yes, no, or could be."""

from __future__ import annotations

from sekisho.disk.globs import joins
from sekisho.effects.parts import Part
from sekisho.policy.commands import Pattern, spells
from sekisho.policy.rules import COULD_BE, NO, YES
from sekisho.programs.arguments import Command
from sekisho.programs.model import COMMAND, MAYBE_FILE, SHELL_WORDS
from sekisho.syntax.sketch import SPLIT, TOKEN, fill, is_bounded, is_known
from sekisho.syntax.words import sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MAX_DOUBTFUL = 8


def means(pattern: Pattern, part: Part) -> int:
    argv, program = part.sketch, pattern.words[0]
    command = part.command or Command(part.argv)
    if pattern.spells(argv, " ") or (part.written and pattern.spells(part.written, " ")):
        return YES
    if "*" in program or "=" in program:
        # The assignment may be one of several, or be made by `env`.
        words = [*part.assignments, *argv]
        starts = [n for n, word in enumerate(words[:64]) if "=" in word] if "=" in program else []
        own = [[words[n], *(word for word in words[n + 1 :] if not _assigns(word))] for n in starts]
        own = own if part.assignments or starts_its_operands(command) else []
        spellings = ([command.family, *argv[1:]], words, part.source.split(), *own)
        return YES if any(pattern.spells(one, " ") for one in spellings) else NO
    if not is_known(command.family):
        vague = fill(command.family, "*")
        # A program that is wholly unknown is beyond rules, unless its known arguments give it away.
        telling = vague != "*" or (len(pattern.words) > 1 and all(map(is_bounded, argv[1:])))
        named = [program, *argv[1:]]
        fits = telling and joins(vague.split("*"), pattern.command.family)
        return COULD_BE if fits and _compare(pattern, Command(list(map(word_from, named))), named, part.cwd) else NO
    if command.root is not pattern.command.root or not (command.is_known or command.family == pattern.command.family):
        return NO
    if pattern.spells([program, *argv[1:]], " "):
        return YES
    found = _compare(pattern, command, argv, part.cwd)
    if found < YES and part.written:
        return max(found, _compare(pattern, Command(list(part.written)), part.written, part.cwd))
    return found


def plain_word(word: str, cwd: str | None = None) -> str:
    """One spelling for a word that may be a path: `build` for `./build/` and for its full name."""
    if "/" not in word or "*" in word:
        return word
    return word.removeprefix(f"{cwd}/").removeprefix("./").rstrip("/") or word


def _assigns(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()


def _compare(pattern: Pattern, command: Command, argv: Sequence[str], cwd: str | None) -> int:
    """Two commands of one program: the pattern's words must be there, and its options, in any order and spelling."""
    wanted = pattern.command
    options = wanted.globals + wanted.options
    last = pattern.words[-1]
    is_open = pattern.open or (last[-1:] == "*" and last not in wanted.operands)
    if pattern.is_exact and command.options and not options and (not wanted.operands or argv[-1][:1] == "-"):
        return NO  # `git push` is not `git push --dry-run`
    found = _same_words(wanted, is_open, command, argv, cwd)
    for option, value in options if found else ():
        names = [name.split("*") for name in option.names]
        values = [
            sketch_of(given)
            for other, given in command.globals + command.options
            if any(joins(pieces, name) for pieces in names for name in other.names)
        ]
        if not any(not value or joins(sketch_of(value).lower().split("*"), given.lower()) for given in values):
            if not command.may_hide_option and all(map(is_bounded, values)):
                return NO
            found = COULD_BE
    return found


def _same_words(wanted: Command, is_open: bool, command: Command, argv: Sequence[str], cwd: str | None) -> int:
    wanted_operands, operands = sketches_of(wanted.operands), sketches_of(command.operands)
    pattern, words = wanted.subcommands + wanted_operands, command.subcommands + operands
    if spells(pattern, is_open, words, " "):
        return YES
    if wanted.key != command.key:
        # A synonym can drop a word: `docker container rm` is `docker rm`.
        if spells([*wanted.path, *wanted_operands], is_open, [*command.path, *operands], " "):
            return YES
    elif wanted.operands and command.operands and starts_its_operands(wanted):
        inner = Pattern([*wanted_operands, *["*"] * is_open])  # `sudo rm -rf *`
        return means(inner, Part(command.operands, (0, 0), cwd))
    elif wanted.operands and _same_operands(wanted_operands, is_open, command, cwd):
        return YES
    if command.maybe_values:
        doubtful = [argv[index] for index in command.maybe_values[:_MAX_DOUBTFUL] if index < len(argv)]
        for choice in range(1, 1 << len(doubtful)):  # each may be an option's value, or a word of the command
            values = [value for bit, value in enumerate(doubtful) if choice >> bit & 1]
            if spells(pattern, is_open, [word for word in words if word not in values], " "):
                return COULD_BE
    return NO if is_bounded("".join(words)) or not _could_spell(pattern, is_open, words) else COULD_BE


def _same_operands(wanted: list[str], is_open: bool, command: Command, cwd: str | None) -> bool:
    """Whether the operands are the wanted ones with paths spelled another way, or in an order that does not matter."""
    pattern = [plain_word(word) for word in wanted]
    operands = sketches_of(command.operands)
    plain = [plain_word(word, cwd) for word in operands]
    if spells(pattern, is_open, plain, " "):
        return True
    entry = command.spec.entry
    terms = entry.has_no_options and any(word[:1] == "-" or "=" in word for word in pattern)  # of `find` or `dd`
    if terms or (entry.runs_project_scripts and not command.root.entry.takes_subcommand):  # or a task runner's targets
        return all(any(joins(one.split("*"), word) for word in plain + operands) for one in pattern)
    is_list = entry.operands[-1] not in (MAYBE_FILE, COMMAND, SHELL_WORDS) and not command.unlisted_subcommand
    lists = is_list and bool(command.path or not entry.prints_arguments)
    lists = lists and (len(pattern) > 1 or not entry.handler)  # else the first is a kind or a remote
    if lists or entry.is_file_utility:  # the last wanted operand may be any of a list: files, packages, branches
        fixed = len(pattern) - 1
        candidates = plain[fixed:] + operands[fixed:]
        return any(spells(pattern, False, [*plain[:fixed], word], " ") for word in candidates)
    return False


def starts_its_operands(command: Command) -> bool:
    entry = command.spec.entry
    return list(entry.operands) == [COMMAND] or entry.runs_operands


def _could_spell(pattern: Sequence[str], is_open: bool, words: Sequence[str]) -> bool:
    """Whether the unknown stretches of `words` could be filled so that they match."""
    for index, word in enumerate(words):
        if index >= len(pattern):
            return is_open or all(SPLIT in rest for rest in words[index:])
        pieces = fill(word.replace(TOKEN, "\0").replace("*", "\0"), "*").split("*")
        wanted = pattern[index].split("*")
        if len(wanted) > 1 or SPLIT in word:
            starts = pieces[0].startswith(wanted[0]) or (len(pieces) > 1 and wanted[0].startswith(pieces[0]))
            alone = SPLIT not in word and index + 1 == len(words) == len(pattern)
            return starts and (not alone or pieces[-1].endswith(wanted[-1]) or wanted[-1].endswith(pieces[-1]))
        if not joins(pieces, pattern[index]):
            return False
    return len(words) == len(pattern)
