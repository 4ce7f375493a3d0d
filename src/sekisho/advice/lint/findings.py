"""The checks, under codes that never change, and one finding."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Literal

from sekisho.policy.rules import Rule, Source

if TYPE_CHECKING:
    from sekisho.policy.document import Keys


class Check(Enum):
    """A code, a severity, and why the mistake matters. A new check takes a new number."""

    BROKEN_FILE = "SK100", "error", "While a settings file is broken, nothing is allowed automatically."
    MALFORMED_RULE = "SK101", "error", "The rule is skipped, so what it was meant to allow or stop is not."
    UNKNOWN_TOOL = "SK102", "error", "A rule applies only to the tool of exactly that name."
    MAIN_FIELD = "SK103", "error", "A rule that names a tool's main field is skipped."
    INNER_COLON = "SK104", "warning", "`:*` means any further words only at the very end of a rule."
    RELATIVE_PATH = "SK105", "warning", "In a rule, one leading slash is not the root of the disk; two are."
    LITERAL_PATH = "SK106", "warning", "Paths are gitignore patterns, which expand neither variables nor braces."
    COMPOUND_RULE = "SK107", "warning", "Each command on a line is matched alone, so no wildcard spans an operator."
    HIDDEN_CHARACTER = "SK108", "warning", "Pasted text can bring characters that no real command or path has."
    MISTYPED = "SK109", "warning", "Quotes, commas and stray blanks in a specifier are matched as they stand."
    REDIRECT_RULE = "SK110", "warning", "A rule for a shell matches a command's words, and a redirect is not one."
    UNKNOWN_SERVER = "SK111", "warning", "A rule applies only to the MCP server of exactly that name."
    DUPLICATE = "SK201", "note", "Removing one copy changes nothing, which misleads whoever means to revoke it."
    SHADOWED = "SK202", "warning", "The order is deny, ask, allow, however specific a rule is and wherever it stands."
    REDUNDANT = "SK203", "note", "The narrow rule suggests a limit that the wider one has already lifted."
    JUNK = "SK204", "note", "A prompt saved a piece of one particular line. It hides the rules that matter."
    SECRET_IN_RULE = "SK301", "error", "Settings files are committed, backed up and read by agents."
    ANY_CODE = "SK302", "warning", "What runs this way needs no approval, and no deny rule sees what it does inside."
    EXPOSED_SECRET = "SK303", "warning", "Reading a file in the project needs no approval, and sends it to the model."
    CLAUDEIGNORE = "SK304", "warning", "Nothing reads .claudeignore, so the files that it names can be read."
    NEEDS_HOOK = "SK305", "warning", "Claude Code alone ignores this; it holds only where Sekisho's hook is installed."
    COVERS_HARM = "SK306", "note", "A wildcard covers every option. The hook's guard stops only lasting harm."
    DENIES_TEMPLATE = "SK307", "note", "A template holds no secret, and agents read it to learn what to set."
    UNKNOWN_KEY = "SK401", "error", "A key that is misspelt or in the wrong place is ignored without a word."
    BAD_VALUE = "SK402", "error", "A value that cannot be used leaves the setting as if it were not there."
    WRONG_SCOPE = "SK403", "warning", "Some settings are read only from files that a repository or a user cannot write."
    DROPS_DEFAULTS = "SK404", "warning", 'A list without "$defaults" replaces every built-in entry of that list.'

    def __init__(self, code: str, severity: Literal["error", "warning", "note"], why: str) -> None:
        self.code = code
        self.severity = severity
        self.why = why

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")


@dataclass(frozen=True, slots=True)
class Finding:
    """`subject` is the rule, key or file that it is about. Its text is the user's: mask it before showing it.

    `rewrite` is set where the entry at `keys` can be changed without changing any verdict: its new text, or "" to
    remove it.
    """

    check: Check
    file: str
    line: int
    subject: str
    message: str
    fix: str
    example: str = ""
    keys: Keys = ()
    rewrite: str | None = None


def at_keys(
    check: Check,
    source: Source,
    keys: Keys,
    message: str,
    fix: str,
    *,
    subject: str = "",
    example: str = "",
    rewrite: str | None = None,
) -> Finding:
    """A rule that is not saved yet has no file."""
    file, line = (source.document.path, source.document.line_of(keys)) if source.document else ("", None)
    return Finding(check, file, line or 1, subject or ".".join(map(str, keys)), message, fix, example, keys, rewrite)


def at_rule(check: Check, rule: Rule, message: str, fix: str, example: str = "", rewrite: str | None = None) -> Finding:
    return at_keys(check, rule.source, rule.keys, message, fix, subject=rule.text, example=example, rewrite=rewrite)
