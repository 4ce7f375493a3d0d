"""One rule: `Tool` or `Tool(specifier)`, and where it was written."""

from __future__ import annotations

from enum import StrEnum

from sekisho.effects.tools import FETCH, FORMER_NAMES, READER, TOOLS, WRITER
from sekisho.policy.near_miss import near_miss

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.policy.document import Document, Keys


class RuleList(StrEnum):
    """The lists that rules stand in, in the order in which they count. Each equals its key in a settings file."""

    DENY = "deny"
    ASK = "ask"
    ALLOW = "allow"


class Scope(StrEnum):
    """Where settings come from, highest first."""

    MANAGED = "managed"
    FLAGS = "flags"
    LOCAL = "local"
    PROJECT = "project"
    USER = "user"
    SESSION = "session"  # Made in code.
    # The permissions dialog shows these three as the origin of an entry. No settings come from them.
    CODE = "code"
    START = "start"
    BUILT_IN = "built-in"


LISTS = tuple(RuleList)
_MAIN_FIELDS = ("command", "file_path", "path", "notebook_path", "url")


class BadRule(ValueError):
    """A rule that can never apply. `fix` is the rule that was probably meant, if there is one."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause}; did you mean {fix}?" if fix else cause)
        self.cause = cause
        self.fix = fix


class NamesMainField(BadRule):
    """A rule such as `Bash(command:rm *)`, which Claude Code is documented to ignore."""


class TakesNoSpecifier(BadRule):
    """Its fix is about every call of the tool, and so says more than the rule did."""


class Source:
    """Where rules come from.

    `anchor` is the folder that `/path` is relative to; None means the start directory. What loosens in a source
    waits while it is not `trusted`. `shared` sources come with the project, so its author may have written them.
    Hooks wait for `folder_trusted`, even in a local file that is the user's own.
    """

    __slots__ = ("scope", "document", "anchor", "trusted", "shared", "folder_trusted")

    def __init__(self, scope: str, document: Document | None = None, anchor: str | None = None) -> None:
        self.scope = Scope(scope)
        self.document = document
        self.anchor = anchor
        self.trusted = self.folder_trusted = True
        self.shared = scope in (Scope.PROJECT, Scope.LOCAL)

    @property
    def path(self) -> str | None:
        return self.document.path if self.document and not self.document.path.startswith("--") else None

    def get(self, *keys: str) -> object:
        value: object = self.document.data if self.document else None
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value


class Rule:
    """One rule. Its `text` is `tool(specifier)`, and `specifier` is None for a bare rule. Raises BadRule.

    `verdict` is the list that it stands in. `scope`, `file` and `line` say where it was written.
    """

    __slots__ = ("text", "verdict", "tool", "specifier", "parameter", "source", "keys")

    def __init__(self, text: str, verdict: str, source: Source | None = None, keys: Keys = ()) -> None:
        self.text = text
        self.verdict = RuleList(verdict)
        self.source = source or _IN_CODE
        self.keys = keys
        self.parameter: tuple[str, str] | None = None
        name, opened, rest = text.strip().partition("(")
        self.tool = FORMER_NAMES.get(name, name)
        self.specifier: str | None = None
        if opened and rest[-1:] != ")":
            if ")" in rest:
                raise BadRule("text follows the parenthesis", f"{name}({rest.rpartition(')')[0]})")
            raise BadRule("a parenthesis is not closed", text.strip() + ")")
        if self.tool not in TOOLS:
            self._check_name(name, opened + rest)
        inside = rest[:-1].replace("\\(", "(").replace("\\)", ")") if "\\" in rest else rest[:-1]
        if inside.strip() not in ("", "*"):
            self.specifier = inside.strip()
            self.parameter = self._parameter_in(self.specifier)
            if self.parameter is None:
                self._check_specifier(self.specifier)
        elif opened and not inside.strip() and not self.restricts:
            raise BadRule("the parentheses are empty", name)

    def _check_name(self, name: str, rest: str) -> None:
        known = next((tool for tool in TOOLS if tool.lower() == name.strip().lower()), None)
        if known and self.restricts:
            self.tool = known  # The intent to restrict is plain.
        elif known:
            raise BadRule("the tool's name must be written exactly", known + rest)
        elif not name.replace("*", "x").replace("-", "_").replace(".", "_").isidentifier():
            tool, _, specifier = name.partition(":" if ":" in name else " ")
            raise BadRule("it does not start with a tool's name", f"{tool}({specifier})" if tool in TOOLS else "")
        elif "*" in name and not self.restricts:
            server, separator, _ = name.removeprefix("mcp__").partition("__")
            if not name.startswith("mcp__") or "*" in server or not separator:
                raise BadRule("in an allow rule, a wildcard may only follow `mcp__server__`")

    def _parameter_in(self, specifier: str) -> tuple[str, str] | None:
        """The field and the value, if the specifier is about one of the tool's inputs."""
        tool = TOOLS.get(self.tool)
        field, colon, value = specifier.partition(":")
        field = field.strip()
        is_field = field in tool.fields if tool and len(tool.fields) > 1 else field.isidentifier()
        if not (colon and is_field):
            return None
        is_shell = tool is not None and tool.is_shell
        if tool and field == tool.field and field in _MAIN_FIELDS:
            if is_shell and value == "*":
                return None  # `Bash(command:*)` is about the builtin of that name.
            raise NamesMainField(f"`{field}` is matched without its name", f"{self.tool}({value.strip()})")
        if self.restricts:
            return field, value.strip()
        if not is_shell:
            raise BadRule("a parameter can be matched in deny and ask rules only")
        return None

    def _check_specifier(self, specifier: str) -> None:
        tool = TOOLS.get(self.tool)
        if not tool and not self.tool.startswith("mcp__"):
            meant = near_miss(self.tool, TOOLS)
            raise BadRule(f"{self.tool} is not a tool that takes a specifier", f"{meant}({specifier})" if meant else "")
        if not tool or not tool.field:
            raise TakesNoSpecifier(f"{self.tool} takes no specifier", self.tool)
        if tool.kind is FETCH and not specifier.lower().startswith("domain:"):
            host = specifier.rpartition("://")[2].partition("/")[0]
            raise BadRule("a WebFetch rule names a domain", f"WebFetch(domain:{host})")
        if tool.kind in (READER, WRITER) and not self.restricts and self.tool not in ("Read", "Edit"):
            governing = "Read" if tool.kind is READER else "Edit"
            raise BadRule(f"paths are allowed by {governing} rules only", f"{governing}({specifier})")

    @property
    def restricts(self) -> bool:
        return self.verdict is not RuleList.ALLOW

    @property
    def is_about_path(self) -> bool:
        if self.specifier is None or self.parameter or self.tool not in TOOLS:
            return False
        return TOOLS[self.tool].kind in (READER, WRITER)

    @property
    def scope(self) -> Scope:
        return self.source.scope

    @property
    def file(self) -> str | None:
        return self.source.path

    @property
    def line(self) -> int | None:
        return self.source.document.line_of(self.keys) if self.source.document and self.file else None

    def __repr__(self) -> str:
        return f"Rule({self.text!r}, {self.verdict.value!r})"


_IN_CODE = Source(Scope.SESSION)


def is_server(name: str) -> bool:
    """Whether a tool's name in a rule stands for all the tools of an MCP server."""
    return name.startswith("mcp__") and name.count("__") == 1


def split_rules(text: str) -> list[str]:
    """The rules in a flag's value, separated by commas or blanks outside parentheses."""
    rules, depth = [""], 0
    for index, char in enumerate(text):
        if char in "()" and text[index - 1 : index] != "\\":
            depth = max(depth + (1 if char == "(" else -1), 0)
        if depth == 0 and (char == "," or char.isspace()):
            rules.append("")
        else:
            rules[-1] += char
    return [rule for rule in rules if rule]
