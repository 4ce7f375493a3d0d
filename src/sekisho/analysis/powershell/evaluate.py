"""Expressions and assignments.

What must hold: only the listed types and methods are followed. .NET can do anything, and even a cast can create a file.
"""

from __future__ import annotations

import re

from sekisho.analysis.powershell import variables
from sekisho.analysis.powershell.values import ANY_STRINGS, ANYTHING, EXACT, FILES, SOME, Value, array, exactly
from sekisho.effects.codes import Code
from sekisho.syntax.words import joined, sketches_of, word_from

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
_TEXT_PROPERTIES = ("name", "basename", "extension", "length", "count", "line")
# Agents often start a line with this, and it only changes how output is encoded.
_USES_UTF8 = (
    r"(?ai)(?:(?:\$OutputEncoding|\[(?:System\.)?Console\]::(?:Out|In)putEncoding) *= *)+"
    r"\[(?:System\.)?Text\.(?:Encoding\]::UTF8|UTF8Encoding\]::new\((?:\$false)?\))"
)


def assign(reader: Reader, node: Node) -> None:
    target, source = node.children
    if re.fullmatch(_USES_UTF8, reader.source(node)):
        return
    first = len(reader.parts)
    assigned = reader.inner([source])
    if target.kind == "variable":
        variables.assign(reader, node, target, assigned if node.text == "=" else ANYTHING, reader.parts[first:])
        return
    value(reader, target)
    variables.change(reader, node, target.children if target.kind == "operation" else [target])


def shown(reader: Reader, node: Node) -> Value:
    """The value of an expression that may be printed, if only in an error message."""
    found = value(reader, node)
    if not found.may_be_secret:
        return found
    reader.cannot_follow(node, Code.ENVIRONMENT)
    return found.unknown()


def value(reader: Reader, node: Node, item: Value | None = None) -> Value:
    """`item` is what `$_` holds, where script blocks are known to run at once and not be kept."""
    kind, children = node.kind, node.children
    if kind in ("word", "string"):
        return exactly(word_from(node.text))
    if kind == "number":  # PowerShell may print `007` or `1kb` in another way.
        return exactly(node.text) if re.fullmatch(r"0|[1-9][0-9]{0,17}", node.text) else ANY_STRINGS
    if kind == "variable":
        return variables.read(reader, node)
    if kind == "expand":
        return _paid_for(reader, exactly(joined(*(value(reader, child).text for child in children))))
    if kind == "list":
        return _paid_for(reader, array([value(reader, child, item) for child in children]))
    if kind == "paren":
        return reader.inner(children)
    if kind == "operation":
        return _paid_for(reader, _operation(reader, node))
    if kind == "access":
        return _access(reader, node)
    if kind == "script" and item:
        return reader.inner(children, repeats=True, item=item).some()
    _follow_object(reader, node, item)
    return ANYTHING


def _follow_object(reader: Reader, node: Node, item: Value | None) -> None:
    """An expression whose value we keep nothing of."""
    if node.kind == "hash":
        _hash(reader, node, item)
    elif node.kind == "script":
        reader.cannot_follow(node, Code.STORED_CODE)
        reader.deferred(node.children)
    elif node.kind != "type":
        reader.cannot_follow(node, Code.UNPROVEN)
    elif node.text.lower().removeprefix("system.").removesuffix("[]") not in _TYPES:
        reader.cannot_follow(node, Code.DOTNET)


