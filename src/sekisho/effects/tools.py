"""What each built-in tool does, and the parts of a call to any tool."""

from __future__ import annotations

from sekisho.disk.world import is_under, join
from sekisho.effects.model import EDIT, LIST, READ, WRITE, File, Part
from sekisho.syntax.words import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from sekisho.disk.world import World

MAX_COMMAND_BYTES = 1_000_000

SHELL, POWERSHELL, READER, WRITER, FETCH, FREE, PERSON, ASKS = range(8)


class Tool:
    """`field` is the input that a specifier is about; `fields` are those that a parameter rule may name."""

    __slots__ = ("kind", "field", "fields")

    def __init__(self, kind: int, field: str = "", others: str = "") -> None:
        self.kind = kind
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
_SHELLS = {SHELL: "sekisho.analysis.search.follow", POWERSHELL: "sekisho.analysis.powershell"}
_followers: dict[int, Callable[[str, str, str, World], list[Part]]] = {}  # imported when first needed


def tool_named(name: str) -> Tool:
    return TOOLS.get(FORMER_NAMES.get(name, name), UNKNOWN_TOOL)


class Malformed(Exception):
    """The call is not one that the tool would take."""


def parts_of(name: str, arguments: Mapping[str, object], cwd: str, start: str, world: World) -> list[Part]:
    tool = TOOLS.get(name, UNKNOWN_TOOL)
    if tool.kind > FETCH or (name == "Monitor" and "command" not in arguments and "ws" in arguments):
        part = Part([], (0, 0), cwd)
        if tool.field or name in RESOURCE_TOOLS:
            _text(arguments, tool.field or "server", "")  # rules are matched against it
        elsewhere = name == "EnterWorktree" and arguments.get("path") is not None
        if elsewhere and is_under(world.real(_text(arguments, "path"), cwd), join(start, ".claude/worktrees")):
            elsewhere = False
        if tool.kind != FREE or elsewhere:
            part.refuse("tool", name)
        return [part]
    value = _text(arguments, tool.field, "." if name in SEARCHES else None)
    if tool.kind <= POWERSHELL:
        if tool.kind not in _followers:
            _followers[tool.kind] = __import__(_SHELLS[tool.kind], fromlist=["follow"]).follow
        return _followers[tool.kind](value, cwd, start, world)
    part = Part([], (0, len(value)), cwd)
    part.source, part.plain = value, True
    if tool.kind == FETCH:
        part.refuse("tool", name)
        part.hosts = [value]
        return [part]
    access = WRITE if tool.kind == WRITER else LIST if name in ("Glob", "LS") else READ
    if access == WRITE:
        part.nature = EDIT
    paths = [value.strip() or "."]
    if name == "Glob":
        paths += _glob_roots(paths[0], _text(arguments, "pattern"))
    for path in dict.fromkeys([value or ".", *paths]):
        file = File.locate(access, world.expand_home(path), cwd, world)
        if ".." in path:  # a host may resolve `..` in the text, before any link
            file.trail = (*world.trail(file.trail[0], cwd), *file.trail)
        part.files.append(file)
    return [part]


def _glob_roots(folder: str, pattern: str) -> list[str]:
    """The folder that a Glob pattern starts in, if the pattern moves it. After a wildcard, `..` could go anywhere."""
    fixed = pattern
    for sign in "*?[{(":
        fixed = fixed.partition(sign)[0]
    rest = pattern[len(fixed) :]
    if ".." in rest or "{/" in pattern or ",/" in pattern:
        return ["/"]
    fixed = fixed if not rest else fixed[: fixed.rfind("/") + 1]
    return [fixed if fixed[0] in "/~" or fixed[1:2] == ":" else f"{folder}/{fixed}"] if fixed else []


def _text(arguments: Mapping[str, object], field: str, default: str | None = None) -> str:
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
