"""Native programs: their arguments as they arrive, and the code that `pwsh` and `cmd` are handed."""

from __future__ import annotations

import re

from sekisho.analysis.powershell.files import forbid_system_folders
from sekisho.analysis.powershell.names import ALIASES
from sekisho.analysis.powershell.paths import locate, matches, spelled
from sekisho.disk import globs
from sekisho.disk.world import join
from sekisho.effects.codes import Code
from sekisho.effects.files import READ, REMOVE, WRITE
from sekisho.effects.parts import FORBIDDEN, NEEDS_BARE_RULE, NO_WEIGHT, Part
from sekisho.programs.catalogue import family
from sekisho.programs.run import Run
from sekisho.syntax.sketch import ENV, MARKERS, SPLIT, TEXT, fill, is_bounded
from sekisho.syntax.words import word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.powershell.invoke import Argument, Call
    from sekisho.analysis.powershell.reader import Reader
    from sekisho.analysis.powershell.values import Value
    from sekisho.analysis.search.state import State

# Windows has programs of its own under these names, which the program table does not describe.
_NAMESAKES = ("find", "tree", "timeout", "expand", "more", "hostname", "whoami")
_NEVER_BATCH = "git gh rg node python py dotnet cargo go docker kubectl curl cmd pwsh powershell uv java".split()
_ON_A_DRIVE = r"(?i)temp:|\.:|(?:[\w.]+/)?filesystem::"  # PowerShell follows these in a wildcard, even for a program
_CMD_REMOVERS = ("rd", "rmdir", "del", "erase")
_CMD_BUILTINS = ("type", "copy", "move", "ren", "dir", "md", "mkdir", "cd", "chdir", "pushd")
_HOST_OPTIONS = """configurationname custompipename executionpolicy ep inputformat if outputformat of psconsolefile
    settingsfile version windowstyle workingdirectory wd""".split()


def run(call: Call) -> list[Part]:
    """A part for each place, and for each way in which versions of PowerShell pass the arguments."""
    reader, name = call.reader, call.name
    if reader.world.windows:
        name = name.lower().rstrip(". ") or name
        stem = name.removesuffix(".exe")
        name = stem + ".exe" if stem in _NAMESAKES else name if stem in ALIASES else stem
    parts = []
    for place in reader.places:
        part = call.part([name], place)
        part.argv += map(word_from, _arguments(call, part, place))
        readings = [part]
        if reader.world.windows:
            # Windows PowerShell joins the arguments without escaping them, and the program splits them again.
            line = _joined(part.sketch[1:])
            if (words := split_arguments(line)) != [word for word in part.sketch[1:] if word] or "" in part.argv:
                readings.append(call.part([name, *words], place))
            syntax = re.search(r"[&|<>\r\n]", re.sub(r'"[^"\r\n]*"', "", line)) or re.search(r"%\w+%", line)
            if family(name) not in _NEVER_BATCH and not call.name.lower().endswith((".exe", ".ps1")):
                if syntax or not is_bounded(line):
                    part.object(Code.BATCH_ARGUMENT, syntax[0] if syntax else TEXT, weight=NEEDS_BARE_RULE)
                elif "^" in line:
                    readings.append(call.part([name, *split_arguments(line.replace("^", ""))], place))
            elif not is_bounded(line):
                part.argv[1:] = [
                    word_from(word if is_bounded(word) or SPLIT in word else word + SPLIT) for word in part.sketch[1:]
                ]
        for reading in readings:
            if reader.world.windows and (remote := next(filter(reader.world.is_network, reading.sketch), None)):
                reading.object(Code.NETWORK_PATH, remote)
            Run(reader, reading, place.process).apply()
            reading.mentions = [word.replace("\\", "/") for word in reading.mentions]
            look_inside(reader, reading, call.piped)
        parts += readings
    return parts


def _joined(words: list[str]) -> str:
    """A word is put in quotes if it has a blank outside quotes of its own."""
    return " ".join(f'"{word}"' if re.search(r"\s", "".join(word.split('"')[::2])) else word for word in words)


