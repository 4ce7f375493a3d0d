"""The built-in tools: what kind each is, and which of its inputs rules are about."""

from __future__ import annotations

from enum import Enum, auto

from sekisho.syntax.sketch import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

MAX_COMMAND_BYTES = 1_000_000


class ToolKind(Enum):
    SHELL = auto()
    POWERSHELL = auto()
    READER = auto()
    WRITER = auto()
    FETCH = auto()
    FREE = auto()  # It needs no permission.
    PERSON = auto()  # It always needs a person.
    ASKS = auto()  # It asks until a rule allows it.


SHELL, POWERSHELL, READER, WRITER, FETCH, FREE, PERSON, ASKS = ToolKind


class Tool:
    """`field` is the input that a specifier is about; `fields` are those that a parameter rule may name."""

    __slots__ = ("kind", "is_shell", "field", "fields")

    def __init__(self, kind: ToolKind, field: str = "", others: str = "") -> None:
        self.kind = kind
        self.is_shell = kind in (SHELL, POWERSHELL)
        self.field = field
        self.fields = (field, *others.split())


_SHELL_FIELDS = "timeout description run_in_background dangerouslyDisableSandbox"
TOOLS = {
    "Bash": Tool(SHELL, "command", _SHELL_FIELDS),
    "Monitor": Tool(SHELL, "command", "description timeout_ms persistent"),
    "PowerShell": Tool(POWERSHELL, "command", _SHELL_FIELDS),
    "Read": Tool(READER, "file_path", "offset limit pages"),
    "NotebookRead": Tool(READER, "notebook_path", "cell_id"),
    "LSP": Tool(READER, "filePath", "operation line character"),
    "Grep": Tool(READER, "path", "pattern glob type output_mode head_limit offset multiline context"),
    "Glob": Tool(READER, "path", "pattern"),
    "LS": Tool(READER, "path"),
    "Edit": Tool(WRITER, "file_path", "old_string new_string replace_all"),
    "MultiEdit": Tool(WRITER, "file_path"),
    "Write": Tool(WRITER, "file_path", "content"),
    "NotebookEdit": Tool(WRITER, "notebook_path", "cell_id cell_type edit_mode new_source"),
    "WebFetch": Tool(FETCH, "url", "prompt"),
    "WebSearch": Tool(ASKS, "", "query"),
    "Agent": Tool(FREE, "subagent_type", "description prompt model isolation run_in_background name mode"),
    "Skill": Tool(ASKS, "skill", "args"),
    "EnterWorktree": Tool(FREE, "", "name path"),
    "SendMessage": Tool(FREE, "", "to message summary"),
    **dict.fromkeys(("AskUserQuestion", "ExitPlanMode"), Tool(PERSON)),
    **dict.fromkeys(("Artifact", "Workflow", "ShareOnboardingGuide", "RemoteTrigger", "SendUserFile"), Tool(ASKS)),
    **dict.fromkeys(
        """TodoWrite TodoRead TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop ToolSearch EnterPlanMode
        ExitWorktree CronCreate CronDelete CronList ScheduleWakeup ListAgents ReportFindings EndConversation
        PushNotification ListMcpResourcesTool ReadMcpResourceTool WaitForMcpServers""".split(),
        Tool(FREE),
    ),
}
FORMER_NAMES = {"Task": "Agent", "KillShell": "TaskStop", "KillBash": "TaskStop", "BashOutput": "TaskOutput"}
UNKNOWN_TOOL = Tool(ASKS)
SEARCHES = ("Grep", "Glob", "LS")
HAND_OFFS = ("Agent", "SendMessage", "CronCreate", "ScheduleWakeup")  # they give an agent a task, now or later
RESOURCE_TOOLS = ("ListMcpResourcesTool", "ReadMcpResourceTool")  # they reach the MCP server named in `server`


def tool_named(name: str) -> Tool:
    return TOOLS.get(FORMER_NAMES.get(name, name), UNKNOWN_TOOL)


class Malformed(Exception):
    """The call is not one that the tool would take."""


def text_of(arguments: Mapping[str, object], field: str, default: str | None = None) -> str:
    """One input of a call. Without a `default` it must be there. Raises Malformed."""
    value = arguments.get(field)
    if value is None and default is not None:
        return default
    if not isinstance(value, str):
        raise Malformed(f"`{field}` is missing" if value is None else f"`{field}` must be a string")
    if len(value) > MAX_COMMAND_BYTES // 4 and len(value.encode("utf-8", "replace")) > MAX_COMMAND_BYTES:
        raise Malformed(f"`{field}` is over the limit of 1 MB")
    if "\0" in value or not is_known(value):
        raise Malformed(f"`{field}` holds a NUL or half a surrogate pair")
    if default is None and (not value or value.isspace()):
        raise Malformed(f"`{field}` is empty")
    return value