def _paid_for(reader: Reader, found: Value) -> Value:
    """A value can double with each assignment, so its size counts as steps."""
    reader.spend((len(found.items) + len(found.listings)) // 4 + sum(map(len, sketches_of(found.items))) // 256)
    return found


def _hash(reader: Reader, node: Node, item: Value | None) -> None:
    for key, statement in zip(node.children[::2], node.children[1::2], strict=True):
        shown(reader, key)
        stages = statement.children if statement.kind == "pipeline" else []
        inside = stages[0].children if len(stages) == 1 and stages[0].kind == "output" else []
        if item and [one.kind for one in inside] == ["script"]:
            value(reader, inside[0], item)  # This is a calculated property.
        else:
            reader.inner([statement])


def _operation(reader: Reader, node: Node) -> Value:
    items = node.children
    operators = {item.text for item in items if item.kind == "operator"}
    operands = []
    for index, item in enumerate(items):
        if item.kind != "operator":
            operands.append(shown(reader, item))
        _check_conversion(reader, node, index)
    if "++" in operators or "--" in operators:
        variables.change(reader, node, items)
    is_binary = len(items) == 2 * len(operands) - 1
    if is_binary and operators == {","}:
        return array(operands)
    if is_binary and operators == {"+"}:
        # Unless the first operand is written as a string, it may be a number or an array.
        starts_with_string = items[0].kind in ("string", "expand")
        if starts_with_string or (all(one.shape is EXACT for one in operands) and reader.dares()):
            return exactly(joined(*(one.text for one in operands)))
    return ANY_STRINGS if all(one.is_text for one in operands) else ANYTHING


def _check_conversion(reader: Reader, node: Node, index: int) -> None:
    """An item of an operation may convert to a type that is not written out, and so cannot be checked."""
    items = node.children
    item = items[index]
    if item.kind == "type" and "pscustomobject" in item.text.lower() and not _is_harmless_object(items, index):
        reader.cannot_follow(node, Code.DOTNET, f"[{item.text}]")
    elif (item.kind, item.text) == ("operator", "-as") and (index + 2 != len(items) or items[-1].kind != "type"):
        reader.cannot_follow(node, Code.DOTNET, "-as")


def _is_harmless_object(items: list[Node], index: int) -> bool:
    """A PSTypeName key gives a custom object the properties of that .NET type, some of which run code."""
    if index + 1 < len(items) and items[index + 1].kind == "hash":
        keys = items[index + 1].children[::2]
        return all(key.kind in ("word", "string") and key.text.lower() != "pstypename" for key in keys)
    is_last = index + 1 == len(items) or items[index + 1].text in ("-and", "-or")
    return is_last and items[index - 1].text in ("-is", "-isnot")


def _access(reader: Reader, node: Node) -> Value:
    found = shown(reader, node.children[0])
    for step in node.children[1:]:
        if step.kind != "index":
            found = _member(reader, node, step, found)
            continue
        for child in step.children:
            shown(reader, child)
        if found.shape is not FILES:
            found = found.unknown()
    return found


def _member(reader: Reader, node: Node, step: Node, owner: Value) -> Value:
    """One property or method call in the chain `node`."""
    base = node.children[0]
    name_node, *arguments = step.children
    shown(reader, name_node)
    name = name_node.text.lower() if name_node.kind in ("word", "string") else ""
    # After anything but a type's name, `::` reaches the static members of a type that we have not checked.
    is_checked = step.text == "." or (step is node.children[1] and base.kind == "type")
    if is_checked and step.kind == "member":
        return _property(owner, name, base)
    if is_checked and name in ("where", "foreach") and [one.kind for one in arguments] == ["script"]:
        value(reader, arguments[0], owner.some())
        return owner.some() if name == "where" else ANYTHING
    values = [shown(reader, argument) for argument in arguments]
    is_listed = name in _METHODS or (name == "replace" and owner.is_text)  # A file object has a Replace method too.
    if not (is_checked and is_listed):
        part = reader.cannot_follow(node, Code.DOTNET, reader.text[step.start : name_node.end])
        part.cwd = reader.places[0].cwd
        texts = sketches_of(item for one in values if one.shape is EXACT for item in one.items)
        part.mentions = [text.replace("\\", "/") for text in texts]
        reader.variables.forget_all()
        if name == "create" and base.text.lower().endswith("scriptblock") and values:
            reader.search_code(part, values[0].text)
    return owner.unknown()


def _property(owner: Value, name: str, base: Node) -> Value:
    if owner.shape is FILES and name in ("fullname", "pspath"):
        return Value(SOME, (), owner.listings)
    if (base.kind, base.text.lower(), name) == ("variable", "pwd", "path") and owner.shape is EXACT:
        return owner
    has_known_type = owner.shape is FILES or owner.is_text
    return ANY_STRINGS if has_known_type and name in _TEXT_PROPERTIES else ANYTHING
