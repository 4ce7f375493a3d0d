"""What a call of any tool does. This is the way into the analysis.

The PowerShell reader and the search are imported on first use, since most calls need neither.
"""

from __future__ import annotations

from sekisho.analysis.attempt import prove_or_search
from sekisho.analysis.file_tools import file_tool_part
from sekisho.analysis.prover.prover import prove
from sekisho.disk.world import is_under, join
from sekisho.effects.codes import Code
from sekisho.effects.parts import READ_ONLY, Part
from sekisho.effects.proof import Proven
from sekisho.effects.tools import (
    FETCH,
    FREE,
    POWERSHELL,
    READER,
    RESOURCE_TOOLS,
    SHELL,
    TOOLS,
    UNKNOWN_TOOL,
    WRITER,
    text_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.effects.line import Line, Setting
    from sekisho.effects.proof import Analysis
    from sekisho.syntax.words import Word


def analyse(tool: str, arguments: Mapping[str, object], setting: Setting) -> Analysis:
    """Raises Malformed for a call that the tool would not take."""
    kind = TOOLS.get(tool, UNKNOWN_TOOL).kind
    watches_socket = tool == "Monitor" and "command" not in arguments and "ws" in arguments
    if kind is SHELL and not watches_socket:
        return analyse_bash(text_of(arguments, "command"), setting)
    if kind is POWERSHELL:
        from sekisho.analysis.powershell import analyse_powershell

        return analyse_powershell(text_of(arguments, "command"), setting)
    if kind is READER or kind is WRITER:
        return Proven([file_tool_part(tool, arguments, setting)])
    if kind is FETCH:
        return Proven([_fetch_part(tool, text_of(arguments, "url"), setting)])
    return Proven([_other_part(tool, arguments, setting)])


def analyse_bash(text: str, setting: Setting) -> Analysis:
    return prove_or_search(text, setting, prove, search_bash)


def search_bash(text: str, setting: Setting) -> list[Part]:
    """What a bash line might do."""
    from sekisho.analysis.search.search import search

    return search(text, setting, _add_powershell)


def search_within(parent: Part, argv: list[Word], setting: Setting) -> list[Part]:
    """What would happen if `parent`, a program that we do not know, started `argv`."""
    from sekisho.analysis.search.search import guess_at

    return guess_at(parent, argv, setting, _add_powershell)


def _add_powershell(line: Line, parent: Part, cwd: str | None) -> None:
    from sekisho.analysis.powershell import add_started_shell

    add_started_shell(line, parent, cwd)


def _fetch_part(tool: str, url: str, setting: Setting) -> Part:
    part = Part([], (0, len(url)), setting.cwd)
    part.source, part.hosts = url, [url]
    part.object(Code.TOOL, tool)
    return part


def _other_part(tool: str, arguments: Mapping[str, object], setting: Setting) -> Part:
    """A call that reaches no file and no host that we can see."""
    described = TOOLS.get(tool, UNKNOWN_TOOL)
    if described.field or tool in RESOURCE_TOOLS:
        text_of(arguments, described.field or "server", "")  # Rules are matched against it, so it must be text.
    part = Part([], (0, 0), setting.cwd)
    if described.kind is FREE and not (tool == "EnterWorktree" and _enters_other_folder(arguments, setting)):
        part.vouch(READ_ONLY)
    else:
        part.object(Code.TOOL, tool)
    return part


def _enters_other_folder(arguments: Mapping[str, object], setting: Setting) -> bool:
    if arguments.get("path") is None:
        return False
    folder = setting.world.real(text_of(arguments, "path"), setting.cwd)
    return not is_under(folder, join(setting.start, ".claude/worktrees"))
