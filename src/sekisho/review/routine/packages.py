"""Installs, and the tools that a project declares."""

from __future__ import annotations

import re

from sekisho.disk.globs import fold, joins
from sekisho.disk.world import is_under, join, upwards
from sekisho.programs.actions import Action, Unsure
from sekisho.programs.environment import DECLARING_FILES, LOCAL_BINS, LOCK_FILES
from sekisho.review.code.baseline import fetches_nothing_new
from sekisho.review.finding import Scope
from sekisho.review.flows import files_read
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.review.progress import Review

_THE_PROJECT = r"\.(?:/[\w/-]*)?(?:\[[\w,-]+\])?"
_MAX_LOCK_FILE = 5_000_000


def check_install(part: Part, command: Command, review: Review) -> None:
    review.folder(part)
    verbs = {word for table in command.root.entry.verbs for word in re.split(r"[\s/,]", table.patterns)}
    for word in sketches_of(command.operands):
        if word not in verbs and not re.fullmatch(_THE_PROJECT, word):
            raise Unsure(f"it installs {word}, which the project may not declare")
    for url in (*part.hosts, *re.findall(r"\w+://\S+", " ".join(part.sketch))):
        if not review.trusts(url):
            raise Unsure(f"it installs from {url}")
    if part.feed or part.sources:
        raise Unsure("it installs what it is fed, which the project may not declare")
    for file in files_read(part):
        if not review.is_ours(file.path) or review.agent_wrote(file.path):
            raise Unsure(f"it installs what {file.text} lists, which the project may not declare")


def check_manifests(part: Part, command: Command, action: Action, review: Review) -> None:
    """After the agent has changed what a tool fetches, a person sees it fetch once, until the next change."""
    entry = command.root.entry
    fetches = action is Action.INSTALL or (entry.fetches_unasked and action is not Action.INSPECT)
    if not fetches or not entry.manifests or command.has("--no-sync"):
        return
    if review.state.written_is_partial:
        raise Unsure("what the agent has changed is no longer known")
    patterns = [pattern.split("*") for pattern in fold(entry.manifests).split()]
    changed = [path for path in review.written() if any(joins(one, fold(path.rpartition("/")[2])) for one in patterns)]
    for path in (path for path in changed if not fetches_nothing_new(path, review)):
        scope = Scope("builds and installs until that file changes again", path, review.world.text(path) or "")
        why = f"the agent changed {path.rpartition('/')[2]}, so it may fetch or run what the agent chose"
        review.doubt(why, None if review.writers(path) else scope)


def is_local_tool(path: str, review: Review) -> bool:
    """Whether a program's file is among the tools that the project has installed, as they were installed."""
    folder = path.rpartition("/")[0]
    return folder.endswith(tuple("/" + name for name in LOCAL_BINS)) and not review.agent_wrote(path)


def has_tool(command: Command, folder: str, review: Review) -> bool:
    """Whether the project has installed the program, or declares it in a file that the agent has not changed."""
    name, root = command.argv[0], review.root_of(folder)
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name):
        return False
    folders = [place for place in upwards(folder) if is_under(place, root)]
    installed = (join(place, f"{tools}/{name}") for place in folders for tools in LOCAL_BINS)
    if any(review.world.kind(path) and not review.agent_wrote(path) for path in installed):
        return True
    names = "|".join(map(re.escape, [name, *command.root.entry.package.split()]))
    is_changed = False
    for path in (join(place, file_name) for place in folders for file_name in DECLARING_FILES):
        if _declares(path, names, review):
            if not review.agent_wrote(path):
                return True
            is_changed = True
    locks = (join(place, file_name) for place in folders for file_name in LOCK_FILES)
    return is_changed and any(not review.agent_wrote(path) and _is_locked(path, names, review) for path in locks)


def _declares(path: str, names: str, review: Review) -> bool:
    text = review.world.text(path) or ""
    if path.endswith(".json"):  # Its scripts and settings have names too.
        text = "\n".join(re.findall(r'"(?:\w*[dD]ependencies|require(?:-dev)?)"\s*:\s*\{[^}]*', text))
        return bool(re.search(rf'"(?:{names})"\s*:', text))
    return bool(re.search(rf"""(?m)(?:^|["'])(?:{names})(?:["']?\s*(?:[=<>~\[]|$)|["'])""", text))


def _is_locked(path: str, names: str, review: Review) -> bool:
    text = review.world.text(path, _MAX_LOCK_FILE) or ""
    return bool(re.search(rf"""(?:{names})["'@:]""", text))
