"""Variables: which ones have a value that can be relied on, and which assignments change what commands do."""

from __future__ import annotations

import re

from sekisho.analysis.powershell import evaluate
from sekisho.analysis.powershell.paths import locate, spelled
from sekisho.analysis.powershell.values import ANY_TEXT, ANYTHING, EXACT, OBJECTS, STRINGS, Value, exactly
from sekisho.effects.codes import Code
from sekisho.effects.files import READ, WRITE
from sekisho.effects.parts import NEEDS_BARE_RULE, READ_ONLY
from sekisho.effects.variables import is_harmless, is_influential
from sekisho.syntax.sketch import ENV, is_bounded
from sekisho.syntax.words import word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.powershell.reader import Reader
    from sekisho.effects.files import Access
    from sekisho.syntax.powershell import Node

# Variables that PowerShell itself sets or obeys.
_SPECIAL = (
    r"ps\w*|\w+preference|maximum\w+|log\w+event|is(?:windows|linux|macos|coreclr)|_|[$?^]|args|consolefilename|error"
    r"|enabledexperimentalfeatures|errorview|event\w*|executioncontext|false|foreach|formatenumerationlimit|home|host"
    r"|input|lastexitcode|matches|myinvocation|nestedpromptlevel|null|ofs|outputencoding|pid|profile|pwd|sender"
    r"|shellid|stacktrace|switch|this|transcript|true"
)
_USES_UTF8 = (
    r"(?ai)(?:(?:\$OutputEncoding|\[(?:System\.)?Console\]::(?:Out|In)putEncoding) *= *)+"
    r"\[(?:System\.)?Text\.(?:Encoding\]::UTF8|UTF8Encoding\]::new\((?:\$false)?\))"
)
_FREE_TO_SET = ("null", "erroractionpreference", "progresspreference", "warningpreference", "verbosepreference")
_PUBLIC = "? lastexitcode pid psversiontable psedition iswindows islinux ismacos matches profile pshome".split()
_PUBLIC_ENVIRONMENT = """PATH PATHEXT TEMP TMP TMPDIR OS USERNAME USER COMPUTERNAME APPDATA LOCALAPPDATA PROGRAMFILES
    PROGRAMDATA SYSTEMROOT SYSTEMDRIVE WINDIR PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS""".split()


def _split(name: str) -> tuple[str, str]:
    """The drive and the name, in lower case. A scope is no drive."""
    drive, colon, rest = re.sub(r"^(?:global|script|local|private|using|variable):", "", name.lower()).partition(":")
    return (drive, rest) if colon else ("", drive)


def _is_plain(name: str) -> bool:
    """Whether all who spell a name so mean one variable: it has no scope, nor letters that .NET may fold otherwise."""
    return ":" not in name and all(letter.isascii() or letter.lower() == letter.upper() for letter in name)


def _targets(node: Node) -> list[Node]:
    """The variables that this node itself changes."""
    if node.kind == "assign" or (node.kind, node.text) == ("control", "foreach"):
        changed = node.children[:1]
    elif node.kind == "operation" and any(one.kind == "operator" and one.text in ("++", "--") for one in node.children):
        changed = node.children
    else:
        return []
    return [one for target in changed for one in target.walk() if one.kind == "variable"]


class Variables:
    def __init__(self) -> None:
        self.sure: dict[tuple[str, str], Value] = {}
        self.likely: dict[tuple[str, str], Value] = {}
        self.writes: dict[tuple[str, str], int] = {}
        self.unstable: set[tuple[str, str]] = set()  # changed somewhere other than in a top-level assignment
        self.typed: set[tuple[str, str]] = set()  # may have a type, which converts what is assigned later

    def survey(self, tree: Node, top: bool) -> None:
        for statement in tree.children:
            for node in statement.walk():
                for target in _targets(node):
                    key = _split(target.text)
                    self.writes[key] = self.writes.get(key, 0) + 1
                    if not (top and node is statement and node.kind == "assign"):
                        self.unstable.add(key)
                        self.sure.pop(key, None)

    def forget(self, name: str) -> None:
        self.sure.pop(_split(name), None)


def read(reader: Reader, node: Node) -> Value:
    key = drive, name = _split(node.text)
    known, world = reader.variables, reader.world
    is_plain = _is_plain(node.text)
    sure = known.sure.get(key) if is_plain else None
    if key in known.likely and sure is not known.likely[key] and reader.guess("likely", ""):
        return known.likely[key]
    if sure:
        return sure
    if drive == "env":
        return _environment(reader, name.upper(), key in known.writes)
    if drive:
        _through_a_drive(reader, node, READ)
        return ANYTHING
    if name in ("_", "psitem") and is_plain:
        return reader.item
    if name in ("true", "false", "null"):
        return exactly(*[name.title()] * (name != "null"))
    if name == "home":
        return exactly(spelled(world.home, world))
    if name == "pwd":
        return location(reader)
    if name in _PUBLIC or (key in known.writes and not re.fullmatch(_SPECIAL, name)):
        return ANY_TEXT if name in ("?", "lastexitcode", "pid") else ANYTHING
    return Value(OBJECTS, [ENV])


