"""Starting a command on file names that another one finds, as with `find -exec` and `xargs`.

What must hold: the command is judged on every name that it may get. A short list is spelled out. A long one is spelled
out only if nothing else will do: for a reader of regular files, the folders that were searched stand in for it.
"""

from __future__ import annotations

import re

from sekisho.disk.world import CannotLook
from sekisho.effects.files import CHANGES, READ
from sekisho.effects.parts import READ_ONLY
from sekisho.programs.outputs import command_of, only_picks_lines
from sekisho.syntax.words import ANY_TEXT, Unknown, sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

    from sekisho.effects.files import Access
    from sekisho.effects.line import Line
    from sekisho.effects.names import NameList, Searched
    from sekisho.effects.parts import Part
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

_ANY_PATH = Unknown("/" + ANY_TEXT.sketch)
_TEXT = r"(?:[\w/.-]|\\\.)"
_PLAIN_BASIC = rf"\^?(?>{_TEXT}+)\$?"
# An example is `\.(js|ts)$`.
_ONE_CHOICE = rf"\^?(?>{_TEXT}*)(?:\((?>{_TEXT}+)(?>(?:\|(?>{_TEXT}+))*)\)(?>{_TEXT}*))?\$?"
_PLAIN_EXTENDED = rf"{_ONE_CHOICE}(?>(?:\|{_ONE_CHOICE})*)"
_BATCH = 3  # A program may take its first or last operand for something else, as `uniq` writes to its second.


def names_printed_by(part: Part | None) -> NameList | None:
    """All the names that `part` can print, if it prints nothing else."""
    if part is None or part.command is None:
        return None
    if part.kind is not READ_ONLY:
        # A list with an unknown folder proves nothing, but still shows the rules where to look.
        names = part.found() if part.found else None
        return names if names and names.has_unknown_folder else None
    if part.is_output_diverted or ">(" in part.source:
        return None
    if part.files or not only_picks_lines(part):
        return part.found() if part.found else None
    names = names_printed_by(part.feed.last) if part.feed and not part.feed.shared else None
    if names is None or names.ends_with_nul:
        return None
    names.is_exact = False
    if passes := _name_filter(part):
        names.filters.append(passes)
    elif part.command.key not in ("sort", "uniq"):
        names.is_thinned = True
    return names


def _name_filter(part: Part) -> Callable[[str], bool] | None:
    """Which names get past a `grep` whose one pattern is so plain that every dialect and Python read it alike."""
    command = command_of(part)
    patterns = [*command.values("-e"), *command.operands]
    if part.argv[0] != "grep" or not command.option_names <= {"-v", "-i", "-E", "-e"} or len(patterns) != 1:
        return None
    pattern = sketch_of(patterns[0])
    if not re.fullmatch(_PLAIN_EXTENDED if command.has("-E") else _PLAIN_BASIC, pattern, re.ASCII):
        return None
    search, inverts = re.compile(pattern, re.IGNORECASE if command.has("-i") else 0).search, command.has("-v")
    # What other characters match depends on the locale, and a line break makes two lines of a name.
    return lambda name: not (name.isascii() and name.isprintable()) or bool(search(name)) != inverts


def attempt(line: Line, action: Callable[[], object], is_fit: Callable[[list[Part]], bool], keeps: bool = True) -> bool:
    """Whether the parts that `action` adds are fit. They stay only if they are, and if the caller `keeps` them."""
    parts, planned, links, needs_search = len(line.parts), len(line.planned), len(line.links), line.needs_search
    action()
    was_fit = is_fit(line.parts[parts:])
    if not (was_fit and keeps):
        del line.parts[parts:], line.links[links:]
        while len(line.planned) > planned:
            line.planned.popitem()
        line.needs_search = needs_search
    return was_fit


def are_only_read(names: Sequence[Word], parts: Sequence[Part]) -> bool:
    """Whether the parts are read-only, and either print the names or take each for a file."""
    return all(part.kind is READ_ONLY for part in parts) and _are_placed(names, parts)


def _are_placed(names: Sequence[Word], parts: Sequence[Part]) -> bool:
    read = {file.text for part in parts for file in part.files if file.tree is None or not file.tree.follows}
    return all(map(_only_prints, parts)) or read.issuperset(sketches_of(names))


def all_names(line: Line, names: NameList, breaking: str) -> list[str] | None:
    """The names spelled out. None if one would not arrive whole, or if they are many and cannot matter."""
    try:
        found = names.few()
        if found is None and not names.has_unknown_folder and _could_matter(line, names):
            found = names.every()
    except CannotLook:
        return None
    return found if found is not None and names.arrive_whole(found, breaking) else None


def _could_matter(line: Line, names: NameList) -> bool:
    outlook = line.setting.outlook
    return outlook is None or all(outlook.needs_names(folder.trail) for folder in names.folders)


def likely_names(line: Line, names: NameList) -> list[str]:
    """The names for a guess, which is worth a long walk only where a rule could match one of them."""
    found, outlook = names.few(), line.setting.outlook
    if found is not None or names.has_unknown_folder:
        return found or []
    is_guarded = outlook is None or any(outlook.guards(folder.trail) for folder in names.folders)
    try:
        return names.every() if is_guarded and _could_matter(line, names) else []
    except CannotLook:
        return []


