"""What a mistyped or misplaced deny or ask rule plainly meant.

`Read(".env")` is valid, but it is about a file with quotes in its name, so it protects nothing. What must hold: a rule
that is found here only ever asks, and the rule as it was written still stands.
"""

from __future__ import annotations

import re

from sekisho.effects.tools import FETCH, TOOLS
from sekisho.policy.rules import BadRule, NamesMainField, Rule, RuleList, TakesNoSpecifier
from sekisho.policy.spelling import in_plain_characters, is_tool, mended, unquoted
from sekisho.programs.arguments import Command
from sekisho.programs.catalogue import BUILT_IN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.policy.document import Keys
    from sekisho.policy.rules import Source

TOP_FOLDERS = frozenset("home Users root etc tmp var usr opt mnt srv private proc sys dev Volumes Library c".split())
_MAX_READINGS = 64
_MAX_LENGTH = 1000
# Most rules are no more than this, and have no other reading.
_PLAIN_COMMAND = r"(?a)[\w./=*~][\w./=*~ -]*(?:(?<=\w):\*)?"
_PLAIN_PATH = r"(?a)(?:~/|//|(?![/~]))[\w./*-]+"
# Keys that Claude Code ignores, in lower case and without punctuation.
_RESTRICTING_KEYS = frozenset(
    """deny denny dney deni denied denies denylist denyrules deniedtools disallow disallowed disallowedtools block
    blocked blocklist blockedtools ask asks aks asklist""".split()
)


def intended_rules(text: str, source: Source | None = None, keys: Keys = ()) -> list[Rule]:
    """The ask rules for what the deny or ask rule `text` may have been meant to say, besides what it does say."""
    if len(text) > _MAX_LENGTH:
        return []
    pending = _as_specifier(text.strip())
    if not (text.isidentifier() and text.islower()):  # That is how an agent's own tools are named.
        pending += [rule.text for rule in mended(text, RuleList.ASK, takes_fix=_is_plain_slip)]
    found: dict[str, None] = {}
    for reading in pending:
        try:
            rule = Rule(reading, RuleList.ASK)
        except BadRule:
            continue
        found[reading] = None
        if len(pending) < _MAX_READINGS:
            pending += [other for other in _other_readings(rule) if other not in pending]
    return [Rule(reading, RuleList.ASK, source, keys) for reading in found if reading != text.strip()]


def misplaced_rules(source: Source) -> Iterator[tuple[str, Keys]]:
    """The deny and ask rules that stand under a key which nothing reads, each with its place."""
    data = source.document.data if source.document else {}
    sections = [(name,) for name in data if name.strip().lower().startswith(("perm", "sekisho"))]
    for section in ((), *sections, ("permissions", "permissions")):
        values = source.get(*section)
        if not isinstance(values, dict):
            continue
        for name, value in values.items():
            is_read = section == ("permissions",) and name in (RuleList.DENY, RuleList.ASK)
            if not is_read and "".join(filter(str.isalpha, name.lower())) in _RESTRICTING_KEYS:
                yield from ((text, (*section, name)) for text in strings_in(value))


