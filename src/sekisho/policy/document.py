"""One JSON settings file: its text, its data, and where each value stands.

    document = load(path)                    # None when there is no such file
    document.data["permissions"]["deny"][2]
    document.line_of(("permissions", "deny", 2))
    document.duplicates                      # [("permissions", "deny")] if that key is written twice

`load` and `parse` raise `SettingsError`, and nothing else, for whatever cannot be used. A byte-order mark is
dropped. A file that may be in mid-save, or that lies behind a dangling link, is an error and never `{}`.
Positions cost nothing until one is asked for.

An empty file that is also read-only does count as `{}`, since a sandbox leaves those behind. A program that deletes a
file and then writes it anew cannot be told from one that removes it.
"""

from __future__ import annotations

import json
import os
import re
import stat
import time

from sekisho.places import without_waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    Keys = tuple[str | int, ...]

MAX_SETTINGS_BYTES = 10 * 1024 * 1024
_SAVE_SECONDS = 5  # how long an editor may take between moving a file aside and writing the new one

_STRING = r'"(?>(?:[^"\\]++|\\.)*)"'
_TOKEN = _STRING + r'|[{}\[\]]|[^\s,:{}\[\]"]++'
_CAUSES = {
    "Expecting ',' delimiter": "expected a comma or a closing bracket",
    "Expecting ':' delimiter": "expected a colon",
    "Expecting property name": "expected a key in double quotes",
    "Expecting value": "expected a value",
    "Extra data": "unexpected text after the closing bracket",
    "Invalid control character": "a string holds a raw line break or tab; is its closing quote missing?",
    "Invalid \\escape": "a backslash in a string must be written twice (\\\\)",
    "Invalid \\uXXXX escape": "a backslash in a string must be written twice (\\\\)",
    "Unterminated string": "this string has no closing quote",
}


