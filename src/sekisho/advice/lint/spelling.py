"""Slips of the hand in a name or a rule, and what was probably meant."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from sekisho.effects.tools import FORMER_NAMES, READER, TOOLS, WRITER, tool_named
from sekisho.policy.rules import BadRule, Rule, split_rules

_OTHER_TOOLS = ("TeamCreate", "TeamDelete", "SendFeedback", "SlashCommand", "Cd")  # real, though not in the table
_OTHER_NAMES = {"shell": "Bash", "fetch": "WebFetch"}
_MAX_SLIPS = 4  # in one rule, each hiding the next


class Misspelt(BadRule):
    """The name is near a known tool's, though an agent could have a tool of that name."""


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is a slip for. Close enough that a name newer than our lists is left alone."""

    def plain(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    typed = plain(name)
    candidates = {text: one for one in known if abs(len(text := plain(one)) - len(typed)) <= 1 + (len(typed) > 12)}
    swapped = [text for text in candidates if text[:1] == typed[:1] and sorted(text) == sorted(typed)]
    close = swapped or get_close_matches(typed, candidates, 1, 0.85 if len(typed) > 6 else 0.75)
    return candidates[close[0]] if close else None


def is_tool(name: str, tools: Collection[str] = ()) -> bool:
    """`tools`, here and below, are the names of the agent's own."""
    return name in TOOLS or name in FORMER_NAMES or name in _OTHER_TOOLS or name in tools or name.startswith("mcp__")


def governing(rule: Rule) -> str | None:
    """A path rule on a tool other than Read or Edit, as Claude Code needs it written."""
    kind = tool_named(rule.tool).kind
    if kind not in (READER, WRITER) or rule.tool in ("Read", "Edit") or not rule.specifier or rule.parameter:
        return None
    return f"{'Read' if kind == READER else 'Edit'}({rule.text.strip().partition('(')[2]}"


def typed_rule(text: str, verdict: str, tools: Collection[str] = ()) -> Rule:
    """`Rule`, but stricter about slips. Raises BadRule, with a fix that is itself valid if there is one."""
    try:
        return _strict(text.strip(), verdict, tools)
    except BadRule as error:
        raise type(error)(error.cause, _mended(error.fix, verdict, tools)) from None


def _mended(text: str, verdict: str, tools: Collection[str]) -> str:
    for _ in range(_MAX_SLIPS):
        try:
            return governing(_strict(text, verdict, tools)) or text
        except BadRule as error:
            text = error.fix
    return ""


def _strict(text: str, verdict: str, tools: Collection[str]) -> Rule:
    if not text:
        raise BadRule("the rule is empty")
    if len(text) > 2 and text[0] in "\"'`" and text.rstrip(",")[-1] == text[0]:
        raise BadRule("a rule is written without quotes", text.rstrip(",")[1:-1])
    name, opened, rest = text.partition("(")
    if unicodedata.normalize("NFKC", name) != name or (opened and text.endswith("）")):
        head, wide, tail = text.partition("(" if opened and "（" not in name else "（")
        inside = f"({tail[:-1] if tail.endswith((')', '）')) else tail})" if wide else ""
        raise BadRule("it is typed in full-width characters", unicodedata.normalize("NFKC", head) + inside)
    several = split_rules(text) if ")" in rest[:-1] or not name.isidentifier() else []
    if len(several) > 1 and all(is_tool(one.partition("(")[0], tools) for one in several):
        raise BadRule("these are several rules, and each needs an entry of its own")
    if not is_tool(name, tools):
        if not opened and re.search("[ /]", name) and re.split("[ :]", name)[0] not in TOOLS:
            raise BadRule("a command is written inside Bash(...)", f"Bash({text})")
        if tool := _meant_tool(name.strip(), tools):
            raise Misspelt(f"no tool is called `{name}`", tool + opened + rest)
    return Rule(text, verdict)


def _meant_tool(name: str, tools: Collection[str]) -> str | None:
    if mcp := re.fullmatch(r"(?i)mcp(?:_+|[.-])([^*]+)", name):
        return "mcp__" + mcp[1]
    if not re.fullmatch(r"[\w-]+", name):
        return None
    if "_" in name and name.islower():  # as other agents and frameworks name their tools, such as web_search
        return near_miss(name, tools)
    return _OTHER_NAMES.get(name.lower()) or near_miss(name, [*TOOLS, "Task", *tools])
