"""The paths among git's operands, which may also be revisions, `revision:path` or patterns."""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.repository import Repository
from sekisho.disk.walk import Pathspec, Tree
from sekisho.disk.world import FOLDER, is_under, join
from sekisho.effects.codes import Code
from sekisho.effects.files import PROBE, READ, REMOVE, WRITE
from sekisho.programs.git_state import respells_pathspecs
from sekisho.programs.model import REPLACES_OPERAND
from sekisho.syntax.words import ANY_NUMBER, Unknown, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.files import Access
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

_EXCLUDES = (":!", ":^", ":(exclude)")


def shown_path(run: Run, word: Word) -> None:
    """An operand whose content git prints."""
    _use_path(run, READ, word)


def named_path(run: Run, word: Word) -> None:
    _use_path(run, PROBE, word)


def changed_path(run: Run, word: Word) -> None:
    only_in_index = run.command.has("--cached", "--staged") and not run.command.has("--worktree")
    _use_path(run, PROBE if only_in_index else WRITE, word)


def removed_path(run: Run, word: Word) -> None:
    _use_path(run, PROBE if run.command.has("--cached") else REMOVE, word)


def line_range(run: Run, word: Word) -> None:
    """The value of `-L start,end:file`."""
    run.file(READ, run.bounded_text(word).rpartition(":")[2])


def _use_path(run: Run, access: Access, word: Word) -> None:
    text = run.bounded_text(word)
    if text.startswith(_EXCLUDES) and not run.kind(word):
        return
    if ":" in text:
        run.file(PROBE if access is READ else access, _in_revision(run, text))
    file = run.file(access, word) if _may_be_path(run, word) else None
    if file and (access is REMOVE or _compares_folder_on_disk(run, word)):
        file.tree = Tree()
    if access is READ and globs.has_wildcard(text):
        _use_pathspec(run, text, [])


def _may_be_path(run: Run, word: Word) -> bool:
    """Whether an operand may be a path, and not only a revision."""
    command = run.command
    if command.ends_at >= 0 and word not in command.operands[: min(command.ends_at, 16)]:
        return True
    if isinstance(word, Unknown):
        return word != ANY_NUMBER or command.has("--no-index")
    if word.startswith("/") or ".." in word.split("/") or run.kind(word):
        return True
    # An earlier command may have made this path, or a link on the way to it.
    return bool(run.line.links) or (bool(run.line.planned) and run.real(word) in run.line.planned)


def _in_revision(run: Run, text: str) -> str:
    """The path in `revision:path`, `:stage:path` or `:(magic)path`."""
    if text.startswith(":("):
        magic, _, path = text.partition(")")
        is_from_top = "top" in magic
    else:
        path = text.rpartition("}:")[2] if "}:" in text else text.partition(":")[2]
        if path[:1].isdigit() and path[1:2] == ":":
            path = path[2:]
        is_from_top = not path.startswith(("./", "../"))
    if run.cwd is None:
        return "./" + path
    repository = Repository.around(run.line.world, run.cwd) if is_from_top else None
    return join(repository.root if repository else run.cwd, "./" + path)


def _compares_folder_on_disk(run: Run, word: Word) -> bool:
    """`git diff` compares folders on disk when told to, and when one of them is outside the repository."""
    if run.command.key != "git diff" or run.kind(word) != FOLDER:
        return False
    cwd = run.cwd or "/"
    repository = Repository.around(run.line.world, cwd)
    if repository is None or run.command.has("--no-index"):
        return True
    return not all(is_under(join(cwd, text), repository.root) for text in sketches_of(run.command.operands))


def _use_pathspec(run: Run, pathspec: str, excluded: list[str], on_disk: bool = False) -> None:
    """The files that a pathspec takes in are read."""
    folder = pathspec
    while globs.has_wildcard(folder):
        folder = folder.rpartition("/")[0] or "."
    if run.kind(folder) == FOLDER and (file := run.file(READ, folder)):
        file.tree = Pathspec(run.cwd or "/", None if folder == pathspec else pathspec, excluded, on_disk)


def grep(run: Run) -> None:
    """`git grep PATTERN REVISIONS -- PATHSPECS` reads every tracked file that the pathspecs take in."""
    command = run.command
    first = 0 if command.has_effect(REPLACES_OPERAND) else 1
    operands = [run.bounded_text(word) for word in command.operands[first:]]
    excluded = [text.removeprefix(sign) for text in operands for sign in _EXCLUDES if text.startswith(sign)]
    if respells_pathspecs(command):
        excluded = []  # `--literal-pathspecs` makes a plain name of `:!x`.
    pathspecs = _pathspecs_among(run, operands)
    if any(map(run.kind, operands[: max(command.ends_at - first, 0)])):
        pathspecs.append(".")  # Before `--` it is a revision, though a file has its name.
    trees = [_in_revision(run, text) for text in operands if ":" in text and not text.startswith(":")]
    run.line.spend(len(excluded) * len(operands) // 4)
    for pathspec in trees + pathspecs or ["."]:
        _use_pathspec(run, pathspec, excluded, command.has("--no-index", "--untracked"))


def _pathspecs_among(run: Run, operands: list[str]) -> list[str]:
    pathspecs = []
    for text in operands:
        if text.startswith(_EXCLUDES):
            continue
        if text.startswith(":"):
            run.part.object(Code.OPERAND, text)
            pathspecs.append(_in_revision(run, ":"))
        elif globs.has_wildcard(text) or run.kind(text):
            pathspecs.append(text)
        if not globs.has_wildcard(text) and run.kind(text) != FOLDER:
            run.use(shown_path, text)
    return pathspecs
