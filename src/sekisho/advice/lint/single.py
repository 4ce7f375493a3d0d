"""Checks of one rule at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from sekisho.advice.lint.findings import Check, Finding, at_keys, at_rule
from sekisho.advice.opinion import ANY_CODE, Opinion
from sekisho.advice.policies import is_hooked
from sekisho.disk.world import FOLDER, World, is_under, join
from sekisho.effects.tools import FORMER_NAMES, POWERSHELL, READER, SHELL, TOOLS, WRITER, ToolKind, tool_named
from sekisho.masking import holds_secret
from sekisho.policy.commands import segments_of
from sekisho.policy.generate import path_rule
from sekisho.policy.intended import TOP_FOLDERS, intended_rules
from sekisho.policy.policy import Policy
from sekisho.policy.rules import LISTS, BadRule, Rule, Source
from sekisho.policy.spelling import Misspelt, governing, in_plain_characters, typed_rule
from sekisho.programs.arguments import Command
from sekisho.visible import visible

if TYPE_CHECKING:
    from sekisho.policy.document import Keys

_CLOSERS = frozenset("do done then else elif fi esac { }".split())
_OPENERS = {"for": "done", "while": "done", "until": "done", "select": "done", "if": "fi", "case": "esac"}
_CLIENT_MARK = "__NEW_LINE"  # what some versions of Claude Code save in place of a line break


def check_rules(source: Source, policy: Policy, start: str, world: World) -> Iterator[Finding]:
    hooked, opinion = is_hooked(source.scope, policy), Opinion(start, world)
    for verdict in LISTS:
        texts = source.get("permissions", verdict)
        if not isinstance(texts, list):
            continue
        for index, text in enumerate(texts):
            keys = ("permissions", verdict, index)
            if not isinstance(text, str):
                message, subject = "is not a string", json.dumps(text, ensure_ascii=False)
                yield at_keys(Check.MALFORMED_RULE, source, keys, message, 'Write "Tool(specifier)".', subject=subject)
            elif error := _slip(text, verdict):
                yield from _text(text, source, keys)
                fix = f"Write {error.fix}" if error.fix else "Write Tool or Tool(specifier), or remove it."
                yield at_keys(_kind_of(error, text), source, keys, f"never applies: {error.cause}", fix, subject=text)
            else:
                findings = check_rule(Rule(text, verdict, source, keys), opinion, hooked)
                yield from (_unless_written(finding, texts) for finding in findings)


def _unless_written(finding: Finding, texts: list[object]) -> Finding:
    """The advice to write a rule is no use where the list already has it."""
    meant = finding.fix.removeprefix("Write ")
    return replace(finding, fix=f"Remove it: {meant} is already there.") if meant in texts else finding


def check_rule(rule: Rule, opinion: Opinion, hooked: bool) -> Iterator[Finding]:
    """`hooked` says that Sekisho decides wherever this rule applies."""
    findings = list(_check_text(rule, opinion, hooked))
    yield from findings
    if not findings and rule.restricts and rule.specifier:
        yield from _mistyped(rule)


def _mistyped(rule: Rule) -> Iterator[Finding]:
    if not in_plain_characters(rule.text).isascii():
        return  # In a Japanese name, full-width characters are likely to be meant.
    meant = [other.text for other in intended_rules(rule.text)]
    # Brackets are most often meant as a pattern, as in `*.[ch]`, unless they are a whole name, as in `app/[id]`.
    if not re.search(r"(?:^|/)\[[\w.\[]{2,}\]+(?:[/.]|$)", rule.specifier or ""):
        meant = [text for text in meant if "\\[" not in text]
    meant = [text for text in meant if not intended_rules(text) and not text.startswith(f"{rule.tool}(//")]
    if meant:
        message = "does not match what it seems to mean, so those calls only ask"
        yield at_rule(Check.MISTYPED, rule, message, "Write " + " and ".join(meant))


def _check_text(rule: Rule, opinion: Opinion, hooked: bool) -> Iterator[Finding]:
    yield from _text(rule.text, rule.source, rule.keys)
    name, opened, rest = rule.text.strip().partition("(")
    kind = tool_named(rule.tool).kind
    if not hooked and (meant := governing(rule)):
        message = "is never consulted by Claude Code, which takes paths in Read and Edit rules only"
        yield at_rule(Check.NEEDS_HOOK, rule, message, f"Write {meant}", rewrite=meant if kind is WRITER else None)
    elif not hooked and FORMER_NAMES.get(name, name) != rule.tool:
        meant = rule.tool + opened + rest
        yield at_rule(Check.NEEDS_HOOK, rule, f"does not spell {rule.tool} exactly", f"Write {meant}", rewrite=meant)
    if rule.parameter is None and kind in (SHELL, POWERSHELL):
        yield from _command(rule, kind, opinion)
    elif rule.parameter is None and rule.specifier and kind in (READER, WRITER):
        yield from _path(rule, rule.specifier, rule.source.anchor or opinion.start, opinion.world)


def _slip(text: str, verdict: str) -> BadRule | None:
    """Why a saved rule never applies. A deny or ask rule on `bash` does apply, though only for Sekisho."""
    try:
        typed_rule(text, verdict)
    except Misspelt as error:
        with suppress(BadRule):
            if Rule(text, verdict).tool in TOOLS:
                return None
        return error
    except BadRule as error:
        return error
    return None


def _kind_of(error: BadRule, text: str) -> Check:
    name, _, rest = text.strip().partition("(")
    field = tool_named(name).field
    if field and re.match(rf"\s*{field}\s*:", rest):
        return Check.MAIN_FIELD
    return Check.UNKNOWN_TOOL if isinstance(error, Misspelt) else Check.MALFORMED_RULE


def _text(text: str, source: Source, keys: Keys) -> Iterator[Finding]:
    if holds_secret(text):
        fix = "Remove the rule, and replace the secret with a new one."
        yield at_keys(Check.SECRET_IN_RULE, source, keys, "holds a secret", fix, subject=text)
    if visible(text) != text:
        message = "holds a character that cannot be seen"
        yield at_keys(Check.HIDDEN_CHARACTER, source, keys, message, "Type the rule again.", subject=text)


def _command(rule: Rule, kind: ToolKind, opinion: Opinion) -> Iterator[Finding]:
    specifier, start, world = rule.specifier or "", opinion.start, opinion.world
    if not rule.restricts and specifier:
        segments = [words for _, words in segments_of(specifier)]
        if kind is SHELL and (junk := _junk(rule, specifier, segments)):
            yield junk
            return
        if len(segments) > 1 and segments[-1][-1] == "*":
            message = "matches no line but its own text, star and all"
            yield at_rule(Check.COMPOUND_RULE, rule, message, "Write one rule for each command.")
    yield from _breadth(rule, opinion)
    if redirect := re.fullmatch(r"(?:\* *)?\d?>>? *([^\s*:]+)[\s*:]*", specifier):
        path = world.real(world.expand_home(redirect[1]), start)
        meant = path_rule("Edit", path, start, world.home, is_folder=world.kind(path) == FOLDER)
        yield at_rule(Check.REDIRECT_RULE, rule, "never matches a redirect", f"Write {meant}")
    colon = re.search(r"(?<!\S)([\w-]+):\*(?=[^/:])", specifier) if ":*" in specifier else None
    if colon and not _names_scripts(specifier[: colon.end(1)].split()):
        meant = rule.text.replace(colon[0], colon[1] + " *", 1)
        yield at_rule(Check.INNER_COLON, rule, f"matches only where a real colon follows {colon[1]}", f"Write {meant}")


def _breadth(rule: Rule, opinion: Opinion) -> Iterator[Finding]:
    concern = opinion.of(rule)
    if concern is ANY_CODE:
        fix = "Name the scripts or subcommands that you need, one rule each."
        yield at_rule(Check.ANY_CODE, rule, concern.clause, fix)
    elif concern and concern.is_serious:
        yield at_rule(Check.COVERS_HARM, rule, concern.clause, "Write out the forms that you need, or accept this.")


def _names_scripts(words: list[str]) -> bool:
    """As in `npm run test:* --silent`, where the colon is part of the scripts' names."""
    command = Command(words)
    takes_script_names = bool(command.operands) or command.root.entry.runs_project_scripts
    return len(words) > 1 and command.spec.entry.runs_project_scripts and takes_script_names


