"""deepagents: `create_deep_agent(gate, model, ...)` in place of its own.

Middleware alone cannot guard a deep agent, since its subagents do not inherit it and its paths are its backend's.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any

from sekisho.disk.world import join
from sekisho.effects.tools import Malformed
from sekisho.engine.path_map import PathMap
from sekisho.gate.waiting import Awaiting
from sekisho.hosts.frameworks import langchain
from sekisho.hosts.frameworks.declarations import Harmless, Lists, Reads, Removes, Searches, Shell, Writes
from sekisho.hosts.frameworks.extras import needs_extra

with needs_extra("deepagents"):
    import deepagents
    from deepagents.backends import CompositeBackend, FilesystemBackend, StateBackend
    from deepagents.backends.protocol import BackendProtocol, GrepResult, SandboxBackendProtocol
    from deepagents.backends.utils import validate_path
    from deepagents.middleware.subagents import GENERAL_PURPOSE_SUBAGENT

if TYPE_CHECKING:
    from langchain_core.messages import ToolCall
    from langchain_core.tools import BaseTool

    from sekisho.gate.gate import Gate
    from sekisho.hosts.frameworks.declarations import Tools
    from sekisho.hosts.frameworks.ruling import ToolUse

_FOLDER_TOOLS = ("ls", "glob", "grep")
_FILE_TOOLS = ("read_file", "write_file", "edit_file", "delete")


def create_deep_agent(
    gate: Gate,
    model: Any,
    tools: Sequence[Any] | None = None,
    *,
    declared: Tools | None = None,
    may_be_absent: Collection[str] = (),
    **options: Any,
) -> Any:
    """A deep agent whose calls, and those of its subagents, go through `gate`. `options` are deepagents' own.

    - The built-in tools need no declaration, and `declared` is for yours.
    - Virtual paths are followed through the backend and its routes, unless the gate has `paths` of its own. Files in
      the agent's state or store are judged as if they were in the project.
    - The general-purpose subagent is added as one of yours, so a harness profile's settings for it do not apply.
    - A compiled subagent needs `Permissions` of its own, and raises ValueError without. One on a remote server is not
      guarded, and starting it asks.
    """
    backend = options.get("backend") or StateBackend()
    subagents = list(options.get("subagents") or ())
    if not any(spec["name"] == GENERAL_PURPOSE_SUBAGENT["name"] for spec in subagents):
        subagents.insert(0, {**GENERAL_PURPOSE_SUBAGENT, "skills": options.get("skills")})
    others = [one for spec in (options, *subagents) for one in spec.get("middleware", ())]
    own_files = [one for one in others if isinstance(one, deepagents.FilesystemMiddleware)]
    if any(one.backend is not backend for one in own_files):
        raise ValueError("a FilesystemMiddleware must have the agent's `backend`, by which its paths are judged")
    subagents_tools = [_name_of(tool) for spec in subagents for tool in spec.get("tools", ())]
    permissions = Permissions(gate, declared, backend=backend, may_be_absent=[*may_be_absent, *subagents_tools])
    options["backend"] = backend if own_files else permissions.filtered_backend()
    permissions.has_subagents_guarded = True
    options["subagents"] = [_guarded(spec, permissions) for spec in subagents]
    options["middleware"] = [*options.get("middleware", ()), permissions]
    return deepagents.create_deep_agent(model, tools, **options)


class Permissions(langchain.Permissions):
    """For an agent with deepagents' `FilesystemMiddleware` on `backend`, and no subagents."""

    def __init__(
        self, gate: Gate, tools: Tools | None = None, *, backend: BackendProtocol, may_be_absent: Collection[str] = ()
    ) -> None:
        self._backend = backend
        self._paths = gate.paths or PathMap(_folders(backend, "/", gate.start))
        self._search = Searches("path")
        self.has_subagents_guarded = False
        default = backend.default if isinstance(backend, CompositeBackend) else backend
        on_disk = default if isinstance(default, FilesystemBackend) else None
        self._default_folder = str(on_disk.cwd) if on_disk and not on_disk.virtual_mode else "/"
        built_in: Tools = {
            "ls": Lists("path"),
            "glob": Lists("path"),
            "grep": self._search,
            "read_file": Reads("file_path"),
            "write_file": Writes("file_path"),
            "edit_file": Writes("file_path"),
            "delete": _RemovesVirtual("file_path", self._paths),
            "execute": Shell("command", cwd=lambda: on_disk.cwd if on_disk else gate.start),
            "task": Harmless(),
            "write_todos": Harmless(),
        }
        super().__init__(gate, {**built_in, **(tools or {})}, may_be_absent=[*built_in, *may_be_absent])
        self._guard.paths = self._paths

    def filtered_backend(self) -> BackendProtocol:
        """The backend with a search that leaves out denied files. Otherwise one of them would stop every search."""
        unfiltered, readable_matches = self._backend, self._readable_matches

        def grep(_: object, *given: Any, **named: Any) -> GrepResult:
            return readable_matches(unfiltered.grep(*given, **named))

        async def agrep(_: object, *given: Any, **named: Any) -> GrepResult:
            result: GrepResult = await Awaiting().call(readable_matches, await unfiltered.agrep(*given, **named))
            return result

        kind = type(unfiltered)
        # deepagents reads the methods' signatures to see which keywords a backend takes.
        methods = {"grep": wraps(kind.grep)(grep), "agrep": wraps(kind.agrep)(agrep)}
        filtered = copy(unfiltered)
        filtered.__class__ = type(kind.__name__, (kind,), methods)
        self._search.filtered = True
        return filtered

    def _readable_matches(self, result: GrepResult) -> GrepResult:
        gate = self._guard.gate

        def is_readable(path: str) -> bool:
            try:
                return bool(gate.readable([path if gate.paths else self._paths.real(path)]))
            except Malformed:
                return False

        readable = set(filter(is_readable, {match["path"] for match in result.matches or ()}))
        return replace(result, matches=[match for match in result.matches or () if match["path"] in readable])

    def _check_tools(self, tools: Mapping[str, BaseTool]) -> None:
        if "task" in tools and not self.has_subagents_guarded:
            super()._check_tools({"task": tools["task"]})

    def _use(self, call: ToolCall, tool: BaseTool | None) -> ToolUse:
        """The path is put in the one form that both the gate and the backend read in the same way."""
        use = super()._use(call, tool)
        if use.name not in _FOLDER_TOOLS + _FILE_TOOLS:
            return use
        name = "path" if use.name in _FOLDER_TOOLS else "file_path"
        path = use.arguments.get(name)
        if name == "path" and (path is None or (use.name, path) == ("glob", "/")):
            path = self._default_folder
        if isinstance(path, str):
            with suppress(ValueError):  # The gate refuses such a path, and so does the tool.
                use.arguments = {**use.arguments, name: join("/", validate_path(path))}
        return use