def location(reader: Reader) -> Value:
    here = reader.places[0].pwd
    return exactly(spelled(here, reader.world)) if here and len(reader.places) == 1 else ANY_TEXT


def _environment(reader: Reader, name: str, is_changed: bool) -> Value:
    world = reader.world
    if name in ("HOME", "USERPROFILE"):
        home = spelled(world.home, world)
        is_sure = name in world.environ and world.portable(world.environ[name]).rstrip("/") == world.home
        return exactly(home if is_sure and not is_changed else reader.guess(home, ANY_TEXT.text))
    if name in _PUBLIC_ENVIRONMENT or is_harmless(name):
        likely = world.environ.get(name) or {"SYSTEMDRIVE": "C:", "SYSTEMROOT": "C:/Windows"}.get(name)
        return exactly(reader.guess(likely, ANY_TEXT.text)) if likely else ANY_TEXT
    return Value(STRINGS, [ENV])


def _through_a_drive(reader: Reader, node: Node, access: Access) -> None:
    """`${C:\\x}` is the content of a file, and `$function:x` the body of a function."""
    part = reader.objection(node, Code.PROVIDER)
    for place in reader.places:
        locate(reader, part, access, node.text, place)
        if node.text[1:2] == ":" and node.text[2:3] not in "\\/":
            locate(reader, part, access, node.text[2:], place)


def assign(reader: Reader, node: Node) -> None:
    target, source = node.children
    if re.fullmatch(_USES_UTF8, reader.text[node.start : node.end]):
        return
    first = len(reader.parts)
    value = reader.inner([source])
    if target.kind == "variable":
        _set(reader, node, target, value if node.text == "=" else ANYTHING, first)
        return
    evaluate.value(reader, target)
    change(reader, node, target.children if target.kind == "operation" else [target])


def change(reader: Reader, node: Node, targets: list[Node]) -> None:
    """Variables get a value that is not known. Setting a property can do anything, such as make a file writable."""
    for target in targets:
        if target.kind == "variable":
            reader.variables.unstable.add(_split(target.text))
            reader.variables.typed.add(_split(target.text))
            _set(reader, node, target, ANYTHING, len(reader.parts))
        elif target.kind not in ("operator", "type", "number"):
            reader.objection(node, Code.ASSIGNMENT, reader.text[target.start : target.end])
            reader.variables.sure.clear()
            if any(re.fullmatch(_SPECIAL, one.text.lower()) for one in target.walk() if one.kind == "variable"):
                reader.taint(reader.text[target.start : target.end])


def iterate(reader: Reader, variable: Node, body: Node, value: Value) -> None:
    """Set the variable of a foreach loop for one turn."""
    key, known = _split(variable.text), reader.variables
    _set(reader, variable, variable, value, len(reader.parts))
    nodes = body.walk()
    reader.spend(len(nodes) // 16)
    steady = not any(_split(target.text) == key for node in nodes for target in _targets(node))
    is_alone = known.writes.get(key) == 1 or not (reader.looping or key in known.typed)
    if steady and is_alone and key in known.likely and _is_plain(variable.text):
        known.sure[key] = value


def _set(reader: Reader, node: Node, variable: Node, value: Value, first: int) -> None:
    key = drive, name = _split(variable.text)
    known = reader.variables
    known.sure.pop(key, None)
    if drive == "env":
        _export(reader, node, variable, value, first)
    elif drive:
        _through_a_drive(reader, variable, WRITE)
    elif re.fullmatch(_SPECIAL, name):
        if name not in _FREE_TO_SET:
            reader.objection(node, Code.ASSIGNMENT, "$" + variable.text)
            reader.taint("$" + variable.text)
    else:
        is_first = key not in known.likely
        known.likely[key] = value
        if value.kind != EXACT or not all(map(is_bounded, value.items)):
            # Working it out may fail, which leaves the variable as it was.
            value = value.some() if is_first else ANYTHING
        if not _is_plain(variable.text):
            known.unstable.add(key)
        elif key not in known.unstable:
            known.sure[key] = value
        elif known.writes.get(key) == 1:
            known.sure[key] = value.some()


def _export(reader: Reader, node: Node, variable: Node, value: Value, first: int) -> None:
    name = variable.text.partition(":")[2]
    name = name.upper() if reader.world.windows else name
    reader.variables.likely[_split(variable.text)] = value
    sources = reader.parts[first:]
    part = reader.add(
        ["$env:" + name, "=", word_from(value.text)], reader.span(node.start, node.end), reader.places[0].cwd
    )
    part.source, part.sources = reader.text[node.start : node.end], sources
    part.vouch(READ_ONLY)
    if not is_harmless(name):
        part.object(Code.ASSIGNMENT, name)
        if reader.looping:
            part.object(Code.IN_LOOP, name, weight=NEEDS_BARE_RULE)
        if is_influential(name.upper(), reader.world.environ) or name.upper() in ("PATHEXT", "COMSPEC"):
            reader.taint(name)
