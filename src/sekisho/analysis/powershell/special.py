"""Cmdlets that move the shell, run code, or give a value that later commands use.

What must hold: a move counts as done only if nothing can make it fail. Otherwise the line may be in either place.
"""

from __future__ import annotations

import re

from sekisho.analysis.powershell import variables
from sekisho.analysis.powershell.paths import locate
from sekisho.analysis.powershell.places import distinct
from sekisho.analysis.powershell.values import ANYTHING, FILES, SOME, Value, exactly
from sekisho.disk import globs
from sekisho.disk.world import FOLDER
from sekisho.effects.codes import Code
from sekisho.effects.files import LIST
from sekisho.effects.parts import NEEDS_BARE_RULE
from sekisho.programs.cmdlets.model import Action
from sekisho.programs.cmdlets.shells import split_arguments
from sekisho.syntax.words import ANY_TEXT, sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.analysis.powershell.call import Binding, Call
    from sekisho.analysis.powershell.reader import Reader
    from sekisho.effects.files import File
    from sekisho.effects.parts import Part
    from sekisho.syntax.words import Word

    Handler = Callable[[Call, Binding, list[Part]], Value | None]

# `% Name` reads a property, but `% Delete` calls a method.
_PROPERTIES = "basename count extension filename fullname length line linenumber name path tostring trim value".split()


def handle(call: Call, binding: Binding, parts: list[Part]) -> Value | None:
    """`parts` has the command once for each of the reader's places. Returns its output, if that is known here."""
    handler = _HANDLERS.get(binding.cmdlet.action)
    return handler(call, binding, parts) if handler else None


def _begin_move(call: Call, binding: Binding, parts: list[Part]) -> bool:
    """Object to a move in a loop. Returns whether the command surely runs, with nothing but its path to fail on."""
    if call.reader.looping or call.piped:
        parts[0].object(Code.IN_LOOP, "the directory", NEEDS_BARE_RULE)
    return set(binding.given) <= {"path"} and binding.is_complete and not call.redirects and not call.reader.nested


def _pop(call: Call, binding: Binding, parts: list[Part]) -> None:
    reader = call.reader
    if _begin_move(call, binding, parts) and reader.stack:
        reader.places = [place.after_change_of(reader.places[0].changed) for place in reader.stack[-1]]
        reader.stack = reader.stack[:-1]
    else:
        reader.may_be_anywhere()


def _move(call: Call, binding: Binding, parts: list[Part]) -> None:
    reader, before = call.reader, call.reader.places
    pushes = binding.cmdlet.action is Action.PUSHES_LOCATION
    is_sure = _begin_move(call, binding, parts)
    target = binding.value("path") or (ANYTHING if call.piped else exactly("." if pushes else "~"))
    name = ANY_TEXT if target.text in ("-", "+") else target.text or "~"
    # We find more names for a wildcard than PowerShell does.
    is_one_name = target.is_one_word and isinstance(name, str) and not globs.has_wildcard(name)
    is_sure = is_sure and is_one_name and (pushes or binding.has("path"))
    after = []
    for part, place in zip(parts, before, strict=True):
        folders = locate(reader, part, LIST, name, place, binding.has_literal_path)
        after += [place.at(None) if file.doubt else place.at(file.path, file.trail[0]) for file in folders]
        if not folders:
            after.append(place.at(None))
        is_sure = is_sure and len(folders) == 1 and _can_be_entered(reader, folders[0])
    reader.places = distinct(after if is_sure else before + after)
    if pushes:
        reader.stack = [*reader.stack, before] if is_sure else []


def _can_be_entered(reader: Reader, folder: File) -> bool:
    world, path = reader.world, folder.path
    return world.kind(path) == FOLDER and world.can_enter(path) and not reader.replaces(path)


def _run_text(call: Call, binding: Binding, parts: list[Part]) -> None:
    for part in parts:
        part.needs_exact_rule = True
    if code := binding.value("command") or call.piped:
        for text in code.items:
            call.reader.search_code(parts[0], text)
    call.reader.taint("the shell's state")  # The text runs in this shell, and no proof follows it.


