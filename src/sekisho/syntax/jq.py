"""Read a jq program. It can neither write nor run anything, but it can read the environment and load modules."""

from __future__ import annotations

import re

from sekisho.syntax.reading import Reading

_TOKEN = r"\s*+(#[^\n]*|\.\.|[.$]?[A-Za-z_\ud802][\w\ud802]*+|\.?\d[\d.]*+|\S|\Z)"
_STRING_PART = r'(?:[^"\\]|\\[^(\ud802])*+("|\\\()'
_DOUBTS = {
    "env": "reads the environment",
    "ENV": "reads the environment",
    "$ENV": "reads the environment",
    "import": "loads a module",
    "include": "loads a module",
    "modulemeta": "loads a module",
}
_OPENERS = {")": ("(", "\\("), "]": ("[",), "}": ("{", "{:")}


def read(program: str) -> Reading:
    found = Reading()
    next_token, string_part = re.compile(_TOKEN, re.ASCII).match, re.compile(_STRING_PART).match
    nesting = [""]  # "\\(" is an interpolation; "{" becomes "{:" once the object has a value in it
    at, last = 0, ""
    while (match := next_token(program, at)) and (token := match[1]):
        at = match.end()
        if token[0] == "#":
            # Versions of jq differ on whether a backslash continues a comment and a carriage return ends it.
            comment = token.removesuffix("\r")
            if "\r" in comment or comment.rstrip("\ud802").endswith("\\"):
                found.distrust()
            continue
        in_string = token == '"'
        if token in "([{":
            nesting.append(token)
        elif token in _OPENERS:
            if nesting[-1] not in _OPENERS[token]:
                break
            in_string = nesting.pop() == "\\("
        elif token == ":" and nesting[-1] == "{":
            nesting[-1] = "{:"
        elif token in _DOUBTS:
            following = next_token(program, at)
            if token == "$ENV" or not _is_key(last, nesting[-1], following[1] if following else ""):
                found.distrust(_DOUBTS[token])
        elif "\ud802" in token and token.strip(".\ud802"):
            break  # the value could complete a name
        if in_string:
            part = string_part(program, at)
            if not part:
                break
            at = part.end()
            if part[1] != '"':
                nesting.append("\\(")
        last = token
    else:
        if len(nesting) == 1:
            return found
    found.distrust()
    return found


def _is_key(before: str, inside: str, after: str) -> bool:
    """Whether a name is an object's key, as in `{name, env}` or `{a: 1, env: 2}`."""
    return before in ("{", ",") and (inside == "{" or (inside == "{:" and after in (":", "}")))
