"""Expressions. Only listed types and methods pass: .NET can do anything, and even a cast can create a file."""

from __future__ import annotations

from sekisho.analysis.powershell import variables
from sekisho.analysis.powershell.values import ANY_TEXT, ANYTHING, EXACT, FILES, SOME, Value, array, exactly
from sekisho.effects.codes import Code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.powershell.reader import Reader
    from sekisho.syntax.powershell import Node

_TYPES = frozenset(
    """array bool byte char datetime decimal double float guid hashtable int int32 int64 long math ordered
    pscustomobject regex string timespan version void""".split()
)
_METHODS = frozenset(
    """abs adddays addhours addminutes addseconds ceiling contains containskey endswith equals escape floor
    getenumerator indexof ismatch isnullorempty isnullorwhitespace join lastindexof match matches max min newguid
    padleft padright round split startswith substring tolower tolowerinvariant tostring toupper toupperinvariant trim
    trimend trimstart""".split()
)


def shown(reader: Reader, node: Node) -> Value:
    """The value of an expression that may be printed, if only in an error message."""
    found = value(reader, node)
    if not found.is_secret:
        return found
    reader.objection(node, Code.ENVIRONMENT)
    return ANY_TEXT if found.is_text else ANYTHING


def value(reader: Reader, node: Node, blocks: Value | None = None) -> Value:
    """`blocks` is what `$_` holds, where script blocks are known to run at once and not be kept."""
    kind, children = node.kind, node.children
    if kind in ("word", "string"):
        return exactly(node.text)
    if kind == "number":
        return exactly(node.text) if node.text.isdigit() and str(int(node.text[:18])) == node.text else ANY_TEXT
    if kind == "variable":
        return variables.read(reader, node)
    if kind == "expand":
        return _sized(reader, exactly("".join(value(reader, child).text for child in children)))
    if kind == "list":
        return _sized(reader, array([value(reader, child, blocks) for child in children]))
    if kind == "paren":
        return reader.inner(children)
    if kind == "operation":
        return _sized(reader, _operation(reader, node))
    if kind == "access":
        return _access(reader, node)
    if kind == "script":
        if blocks:
            return reader.inner(children, looping=True, item=blocks).some()
        reader.objection(node, Code.STORED_CODE)
        reader.deferred(children)
    elif kind == "hash":
        _hash(reader, node, blocks)
    elif kind != "type" or not _is_plain(node):
        reader.objection(node, Code.DOTNET if kind == "type" else Code.UNKNOWN_ARGUMENT)
    return ANYTHING


def _sized(reader: Reader, found: Value) -> Value:
    """A value can double with each assignment, so its size is paid for."""
    reader.spend((len(found.items) + len(found.listings)) // 4 + sum(map(len, found.items)) // 256)
    return found


def _is_plain(type_node: Node) -> bool:
    return type_node.text.lower().removeprefix("system.").removesuffix("[]") in _TYPES


def _hash(reader: Reader, node: Node, blocks: Value | None) -> None:
    for key, statement in zip(node.children[::2], node.children[1::2], strict=True):
        shown(reader, key)
        stages = statement.children if statement.kind == "pipeline" else []
        inside = stages[0].children if len(stages) == 1 and stages[0].kind == "output" else []
        if blocks and [one.kind for one in inside] == ["script"]:
            value(reader, inside[0], blocks)  # a calculated property
        else:
            reader.inner([statement])


def _operation(reader: Reader, node: Node) -> Value:
    items = node.children
    operators = {item.text for item in items if item.kind == "operator"}
    values = []
    for index, item in enumerate(items):
        if item.kind != "operator":
            values.append(shown(reader, item))
            if item.kind == "type" and "pscustomobject" in item.text.lower() and not _is_harmless_object(items, index):
                reader.objection(node, Code.DOTNET, f"[{item.text}]")
        elif item.text == "-as" and (items[index + 1].kind != "type" or index + 2 < len(items)):
            reader.objection(node, Code.DOTNET, "-as")
    if not operators.isdisjoint(("++", "--")):
        variables.change(reader, node, items)
    if len(items) == 2 * len(values) - 1:
        if operators == {","}:
            return array(values)
        if operators == {"+"} and items[0].kind in ("string", "expand"):
            return exactly("".join(one.text for one in values))
        if operators == {"+"} and all(one.kind == EXACT for one in values):
            return _likely(reader, "".join(one.text for one in values))  # the first may be a number or an array
    return ANY_TEXT if all(one.is_text for one in values) else ANYTHING


def _is_harmless_object(items: list[Node], index: int) -> bool:
    """A PSTypeName key gives a custom object the properties of that .NET type, some of which run code."""
    if index + 1 < len(items) and items[index + 1].kind == "hash":
        keys = items[index + 1].children[::2]
        return all(key.kind in ("word", "string") and key.text.lower() != "pstypename" for key in keys)
    is_last = index + 1 == len(items) or items[index + 1].text in ("-and", "-or")
    return is_last and items[index - 1].text in ("-is", "-isnot")


def _likely(reader: Reader, text: str) -> Value:
    return exactly(text) if reader.guess("likely", "") else ANY_TEXT


def _access(reader: Reader, node: Node) -> Value:
    base = node.children[0]
    found = shown(reader, base)
    for index, step in enumerate(node.children[1:]):
        if step.kind == "index":
            for child in step.children:
                shown(reader, child)
            found = found if found.kind == FILES else ANY_TEXT if found.is_text else ANYTHING
            continue
        name_node, *arguments = step.children
        shown(reader, name_node)
        name = name_node.text.lower() if name_node.kind in ("word", "string") else ""
        is_sure = step.text == "." or (index == 0 and base.kind == "type")
        if step.kind == "member" and is_sure:
            found = _property(found, name, base)
        elif is_sure and name in ("where", "foreach") and [one.kind for one in arguments] == ["script"]:
            value(reader, arguments[0], found.some())
            found = found.some() if name == "where" else ANYTHING
        else:
            texts = [shown(reader, argument) for argument in arguments]
            # A file object has a Replace method too.
            if not is_sure or not (name in _METHODS or (name == "replace" and found.is_text)):
                part = reader.objection(node, Code.DOTNET, reader.text[step.start : name_node.end])
                part.cwd = reader.places[0].cwd
                part.mentions = [item.replace("\\", "/") for one in texts if one.kind == EXACT for item in one.items]
                reader.variables.sure.clear()
                if name == "create" and base.text.lower().endswith("scriptblock") and texts:
                    reader.code(part, texts[0].text)
            found = ANY_TEXT if found.is_text else ANYTHING
    return found


def _property(owner: Value, name: str, base: Node) -> Value:
    if owner.kind == FILES and name in ("fullname", "pspath"):
        return Value(SOME, (), owner.listings)
    if (base.kind, base.text.lower(), name) == ("variable", "pwd", "path") and owner.kind == EXACT:
        return owner
    is_known = owner.kind == FILES or owner.is_text
    return ANY_TEXT if is_known and name in ("name", "basename", "extension", "length", "count", "line") else ANYTHING
