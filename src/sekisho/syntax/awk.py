"""Read an awk program, as far as gawk, mawk, BSD awk and BusyBox awk agree on its tokens.

Where they might disagree on whether a slash divides or opens a regular expression, the rest of the text is trusted
only if no reading of it could spell an effect.
"""

from __future__ import annotations

import re

from sekisho.syntax.reading import Reading
from sekisho.syntax.sketch import TOKEN

_LEXEME = (
    r"(?>(?:[ \t\r]|\\\r?\n|#[^\n]*)*)"
    rf'("(?>(?:[^"\\\n]|\\[^{TOKEN}])*)"|[A-Za-z_]\w*+|\.?[0-9{TOKEN}](?>(?:[eE][-+]\d|[\w.{TOKEN}])*)'
    r"|\|[|&]|&&|\+\+|--|>>|[-+*%^<>=!]=|[-+*/%^<>=!~?:,;$|@(){}\[\]\n]|\Z)"
)
_NUMBER = rf"[0-9{TOKEN}]*+\.?[0-9{TOKEN}]*+(?:[eE][-+]?\d+)?"
# A slash may stand in a bracket expression: an awk that stops there is left with an invalid expression.
_ESCAPE = rf"\\[^\n{TOKEN}]"
_REGEX_PLAIN_BRACKETS = rf"(?>(?:[^/\\\[\n]|{_ESCAPE}|\[\^?+(?>(?:[^\[\]\\\n{TOKEN}]|\\[a-z/]|\[:[a-z]+:\])+)\])*)/"
_REGEX_ANY_BRACKETS = rf"(?>(?:[^/\\\[\n]|{_ESCAPE}|\[\^?+\]?+(?>(?:[^/\[\]\\\n{TOKEN}]|{_ESCAPE}|\[:[a-z]+:\])*)\])*)/"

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
_BEFORE_CONDITION = frozenset(("if", "while", "for", "switch"))
# After one of these, some awks take a slash for a division and others for the start of a regular expression.
_SLASH_UNSURE = _BEFORE_CONDITION | frozenset(
    "++ -- length getline case default func function in delete next nextfile break continue "
    "BEGIN END BEGINFILE ENDFILE".split()
)
_STATEMENT_ENDS = ("", ";", "}", "\n", ")")
# Two made-up tokens: any regular expression, and the rest of a text that could not be split into tokens.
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
    text = program.replace(TOKEN, "").replace("\\\n", "")
    rest = program[start:].replace("\\\n", "")
    return (
        any(word in rest for word in (*_DOUBTS, "system"))
        or "|" in rest
        or (">" in rest and "print" in text)
        or ("<" in rest and "getline" in text)
        or TOKEN in program[start:]  # an empty value could join two halves of a name
    )


def _is_value(token: str) -> bool:
    """Whether an expression can end with this token."""
    return token in (")", "]", "++", "--", _REGEX) or token[:1].isalnum() or token.startswith(('"', "_", ".", TOKEN))


def _tokenize(text: str) -> tuple[list[str], int]:
    """The tokens and where they stop. The last is "" at the end of the text, or _UNREAD."""
    next_lexeme = re.compile(_LEXEME, re.ASCII).match
    tokens = ["\n", "\n"]  # With these in front, it is always safe to look two tokens back.
    parentheses: list[bool] = []  # For each one that is open, whether it holds the condition of an if or a loop.
    at, slash_unsure = 0, False
    while match := next_lexeme(text, at):
        token, end = match[1], match.end()
        if not token:
            return tokens + [""], end
        if token == "/":
            slash = None if slash_unsure else _slash(text, end, tokens)
            if slash is None:
                break
            token, end = slash
        elif _is_odd_number(token):
            break
        at = end
        if token == "\n" and (parentheses or not _is_value(tokens[-1])):
            # This newline does not end the statement in every awk, so it is left out.
            slash_unsure = bool(parentheses) and _is_value(tokens[-1])
            continue
        slash_unsure = token in _SLASH_UNSURE or token == _REGEX or token[0] == TOKEN
        if token == "(":
            parentheses.append(_expects_condition(tokens))
        elif token == ")":
            slash_unsure = parentheses.pop() if parentheses else True
        tokens.append(token)
    return tokens + [_UNREAD], at


def _slash(text: str, end: int, before: list[str]) -> tuple[str, int] | None:
    """The token that starts with the slash just before `end`, and where it ends. None if awks disagree."""
    last = before[-1]
    if last in _BEFORE_REGEX or not _is_value(last):
        regex = re.compile(_REGEX_PLAIN_BRACKETS).match(text, end) or re.compile(_REGEX_ANY_BRACKETS).match(text, end)
        return (_REGEX, regex.end()) if regex else None
    assignment_fits = last.isidentifier() and before[-2] in ("{", ";", "\n")
    if text.startswith("=", end) and not assignment_fits:
        return None  # gawk opens a regular expression at this `/=`.
    return "/", end


def _is_odd_number(token: str) -> bool:
    """Whether a token starts like a number and is none, as in `1system`, which awks split in different places."""
    return token[0] in ".0123456789" + TOKEN and not token.isdigit() and not re.fullmatch(_NUMBER, token)


def _expects_condition(before: list[str]) -> bool:
    last = before[-2] if before[-1] == "\n" else before[-1]
    return last in _BEFORE_CONDITION


def _find_effects(tokens: list[str], found: Reading) -> None:
    depth = 0
    printing: set[int] = set()  # The depths of parentheses at which a `print` is open, so that `>` redirects.
    getting: set[int] = set()  # The depths at which a `getline` is open, so that `<` redirects.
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
            _open(_literal(tokens, index + 1, _STATEMENT_ENDS), found, writing=True)
        elif token == "<" and depth in getting:
            _open(_literal(tokens, index + 1, (*_STATEMENT_ENDS, ">")), found, writing=False)
        elif token in ("|", "|&", "system"):
            found.runs(_command(tokens, index))
        elif token in _DOUBTS and not _harmless_use(tokens, index):
            found.distrust(_DOUBTS[token])


def _command(tokens: list[str], index: int) -> str | None:
    """The command of `system("cmd")`, `print | "cmd"` or `"cmd" | getline`. None if it is computed."""
    if tokens[index] == "system":
        return _literal(tokens, index + 2, (")",))
    if tokens[index + 1] != "getline":
        return _literal(tokens, index + 1, _STATEMENT_ENDS)
    if _is_value(tokens[index - 2]):
        return None  # The string is joined to what stands before it, as in `prefix "ls" | getline`.
    return _literal(tokens, index - 1, (tokens[index],))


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
    if tokens[index] != "ARGV" or tokens[index - 1] not in ("==", "!=") or len(after) < 4:
        return False
    opener, number, closer, following = after
    has_fixed_index = opener == "[" and number.isdigit() and closer == "]"
    return has_fixed_index and following in (*_STATEMENT_ENDS, "{", "&&", "||", "?")