def _junk(rule: Rule, specifier: str, segments: list[list[str]]) -> Finding | None:
    first = segments[0][0]
    if first in _CLOSERS - {"{"} or (first in _OPENERS and not re.search(rf"\b{_OPENERS[first]}\b", specifier)):
        # No line that parses can equal it. An open pattern could still match a program of that name, in quotes.
        return at_rule(Check.JUNK, rule, "is a piece of a loop or condition, not a command", "Remove it.", rewrite="")
    if _CLIENT_MARK in specifier:
        return at_rule(Check.JUNK, rule, "holds a marker that no command has", "Remove it.", rewrite="")
    if "\n" in specifier:
        what = "heredoc" if "<<" in specifier else "script"
        return at_rule(Check.JUNK, rule, f"is a whole {what}, and matches only the very same text", "Remove it.")
    return None


def _path(rule: Rule, specifier: str, anchor: str, world: World) -> Iterator[Finding]:
    path = specifier.removeprefix("!")
    if path[:1] == "/" and path[:2] != "//":
        top = path.split("/")[1]
        spelled_out = is_under(path, anchor) or is_under(path, world.home)
        if (spelled_out or top in TOP_FOLDERS) and not world.kind(join(anchor, top)):
            meant = rule.text.replace(path, "/" + path, 1)
            yield at_rule(Check.RELATIVE_PATH, rule, f"means {anchor.rstrip('/')}{path}", f"Write {meant}")
    if variable := re.match(r"\$\{\w+\}|\$[A-Z_]+(?=/|$)|%\w+%", path):
        is_home = variable[0].strip("${}%") in ("HOME", "USERPROFILE")
        fix = f"Write {rule.text.replace(variable[0], '~', 1)}" if is_home else "Write the path out."
        yield at_rule(Check.LITERAL_PATH, rule, f"means a folder that is really named {variable[0]}", fix)
    elif braces := re.search(r"\{[^{},]*+,[^{}]*+\}", path):
        fix = "Write one rule for each alternative."
        yield at_rule(Check.LITERAL_PATH, rule, f"means a name that really holds {braces[0]}", fix)
