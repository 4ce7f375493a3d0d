"""Slips in the form of a rule, such as quotes around it or a misspelt tool, and the rule that was probably meant."""

from __future__ import annotations

import re

from sekisho.effects.tools import FORMER_NAMES, READER, TOOLS, tool_named
from sekisho.policy.near_miss import near_miss
from sekisho.policy.rules import BadRule, Rule, split_rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

_OTHER_TOOLS = ("TeamCreate", "TeamDelete", "SendFeedback", "SlashCommand", "Cd")  # Real, though not in the table.
_OTHER_NAMES = {"shell": "Bash", "fetch": "WebFetch"}
_MAX_SLIPS = 4  # In one rule, where each hides the next.
_QUOTES = "\"'`“”‘’「」"


class Misspelt(BadRule):
    """The name is near a known tool's, though an agent could have a tool of that name."""


class SeveralRules(BadRule):
    def __init__(self, rules: list[str]) -> None:
        super().__init__("these are several rules, and each needs an entry of its own")
        self.rules = rules


def is_tool(name: str, tools: Collection[str] = ()) -> bool:
    """`tools`, here and below, are the names of the agent's own."""
    return name in TOOLS or name in FORMER_NAMES or name in _OTHER_TOOLS or name in tools or name.startswith("mcp__")


def governing(rule: Rule) -> str | None:
    """A path rule on a tool other than Read or Edit, as Claude Code needs it written."""
    if not rule.is_about_path or rule.tool in ("Read", "Edit"):
        return None
    tool = "Read" if tool_named(rule.tool).kind is READER else "Edit"
    return f"{tool}({rule.text.strip().partition('(')[2]}"


def typed_rule(text: str, verdict: str, tools: Collection[str] = ()) -> Rule:
    """`Rule`, but stricter about slips. Raises BadRule, with a fix that is itself valid if there is one."""
    try:
        return _strict(text, verdict, tools)
    except SeveralRules:
        raise
    except BadRule as error:
        found = mended(text, verdict, tools)
        fix = (governing(found[0]) or found[0].text) if len(found) == 1 else ""
        raise type(error)(error.cause, fix) from None


def mended(
    text: str,
    verdict: str,
    tools: Collection[str] = (),
    takes_fix: Callable[[BadRule], bool] = lambda error: True,
    slips: int = _MAX_SLIPS,
) -> list[Rule]:
    """The valid rules that `text` is, or that it becomes with each fix that `takes_fix` agrees to."""
    try:
        return [_strict(text, verdict, tools)]
    except SeveralRules as error:
        fixes = error.rules
    except BadRule as error:
        fixes = [error.fix] if error.fix and takes_fix(error) else []
    if slips == 0:
        return []
    return [rule for fix in fixes for rule in mended(fix, verdict, tools, takes_fix, slips - 1)]


def unquoted(text: str) -> str:
    """`text` without the quotes around all of it."""
    inner = text[1:-1]
    is_quoted = len(text) > 2 and text[0] in _QUOTES and text[-1] in _QUOTES and text[0] not in inner
    return inner if is_quoted else text


def in_plain_characters(text: str) -> str:
    """`text` with full-width and other variant characters as their usual ones, and without invisible ones."""
    if text.isascii():
        return text
    import unicodedata  # An ordinary hook call has no use for it, and must stay quick to start.

    visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
    return unicodedata.normalize("NFKC", visible).replace("、", ",").replace("。", ".").replace("〜", "~")


def _strict(text: str, verdict: str, tools: Collection[str]) -> Rule:
    text = text.strip()
    name, opened, rest = text.partition("(")
    is_plain = name in TOOLS and (not opened or rest.find(")") == len(rest) - 1)
    if not is_plain:
        _check_punctuation(text)
        _check_is_one_rule(text, tools)
        if not is_tool(name, tools):
            _check_name(name, opened + rest, tools)
    return Rule(text, verdict)


def _check_punctuation(text: str) -> None:
    if not text:
        raise BadRule("the rule is empty")
    if (inner := unquoted(text.rstrip(","))) != text.rstrip(","):
        raise BadRule("a rule is written without quotes", inner)
    name, opened, _ = text.partition("(")
    if in_plain_characters(name) != name or (opened and text.endswith("）")):
        head, wide, tail = text.partition("(" if opened and "（" not in name else "（")
        inside = f"({tail[:-1] if tail.endswith((')', '）')) else tail})" if wide else ""
        raise BadRule("it is typed in full-width or invisible characters", in_plain_characters(head) + inside)
    if (other := re.fullmatch(r"(\w+)\s*[\[{<【「](.*)[]}>】」)]", text)) and other[1] in TOOLS:
        raise BadRule("a specifier is written in parentheses", f"{other[1]}({other[2]})")
    if stray := re.fullmatch(r"(?s)(?:[-*•,;]\s+|[,;\"'`])(\w.*)|(\w+)[,;]|(\w+):\s*(\w+\(.*\))", text):
        raise BadRule("it has stray punctuation", stray[1] or stray[2] or stray[4])


def _check_is_one_rule(text: str, tools: Collection[str]) -> None:
    name, opened, rest = text.partition("(")
    names = re.split(r"\s*[,|/+]\s*", name)
    if len(names) > 1 and all(is_tool(one, tools) for one in names):  # As in `Read|Edit(.env)`.
        raise SeveralRules([one + opened + rest for one in names])
    separated = re.sub(r"""[)）]["']?\s*(?:[,;|、，]+|and\b|or\b)?\s*["']?(?=[A-Z]\w+[(（]|mcp__)""", "),", text)
    several = split_rules(separated.replace("（", "(").replace("）", ")"))
    if len(several) > 1 and all(is_tool(one.partition("(")[0], tools) for one in several):
        raise SeveralRules(several)


def _check_name(name: str, rest: str, tools: Collection[str]) -> None:
    if not rest and re.search(r"[ /]|:\*$", name) and re.split("[ :]", name)[0] not in TOOLS:
        raise BadRule("a command is written inside Bash(...)", f"Bash({name})")
    if tool := _meant_tool(name.strip(), tools):
        raise Misspelt(f"no tool is called `{name}`", tool + rest)


def _meant_tool(name: str, tools: Collection[str]) -> str | None:
    if mcp := re.fullmatch(r"(?i)mcp(?:_+|[.-])([^*]+)", name):
        return "mcp__" + mcp[1]
    if not re.fullmatch(r"[\w-]+", name):
        return None
    if "_" in name and name.islower():  # Other agents and frameworks name their tools so, as in `web_search`.
        return near_miss(name, tools)
    return _OTHER_NAMES.get(name.lower()) or near_miss(name, [*TOOLS, "Task", *tools])
