"""Finding the commands that a piece of Python, JavaScript, Perl, Ruby or the like starts as literals.

This is no parser. It tells strings and comments from code, and looks at what follows the name of a function that starts
processes. What it finds may only make a call ask, and what it misses is left to the sandbox.
"""

from __future__ import annotations

import re
from enum import Enum, auto

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Started = str | list[str]  # Text for a shell, or an argument list.

_STARTER = (
    r"(?i)system2?|popen\w*|run|(?:check_)?call|check_output|get\w*output|(?:posix_)?spawn\w*|exec\w*|eval|open[23]?"
    r"|create_subprocess_\w+|shell(?:_exec)?|passthru|proc_open|capture[23]e?|pipeline\w*|readpipe|command|script|sh|\$"
)
_PRINTER = r"print\w*|puts|echo|say|log|warn|error|info|debug|write\w*"
_TOKEN = r"""(?sx)
    (?P<comment>(?<!\S)%s[^\n]*)
  | (?:\b[rRbBfFuU]{1,2})?(?P<string>"{3}.*?"{3}|'{3}.*?'{3}|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`)
  | (?P<operator>\bq[qwx]?|%%[qQwWx])(?P<delimited>\([^()]*\)|\{[^{}]*\}|\[[^][]*\]|/[^/]*/|![^!]*!|\|[^|]*\|)
  | (?P<name>[\w$]+)
  | (?P<mark>\S)
"""
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}
_PLACEHOLDER = "_"  # This stands for a value that the code computes.
_MAX_NESTING = 3
_MAX_TOKENS = 200  # In one call's arguments.
_MAX_RESCANS = 100


class _Kind(Enum):
    STRING = auto()
    COMMAND = auto()  # A string that is run as it stands, as backticks are in Perl.
    NAME = auto()
    MARK = auto()


_Tokens = list[tuple[_Kind, str]]


def started_by(code: str, comment: str, runs_backticks: bool, depth: int = 0) -> Iterator[Started]:
    """Each command that `code` may start. `comment` is what begins a comment in its language."""
    tokens = _tokens(code, comment, runs_backticks)
    yield from (text for kind, text in tokens if kind is _Kind.COMMAND)
    for index in _starts_of_commands(tokens):
        words = _arguments(tokens, index)
        yield from _as_commands(words)
        if depth < _MAX_NESTING and "(" in words[0]:  # It may be more code, as for `eval`.
            yield from started_by(words[0], comment, runs_backticks, depth + 1)
    if depth == 0 and any(kind is _Kind.MARK and text in "'\"" for kind, text in tokens):
        # A quote in a regular expression has put strings and code out of step, so start again at each call.
        calls = [name for name in re.finditer(r"\w+(?=\s*[('\"])", code) if re.fullmatch(_STARTER, name[0])]
        for call in calls[:_MAX_RESCANS]:
            yield from started_by(code[call.start() : call.end() + 1000], comment, runs_backticks, _MAX_NESTING)


def _tokens(code: str, comment: str, runs_backticks: bool) -> _Tokens:
    tokens: _Tokens = []
    code = re.sub(r"\{\s*(?:args|cmd)\s*:", "", code)  # Deno and Bun take the words in an object.
    for token in re.finditer(_TOKEN % re.escape(comment), code):
        if string := token["string"]:
            quotes = 3 if string.startswith(('"""', "'''")) else 1
            kind = _Kind.COMMAND if runs_backticks and string.startswith("`") else _Kind.STRING
            tokens.append((kind, _text_of(string[quotes:-quotes])))
        elif operator := token["operator"]:
            # A list of words, as in `qw(git push)`, reads the same as text for a shell.
            kind = _Kind.COMMAND if runs_backticks and operator.endswith("x") else _Kind.STRING
            tokens.append((kind, _text_of(token["delimited"][1:-1])))
        elif not token["comment"]:
            tokens.append((_Kind.NAME if token["name"] else _Kind.MARK, token[0]))
    return tokens


def _text_of(literal: str) -> str:
    text = re.sub(r"""(?s)\\([nt\n\\'"`])""", lambda escape: _ESCAPES.get(escape[1], escape[1]), literal)
    return re.sub(r"[#$]\{[^{}]*\}", _PLACEHOLDER, text)


def _starts_of_commands(tokens: _Tokens) -> list[int]:
    """The positions of the strings with which a command may begin."""
    starts = []
    for index, (kind, text) in enumerate(tokens):
        if kind is _Kind.MARK or not re.fullmatch(_STARTER, text):
            continue
        first = index + 1
        while first < len(tokens) and tokens[first] in ((_Kind.MARK, "("), (_Kind.MARK, "[")):
            first += 1
        if kind is not _Kind.NAME or first == len(tokens) or tokens[first][0] is not _Kind.STRING:
            # The command comes through a variable or another function, so any string may be it.
            return [place for place in range(len(tokens)) if _may_begin_command(tokens, place)]
        starts.append(first)
    return starts


def _may_begin_command(tokens: _Tokens, index: int) -> bool:
    if tokens[index][0] is not _Kind.STRING:
        return False
    before = [text for _, text in tokens[max(index - 2, 0) : index] if text != "("]
    return not (before and re.fullmatch(_PRINTER, before[-1]))


def _arguments(tokens: _Tokens, start: int) -> list[str]:
    """The values from the string at `start` to the end of its list or call. Named arguments are left out."""
    words, depth = [""], 0
    for kind, text in tokens[start : start + _MAX_TOKENS]:
        if kind is _Kind.STRING:
            words[-1] += text
        elif kind is _Kind.NAME:
            words[-1] += _PLACEHOLDER
        elif text in ("(", "["):
            depth += 1
        elif text in (")", "]") and depth > 0:
            depth -= 1
        elif text == ",":
            words.append("")
        elif text in (")", "]", ";", "=", ":", "{", "}"):
            break
    first = tokens[start][1]
    if words[0].startswith(first + _PLACEHOLDER):
        words[0] = first  # Only a line break may have ended the statement, so what follows is no part of the string.
    while len(words) > 1 and not words[-1].strip(_PLACEHOLDER):
        words.pop()
    return words


def _as_commands(words: list[str]) -> Iterator[Started]:
    if len(words) == 1 or len(words[0].split()) != 1:
        yield words[0]
    elif words[0].rpartition("/")[2] == words[1]:
        yield words[1:]  # `execvp` and its like take the program, and then all the words.
    else:
        yield words
