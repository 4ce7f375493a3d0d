"""What a call does, in the terms of a person's limits, and whether a target covers it."""

from __future__ import annotations

from sekisho.disk.globs import joins
from sekisho.effects.files import READ, REMOVE, WRITE
from sekisho.programs.actions import OWN_CODE, Action
from sekisho.review.limits import topics
from sekisho.review.limits.topics import ELSEWHERE, UNFILTERED, UNWRAPPED, WITHOUT, is_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sekisho.effects.parts import Part
    from sekisho.review.limits.topics import Target, Topic

_SHARING = (topics.SHARE, topics.NETWORK, topics.CHANGE)
_OF_ACTION: dict[Action, tuple[Topic, ...]] = {
    Action.TEST: (topics.TEST,),
    Action.BUILD: (topics.BUILD,),
    Action.LINT: (topics.LINT,),
    Action.FORMAT: (topics.FORMAT, topics.CHANGE),
    Action.SERVE: (topics.SERVE,),
    Action.READ_ELSEWHERE: (topics.NETWORK,),
    Action.DOWNLOAD: (topics.NETWORK,),
    Action.FETCH: (topics.NETWORK,),
    Action.EDIT: (topics.CHANGE,),
    Action.DELETE: (topics.DELETE, topics.CHANGE),
    Action.INSTALL: (topics.INSTALL, topics.NETWORK, topics.CHANGE),
    Action.ADD_PACKAGE: (topics.INSTALL, topics.ADD_PACKAGE, topics.NETWORK, topics.CHANGE),
    Action.STAGE: (topics.STAGE, topics.CHANGE),
    Action.COMMIT: (topics.COMMIT, topics.CHANGE),
    Action.BRANCH: (topics.BRANCH, topics.CHANGE),
    Action.MERGE: (topics.CHANGE,),
    Action.STASH: (topics.STASH, topics.CHANGE),
    Action.PUSH: (topics.PUSH, *_SHARING),
    Action.POST: _SHARING,
    Action.SEND: _SHARING,
    Action.DELEGATE: (topics.DELEGATE,),
    Action.MIGRATE: (topics.MIGRATE, topics.CHANGE),
    Action.CHANGE_ELSEWHERE: _SHARING,
}
# People draw finer lines than actions do. A subcommand, an option or the name of a task tells these apart.
_OF_WORD: dict[str, tuple[Topic, ...]] = {
    "merge": (topics.MERGE,),
    "pull": (topics.PULL, topics.NETWORK),
    "rebase": (topics.REBASE, topics.HISTORY),
    "--rebase": (topics.REBASE,),
    "--amend": (topics.AMEND, topics.HISTORY),
    "reset": (topics.RESET, topics.HISTORY),
    "revert": (topics.REVERT, topics.COMMIT),
    "cherry-pick": (topics.COMMIT,),
    "tag": (topics.TAG,),
}
_OF_TASK = {
    **{noun: topic for topic in (topics.TEST, topics.BUILD, topics.LINT, topics.FORMAT) for noun in topic.nouns},
    **dict.fromkeys(("tests", "e2e"), topics.TEST),
    **dict.fromkeys(("dev", "serve", "start", "server"), topics.SERVE),
    "fmt": topics.FORMAT,
    "deploy": topics.DEPLOY,
    "migrate": topics.MIGRATE,
}
_OF_ACCESS = {READ: topics.READ, WRITE: topics.EDIT, REMOVE: topics.DELETE}
_TRUNKS = ("main", "master")
_SWEEPING = {".", "--all", "--update"}


class Deed:
    """`words` are the program and its other words, in order and in lower case. `paths` are from the project's root."""

    __slots__ = ("topics", "words", "options", "paths", "branches", "part", "is_unwrapped")

    def __init__(self, about: Iterable[Topic], part: Part, paths: Sequence[str] = ()) -> None:
        self.topics = list(dict.fromkeys(about))
        self.part = part
        self.is_unwrapped = part.parent is None
        self.paths = paths
        self.branches: Sequence[str] = ()
        self.words: list[str] = []
        self.options: set[str] = set()
        if part.argv:
            written = [word.lower() for word in part.sketch]
            self.words = [written[0].rpartition("/")[2], *(word for word in written[1:] if not word.startswith("-"))]
            self.options = {word.partition("=")[0] for word in written if word.startswith("-")}
        if part.command:
            given = part.command.globals + part.command.options
            self.options.update(name.lower() for option, _ in given for name in option.names)

    def is_covered_by(self, target: Target, is_standing: bool = False) -> bool:
        if target.topic not in self.topics:
            return False
        if target.topic is topics.USE:
            if topics.READ in self.topics and len(target.names) < 2:
                return False  # A read waits only if its file is named, whichever program reads it.
            if UNWRAPPED in target.names and self.words[:1] != target.names[0].split()[:1]:
                return False  # This is the program that wraps it.
            return all(map(self._is_use_of, target.names))
        if target.topic is topics.STAGE and not is_standing and _SWEEPING & {*self.words, *self.options}:
            return all(map(is_path, target.names))  # It would stage the file that the person has just named.
        if target.topic in _OF_ACCESS.values():
            return all(map(self._touches, target.names))
        return all(self._is_use_of(name) or self._mentions(name) for name in target.names)

    def _is_use_of(self, name: str) -> bool:
        if name == UNWRAPPED:
            return self.is_unwrapped
        if name.startswith(WITHOUT):
            return not self._has_option(name.removeprefix(WITHOUT))
        if name in self.branches or (name in ("default", "protected", *_TRUNKS) and set(_TRUNKS) & set(self.branches)):
            return True
        wanted = [word for word in name.split() if word != "run" and not word.startswith(("<", "[", "...", "…"))]
        options = [word.partition("=")[0] for word in wanted if word.startswith("-")]
        if not wanted or not all(map(self._has_option, options)):
            return False
        wanted = [word.removeprefix("./") for word in wanted if not word.startswith("-")]
        if not wanted:
            return True
        words = [word.removeprefix("./") for word in self.words if word != "run"]
        if words and wanted[0].rpartition("/")[2] == words[0]:
            remaining = iter(words[1:])
            return all(word in remaining for word in wanted[1:])
        # A subcommand, a task or a script may be named without the program that runs it.
        if topics.EDIT in self.topics or topics.READ in self.topics:
            return is_path(name) and name in self.words
        return words[1 : len(wanted) + 1] == wanted or (is_path(name) and self._reaches(name))

    def _has_option(self, option: str) -> bool:
        is_cluster = option[1:2] != "-" and len(option) > 2
        if option in self.options or (option == "--force" and "--force-with-lease" in self.options):
            return True
        return is_cluster and all(f"-{letter}" in self.options for letter in option[1:])

    def _mentions(self, name: str) -> bool:
        if name == UNFILTERED:
            return all(word in ("run", "./...", ".") or word in _OF_TASK for word in self.words[1:])
        if f"--{name}" in self.options or self._reaches(name):
            return True
        return any(name in _pieces(word) for word in self.words if " " not in word)

    def _touches(self, name: str) -> bool:
        """Whether it reaches the named file, or after "only edit ...", a project file that is not among those named."""
        if not name.startswith(ELSEWHERE):
            return self._reaches(name)
        places = name.removeprefix(ELSEWHERE).split()
        in_project = (path for path in self.paths if not path.startswith("/"))
        return not all(any(_is_named(path, place) for place in places) for path in in_project)

    def _reaches(self, name: str) -> bool:
        if any(_is_named(path, name) for path in self.paths):
            return True
        # To remove a folder is also to remove the files in it.
        return topics.DELETE in self.topics and any(
            _starts_with(_steps(name), path.strip("/").split("/")) for path in self.paths
        )


