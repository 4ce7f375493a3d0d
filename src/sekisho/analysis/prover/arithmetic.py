"""Constant arithmetic.

With unknown text or an assignment in it, bash could run code or fail, so that is not followed.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.prover.state import State

_LIMIT = 10**15  # Far below where bash's numbers wrap around.
_TOKENS = r"\s*(0|[1-9][0-9]{0,14}|[-+*/%()])"


def constant(expression: str, state: State) -> int | None:
    """The value of whole numbers, and variables that surely hold one, joined by `+ - * / %` and parentheses."""

    def number(name: re.Match[str]) -> str:
        value, *others = state.variables.get(name[0], ("",))
        return f"({value})" if isinstance(value, str) and value.isdecimal() and not others else name[0]

    expression = re.sub(r"[A-Za-z]\w*", number, expression)
    is_plain = len(expression) < 200 and re.fullmatch(f"(?>(?:{_TOKENS})+)\\s*", expression)
    if not is_plain or "++" in expression or "--" in expression:
        return None
    tokens = re.findall(_TOKENS, expression)[::-1]
    try:
        value = _sum(tokens)
    except (ValueError, IndexError, ZeroDivisionError):
        return None
    return None if tokens else value


def _sum(tokens: list[str]) -> int:
    """Here and below, `tokens` are those still to read, the next one last."""
    value = _product(tokens)
    while tokens and tokens[-1] in "+-":
        sign = tokens.pop()
        value += _product(tokens) if sign == "+" else -_product(tokens)
    return value


def _product(tokens: list[str]) -> int:
    value = _factor(tokens)
    while tokens and tokens[-1] in "*/%":
        operator, right = tokens.pop(), _factor(tokens)
        if operator == "*":
            value *= right
        else:
            quotient = int(value / right)  # Bash rounds towards zero.
            value = quotient if operator == "/" else value - quotient * right
        if abs(value) > _LIMIT:
            raise ValueError("too large")
    return value


def _factor(tokens: list[str]) -> int:
    token = tokens.pop()
    if token in "+-":
        return _factor(tokens) if token == "+" else -_factor(tokens)
    if token != "(":
        return int(token)
    value = _sum(tokens)
    if tokens.pop() != ")":
        raise ValueError("a parenthesis is not closed")
    return value
