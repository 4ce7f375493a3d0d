"""Which files a git command prints or stages without naming them, for `Read` rules to meet.

This module is imported only when a rule could match something in the repository, or when names are passed on.
What must hold: the trees may hold more than the command takes in, never less. A tree that is known to be too wide is
marked as a guess, so that a match in it asks and does not deny.
"""

from __future__ import annotations

import re

from sekisho.disk import globs
from sekisho.disk.git_trees import (
    IGNORED,
    MODIFIED,
    TRACKED,
    UNTRACKED,
    Blob,
    Diff,
    Known,
    Listed,
    Log,
    Snapshot,
    Staging,
    Stash,
)
from sekisho.disk.repository import Repository
from sekisho.disk.world import FILE, FOLDER, is_under
from sekisho.effects.names import NameList, Searched
from sekisho.programs.git_state import earlier_changes, respells_pathspecs
from sekisho.programs.model import REPLACES_OPERAND
from sekisho.syntax.words import Unknown, all_known, sketch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.git_trees import GitTree
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

# `--check` prints each line that has an error in its white space.
_PRINT_LINES = """-p -U -c --cc --dd --patch-with-stat --patch-with-raw --binary --word-diff --word-diff-regex
    --color-words --check --remerge-diff --diff-merges""".split()
_PRINT_NAMES = """-s --quiet --stat --numstat --shortstat --dirstat --compact-summary --summary --raw --name-only
    --name-status""".split()
_STARTING_POINTS = ("--all", "--reflog", "--branches", "--tags", "--remotes")
# `git rev-list` chooses the same commits for these as `git log` does.
_SAME_LIMITS = """--since --until --merges --no-merges --min-parents --max-parents --first-parent --no-walk -g
    --full-history --date-order --author-date-order --topo-order""".split()
_COUNTS = ("-n", "--max-count", "-NUM", "--skip")
# These leave out commits or files in ways that we do not follow, so a count then reaches further back.
_FILTERS = """--author --committer --grep --invert-grep -S -G --diff-filter --follow --left-only --right-only --cherry
    --cherry-pick --exclude --ancestry-path --simplify-by-decoration --simplify-merges""".split()
_ADD_COMMITS = ("--not", "--boundary", "--glob", "--merge")
_ADD_WITHOUT_PATHS = (
    "--all --update --patch --pathspec-from-file -i --interactive -e --edit --no-ignore-removal".split()
)
_KEEP_COMMITS = ("git add", "git fetch", "git push", "git clean")


class _Operands:
    """The revisions and the pathspecs of a command. `revisions` is None if one of them is not known."""

    def __init__(self, run: Run, skipped: int = 0) -> None:
        self.run = run
        self.cwd = run.cwd or run.line.setting.cwd
        words, ends_at = run.command.operands[skipped:], run.command.ends_at
        end = max(ends_at - skipped, 0) if ends_at >= 0 else self._first_path(words)
        self.revisions = all_known(words[:end])
        self.pathspecs = _pathspecs(run, words[end:])
        self.is_guess = bool(words[end:]) and not self.pathspecs

    def _first_path(self, words: list[Word]) -> int:
        for index, word in enumerate(words):
            if isinstance(word, Unknown):
                continue
            is_pattern = globs.has_wildcard(word) and not re.search(r"[{:]", word)
            if is_pattern or word.startswith((":!", ":^", ":(")) or self.run.kind(word):
                return index
        return len(words)

    def marked(self, trees: list[GitTree]) -> list[GitTree]:
        """`trees`, with what the other commands on the line could add to them."""
        for tree in trees:
            tree.is_guess = tree.is_guess or self.is_guess
        earlier = earlier_changes(self.run.line, self.run.part)
        keys = {command.key for command in earlier}
        harmless = {*_KEEP_COMMITS, "git commit"} if self.revisions in ([], ["HEAD"]) else set(_KEEP_COMMITS)
        if not keys <= harmless:
            return [*map(_guess, trees), *self.anything()]
        if any(command.key == "git add" and all_known(command.operands) is None for command in earlier):
            trees.append(_guess(Diff(self.cwd, self.pathspecs, ["HEAD"])))
        elif "git commit" in keys:
            trees.append(_guess(Diff(self.cwd, self.pathspecs, [], cached=True)))
        return trees + self._removed()

    def _removed(self) -> list[GitTree]:
        """A diff prints the whole of each tracked file in a folder that the line removes."""
        line = self.run.line
        repository = Repository.around(line.world, self.cwd) if line.removed else None
        inside = [path for path in line.removed if repository and is_under(path, repository.root)]
        folders = [globs.escape(path) for path in inside if line.world.kind(path) is FOLDER]
        return [_guess(Listed(self.cwd, folders, [TRACKED]))] if folders else []

    def anything(self) -> list[GitTree]:
        return [Known(self.cwd, self.pathspecs)]