def _start_program(call: Call, binding: Binding, parts: list[Part]) -> None:
    reader, places = call.reader, call.reader.places
    if folder := binding.text("workingdirectory"):
        found = locate(reader, parts[0], LIST, folder, places[0])
        reader.places = [places[0].at(found[0].path if found and not found[0].doubt else None)]
    if program := binding.text("filepath"):
        arguments = split_arguments(sketch_of(binding.text("argumentlist")))
        reader.search_started(parts[0], [program, *map(word_from, arguments)])
    reader.places = places


def _redefine(call: Call, binding: Binding, parts: list[Part]) -> None:
    name = binding.text("name") or call.name
    parts[0].object(Code.ASSIGNMENT, name, NEEDS_BARE_RULE)
    call.reader.taint(name)


def _define_alias(call: Call, binding: Binding, parts: list[Part]) -> None:
    _redefine(call, binding, parts)
    if binding.text("value") and call.reader.dares():
        call.reader.aliases[sketch_of(binding.text("name")).lower()] = binding.text("value")


def _map(call: Call, binding: Binding, parts: list[Part]) -> Value | None:
    for argument in binding.arguments("process", "begin", "end", "membername"):
        member = argument.value.text if argument.value else ""
        if argument.kind != "script" and not (isinstance(member, str) and member.lower() in _PROPERTIES):
            for part in parts:
                part.object(Code.DOTNET, f"the member {sketch_of(member)}", NEEDS_BARE_RULE)
    only = call.arguments[0] if len(call.arguments) == 1 else None
    if not only or not only.value:
        return None
    return only.value if only.kind == "script" else _full_names(call.piped, only.value.text)


def _select(call: Call, binding: Binding, parts: list[Part]) -> Value | None:
    return _full_names(call.piped, binding.text("expandproperty")) if set(binding.given) == {"expandproperty"} else None


def _full_names(piped: Value | None, member: Word) -> Value | None:
    """The paths of the piped files, if that is what `member` gives."""
    if piped and piped.shape is FILES and isinstance(member, str) and member.lower() == "fullname":
        return Value(SOME, (), piped.listings)
    return None


def _find_commands(call: Call, binding: Binding, parts: list[Part]) -> None:
    """What it finds holds code that can be run, and with a path it opens the file."""
    name = binding.text("name")
    is_bare_name = isinstance(name, str) and re.fullmatch(r"[\w.* -]*", name)
    if not call.is_shown or call.piped or not is_bare_name:
        for part in parts:
            part.object(Code.PROGRAM, call.name)


def _give_location(call: Call, binding: Binding, parts: list[Part]) -> Value | None:
    return None if call.arguments else variables.location(call.reader)


def _plain_words(call: Call) -> list[Word]:
    """The arguments, if each is one word that is given by position. Otherwise none."""
    is_plain = all(not one.name and one.value and one.value.is_one_word for one in call.arguments)
    return [value.text for value in call.values] if is_plain and not call.piped else []


def _join_paths(call: Call, binding: Binding, parts: list[Part]) -> Value | None:
    pair, world = sketches_of(_plain_words(call)), call.reader.world
    if len(pair) != 2 or not pair[0]:
        return None
    if ":" in pair[0] and world.kind(world.portable(pair[0][:3])) != FOLDER:
        return None  # It fails on a drive that is not there.
    folder, name = (text.replace("\\", "/") for text in pair)
    return exactly(word_from(f"{folder.removesuffix('/')}/{name.removeprefix('/')}"))


def _give_arguments(call: Call, binding: Binding, parts: list[Part]) -> Value | None:
    words = _plain_words(call)
    return exactly(*words) if words else None


_HANDLERS: dict[Action, Handler] = {
    Action.SETS_LOCATION: _move,
    Action.PUSHES_LOCATION: _move,
    Action.POPS_LOCATION: _pop,
    Action.DEFINES_ALIAS: _define_alias,
    Action.REDEFINES: _redefine,
    Action.RUNS_TEXT: _run_text,
    Action.STARTS_PROGRAM: _start_program,
    Action.MAPS: _map,
    Action.SELECTS: _select,
    Action.FINDS_COMMANDS: _find_commands,
    Action.GIVES_LOCATION: _give_location,
    Action.JOINS_PATHS: _join_paths,
    Action.GIVES_ARGUMENTS: _give_arguments,
}
