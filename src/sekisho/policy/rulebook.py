"""A policy made ready for one start directory: its rules sorted into matchers, each built when first used."""

from __future__ import annotations

from sekisho.disk.globs import joins
from sekisho.disk.world import CannotLook, join, parent
from sekisho.effects.tools import READER, TOOLS, UNKNOWN_TOOL, WRITER
from sekisho.policy.allowing import AllowingRules
from sekisho.policy.breadth import allows_any_code
from sekisho.policy.commands import canonical_for
from sekisho.policy.domains import domain_matches, normal_host
from sekisho.policy.paths import PathRules
from sekisho.policy.policy import OWNED
from sekisho.policy.restricting import RestrictingRules
from sekisho.policy.rules import RuleList, is_server
from sekisho.programs.catalogue import BUILT_IN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from sekisho.disk.world import World
    from sekisho.policy.policy import Policy
    from sekisho.policy.rules import Rule

_MAX_TOOLS = 1000  # The names come from the model, so the rules are kept for only so many.


class ToolRules:
    """What one list (deny, ask or allow) says about one tool."""

    def __init__(self) -> None:
        self.bare: Rule | None = None
        self.parameters: list[Rule] = []
        self.specified: list[Rule] = []  # Domains, agents and skills.
        self.restricting: RestrictingRules | None = None  # The commands in a deny or ask list.
        self.allowing: AllowingRules | None = None  # The commands in an allow list.
        self.reads: PathRules | None = None
        self.writes: PathRules | None = None
        self.on_call = False  # Whether a rule is about the call as a whole.
        self.on_parts = False  # Whether one is about a command in it, or a file.
        self._domains: dict[str, list[tuple[str, Rule]]] | None = None

    def for_host(self, host: str) -> Rule | None:
        """The `WebFetch(domain:...)` rule that names a normalised host."""
        if self._domains is None:
            domains: dict[str, list[tuple[str, Rule]]] = {}  # By the labels after the last wildcard.
            for rule in self.specified:
                pattern = normal_host((rule.specifier or "")[len("domain:") :].rpartition("://")[2].partition("/")[0])
                fixed = pattern.rpartition("*")[2].partition(".")[2] if "*" in pattern else pattern
                domains.setdefault(fixed, []).append((pattern, rule))
            self._domains = domains
        labels = host.split(".")[-128:]
        endings = (".".join(labels[n:]) for n in range(len(labels) + 1))
        candidates = (entry for ending in endings for entry in self._domains.get(ending, ()))
        return next((rule for pattern, rule in candidates if domain_matches(pattern, host)), None)

    def for_parameters(self, arguments: Mapping[str, object]) -> Rule | None:
        for rule in self.parameters:
            field, pattern = rule.parameter or ("", "")
            value = arguments.get(field)
            if isinstance(value, str | int | float):
                text = str(value).lower() if isinstance(value, bool) else str(value)
                if joins(pattern.split("*"), text.removesuffix(".0") if isinstance(value, float) else text):
                    return rule
        return None


