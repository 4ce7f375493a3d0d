"""The arguments that everyday development tools are given."""

from __future__ import annotations

import re

from sekisho.disk.world import FOLDER
from sekisho.effects.files import WRITE, File
from sekisho.engine.safety import protected_name
from sekisho.review.areas import PROJECT, SCRATCH
from sekisho.review.entry import Unsure
from sekisho.review.variables import is_routine
from sekisho.review.words import PRODUCTION, actions_named, risky_word, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review
    from sekisho.review.step import Step

# Their value is a pattern or an expression for choosing tests, so it may hold any text.
_SELECTING = frozenset(
    "k m t g e run skip bench list grep filter testnamepattern testpathpattern testpathpatterns tests".split()
)
_FIXING = frozenset(
    "fix write apply unsafefixes u update updatesnapshot updatesnapshots snapshotupdate i inplace w".split()
)
# Spelled without dashes and in lower case. None of them names a program, a host or an index.
_EVERYDAY = (
    _SELECTING
    | _FIXING
    | frozenset(
        """all allfeatures allfiles allowdirty allowjs alltargets asynciomode bail benches benchmem benchtime bin bins
        branch browser build buildvcs cache cacheclear capture changed check checkuntypeddefs ci clean clearcache co
        collectcoveragefrom collectonly color colors concurrency config configloader count cov cover coverage
        coveragereporters covermode coverpkg coverprofile covfailunder covreport cpu cpuprofile debug declaration deps
        deselect detectopenhandles dev dialect diff dir disable disablewarnings dist doc doctestmodules dryrun durations
        e2e edition emitdeclarationonly enable enableonly environment esmoduleinterop exact example examples exclude
        excluderules exit exitfirst ext extendselect failed failfast failunder features ff files findrelatedtests force
        forceexit format formatter frozen func fuzz fuzztime headed headless help html ifpresent ignore ignored
        ignoreglob ignoremissingimports ignorepath include includeignored incremental info isolate jobs json junitxml
        keepdb keepgoing lastfailed lf lib linelength listdifferent listfiles listtests locked logclilevel loglevel
        maxfail maxlinelength maxwarnings maxworkers memprofile messageformat minify mod mode module moduleresolution
        new newfrompatch newfromrev nobuild nocache nocapture nocolor nocov nocoverage nodaemon nodefaultfeatures nodeps
        noemit noerrorsummary nofailfast noheader noinput noisolation norestore norun nosummary nowarnignored nowarnings
        nowatch numprocesses offline omit only onlychanged outdir outfile output outputfile outputformat package
        parallel passwithnotests pdb port pretty preview profile project quiet race randomize recursive release reporter
        reporters require retries retry root rootdir rules runinband runtestsbypath sdist select settings shard short
        showconfig showerrorcodes showlocals showmissing showoutput shuffle silent skipcovered skiplibcheck source
        sourcemap src stacktrace statistics strict strictmarkers summary tags target tb test testpathignorepatterns
        testthreads testtimeout threads timeout trimpath verbose verbosity version vv vvv watch watchall wheel workers
        workspace""".split()
    )
)
_LOADED = r"\.(?:py|[cm]?[jt]sx?|rb|rs|toml|ini|cfg|ya?ml)$"
_PLAIN = r"[\w./:@,+*=%#\[\]{}^~\ud802-]*"
# Their value is a file or a folder that the tool fills.
_OUTPUTS = frozenset("o d outdir outfile output outputfile junitxml covreport coverprofile html cpuprofile".split())
_SHOWS_DIFF = ("black", "gofmt", "gofumpt", "goimports", "shfmt")  # their `-d` takes no value
_SOURCE_FILE = r"\.(?:py|tsx?|go|rs|rb|php|java|cc?|cpp|h)$"
_SOURCES = frozenset("src lib app apps packages test tests docs scripts cmd internal pkg .github".split())


def check_assignment(assignment: str, step: Step) -> None:
    name = assignment.partition("=")[0]
    builds = name == "NODE_ENV" and "build" in actions_named(" ".join(step.part.sketch[-2:]))
    if not (is_routine(assignment) or builds):
        raise Unsure(f"it sets {name}, which can change what a command does")


def check_output(value: str, step: Step, review: Review) -> None:
    """Tools overwrite what they fill, and some empty a folder first."""
    file = File.locate(WRITE, value.rpartition(":")[2] or ".", step.part.cwd, review.world)
    inner = file.path.removeprefix(review.start).strip("/")
    is_source = re.search(_SOURCE_FILE, inner) or (inner in _SOURCES and review.world.kind(file.path) == FOLDER)
    is_source = is_source and step.name not in _SHOWS_DIFF
    if is_source or inner.startswith(".github/") or protected_name(file, review.world):
        raise Unsure(f"it may write over {value}")


