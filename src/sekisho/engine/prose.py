"""Reasons in words, for people and for the model."""

from __future__ import annotations

from sekisho.masking import Secrets, head
from sekisho.syntax.words import fill
from sekisho.visible import visible_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.model import Part
    from sekisho.engine.decision import Decision, Reason
    from sekisho.policy.rules import Rule

# `{subject}` and `{rule}` are filled in. The codes are stable: `check --json` and the journal hold them.
SENTENCES = {
    "rule": "matches the {list} rule {rule}",
    "path-rule": "{subject} matches the {list} rule {rule}",
    "reaches": "reaches {subject}, which matches the {list} rule {rule}",
    "could-match": "has a part that is not known yet, and could match the {list} rule {rule}",
    "handed": "hands {subject} to a program that may open it, and it matches the {list} rule {rule}",
    "read-only": "only reads",
    "wrapper": "only starts another command",
    "free": "needs no permission",
    "documentation": "is a documentation site",
    "mode": "allowed by {subject} mode",
    "sandboxed": "runs in the sandbox",
    "person": "{subject} needs a person to answer",
    "tool": "no rule allows this use of {subject}",
    "program": "no rule allows it, and {subject} is not read-only",
    "option": "no rule allows it, and with {subject} it is not read-only",
    "operand": "no rule allows it, and with the operand {subject} it is not read-only",
    "unlisted": "no rule allows it, and {subject} is not an option known to only read",
    "writes": "no rule allows it, and it writes files",
    "script": "no rule allows it, and its {subject}",
    "edit": "edits a file, which needs a rule or acceptEdits mode",
    "plan": "edits {subject}, and plan mode allows no edits",
    "outside-read": "reads {subject}, which is outside the working directories",
    "outside-write": "changes {subject}, which is outside the working directories",
    "fenced": "is outside the working directories, and {subject} is set",
    "protected": "changes {subject}, which is protected because it can cause code to run later",
    "critical": "removes {subject}, which no rule can approve",
    "system-removal": "removes the system folder {subject}, which is denied in every mode",
    "wildcard-removal": "removes {subject}, and a final * is denied in every mode; name the folder or files instead",
    "provider": "{subject} is not a path in the file system",
    "dotnet": "uses {subject}, which is not known to only read",
    "stored-code": "keeps a script block that could run later",
    "in-loop": "changes {subject} inside a loop or script block",
    "batch-argument": "if the program is a batch file, cmd.exe may read {subject} in an argument as syntax",
    "controls": "changes Sekisho's own rules, state or code, which only a person can approve",
    "assignment": "sets {subject}, which can change what a command does",
    "tainted": "runs after {subject} was changed on this line",
    "environment": "may print the environment, which can hold secrets",
    "unknown-program": "the program's name is not known until it runs",
    "unknown-argument": "an argument is not known until it runs, and could be an option",
    "unknown-script": "the code that it runs is not known until then",
    "unknown-file": "uses a file whose name is not known until it runs",
    "glob-option": "the pattern {subject} could expand to an option",
    "git-moved": "runs git after a move to a folder whose configuration could run code",
    "git-elsewhere": "points git at another folder, whose configuration could run code",
    "started-by-reader": "is started by {subject}, which may start only read-only commands without an exact rule",
    "new-link": "{subject} goes through a link that this line makes",
    "network-path": "{subject} is a network or device path",
    "redirect-expands": "the redirect to {subject} has a pattern or a ~",
    "input-after-cd": "reads {subject} by redirect after a change of directory",
    "descriptor": "uses a file descriptor that could lead anywhere",
    "connects": "a sandboxed command connects to {subject}, which no rule allows",
    "socket": "opens a network connection",
    "shadows": "defines a function in place of {subject}",
    "evaluates": "the shell evaluates {subject} as code, and its text is not known",
    "zsh": "{subject} means more in zsh than in bash",
    "braces": "the braces cannot be expanded for sure",
    "syntax": "cannot be parsed: {subject}",
    "unsupported": "cannot be read for sure: {subject}",
    "too-deep": "is nested over the limit of 32 deep",
    "too-complex": "has too many steps to follow",
    "too-many-files": "reaches too many files to check; name a smaller folder",
    "cannot-look": "cannot be checked, because a look at the disk failed: {subject}",
    "malformed": "the call is malformed: {subject}",
    "broken-settings": "nothing is allowed automatically until this settings file is fixed: {subject}",
    "said": "{subject}",  # a hook's, a reviewer's or a person's own words
}
_MAX_SHOWN = 120
_MAX_SAID = 2000


def shown(text: str, limit: int = _MAX_SHOWN) -> str:
    """Untrusted text on one line, with `…` for what is unknown or cut. Secrets stay, as a prompt needs."""
    line = visible_line(fill(text[:limit], "…"))
    return line + "…" if len(text) > limit else line


def place(rule: Rule) -> str:
    """Where a rule comes from."""
    if rule.file:
        return f"{rule.file}:{rule.line}"
    return "the command line" if rule.scope == "flags" else "this session"


def label(part: Part) -> str:
    return part.source or " ".join(part.argv)


def masked(text: str, secrets: Secrets, limit: int = _MAX_SHOWN) -> str:
    """Like `shown`, without secrets. Masking comes before the cut, since half a secret may not be recognised."""
    searched = head(text, limit)
    return shown(secrets.hide(searched) + ("" if searched == text else "…"), limit)


def sentence(reason: Reason, secrets: Secrets | None = None) -> str:
    """`secrets` are those of the whole call. Without them, only those of the reason's own part are known."""
    if secrets is None:
        secrets = Secrets({"command": label(reason.part)} if reason.part else None)
    template = SENTENCES.get(reason.code, "{subject}")
    is_whole_text = template == "{subject}" or reason.code == "broken-settings"
    subject = masked(reason.subject, secrets, _MAX_SAID if is_whole_text else _MAX_SHOWN)
    if reason.rule is None:
        return template.format(subject=subject, rule=None, list=None)
    return template.format(subject=subject, rule=masked(reason.rule.text, secrets, 200), list=reason.rule.verdict)


def summary(decision: Decision) -> str:
    """The deciding reason in full. It goes to the model and the journal, so it holds none of the call's secrets."""
    reason, secrets = decision.deciding, Secrets(decision.call.input)
    text = sentence(reason, secrets)
    if reason.rule:
        text += f" (from {shown(place(reason.rule), 1000)})"
    what = label(reason.part) if reason.part else ""
    text = f"`{masked(what, secrets)}`: {text}" if what else f"{masked(str(decision.call.tool), secrets)}: {text}"
    if not text.endswith("."):
        text += "."
    by_deny_rule = reason.rule is not None and reason.rule.verdict == "deny"
    if decision.mode == "dontAsk" and decision.verdict == "deny" and not by_deny_rule:
        text += " Nobody can be asked in dontAsk mode."
    return f"{text} {masked(reason.hint, secrets, _MAX_SAID)}" if reason.hint else text
