"""Reasons in words, for people and for the model."""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.masking import Secrets, head
from sekisho.syntax.sketch import fill
from sekisho.visible import visible_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.engine.decision import Decision, Reason
    from sekisho.policy.rules import Rule

# `{subject}` and `{rule}` are filled in. The codes are stable: `check --json` and the journal hold them.
SENTENCES = {
    Code.RULE: "matches the {list} rule {rule}",
    Code.PATH_RULE: "{subject} matches the {list} rule {rule}",
    Code.REACHES: "reaches {subject}, which matches the {list} rule {rule}",
    Code.MAY_REACH: "may reach {subject}, which matches the {list} rule {rule}",
    Code.COULD_MATCH: "has a part that is not known yet, and could match the {list} rule {rule}",
    Code.MAY_START: "may start a command that matches the {list} rule {rule}",
    Code.HANDED: "hands {subject} to a program that may open it, and it matches the {list} rule {rule}",
    Code.READ_ONLY: "only reads",
    Code.WRAPPER: "only starts another command",
    Code.FREE: "needs no permission",
    Code.DOCUMENTATION: "is a documentation site",
    Code.MODE: "allowed by {subject} mode",
    Code.SANDBOXED: "runs in the sandbox",
    Code.PERSON: "{subject} needs a person to answer",
    Code.TOOL: "no rule allows this use of {subject}",
    Code.PROGRAM: "no rule allows it, and {subject} is not read-only",
    Code.OPTION: "no rule allows it, and with {subject} it is not read-only",
    Code.OPERAND: "no rule allows it, and with the operand {subject} it is not read-only",
    Code.UNLISTED: "no rule allows it, and {subject} is not an option known to only read",
    Code.WRITES: "no rule allows it, and it writes files",
    Code.SCRIPT: "no rule allows it, and its {subject}",
    Code.EDIT: "edits a file, which needs a rule or acceptEdits mode",
    Code.PLAN: "edits {subject}, and plan mode allows no edits",
    Code.OUTSIDE_READ: "reads {subject}, which is outside the working directories",
    Code.OUTSIDE_WRITE: "changes {subject}, which is outside the working directories",
    Code.FENCED: "is outside the working directories, and {subject} is set",
    Code.PROTECTED: "changes {subject}, which is protected because it can cause code to run later",
    Code.CRITICAL: "removes {subject}, which no rule can approve",
    Code.SYSTEM_REMOVAL: "removes the system folder {subject}, which is denied in every mode",
    Code.WILDCARD_REMOVAL: "removes {subject}, and a final * is denied in every mode; name the folder or files instead",
    Code.PROVIDER: "{subject} is not a path in the file system",
    Code.DOTNET: "uses {subject}, which is not known to only read",
    Code.STORED_CODE: "keeps a script block that could run later",
    Code.IN_LOOP: "changes {subject} inside a loop or script block",
    Code.BATCH_ARGUMENT: "if the program is a batch file, cmd.exe may read {subject} in an argument as syntax",
    Code.CONTROLS: "changes Sekisho's own rules, state or code, which only a person can approve",
    Code.UNSAVED: "would destroy something that cannot be saved for undo: {subject}",
    Code.UNDO_STORE: "reaches {subject} in undo's store, which holds copies of secrets and is closed to the agent",
    Code.ASSIGNMENT: "sets {subject}, which can change what a command does",
    Code.TAINTED: "runs after {subject} was changed on this line",
    Code.ENVIRONMENT: "may print the environment, which can hold secrets",
    Code.UNKNOWN_PROGRAM: "the program's name is not known until it runs",
    Code.UNKNOWN_ARGUMENT: "an argument is not known until it runs, and could be an option",
    Code.UNKNOWN_SCRIPT: "the code that it runs is not known until then",
    Code.UNKNOWN_FILE: "uses a file whose name is not known until it runs",
    Code.GLOB_OPTION: "the pattern {subject} could expand to an option",
    Code.GIT_MOVED: "runs git after a move to a folder whose configuration could run code",
    Code.GIT_ELSEWHERE: "points git at another folder, whose configuration could run code",
    Code.STARTED_BY_READER: "is started by {subject}, which may start only read-only commands without an exact rule",
    Code.NEW_LINK: "{subject} goes through a link that this line makes",
    Code.MAY_BE_LINK: "{subject} is on a disk that the gate cannot see, and could be a link to somewhere else",
    Code.OTHER_SPELLING: "{subject} is changed on this line under another spelling of the same name",
    Code.NETWORK_PATH: "{subject} is a network or device path",
    Code.REDIRECT_EXPANDS: "the redirect to {subject} has a pattern or a ~",
    Code.INPUT_AFTER_CD: "reads {subject} by redirect after a change of directory",
    Code.DESCRIPTOR: "uses a file descriptor that could lead anywhere",
    Code.CONNECTS: "a sandboxed command connects to {subject}, which no rule allows",
    Code.SOCKET: "opens a network connection",
    Code.SHADOWS: "defines a function in place of {subject}",
    Code.EVALUATES: "the shell evaluates {subject} as code, and its text is not known",
    Code.UNPROVEN: "uses {subject}, so what it does cannot be told for sure",
    Code.ZSH: "{subject} means more in zsh than in bash",
    Code.BRACES: "the braces cannot be expanded for sure",
    Code.SYNTAX: "cannot be parsed: {subject}",
    Code.UNSUPPORTED: "cannot be read for sure: {subject}",
    Code.TOO_DEEP: "is nested over the limit of 32 deep",
    Code.TOO_COMPLEX: "has too many steps to follow",
    Code.TOO_MANY_FILES: "reaches too many files to check; name a smaller folder",
    Code.CANNOT_LOOK: "cannot be checked, because a look at the disk failed: {subject}",
    Code.MALFORMED: "the call is malformed: {subject}",
    Code.BROKEN_SETTINGS: "nothing is allowed automatically until this settings file is fixed: {subject}",
    Code.SAID: "{subject}",  # a hook's, a reviewer's or a person's own words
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
    return part.source or " ".join(part.sketch)


def masked(text: str, secrets: Secrets, limit: int = _MAX_SHOWN) -> str:
    """Like `shown`, without secrets. Masking comes before the cut, since half a secret may not be recognised."""
    searched = head(text, limit)
    return shown(secrets.hide(searched) + ("" if searched == text else "…"), limit)


def sentence(reason: Reason, secrets: Secrets | None = None) -> str:
    """`secrets` are those of the whole call. Without them, only those of the reason's own part are known."""
    if secrets is None:
        secrets = Secrets({"command": label(reason.part)} if reason.part else None)
    template = SENTENCES.get(reason.code, "{subject}")
    is_whole_text = template == "{subject}" or reason.code is Code.BROKEN_SETTINGS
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
