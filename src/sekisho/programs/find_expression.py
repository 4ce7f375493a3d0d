"""A `find` expression, evaluated on the real tree to learn which names can reach an action.

Evaluation has three values. None is "may be": the result of every test that is not worked out here.
"""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.pathset import PathSet, Pattern
from sekisho.disk.walk import UNLIMITED, Tree, walk
from sekisho.disk.world import FILE, FOLDER, LINK, SPECIAL, above, is_under
from sekisho.effects.names import NameList, Searched
from sekisho.syntax.sketch import is_known
from sekisho.syntax.words import Unknown, sketch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from sekisho.disk.pathset import Guide
    from sekisho.disk.walk import Entry
    from sekisho.disk.world import Kind, World
    from sekisho.effects.line import Line
    from sekisho.syntax.words import Word

RUNS = ("-exec", "-execdir", "-ok", "-okdir")
ACTIONS = frozenset(
    ("-print", "-print0", "-printf", "-ls", "-delete", "-fprint", "-fprint0", "-fls", "-fprintf", *RUNS)
)
_LETTERS = {FILE: "f", FOLDER: "d", LINK: "l", SPECIAL: "psbc"}
_NAME_TESTS = ("-name", "-iname")
_MAX_TERMS = 200
_TRUE = ("-true", "-maxdepth", "-mindepth", "-depth", "-follow", "-xdev", "-mount", "-noleaf", "-daystart")


if TYPE_CHECKING:
    Test = Callable[[bool], bool | None]  # Its argument says whether the test is surely reached.


class Term:
    """One operator, test or action, with its values."""

    __slots__ = ("name", "values")

    def __init__(self, name: str, values: Sequence[Word] = ()) -> None:
        self.name = name
        self.values = values

    @property
    def value(self) -> Word:
        return self.values[0] if self.values else ""