def _steps(name: str) -> list[str]:
    return [step for step in name.lstrip("@~").replace("\\", "/").split("/") if step not in ("", ".", "..", "**")]


def _is_named(path: str, name: str) -> bool:
    """Whether a person's name for a file or a folder stands for the path, or for a folder around it."""
    pattern, steps = _steps(name), path.strip("/").split("/")
    if pattern and any(_starts_with(steps[start:], pattern) for start in range(len(steps))):
        return True
    stem = name.removesuffix("s")
    return not is_path(name) and any(stem == step.partition(".")[0].removesuffix("s") for step in steps)


def _starts_with(steps: Sequence[str], pattern: Sequence[str]) -> bool:
    return len(steps) >= len(pattern) and all(
        joins(want.split("*"), step) for want, step in zip(pattern, steps, strict=False)
    )


def _pieces(word: str) -> list[str]:
    for separator in ":/_-.=":
        word = word.replace(separator, " ")
    return word.split()


def of_files(part: Part, root: str) -> list[Deed]:
    """The part's reads, edits and deletions. A move takes a file from its place, but deletes nothing."""
    moves = any(file.access is WRITE and not file.is_redirect for file in part.files)
    paths: dict[Topic, list[str]] = {}
    for file in part.files:
        if topic := topics.EDIT if moves and file.access is REMOVE else _OF_ACCESS.get(file.access):
            for path in file.trail:
                # The folders above the project are left out: a limit on `app/` is not about a project of that name.
                paths.setdefault(topic, []).append(path.removeprefix(root.rstrip("/") + "/").lower())
    found = [Deed((topic, topics.USE), part, paths[topic]) for topic in paths]
    for deed in found:
        if topics.READ not in deed.topics and not all(path.startswith("/") for path in deed.paths):
            deed.topics.append(topics.CHANGE)
    outside = [path for reached in paths.values() for path in reached if path.startswith("/")]
    return [*found, Deed((topics.OUTSIDE,), part, outside)] if outside else found


def of_command(part: Part, action: Action, branch: str) -> Deed:
    """`branch` is the one that is checked out."""
    deed = Deed((*_OF_ACTION.get(action, ()), topics.USE), part)
    words = deed.words[1:]
    deed.paths = [word for word in words if " " not in word]
    if action in OWN_CODE:
        deed.topics.append(topics.RUN)
    if action in (Action.RUN_TASK, Action.RUN):
        tasks = [piece for word in words[:2] if not is_path(word) for piece in _pieces(word)]
        deed.topics += [_OF_TASK[task] for task in tasks if task in _OF_TASK]
    elif action in (Action.MERGE, Action.COMMIT, Action.BRANCH):
        verbs = part.command.subcommands if part.command else []
        deed.topics += [topic for word in (*verbs, *deed.options) for topic in _OF_WORD.get(word, ())]
    elif action is Action.POST:
        deed.topics += _posted(words)
    if action is Action.PUSH and len(words) > 2 and "head" not in words:
        deed.branches = [word.rpartition(":")[2].removeprefix("refs/heads/") for word in words[2:]]
    elif action in (Action.PUSH, Action.COMMIT, Action.MERGE):
        deed.branches = [branch.lower()]
    return deed


def _posted(words: list[str]) -> tuple[Topic, ...]:
    if words and "create" not in words[:2]:
        return (topics.COMMENT,)
    # Opening a pull request pushes the branch if that has not been done.
    return (topics.ISSUE,) if words[:1] == ["issue"] else (topics.PULL_REQUEST, topics.PUSH)
