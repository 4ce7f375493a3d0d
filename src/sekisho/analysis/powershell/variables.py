"""Reading and setting variables.

What must hold: a variable that the line has not surely set is unknown, and may be a secret unless it is listed here.
Setting one that PowerShell or a program obeys is an objection to every later command.
"""

from __future__ import annotations

import re

from sekisho.analysis.powershell.paths import locate, spelled
from sekisho.analysis.powershell.scope import changed_by, key_of
from sekisho.analysis.powershell.values import ANY_STRINGS, ANYTHING, EXACT, OBJECTS, STRINGS, Value, exactly
from sekisho.effects.codes import Code
from sekisho.effects.files import READ, WRITE
from sekisho.effects.parts import NEEDS_BARE_RULE, READ_ONLY
from sekisho.effects.variables import is_harmless, is_influential
from sekisho.syntax.words import ANY_TEXT, FROM_ENVIRONMENT, is_unbounded, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.powershell.reader import Reader
    from sekisho.analysis.powershell.scope import Scope
    from sekisho.effects.files import Access
    from sekisho.effects.parts import Part
    from sekisho.syntax.powershell import Node

# PowerShell itself sets or obeys these.
_SPECIAL = (
    r"ps\w*|\w+preference|maximum\w+|log\w+event|is(?:windows|linux|macos|coreclr)|_|[$?^]|args|consolefilename|error"
    r"|enabledexperimentalfeatures|errorview|event\w*|executioncontext|false|foreach|formatenumerationlimit|home|host"
    r"|input|lastexitcode|matches|myinvocation|nestedpromptlevel|null|ofs|outputencoding|pid|profile|pwd|sender"
    r"|shellid|stacktrace|switch|this|transcript|true"
)
_FREE_TO_SET = ("null", "erroractionpreference", "progresspreference", "warningpreference", "verbosepreference")
# These hold no secret.
_AUTOMATIC = {
    "true": exactly("True"),
    "false": exactly("False"),
    "null": exactly(),
    **dict.fromkeys("? lastexitcode pid".split(), ANY_STRINGS),
    **dict.fromkeys("psversiontable psedition iswindows islinux ismacos matches profile pshome".split(), ANYTHING),
}
_PUBLIC_ENVIRONMENT = """PATH PATHEXT TEMP TMP TMPDIR OS USERNAME USER COMPUTERNAME APPDATA LOCALAPPDATA PROGRAMFILES
    PROGRAMDATA SYSTEMROOT SYSTEMDRIVE WINDIR PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS""".split()
_USUAL_ENVIRONMENT = {"SYSTEMDRIVE": "C:", "SYSTEMROOT": "C:/Windows"}


def _is_special(name: str) -> bool:
    return bool(re.fullmatch(_SPECIAL, name))


def _is_plain(name: str) -> bool:
    """Whether all who spell a name so mean one variable: it has no scope, nor letters that .NET may fold otherwise."""
    return ":" not in name and all(letter.isascii() or letter.lower() == letter.upper() for letter in name)


def read(reader: Reader, node: Node) -> Value:
    key = drive, name = key_of(node.text)
    scope, is_plain = reader.variables, _is_plain(node.text)
    sure = scope.sure.get(key) if is_plain else None
    if key in scope.likely and sure is not scope.likely[key] and reader.dares():
        return scope.likely[key]
    if sure:
        return sure
    if drive == "env":
        return _environment(reader, name.upper(), is_changed=key in scope.writes)
    if drive:
        _through_a_drive(reader, node, READ)
        return ANYTHING
    if name in ("_", "psitem") and is_plain:
        return reader.item
    if name == "home":
        return exactly(spelled(reader.world.home, reader.world))
    if name == "pwd":
        return location(reader)
    if key in scope.writes and not _is_special(name):
        return ANYTHING
    return _AUTOMATIC.get(name) or Value(OBJECTS, [FROM_ENVIRONMENT])


def location(reader: Reader) -> Value:
    here = reader.places[0].pwd
    return exactly(word_from(spelled(here, reader.world))) if here and len(reader.places) == 1 else ANY_STRINGS


