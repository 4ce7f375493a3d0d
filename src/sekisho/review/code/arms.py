"""A script that starts with `case "$1" in` runs only the arm that its first argument picks."""

from __future__ import annotations

import re
from itertools import pairwise

from sekisho.syntax.bash import nodes
from sekisho.syntax.bash.lexer import ShellSyntaxError, TooDeep
from sekisho.syntax.bash.parser import parse

_PLAIN_WORD = r"[\w:-]+"
_FIRST_ARGUMENT = r'"?\$(?:1|\{1(?::?-[\w-]*)?\})"?'
_SET = r"(?m)(?:^|[;&|(){]|\b(?:then|do|else|builtin|command))[ \t]*set\b([^\n;&|#)]*)"
_ONLY_OPTIONS = r"(?>\s+[-+]\w*o \w+|\s+[-+]\w+)*\s*"
_OWN_PATH = r"\$(?:0|\{0\}|\{?BASH_SOURCE)"
# Nothing here starts the script: its folder, its name in a message, and a comment.
_ONLY_MENTIONS = r"(?im)\bdirname [^\n;&|)]*|\b(?:echo|printf|basename|usage:) [^\n;&|()`]*|^[ \t]*#.*"
_READING_INTO = r"\b(?:read|readarray|mapfile|getopts|printf -v)\b.*"


def without_other_arms(text: str, argument: str) -> str:
    """`text` without the arms that cannot run. If that cannot be told, it is left as it is."""
    if "case " not in text or not re.fullmatch(_PLAIN_WORD, argument) or _may_pick_another(text):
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


def _may_pick_another(text: str) -> bool:
    """Whether the script changes its arguments or how they are matched, or starts itself again with others."""
    sets_arguments = not all(re.fullmatch(_ONLY_OPTIONS, words) for words in re.findall(_SET, text))
    starts_itself = re.search(_OWN_PATH, re.sub(_ONLY_MENTIONS, "", text))
    return bool(sets_arguments or starts_itself or re.search(r"\b(?:shift|eval|nocasematch)\b", text))


def _picks_by_argument(subject: nodes.Word, text: str) -> bool:
    written = text[subject.start : subject.end]
    if variable := re.fullmatch(r'"?\$\{?([A-Za-z_]\w*)\}?"?', written):
        return _holds_argument(variable[1], text)
    return bool(re.fullmatch(_FIRST_ARGUMENT, written))


def _holds_argument(name: str, text: str) -> bool:
    """Whether the variable is set only once, by a line such as `NAME=$1`."""
    bare = rf"(?<![\w${{]){name}\b"
    settings = re.findall(rf"(?m){bare}(?:\+?=|\[| in\b|\s*$)", text)
    is_read_into = re.search(_READING_INTO + bare, text)
    return len(settings) == 1 and not is_read_into and bool(re.search(rf"(?m)^{name}={_FIRST_ARGUMENT}$", text))


def _arms(node: nodes.Case, text: str) -> list[list[nodes.Word]]:
    """The patterns of each arm."""
    arms: list[list[nodes.Word]] = []
    for word in node.words[1:]:
        if arms and text[arms[-1][-1].end : word.start].strip() == "|":
            arms[-1].append(word)
        else:
            arms.append([word])
    return arms
