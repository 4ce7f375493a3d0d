"""Gemini CLI. Its file tools repair the paths they are given, so every path that one could end up at is judged."""

from __future__ import annotations

import os
import re
import sys

from sekisho.disk.repository import Repository
from sekisho.disk.walk import walk
from sekisho.disk.world import FILE, FOLDER
from sekisho.engine.decision import Call
from sekisho.hosts.request import Request, Search, calls_on, object_at, text_at, texts_at
from sekisho.hosts.search import any_search, ripgrep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.walk import Tree
    from sekisho.disk.world import World
    from sekisho.hosts.request import Json

# For each of the host's tools: our name for it, our name for its main field, and the host's name for that field.
_TOOLS = {
    "read_file": ("Read", "file_path", "file_path"),
    "write_file": ("Write", "file_path", "file_path"),
    "replace": ("Edit", "file_path", "file_path"),
    "glob": ("Glob", "path", "dir_path"),
    "list_directory": ("LS", "path", "dir_path"),
    "google_web_search": ("WebSearch", "query", "query"),
    "activate_skill": ("Skill", "skill", "name"),
    "invoke_agent": ("Agent", "subagent_type", "agent_name"),
}
_NAMES = {
    "ask_user": "AskUserQuestion",
    "write_todos": "TodoWrite",
    "enter_plan_mode": "EnterPlanMode",
    "exit_plan_mode": "ExitPlanMode",
    "read_mcp_resource": "ReadMcpResourceTool",
    "list_mcp_resources": "ListMcpResourcesTool",
}
_MAX_SPELLINGS = 12
_RIPGREP_FOLDERS = ("/usr/bin/", "/bin/", "/usr/local/bin/", "/opt/homebrew/", "/usr/local/Cellar/")


def read(payload: Json, world: World) -> Request:
    cwd = world.real(world.portable(os.path.abspath(text_at(payload, "cwd") or ".")))
    tool, given = text_at(payload, "tool_name", required=True), object_at(payload, "tool_input")
    if payload.get("mcp_context"):
        names = (text_at(object_at(payload, "mcp_context"), key, required=True) for key in ("server_name", "tool_name"))
        tool = re.sub(r"[^\w-]", "_", "mcp__" + "__".join(names), flags=re.ASCII)
    return Request(_calls(tool, given, cwd, world), [cwd])


def reply(verdict: str | None, text: str) -> Json:
    return {"decision": verdict, "reason": text} if verdict else {}  # Given nothing, it reads standard error.


def settings_files(start: str, world: World) -> dict[str, str]:
    systems = {"darwin": "/Library/Application Support/GeminiCli", "win32": "C:/ProgramData/gemini-cli"}
    system = systems.get(sys.platform, "/etc/gemini-cli") + "/settings.json"
    return {
        "managed": world.portable(world.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or system),
        "local": start.rstrip("/") + "/.gemini/settings.json",
        "user": world.portable(world.environ.get("GEMINI_CLI_HOME") or world.home) + "/.gemini/settings.json",
    }


def _calls(tool: str, given: Json, cwd: str, world: World) -> list[Call]:
    if tool == "run_shell_command":
        background = {"run_in_background": given["is_background"]} if "is_background" in given else {}
        folder = os.path.normpath(os.path.join(world.native(cwd), text_at(given, "dir_path")))
        return [Call("PowerShell" if world.windows else "Bash", given | background, folder)]
    if tool == "web_fetch":
        prompt = text_at(given, "prompt")
        urls = texts_at(given, "url") + [word for word in prompt.replace("\ufeff", " ").split() if "://" in word]
        return calls_on("WebFetch", "url", urls or [prompt], given, cwd)
    if tool in ("grep_search", "search_file_content"):
        tree = _search_tree(given, cwd, world)
        paths = _spellings(text_at(given, "dir_path") or ".")
        return [Search({**given, "path": path}, cwd, tree) for path in paths]
    if tool == "read_many_files":
        patterns = texts_at(given, "include", "paths")
        return [_many(pattern.replace("\\", "/"), given, cwd, world) for pattern in patterns] or [Call("Read", given)]
    if tool not in _TOOLS:
        return [Call(_NAMES.get(tool, tool), given, cwd)]
    name, field, its_field = _TOOLS[tool]
    values = texts_at(given, its_field)
    if field.endswith("path"):
        values = [spelling for value in values for spelling in _spellings(value)]
    if tool == "replace" and given.get("old_string") != "":
        values += [found for value in values for found in _namesakes(value, cwd, world)]
    return calls_on(name, field, values, given, cwd)


def _spellings(path: str) -> list[str]:
    """It may drop a leading `@`, and it decodes percent escapes once or more."""
    paths = [path, path[1:].lstrip("/\\") or path] if path[:1] == "@" else [path]
    if "%" in path:
        from urllib.parse import unquote  # Slow to import, and few paths need it.

        for spelling in paths:  # The list grows, so a decoded path is decoded again.
            if len(paths) < _MAX_SPELLINGS and (decoded := unquote(spelling)) not in paths:
                paths.append(decoded)
    return paths


def _namesakes(path: str, cwd: str, world: World) -> list[str]:
    """`replace` looks through the project for a relative path that does not exist."""
    if os.path.isabs(path) or world.kind(world.real(path, cwd)):
        return []
    ending = path.replace("\\", "/")
    names = walk(
        world, cwd, lambda name, kind: kind != FOLDER or name.rpartition("/")[2] not in ("node_modules", ".git")
    )
    return [name for name, _ in names if f"/{name}".endswith("/" + os.path.basename(ending)) and name.endswith(ending)]


def _many(pattern: str, given: Json, cwd: str, world: World) -> Call:
    """A pattern of `read_many_files`, which ignores letter case, as a search from its last fixed folder."""
    fixed = re.split(r"[*?\[{(!+@]", pattern)[0]
    if fixed == pattern or world.kind(world.real(pattern, cwd)) == FILE:
        return Call("Read", {**given, "file_path": pattern}, cwd)
    leaves = ".." in pattern[len(fixed) :] or re.search(r"[{,]/", pattern)
    folder = "/" if leaves else fixed[: fixed.rfind("/") + 1] or "."
    return Search({**given, "path": folder}, cwd, any_search(cwd, pattern, "a file extension to the pattern"))


def _search_tree(given: Json, cwd: str, world: World) -> Tree:
    """It uses the system's ripgrep. Without one it tries `git grep`, then searches that ignore nothing."""
    include, advice = text_at(given, "include_pattern", "include"), "an include_pattern or a dir_path"
    settings = "".join(world.text(path) or "" for path in settings_files(cwd, world).values())
    ignores = not given.get("no_ignore") and not re.search(r'"respectGitIgnore"\s*:\s*(?!\s|true)', settings)
    programs = (world.real(f"{folder}/rg", cwd) for folder in world.environ.get("PATH", "").split(os.pathsep))
    program = next((path for path in programs if world.kind(path) == FILE), "")
    if program.startswith(_RIPGREP_FOLDERS) and not re.search(r'"useRipgrep"\s*:\s*(?!\s|true)', settings):
        return ripgrep(cwd, include, advice, hidden="RIPGREP_CONFIG_PATH" in world.environ, ignores=ignores)
    git_takes_it = re.fullmatch(r"\w[\w .,:=/\"'<>|@#-]*", text_at(given, "pattern")) and include[:1] not in (":", "/")
    in_git = Repository.around(world, cwd) is not None and ".." not in include
    return any_search(cwd, include, advice, ignores=bool(ignores and git_takes_it and in_git))
