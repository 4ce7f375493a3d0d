"""`find` and `fd`: where they look, and what they do with the names that they find."""

from __future__ import annotations

import re

from sekisho.disk.walk import Ignoring, Tree
from sekisho.disk.world import TooManyFiles
from sekisho.effects.codes import Code
from sekisho.effects.files import LIST, PROBE, READ, REMOVE, WRITE
from sekisho.effects.parts import READ_ONLY, READERS_ONLY
from sekisho.programs.actions import Action, Unsure
from sekisho.programs.examples import Asks, Denied, LeftAlone, NeedsNoRule
from sekisho.programs.filters import formatted_names
from sekisho.programs.find_expression import ACTIONS, RUNS, Term, found_by
from sekisho.programs.model import DIRECTORY, ENDS_OPTIONS, FOLLOWS_LINKS, Flag, OptionalValue, Program, Value
from sekisho.programs.name_lists import Starter, add_whole_list, start_on_any_name, start_on_names
from sekisho.syntax.words import (
    ANY_TEXT,
    ANY_WORDS,
    Unknown,
    may_be_option,
    may_split,
    sketch_of,
    sketches_of,
    unknowns_among,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.files import Access
    from sekisho.effects.names import NameList
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

_BEFORE_ROOTS = ("-H", "-L", "-P", "-E", "-X", "-s", "-x", "-d", "-O1", "-O2", "-O3", "--")
_NO_VALUE = frozenset(
    """( ) ! , -a -and -o -or -not -true -false -empty -readable -writable -executable -nouser -nogroup -print -print0
    -ls -prune -quit -delete -depth -xdev -mount -noleaf -daystart -follow -nowarn -warn -ignore_readdir_race
    -acl -xattr""".split()
)
_ONE_VALUE = frozenset(
    """-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -size
    -perm -user -group -uid -gid -links -inum -fstype -used -mtime -mmin -atime -amin -ctime -cmin -Btime -Bmin
    -flags -xattrname -maxdepth -mindepth -printf -newermt -newerat -newerct -newerBt""".split()
)
_FILE_VALUE = {
    **dict.fromkeys(("-fprint", "-fprint0", "-fls", "-fprintf"), WRITE),
    **dict.fromkeys(("-newer", "-anewer", "-cnewer", "-mnewer", "-Bnewer", "-samefile"), PROBE),
    "-files0-from": READ,
}


def _find(run: Run) -> None:
    leading, roots, expression = _split(run.part.argv[1:])
    terms = _terms(run, expression)
    follows = "-L" in leading or any(term.name == "-follow" for term in terms)
    if any(map(may_be_option, roots)) or any(map(may_split, run.part.argv)):
        run.part.object(Code.UNKNOWN_ARGUMENT)
    for root in roots:
        if (file := run.file(LIST, root)) and follows:
            file.tree = Tree(follows=True)
    actions = [term for term in terms if term.name in ACTIONS]
    if not actions:
        actions = [Term("-print")]
        terms = [Term("("), *terms, Term(")"), *actions] if terms else actions
    if "-d" in leading:
        terms = [Term("-depth"), *terms]
    cwd = run.cwd
    if {term.name for term in actions} in ({"-print"}, {"-print0"}):
        run.part.found = lambda: found_by(run.line, roots, cwd, terms, actions, follows)
    for action in actions:
        if action.name == "-delete" or action.name in RUNS:
            _act(run, action, found_by(run.line, roots, cwd, terms, [action], follows))


def _split(words: list[Word]) -> tuple[list[Word], list[Word], list[Word]]:
    """The options before the roots, the roots, and the expression."""
    start = 0
    while start < len(words) and words[start] in _BEFORE_ROOTS:
        start += 1
    end = start
    while end < len(words) and not _starts_expression(sketch_of(words[end])):
        end += 1
    return words[:start], words[start:end] or ["."], words[end:]


def _starts_expression(text: str) -> bool:
    return (text.startswith("-") and text != "-") or text in ("(", "!")


def _terms(run: Run, words: list[Word]) -> list[Term]:
    terms = []
    index = 0
    while index < len(words):
        name, start = run.text(words[index]), index + 1
        run.command.imply(name)
        if name in RUNS:
            end = _end_of_command(run, words, start)
            index = end + 1
        elif name == "-depth" and re.fullmatch(r"[+-]?\d+", "".join(sketches_of(words[start : start + 1]))):
            name, end, index = "-depth N", start + 1, start + 1  # To BSD it is then a test, which may fail.
        else:
            end = index = start + _value_count(run, words[index])
        terms.append(Term(name, words[start:end]))
        if name in _FILE_VALUE:
            run.file(_FILE_VALUE[name], terms[-1].value)
            if _FILE_VALUE[name] is not PROBE:
                run.part.object(Code.OPTION, name)
    return terms


def _end_of_command(run: Run, words: list[Word], start: int) -> int:
    end = start
    while end < len(words) and words[end] != ";" and words[end - 1 : end + 1] != ["{}", "+"]:
        end += 1
    if unknowns_among(words[start:end]):
        run.part.object(Code.UNKNOWN_ARGUMENT)  # It could be the `;` that ends the command.
    return end


def _value_count(run: Run, word: Word) -> int:
    if word == "-fprintf":
        return 2
    if word in _ONE_VALUE or word in _FILE_VALUE:
        return 1
    if isinstance(word, Unknown):
        run.command.may_hide_option = run.command.may_hide_option or word.may_be_option
        run.part.needs_exact_rule = run.part.needs_exact_rule or not word.is_bounded  # It could be `-delete`.
    elif word not in _NO_VALUE:
        run.part.object(Code.UNLISTED, word)
    return 0


def _act(run: Run, action: Term, names: NameList | None) -> None:
    argv = list(action.values)
    run.part.needs_exact_rule = True
    if action.name == "-delete":
        run.part.object(Code.OPTION, "-delete")
        found = _spelled_out(run, names, REMOVE)
        removed: Sequence[Word] = [ANY_TEXT] if found is None else found
        for name in removed:
            run.file(REMOVE, name)
        return
    run.wrapping = READERS_ONLY
    if action.name.endswith("dir"):
        _start_in_folders(run, argv, _spelled_out(run, names, READ))
    elif names is None or not Starter(run, argv, "{}", names).start():
        start_on_any_name(run, argv, "{}")


def _spelled_out(run: Run, names: NameList | None, access: Access) -> list[str] | None:
    """Under a root that is partly unknown, rules still look for what could be found."""
    if names is None:
        return None
    if names.has_unknown_folder:
        add_whole_list(run, [access], names)
        return None
    try:
        return names.every()
    except TooManyFiles:
        run.part.reaches_too_many = True
        return None


def _start_in_folders(run: Run, argv: list[Word], found: list[str] | None) -> None:
    """`-execdir` runs the command in the folder of each name."""
    cwd, run.cwd = run.cwd, None
    if found is None:
        start_on_any_name(run, argv, "{}")
    else:
        start_on_names(run, argv, "{}", [name if name.startswith("/") else f"{cwd}/{name}" for name in found])
    run.cwd = cwd


def _fd(run: Run) -> None:
    """`fd PATTERN FOLDERS -x COMMAND`. The names that it may find count as handed to the command."""
    command = run.command
    if started := command.values("-x"):
        started += command.rest[: command.rest.index(";")] if ";" in command.rest else command.rest
        texts = run.texts(started)
        filled = [re.sub(r"\{(//|/?\.?)\}", ANY_TEXT.sketch, text) for text in texts]
        run.part.needs_exact_rule = True
        run.spawn(filled if filled != texts else [*started, ANY_WORDS])
        run.part.mentions += _names_for_fd(run)
    for name in command.own_operands[1:] or ["."]:
        if (file := run.file(LIST, name)) and run.follows_links:
            file.tree = Tree(follows=True)


def _names_for_fd(run: Run) -> list[str]:
    """The files that fd may find. Only a plain word as its pattern, and its `-e`, narrow them."""
    command = run.command
    if not run.cwd or run.line.remote:
        return []
    pattern, *folders = run.texts(command.own_operands) or [""]
    word = pattern.lower() if pattern.isalnum() and not command.has("-p") else ""
    endings = tuple(ending.lower() for ending in run.texts(command.values("-e"))) or ("",)
    tree = Ignoring(run.follows_links, run.cwd, [])
    tree.hidden, tree.ignores = command.has("-H", "-u"), not command.has("-I", "-u")
    try:
        names = [f"{top}/{name}" for top in folders or ["."] for name, _ in tree.members(run.line.world, run.real(top))]
    except TooManyFiles:
        run.part.reaches_too_many = True
        return []
    return [name for name in names if word in name.rpartition("/")[2].lower() and name.lower().endswith(endings)]


def _deleting(part: Part, project: Project) -> Action | None:
    return Action.DELETE if "-delete" in part.argv else None


def _leaves_files(part: Part, project: Project) -> None:
    if "-delete" in part.argv:
        raise Unsure("it deletes whatever it finds")


PROGRAMS = [
    Program(
        "find,gfind",
        refine=_deleting,
        check=_leaves_files,
        kind=READ_ONLY,
        probably_prints=formatted_names,
        is_file_utility=True,
        has_unsafe_arguments=True,
        has_no_options=True,
        handler=_find,
        examples=[
            NeedsNoRule("find src -exec test -s {} ';' -print"),
            Asks("find . -mindepth 1 -name . -prune -o -name key-link -exec cat {} +"),
            NeedsNoRule("find . -type d -depth 1"),
            Denied("find . ! -depth 9 -exec cat {} +", by="Read(.env)"),
            Denied("find . -newer .env", by="Read(.env)"),
        ],
    ),
    Program(
        "fd,fdfind",
        kind=READ_ONLY,
        is_file_utility=True,
        handler=_fd,
        options=[
            Flag("""-H,--hidden -I,--no-ignore -u,--unrestricted -g,--glob -i,--ignore-case -s,--case-sensitive
                -F,--fixed-strings -p,--full-path -a,--absolute-path -0,--print0 -1"""),
            Value("""-t,--type -e,--extension -d,--max-depth --min-depth -E,--exclude -c,--color -S,--size
                --changed-within --changed-before --max-results"""),
            OptionalValue("--strip-cwd-prefix"),
            Flag("-L,--follow", effects=[FOLLOWS_LINKS]),
            Value("-x,--exec,-X,--exec-batch", effects=[ENDS_OPTIONS], unsafe=True),
            Value("--search-path", LIST, unsafe=True),
            Value("--base-directory", DIRECTORY, unsafe=True),
        ],
        examples=[
            NeedsNoRule("fd -e py . src"),
            Asks("fd -H env -x cat", by="Read(.env)"),
            Denied("fd -e py -x rm -f {} ;", by="Bash(rm *)"),
            Denied("fd --exec-batch rm", by="Bash(rm *)"),
            LeftAlone("fd -H -e py -x cat", by="Read(.env)"),
        ],
    ),
]
