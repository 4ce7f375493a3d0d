"""A script that starts with `case "$1" in` runs only the arm that its first argument picks."""

from __future__ import annotations

import re
from itertools import pairwise

from sekisho.syntax.bash import nodes
from sekisho.syntax.bash.lexer import ShellSyntaxError, TooDeep
from sekisho.syntax.bash.parser import parse

_PLAIN_WORD = r"[\w:-]+"
_FIRST_ARGUMENT = r'"?\$(?:1|\{1(?::?-[\w-]*)?\})"?'
# The script changes its arguments, or starts itself again with others.
_MAY_PICK_ANOTHER = r"""(?m)\bshift\b|\bset\b.* --|\beval\b|(?:^|[;&|(){]|\b(?:exec|then|do|else|\w*sh))\s*"?\$\{?0"""


def without_other_arms(text: str, argument: str) -> str:
    """`text` without the arms that cannot run. If that cannot be told, it is left as it is."""
    if "case " not in text or not re.fullmatch(_PLAIN_WORD, argument) or re.search(_MAY_PICK_ANOTHER, text):
        return text
    try:
        commands = parse(text).commands
    except (ShellSyntaxError, TooDeep):
        return text
    for node in reversed(commands):
        if isinstance(node, nodes.Case) and not node.falls_through and _picks_by_argument(node.words[0], text):
            arms = _arms(node, text)
            for patterns, following in reversed(list(pairwise(arms))):
                if all(word.text != argument and re.fullmatch(_PLAIN_WORD, word.text or "") for word in patterns):
                    text = text[: patterns[0].start] + text[following[0].start :]
    return text


def _picks_by_argument(subject: nodes.Word, text: str) -> bool:
    """It is `$1`, or a variable that is set once, to `$1`."""
    written = text[subject.start : subject.end]
    if name := re.fullmatch(r'"?\$\{?([A-Za-z_]\w*)\}?"?', written):
        settings = re.findall(rf"(?m)^(.*)(?<![\w${{]){name[1]}\b(?:=|(?= in\b)|(?=\s*$))(.*)", text)
        return len(settings) == 1 and not settings[0][0] and bool(re.fullmatch(_FIRST_ARGUMENT, settings[0][1]))
    return bool(re.fullmatch(_FIRST_ARGUMENT, written))


def _arms(node: nodes.Case, text: str) -> list[list[nodes.Word]]:
    """The patterns of each arm."""
    arms: list[list[nodes.Word]] = []
    for word in node.words[1:]:
        if arms and text[arms[-1][-1].end : word.start].strip() == "|":
            arms[-1].append(word)
        else:
            arms.append([word])
    return arms