def strings_in(value: object) -> list[str]:
    """The value if it is a string, or else the strings of a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _is_plain_slip(error: BadRule) -> bool:
    return not isinstance(error, NamesMainField | TakesNoSpecifier)


def _as_specifier(text: str) -> list[str]:
    """A path or a program that stands alone, without its tool."""
    if "(" in text or is_tool(text):
        return []
    if re.fullmatch(r"(?:\*?\.|~/)\S+|\S*/\S*", text):
        return [f"Read({text})"]
    return [f"Bash({text} *)"] if BUILT_IN.program(text) else []


def _other_readings(rule: Rule) -> list[str]:
    """The rule with one slip in its specifier mended, in each way that there is."""
    specifier, tool = rule.specifier, TOOLS.get(rule.tool)
    if specifier is None or tool is None or specifier.startswith("!"):
        return []
    if re.fullmatch(_PLAIN_COMMAND if tool.is_shell else _PLAIN_PATH, specifier):
        return []
    if specifier.partition("(")[0] in TOOLS and specifier.endswith(")"):  # As in `Bash(Read(.env))`.
        return [specifier]
    if tool.is_shell:
        readings = _command_readings(specifier)
    elif rule.is_about_path:
        readings = _path_readings(specifier)
    elif tool.kind is FETCH:
        readings = _domain_readings(specifier.partition(":")[2].strip())
    else:
        readings = [*specifier.split(","), ":".join(unquoted(side.strip()) for side in specifier.split(":"))]
    readings += [unquoted(specifier), in_plain_characters(specifier), *_without_braces(specifier)]
    # A reading that is nothing but wildcards would be about everything, which no slip plainly means.
    narrow = (reading.strip() for reading in readings if reading.strip("*./~: ") and reading.strip() != specifier)
    return [f"{rule.tool}({reading})" for reading in narrow]


def _command_readings(text: str) -> list[str]:
    readings = [
        re.sub(r"(?<=\w)(?::\s+\*|:|[;,]\*)$", " *", text),
        re.sub(r"(?<=\s)[–—−](?=\w)", "-", re.sub(r"(?<=\s)[–—−](?=\w{4})", "--", text)),
        re.sub(r"""^(["'`“‘])([^"'`]+)["'`”’](:\*| \*)$""", r"\2\3", text),
        text.removeprefix("$ "),
        *re.split(r"(?<=\*)\s*,\s*|,\s+(?=[\w -]+[ :]\*$)", text),
    ]
    start = re.sub(r"\s+:\s*\*$", "", text)
    if start != text and "*" not in start and not Command(start.split()).operands:
        readings.append(start + " *")  # `git push :*` has a stray blank, while `git push origin :*` has a refspec.
    return readings


def _path_readings(text: str) -> list[str]:
    readings = [
        re.sub(r"(?<=[^\s*])\s+\*$|\s*:\s*\*{0,2}$|[,;]$", "", text),
        re.sub(r"\s*(/)\s*|(?<=[*.~])\s+|\s+(?=\.\w+$)", r"\1", text),
        re.sub(r"(?<!\\)([][])", r"\\\1", text),
        re.sub(r"^(?:\$HOME|\$\{HOME\}|%USERPROFILE%|~(?=\.))/?", "~/", text),
        re.sub(r"^\$\{?(?:PWD|CLAUDE_PROJECT_DIR|workspaceFolder)\}?/", "./", text),
        re.sub(r"^\((.*)\)$|^([^(]*)\)$", r"\1\2", text),
        re.sub(r"\\(?=\w|\*\*|\*\.|\.\w)", "/", text),
    ]
    if text.startswith("/") and text.split("/")[1] in TOP_FOLDERS:
        readings.append("/" + text)
    if "{" not in text:
        readings += re.split(r"[,;|]", text)
    if re.fullmatch(r"\S*[\w*](?:\s+(?:[.~]/\S+|\*\*/\S+|[\w*-]*\.[\w.*-]+))+", text) and re.search(r"^\S*[./]", text):
        readings += text.split()  # Every word looks like a path of its own, unlike those of `My Documents/**`.
    return readings


def _domain_readings(host: str) -> list[str]:
    hosts = [*re.split(r"[,;|\s]+", host), unquoted(host), re.sub(r":(?:\*|\d+)$", "", host), host.lstrip(".")]
    if host.startswith("."):
        hosts.append("*" + host)
    return ["domain:" + one.removeprefix("domain:") for one in hosts if one != host and one.strip("*")]


def _without_braces(text: str) -> list[str]:
    braces = re.search(r"\{([^{},]*+,[^{}]*+)\}", text)
    if braces is None:
        return []
    return [text[: braces.start()] + choice.strip() + text[braces.end() :] for choice in braces[1].split(",")]
