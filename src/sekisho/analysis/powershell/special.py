"""Cmdlets that move the shell, run code, or give a value that later commands use."""

from __future__ import annotations

import re

from sekisho.analysis.powershell import native, variables
from sekisho.analysis.powershell.paths import locate
from sekisho.analysis.powershell.values import ANYTHING, EXACT, FILES, SOME, Value, exactly
from sekisho.analysis.search.state import union
from sekisho.disk import globs
from sekisho.disk.world import FOLDER, is_under
from sekisho.effects.codes import Code
from sekisho.effects.files import LIST
from sekisho.effects.parts import NEEDS_BARE_RULE
from sekisho.syntax.sketch import MARKERS, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.analysis.powershell.invoke import Binding, Call
    from sekisho.effects.parts import Part

    Handler = Callable[[Call, Binding, list[Part]], Value | None]

# `ForEach-Object Name` reads a property, but `ForEach-Object Delete` calls a method.
_PROPERTIES = "basename count extension filename fullname length line linenumber name path tostring trim value".split()


def handle(call: Call, binding: Binding, parts: list[Part]) -> Value | None:
    """`parts` has the command once for each of the reader's places. Returns its output, if that is known here."""
    handler = _HANDLERS.get(binding.spec.name)
    return handler(call, binding, parts) if handler else None


def _is_sure(call: Call, binding: Binding) -> bool:
    """Whether the command runs, and has nothing but its path to fail on."""
    plain = set(binding.given) <= {"path"} and not (binding.stray or binding.loose or call.redirects)
    return plain and not call.reader.nested


def _move(call: Call, binding: Binding, parts: list[Part]) -> None:
    reader, world = call.reader, call.reader.world
    pushes, pops = binding.spec.name == "push-location", binding.spec.name == "pop-location"
    is_sure, before = _is_sure(call, binding), reader.places
    if reader.looping or call.piped:
        parts[0].object(Code.IN_LOOP, "the directory", weight=NEEDS_BARE_RULE)
    if pops:
        if is_sure and reader.stack:
            reader.places = [place.after_change_of(before[0].changed) for place in reader.stack.pop()]
        else:
            reader.may_be_anywhere()
        return
    target = binding.value("path") or (ANYTHING if call.piped else exactly("." if pushes else "~"))
    is_sure = is_sure and target.kind == EXACT and len(target.items) == 1 and (pushes or "path" in binding.given)
    text = TEXT if target.text in ("-", "+") else target.text or "~"
    is_sure = is_sure and not globs.has_wildcard(text)  # we find more names than PowerShell does
    after = []
    for part, place in zip(parts, before, strict=True):
        folders = locate(reader, part, LIST, text, place, binding.literal)
        after += [place.at(None) if file.doubt else place.at(file.path, file.trail[0]) for file in folders]
        after += [place.at(None)] * (not folders)
        is_sure = is_sure and len(folders) == 1 and world.kind(path := folders[0].path) == FOLDER
        is_sure = is_sure and world.can_enter(path) and not any(is_under(path, gone) for gone in reader.planned)
    reader.places = union([], after) if is_sure else union(before, after)
    if pushes:
        reader.stack = [*reader.stack, before] if is_sure else []


def _expression(call: Call, binding: Binding, parts: list[Part]) -> None:
    for part in parts:
        part.needs_exact_rule = True
    code = binding.value("command") or call.piped
    for text in code.items if code else ():
        if text.strip(MARKERS):
            call.reader.code(parts[0], text)


def _start(call: Call, binding: Binding, parts: list[Part]) -> None:
    reader, places = call.reader, call.reader.places
    if folder := binding.text("workingdirectory"):
        found = locate(reader, parts[0], LIST, folder, places[0])
        reader.places = [places[0].at(found[0].path if found and not found[0].doubt else None)]
    if program := binding.text("filepath"):
        reader.started_by(parts[0], [program, *native.split_arguments(binding.text("argumentlist"))])
    reader.places = places


def _redefines(call: Call, binding: Binding, parts: list[Part]) -> None:
    parts[0].object(Code.ASSIGNMENT, binding.text("name") or call.name, weight=NEEDS_BARE_RULE)
    call.reader.taint(binding.text("name") or call.name)
    if binding.spec.name.endswith("-alias") and binding.text("value"):
        call.reader.aliases[binding.text("name").lower()] = binding.text("value")


def _for_each(call: Call, binding: Binding, parts: list[Part]) -> Value | None:
    names = ("process", "begin", "end", "membername")
    for argument in (argument for name in names for argument in binding.given.get(name, ())):
        text = argument.value.text if argument.value else ""
        if argument.kind != "script" and text.lower() not in _PROPERTIES:
            for part in parts:
                part.object(Code.DOTNET, f"the member {text}", weight=NEEDS_BARE_RULE)
    only = call.arguments[0] if len(call.arguments) == 1 else None
    if only and only.value and only.kind == "script":
        return only.value
    return _names(call, only.value.text) if only and only.value else None


def _select(call: Call, binding: Binding, parts: list[Part]) -> Value | None:
    return _names(call, binding.text("expandproperty")) if set(binding.given) == {"expandproperty"} else None


def _names(call: Call, member: str) -> Value | None:
    is_files = call.piped is not None and call.piped.kind == FILES
    return Value(SOME, (), call.piped.listings) if call.piped and is_files and member.lower() == "fullname" else None


def _find_command(call: Call, binding: Binding, parts: list[Part]) -> None:
    """What it finds holds code that can be run, and with a path it opens the file."""
    if not call.is_shown or call.piped or not re.fullmatch(r"[\w.* -]*", binding.text("name")):
        for part in parts:
            part.object(Code.PROGRAM, call.name)


def _plain(call: Call) -> list[str] | None:
    """The arguments, if each is one string given by position."""
    values = [one.value for one in call.arguments if one.value and not one.name and one.value.kind == EXACT]
    is_plain = len(values) == len(call.arguments) and all(len(value.items) == 1 for value in values)
    return [value.text for value in values] if is_plain and not call.piped else None


def _join(call: Call, binding: Binding, parts: list[Part]) -> Value | None:
    pair = _plain(call)
    if not pair or len(pair) != 2 or not pair[0]:
        return None
    if ":" in pair[0] and call.reader.world.kind(call.reader.world.portable(pair[0][:3])) != FOLDER:
        return None  # it fails on a drive that is not there
    folder, name = (text.replace("\\", "/") for text in pair)
    return exactly(f"{folder.removesuffix('/')}/{name.removeprefix('/')}")


def _echo(call: Call, binding: Binding, parts: list[Part]) -> Value | None:
    return exactly(*texts) if (texts := _plain(call)) else None


_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("set-location", "push-location", "pop-location"), _move),
    **dict.fromkeys(("set-alias", "new-alias", "import-alias", "new-psdrive", "update-typedata"), _redefines),
    **dict.fromkeys(("set-variable", "new-variable", "clear-variable", "remove-variable"), _redefines),
    "invoke-expression": _expression,
    "start-process": _start,
    "foreach-object": _for_each,
    "select-object": _select,
    "get-command": _find_command,
    "get-location": lambda call, binding, parts: None if call.arguments else variables.location(call.reader),
    "join-path": _join,
    "write-output": _echo,
}
