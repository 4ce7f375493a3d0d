"""The rules of a Makefile or a justfile, which are much alike."""

from __future__ import annotations

import re

from sekisho.disk import globs
from sekisho.disk.world import join, parent
from sekisho.programs.actions import Unsure
from sekisho.programs.model import Language
from sekisho.programs.name_hints import PRODUCTION, word_among
from sekisho.programs.task_files.recipes import UNKNOWN, Recipe, language_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.programs.project import Project

MAX_FILES = 50
# What make gives a variable that neither the file nor the environment sets.
_DEFAULTS = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "g++"} | dict.fromkeys(
    ("CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS"), ""
)
_UNFOLLOWED = (
    r"\$[({](?:eval|file|guile)\b|^(?:load|define|mod|\.RECIPEPREFIX|set (?:\w+-)?shell)\b|shell\("
    r"|^\[.*\b(?:script|working-directory)\b|^set working-directory"
)


class Rules:
    """The targets and variables of a Makefile or justfile, and of what it includes. Conditionals count both ways."""

    def __init__(self, project: Project, paths: list[str], is_make: bool) -> None:
        self.project = project
        self.folder = parent(paths[0])
        self.is_make = is_make
        self.is_own = True
        self.files: set[str] = set()
        self.variables = {"CURDIR": [self.folder]} if is_make else {}
        self.needs: dict[str, list[str]] = {}
        self.lines: dict[str, list[str]] = {}
        self.exported: list[str] = []  # `*` stands for every variable.
        self.conditions = 0  # How many are open at the line being read.
        self.at_once: list[str] = []  # The commands that run when the file is read.
        for path in paths:
            self._read(path)

    def _read(self, path: str) -> None:
        if path in self.files:
            return
        if len(self.files) > MAX_FILES:
            raise Unsure("its file includes too many others to follow")
        self.files.add(path)
        if self.project.agent_wrote(path):
            self.is_own = False
        for text in self.project.texts(path):
            targets: list[str] = []
            for line in text.replace("\\\n", " ").split("\n"):
                if targets and line[:1] in ("\t" if self.is_make else " \t") and line.strip():
                    for target in targets:
                        self.lines[target].append(line.strip().lstrip("@-+"))
                elif line.strip() and line.lstrip()[0] != "#":
                    targets = self._statement(line.strip(), targets)

    def _statement(self, line: str, targets: list[str]) -> list[str]:
        self.at_once += re.findall(r"\$[({]shell\s+(.*)[)}]" if self.is_make else r"`+([^`]*)`", line)
        if found := re.match(r"(ifn?eq|ifn?def|else|endif)\b", line):
            self.conditions += {"else": 0, "endif": -1}.get(found[1], 1)
            return targets
        if re.search(_UNFOLLOWED, line):
            raise Unsure("its file defines commands in a way that cannot be followed")
        if found := re.match(r"(?:-?s?include|import\??)\s+(.*)", line):
            self._include(found[1])
        elif found := re.match(r"(?:[^=:]+:\s+)?(?:(?:export|override|alias)\s+)*([\w.-]+)\s*([:?+!]*)=\s*(.*)", line):
            self._assign(found[1], found[2], found[3])
            if "export" in line.partition("=")[0]:
                self.exported.append(found[1])
        elif found := re.fullmatch(r"(?:set )?export\b([\w ]*)|\.EXPORT_ALL_VARIABLES:", line):
            self.exported += (found[1] or "").split() or ["*"]
        elif found := re.match(r"([^:]+)::?([^;]*)(?:;(.*))?", line):
            return self._rule(found[1], found[2], found[3])
        return []

    def _include(self, names: str) -> None:
        for name in self.expand(names).replace("'", "").replace('"', "").split():
            if re.search(r"[$*?]", name):
                raise Unsure("its file includes others that cannot be named")
            self._read(self.project.world.real(name, self.folder))

    def _rule(self, head: str, needs: str, command: str | None) -> list[str]:
        targets = self.expand(head.lstrip("@")).split()
        if not self.is_make:  # The other words are parameters, which a caller or a dependent recipe may fill.
            targets = targets[:1]
            for parameter in re.findall(r"[\s*+$](\w+)", head):
                self.variables.setdefault(parameter, []).append(UNKNOWN)
        for target in targets:
            self.needs.setdefault(target, []).append(needs.partition("#")[0])
            self.lines.setdefault(target, []).extend([command] if command else [])
        return targets

    def _assign(self, name: str, operator: str, value: str) -> None:
        value = value.partition(" #")[0].strip()
        value = value if self.is_make else value.strip("'\"")
        if "!" in operator:
            self.at_once.append(value)
            value = UNKNOWN
        is_shell = name == "SHELL" and not re.fullmatch(
            r"(?:/usr)?(?:/bin/)?(?:env )?(?:ba)?sh(?: -\w+| pipefail)*", value
        )
        if is_shell or name in ("PATH", ".SHELLFLAGS"):
            raise Unsure(f"its file sets {name}, which changes how commands run")
        known = self.variables.get(name, [])
        values = [f"{old} {value}" for old in known or [""]] if "+" in operator else [*known, value]
        if self.conditions:  # The assignment may not take place.
            values.append(known[0] if known else _DEFAULTS.get(name, ""))
        self.variables[name] = values

    def _check_exports(self) -> None:
        for name in self.variables if "*" in self.exported else self.exported:
            value = " ".join(self.expand(value) for value in self.variables.get(name, ()))
            if not self.is_own:
                raise Unsure(f"its file sets {name}, which changes how commands run")
            if word_among(value, PRODUCTION) or "@" in value:
                raise Unsure(f"its file sets {name} to what may be production, or a login")

    def _values(self, name: str) -> list[str]:
        is_default = self.is_make and name in _DEFAULTS and name not in self.project.world.environ
        return self.variables.get(name, [_DEFAULTS[name]] if is_default else [])

    def expand(self, text: str, depth: int = 0) -> str:
        def value(found: re.Match[str]) -> str:
            if found[0] == "$$":
                return "$"
            values = set(self._values((found[1] or found[0][1:]).strip()))
            is_plain = len(values) == 1 and depth < 6 and len(text) < 2000
            return self.expand(values.pop(), depth + 1) if is_plain else UNKNOWN

        references = r"\$\$|\$[({]([^$(){}]*)[)}]|\$\(.*\)|\$." if self.is_make else r"\{\{(.*?)\}\}"
        return re.sub(references, value, text)

    def recipes(self, names: Sequence[str]) -> list[Recipe]:
        self._check_exports()
        first = [name for name in self.needs if name[0] != "." and "%" not in name][:1]
        pending = list(names) or [self.expand(goal) for goal in self.variables.get(".DEFAULT_GOAL", first)]
        for name in pending:
            if not self._keys(name) and (self.is_make or name not in self.variables):
                raise Unsure(f"what {name} runs cannot be found in its file")
        pending += [name for name in self.needs if join(self.folder, name) in self.files]  # Make remakes these.
        found = [Recipe("", self.expand(script), self.folder, self.is_own) for script in self.at_once]
        for name in pending:
            for key in self._keys(name):
                needs = re.findall(r"[^\s|()&]+", self.expand(" ".join(self.needs[key])))
                if UNKNOWN in "".join([name, *needs]):
                    raise Unsure(f"what {name} depends on cannot be worked out")
                pending += [need for need in needs if need not in pending]
                found += [Recipe(name, script, self.folder, self.is_own) for script in self._scripts(name, key, needs)]
            if name not in self.needs and not self.is_make:
                found.append(Recipe(name, "", self.folder, self.is_own))
                pending += [alias for alias in self.variables.get(name, ()) if alias not in pending]
        return found

    def _keys(self, name: str) -> list[str]:
        """The rules that may make `name`. One with no lines of its own may get them from a pattern."""
        keys = [name] if name in self.needs else []
        if not self.lines.get(name):
            keys += [key for key in self.needs if "%" in key and globs.joins(key.split("%", 1), name)]
        return [".DEFAULT"] if not keys and ".DEFAULT" in self.needs else keys

    def _scripts(self, name: str, key: str, needs: list[str]) -> list[str]:
        start, _, end = key.partition("%")
        needs = [need.replace("%", name.removeprefix(start).removesuffix(end)) for need in needs]
        if self.is_make:
            is_single = len(self.needs[key]) == 1  # Otherwise the first is that of the rule with the lines.
            self.variables |= {"@": [name], "^": [" ".join(needs)], "<": needs[:1] if is_single else needs}
        lines = [self.expand(line) for line in self.lines[key]] or [""]
        if lines[0][:2] == "#!" and language_of(lines[0]) is not Language.SHELL:
            raise Unsure(f"{name} is not written for a shell")
        return ["\n".join(lines)] if ".ONESHELL" in self.needs or lines[0][:2] == "#!" else lines
