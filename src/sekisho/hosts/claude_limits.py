"""The tool limits of Claude Code's skills and subagents, read from the files that define them.

A limit is given as deny rules. It only keeps the hook from allowing a call, so reading too much into it is harmless.
None stands for limits that are not known.
"""

from __future__ import annotations

import json
import os
import re

from sekisho.disk.world import join, upwards
from sekisho.policy.document import SettingsError, read_bytes
from sekisho.policy.rules import split_rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sekisho.hosts.claude_flags import CommandLine
    from sekisho.policy.settings import Settings

_NO_EDITS, _NO_READS = "Edit(//**)", "Read(//**)"
# Without its file tools, an agent must not be waved through to the same files by the shell.
_THROUGH_THE_SHELL = {"Edit": _NO_EDITS, "Write": _NO_EDITS, "Read": _NO_READS}
_BUILT_IN_AGENTS = {
    "general-purpose": [],
    "claude": [],
    "fork": [],
    "Explore": [_NO_EDITS],
    "Plan": [_NO_EDITS],
    "claude-code-guide": [_NO_EDITS],
}
_FIELDS = ("name", "tools", "disallowedtools", "skills")
_ENTRY = r"\w[\w*:.-]*(\([^\\]+\))?|\*"


class UnknownLimits(Exception):
    """A definition cannot be read for sure."""


class Definitions:
    """Where a session finds skills and subagents: in and above `folders`, in the user's, and in plugins."""

    def __init__(self, folders: Iterable[str], settings: Settings, line: CommandLine, launch: str) -> None:
        above = dict.fromkeys(one for folder in folders for one in upwards(folder))
        self._folders = [join(folder, ".claude") for folder in (*above, settings.managed_folder)]
        self._folders = list(dict.fromkeys([*self._folders, settings.config_folder]))
        self._plugins = [f"{settings.config_folder}/plugins/cache"]
        self._plugins += [join(launch, settings.world.expand_home(folder)) for folder in line.values("--plugin-dir")]
        self._given_agents = line.values("--agents")

    def skill_limits(self, name: str | None) -> list[str] | None:
        """The limits of every skill that goes by `name`, or of all skills."""
        try:
            found = [_read(path) for path in self._skill_files(name)]
            rules = [rule for fields in found for rule in _denied(fields.get("disallowedtools", []))]
        except UnknownLimits:
            return None
        return rules if found or name is None else None

    def agent_limits(self, name: str) -> list[str] | None:
        try:
            found = list(self._agents(name))
            rules = [rule for fields in found for rule in self._limits_in(fields)]
        except UnknownLimits:
            return None
        return rules if found else _BUILT_IN_AGENTS.get(name)

    def _limits_in(self, agent: dict[str, list[str]]) -> list[str]:
        rules = _denied(agent.get("disallowedtools", [])) + _known(limits_of_tool_list(agent.get("tools", [])))
        for skill in agent.get("skills", []):
            rules += _known(self.skill_limits(skill))
        return rules

    def _skill_files(self, name: str | None) -> Iterator[str]:
        wanted = (name or "").strip().lstrip("/").lower()
        short = wanted.rpartition(":")[2]
        for folder in self._folders:
            for path in (*_skills_under(f"{folder}/skills"), *_markdown_under(f"{folder}/commands")):
                in_subfolder = path.lower().endswith(f"/commands/{wanted.replace(':', '/')}.md")
                if name is None or in_subfolder or wanted in _skill_names(path):
                    yield path
        for folder in self._plugins:
            for path in _markdown_under(folder):
                is_skill = path.lower().endswith("/skill.md") or "/commands/" in path
                if is_skill and (name is None or short in _skill_names(path)):
                    yield path

    def _agents(self, name: str) -> Iterator[dict[str, list[str]]]:
        for text in self._given_agents:
            yield from _given_agent(text, name)
        if ":" in name:
            paths = [path for folder in self._plugins for path in _markdown_under(folder) if "/agents/" in path]
        else:
            paths = [path for folder in self._folders for path in _markdown_under(f"{folder}/agents")]
        short = name.rpartition(":")[2].lower()
        for path in paths:
            if short in (_stem(path), _declared_name(path)):
                yield _read(path)


