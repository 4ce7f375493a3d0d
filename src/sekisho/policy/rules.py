"""One rule: `Tool` or `Tool(specifier)`, and where it was written."""

from __future__ import annotations

from sekisho.effects.tools import FETCH, FORMER_NAMES, POWERSHELL, READER, SHELL, TOOLS, WRITER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.policy.document import Document, Keys

LISTS = ("deny", "ask", "allow")
NO, COULD_BE, YES = range(3)  # whether a rule matches
_MAIN_FIELDS = ("command", "file_path", "path", "notebook_path", "url")


class BadRule(ValueError):
    """A rule that can never apply. `fix` is the rule that was probably meant, if there is one.

    It `is_slip` if the fix keeps its specifier, unless Claude Code is documented to `ignore` such a rule.
    """

    def __init__(self, cause: str, fix: str = "", ignore: bool = False) -> None:
        super().__init__(f"{cause}; did you mean {fix}?" if fix else cause)
        self.cause = cause
        self.fix = fix
        self.is_slip = "(" in fix and not ignore


class Source:
    """Where rules come from. `scope` is managed, flags, local, project, user, or session for those made in code.

    `anchor` is the folder that `/path` is relative to; None means the start directory. What loosens in a source
    waits while it is not `trusted`. `shared` sources come with the project, so its author may have written them.
    Hooks wait for `folder_trusted`, even in a local file that is the user's own.
    """

    __slots__ = ("scope", "document", "anchor", "trusted", "shared", "folder_trusted")

    def __init__(self, scope: str, document: Document | None = None, anchor: str | None = None) -> None:
        self.scope = scope
        self.document = document
        self.anchor = anchor
        self.trusted = self.folder_trusted = True
        self.shared = scope in ("project", "local")

    @property
    def path(self) -> str | None:
        return self.document.path if self.document and self.document.path[:2] != "--" else None

    def get(self, *keys: str) -> object:
        value: object = self.document.data if self.document else None
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value


class Rule:
    """`verdict` is the list that it stands in. `specifier` is None for a bare rule. Raises BadRule."""

    __slots__ = ("text", "verdict", "tool", "specifier", "parameter", "source", "keys")

    def __init__(self, text: str, verdict: str, source: Source | None = None, keys: Keys = ()) -> None:
        self.text = text
        self.verdict = verdict
        self.source = source or _IN_CODE
        self.keys = keys
        self.parameter: tuple[str, str] | None = None
        name, opened, rest = text.strip().partition("(")
        self.tool = FORMER_NAMES.get(name, name)
        self.specifier: str | None = None
        if opened and rest[-1:] != ")":
            raise BadRule(
                "text follows the parenthesis" if ")" in rest else "a parenthesis is not closed",
                "" if ")" in rest else text.strip() + ")",
            )
        if self.tool not in TOOLS:
            self._check_name(name, opened + rest)
        inside = rest[:-1].replace("\\(", "(").replace("\\)", ")") if "\\" in rest else rest[:-1]
        if inside.strip() not in ("", "*"):
            self.specifier = inside.strip()
            self._check_specifier(self.specifier)
        elif opened and not inside.strip() and verdict == "allow":
            raise BadRule("the parentheses are empty", name)

    def _check_name(self, name: str, rest: str) -> None:
        known = next((tool for tool in TOOLS if tool.lower() == name.strip().lower()), None)
        if known and self.verdict != "allow":
            self.tool = known  # the intent to restrict is plain
        elif known:
            raise BadRule("the tool's name must be written exactly", known + rest)
        elif not name.replace("*", "x").replace("-", "_").replace(".", "_").isidentifier():
            tool, _, specifier = name.replace(" ", ":", 1).partition(":") if ":" not in name else name.partition(":")
            raise BadRule("it does not start with a tool's name", f"{tool}({specifier})" if tool in TOOLS else "")
        elif "*" in name and self.verdict == "allow":
            server, separator, _ = name.removeprefix("mcp__").partition("__")
            if not name.startswith("mcp__") or "*" in server or not separator:
                raise BadRule("in an allow rule, a wildcard may only follow `mcp__server__`")

    def _check_specifier(self, specifier: str) -> None:
        tool = TOOLS.get(self.tool)
        field, colon, value = specifier.partition(":")
        field = field.strip()
        if colon and (field in tool.fields if tool and len(tool.fields) > 1 else field.isidentifier()):
            if tool and field == tool.field and field in _MAIN_FIELDS:
                if value != "*" or tool.kind not in (SHELL, POWERSHELL):
                    raise BadRule(f"`{field}` is matched without its name", f"{self.tool}({value.strip()})", True)
            elif self.verdict != "allow":
                self.parameter = (field, value.strip())
                return
            elif not tool or tool.kind not in (SHELL, POWERSHELL):
                raise BadRule("a parameter can be matched in deny and ask rules only")
        if not tool and not self.tool.startswith("mcp__"):
            from difflib import get_close_matches

            meant = [f"{name}({specifier})" for name in get_close_matches(self.tool, TOOLS, 1)]
            raise BadRule(f"{self.tool} is not a tool that takes a specifier", "".join(meant))
        if not tool or not tool.field:
            raise BadRule(f"{self.tool} takes no specifier", self.tool)
        if tool.kind == FETCH and not specifier.lower().startswith("domain:"):
            host = specifier.rpartition("://")[2].partition("/")[0]
            raise BadRule("a WebFetch rule names a domain", f"WebFetch(domain:{host})")
        if tool.kind in (READER, WRITER) and self.verdict == "allow" and self.tool not in ("Read", "Edit"):
            governing = "Read" if tool.kind == READER else "Edit"
            raise BadRule(f"paths are allowed by {governing} rules only", f"{governing}({specifier})")

    @property
    def scope(self) -> str:
        return self.source.scope

    @property
    def file(self) -> str | None:
        return self.source.path

    @property
    def line(self) -> int | None:
        return self.source.document.line_of(self.keys) if self.source.document and self.file else None

    def __repr__(self) -> str:
        return f"Rule({self.text!r}, {self.verdict!r})"


_IN_CODE = Source("session")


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