def found_by(
    line: Line, roots: list[Word], cwd: str | None, terms: list[Term], wanted: list[Term], follows: bool
) -> NameList | None:
    """Every name for which a `wanted` term may be reached, or None if they cannot be told."""
    if cwd is None or line.remote or len(terms) > _MAX_TERMS or any(term.name == "-files0-from" for term in terms):
        return None
    expression = _Expression(terms, wanted)
    if not expression.is_whole:
        return None
    line.relies_on_disk()
    line.spend(len(roots) * len(line.links) // 4)
    names = NameList(line.world, cwd, ends_with_nul=any(term.name == "-print0" for term in wanted))
    names.is_for_readers_only = False
    names.is_exact = expression.is_exact and not (follows or line.planned)
    names.has_only_files = not (follows or line.links or expression.may_want(FOLDER) or expression.may_want(LINK))
    for root in roots:
        text = sketch_of(root)
        prefix = text if text.endswith("/") else text + "/"
        tree = _Found(terms, wanted, prefix, follows, names.has_only_files)
        trail = line.world.trail(text, cwd)
        if isinstance(root, Unknown):
            names.folders.append(Searched(root, trail, prefix, tree))
            continue
        # The root may lie behind a link that the line has made.
        behind = [target + trail[-1][len(link) :] for _, link, target in line.links if is_under(trail[-1], link)]
        for one in (trail, *(line.world.trail(path, "/") for path in behind)):
            _search_root(line, expression, Searched(root, one, prefix, tree), names)
    return names


def _search_root(line: Line, expression: _Expression, folder: Searched, names: NameList) -> None:
    """Add the root itself, the folder if find goes into it, and what the line makes there first."""
    real, root = folder.trail[-1], sketch_of(folder.root)
    kind = line.world.kind(real)
    if kind or len(folder.trail) > 1 or real in line.planned:
        is_wanted, enters = expression.visit(root, kind if len(folder.trail) == 1 else None, 0)
        if is_wanted:
            names.names.append(root)
        if enters and kind is FOLDER:
            names.folders.append(folder)
    planned = line.planned if real in line.holders else ()
    line.spend(len(planned) // 2)
    for path in (one for made in planned for one in (made, *above(made)) if one != real and is_under(one, real)):
        name = folder.prefix + path[len(real) :].lstrip("/")
        if expression.visit(name, None, expression.shallowest)[0]:
            names.names.append(name)


class _Found(Tree):
    """What find finds under one root, whose names it prints after `prefix`.

    Whoever is handed a link follows it. So unless only regular files are found, this counts as following links.
    """

    def __init__(self, terms: list[Term], wanted: list[Term], prefix: str, descends: bool, only_files: bool) -> None:
        super().__init__(follows=not only_files)
        self.terms = terms
        self.wanted = wanted
        self.prefix = prefix
        self.descends = descends  # Whether find itself goes into linked folders.

    def members(self, world: World, root: str, guide: Guide | None = None) -> Iterator[Entry]:
        expression = _Expression(self.terms, self.wanted)
        if guide is None or (self.follows and not self.descends):  # A guide of the rules would skip links.
            guide = expression.guide(root)
        is_wanted = False

        def enters(name: str, kind: Kind) -> bool:
            nonlocal is_wanted
            sure_kind = None if kind is LINK and self.descends else kind
            is_wanted, goes_on = expression.visit(self.prefix + name, sure_kind, name.count("/") + 1)
            if is_wanted and not goes_on:
                stopped.append((name, kind))
            return goes_on

        stopped: list[Entry] = []  # These are found, though the walk does not go into them.
        yield from (entry for entry in walk(world, root, enters, self.descends, guide=guide) if is_wanted)
        yield from stopped


class _Expression:
    """The terms as one test, for one name at a time."""

    def __init__(self, terms: list[Term], wanted: list[Term]) -> None:
        self._terms = terms
        self._wanted = wanted
        self._position = 0
        self._path: str | None = None  # The name being tested, or None to ask about any name.
        self._kind: Kind | None = None  # Its kind, if that is sure.
        self._any_name_fits: bool | None = None  # What `-name` gives when there is no name.
        self._is_wanted = self._is_pruned = False
        self.is_exact = True  # Whether every term is worked out here.
        self._test = self._sequence()
        self.is_whole = self._position >= len(terms)
        # The last value of a limit counts. If that is no plain number, there may be no limit, or find may fail.
        given = {term.name: sketch_of(term.value) for term in terms if term.name in ("-mindepth", "-maxdepth")}
        limits = {name: text for name, text in given.items() if text.isdecimal()}
        self.is_exact = self.is_exact and limits == given
        self.shallowest = int(limits.get("-mindepth", "0")[-9:])
        self._deepest = int(limits["-maxdepth"]) if 0 < len(limits.get("-maxdepth", "")) < 9 else UNLIMITED
        self._prunes = not any(term.name in ("-depth", "-d", "-delete") for term in terms)

    def visit(self, path: str | None, kind: Kind | None, depth: int) -> tuple[bool, bool]:
        """Whether a wanted term may be reached for a name, and whether find may go into it."""
        self._path, self._kind, self._is_wanted, self._is_pruned = path, kind, False, False
        if depth >= self.shallowest:
            self._test(True)
        return self._is_wanted, depth < self._deepest and not (self._prunes and self._is_pruned)

    def may_want(self, kind: Kind | None, any_name_fits: bool | None = None) -> bool:
        self._any_name_fits = any_name_fits
        return self.visit(None, kind, self.shallowest)[0]

    def guide(self, root: str) -> Guide | None:
        """If only a name that fits some `-name` can be wanted, a guide to the names with the plain text of one."""
        if self.may_want(None, any_name_fits=False):
            return None
        tests = [term for term in self._terms if term.name in _NAME_TESTS]
        runs = [max(globs.literal_runs(sketch_of(term.value)), key=len) for term in tests]
        if not runs or not all(run and run.isascii() and "/" not in run for run in runs):
            return None
        patterns = [Pattern(f"*{globs.escape(run)}*", root) for run in runs]
        return PathSet(patterns, ignore_case=any(term.name == "-iname" for term in tests)).guide([root])

    def _accept(self, *names: str) -> bool:
        found = self._position < len(self._terms) and self._terms[self._position].name in names
        if found:
            self._position += 1
        return found

    def _sequence(self) -> Test:
        tests = [self._alternatives()]
        while self._accept(","):
            tests.append(self._alternatives())
        return tests[0] if len(tests) == 1 else lambda sure: [test(sure) for test in tests][-1]

    def _alternatives(self) -> Test:
        tests = [self._conjunction()]
        while self._accept("-o", "-or"):
            tests.append(self._conjunction())
        return _until(True, tests)

    def _conjunction(self) -> Test:
        tests = []
        while self._position < len(self._terms) and self._terms[self._position].name not in (")", "-o", "-or", ","):
            if not self._accept("-a", "-and"):
                tests.append(self._factor())
        return _until(False, tests)

    def _factor(self) -> Test:
        if self._accept("!", "-not"):
            inner = self._factor()
            return lambda sure: None if (result := inner(sure)) is None else not result
        if self._accept("("):
            inner = self._sequence()
            self._accept(")")
            return inner
        self._position += 1
        return self._primary(self._terms[self._position - 1] if self._position <= len(self._terms) else Term(""))

    def _primary(self, term: Term) -> Test:
        name, value = term.name, term.value
        if name in ACTIONS or name == "-prune":
            return self._action(term)
        if name == "-type" and isinstance(value, str):
            return self._type_test(value)
        if name in (*_NAME_TESTS, "-path", "-ipath", "-wholename") and isinstance(value, str):
            return self._name_test(name, value)
        if name not in _TRUE or name in ("-xdev", "-mount") or isinstance(value, Unknown):
            self.is_exact = False
        return lambda sure: True if name in _TRUE else None

    def _action(self, term: Term) -> Test:
        is_wanted = any(term is wanted for wanted in self._wanted)
        result = None if term.name in RUNS or term.name == "-delete" else True

        def act(sure: bool) -> bool | None:
            self._is_wanted = self._is_wanted or is_wanted
            self._is_pruned = self._is_pruned or (sure and term.name == "-prune")
            return result

        return act

    def _type_test(self, letters: str) -> Test:
        results: dict[Kind | None, bool | None] = {kind: letter in letters for kind, letter in _LETTERS.items()}
        results[SPECIAL] = False if set(letters).isdisjoint(_LETTERS[SPECIAL]) else None
        results[None] = None
        self.is_exact = self.is_exact and letters in ("f", "d", "l")
        return lambda sure: results[self._kind]

    def _name_test(self, name: str, pattern: str) -> Test:
        folds, whole = name[1] == "i", name not in _NAME_TESTS
        matches = globs.matcher(pattern.lower() if folds else pattern)
        depends_on_locale = "?" in pattern or "[" in pattern or folds
        self.is_exact = self.is_exact and not depends_on_locale
        if "[=" in pattern or "[." in pattern.replace("[.]", "") or (folds and "[" in pattern):
            return lambda sure: None

        def test(sure: bool) -> bool | None:
            if self._path is None:
                return None if whole else self._any_name_fits
            subject = self._path if whole else self._path.rstrip("/").rpartition("/")[2] or "/"
            if not subject.isascii() and (depends_on_locale or not is_known(subject)):
                return None
            return bool(matches(subject.lower() if folds else subject))

        return test


def _until(decisive: bool, tests: list[Test]) -> Test:
    """Run `tests` in order until one gives `decisive`: `-o` for True, `-a` for False."""

    def run(sure: bool) -> bool | None:
        result: bool | None = not decisive
        for test in tests:
            outcome = test(sure and result is not None)
            if outcome is decisive:
                return decisive
            result = None if outcome is None else result
        return result

    return tests[0] if len(tests) == 1 else run
