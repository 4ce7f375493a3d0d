"""Change entries of a JSON document and leave every other character as it was.

`writer.edit` hands an `Editor` to its `change` function. A key path is a tuple such as `("permissions", "allow")`
or `("hooks", "PreToolUse", 0, "hooks")`. Each operation returns whether it changed anything, and sees the ones
before it, so delete by index from the last to the first.

    editor.get(keys, default=None)     the present value, to read only; `editor.data` is the whole object
    editor.set(keys, value)            objects on the way are created
    editor.delete(keys)                a key or a list item
    editor.append(keys, value)         to the list at `keys`, unless it is there; the list is created
    editor.insert(keys, index, value)  likewise, at a position
    editor.remove(keys, value)         every equal item of the list
    editor.replace(keys, old, new)     `new` takes the place of `old`; other copies of `old` go

New entries copy the layout of their neighbours. A value of another type where an object or list is needed is
never overwritten: that raises `SettingsError`.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sekisho.policy.document import Document, SettingsError, Span, parse

if TYPE_CHECKING:
    from sekisho.policy.document import Keys


@dataclass(slots=True)
class _Item:
    """A value with the text around it: `before`, `label` (a key and its colon), the value, `after`, then a comma.

    An object or list that is edited is first split into `entries` and the blanks of its `closing`.
    """

    source: str
    span: Span
    before: str = ""
    label: str = ""
    after: str = ""
    key: str | int = ""
    indent: str = ""
    inline: bool = False
    entries: list[_Item] | None = field(default=None, repr=False)
    closing: str = ""

    def split(self) -> list[_Item]:
        if self.entries is None:
            text, position = self.source, self.span.start + 1
            self.entries = []
            for item in self.span.items or ():
                after, _, before = text[position : item.head].rpartition(",")
                if self.entries:
                    self.entries[-1].after = after
                self.entries.append(self.child(text, item, before, text[item.head : item.start], item.key))
                position = item.end
            self.closing = text[position : self.span.end - 1]
        return self.entries

    def child(self, source: str, span: Span, before: str, label: str, key: str | int) -> _Item:
        _, newline, indent = before.rpartition("\n")
        return _Item(source, span, before, label, "", key, indent if newline else self.indent, not newline)

    def text(self) -> str:
        if self.entries is None:
            return self.source[self.span.start : self.span.end]
        inner = ",".join(entry.before + entry.label + entry.text() + entry.after for entry in self.entries)
        return self.source[self.span.start] + inner + self.closing + self.source[self.span.end - 1]


class Editor:
    """The edits made so far to one document. `text()` is the result."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._newline = "\r\n" if "\r\n" in document.text else "\n"
        text = document.text if document.text.strip() else "{}" + self._newline
        own = parse(text, document.path)
        self.data: dict[str, Any] = own.data
        self._root = _Item(text, _span(own, ()))
        indent = re.search(r"\n([ \t]+)[^ \t\r\n]", text)
        self._step = indent[1] if indent else "  "
        self._space = "" if self.data and not re.search(r'":\s', text) else " "
        self._changed = False

    def text(self) -> str:
        """The whole document as edited."""
        if not self._changed:
            return self._document.text
        root = self._root
        return root.source[: root.span.start] + root.text() + root.source[root.span.end :]

    def get(self, keys: Keys, default: Any = None) -> Any:
        value: Any = self.data
        for key in keys:
            if not _holds(value, key):
                return default
            value = value[key]
        return value

    def set(self, keys: Keys, value: object) -> bool:
        parent_keys, key = keys[:-1], keys[-1]
        parent = self._container(parent_keys, dict if isinstance(key, str) else list)
        if not _holds(parent, key):
            if isinstance(key, int):
                raise SettingsError(self._document.path, f"{_named(keys)} does not exist")
            if parent is None:
                return self.set(parent_keys, {key: value})
            self._add(parent_keys, None, key, value)
            return True
        if json.dumps(parent[key]) == json.dumps(value):
            return False
        entry = self._entry(keys)
        parent[key] = self._fill(entry, value)
        return True

    def delete(self, keys: Keys) -> bool:
        parent, key = self.get(keys[:-1]), keys[-1]
        if not _holds(parent, key):
            return False
        holder = self._entry(keys[:-1])
        entries = holder.split()
        first = entries[0].before
        if isinstance(key, int):
            del entries[key]
        else:  # Every copy of a repeated key, or an earlier one would start to count.
            entries[:] = [entry for entry in entries if entry.key != key]
        if not entries:
            holder.closing = ""
        elif "\n" not in entries[0].before:
            entries[0].before = first
        del parent[key]
        self._changed = True
        return True

    def append(self, keys: Keys, value: object) -> bool:
        return self.insert(keys, None, value)

    def insert(self, keys: Keys, index: int | None, value: object) -> bool:
        items = self._container(keys, list)
        if items is None:
            return self.set(keys, [value])
        if value in items:
            return False
        self._add(keys, index, None, value)
        return True

    def remove(self, keys: Keys, value: object) -> bool:
        found = self._indexes(keys, value)
        for index in reversed(found):
            self.delete((*keys, index))
        return bool(found)

    def replace(self, keys: Keys, old: object, new: object) -> bool:
        found = self._indexes(keys, old)
        if not found or old == new:
            return False
        if new not in self.get(keys):
            self.set((*keys, found[0]), new)
        self.remove(keys, old)
        return True

    def _indexes(self, keys: Keys, value: object) -> list[int]:
        items = self.get(keys)
        return [index for index, item in enumerate(items) if item == value] if isinstance(items, list) else []

    def _container(self, keys: Keys, kind: type) -> Any:
        """The object or list at `keys`, or None if nothing is there."""
        value = self.get(keys)
        if value is not None and not isinstance(value, kind):
            cause = f"{_named(keys)} must be {'an object' if kind is dict else 'a list'}; the file was not changed"
            raise SettingsError(self._document.path, cause, self._document.line_of(keys))
        return value

    def _entry(self, keys: Keys) -> _Item:
        entry = self._root
        for key in keys:
            entries = entry.split()
            entry = entries[key] if isinstance(key, int) else next(one for one in reversed(entries) if one.key == key)
        return entry

    def _add(self, keys: Keys, index: int | None, key: str | None, value: object) -> None:
        holder = self._entry(keys)
        entries = holder.split()
        if entries:
            before = entries[-1].before if len(entries) > 1 or not entries[0].inline else self._space
        elif holder.inline:
            before = holder.closing = ""
        else:
            holder.closing = self._newline + holder.indent
            before = holder.closing + self._step
        if "\n" in before:  # Without the blank lines that group the neighbours.
            before = self._newline + before.rpartition("\n")[2]
        label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}:{self._space}"
        entry = holder.child("", holder.span, before, label, key or "")
        stored = self._fill(entry, value)
        position = len(entries) if index is None else index
        entries.insert(position, entry)
        if entries[0] is entry and len(entries) > 1:
            entry.before, entries[1].before = entries[1].before, entry.before
        if key is None:
            self.get(keys).insert(position, stored)
        else:
            self.get(keys)[key] = stored

    def _fill(self, entry: _Item, value: object) -> Any:
        """Make `value` the entry's text, and return it as it will be read back."""
        indent, comma = (None, "," + self._space) if entry.inline else (self._step, ",")
        text = json.dumps(
            value, ensure_ascii=False, allow_nan=False, indent=indent, separators=(comma, ":" + self._space)
        )
        wrapped = parse('{"": ' + text.replace("\n", self._newline + entry.indent) + "}", self._document.path)
        entry.source, entry.span, entry.entries = wrapped.text, _span(wrapped, ("",)), None
        self._changed = True
        return wrapped.data[""]


def _span(document: Document, keys: Keys) -> Span:
    span = document.span_of(keys)
    assert span is not None
    return span


def _holds(value: object, key: str | int) -> bool:
    if isinstance(key, int):
        return isinstance(value, list) and 0 <= key < len(value)
    return isinstance(value, dict) and key in value


def _named(keys: Keys) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")
