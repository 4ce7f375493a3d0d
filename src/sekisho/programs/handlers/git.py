"""git: which repository it works on, the paths among its revisions, and the commands hidden in its options."""

from __future__ import annotations

from sekisho.analysis.search.state import State
from sekisho.disk import globs
from sekisho.disk.repository import Repository
from sekisho.disk.walk import Pathspec, Tree
from sekisho.disk.world import FOLDER, join, parent
from sekisho.effects.model import LIST, OTHER, PROBE, READ, REMOVE, WRITE
from sekisho.programs.run import quoted
from sekisho.syntax.words import TOKEN, is_bounded, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run

_NO_EFFECT = ("-C", "--no-pager", "--no-optional-locks")
_COSMETIC = ("color.ui", "color.diff", "color.status", "color.branch", "color.grep", "core.quotepath", "core.abbrev")
_RUNS = tuple("pager editor command cmd fsmonitor external textconv helper askpass program pack driver".split())
_COMMAND_VARIABLES = "GIT_SSH_COMMAND GIT_PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_EXTERNAL_DIFF GIT_ASKPASS".split()
_EXCLUDES = (":!", ":^", ":(exclude)")


def git(run: Run) -> None:
    line, part, command = run.line, run.part, run.command
    given = command.globals
    familiar = (line.origin, line.start)
    if not line.remote:
        # Another folder may hold a repository whose configuration runs code.
        if run.state.cwd not in familiar:
            part.doubt("git-moved")
        elif run.cwd not in familiar:
            part.refuse("git-elsewhere")
        elif _in_bare_repository(run):
            part.doubt("git-moved")
        if run.cwd != line.start and not any(option.name == "-C" for option, _ in given):
            run.file(LIST, ".")
    if given and run.cwd in familiar and run.genuine and all(option.name in _NO_EFFECT for option, _ in given):
        part.short = ["git", *part.argv[command.starts_at :]]
    for name in _COMMAND_VARIABLES if run.state.exported else ():
        if name in run.state.exported:
            run.script(run.state.text(name), State(run.cwd))
    if command.spec is command.root:
        run.operands()
        for option, value in given:
            key, _, text = value.partition("=")
            if option.name == "-c" and key.lower() == f"alias.{command.strange}".lower():
                run.script(f"{_alias(text)} {quoted(part.argv[command.starts_at + 1 :])}")


def _alias(text: str) -> str:
    return text[1:] if text[:1] == "!" else "git " + text


def _in_bare_repository(run: Run) -> bool:
    """Whether git would take a folder of ordinary, unprotected files for its repository."""
    folder, world = run.cwd or "/", run.line.world
    while not (world.can_enter(folder + "/.git") or world.kind(folder + "/.git")):  # the first is quicker
        run.line.looks()
        if folder + "/HEAD" in run.line.planned or world.kind(folder + "/HEAD"):
            return True
        if folder == "/":
            break
        folder = parent(folder)
    return False


def setting(run: Run, value: str) -> None:
    """`name=value`, where many a value is a command."""
    key, _, text = value.partition("=")
    key = key.lower()
    if key not in _COSMETIC:
        run.part.refuse("option", "-c")
    if key.startswith("alias."):
        run.script(_alias(text))
    elif key.endswith(_RUNS) or key.startswith(("pager.", "filter.")):
        run.script(text.lstrip("!"))


def layout(run: Run, value: str) -> None:
    """A format that shows signatures starts gpg."""
    plain = value.replace("%+", "%").replace("%-", "%").replace("% ", "%")
    if "%G" in plain or "signature" in value or not is_bounded(value):
        run.part.refuse("option", "--format")


def remote(run: Run, value: str) -> None:
    """The name of a remote, a URL or a folder."""
    if value.startswith("ext::"):
        run.script(value[5:].replace("% ", " "))
    elif ":" in value.partition("/")[0]:
        run.role("network.url", value)
    elif "/" in value:
        run.role("arg", value)


def _in_revision(run: Run, value: str) -> str:
    """The path in `revision:path`, `:stage:path` or `:(magic)path`."""
    if value[:2] == ":(":
        magic, _, path = value.partition(")")
        from_top = "top" in magic
    else:
        path = value[value.rfind("}:") + 2 :] if "}:" in value else value.partition(":")[2]
        path = path[2:] if path[:1].isdigit() and path[1:2] == ":" else path
        from_top = not path.startswith(("./", "../"))
    if run.cwd is None:
        return "./" + path
    repository = Repository.around(run.line.world, run.cwd) if from_top else None
    return join(repository.root if repository else run.cwd, "./" + path)


def _path(run: Run, access: str, value: str) -> None:
    """An operand that is a revision, a path, or `revision:path`."""
    command = run.command
    if value.startswith(_EXCLUDES) and not run.kind(value):
        return
    if ":" in value:
        run.file(PROBE if access == READ else access, _in_revision(run, value))
    certain = command.ends_at >= 0 and value not in command.operands[: min(command.ends_at, 16)]
    kind = run.kind(value)
    if (
        certain
        or kind
        or not (is_known(value) or (value == TOKEN and not command.has("--no-index")))
        or value[:1] == "/"
        or ".." in value.split("/")
        or _is_planned(run, value)
    ):
        file = run.file(access, value)
        if file and (access == REMOVE or (kind == FOLDER and command.key == "git diff" and _has_no_index(run))):
            file.tree = Tree()
    if access == READ and globs.has_wildcard(value):
        _matching(run, access, value, [])


