"""What the policy says of each path: hidden, read-only or writable, and why.

The paths that are asked about have no links in them. The guard's `sieve` must catch the name of every path that a
pattern guards, because the search and the filter on writes ask about no other names.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from sekisho.disk import globs
from sekisho.disk.pathset import Pattern
from sekisho.disk.repository import Repository
from sekisho.disk.world import above, is_under, join, parent
from sekisho.effects.files import WRITE, File
from sekisho.engine import safety
from sekisho.engine.undo_store import store_paths
from sekisho.places import make_private_folder
from sekisho.policy.paths import PathRules, anchored
from sekisho.policy.rules import Rule
from sekisho.sandbox import credentials, git
from sekisho.sandbox.inside.sieve import Sieve
from sekisho.sandbox.options import ListItem, Options, rule_cause

if TYPE_CHECKING:
    from sekisho.policy.rulebook import Rulebook

# Nothing in these folders is protected: packages ship their own `.npmrc` or `.vscode`, and their code runs anyway.
DEPENDENCIES = frozenset(("node_modules", "site-packages"))
_USER_FOLDERS = ("/home", "/root", "/mnt", "/media")
_RUNS_LATER = "it is protected, because {} can cause code to run later"
_GIT_CONFIGURATION = "it holds git's hooks or configuration, which can cause code to run later"
# The first name of each protected folder that has two, such as `.github` in `.github/hooks`.
_PROTECTED_PARENTS = {name.partition("/")[0] for name in safety.PROTECTED_FOLDERS if "/" in name}

Cause = Callable[[], str]  # Why a path is guarded. The sentence is made only if it is shown.


def upwards(path: str) -> list[str]:
    """`path` and every folder above it, with no limit: a mount holds for paths of any length."""
    return [path, *above(path)]


def _matching_rule(lists: list[PathRules], path: str, is_folder: bool) -> Cause | None:
    for rules in lists:
        if rule := rules.banning([path], is_folder):
            return partial(rule_cause, rule)
    return None


class PathGuard:
    """`writable` are the roots that may be written; `reopened` may be read even in a folder that a setting hides.

    A command is `unasked` if only the sandbox spared it a prompt. Ask rules on paths then count as deny rules.
    """

    def __init__(self, rulebook: Rulebook, options: Options, scratch: str, unasked: bool) -> None:
        self.world = world = rulebook.world
        self.start = rulebook.start
        self.scratch = scratch
        self.repository = Repository.around(world, self.start)
        self.sieve = Sieve({"head", *git.CONTROLS, *safety.PROTECTED_FILES}, set(), set())
        self.sieve.names.update(name for folder in safety.PROTECTED_FOLDERS for name in folder.split("/"))
        self.hidden: dict[str, Cause] = {}  # These are hidden by a setting or by default, unless reopened.
        self.read_only: dict[str, Cause] = {}
        self.on_the_way: dict[str, Cause] = {}  # A link made at one of these would move a guarded path.
        self.search_roots: list[str] = []  # The folders in which the patterns that hide files begin.
        self._hiding_patterns: list[tuple[PathRules, ListItem]] = []
        self._read_only_patterns: list[tuple[PathRules, ListItem]] = []

        deny, ask, _ = rulebook.for_tool("Bash")
        lists = [deny, ask] if unasked else [deny]
        self._reads = [rules.reads for rules in lists if rules.reads]
        self._writes = [rules.writes for rules in lists if rules.writes]
        for paths in self._reads + self._writes:
            for rule in paths.rules:
                self._note_pattern(rule, paths in self._reads, partial(rule_cause, rule))
        for entry in options.listed("filesystem.denyRead") + options.listed("credentials.files", "path"):
            self._add_entry(entry, self.hidden, self._hiding_patterns)
        for entry in options.listed("filesystem.denyWrite"):
            self._add_entry(entry, self.read_only, self._read_only_patterns)

        named = [
            self.start,
            scratch,
            *self._added_directories(rulebook, options),
            *self._opened(options, "filesystem.allowWrite"),
        ]
        reach = [world.real(path) for path in named]
        folders = self._safe_targets(named, reach)
        self.git_folder = git.writable_folder(self.repository) if self.repository else None
        if self.git_folder:
            folders.append(self.git_folder)
        self.writable = sorted({folder for folder in folders if os.path.exists(folder)})
        self.reopened = {scratch, *self._safe_targets(self._opened(options, "filesystem.allowRead"), reach)}
        self._add_defaults(rulebook)

    def _added_directories(self, rulebook: Rulebook, options: Options) -> list[str]:
        """The further working directories. Where the sandbox is required, a project's own settings can add none."""
        keys = ("permissions", "additionalDirectories")
        refused = rulebook.policy.strings(*keys, scopes=("project", "local")) if options.required else []
        names = (name for name in rulebook.policy.directories if name not in refused)
        return [join(self.start, self.world.expand_home(name.strip())) for name in names]

    def _safe_targets(self, paths: list[str], writable: list[str]) -> list[str]:
        """Where `paths` lead. One opens nothing if it goes through a link that an earlier command could have made."""
        found = []
        for path in paths:
            trail = self.world.trail(path, "/")
            links = (
                self.world.real(parent(link)) for name in trail[:-1] for link in upwards(name) if os.path.islink(link)
            )
            if not any(is_under(folder, root) for folder in links for root in writable):
                found.append(trail[-1])
        return found

    def _add_defaults(self, rulebook: Rulebook) -> None:
        world = self.world
        hidden = dict.fromkeys(credentials.stores(world), "it holds credentials; sandbox.filesystem.allowRead opens it")
        if rulebook.blocks_reads:
            hidden |= dict.fromkeys((world.home, *_USER_FOLDERS), "blockReadsOutsideWorkingDirectories is set")
        asked_for = [folder for folder in self.writable if not self.why_hidden(folder)]
        self.reopened.update(asked_for)
        for path, cause in hidden.items():
            self.add(self.hidden, path, partial(str, cause))
        self._hide_undo_store(rulebook)
        ours = [*safety.own_folders(world), os.path.dirname(os.__file__), *safety.settings_paths(rulebook)]
        ours += [source.path for source in rulebook.policy.sources if source.path]  # for the links on the way
        for path in (*ours, world.config_folder):
            self.add(self.read_only, path, lambda: "it holds the policy, or Sekisho's own state or code")
        if self.repository:
            for path in git.configured_paths(self.repository):
                self.add(self.read_only, path, lambda: _GIT_CONFIGURATION)

    def _hide_undo_store(self, rulebook: Rulebook) -> None:
        """Only what exists can be hidden, and the first save may come while a command runs. No setting opens it."""
        store = rulebook.remembered(store_paths)[-1]
        with suppress(OSError):
            make_private_folder(store)
        self.reopened = {path for path in self.reopened if not is_under(path, store)}
        self.add(self.hidden, store, lambda: "it holds the copies that undo has saved")

    def _absolute(self, entry: ListItem) -> str:
        """Unlike a rule's, a path here is absolute with one slash."""
        text = entry.text.removesuffix("/**") or "/"
        if text == "~" or text[:2] == "~/":
            return join(globs.escape(self.world.home), "." + text[1:])
        return join(globs.escape(entry.source.anchor or self.start), text)

    def _opened(self, options: Options, name: str) -> list[str]:
        patterns = map(self._absolute, options.trusted(name))
        return [path for pattern in patterns for path in self.world.glob(pattern, "/", hidden=True)]

    def _add_entry(self, entry: ListItem, table: dict[str, Cause], patterns: list[tuple[PathRules, ListItem]]) -> None:
        if not entry.text:
            return
        path = self._absolute(entry)
        if not globs.has_wildcard(path):
            self.add(table, globs.unescape(path), lambda: entry.cause)
            return
        rule = Rule(f"Read(/{path})", "deny")
        patterns.append((PathRules([rule], self.start, self.world), entry))
        self._note_pattern(rule, table is self.hidden, lambda: entry.cause)

    def add(self, table: dict[str, Cause], path: str, cause: Cause) -> str:
        """Guard what `path` leads to, and the links on the way. Returns the real path."""
        real = self._note_way_to(path, cause)
        if not real.startswith(("/dev/", "/proc/")):
            table.setdefault(real, cause)
        return real

    def _note_way_to(self, path: str, cause: Cause) -> str:
        """Remember each folder and link on the way to `path`, and return where it leads."""
        trail = self.world.trail(path, "/")
        for name in trail:
            for folder in upwards(name):
                if folder in self.on_the_way:
                    break
                self.on_the_way[folder] = cause
        return trail[-1]

    def _note_pattern(self, rule: Rule, hides: bool, cause: Cause) -> None:
        """Teach the sieve a pattern's last name, and remember where the pattern begins."""
        if (rule.specifier or "").startswith("!"):
            return
        folder, text, is_anchored = anchored(rule, self.start, self.world)
        segments = Pattern(text, folder, anchored=is_anchored).segments
        while segments[-1:] == ["**"]:
            segments.pop()
        literal = list(takewhile(lambda name: not globs.has_wildcard(name), segments))
        rest = [globs.fold(name) for name in segments[len(literal) :]]
        head = self._note_way_to(globs.unescape("/" + "/".join(literal)), cause)
        head_name = globs.fold(head.rpartition("/")[2])
        if hides:
            self.search_roots.append(head if rest else parent(head))
        if rest:
            self._teach_sieve(rest, head_name)
            return
        self.sieve.names.add(head_name)
        if literal:  # The name as written differs from `head_name` if it is a link.
            self.sieve.names.add(globs.unescape(globs.fold(literal[-1])))

    def _teach_sieve(self, names: list[str], folder_name: str) -> None:
        """Make the sieve catch all that a pattern matches. `names` start at its first wildcard, in `folder_name`."""
        plain_names = [globs.unescape(name) for name in names if not globs.has_wildcard(name)]
        longest_piece = max(re.split(r"(?s)\[.*\]|[*?\\]", names[-1]), key=len)
        if not globs.has_wildcard(names[-1]):  # As in `**/.env`.
            self.sieve.names.add(plain_names[-1])
        elif longest_piece:  # As in `*.pem`.
            self.sieve.pieces.add(longest_piece)
        else:  # As in `secrets/*`, where only the folder's name is known.
            self.sieve.holders.add(plain_names[-1] if plain_names else folder_name)

    def root_of(self, path: str) -> str | None:
        """The outermost writable root that holds `path`."""
        return next((root for root in self.writable if is_under(path, root)), None)

    def could_hide_in(self, folder: str) -> bool:
        return any(rules.reaches(folder) for rules in self._reads + [rules for rules, _ in self._hiding_patterns])

    def could_protect_in(self, folder: str) -> bool:
        return any(rules.reaches(folder) for rules in self._writes + [rules for rules, _ in self._read_only_patterns])

    def why_hidden(self, path: str, is_folder: bool = True) -> Cause | None:
        """Why `path` cannot be read. Of a setting that hides and one that reopens, the narrower wins."""
        if cause := _matching_rule(self._reads, path, is_folder):
            return cause
        opened = None
        for folder in upwards(path):
            if folder in self.reopened:
                opened = folder
                break
            if folder in self.hidden:
                return self.hidden[folder]
        for rules, entry in self._hiding_patterns:
            if rules.banning([path], is_folder) and not (opened and rules.banning([opened])):
                return lambda: entry.cause
        return None

    def why_read_only(self, path: str, is_folder: bool = True) -> Cause | None:
        """Why `path`, and all under it, cannot be changed although a writable root may hold it."""
        if cause := self._why_closed(path, is_folder):
            return cause
        name = self._protected(path)
        return (lambda: _RUNS_LATER.format(name)) if name else None

    def is_only_gits(self, path: str) -> bool:
        """Whether nothing guards `path`, unless that it controls git."""
        cause = self.why_hidden(path) or self._why_closed(path, True)
        name = self._protected(path) or ".git"
        is_gits = name == ".git" or name.startswith("git's ")
        return bool(self.root_of(path)) and is_gits and (cause is None or cause() == _GIT_CONFIGURATION)

    def _why_closed(self, path: str, is_folder: bool) -> Cause | None:
        """The rule, setting or default that keeps `path` from being changed."""
        if cause := _matching_rule(self._writes, path, is_folder):
            return cause
        for folder in upwards(path):
            if folder in self.read_only:
                return self.read_only[folder]
        for rules, entry in self._read_only_patterns:
            if rules.banning([path], is_folder):
                return lambda: entry.cause
        return None

    def why_unchangeable(self, path: str, is_link: bool) -> Cause | None:
        """Why `path` cannot be made, written, moved or removed."""
        if cause := self.why_hidden(path) or self.why_read_only(path):
            return cause
        if is_link and path in self.on_the_way:
            return self.on_the_way[path]
        names = self._names_below_root(path)
        if not names:
            return None
        if names[-1] == ".git" or (is_link and ".git" in names):
            return lambda: _RUNS_LATER.format(".git")
        if is_link and names[-1] in _PROTECTED_PARENTS:
            return lambda: _RUNS_LATER.format(names[-1])
        if path.endswith("/HEAD") and not self.in_git_folder(path) and not os.path.lexists(path):
            return lambda: "it could turn its folder into a git repository with its own hooks and configuration"
        return None

    def in_git_folder(self, path: str) -> bool:
        return self._names_in_git_folder(path, self._names_below_root(path)) is not None

    def _names_below_root(self, path: str) -> list[str]:
        """The names that count towards a protected path, in lower case: those from its writable root down."""
        root = self.root_of(path)
        if root is None or is_under(path, self.scratch):
            return []
        root_name, *below = globs.fold(path[len(parent(root)) :]).strip("/").split("/")
        return [root_name, *takewhile(lambda name: name not in DEPENDENCIES, below)]

    def _names_in_git_folder(self, path: str, names: list[str]) -> list[str] | None:
        """The names that lead from a git folder to `path`."""
        if self.git_folder and is_under(path, self.git_folder):
            return globs.fold(path[len(self.git_folder) :]).split("/")[1:]
        return names[names.index(".git") + 1 :] if ".git" in names else None

    def _protected(self, path: str) -> str | None:
        """The name of the protected thing that `path` is or lies in, if any."""
        names = self._names_below_root(path)
        if not names:
            return None
        inner = self._names_in_git_folder(path, names)
        # Outside the sandbox all of `.git` is protected. Here a commit must write to it, so that name is masked.
        outer = ["git folder" if name == ".git" else name for name in names]
        if name := safety.protected_name(File(WRITE, path, ("/" + "/".join(outer),)), self.world):
            return name
        if inner == [] and (os.path.islink(path) or os.path.isfile(path)):
            return ".git"
        if inner is None and names[-1] in git.CONTROLS and os.path.isfile(parent(path) + "/HEAD"):
            inner = names[-1:]  # The folder is a bare repository.
        if inner and git.is_control(inner):
            return "git's " + next(name for name in inner if name in git.CONTROLS)
        return None