def _pathspecs(run: Run, words: list[Word]) -> list[str]:
    """The list is empty, which stands for every file, unless git would read them for us as it does for the command."""
    is_respelled_by_variable = any(name.endswith("_PATHSPECS") for name in run.process.exported)
    if respells_pathspecs(run.command) or is_respelled_by_variable:
        return []
    if run.cwd is None or run.command.has("--full-diff", "--pathspec-from-file"):
        return []
    return all_known(words) or []


def _guess(tree: GitTree) -> GitTree:
    tree.is_guess = True
    return tree


def _prints_lines(run: Run, by_default: bool) -> bool:
    return run.command.has(*_PRINT_LINES) or (by_default and not run.command.has(*_PRINT_NAMES))


def _has(run: Run, *names: str) -> bool:
    """Whether one of these options is given. The commands that stage also take a long one cut short."""
    cut_short = [sketch_of(word).partition("=")[0] for word in run.command.unlisted if sketch_of(word).startswith("--")]
    return run.command.has(*names) or any(name.startswith(start) for name in names for start in cut_short)


def _names_a_path(revision: str) -> bool:
    """Whether it is `revision:path`. A colon also stands in `:/message` and in `HEAD@{10:00}`."""
    return ":" in re.sub(r"\{.*\}", "", revision) and not revision.startswith(":/")


def _diff(run: Run) -> list[GitTree]:
    """`git diff`, `git difftool`, `git diff-index`, `git diff-files` and `git diff-tree`."""
    command, operands = run.command, _Operands(run)
    if command.has("--no-index") or not _prints_lines(run, by_default=command.key in ("git diff", "git difftool")):
        return []
    if command.key == "git diff-tree" and len(operands.revisions or ()) < 2:
        return _commits(run, operands, ["--no-walk"], "-m")
    if operands.revisions is None or command.has("--merge-base"):
        return operands.anything()
    if objects := list(filter(_names_a_path, operands.revisions)):  # Two files, or two folders, are compared.
        return [Known(operands.cwd, [":/" + name.partition(":")[2] for name in objects])]
    tree = Diff(operands.cwd, operands.pathspecs, operands.revisions, command.has("--cached"))
    return _blob(run) + operands.marked([tree])


def _is_hash(revision: str) -> bool:
    return re.fullmatch(r"[0-9a-fA-F]{4,64}", revision) is not None


def _log(run: Run) -> list[GitTree]:
    if not _prints_lines(run, by_default=False):
        return []
    if run.command.key == "git stash list" or run.command.key.startswith("git reflog"):
        return _Operands(run, len(run.command.operands)).anything()
    return _commits(run, _Operands(run), [], "")


def _show(run: Run) -> list[GitTree]:
    operands = _Operands(run)
    blobs = _blob(run)  # A file's content is printed whatever the options are.
    if not _prints_lines(run, by_default=True):
        return blobs
    if operands.revisions:
        operands.revisions = [one for one in operands.revisions if not _names_a_path(one)]
        if not operands.revisions:
            return []
    return blobs + _commits(run, operands, ["--no-walk"], "-c")


def _blob(run: Run) -> list[GitTree]:
    """The files that `git cat-file`, `git show` or `git diff` is given by their hashes, in place of their names."""
    if run.command.key == "git cat-file" and run.command.has("-t", "-s", "-e", "--batch-check"):
        return []
    cwd = run.cwd or run.line.setting.cwd
    is_unknown = run.command.key == "git cat-file" and all_known(run.command.operands) is None
    if is_unknown or run.command.has("--batch", "--batch-command"):
        return [Known(cwd)]
    return [Blob(cwd, word) for word in run.command.operands if isinstance(word, str) and _is_hash(word)]


def _patches(run: Run) -> list[GitTree]:
    """`git format-patch A` takes the commits after A, unless a count or `--root` makes it take those up to A."""
    operands = _Operands(run)
    revisions = operands.revisions
    if revisions and len(revisions) == 1 and ".." not in revisions[0] and not run.command.has(*_COUNTS, "--root"):
        operands.revisions = [revisions[0] + "..HEAD"]
    return _commits(run, operands, ["--no-merges"], "")


def _any_commits(run: Run) -> list[GitTree]:
    """For commands such as `git range-diff`, whose ways to name commits we do not follow."""
    return _Operands(run, len(run.command.operands)).anything()


