"""Native programs: their arguments as they arrive, which the catalogue then reads as it does for bash.

What must hold: every way in which some version of PowerShell passes the arguments gets a part.
"""

from __future__ import annotations

import re

from sekisho.analysis.powershell.paths import matches, spelled
from sekisho.analysis.powershell.values import joined_by
from sekisho.disk import globs
from sekisho.disk.world import join
from sekisho.effects.codes import Code
from sekisho.effects.line import Process
from sekisho.effects.parts import NEEDS_BARE_RULE
from sekisho.programs.catalogue import family
from sekisho.programs.cmdlets.aliases import ALIASES
from sekisho.programs.cmdlets.native import NAMESAKES, NEVER_BATCH
from sekisho.programs.cmdlets.shells import command_line, split_arguments
from sekisho.programs.run import Run
from sekisho.syntax.sketch import ENV, SPLIT
from sekisho.syntax.words import ANY_TEXT, ANY_WORDS, is_unbounded, joined, may_split, sketch_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.powershell.call import Argument, Call
    from sekisho.analysis.powershell.places import Place
    from sekisho.analysis.powershell.reader import Reader
    from sekisho.effects.parts import Part
    from sekisho.syntax.words import Word

# PowerShell follows these in a wildcard, even for a program.
_ON_A_DRIVE = r"(?i)temp:|\.:|(?:[\w.]+/)?filesystem::"


def run(call: Call) -> list[Part]:
    """A part for each place, and for each way in which the arguments may be split again."""
    reader, world = call.reader, call.reader.world
    name = word_from(_name_on_windows(sketch_of(call.name))) if world.windows else call.name
    parts = []
    for place in reader.places:
        part = call.add_part([name], place)
        part.argv += _arguments(call, part, place)
        readings = _readings_on_windows(call, part, place) if world.windows else [part]
        for reading in readings:
            if world.windows and (remote := next(filter(world.is_network, reading.sketch), None)):
                reading.object(Code.NETWORK_PATH, remote)
            Run(reader, reading, Process(place.cwd, place.pwd)).apply()
            reading.mentions = [text.replace("\\", "/") for text in reading.mentions]
            reader.search_shell(reading, call.piped)
        parts += readings
    return parts


def _name_on_windows(written: str) -> str:
    """The name for the catalogue. It keeps `.exe` wherever the bare name would stand for something else."""
    name = written.lower().rstrip(". ") or written
    stem = name.removesuffix(".exe")
    if stem in NAMESAKES:
        return stem + ".exe"
    return name if stem in ALIASES else stem


def _readings_on_windows(call: Call, part: Part, place: Place) -> list[Part]:
    """Windows PowerShell joins the arguments without escaping them, and the program splits them again."""
    name, *arguments = part.argv
    line, readings = command_line(part.sketch[1:]), [part]
    if (words := _split(line)) != arguments or "" in arguments:
        readings.append(call.add_part([name, *words], place))
    has_suffix = sketch_of(call.name).lower().endswith((".exe", ".ps1"))
    if has_suffix or family(sketch_of(name)) in NEVER_BATCH:
        part.argv[1:] = [
            joined(word, SPLIT) if is_unbounded(word) and not may_split(word) else word for word in arguments
        ]
    elif syntax := re.search(r"[&|<>\r\n]", re.sub(r'"[^"\r\n]*"', "", line)) or re.search(r"%\w+%", line):
        part.object(Code.BATCH_ARGUMENT, syntax[0], NEEDS_BARE_RULE)
    elif any(map(is_unbounded, arguments)):
        part.object(Code.BATCH_ARGUMENT, ANY_TEXT, NEEDS_BARE_RULE)
    elif "^" in line:
        readings.append(call.add_part([name, *_split(line.replace("^", ""))], place))
    return readings


def _split(line: str) -> list[Word]:
    return [word_from(text) for text in split_arguments(line)]


def _arguments(call: Call, part: Part, place: Place) -> list[Word]:
    reader = call.reader
    words: list[Word] = []
    for argument in call.arguments:
        values = argument.value.words if argument.value else []
        if argument.kind == "verbatim":
            values = _split(re.sub(r"%[^%\s]+%", ENV + SPLIT, sketch_of(values[0])))
        elif not argument.is_quoted:
            # `a,b` arrives as one argument or as two, by version and spacing.
            if argument.kind == "list" and not reader.takes_other_version():
                values = [joined_by(",", values)]
            values = [word for value in values for word in _expanded(reader, part, value, place)]
        words += _with_name(reader, part, argument, values) if argument.name else values
    if part.globs:
        part.written = [sketch_of(call.name), *map(_as_written, call.arguments)]
        part.uses_variables = not all(map(_is_literal, call.arguments))
    return words


def _as_written(argument: Argument) -> str:
    return argument.head + sketch_of(argument.value.text) if argument.value else argument.head


def _is_literal(argument: Argument) -> bool:
    return argument.kind in ("word", "string") and not (argument.name and argument.value)


def _with_name(reader: Reader, part: Part, argument: Argument, values: list[Word]) -> list[Word]:
    """A program gets a parameter as it is written, though Windows may turn a long dash into a hyphen on the way."""
    plain = f"-{argument.name}:" if argument.value else f"-{argument.name}"
    written = argument.head[: len(plain)]
    name = word_from(plain if written != plain and reader.takes_other_version() else written or plain)
    if argument.value and len(values) != 1 and argument.kind != "list":
        part.object(Code.UNKNOWN_ARGUMENT, weight=NEEDS_BARE_RULE)  # Versions differ in how often the name is repeated.
    if values and argument.head == written:
        return [joined(name, value) for value in values]
    return [name, *values]


def _expanded(reader: Reader, part: Part, word: Word, place: Place) -> list[Word]:
    """An unquoted argument after `~` and wildcards."""
    world, text = reader.world, sketch_of(word)
    if text[:1] == "~" and text[1:2] in ("", "/", "\\"):
        text = spelled(world.home, world) + text[1:]
        word = word_from(text)
    pattern = text.replace("\\", "/")
    if not globs.has_wildcard(pattern) or world.is_network(text):
        return [word]
    part.globs = [*part.globs, pattern]
    if is_unbounded(word) or not (place.cwd or text[0] == "/"):
        return [joined(word, SPLIT)]
    if re.match(_ON_A_DRIVE, pattern):
        return [word, ANY_WORDS]
    names = matches(reader, part, world.portable(pattern), place)
    if ".." in pattern.split("/") and place.pwd:  # PowerShell resolves `..` in the text, before any link.
        known = {join(place.pwd, name) for name in names}
        others = matches(reader, part, join(place.pwd, world.portable(pattern)), place)
        names = names + [spelled(name, world) for name in others if name not in known]
    found = [word_from(name) for name in names]
    # We find more than PowerShell does, and in another order. So the text itself may arrive, or only the names.
    return [word, *found] if not found or reader.takes_other_version() else found