def _key(option: str) -> str:
    return option.replace("-", "").lower()


def check_word(word: str, step: Step, review: Review) -> None:
    """Raise `Unsure` if `word` could name a host, production, or a file outside the project and the scratch folder."""
    if re.search(r"://|^@[/.~]|^[\w.-]+@[\w.-]+:|\b0\.0\.0\.0\b", word) or not re.fullmatch(_PLAIN, word):
        raise Unsure(f"the argument {word} is more than a plain name")
    for piece in re.split("[=,:]", word):
        path = review.world.expand_home(piece.lstrip("@"))
        trail = review.world.trail(path, step.part.cwd or review.start)
        area = review.areas.of_trail(trail)
        if piece[:1] == "~" and path == piece:
            raise Unsure(f"{piece} is outside the working directories")
        if piece != "/dev/null" and (area not in (PROJECT, SCRATCH) or trail[-1] in review.areas.scratch):
            raise Unsure(f"{piece} is outside the working directories")
        if re.search(r"(?:^|/)\.(?:git|claude|husky|ssh)(?:/(?!worktrees/|skills/)|$)", piece):
            raise Unsure(f"{piece} is protected")


def check_names(*names: str) -> None:
    for name in names:
        if word := risky_word(name):
            raise Unsure(f"`{word}` suggests more than routine work")


def check_script_arguments(words: list[str], step: Step, review: Review) -> None:
    """For a program whose options are not known: each word must be plain, and suggest nothing."""
    for word in words:
        check_word(word, step, review)
        check_names(word if "/" not in word and word.count(".") < 2 else "")
        if "=" in word and not PRODUCTION.isdisjoint(words_of(word.rpartition("/")[2])):
            raise Unsure(f"{word} suggests production")


def check_inside(word: str, step: Step, review: Review) -> None:
    """For a file or folder that a tool loads code or settings from."""
    check_word(word, step, review)
    if not review.rulebook.holds((review.world.real(word or ".", review.folder(step.part)),)):
        raise Unsure(f"it may load code or settings from {word}, outside the project")


def check_arguments(step: Step, review: Review, extra: str = "", barred: str = "") -> str:
    """Raise `Unsure` unless each option is a single letter or an everyday one, and each value is plain.

    Returns " format" if the options make the tool change files.
    """
    argv = step.part.sketch
    given = [*step.options]
    words = [word for word in step.operands if word[:1] != "-" or word == "-"]
    for word in step.operands:  # after `--`, or for a program whose options the table does not read
        if word not in words and word != "--":
            name, _, value = word.partition("=")
            is_cluster = name[1] != "-" and len(name) < 5 and _key(name) not in _EVERYDAY
            given += [([f"-{letter}"], value) for letter in name[1:]] if is_cluster else [([name], value)]
    keys = set()
    patterns = {word for index, word in enumerate(argv[1:]) if _key(argv[index]) in _SELECTING}
    for names, value in given:
        spellings = {_key(name) for name in names}
        is_known = any(len(key) == 1 or key in _EVERYDAY or key == "num" for key in spellings)
        if not (is_known or set(names) & set(extra.split())) or set(names) & set(barred.split()):
            raise Unsure(f"the option {names[0]} is not known to be routine")
        keys |= spellings
        words.append(value)
        patterns.update([value] * bool(spellings & _SELECTING))
    for option, following in zip(argv, [*argv[1:], ""], strict=True):
        name, _, value = option.partition("=")
        if name[:1] == "-" and _key(name) in _OUTPUTS and (value := value or following)[:1] not in ("", "-"):
            check_output(value, step, review)
    for word in filter(None, words):
        if word in patterns and word not in PRODUCTION and not re.search(r"^[/~]|\.\./|://|[`;&]|\$\(|\|\s", word):
            continue
        check_word(word, step, review)
        named = PRODUCTION.intersection(words_of(word.removeprefix(review.start))) - (
            {"live"} if "/" in word else set()
        )
        if named and "build" not in step.words:
            raise Unsure(f"{word} suggests production")
        path = review.world.real(word, step.part.cwd or review.start)
        if not review.rulebook.holds((path,)) and (re.search(_LOADED, path) or review.world.kind(path) == FOLDER):
            raise Unsure(f"it may load code or settings from {word}, outside the project")
    return " format" * bool(keys & _FIXING or (step.name == "rubocop" and keys & {"a", "x"}))
