"""What a user's own tool does, said as calls of the built-in tools that rules are written for."""

from __future__ import annotations

import difflib
import os
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from sekisho.effects.tools import TOOLS, Malformed
from sekisho.engine.decision import Call

if TYPE_CHECKING:
    from sekisho.gate.prompter import Answer, Request

Arguments = Mapping[str, Any]
MAX_CALLS = 1000
# Some tools open a URL that they are given as a path, and some MCP servers decode a string that holds JSON.
_NO_PATH = re.compile(r"""(?i)\s*(?:file:|[a-z][\w+.-]+://|\[\s*["\]]|null\s*$)""")


class Declaration:
    """`tool` is the built-in tool whose bare deny rule hides the user's."""

    tool = ""

    def calls(self, arguments: Arguments) -> list[Call]:
        """Raises Malformed."""
        return []

    def optional_parameters(self) -> list[str]:
        """Those that it reads but can do without, so that no call would show a slip in their names."""
        return []


class Harmless(Declaration):
    """The tool needs no permission, and its calls are not recorded. Rules on its name still apply."""


@dataclass
class AuthorizesItself(Declaration):
    """The tool's own code takes each call to the gate as `tool`, as `sekisho.sandbox.run` does."""

    tool: str = "Bash"


class AsksAhead(AuthorizesItself, ABC):
    """A tool that authorizes itself, and can say beforehand what it would ask, so that the adapter does the asking."""

    @abstractmethod
    async def request(self, arguments: Arguments, call_id: str) -> Request | None:
        """What to ask about the call, if anything."""

    @abstractmethod
    def expect(self, arguments: Arguments, call_id: str, answer: Answer | None) -> None:
        """The call is about to run, with this answer if it asked."""


@dataclass
class Effect(Declaration):
    """What a tool does with the parameter that `argument` names. The declarations that take one share these keywords.

    - A path or URL parameter may hold a list of up to 1,000. `edits.path` names a field of an object, or of each object
      in a list.
    - A parameter that is left out has its schema's default. With none, the call is denied unless it is `optional`.
    - `cwd` names the parameter that holds the directory to work in, or is a function that returns it. By default that
      is the gate's start directory.
    - A path is taken as it is written, with no wildcards. A URL or JSON text in its place is denied.
    """

    argument: str
    _: KW_ONLY
    optional: bool = False
    cwd: str | Callable[[], str | os.PathLike[str]] | None = None

    def calls(self, arguments: Arguments) -> list[Call]:
        cwd, cwd_calls = self._directory(arguments)
        name, dot, _ = self.argument.partition(".")
        given = arguments.get(name)
        if not (dot and isinstance(given, list) and given):
            texts = self._items_by_text(name, [given])
            return [Call(self.tool, self._input(text, arguments), cwd) for text in texts] + cwd_calls
        # Of a list of objects, each call carries only those that name its text, such as the edits of one file.
        return [
            Call(self.tool, self._input(text, {**arguments, name: items}), cwd)
            for text, items in self._items_by_text(name, given).items()
        ] + cwd_calls

    def optional_parameters(self) -> list[str]:
        names = [self.argument.partition(".")[0]] if self.optional else []
        return [*names, self.cwd] if isinstance(self.cwd, str) else names

    def _directory(self, arguments: Arguments) -> tuple[str | None, list[Call]]:
        """The directory to work in. One that the model chose comes with a call that is judged as a `cd` would be."""
        if callable(self.cwd):
            return os.fspath(self.cwd()), []
        if self.cwd is None or not arguments.get(self.cwd):
            return None, []
        cwd = self._text(arguments[self.cwd], self.cwd)
        return cwd, [Call("LS", {"path": cwd})]

    def _items_by_text(self, name: str, items: list[Any]) -> dict[str, list[object]]:
        """Each command, path or URL in the values of the parameter `name`, with the values that hold it."""
        holders: dict[str, list[object]] = {}
        for item in items:
            for value in _values_at({name: item}, self.argument):
                if value is None and self.optional:
                    continue
                for text in self._texts(value):
                    holders.setdefault(text, []).append(item)
                    if len(holders) > MAX_CALLS:
                        raise Malformed(f"`{self.argument}` holds over {MAX_CALLS:,} values")
        return holders

    def _input(self, text: str, arguments: Arguments) -> dict[str, Any]:
        """The other arguments go along, so that a prompt shows the whole call and an approval is tied to it."""
        field = TOOLS[self.tool].field
        rest = {name: value for name, value in arguments.items() if name != self.argument}
        if field in rest:
            rest[f"{field} (the tool's own)"] = rest.pop(field)
        return {field: text, **rest}

    def _texts(self, value: object) -> list[str]:
        if value == [] and not self.optional:  # a tool may take no paths to mean all of them
            raise Malformed(f"`{self.argument}` is empty")
        return [self._text(item, self.argument) for item in (value if isinstance(value, list) else [value])]

    @staticmethod
    def _text(value: object, name: str) -> str:
        if not isinstance(value, str):
            raise Malformed(f"`{name}` is missing" if value is None else f"`{name}` must be a string")
        return value


