"""A model's arguments as the tool will get them, so that `force: "yes"` meets a rule on `force:true`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sekisho.effects.tools import Malformed

_KINDS = {"boolean": bool, "integer": int, "number": float}


def as_received(arguments: object, schema: Mapping[str, Any] | None) -> dict[str, Any]:
    """With the JSON schema's defaults, and its truth values and numbers converted. Raises Malformed."""
    if not isinstance(arguments, Mapping):
        raise Malformed("the tool's input must be an object")
    received = dict(arguments)
    for name, about in ((schema or {}).get("properties") or {}).items():
        if not isinstance(about, Mapping):
            continue
        if received.get(name) is not None:
            received[name] = _converted(name, received[name], about)
        elif name not in received and about.get("default") is not None:
            received[name] = about["default"]
    return received


def _only_type(about: Mapping[str, Any]) -> str:
    """The one type besides null that a schema allows. It is empty if there are several."""
    names: set[object] = set()
    for choice in about.get("anyOf") or [about]:
        listed = choice.get("type") if isinstance(choice, Mapping) else None
        names.update(listed if isinstance(listed, list) else [listed])
    names.discard("null")
    return str(names.pop()) if len(names) == 1 else ""


def _converted(name: str, value: object, about: Mapping[str, Any]) -> object:
    named = _only_type(about)
    kind = _KINDS.get(named)
    if kind is None or type(value) is kind or (kind is float and type(value) is int):
        return value
    # Pydantic is optional. It comes with every framework's extra, and its conversions are the ones that tools get.
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError:
        raise Malformed(f"`{name}` must be of the type {named}") from None