class SettingsError(Exception):
    """A settings file that cannot be read or written. `line` and `column` count from 1, or are None."""

    def __init__(self, path: str, cause: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(path, cause, line, column)
        self.path = path
        self.cause = cause
        self.line = line
        self.column = column

    def __str__(self) -> str:
        place = "".join(f":{number}" for number in (self.line, self.column) if number is not None)
        return f"{self.path}{place}: {self.cause}"


class Span:
    """Where a value stands: `text[start:end]`. Its entry begins at `head` (the key, if it has one), on `line`.

    `items` holds the entries of an object or list in the order written, repeated keys included, and `by_key`
    those that count. Both are None for other values.
    """

    __slots__ = ("key", "head", "start", "end", "line", "items", "by_key")

    def __init__(self, key: str | int, head: int, start: int, end: int, line: int) -> None:
        self.key = key
        self.head = head
        self.start = start
        self.end = end
        self.line = line
        self.items: list[Span] | None = None
        self.by_key: dict[str | int, Span] | None = None


class Document:
    """A parsed file. Make one with `load` or `parse`."""

    __slots__ = ("path", "text", "data", "_repeats", "_root")

    def __init__(self, path: str, text: str, data: dict[str, Any], repeats: bool = False) -> None:
        self.path = path
        self.text = text
        self.data = data
        self._repeats = repeats
        self._root: Span | None = None

    def span_of(self, keys: Keys) -> Span | None:
        """Where the value at `keys` stands, or None if there is none. `()` is the whole object."""
        if self._root is None:
            self._root = _locate(self.text)
        span: Span | None = self._root
        for key in keys:
            span = span.by_key.get(key) if span and span.by_key else None
        return span

    def line_of(self, keys: Keys) -> int | None:
        """The line, from 1, on which the entry at `keys` begins."""
        span = self.span_of(keys)
        return span.line if span else None

    @property
    def duplicates(self) -> list[Keys]:
        """The keys written more than once in one object. Only the last counts, and `line_of` finds that one."""
        root = self.span_of(()) if self._repeats else None
        found: dict[Keys, None] = {}
        pending: list[tuple[Keys, Span]] = [((), root)] if root else []
        for keys, span in pending:
            for item in span.items or ():
                if span.by_key and span.by_key[item.key] is not item:
                    found[(*keys, item.key)] = None
                elif item.items:
                    pending.append(((*keys, item.key), item))
        return list(found)


def load(path: str, limit: int = MAX_SETTINGS_BYTES) -> Document | None:
    """The file at `path`, or None when it does not exist."""
    content = read_bytes(path, limit)
    if content is None:
        return None
    document = parse_bytes(content, path)
    # An editor that saves in place empties the file first, and a save that fails leaves it so.
    if not document.text.strip() and not _is_placeholder(path):
        raise SettingsError(path, "is empty; unless it is being saved, write {} in it or remove it")
    return document


def read_bytes(path: str, limit: int = MAX_SETTINGS_BYTES) -> bytes | None:
    """The content of a regular file of at most `limit` bytes, or None when it does not exist. Never waits."""
    try:
        return _content(path, limit)
    except (FileNotFoundError, NotADirectoryError):
        confirm_absent(path)
        return None
    except (OSError, ValueError) as error:
        raise SettingsError(path, f"cannot be read: {getattr(error, 'strerror', None) or error}") from error


def confirm_absent(path: str) -> None:
    """Raise SettingsError if `path`, which was not found, is only out of reach or is being replaced."""
    if _was_just_moved_aside(path) or os.path.exists(path):
        raise SettingsError(path, "is being saved; try again")
    nearest = path
    while not os.path.lexists(nearest) and nearest != os.path.dirname(nearest):
        nearest = os.path.dirname(nearest)
    if os.path.islink(nearest) and not os.path.exists(nearest):
        link = "is a link" if nearest == path else f"is under {nearest}, a link"
        raise SettingsError(path, f"{link} whose target is missing; restore the target or remove the link")


def _was_just_moved_aside(path: str) -> bool:
    """Vim, Emacs and others save by renaming the file to `NAME~` and then writing a new one."""
    try:
        return abs(time.time() - os.lstat(path + "~").st_ctime) < _SAVE_SECONDS
    except OSError:
        return False


def _is_placeholder(path: str) -> bool:
    """Bubblewrap leaves an empty, read-only file where a sandbox has covered a name that did not exist."""
    try:
        status = os.stat(path)
    except OSError:
        return False
    return status.st_size == 0 and not status.st_mode & 0o222


def _content(path: str, limit: int) -> bytes:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket or device"
        raise SettingsError(path, f"is {kind}, not a file")
    if status.st_size <= limit:
        with open(path, "rb", opener=without_waiting) as file:
            content = file.read(status.st_size + 1) or b""  # Asking for `limit` would set that much memory aside.
            if len(content) > status.st_size:
                content += file.read(limit) or b""
        if len(content) <= limit:
            return content
    raise SettingsError(path, f"is larger than the limit of {limit / 2**20:g} MB")


def parse_bytes(content: bytes, path: str) -> Document:
    """`parse` for the bytes of a file."""
    try:
        return parse(content.decode("utf-8-sig"), path)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SettingsError(path, "is not UTF-8 text; save it as UTF-8", line) from None


def parse(text: str, path: str) -> Document:
    """The JSON object in `text`. `path` only names it in messages."""
    text = text.removeprefix("\ufeff")
    if not text or text.isspace():
        return Document(path, text, {})
    repeats = False

    def build(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        built = dict(pairs)
        repeats = repeats or len(built) < len(pairs)
        return built

    def refuse(constant: str) -> NoReturn:
        position = next(token.start() for token in re.finditer(_TOKEN, text) if token[0].startswith(constant))
        raise json.JSONDecodeError(f"{constant} is not a JSON value", text, position)

    try:
        data = json.loads(text, object_pairs_hook=build, parse_constant=refuse)
    except json.JSONDecodeError as error:
        raise _explained(error, path) from None
    except RecursionError:
        raise SettingsError(path, "is nested too deeply") from None
    except ValueError:
        raise SettingsError(path, "holds a number with too many digits") from None
    if not isinstance(data, dict):
        raise SettingsError(path, "must hold a JSON object, {...}, at the top level")
    return Document(path, text, data, repeats)


def _explained(error: json.JSONDecodeError, path: str) -> SettingsError:
    text, position = error.doc, error.pos
    before, rest = text[:position].rstrip(), text[position:]
    cause = next((plain for start, plain in _CAUSES.items() if error.msg.startswith(start)), error.msg)
    if error.msg.startswith(("Invalid", "Unterminated")):
        pass  # Inside a string, where what follows is only text.
    elif rest.startswith(("//", "/*", "#")):
        cause = "JSON does not allow comments"
    elif error.msg.startswith("Illegal trailing comma") or (rest.startswith(("]", "}")) and before.endswith(",")):
        cause = "JSON does not allow a trailing comma"
        position = text.rindex(",", 0, position + 1)
    elif rest.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        cause = "a merge conflict is still to be resolved"
    elif rest.startswith("```"):
        cause = "remove this Markdown code fence"
    elif not rest:
        cause = "the file ends before its last bracket is closed"
    elif rest.startswith(("'", "“", "”", "‘")):
        cause = 'JSON strings need straight double quotes (")'
    elif not rest[0].isascii() or not rest[0].isprintable():
        cause += f", found the character U+{ord(rest[0]):04X}"
    return SettingsError(path, cause, text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position))


def _locate(text: str) -> Span | None:
    """The spans of all values in valid JSON, in one pass."""
    open_spans: list[Span] = []
    key: str | None = None
    line = 1
    head = 0
    for token in re.finditer(_TOKEN, text):
        start, end = token.span()
        first = text[start]
        if first in "]}":
            span = open_spans.pop()
            span.end = end
            if not open_spans:
                return span
            continue
        parent = open_spans[-1] if open_spans else None
        if key is None:
            line += text.count("\n", head, start)
            head = start
            if parent and text[parent.start] == "{":
                key = json.loads(token[0]) if "\\" in token[0] else token[0][1:-1]
                continue
        span = Span(key or "", head, start, end, line)
        if parent and parent.items is not None and parent.by_key is not None:
            if key is None:
                span.key = len(parent.items)
            parent.items.append(span)
            parent.by_key[span.key] = span
        key = None
        if first in "[{":
            span.items, span.by_key = [], {}
            open_spans.append(span)
    return None