def _environment(reader: Reader, name: str, is_changed: bool) -> Value:
    world = reader.world
    if name in ("HOME", "USERPROFILE"):
        is_home = name in world.environ and world.portable(world.environ[name]).rstrip("/") == world.home
        is_taken = (is_home and not is_changed) or reader.dares()
        return exactly(spelled(world.home, world) if is_taken else ANY_TEXT)
    if name not in _PUBLIC_ENVIRONMENT and not is_harmless(name):
        return Value(STRINGS, [FROM_ENVIRONMENT])
    likely = world.environ.get(name) or _USUAL_ENVIRONMENT.get(name)
    if not likely:
        return ANY_STRINGS
    return exactly(likely if reader.dares() else ANY_TEXT)


def _through_a_drive(reader: Reader, node: Node, access: Access) -> None:
    """`${C:\\x}` is the content of a file, and `$function:x` the body of a function."""
    part = reader.cannot_follow(node, Code.PROVIDER)
    for place in reader.places:
        locate(reader, part, access, word_from(node.text), place)
        if node.text[1:2] == ":" and node.text[2:3] not in "\\/":
            locate(reader, part, access, word_from(node.text[2:]), place)


def change(reader: Reader, node: Node, targets: list[Node]) -> None:
    """The targets get a value that is not known. Setting a property can do anything, such as make a file writable."""
    for target in targets:
        if target.kind == "variable":
            reader.variables.unstable.add(key_of(target.text))
            reader.variables.typed.add(key_of(target.text))
            assign(reader, node, target, ANYTHING)
        elif target.kind not in ("operator", "type", "number"):
            reader.cannot_follow(node, Code.ASSIGNMENT, reader.source(target))
            reader.variables.forget_all()
            if any(_is_special(one.text.lower()) for one in target.walk() if one.kind == "variable"):
                reader.taint(reader.source(target))


def iterate(reader: Reader, variable: Node, body: Node, value: Value) -> None:
    """Set the variable of a foreach loop for one turn."""
    key, scope = key_of(variable.text), reader.variables
    assign(reader, variable, variable, value)
    nodes = body.walk()
    reader.spend(len(nodes) // 16)
    is_steady = not any(key in changed_by(node) for node in nodes)
    has_one_writer = scope.writes.get(key) == 1 or not (reader.looping or key in scope.typed)
    if is_steady and has_one_writer and key in scope.likely and _is_plain(variable.text):
        scope.sure[key] = value


def assign(reader: Reader, node: Node, variable: Node, value: Value, sources: Sequence[Part] = ()) -> None:
    """The statement `node` gives `variable` a value, which the commands in `sources` went into."""
    drive, name = key_of(variable.text)
    reader.variables.forget(variable.text)
    if drive == "env":
        _export(reader, node, variable, value, sources)
    elif drive:
        _through_a_drive(reader, variable, WRITE)
    elif not _is_special(name):
        _remember(reader.variables, variable.text, value)
    elif name not in _FREE_TO_SET:
        reader.cannot_follow(node, Code.ASSIGNMENT, "$" + variable.text)
        reader.taint("$" + variable.text)


def _remember(scope: Scope, name: str, value: Value) -> None:
    key = key_of(name)
    is_first = key not in scope.likely
    scope.likely[key] = value
    if value.shape is not EXACT or any(map(is_unbounded, value.items)):
        # Working it out may fail, which leaves the variable as it was.
        value = value.some() if is_first else ANYTHING
    if not _is_plain(name):
        scope.unstable.add(key)
    elif key not in scope.unstable:
        scope.sure[key] = value
    elif scope.writes.get(key) == 1:
        scope.sure[key] = value.some()


def _export(reader: Reader, node: Node, variable: Node, value: Value, sources: Sequence[Part]) -> None:
    name = variable.text.partition(":")[2]
    name = name.upper() if reader.world.windows else name
    reader.variables.likely[key_of(variable.text)] = value
    part = reader.add(["$env:" + name, "=", value.text], reader.span(node.start, node.end), reader.places[0].cwd)
    part.source, part.sources = reader.source(node), sources
    if is_harmless(name):
        part.vouch(READ_ONLY)
        return
    part.object(Code.ASSIGNMENT, name)
    if reader.looping:
        part.object(Code.IN_LOOP, name, NEEDS_BARE_RULE)
    if is_influential(name.upper(), reader.world.environ) or name.upper() in ("PATHEXT", "COMSPEC"):
        reader.taint(name)
