"""Read an awk program, as far as gawk, mawk, BSD awk and BusyBox awk agree on its tokens.

Where they might disagree on whether a slash divides or opens a regular expression, the rest of the text is trusted
only if no reading of it could spell an effect.
"""

from __future__ import annotations

import re

from sekisho.syntax.reading import Reading

_TOKEN = (
    r"(?:[ \t\r]|\\\r?\n|#[^\n]*)*+"
    r'("(?:[^"\\\n]|\\[^\ud802])*+"|[A-Za-z_]\w*+|\.?[0-9\ud802](?:[eE][-+]\d|[\w.\ud802])*+'
    r"|\|[|&]|&&|\+\+|--|>>|[-+*%^<>=!]=|[-+*/%^<>=!~?:,;$|@(){}\[\]\n]|\Z)"
)
_NUMBER = r"[0-9\ud802]*+\.?[0-9\ud802]*+(?:[eE][-+]?\d+)?"
# A slash may stand in a bracket expression: an awk that stops there is left with an invalid expression.
_REGEX_PLAIN_BRACKETS = r"(?:[^/\\\[\n]|\\[^\n\ud802]|\[\^?+(?:[^\[\]\\\n\ud802]|\\[a-z/]|\[:[a-z]+:\])++\])*+/"
_REGEX_ANY_BRACKETS = r"(?:[^/\\\[\n]|\\[^\n\ud802]|\[\^?+\]?+(?:[^/\[\]\\\n\ud802]|\\[^\n\ud802]|\[:[a-z]+:\])*+\])*+/"

_DOUBTS = {
    "ENVIRON": "reads the environment",
    "SYMTAB": "reaches variables by computed name",
    "FUNCTAB": "reaches functions by computed name",
    "PROCINFO": "uses PROCINFO",
    "ARGV": "may change which files it reads",
    "ARGC": "may change which files it reads",
    "@": "loads code or calls a function by computed name",
    "extension": "loads code",
    "bindtextdomain": "loads a message catalogue",
}
_BEFORE_REGEX = frozenset(("print", "printf", "return", "else", "do", "exit"))
_HEADS = frozenset(("if", "while", "for", "switch"))
_SLASH_UNSURE = _HEADS | frozenset(
    "++ -- length getline case default func function in delete next nextfile break continue "
    "BEGIN END BEGINFILE ENDFILE".split()
)
_ENDS = ("", ";", "}", "\n", ")")
_REGEX = "/…/"
_UNREAD = "…"


def read(program: str) -> Reading:
    found = Reading()
    tokens, stop = _tokenize(program)
    _find_effects(tokens, found)
    if tokens[-1] == _UNREAD and _could_spell_an_effect(program, stop):
        found.distrust()
    return found


def _could_spell_an_effect(program: str, start: int) -> bool:
    text = program.replace("\ud802", "").replace("\\\n", "")
    rest = program[start:].replace("\\\n", "")
    return (
        any(word in rest for word in (*_DOUBTS, "system"))
        or "|" in rest
        or (">" in rest and "print" in text)
        or ("<" in rest and "getline" in text)
        or "\ud802" in program[start:]  # an empty value could join two halves of a name
    )


def _is_value(token: str) -> bool:
    """Whether an expression can end with this token."""
    return token in (")", "]", "++", "--", _REGEX) or token[:1].isalnum() or token.startswith(('"', "_", ".", "\ud802"))