def _commits(run: Run, operands: _Operands, limits: list[str], merges: str) -> list[GitTree]:
    command = run.command
    are_values_known = all_known(value for _, value in command.options) is not None
    if operands.revisions is None or command.unlisted or command.has(*_ADD_COMMITS) or not are_values_known:
        return operands.anything()
    is_filtered = command.has(*_FILTERS) or operands.is_guess
    if is_filtered and command.has(*_COUNTS):
        limits = [limit for limit in limits if limit != "--no-walk"]  # A count makes `git show` walk.
    passed = [*_STARTING_POINTS, *_SAME_LIMITS, *(() if is_filtered else _COUNTS)]
    limits += [_spelled(option.name, sketch_of(value)) for option, value in command.options if option.name in passed]
    revisions = operands.revisions or ([] if command.has(*_STARTING_POINTS) else ["HEAD"])
    tree = Log(operands.cwd, operands.pathspecs, revisions, limits, _merges(run) or merges)
    tree.is_guess = is_filtered
    return operands.marked([tree])


def _spelled(name: str, value: str) -> str:
    if name in ("-n", "-NUM"):
        name = "--max-count"
    return f"{name}={value}" if value else name


def _merges(run: Run) -> str:
    """The option of `git diff-tree` that lists the files which the command shows of a merge."""
    if run.command.has("-m", "--diff-merges"):
        return "-m"
    if run.command.has("--first-parent"):
        return "--diff-merges=first-parent"
    return "-c" if run.command.has("-c", "--cc") else ""


def _stash_shown(run: Run) -> list[GitTree]:
    if not _prints_lines(run, by_default=bool(run.command.option_names - {"--include-untracked"})):
        return []
    operands = _Operands(run, len(run.command.operands))
    names = all_known(run.command.operands)
    return operands.anything() if names is None else operands.marked([Stash(operands.cwd, *names[:1])])


def _status(run: Run) -> list[GitTree]:
    """With `-v` it prints the staged changes, and with a second `-v` the others too. So does `git commit -v`."""
    count = len(run.command.values("-v"))
    if not count:
        return []
    operands = _Operands(run, len(run.command.operands))
    tree = Diff(operands.cwd, (), ["HEAD"]) if count > 1 else Diff(operands.cwd, (), [], cached=True)
    tree.advice = tree.folder_advice = ""
    return operands.marked([tree])


def _hunks(run: Run) -> list[GitTree]:
    """With `--patch`, `git checkout`, `git restore` and `git reset` show each change before they undo it."""
    if not run.command.has("--patch"):
        return []
    operands = _Operands(run)
    source = all_known(run.command.values("--source"))
    if operands.revisions is None or source is None:
        return operands.anything()
    return operands.marked([Diff(operands.cwd, operands.pathspecs, source or operands.revisions or ["HEAD"])])


def _archive(run: Run) -> list[GitTree]:
    operands = run.command.operands
    if not operands or run.command.has("--remote"):
        return []
    return _snapshots(run, operands[:1], _pathspecs(run, operands[1:]))


def _searched(run: Run) -> list[GitTree]:
    """`git grep` in revisions, which may hold files that the index no longer has."""
    first = 0 if run.command.has_effect(REPLACES_OPERAND) else 1
    operands = _Operands(run, first)
    if operands.revisions is None:
        return operands.anything()
    revisions: list[Word] = [one for one in operands.revisions if not _names_a_path(one)]
    return _snapshots(run, revisions, operands.pathspecs)


def _snapshots(run: Run, revisions: list[Word], pathspecs: list[str]) -> list[GitTree]:
    """These commands keep to the current directory unless they are given other paths."""
    operands = _Operands(run, len(run.command.operands))
    only_excludes = all(one.startswith((":!", ":^", ":(exclude")) for one in pathspecs)
    operands.pathspecs = [".", *pathspecs] if only_excludes and run.cwd else pathspecs
    operands.revisions = all_known(revisions)
    if operands.revisions is None or any(map(_names_a_path, operands.revisions)):
        return operands.anything()
    trees: list[GitTree] = [Snapshot(operands.cwd, operands.pathspecs, one) for one in operands.revisions]
    return operands.marked(trees) if trees else []


def _added(run: Run) -> list[GitTree]:
    command = run.command
    takes_all = _has(run, *_ADD_WITHOUT_PATHS)
    if command.has("--dry-run") or not (command.operands or takes_all):
        return []
    untracked = not command.has("-u", "--patch")
    return _staging(run, untracked, ignored=untracked and _has(run, "--force"))


def _committed(run: Run) -> list[GitTree]:
    """A commit stages the files that it is given, or with `-a` all that are modified."""
    command = run.command
    if command.has("--dry-run") and not command.has("-v"):
        return []
    stages = command.operands or _has(run, "--all", "-p", "--patch", "--interactive", "--pathspec-from-file")
    trees = _staging(run) if stages else []
    if not command.operands:
        for tree in trees:
            tree.advice = tree.folder_advice = ""  # Git takes no paths beside `-a`.
    return trees + (_status(run) if command.has("--dry-run") else [])


