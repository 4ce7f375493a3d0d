"""What the hook says when it stops a call.

A client shows only the start of the text, so the first `HEAD_CHARS` characters hold the cause and the remedy.
"""

from __future__ import annotations

import re

from sekisho.effects.codes import Code
from sekisho.engine.decision import ASK
from sekisho.engine.modes import Mode
from sekisho.engine.prose import label, masked, place, sentence, shown
from sekisho.masking import Secrets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision, Reason
    from sekisho.policy.rulebook import Rulebook

HEAD_CHARS = 200
_MAX_COMMAND = 50
_MAX_WORD = 44
_MAX_REMEDY = 80  # What follows this much of a long remedy need not be in the head.
_APPROVE = "To allow it once, the user runs `sekisho approve`."
_YOU_APPROVE = "To allow it once, run `sekisho approve` in another terminal."
_ALLOW_FOR_GOOD = "To allow it for good, the user can add an allow rule that names this action."
_THEN_REPEAT = "Do not work around it. Tell the user, and once they approve, repeat the same call."


def stop_text(decision: Decision, rulebook: Rulebook, awaits_approval: bool) -> str:
    """`awaits_approval` says that the call is denied, and listed for a person to approve."""
    reason, secrets = decision.deciding, Secrets(decision.call.input)
    why = _near(sentence(reason, secrets), rulebook).rstrip(".")
    what = _what(decision, secrets, rulebook)
    hint = masked(reason.hint, secrets, 2000)
    if awaits_approval and reason.code is Code.HARM:
        hint = _ALLOW_FOR_GOOD  # The guard's own hint speaks to the person, but a denial is read by the model.
    remedy = _APPROVE if awaits_approval else _remedy(decision, reason, hint)
    room = HEAD_CHARS - len("Sekisho: . ") - min(len(remedy), _MAX_REMEDY)
    cause = _cause(what, why, room)
    sentences = [f"Sekisho: {cause}.", remedy]
    if awaits_approval:
        sentences.append(_THEN_REPEAT)
    if why not in cause:
        sentences.append(f"In full: {why}.")
    if hint != remedy and reason.code is not Code.BLOCKED:  # A block's hint names other ways to approve.
        sentences.append(hint)
    if reason.rule:
        sentences.append(f"The rule is from {_near(shown(place(reason.rule), 1000), rulebook)}.")
    return " ".join(filter(None, sentences))


def notice_text(decision: Decision, rulebook: Rulebook) -> str:
    """For the person, about a call that waits for their approval."""
    secrets = Secrets(decision.call.input)
    why = _near(sentence(decision.deciding, secrets), rulebook).rstrip(".")
    room = HEAD_CHARS - len(f"Sekisho: . {_YOU_APPROVE}")
    return f"Sekisho: {_cause(_what(decision, secrets, rulebook), why, room)}. {_YOU_APPROVE}"


def unsure_text(decision: Decision, rulebook: Rulebook) -> str:
    """Why auto mode leaves a call to the person, and what their yes covers."""
    reason, secrets = decision.deciding, Secrets(decision.call.input)
    what, why = _cut(_what(decision, secrets, rulebook), _MAX_COMMAND), sentence(reason, secrets).rstrip(".")
    return f"Sekisho left `{what}` to you: {why}. {masked(reason.hint, secrets, 2000)}"


def _what(decision: Decision, secrets: Secrets, rulebook: Rulebook) -> str:
    """The whole command if it is short, since `sh` alone says little of `curl … | sh`. Else the stopped part."""
    command, part = decision.call.input.get("command"), decision.deciding.part
    if part is None:
        return masked(str(decision.call.tool), secrets)
    text = command if isinstance(command, str) and len(command) <= _MAX_COMMAND else label(part)
    return _near(masked(text, secrets, 2000), rulebook)


def _remedy(decision: Decision, reason: Reason, hint: str) -> str:
    if reason.code is Code.HARM:
        return "Say yes only if you meant it."
    if hint:
        return hint
    if reason.code is Code.BROKEN_SETTINGS:
        return "Correct that file."
    if reason.code is Code.MALFORMED:
        return "Correct the call."
    if reason.verdict is ASK:
        return "Say yes only if you want this."
    if reason.rule and reason.rule.verdict == "deny":
        return "Take another way, or ask the user to change the rule."
    if decision.mode == Mode.DONT_ASK:
        return "Nobody can be asked in dontAsk mode, so take another way."
    return "Take another way, or leave it to the user."


def _cause(what: str, why: str, room: int) -> str:
    """The command and what is against it. The client shows the command too, so that is the first to go."""
    if len(why) > room:
        why = re.sub(rf"\S{{{_MAX_WORD + 1},}}", lambda word: f"{word[0][:12]}…{word[0][13 - _MAX_WORD :]}", why)
    spare = min(room - len(f"``: {why}"), _MAX_COMMAND)
    if spare < min(len(what), 20):
        return _cut(why, room)
    return f"`{_cut(what, spare)}`: {why}"


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _near(text: str, rulebook: Rulebook) -> str:
    """With its paths as a person would write them in the project."""
    start, home = rulebook.start, rulebook.world.home
    for folder, short in ((home, "~/"),) if start == home else ((start, ""), (home, "~/")):
        pieces = text.split(f"{folder}/") if folder != "/" else [text]
        text = pieces[0]
        for piece in pieces[1:]:
            starts_a_path = text[-1:] in ("", " ", "'", '"', "`", "=")
            text += (short if starts_a_path and piece[:1].strip() else f"{folder}/") + piece
    return text