@dataclass
class _RemovesVirtual(Removes):
    """A removal is judged as a command, and the gate does not map the paths in commands."""

    paths: PathMap

    def _texts(self, value: object) -> list[str]:
        return super()._texts(self.paths.real(self._text(value, self.argument)))


def _folders(backend: BackendProtocol, mount: str, start: str) -> dict[str, str]:
    """The real folder for each virtual one. Files that are on no disk are judged as if they were in the project."""
    if isinstance(backend, CompositeBackend):
        folders = _folders(backend.default, mount, start)
        for route, routed in backend.routes.items():
            folders |= _folders(routed, join(mount, f"./{route}"), start)
        return folders
    if isinstance(backend, FilesystemBackend):
        return {mount: str(backend.cwd) if backend.virtual_mode else "/"}
    return {mount: "/" if isinstance(backend, SandboxBackendProtocol) else join(start, f".{mount}")}


def _guarded(spec: Mapping[str, Any], permissions: Permissions) -> Mapping[str, Any]:
    if "graph_id" in spec:
        return spec  # It runs on a server, and the tool that starts it asks.
    if "runnable" not in spec:
        return {**spec, "middleware": [*spec.get("middleware", ()), permissions]}
    if f"{permissions.name}.after_model" not in getattr(spec["runnable"], "nodes", ()):
        raise ValueError(f"the subagent {spec['name']!r} is compiled already, so it needs Permissions of its own")
    return spec


def _name_of(tool: Any) -> str:
    return str(getattr(tool, "name", None) or getattr(tool, "__name__", ""))
