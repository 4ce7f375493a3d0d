"""A `find` expression, evaluated on the real tree to learn which names can reach an action.

Evaluation has three values. None is "may be": the result of every test that is not worked out here.
"""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.walk import UNLIMITED, walk
from sekisho.disk.world import FILE, FOLDER, LINK, TooManyFiles, is_under
from sekisho.syntax.words import Unknown, all_known, sketch_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

RUNS = ("-exec", "-execdir", "-ok", "-okdir")
ACTIONS = frozenset(
    ("-print", "-print0", "-printf", "-ls", "-delete", "-fprint", "-fprint0", "-fls", "-fprintf", *RUNS)
)
_KINDS = {FILE: "fpsbc", FOLDER: "d", LINK: "l"}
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


class Evaluation:
    def __init__(self, run: Run, terms: list[Term], follows: bool) -> None:
        self._run = run
        self._follows = follows
        self._terms = terms
        self._position = 0
        self._wanted: list[Term] = []
        self._found: dict[str, None] = {}
        self._path = self._kind = ""  # the name being tested; its kind is "" if that is not sure
        self._pruned = False

    def names(self, words: list[Word], cwd: str | None, wanted: list[Term]) -> list[str] | None:
        """Every name for which a `wanted` term may be reached, or None if they cannot be told."""
        line, terms = self._run.line, self._terms
        limits = {term.name: sketch_of(term.value) for term in terms if term.name in ("-maxdepth", "-mindepth")}
        roots = all_known(words)
        if cwd is None or line.remote or roots is None or len(terms) > _MAX_TERMS:
            return None
        if any(term.name == "-files0-from" for term in terms):
            return None
        limits = {name: limit for name, limit in limits.items() if limit.isdecimal()}
        line.relies_on_disk()
        self._wanted = wanted
        self._test = self._sequence()
        if self._position < len(terms):
            return None
        self._shallowest = int(limits.get("-mindepth", "0")[-9:])
        self._deepest = int(limits["-maxdepth"]) if 0 < len(limits.get("-maxdepth", "")) < 9 else UNLIMITED
        self._prunes = not any(term.name in ("-depth", "-d", "-delete") for term in terms)
        line.spend(len(roots) * len(line.links) // 4)
        try:
            for root in roots:
                trail = line.world.trail(root, cwd)
                self._search(root, trail)
                for _, link, target in line.links:  # the root may lie behind a link that the line has made
                    if is_under(trail[-1], link):
                        self._search(root, line.world.trail(target + trail[-1][len(link) :], "/"))
        except TooManyFiles:
            self._run.part.reaches_too_many = True
            return None
        return list(self._found)

    def _search(self, root: str, trail: tuple[str, ...]) -> None:
        line = self._run.line
        real, stem = trail[-1], root if root.endswith("/") else root + "/"

        def enters(name: str, kind: str) -> bool:
            return self._visit(stem + name, "" if kind == LINK and self._follows else kind, name.count("/") + 1)

        kind = line.world.kind(real)
        exists = kind or len(trail) > 1 or real in line.planned
        if not exists or self._visit(root, kind if kind and len(trail) == 1 else "", 0):
            for _ in walk(line.world, real, enters, self._follows):
                pass
        planned = line.planned if real in line.holders else ()
        line.spend(len(planned) // 2)
        for path in planned:  # what the line makes first, with the folders above it
            while path != real and is_under(path, real):
                self._visit(stem + path[len(real) :].lstrip("/"), "", self._shallowest)
                path = path.rpartition("/")[0] or "/"

    def _visit(self, path: str, kind: str, depth: int) -> bool:
        """Test one name, and say whether find may go into it."""
        self._path, self._kind, self._pruned = path, kind, False
        if depth >= self._shallowest:
            self._test(True)
        return depth < self._deepest and not (self._prunes and self._pruned)

    def _accept(self, *names: str) -> bool:
        found = self._position < len(self._terms) and self._terms[self._position].name in names
        self._position += found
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

        def act(sure: bool) -> bool | None:
            if is_wanted:
                self._found[self._path] = None
            self._pruned = self._pruned or (sure and name == "-prune")
            return None if name in RUNS or name == "-delete" else True

        def is_kind(sure: bool) -> bool | None:
            if self._kind in others:
                return False
            return True if self._kind in (FOLDER, LINK) else None

        if name in ACTIONS or name == "-prune":
            is_wanted = any(term is wanted for wanted in self._wanted)
            return act
        if name == "-type" and isinstance(value, str):
            others = [kind for kind, letters in _KINDS.items() if set(value).isdisjoint(letters)]
            return is_kind
        if name in ("-name", "-iname", "-path", "-ipath", "-wholename") and isinstance(value, str):
            return self._name_test(name, value)
        return lambda sure: True if name in _TRUE else None

    def _name_test(self, name: str, pattern: str) -> Test:
        folds, whole = name[1] == "i", name not in ("-name", "-iname")
        matches = globs.matcher(pattern.lower() if folds else pattern)
        depends_on_locale = "?" in pattern or "[" in pattern or folds
        if "[=" in pattern or "[." in pattern.replace("[.]", "") or (folds and "[" in pattern):
            return lambda sure: None

        def test(sure: bool) -> bool | None:
            subject = self._path if whole else self._path.rstrip("/").rpartition("/")[2] or "/"
            if not subject.isascii() and (depends_on_locale or isinstance(word_from(subject), Unknown)):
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
