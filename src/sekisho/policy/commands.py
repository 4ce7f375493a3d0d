"""The specifier of a shell rule, as words with wildcards."""

from __future__ import annotations

import re

from sekisho.disk.globs import joins
from sekisho.programs.arguments import Command
from sekisho.programs.catalogue import BUILT_IN
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sekisho.policy.rules import Rule
    from sekisho.programs.model import Entry

    Canonical = Callable[[Sequence[str]], list[str]]  # a shell's one spelling of a command; bash needs none

_CODE_CMDLETS = """invoke-expression invoke-command invoke-item start-process start-job start-threadjob add-type
    new-object import-module""".split()
STAR = "\ud804"  # stands for `\*`, a star that is no wildcard
_SPECIAL = frozenset("'\"\\|&;<>\n")
_TOKEN = r"""(?s)([<>]&|&>)|(\s*(?:\|\||&&|\|&?|;|\n)\s*)|(\s+)|'([^']*)'?|"((?:[^"\\]|\\.)*)"?|\\(.)|(.)"""


def segments_of(specifier: str, canonical: Canonical | None = None) -> list[tuple[str, list[str]]]:
    """A specifier's commands, each with the operator before it, as words without their quotes."""
    if specifier.endswith(":*"):
        specifier = specifier[:-2] + " *"
    if canonical:
        segments = segments_of(specifier.replace("\\", "\\\\") if "'" not in specifier else specifier)
        return [(operator, canonical(words)) for operator, words in segments]
    if _SPECIAL.isdisjoint(specifier):
        return [("", specifier.split())]
    segments = [("", [])]
    fresh = True
    for token in re.finditer(_TOKEN, specifier):
        redirect, operator, blanks, single, double, escaped, plain = token.groups()
        if operator:
            segments.append((operator.strip() or ";", []))
        if operator or blanks:
            fresh = True
            continue
        text = re.sub(r'\\([$`"\\])', r"\1", double) if double else redirect or single or escaped or plain or ""
        if escaped == "*":
            text = STAR
        elif token[0] in ("' *", '" *'):
            text = "*"  # the client saves `git commit -m ' *`, cut off after the quote
        words = segments[-1][1]
        words.append(text if fresh else words.pop() + text)
        fresh = False
    return [segment for segment in segments if segment[1]] or [("", [specifier])]


def spells(pattern: Sequence[str], is_open: bool, words: Sequence[str], separator: str) -> bool:
    """With a blank as `separator`, it does not matter where one word ends and the next begins."""
    if not pattern:
        return is_open or not words
    text, wanted = separator.join(words), separator.join(pattern)
    if STAR in wanted:
        text = text.replace("*", STAR)
    if "*" not in wanted:
        return text == wanted or (is_open and text.startswith(wanted + separator))
    return joins(wanted.split("*"), text) or (is_open and joins(f"{wanted}{separator}*".split("*"), text))


class Pattern:
    """Words with `*` in them. A final `*` alone makes it `open`: any further words, or none.

    The first `literal` words hold no wildcard.
    """

    __slots__ = ("words", "open", "literal", "_command")

    def __init__(self, words: list[str]) -> None:
        self.open = len(words) > 1 and words[-1] == "*"
        self.words = words[:-1] if self.open else words
        self.literal = next((n for n, word in enumerate(self.words) if "*" in word), len(self.words))
        self._command: Command | None = None

    @classmethod
    def variants(cls, words: list[str], home: str) -> list[Pattern]:
        """The words as written and, if they name the home folder, as the shell would expand that."""
        expanded = [
            re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: home, word) if word[:1] in "~$" else word
            for word in words
        ]
        return [cls(words)] if expanded == words else [cls(words), cls(expanded)]

    @property
    def is_exact(self) -> bool:
        return not self.open and self.literal == len(self.words)

    @property
    def command(self) -> Command:
        """The words as their program would read them."""
        self._command = self._command or Command(self.words)
        return self._command

    def spells(self, argv: Sequence[str], separator: str = "\0") -> bool:
        return spells(self.words, self.open, argv, separator)


def grants_any_code(rule: Rule, scripts: bool = False) -> bool:
    """Whether a shell rule lets code given on the command line run: `Bash`, `Bash(python *)`, `Bash(uv *)`.

    With `scripts`, any script of the project counts too: `Bash(npm run *)`.
    """
    canonical: Canonical | None = None
    if rule.tool == "PowerShell":
        from sekisho.programs.cmdlets import names

        canonical = names.canonical
    segments = segments_of(rule.specifier or "*", canonical)
    return len(segments) == 1 and _runs_anything(segments[0][1], scripts)


def _runs_code(entry: Entry, scripts: bool) -> bool:
    return entry.runs_any_code or entry.is_wrapper or (scripts and entry.runs_project_scripts)


def _runs_anything(words: list[str], scripts: bool) -> bool:
    while len(words) > 1 and re.match(r"\w+=", words[0]):
        words = words[1:]
    pattern = Pattern(words)
    if pattern.is_exact:
        return False
    fixed = pattern.words[: pattern.literal]
    stem = "".join(pattern.words[pattern.literal : pattern.literal + 1]).partition("*")[0]
    command = Command(fixed) if fixed else None
    if any(name == fixed[0] if fixed else name.startswith(stem) for name in _CODE_CMDLETS):
        return True
    if (command.key if command else stem) in ("git", "eval") or (command and command.family == "eval"):
        return not (command and command.unlisted_subcommand)  # git can run anything through `-c alias.x=!...`
    if command is None or (command.spec.entry.takes_subcommand and not command.operands):
        start = f"{command.key} {stem}" if command else stem
        specs = command.spec.and_below() if command else BUILT_IN.every_spec(stem)
        return any(spec.key.startswith(start) and _runs_code(spec.entry, scripts) for spec in specs)
    if not _runs_code(command.spec.entry, scripts) or command.key.endswith((" test", " start")):
        return False
    roles = command.spec.entry.operands
    if command.spec.starts_command or command.spec.entry.runs_operands:
        return _runs_anything([*sketches_of(command.operands[len(roles) - 1 :]), "*"], scripts)
    return command.has("-c", "-e") or (command.operands[:1] in ([], ["-"]) and not any(command.values("-m")))