def _tokenize(text: str) -> tuple[list[str], int]:
    """The tokens and where they stop. The last is "" at the end of the text, or _UNREAD."""
    next_token = re.compile(_TOKEN, re.ASCII).match
    tokens = ["\n", "\n"]
    heads: list[bool] = []  # for each open parenthesis, whether it holds the head of an if or a loop
    at, slash_unsure = 0, False
    while match := next_token(text, at):
        token, last, end = match[1], tokens[-1], match.end()
        if not token:
            return tokens + [""], end
        if token == "/":
            if slash_unsure:
                break
            if last in _BEFORE_REGEX or not _is_value(last):
                regex = re.compile(_REGEX_PLAIN_BRACKETS).match(text, end)
                regex = regex or re.compile(_REGEX_ANY_BRACKETS).match(text, end)
                if not regex:
                    break
                token, end = _REGEX, regex.end()
            elif text.startswith("=", end) and not (last.isidentifier() and tokens[-2] in ("{", ";", "\n")):
                break  # gawk opens a regular expression here unless an assignment fits
        elif token[0] in ".0123456789\ud802" and not token.isdigit() and not re.fullmatch(_NUMBER, token):
            break
        slash_unsure = token in _SLASH_UNSURE or token == _REGEX or token[0] == "\ud802"
        if token == "(":
            heads.append(last in _HEADS or (last == "\n" and tokens[-2] in _HEADS))
        elif token == ")":
            slash_unsure = heads.pop() if heads else True
        elif token == "\n" and (heads or last == "\n" or not _is_value(last)):
            # Some awk carries on with the statement here.
            slash_unsure = bool(heads) and _is_value(last)
            at = end
            continue
        tokens.append(token)
        at = end
    return tokens + [_UNREAD], at


def _find_effects(tokens: list[str], found: Reading) -> None:
    depth = 0
    printing: set[int] = set()  # the depths of parentheses at which `>` redirects
    getting: set[int] = set()  # and those at which `<` does
    for index, token in enumerate(tokens):
        if token in (";", "{", "}", "\n"):
            printing.discard(depth)
            getting.discard(depth)
        elif token == "(":
            depth += 1
        elif token == ")":
            printing.discard(depth)
            getting.discard(depth)
            depth -= 1
        elif token in ("print", "printf"):
            printing.add(depth)
        elif token == "getline":
            getting.add(depth)
        elif token in (">", ">>") and depth in printing:
            _open(_literal(tokens, index + 1, _ENDS), found, writing=True)
        elif token == "<" and depth in getting:
            _open(_literal(tokens, index + 1, (*_ENDS, ">")), found, writing=False)
        elif token in ("|", "|&"):
            if tokens[index + 1] != "getline":
                found.runs(_literal(tokens, index + 1, _ENDS))
            else:
                found.runs(None if _is_value(tokens[index - 2]) else _literal(tokens, index - 1, (token,)))
        elif token == "system":
            found.runs(_literal(tokens, index + 2, (")",)))
        elif token in _DOUBTS and not _harmless_use(tokens, index):
            found.distrust(_DOUBTS[token])


def _literal(tokens: list[str], index: int, ends: tuple[str, ...]) -> str | None:
    """The string at `index`, if it is the whole expression and every awk gives it the same value."""
    if index + 1 >= len(tokens) or tokens[index][:1] != '"' or tokens[index + 1] not in ends:
        return None
    body = tokens[index][1:-1]
    if "\\" in re.sub(r'\\["\\]', "", body):
        return None
    return re.sub(r"\\(.)", r"\1", body)


def _open(name: str | None, found: Reading, *, writing: bool) -> None:
    if name and name.startswith("/inet"):
        found.distrust("opens a network connection")
    elif writing or name != "-":
        found.opens(name, writing=writing)


def _harmless_use(tokens: list[str], index: int) -> bool:
    """`PROCINFO["sorted_in"]`, and a comparison such as `FILENAME == ARGV[1]`."""
    after = tokens[index + 1 : index + 5]
    if tokens[index] == "PROCINFO":
        return after[:3] == ["[", '"sorted_in"', "]"]
    return (
        tokens[index] == "ARGV"
        and tokens[index - 1] in ("==", "!=")
        and len(after) == 4
        and (after[0], after[1].isdigit(), after[2]) == ("[", True, "]")
        and after[3] in (*_ENDS, "{", "&&", "||", "?")
    )