class Rulebook:
    def __init__(self, policy: Policy, start: str, world: World) -> None:
        self.policy = policy
        self.start = start
        self.world = world
        self.catalogue = policy.own_programs.catalogue if policy.own_programs else BUILT_IN
        folders = [world.expand_home(world.portable(folder.strip())) for folder in policy.directories]
        self.added = tuple({name: None for folder in folders for name in _paths_of(folder, start, world)})
        self.directories = (start, *self.added)
        self._prefixes = tuple(folder.rstrip("/") + "/" for folder in self.directories)
        self.blocks_reads = policy.switch("permissions", "blockReadsOutsideWorkingDirectories")
        self.blocks_writes = policy.switch("permissions", "blockWritesOutsideWorkingDirectories")
        self._remembered: dict[object, list[str]] = {}
        self._tools: dict[tuple[str, bool], tuple[ToolRules, ToolRules, ToolRules]] = {}

    def remembered(self, find: Callable[[Rulebook], list[str]]) -> list[str]:
        """Paths that take a while to find and stay the same for as long as the policy does."""
        if find not in self._remembered:
            self._remembered[find] = find(self)
        return self._remembered[find]

    def holds(self, trail: Sequence[str]) -> bool:
        """Whether a file lies in a working directory, both as it was named and really."""
        if not self._inside(trail[-1]):
            return False
        if len(trail) == 1:
            return True
        # The other names may spell the working directory itself through a link, as /tmp is one on macOS.
        others = (path for path in trail[:-1] if not self._inside(path))
        return trail[-1] in self.directories or all(self._inside(self.world.real(parent(path))) for path in others)

    def _inside(self, path: str) -> bool:
        return path.startswith(self._prefixes) or path in self.directories

    def for_tool(self, name: str, narrow: bool = False) -> tuple[ToolRules, ToolRules, ToolRules]:
        """The deny, ask and allow rules for a tool. With `narrow`, as in auto mode, broad allow rules are left out."""
        found = self._tools.get((name, narrow))
        if found is None:
            if len(self._tools) > _MAX_TOOLS:
                self._tools.clear()
            if narrow:
                deny, ask, _ = self.for_tool(name)
            else:
                deny, ask = self._rules_for(name, RuleList.DENY), self._rules_for(name, RuleList.ASK)
            found = self._tools[name, narrow] = deny, ask, self._rules_for(name, RuleList.ALLOW, narrow)
        return found

    def is_broad(self, rule: Rule) -> bool:
        """Whether auto mode suspends this allow rule."""
        if rule.tool in ("Agent", "Monitor"):
            return True
        if rule.tool not in ("Bash", "PowerShell"):
            return False
        reviews_all = self.policy.value("autoMode", "classifyAllShell", scopes=OWNED) is True
        return reviews_all or allows_any_code(rule, scripts=True, catalogue=self.catalogue)

    def _rules_for(self, name: str, rule_list: RuleList, narrow: bool = False) -> ToolRules:
        listed = [rule for rule in self.policy.rules + self.policy.guessed if rule.verdict is rule_list]
        own = [rule for rule in listed if names_tool(rule, name)]
        tool = TOOLS.get(name, UNKNOWN_TOOL)
        commands = [rule for rule in own if _is_about_command(rule)] if tool.is_shell else []
        if tool.is_shell:
            own = [rule for rule in own if rule.specifier is None or rule.parameter]
        if narrow:
            own = [rule for rule in own if not self.is_broad(rule)]
        found = ToolRules()
        found.bare = next((rule for rule in own if rule.specifier is None), None)
        found.parameters = [rule for rule in own if rule.parameter]
        if commands and rule_list is RuleList.ALLOW:
            is_suspended = self.is_broad if narrow else None
            found.allowing = AllowingRules(commands, self.world.home, canonical_for(name), is_suspended)
        elif commands:
            found.restricting = RestrictingRules(commands, self.world.home, self.catalogue, canonical_for(name))
        elif name in TOOLS and tool.kind not in (READER, WRITER):
            found.specified = [rule for rule in own if rule.specifier and not rule.parameter]
        self._add_path_rules(found, [rule for rule in listed if rule.is_about_path], name, rule_list)
        on_lines = found.restricting is not None and found.restricting.on_lines
        found.on_call = bool(found.bare or found.parameters or found.specified or on_lines)
        found.on_parts = bool(found.restricting or found.allowing or found.reads or found.writes)
        return found

    def _add_path_rules(self, found: ToolRules, rules: list[Rule], name: str, rule_list: RuleList) -> None:
        tool = TOOLS.get(name, UNKNOWN_TOOL)
        writes = [rule for rule in rules if TOOLS[rule.tool].kind is WRITER]
        reads = [rule for rule in rules if rule.tool in ("Read", name) and TOOLS[rule.tool].kind is READER]
        if tool.kind is READER and rule_list is RuleList.ALLOW:
            reads = writes + reads  # What may be edited may be read.
        meets_reads = tool.is_shell or tool.kind is READER or (tool.kind is WRITER and rule_list is RuleList.DENY)
        if reads and meets_reads:
            found.reads = PathRules(reads, self.start, self.world)
        if writes and (tool.is_shell or tool.kind is WRITER):
            found.writes = PathRules(writes, self.start, self.world)


def _is_about_command(rule: Rule) -> bool:
    """`Bash(timeout:*)` is about a parameter, and about a command as well."""
    return rule.specifier is not None and (rule.parameter is None or rule.specifier.endswith(":*"))


def _paths_of(folder: str, start: str, world: World) -> tuple[str, ...]:
    """A working directory as it was named and really. One that cannot be looked at opens nothing."""
    try:
        return join(start, folder), world.real(folder, start)
    except CannotLook:
        return ()


def names_tool(rule: Rule, name: str) -> bool:
    """Whether `rule` is about the tool of this name: directly, by a glob, or as one of an MCP server's tools."""
    if rule.tool == name or (rule.tool, name) == ("Bash", "Monitor"):
        return True
    if rule.tool in TOOLS and name in TOOLS:
        return False
    if rule.verdict is RuleList.ALLOW:
        return _name_matches(rule.tool, name)
    return _name_matches(_folded(rule.tool), _folded(name))


def _name_matches(pattern: str, name: str) -> bool:
    if "*" in pattern:
        return joins(pattern.split("*"), name)
    return name == pattern or (is_server(pattern) and name.startswith(pattern + "__"))


def _folded(name: str) -> str:
    """Deny and ask ignore letter case, and a host turns the dots and blanks of a server's name into underscores."""
    return name.lower().replace(".", "_").replace(" ", "_")