def _arguments(call: Call, part: Part, place: State) -> list[str]:
    reader = call.reader
    words: list[str] = []
    for argument in call.arguments:
        values = argument.value.words if argument.value else []
        if argument.kind == "verbatim":
            values = split_arguments(re.sub(r"%[^%\s]+%", ENV + SPLIT, values[0]))
        elif not argument.is_quoted:
            # `a,b` arrives as one argument or as two, by version and spacing.
            if argument.kind == "list" and reader.guess("", "joined"):
                values = [",".join(values)]
            values = [word for value in values for word in _expanded(reader, part, value, place)]
        words += _with_name(reader, part, argument, values) if argument.name else values
    if part.globs:
        part.written = [call.name, *(one.head + (one.value.text if one.value else "") for one in call.arguments)]
        part.uses_variables = not all(
            one.kind in ("word", "string") and not (one.name and one.value) for one in call.arguments
        )
    return words


def _with_name(reader: Reader, part: Part, argument: Argument, values: list[str]) -> list[str]:
    """A program gets a parameter as it is written, though Windows may turn a long dash into a hyphen on the way."""
    name = "-" + argument.name + ":" * bool(argument.value)
    written = argument.head[: len(name)]
    name = name if written == name else reader.guess(name, written)
    if argument.value and len(values) != 1 and argument.kind != "list":
        part.object(Code.UNKNOWN_ARGUMENT, weight=NEEDS_BARE_RULE)  # versions differ in how often the name is repeated
    return [name + value for value in values] if values and argument.head == written else [name, *values]


def _expanded(reader: Reader, part: Part, value: str, place: State) -> list[str]:
    """An unquoted argument after `~` and wildcards."""
    world = reader.world
    if value[:1] == "~" and value[1:2] in ("", "/", "\\"):
        value = spelled(world.home, world) + value[1:]
    pattern = value.replace("\\", "/")
    if not globs.has_wildcard(pattern) or world.is_network(value):
        return [value]
    part.globs = [*part.globs, pattern]
    if not is_bounded(value) or not (place.cwd or value[0] == "/"):
        return [value + SPLIT]
    if re.match(_ON_A_DRIVE, pattern):
        return [value, TEXT + SPLIT]
    found = matches(reader, part, world.portable(pattern), place)
    if ".." in pattern.split("/") and place.pwd:  # PowerShell resolves `..` in the text, before any link
        known = {join(place.pwd, name) for name in found}
        others = matches(reader, part, join(place.pwd, world.portable(pattern)), place)
        found += [spelled(name, world) for name in others if name not in known]
    # We find more than PowerShell does, and in another order. The text itself may arrive, or any name after the first.
    return [value, *found] if not found or reader.guess("as well", "") else found