def _is_planned(run: Run, value: str) -> bool:
    """Whether an earlier command may have made this path, or a link on the way to it."""
    return bool(run.line.links) or (bool(run.line.planned) and run.real(value) in run.line.planned)


def _has_no_index(run: Run) -> bool:
    """`git diff` compares folders on disk when told to, and when one of them is outside the repository."""
    repository = Repository.around(run.line.world, run.cwd or "/")
    paths = [join(run.cwd or "/", value) + "/" for value in run.command.operands]
    return (
        run.command.has("--no-index") or not repository or any(not p.startswith(repository.root + "/") for p in paths)
    )


def _matching(run: Run, access: str, pathspec: str, excluded: list[str], on_disk: bool = False) -> None:
    """The files that a pathspec takes in."""
    folder = pathspec
    while globs.has_wildcard(folder):
        folder = folder.rpartition("/")[0] or "."
    if run.kind(folder) == FOLDER and (file := run.file(access, folder)):
        file.tree = Pathspec(run.cwd or "/", None if folder == pathspec else pathspec, excluded, on_disk)


def shown(run: Run, value: str) -> None:
    _path(run, READ, value)


def named(run: Run, value: str) -> None:
    _path(run, PROBE, value)


def changed(run: Run, value: str) -> None:
    _path(run, PROBE if run.command.has("--cached", "--staged") and not run.command.has("--worktree") else WRITE, value)


def removed(run: Run, value: str) -> None:
    _path(run, PROBE if run.command.has("--cached") else REMOVE, value)


def lines(run: Run, value: str) -> None:
    """`-L start,end:file`"""
    run.file(READ, value.rpartition(":")[2])


def grep(run: Run) -> None:
    command = run.command
    operands = command.operands[0 if "given" in run.effects else 1 :]
    literal = any("pathspecs" in option.name for option, _ in command.globals)
    excluded = [value.removeprefix(sign) for value in operands for sign in _EXCLUDES if value.startswith(sign)]
    pathspecs = []
    for value in operands:
        if value.startswith(_EXCLUDES):
            continue
        if value[:1] == ":":
            run.part.refuse("operand", value)
            pathspecs.append(_in_revision(run, ":"))
        elif globs.has_wildcard(value) or run.kind(value):
            pathspecs.append(value)
        if not globs.has_wildcard(value) and run.kind(value) != FOLDER:
            shown(run, value)
    if any(run.kind(value) for value in operands[: max(command.ends_at - ("given" not in run.effects), 0)]):
        pathspecs.append(".")  # before `--` it is a revision, though a file has its name
    trees = [_in_revision(run, value) for value in operands if value[:1] != ":" and ":" in value]
    run.line.spend(len(excluded) * len(operands) // 4)
    for pathspec in trees + pathspecs or ["."]:
        _matching(run, READ, pathspec, [] if literal else excluded, command.has("--no-index", "--untracked"))


def push(run: Run) -> None:
    """A refspec counts as the branch that it changes: `+HEAD:refs/heads/main` is `--force main`."""
    command = run.command
    for index, refspec in enumerate(command.operands[1:], 1):
        if refspec[:1] in ("+", ":") and len(refspec) > 1:
            command.imply("--force" if refspec[0] == "+" else "--delete")
        command.operands[index] = refspec.removeprefix("+").rpartition(":")[2].removeprefix("refs/heads/") or refspec
    if command.has("--mirror"):
        command.imply("--force")
    run.operands()


def branch(run: Run) -> None:
    command = run.command
    if command.has("-D"):
        command.imply("--delete")
        command.imply("--force")
    elif command.has("--delete") and command.has("--force"):
        command.imply("-D")
    run.operands()


def stash(run: Run) -> None:
    """After an option of `git stash` itself, `list` and `show` are paths to stash.

    `list` drops a `--` and hands what follows it to `git log` as options.
    """
    if run.command.ends_at >= 0:
        run.part.refuse("option", "--")
    if run.part.argv[run.command.starts_at + 1 :][:1] != [run.command.path[-1]]:
        run.part.refuse("program", "git stash")


def config(run: Run) -> None:
    """It reads with one name, or with `--get` before the name. Listing is left to the repository's own file."""
    command, part = run.command, run.part
    operands = command.operands
    if operands[:1] in (["get"], ["set"], ["unset"]):  # options follow these
        for scope in {"--global", "--system", "--local", "--worktree"}.intersection(operands[1:3]):
            command.imply(scope)
            operands.remove(scope)
    if command.has("--list"):
        if operands or not command.has("--local"):
            part.refuse("option", "--list")
        return
    reads = len(operands) == 1 or (len(operands) == 2 and ("lists" in run.effects or operands[0] == "get"))
    name = operands[operands[0] == "get" and len(operands) > 1] if operands else ""
    if not reads or name[:1] == "-" or not ("." in name or "lists" in run.effects):
        part.refuse("program", "git config")
    if part.nature == OTHER and not reads and len(operands) > 1:
        setting(run, "=".join(operands[-2:]))
        run.operands(command.values("--file"), [WRITE])