class Starter:
    """Starts `argv` on the names of a list. They go in place of `mark`, or else at the end.

    `breaking` has the characters with which a name would not arrive as it is.
    """

    def __init__(self, run: Run, argv: list[Word], mark: str | None, names: NameList, breaking: str = "") -> None:
        self.run = run
        self.argv = argv
        self.mark = mark
        self.names = names
        self.breaking = breaking
        self.has_names: bool | None = None  # After `start`, whether there surely are some, or surely none.

    def start(self) -> bool:
        """False if the names cannot be told, and the caller must start the command on any."""
        try:
            return self._start()
        except CannotLook:
            self.run.part.reaches_too_many = True
            return False

    def _start(self) -> bool:
        run, names = self.run, self.names
        is_reader, accesses = self._try_out()
        if names.is_for_readers_only and not is_reader:
            if not (names.filters or names.is_thinned) and (READ in accesses or not accesses):
                self._show_folders_to_rules(is_guess=True)
            return False
        found = names.few()
        if found is None:
            if names.has_unknown_folder:
                add_whole_list(run, accesses or [READ], names)
                return False
            if accesses.isdisjoint(CHANGES) and not _could_matter(run.line, names):
                self._show_folders_to_rules(is_guess=not is_reader or READ not in accesses)
                return False
            if is_reader and names.has_only_files and not names.filters:
                return self._start_on_folders()
            found = names.every()
        if not names.arrive_whole(found, self.breaking):
            return False
        first = len(run.line.parts)
        start_on_names(run, self.argv, self.mark, found)
        names.mark_guesses(run.line.parts[first:], set(found))
        if names.is_exact or not found:
            self.has_names = bool(found)
        return True

    def _show_folders_to_rules(self, is_guess: bool) -> None:
        """The command is judged on any names. Rules still meet those in the folders, but links are not looked for."""
        run = self.run
        for folder in self.names.folders:
            if file := run.line.file(run.part, READ, folder.root, self.names.cwd):
                file.tree, file.is_guess = folder.tree.without_links(), is_guess

    def _try_out(self) -> tuple[bool, set[Access]]:
        """Whether the command only reads the names that it is given, and what it does to them."""
        samples = [f"./(found {number})" for number in range(_BATCH)]
        accesses: set[Access] = set()

        def is_fit(parts: list[Part]) -> bool:
            accesses.update(file.access for part in parts for file in part.files if file.text in samples)
            return are_only_read(samples, parts) and all(part.cwd == self.names.cwd for part in parts)

        run = self.run
        return attempt(run.line, lambda: start_with(run, self.argv, self.mark, samples), is_fit, keeps=False), accesses

    def _start_on_folders(self) -> bool:
        """Each folder's names are one unknown word for rules on commands, and a tree for rules on paths."""
        run, line, names = self.run, self.run.line, self.names
        if not (names.arrive_whole(names.names, self.breaking) and names.are_plain_in_folders(self.breaking)):
            return False
        if names.names:
            start_on_names(run, self.argv, self.mark, names.names)
        for folder in names.folders:
            word = Unknown((folder.prefix or "./") + ANY_TEXT.sketch)
            first, needs_search = len(line.parts), line.needs_search
            start_with(run, self.argv, self.mark, [word] * _BATCH)
            for part in line.parts[first:]:
                accesses = {file.access for file in part.files if file.text == word.sketch}
                part.files = [file for file in part.files if file.text != word.sketch]
                _add_searched(line, part, accesses, folder, names.cwd)
            names.mark_guesses(line.parts[first:], None)
            if len(line.parts) == first + 1 and all(isinstance(one, str) for one in self.argv):
                line.needs_search = needs_search  # The one unknown word is accounted for.
        return True


def add_whole_list(run: Run, accesses: Collection[Access], names: NameList) -> None:
    """Show the rules a list that is not spelled out, as files of the command that starts another on it."""
    for folder in names.folders:
        _add_searched(run.line, run.part, accesses, folder, names.cwd)
    for name in names.names:
        for access in sorted(accesses):
            run.line.file(run.part, access, name, names.cwd)


def _add_searched(line: Line, part: Part, accesses: Collection[Access], folder: Searched, cwd: str) -> None:
    """Record that `part` reaches whatever is found in a folder."""
    for access in sorted(accesses):
        if file := line.file(part, access, folder.root, cwd):
            file.tree = folder.tree


def start_on_names(run: Run, argv: list[Word], mark: str | None, names: Sequence[Word]) -> None:
    """Start a command on found names, which go in place of `mark` or else at the end.

    Any name may come in any place and in any batch. So the names stand as they are only if the command is read-only and
    takes each for a file to read. Otherwise it is also judged on names that could be anything.
    """
    first = len(run.line.parts)
    start_with(run, argv, mark, names or ["./(nothing found)"])
    started = run.line.parts[first:]
    are_placed = _are_placed(names, started)
    if not are_placed or any(part.kind is not READ_ONLY for part in started):
        start_with(run, argv, mark, [_ANY_PATH])
    if not are_placed and len(names) > 1:
        run.part.mentions += sketches_of(names)
        if mark is None or "+" in run.part.argv:
            start_with(run, argv, mark, [_ANY_PATH] * len(names[:4]))


def start_on_any_name(run: Run, argv: list[Word], mark: str) -> None:
    start_on_names(run, argv, mark, [_ANY_PATH])


def _only_prints(part: Part) -> bool:
    return part.command is not None and part.command.spec.entry.has_no_options and not part.files


def start_with(run: Run, argv: list[Word], mark: str | None, values: Sequence[Word]) -> None:
    """Start a command with `values` in place of `mark`, or else at the end."""
    if mark is None:
        run.spawn([*argv, *values])
        return
    words: list[Word] = []
    for word in argv:
        if word == mark:
            words += values
        elif mark in sketch_of(word):
            words.append(sketch_of(word).replace(mark, run.line.guess(sketch_of(values[0]), ANY_TEXT.sketch)))
        else:
            words.append(word)
    run.spawn(words)