@dataclass
class Shell(Effect):
    """A line that bash runs, judged as `Bash`. With `powershell`, it is judged as `PowerShell`."""

    _: KW_ONLY
    powershell: bool = False

    def __post_init__(self) -> None:
        self.tool = "PowerShell" if self.powershell else "Bash"

    def _texts(self, value: object) -> list[str]:
        return [self._text(value, self.argument)]  # a list could be several lines or the words of one


class Runs(Effect):
    """A program and its arguments as a list, started with no shell. It is judged as `Bash`."""

    tool = "Bash"

    def _texts(self, value: object) -> list[str]:
        if not isinstance(value, list) or not value:
            raise Malformed(f"`{self.argument}` must be a list of strings")
        program, *words = super()._texts(value)
        quoted = shlex.quote(program)
        if quoted == program and "=" in program:
            quoted = f"'{program}'"  # Without quotes, bash would take it for an assignment.
        return [" ".join([quoted, *map(shlex.quote, words)])]


class _OnPath(Effect):
    def _texts(self, value: object) -> list[str]:
        paths = super()._texts(value)
        if any(map(_NO_PATH.match, paths)):
            raise Malformed(f"`{self.argument}` must be a path, not a URL or JSON text")
        return paths


class Reads(_OnPath):
    """A file whose content is read, judged as `Read`. For a tool that looks under a folder, add `Searches`."""

    tool = "Read"


class Writes(_OnPath):
    """One file that is made, changed or removed. It is judged as `Write`, which `Edit` rules govern."""

    tool = "Write"


class Lists(_OnPath):
    """A folder whose names are shown, judged as `LS`."""

    tool = "LS"


@dataclass
class Searches(_OnPath):
    """A folder under which any file may be read, judged as `Grep`.

    A search of a folder that holds a denied file is denied, unless the tool is `filtered`: it passes its results
    through `gate.readable`.
    """

    tool = "Grep"
    _: KW_ONLY
    filtered: bool = False


class Removes(_OnPath):
    """A file or a folder that is removed with all that it holds, judged as `rm -r`."""

    tool = "Bash"

    def _texts(self, value: object) -> list[str]:
        return [f"rm -r -- {_as_word(path)}" for path in super()._texts(value)]


@dataclass
class Moves(_OnPath):
    """A file or a folder that is moved, with all that it holds, to the path in the parameter `target`, as by `mv`."""

    target: str
    tool = "Bash"

    def calls(self, arguments: Arguments) -> list[Call]:
        if self.optional and arguments.get(self.argument) is None:
            return []
        cwd, cwd_calls = self._directory(arguments)
        sources = self._texts(arguments.get(self.argument))
        (target,) = self._texts(self._text(arguments.get(self.target), self.target))
        line = " ".join(["mv --", *map(_as_word, [*sources, target])])
        return [Call(self.tool, self._input(line, arguments), cwd), *cwd_calls]


def _as_word(path: str) -> str:
    """A path for bash, in which `~/` means the home folder as it does for the file tools."""
    if path == "~":
        return path
    return "~/" + shlex.quote(path[2:]) if path.startswith("~/") else shlex.quote(path)


class Fetches(Effect):
    """A URL that is requested, judged as `WebFetch`."""

    tool = "WebFetch"


Tools = Mapping[str, Declaration | Sequence[Declaration]]


def listed(tools: Tools | None) -> dict[str, list[Declaration]]:
    """Each tool's declarations as a list. Raises TypeError for an entry that declares nothing."""
    declared = {}
    for name, given in (tools or {}).items():
        items = list(given) if isinstance(given, list | tuple) else [given]
        declarations = [item for item in items if isinstance(item, Declaration)]
        if not isinstance(name, str) or not items or len(declarations) != len(items):
            raise TypeError(f'tools maps names to declarations, as in {{"run": Shell("command")}}; {name!r} does not')
        declared[name] = declarations
    return declared


def check_declared(
    declared: Mapping[str, list[Declaration]],
    schemas: Mapping[str, Mapping[str, Any] | None],
    may_be_absent: Collection[str] = (),
) -> None:
    """Raise ValueError for a misspelt name, which would leave a tool outside the rules that were meant for it."""
    for name, declarations in declared.items():
        if name not in schemas and name not in may_be_absent:
            raise ValueError(f"{name!r} is declared, but there is no such tool{_suggestion(name, schemas)}")
        parameters = (schemas.get(name) or {}).get("properties")
        for parameter in (parameter for one in declarations for parameter in one.optional_parameters()):
            if parameters and parameter not in parameters:
                raise ValueError(f"{name!r} has no parameter {parameter!r}{_suggestion(parameter, parameters)}")


def _suggestion(name: str, names: Collection[str]) -> str:
    close = difflib.get_close_matches(name, names, 1)
    return f"; did you mean {close[0]!r}?" if close else ""


def _values_at(value: object, path: str) -> list[object]:
    """The values at a dotted path. What is missing is None."""
    if isinstance(value, list):
        return [found for item in value for found in _values_at(item, path)] or [None]
    if value is None:
        return [None]
    if not isinstance(value, Mapping):
        raise Malformed(f"`{path}` must be in an object")
    name, dot, rest = path.partition(".")
    return _values_at(value.get(name), rest) if dot else [value.get(path)]