def limits_of_tool_list(tools: list[str]) -> list[str] | None:
    """What a list of the only tools that may be used rules out for the shell."""
    if any(tool.startswith(("Bash(", "PowerShell(")) for tool in tools):
        return None
    return [] if not tools or {"*", "default", "Edit", "Write"}.intersection(tools) else [_NO_EDITS]


def _denied(entries: list[str]) -> list[str]:
    """The client takes away a whole tool by itself, so only scoped rules and the file tools matter."""
    return [_THROUGH_THE_SHELL.get(entry, entry) for entry in entries if "(" in entry or entry in _THROUGH_THE_SHELL]


def _known(rules: list[str] | None) -> list[str]:
    if rules is None:
        raise UnknownLimits
    return rules


def _given_agent(text: str, name: str) -> Iterator[dict[str, list[str]]]:
    """An agent from the JSON of `--agents`."""
    try:
        agent = json.loads(text).get(name)
        if agent is not None:
            fields = {key.lower(): value for key, value in agent.items()}
            yield {key: split_rules(",".join(_as_list(fields.get(key, [])))) for key in _FIELDS}
    except (ValueError, AttributeError, TypeError):
        raise UnknownLimits from None


def _as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _markdown_under(folder: str) -> Iterator[str]:
    seen = set()
    for here, folders, names in os.walk(folder, followlinks=True, onerror=_unless_missing):
        real = os.path.realpath(here)
        folders[:] = [] if real in seen else [name for name in folders if name not in ("node_modules", ".git")]
        seen.add(real)
        yield from (f"{here}/{name}" for name in names if name.lower().endswith(".md"))


def _unless_missing(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise UnknownLimits


def _skills_under(folder: str) -> Iterator[str]:
    return (path for path in _markdown_under(folder) if _stem(path) == "skill")


def _stem(path: str) -> str:
    return os.path.basename(path).lower().removesuffix(".md")


def _skill_names(path: str) -> tuple[str, str]:
    named_by_place = _stem(os.path.dirname(path)) if _stem(path) == "skill" else _stem(path)
    return named_by_place, _declared_name(path)


def _declared_name(path: str) -> str:
    found = re.search(r"(?m)^name\s*:(.*)", _front_matter(path))
    return found[1].strip().strip("\"'").lower() if found else ""


def _front_matter(path: str) -> str:
    try:
        text = (read_bytes(path) or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n").lstrip()
    except SettingsError:
        raise UnknownLimits from None
    return text[3:].partition("\n---")[0] if text.startswith("---") else ""


def _read(path: str) -> dict[str, list[str]]:
    """The lists in a definition's front matter. Only the plain forms of YAML are read; any other is unknown."""
    text = _front_matter(path)
    fields: dict[str, list[str]] = {}
    for key, value in re.findall(r"(?m)^([\w-]+)[ \t]*:(.*(?:\n(?:[ \t#-].*)?$)*)", text):
        name = re.sub("[-_]", "", key).lower()
        if name in _FIELDS and name != "name":
            fields.setdefault(name, []).extend(_entries(value))
    for name, spelling in (("disallowedtools", r"disallowed.?tools"), ("tools", r"(?<![\w-])tools")):
        if name not in fields and re.search(rf"(?i){spelling}[\"']?\s*:", text):
            raise UnknownLimits
    return fields


def _entries(value: str) -> list[str]:
    lines = [line.strip().removeprefix("- ") for line in value.splitlines() if not line.lstrip().startswith("#")]
    words = (word.strip("\"'[]") for word in split_rules(" ".join(lines)))
    entries = [word for word in words if word not in ("", ">", ">-", "|", "|-")]
    if not all(re.fullmatch(_ENTRY, entry) and "''" not in entry for entry in entries):
        raise UnknownLimits
    return entries