def _stashed(run: Run) -> list[GitTree]:
    command = run.command
    if command.has("--staged"):
        return []
    untracked, ignored = _has(run, "--include-untracked"), _has(run, "--all")
    if command.key in ("git stash", "git stash push"):
        trees = _staging(run, untracked, ignored)
        if command.ends_at < 0 and not command.operands:
            for tree in trees:
                tree.needs_dashes = True  # Without it, `git stash` takes the first path for a subcommand.
        return trees
    tree = Staging(run.cwd or run.line.setting.cwd, (), untracked, ignored)  # The operands are a message.
    tree.advice = tree.folder_advice = ""
    return [tree]


def _staging(run: Run, untracked: bool = False, ignored: bool = False) -> list[GitTree]:
    """A wholly unknown operand is beyond rules, here as for any program. A partly unknown one is met by its name."""
    known: list[Word] = [word for word in run.command.operands if isinstance(word, str)]
    if run.command.operands and not known:
        return []
    pathspecs = _pathspecs(run, known)
    if pathspecs and all(run.kind(path) is FILE and not globs.has_wildcard(path) for path in pathspecs):
        return []  # Rules have met these files by name.
    if untracked and any(path.lower().endswith(("/.gitignore", "/exclude")) for path in run.line.planned):
        ignored = True  # The line changes what git ignores.
    tree = Staging(run.cwd or run.line.setting.cwd, pathspecs, untracked, ignored)
    tree.is_guess = (bool(known) and not pathspecs) or (ignored and not _has(run, "--force", "--all"))
    return [tree]


_BY_SUBCOMMAND = {
    **dict.fromkeys(("diff", "difftool", "diff-index", "diff-files", "diff-tree"), _diff),
    **dict.fromkeys(("log", "whatchanged", "reflog", "reflog show", "stash list"), _log),
    **dict.fromkeys(("checkout", "restore", "reset"), _hunks),
    **dict.fromkeys(("stash", "stash push", "stash save", "stash create"), _stashed),
    "show": _show,
    "cat-file": _blob,
    "format-patch": _patches,
    **dict.fromkeys(("range-diff", "fast-export", "bundle create"), _any_commits),
    "stash show": _stash_shown,
    "status": _status,
    "archive": _archive,
    "grep": _searched,
    "add": _added,
    "commit": _committed,
}


def trees_of(run: Run) -> list[GitTree]:
    find = _BY_SUBCOMMAND.get(" ".join(run.command.subcommands) or sketch_of(run.command.unlisted_subcommand))
    return find(run) if find else []


def printed_names(run: Run) -> NameList | None:
    """What `git ls-files` and `git diff --name-only` print, unless an earlier command could change it."""
    command, line = run.command, run.line
    pathspecs = all_known(command.operands)
    if run.cwd is None or pathspecs is None or line.planned or earlier_changes(line, run.part):
        return None
    if respells_pathspecs(command) or any(option.name == "-c" for option, _ in command.globals):
        return None
    tree = _listed(run, run.cwd, pathspecs) if command.key == "git ls-files" else _changed(run, run.cwd)
    if tree is None:
        return None
    line.relies_on_disk()
    names = NameList(line.world, run.cwd, ends_with_nul=command.has("-z"))
    names.is_quoted = not names.ends_with_nul
    names.folders.append(Searched(".", (run.cwd,), "", tree))
    return names


def _listed(run: Run, cwd: str, pathspecs: list[str]) -> GitTree | None:
    """Names are printed from the current directory, so a pathspec must not lead out of it."""
    command = run.command
    if not command.option_names <= {"-c", "-m", "-d", "-o", "-z", "--exclude-standard", "--deduplicate"}:
        return None
    if any(re.match(r"/|:(?![!^])|(.*/)?\.\.(/|$)", pathspec) for pathspec in pathspecs):
        return None
    groups = [MODIFIED] if command.has("-m", "-d") else []
    if command.has("-o"):
        groups.append(UNTRACKED if command.has("--exclude-standard") else IGNORED)
    if command.has("-c") or not groups:
        groups.append(TRACKED)
    return Listed(cwd, pathspecs, groups)


def _changed(run: Run, cwd: str) -> GitTree | None:
    """Names are printed from the repository's root, so they lead to the files only from there."""
    command, operands = run.command, _Operands(run)
    options = command.option_names - {"-z", "--cached", "--diff-filter", "--no-renames", "--no-color"}
    if options != {"--name-only"} or operands.revisions is None or any(map(_names_a_path, operands.revisions)):
        return None
    if not run.line.world.kind(cwd + "/.git") or not all(is_under(run.real(one), cwd) for one in operands.pathspecs):
        return None  # With a path outside the repository, git compares folders on disk.
    return Diff(cwd, operands.pathspecs, operands.revisions, command.has("--cached"))
