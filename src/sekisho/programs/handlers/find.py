"""`find` and `fd`: where they look, and what they do with the names that they find."""

from __future__ import annotations

import re

from sekisho.disk.walk import Ignoring, Tree
from sekisho.disk.world import TooManyFiles
from sekisho.effects.model import LIST, OTHER, PROBE, READ, READERS, REMOVE, SEALED, WRITE
from sekisho.syntax.words import SPLIT, TEXT, is_bounded, is_known, may_be_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.programs.run import Run

    Term = list[str]

_GLOBAL = ("-H", "-L", "-P", "-E", "-X", "-s", "-x", "-d", "-O1", "-O2", "-O3", "--")
_NO_VALUE = frozenset(
    """( ) ! , -a -and -o -or -not -true -false -empty -readable -writable -executable -nouser -nogroup -print -print0
    -ls -prune -quit -delete -depth -xdev -mount -noleaf -daystart -follow -nowarn -warn -ignore_readdir_race""".split()
)
_ONE_VALUE = frozenset(
    """-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -size
    -perm -user -group -uid -gid -links -inum -fstype -used -mtime -mmin -atime -amin -ctime -cmin -Btime -Bmin
    -maxdepth -mindepth -printf -newermt -newerat -newerct -newerBt -newer -anewer -cnewer -samefile""".split()
)
_FILE_VALUE = {"-fprint": WRITE, "-fprint0": WRITE, "-fls": WRITE, "-fprintf": WRITE, "-files0-from": READ}
RUNS = ("-exec", "-execdir", "-ok", "-okdir")
ACTIONS = frozenset(("-print", "-print0", "-printf", "-ls", "-delete", *RUNS, *_FILE_VALUE)) - {"-files0-from"}


def find(run: Run) -> None:
    part, words = run.part, run.part.argv[1:]
    start = 0
    while start < len(words) and words[start] in _GLOBAL:
        start += 1
    end = start
    while end < len(words) and not _starts_expression(words[end]):
        end += 1
    roots = words[start:end] or ["."]
    terms = list(_terms(run, words[end:]))
    follows = "-L" in words[:start] or ["-follow"] in terms
    if any(map(may_be_option, roots)) or SPLIT in "".join(words):
        part.refuse("unknown-argument")
    for root in roots:
        if (file := run.file(LIST, root)) and follows:
            file.tree = Tree(follows=True)
    actions = [term for term in terms if term[0] in ACTIONS]
    if not actions:
        actions = [["-print"]]
        terms = [["("], *terms, [")"], *actions] if terms else actions
    if "-d" in words[:start]:
        terms = [["-depth"], *terms]
    cwd = run.cwd

    def names(wanted: list[Term]) -> list[str] | None:
        from sekisho.programs.handlers.find_expression import Search

        return Search(run, terms, follows).names(roots, cwd, wanted)

    if {term[0] for term in actions} in ({"-print"}, {"-print0"}):
        part.found = lambda: names(actions)
    for action in actions:
        if action[0] == "-delete" or action[0] in RUNS:
            _act(run, action, names([action]))


def _starts_expression(word: str) -> bool:
    return (word[:1] == "-" and word != "-") or word in ("(", "!")


def _terms(run: Run, words: list[str]) -> Iterator[Term]:
    """Each operator, test or action, with its values."""
    index = 0
    while index < len(words):
        word, end = words[index], index + 1
        run.command.imply(word)
        if word in RUNS:
            while end < len(words) and words[end] != ";" and words[end - 1 : end + 1] != ["{}", "+"]:
                end += 1
            if not is_known("".join(words[index:end])):
                run.part.refuse("unknown-argument")  # it could be the `;` that ends the command
        elif word in _ONE_VALUE or word in _FILE_VALUE:
            end += 1 + (word == "-fprintf")
        elif word not in _NO_VALUE:
            run.part.refuse("unlisted" if is_known(word) else "unknown-argument", word)
            run.command.open = run.command.open or may_be_option(word)
            run.part.exact = run.part.exact or not is_bounded(word)  # it could be `-delete`
        if word in ("-newer", "-anewer", "-cnewer", "-samefile"):
            run.file(PROBE, "".join(words[index + 1 : end]))
        elif word in _FILE_VALUE:
            run.part.refuse("option", word)
            run.file(_FILE_VALUE[word], "".join(words[index + 1 : index + 2]))
        yield words[index:end]
        index = end + (word in RUNS)


def _act(run: Run, action: Term, names: list[str] | None) -> None:
    from sekisho.programs.handlers.xargs import with_names

    part, cwd = run.part, run.cwd
    part.exact = True
    if action[0] == "-delete":
        part.refuse("option", "-delete")
        for name in [TEXT] if names is None else names:
            run.file(REMOVE, name)
        return
    if action[0].endswith("dir"):
        names, run.cwd = names and [name if name[0] == "/" else f"{cwd}/{name}" for name in names], None
    with_names(run, action[1:], "{}", ["/" + TEXT] if names is None else names)
    run.cwd = cwd
    part.relay = SEALED if part.nature == OTHER else READERS


def fd(run: Run) -> None:
    """`fd PATTERN FOLDERS -x COMMAND`. The names that it may find count as handed to the command."""
    command = run.command
    if started := command.values("-x"):
        started += command.rest[: command.rest.index(";")] if ";" in command.rest else command.rest
        filled = [re.sub(r"\{(//|/?\.?)\}", TEXT, word) for word in started]
        run.part.exact = True
        run.spawn(filled if filled != started else [*started, TEXT + SPLIT])
        for name in _fd_names(run):
            run.role("arg", name)
    for name in command.own_operands[1:] or ["."]:
        if (file := run.file(LIST, name)) and "follow" in run.effects:
            file.tree = Tree(follows=True)


def _fd_names(run: Run) -> list[str]:
    """The files that fd may find. Only a plain word as its pattern, and its `-e`, narrow them."""
    command = run.command
    word = "".join(command.own_operands[:1]).lower()
    word = word if word.isalnum() and not command.has("-p") else ""
    endings = tuple(ending.lower() for ending in command.values("-e")) or ("",)
    tree = Ignoring("follow" in run.effects, run.cwd or "/", [])
    tree.hidden, tree.ignores = command.has("-H", "-u"), not command.has("-I", "-u")
    try:
        folders = (command.own_operands[1:] or ["."]) if run.cwd and not run.line.remote else []
        names = [f"{top}/{name}" for top in folders for name, _ in tree.members(run.line.world, run.real(top))]
    except TooManyFiles:
        run.part.overflow = True
        return []
    return [name for name in names if word in name.rpartition("/")[2].lower() and name.lower().endswith(endings)]
