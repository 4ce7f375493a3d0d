"""A policy made ready for one start directory: its rules sorted into matchers, each built when first used."""

from __future__ import annotations

from sekisho.disk.globs import joins
from sekisho.disk.world import CannotLook, join, parent
from sekisho.effects.tools import POWERSHELL, READER, SHELL, TOOLS, WRITER
from sekisho.policy.policy import OWNED
from sekisho.programs.catalogue import BUILT_IN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from sekisho.disk.world import World
    from sekisho.effects.tools import ToolKind
    from sekisho.policy.bans import Bans
    from sekisho.policy.commands import Canonical
    from sekisho.policy.grants import Grants
    from sekisho.policy.paths import PathRules
    from sekisho.policy.policy import Policy
    from sekisho.policy.rules import Rule


class ToolRules:
    """What one list (deny, ask or allow) says about one tool."""

    def __init__(self) -> None:
        self.bare: Rule | None = None
        self.parameters: list[Rule] = []
        self.specified: list[Rule] = []  # domains, agents and skills
        self.bans: Bans | None = None
        self.grants: Grants | None = None
        self.reads: PathRules | None = None
        self.writes: PathRules | None = None
        self.on_call = False  # whether a rule is about the call as a whole
        self.on_parts = False  # whether one is about a command in it, or a file
        self._domains: dict[str, list[tuple[str, Rule]]] | None = None

    def for_host(self, host: str) -> Rule | None:
        """The `WebFetch(domain:...)` rule that names a normalised host."""
        from sekisho.policy.domains import domain_matches, normal_host

        if self._domains is None:
            domains: dict[str, list[tuple[str, Rule]]] = {}  # by the labels after the last wildcard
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
        self.catalogue = BUILT_IN
        folders = [world.expand_home(world.portable(folder.strip())) for folder in policy.directories]
        self.added = tuple({name: None for f in folders for name in _paths_of(f, start, world)})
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
            if len(self._tools) > 1000:
                self._tools.clear()
            deny, ask, allow = (self._sort(name, verdict, narrow) for verdict in ("deny", "ask", "allow"))
            found = self._tools[name, narrow] = deny, ask, allow
        return found

    def is_broad(self, rule: Rule) -> bool:
        """Whether auto mode suspends this allow rule."""
        from sekisho.policy.commands import grants_any_code

        if rule.tool in ("Agent", "Monitor"):
            return True
        everything = self.policy.value("autoMode", "classifyAllShell", scopes=OWNED) is True
        return rule.tool in ("Bash", "PowerShell") and (everything or grants_any_code(rule, scripts=True))

    def _sort(self, name: str, verdict: str, narrow: bool) -> ToolRules:
        kind = TOOLS[name].kind if name in TOOLS else None
        shell = kind in (SHELL, POWERSHELL)
        names = (name, "Bash") if name == "Monitor" else (name,)
        found, folded = ToolRules(), _folded(name)
        commands, reads, writes, edit_reads = [], [], [], []
        for rule in self.policy.rules + self.policy.guessed:
            if rule.verdict != verdict:
                continue
            own = rule.tool in names or (rule.tool not in TOOLS and _names(rule.tool, name))
            own = own or (verdict != "allow" and _names(_folded(rule.tool), folded))
            if own and narrow and verdict == "allow" and self.is_broad(rule):
                continue
            if rule.specifier is None:
                found.bare = found.bare or (rule if own else None)
            elif rule.parameter:
                found.parameters += [rule] * own
                commands += [rule] * (own and shell and rule.specifier.endswith(":*"))
            elif own and shell:
                commands.append(rule)
            elif rule.tool in TOOLS and TOOLS[rule.tool].kind in (READER, WRITER):
                if TOOLS[rule.tool].kind == WRITER:
                    writes += [rule] * (shell or kind == WRITER)
                    edit_reads += [rule] * (kind == READER and verdict == "allow")  # what may be edited may be read
                elif shell or kind == READER or (kind == WRITER and verdict == "deny"):
                    reads += [rule] * (own or rule.tool == "Read")
            elif own and kind is not None:
                found.specified.append(rule)
        if commands and verdict == "allow":
            from sekisho.policy.grants import Grants

            found.grants = Grants(commands, self.world.home, _canonical(kind))
        elif commands:
            from sekisho.policy.bans import Bans

            found.bans = Bans(commands, self.world.home, _canonical(kind))
        reads = edit_reads + reads
        if reads or writes:
            from sekisho.policy.paths import PathRules

            found.reads = PathRules(reads, self.start, self.world) if reads else None
            found.writes = PathRules(writes, self.start, self.world) if writes else None
        found.on_call = bool(found.bare or found.parameters or found.specified or (found.bans and found.bans.on_lines))
        found.on_parts = bool(commands or reads or writes)
        return found


def _paths_of(folder: str, start: str, world: World) -> tuple[str, ...]:
    """A working directory as it was named and really. One that cannot be looked at opens nothing."""
    try:
        return join(start, folder), world.real(folder, start)
    except CannotLook:
        return ()


def _names(pattern: str, tool: str) -> bool:
    """Tool-name globs, and `mcp__server` for all of a server's tools."""
    if "*" in pattern:
        return joins(pattern.split("*"), tool)
    is_server = pattern.startswith("mcp__") and pattern.count("__") == 1
    return tool == pattern or (is_server and tool.startswith(pattern + "__"))


def _folded(name: str) -> str:
    """Deny and ask ignore letter case, and a host turns the dots and blanks of a server's name into underscores."""
    return name.lower().replace(".", "_").replace(" ", "_")


def _canonical(kind: ToolKind | None) -> Canonical | None:
    if kind != POWERSHELL:
        return None
    from sekisho.programs.cmdlets import names

    return names.canonical
