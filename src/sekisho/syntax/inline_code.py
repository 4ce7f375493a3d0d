"""Finding the commands that a piece of Python, JavaScript, Perl, Ruby or the like starts as literals.

This is no parser. It tells strings and comments from code, and looks at what follows the name of a function that starts
processes. What it finds may only make a call ask, and what it misses is left to the sandbox.
"""

from __future__ import annotations

import re
from enum import Enum, auto
from itertools import pairwise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Started = str | list[str]  # Text for a shell, or an argument list.

# The functions that start processes. Those with everyday names count only when they are given a string.
_STARTER = (
    r"system2?|[Pp]open\w*|check_call|check_output|get(?:status)?output|(?:posix_)?spawn\w*|exec(?:[lv]p?e?|a\w*|Sync)"
    r"|execFile\w*|create_subprocess_\w+|shell_exec|passthru|proc_open|capture[23]e?|readpipe|Command"
)
_EVERYDAY_STARTER = r"run|call|exec|execute|eval|open[23]?|pipeline\w*|script|sh|shell|\$"
_PROCESS_MODULE = r"subprocess|(?:node:)?child_process|Open3"
_TAKES_DATA = r"print\w*|puts|echo|say|log|warn|error|info|debug|write\w*|replace\w*|sub|count|find|index|includes"
_TOKEN = r"""(?sx)
    (?P<comment>(?<!\S)%s[^\n]*)
  | (?:\b[rRbBfFuU]{1,2})?(?P<string>"{3}.*?"{3}|'{3}.*?'{3}
      |"(?>(?:[^"\\]|\\.)*)"|'(?>(?:[^'\\]|\\.)*)'|`(?>(?:[^`\\]|\\.)*)`)
  | (?P<operator>\bq[qwx]?|%%[qQwWx])(?P<delimited>\([^()]*\)|\{[^{}]*\}|\[[^][]*\]|/[^/]*/|![^!]*!|\|[^|]*\|)
  | (?P<name>[\w$]+)
  | (?P<mark>\\?.(?<=\S))
"""
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}
_PLACEHOLDER = "_"  # This stands for a value that the code computes.
_MAX_NESTING = 3
_MAX_TOKENS = 200  # In one call's arguments.
_MAX_RESCANS = 100
_MAX_READ_AGAIN = 20_000  # In characters, besides what ordinary nesting takes.


class _Kind(Enum):
    STRING = auto()
    COMMAND = auto()  # A string that is run as it stands, as backticks are in Perl.
    NAME = auto()
    MARK = auto()


_Tokens = list[tuple[_Kind, str]]


class TooMuchCode(Exception):
    """The strings in the code hold so much further code that it cannot all be read."""


def started_by(code: str, comment: str, runs_backticks: bool) -> Iterator[Started]:
    """Each command that `code` may start. `comment` is what begins a comment in its language. Raises TooMuchCode."""
    pending, allowance = [(code, 0)], _MAX_NESTING * len(code) + _MAX_READ_AGAIN
    for text, depth in pending:  # The list grows while it is read.
        if not (runs_backticks or _may_name_starter(text)):
            continue  # Most code names no such function, and need not be taken apart.
        tokens = _tokens(text, comment, runs_backticks)
        yield from (command for kind, command in tokens if kind is _Kind.COMMAND)
        for index in _starts_of_commands(tokens, runs_backticks):
            words = _arguments(tokens, index)
            yield from _as_commands(words)
            if depth < _MAX_NESTING and "(" in words[0]:  # It may be more code, as for `eval`.
                pending.append((words[0], depth + 1))
                allowance -= len(words[0])
            if allowance < 0:
                raise TooMuchCode
        if depth == 0 and any(kind is _Kind.MARK and mark in "'\"" for kind, mark in tokens):
            # A quote in a regular expression has put strings and code out of step, so start again at each call.
            pending += [(rest, _MAX_NESTING) for rest in _from_each_call(code)]


def _from_each_call(code: str) -> list[str]:
    names = re.finditer(r"\b(?>\w+)(?=\s*[('\"])", code)
    calls = [name for name in names if re.fullmatch(f"{_STARTER}|{_EVERYDAY_STARTER}", name[0])]
    return [code[call.start() : call.end() + 1000] for call in calls[:_MAX_RESCANS]]


def _may_name_starter(code: str) -> bool:
    """Only in Perl and its like does `open` start a command. A line break in a string could hide a name."""
    names = set(re.findall(r"\w+|\$", code)) - {"open"}
    return "\\\n" in code or any(map(re.compile(f"{_STARTER}|{_EVERYDAY_STARTER}").fullmatch, names))


def _tokens(code: str, comment: str, runs_backticks: bool) -> _Tokens:
    tokens: _Tokens = []
    code = re.sub(r"\{\s*(?:args|cmd)\s*:", "", code)  # Deno and Bun take the words in an object.
    code = re.sub(r"\]\s*\+\s*\[", ", ", code)  # Two lists that are added are one.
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


def _starts_of_commands(tokens: _Tokens, is_perl_like: bool) -> list[int]:
    """The positions of the strings with which a command may begin."""
    texts = {text for _, text in tokens}
    uses_processes = is_perl_like or any(map(re.compile(_PROCESS_MODULE).fullmatch, texts))
    starters = set(filter(re.compile(_STARTER).fullmatch, texts))
    everyday_starters = set(filter(re.compile(_EVERYDAY_STARTER).fullmatch, texts))
    starts = []
    for index, (kind, text) in enumerate(tokens):
        is_everyday = text in everyday_starters and kind is _Kind.NAME
        if not (is_everyday or text in starters):
            continue
        first = index + 1
        while first < len(tokens) and tokens[first] in ((_Kind.MARK, "("), (_Kind.MARK, "[")):
            first += 1
        if kind is _Kind.NAME and first < len(tokens) and tokens[first][0] is _Kind.STRING:
            starts.append(first)
        elif not is_everyday or (uses_processes and text not in ("open", "shell")) or (is_perl_like and text == "open"):
            # The command comes through a variable or another function, so any string may be it.
            return [place for place in range(len(tokens)) if _may_begin_command(tokens, place)]
    return starts


def _may_begin_command(tokens: _Tokens, index: int) -> bool:
    if tokens[index][0] is not _Kind.STRING:
        return False
    before = [text for _, text in tokens[max(index - 2, 0) : index] if text != "("]
    return not (before and re.fullmatch(_TAKES_DATA, before[-1]))


def _arguments(tokens: _Tokens, start: int) -> list[str]:
    """The values from the string at `start` to the end of its list or call. Named arguments are left out."""
    following = [text for _, text in tokens[start + 1 : start + 3]]
    if len(following) == 2 and following[0] == "." and following[1].isidentifier():
        return [tokens[start][1]]  # A method follows, as in `"git push".split()`.
    words, depth = [""], 0
    for (before, _), (kind, text) in pairwise([(_Kind.MARK, ""), *tokens[start : start + _MAX_TOKENS]]):
        if kind is _Kind.NAME and before is not _Kind.MARK:
            break  # With no operator between them, a line break has ended the statement.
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