def split_arguments(line: str) -> list[str]:
    """A Windows command line, split as programs split it."""

    def unquoted(mark: re.Match[str]) -> str:
        return mark[0] if not mark[2] else "\\" * (len(mark[1]) // 2) + '"' * (len(mark[1]) % 2)

    escaped = r'(?:\\\\)++(?=")|(?:\\\\)*+\\"|\\++'
    words = re.findall(rf'(?:{escaped}|[^\s"\\]|"(?:{escaped}|[^"\\])*+"?)++', line)
    return [re.sub(r'(\\++|(?="))("?)', unquoted, word) for word in words]


def look_inside(reader: Reader, part: Part, piped: Value | None) -> None:
    """Show deny rules what a new PowerShell or cmd.exe is told to run."""
    name, places, stack = family(part.sketch[0]), reader.places, reader.stack
    if name not in ("pwsh", "powershell", "cmd"):
        return
    words = list(part.written or part.sketch)[1:]
    reader.spend(len(words))  # each level of `cmd /c cmd /c ...` reads them all again
    fed = "\n".join(piped.items) if piped else ""
    if name == "cmd":
        line = _joined(words)
        switch = re.search(r"(?i)/[ckr]", line)
        _cmd(reader, part, line[switch.end() :].strip() if switch else fed)
    elif (text := _powershell_code(words, fed)).strip(MARKERS):
        reader.code(part, text)
    reader.places, reader.stack = places, stack


def _powershell_code(words: list[str], fed: str) -> str:
    index = 0
    while index < len(words) and re.match(r"[-/–—―]{1,2}[A-Za-z]+$", words[index]):
        option = words[index].lstrip("-/–—―").lower()
        index += 1
        if "command".startswith(option) or option in ("cwa", "commandwithargs"):
            break
        if "file".startswith(option):
            return fed if words[index:] == ["-"] else ""
        if option == "ec" or "encodedcommand".startswith(option):
            import binascii

            try:
                return binascii.a2b_base64("".join(words[index : index + 1])).decode("utf-16-le", "replace")
            except ValueError:
                return ""
        index += option != "i" and any(name.startswith(option) for name in _HOST_OPTIONS)
    return fed if words[index:] in ([], ["-"]) else " ".join(words[index:])


def _cmd(reader: Reader, parent: Part, line: str) -> None:
    if line[:1] == '"' and (line.count('"') != 2 or not re.match(r'(?i)"[^"&|]*\.(?:exe|bat|cmd)"', line)):
        line = "".join(line[1:].rsplit('"', 1))  # cmd.exe drops the outer quotes
    home = spelled(reader.world.home, reader.world)
    line = re.sub(r"%(\w+)%", lambda found: home if found[1].upper() == "USERPROFILE" else TEXT, line)
    for command in re.findall(r'(?:"[^"]*+"?|\^.|>&|[^&|()\r\n"])++', line):
        words = []
        for arrow, word in re.findall(r'(?:[0-9]?(>>?|<)\s*+)?((?:"[^"]*+"?|\^.|[^\s"<>])++)', command):
            word = re.sub(r"\^(.)", r"\1", word).replace('"', "")
            if not arrow:
                words.append(word)
            elif word[:1] != "&" and word.lower() != "nul":
                locate(reader, parent, READ if arrow == "<" else WRITE, word, reader.places[0])
        if words := _without_prefixes(words):
            _cmd_command(reader, parent, words)


def _without_prefixes(words: list[str]) -> list[str]:
    """The command after `@`, `call`, `start`, a condition, or the `do` of a loop."""
    at = 0
    while at < len(words):
        word = words[at].lstrip("@").lower()
        if word in ("exist", "defined", "errorlevel") and at:
            at += 2
        elif word in ("", "call", "start", "do", "else", "if") or (
            at and (word == "not" or word[0] == "/" or "==" in word)
        ):
            at += 1
        else:
            name, *switches = re.split(r"(?=/)", word) if re.match(r"\w+(?:/\w)+$", word) else [word]
            return [name, *switches, *words[at + 1 :]]
    return []


def _cmd_command(reader: Reader, parent: Part, words: list[str]) -> None:
    name, switches = words[0], {word.lower() for word in words[1:] if re.fullmatch(r"(?:/[A-Za-z](?::\S*)?)+", word)}
    operands = [word for word in words[1:] if word.lower() not in switches]
    if name in _CMD_BUILTINS:
        reader.started_by(parent, [name, *operands], as_cmdlet=True)
    elif name not in _CMD_REMOVERS:
        reader.started_by(parent, words)
    checks = reader.world.environ.get("CLAUDE_CODE_DISABLE_POWERSHELL_CMD_RM_DENY") != "1"
    flags = ["-Recurse"] * ("/s" in "".join(switches)) + ["-Force"] * bool(re.search("/[qf]", "".join(switches)))
    for operand in operands if name in _CMD_REMOVERS else ():
        for part in reader.started_by(parent, ["Remove-Item", *flags, operand], as_cmdlet=True):
            # Here a final wildcard stands for its folder, and a variable after literal text may be empty.
            part.objections = [one for one in part.objections if one.weight is not FORBIDDEN]
            part.weight = max((one.weight for one in part.objections), default=NO_WEIGHT)
            folder = re.sub(r"(?<![^\\/])\*(?:\.\*)?$", ".", operand if operand[0] in MARKERS else fill(operand, ""))
            probe = Part([], part.span, part.cwd)
            if checks:
                found = [file for place in reader.places for file in locate(reader, probe, REMOVE, folder, place)]
                forbid_system_folders(part, found, reader.world)
