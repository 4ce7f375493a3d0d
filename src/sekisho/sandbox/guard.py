"""What the policy says of each path: hidden, read-only or writable, and why. Paths here have no links in them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from sekisho.disk import globs
from sekisho.disk.pathset import Pattern
from sekisho.disk.repository import Repository
from sekisho.disk.world import above, is_under, join, parent
from sekisho.effects.model import WRITE, File
from sekisho.engine import safety
from sekisho.policy.paths import PathRules, anchored
from sekisho.policy.rules import Rule
from sekisho.sandbox import credentials, git
from sekisho.sandbox.inside.sieve import Sieve
from sekisho.sandbox.options import Entry, Options, rule_cause

if TYPE_CHECKING:
    from sekisho.policy.rulebook import Rulebook

# Packages ship their own `.npmrc` or `.vscode`, and all that is in these folders runs anyway.
DEPENDENCIES = frozenset(("node_modules", "site-packages"))
_USER_FOLDERS = ("/home", "/root", "/mnt", "/media")
_RUNS_LATER = "it is protected, because {} can cause code to run later"
_PAIR_STARTS = {name.partition("/")[0] for name in safety.PROTECTED_FOLDERS if "/" in name}

Cause = Callable[[], str]  # worked out only if it is shown


def upwards(path: str) -> list[str]:
    """`path` and every folder above it, with no limit: a mount holds for paths of any length."""
    return [path, *above(path)]


def _ruled(lists: list[PathRules], path: str, is_folder: bool) -> Cause | None:
    for rules in lists:
        if rule := rules.banning([path], is_folder):
            return partial(rule_cause, rule)
    return None


class Guard:
    """`writable` are the roots that may be written; `reopened` may be read even in a folder that a setting hides.

    If the command is `unasked`, ask rules on paths guard as deny rules do.
    """

    def __init__(self, rulebook: Rulebook, options: Options, scratch: str, unasked: bool) -> None:
        self.world = world = rulebook.world
        self.start = rulebook.start
        self.scratch = scratch
        self.repository = Repository.around(world, self.start)
        self.sieve = Sieve({"head", *git.CONTROLS, *safety.PROTECTED_FILES}, set(), set())
        self.sieve.names.update(name for folder in safety.PROTECTED_FOLDERS for name in folder.split("/"))
        self.closed: dict[str, Cause] = {}  # hidden by a setting or by default, unless reopened
        self.fixed: dict[str, Cause] = {}
        self.leads: dict[str, Cause] = {}  # a link at one of these decides where a guarded path is
        self.searched: list[str] = []  # where patterns that hide begin
        self._closing: list[tuple[PathRules, Entry]] = []
        self._fixing: list[tuple[PathRules, Entry]] = []

        lists = rulebook.for_tool("Bash")[: 2 if unasked else 1]
        self._reads = [rules.reads for rules in lists if rules.reads]
        self._writes = [rules.writes for rules in lists if rules.writes]
        for paths in self._reads + self._writes:
            for rule in paths.rules:
                self._note(rule, paths in self._reads, partial(rule_cause, rule))
        for entry in options.closing("filesystem.denyRead") + options.closing("credentials.files", "path"):
            self._add_entry(entry, self.closed, self._closing)
        for entry in options.closing("filesystem.denyWrite"):
            self._add_entry(entry, self.fixed, self._fixing)

        named = [self.start, scratch, *self._added(rulebook, options), *self._opened(options, "filesystem.allowWrite")]
        reach = [world.real(path) for path in named]
        folders = self._steady(named, reach)
        self.git_folder = git.writable_folder(self.repository) if self.repository else None
        folders += filter(None, [self.git_folder])
        self.writable = sorted({folder for folder in folders if os.path.exists(folder)})
        self.reopened = {scratch, *self._steady(self._opened(options, "filesystem.allowRead"), reach)}
        self._add_defaults(rulebook)

    def _added(self, rulebook: Rulebook, options: Options) -> list[str]:
        keys = ("permissions", "additionalDirectories")
        refused = rulebook.policy.strings(*keys, scopes=("project", "local")) if options.required else []
        names = (name for name in rulebook.policy.directories if name not in refused)
        return [join(self.start, self.world.expand_home(name.strip())) for name in names]

    def _steady(self, paths: list[str], writable: list[str]) -> list[str]:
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
        asked_for = [folder for folder in self.writable if not self.hiding(folder)]
        self.reopened.update(asked_for)
        for path, cause in hidden.items():
            self.add(self.closed, path, cause.__str__)
        ours = [*safety.own_folders(world), os.path.dirname(os.__file__), *safety.settings_paths(rulebook)]
        ours += [source.path for source in rulebook.policy.sources if source.path]  # for the links on the way
        for path in (*ours, world.config_folder):
            self.add(self.fixed, path, lambda: "it holds the policy, or Sekisho's own state or code")
        for path in git.configured_paths(self.repository) if self.repository else ():
            self.add(
                self.fixed, path, lambda: "it holds git's hooks or configuration, which can cause code to run later"
            )

    def _absolute(self, entry: Entry) -> str:
        """Unlike a rule's, a path here is absolute with one slash."""
        text = entry.text.removesuffix("/**") or "/"
        if text == "~" or text[:2] == "~/":
            return join(globs.escape(self.world.home), "." + text[1:])
        return join(globs.escape(entry.source.anchor or self.start), text)

    def _opened(self, options: Options, name: str) -> list[str]:
        patterns = map(self._absolute, options.opening(name))
        return [path for pattern in patterns for path in self.world.glob(pattern, "/", hidden=True)]

    def _add_entry(self, entry: Entry, table: dict[str, Cause], patterns: list[tuple[PathRules, Entry]]) -> None:
        if not entry.text:
            return
        path = self._absolute(entry)
        if not globs.has_wildcard(path):
            self.add(table, globs.unescape(path), lambda: entry.cause)
            return
        rule = Rule(f"Read(/{path})", "deny")
        patterns.append((PathRules([rule], self.start, self.world), entry))
        self._note(rule, table is self.closed, lambda: entry.cause)

    def add(self, table: dict[str, Cause], path: str, cause: Cause) -> str:
        """Guard what `path` leads to, and the links on the way. Returns the real path."""
        real = self._lead(path, cause)
        if not real.startswith(("/dev/", "/proc/")):
            table.setdefault(real, cause)
        return real

    def _lead(self, path: str, cause: Cause) -> str:
        trail = self.world.trail(path, "/")
        for name in trail:
            for folder in upwards(name):
                if folder in self.leads:
                    break
                self.leads[folder] = cause
        return trail[-1]

    def _note(self, rule: Rule, hides: bool, cause: Cause) -> None:
        """Teach the sieve a pattern's last name, and remember where the pattern begins."""
        if (rule.specifier or "").startswith("!"):
            return
        folder, text, tied = anchored(rule, self.start, self.world)
        segments = Pattern(text, folder, anchored=tied).segments
        while segments[-1:] == ["**"]:
            segments.pop()
        literal = next((n for n, name in enumerate(segments) if globs.has_wildcard(name)), len(segments))
        head = self._lead(globs.unescape("/" + "/".join(segments[:literal])), cause)
        if hides:
            self.searched.append(head if literal < len(segments) else parent(head))
        names = [globs.fold(name) for name in segments]
        if literal == len(segments):
            self.sieve.names.update((globs.fold(head.rpartition("/")[2]), *map(globs.unescape, names[-1:])))
        elif not globs.has_wildcard(names[-1]):
            self.sieve.names.add(globs.unescape(names[-1]))
        elif piece := max(re.split(r"(?s)\[.*\]|[*?\\]", names[-1]), key=len):
            self.sieve.pieces.add(piece)
        else:
            above = (globs.unescape(name) for name in reversed(names[literal:]) if not globs.has_wildcard(name))
            self.sieve.holders.add(next(above, globs.fold(head.rpartition("/")[2])))

    def root_of(self, path: str) -> str | None:
        """The outermost writable root that holds `path`."""
        return next((root for root in self.writable if is_under(path, root)), None)

    def could_hide_in(self, folder: str) -> bool:
        return any(rules.reaches(folder) for rules in self._reads + [rules for rules, _ in self._closing])

    def could_fix_in(self, folder: str) -> bool:
        return any(rules.reaches(folder) for rules in self._writes + [rules for rules, _ in self._fixing])

    def hiding(self, path: str, is_folder: bool = True) -> Cause | None:
        """Why `path` cannot be read. Of a setting that hides and one that reopens, the narrower wins."""
        if cause := _ruled(self._reads, path, is_folder):
            return cause
        opened = None
        for folder in upwards(path):
            opened = opened or (folder if folder in self.reopened else None)
            if not opened and (cause := self.closed.get(folder)):
                return cause
        for rules, entry in self._closing:
            if rules.banning([path], is_folder) and not (opened and rules.banning([opened])):
                return lambda: entry.cause
        return None

    def fixing(self, path: str, is_folder: bool = True) -> Cause | None:
        """Why `path`, and all under it, cannot be changed although a writable root may hold it."""
        if cause := _ruled(self._writes, path, is_folder) or next(
            filter(None, map(self.fixed.get, upwards(path))), None
        ):
            return cause
        for rules, entry in self._fixing:
            if rules.banning([path], is_folder):
                return lambda: entry.cause
        name = self._protected(path)
        return (lambda: _RUNS_LATER.format(name)) if name else None

    def changing(self, path: str, is_link: bool) -> Cause | None:
        """Why `path` cannot be made, written, moved or removed."""
        if cause := self.hiding(path) or self.fixing(path) or (self.leads.get(path) if is_link else None):
            return cause
        names = self._names(path)
        if names[-1:] == [".git"] or (is_link and names and (names[-1] in _PAIR_STARTS or ".git" in names)):
            return lambda: _RUNS_LATER.format(".git" if ".git" in names else names[-1])
        if names and path.endswith("/HEAD") and self._in_git(path, names) is None and not os.path.lexists(path):
            return lambda: "it could turn its folder into a git repository with its own hooks and configuration"
        return None

    def in_git_folder(self, path: str) -> bool:
        return self._in_git(path, self._names(path)) is not None

    def _names(self, path: str) -> list[str]:
        """The names that count towards a protected path, in lower case: those from its writable root down."""
        root = self.root_of(path)
        if root is None or is_under(path, self.scratch):
            return []
        names = globs.fold(path[len(parent(root)) :]).strip("/").split("/")
        return names[: next((n for n, name in enumerate(names) if n and name in DEPENDENCIES), len(names))]

    def _in_git(self, path: str, names: list[str]) -> list[str] | None:
        """The names that lead from a git folder to `path`."""
        if self.git_folder and is_under(path, self.git_folder):
            return globs.fold(path[len(self.git_folder) :]).split("/")[1:]
        return names[names.index(".git") + 1 :] if ".git" in names else None

    def _protected(self, path: str) -> str | None:
        names = self._names(path)
        if not names:
            return None
        inner = self._in_git(path, names)
        outer = ["git folder" if name == ".git" else name for name in names]  # a commit writes there
        if name := safety.protected_name(File(WRITE, path, ("/" + "/".join(outer),)), self.world):
            return name
        if inner == [] and (os.path.islink(path) or os.path.isfile(path)):
            return ".git"
        if inner is None and names[-1] in git.CONTROLS and os.path.isfile(parent(path) + "/HEAD"):
            inner = names[-1:]  # a bare repository
        if inner and git.is_control(inner):
            return "git's " + next(name for name in inner if name in git.CONTROLS)
        return None
