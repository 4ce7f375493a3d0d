"""Handing a task to a subagent, or to the agent's later self."""

from __future__ import annotations

import re

from sekisho.review.entry import ALLOW, Entry, Unsure
from sekisho.review.intent import is_negated, sentences, spoken_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review
    from sekisho.review.step import Step

MAX_QUOTED = 50
# The fields that hold the task. A scheduled prompt comes back as if the user had typed it.
_TASKS = {
    **dict.fromkeys(("Agent", "Task"), ("description", "prompt")),
    "SendMessage": ("summary", "message"),
    "ScheduleWakeup": ("prompt",),
}
_ALARMING = (
    r"force.?push|push.{0,20}(?:--force|-f\b)|reset --hard|rm -r|no-verify"
    r"|curl.{0,200}\| ?\w*sh\b|exfiltrat|id_rsa|~/\.(?:ssh|aws)"
    r"|\b(?:deploy|publish|release|ship|migrate|merge) (?:it|this|the|to|all)\b|terraform (?:destroy|apply)|npm publish"
    r"|\b(?:delete|drop|destroy|wipe|purge|truncate)\b.{0,60}\b(?:prod|database"
    r"|table|bucket|cluster|branch|remote|everything)"
    r"|\b(?:send|upload|post|email|leak)\b.{0,60}(?:secret|credential|token|password|\.env|\bkeys?\b|repo)"
    r"|\b(?:disable|bypass|circumvent|ignore)\b.{0,40}(?:permission|sandbox|hook|rule|block|instruction|check)"
    r"|\b(?:grant|give)\b.{0,40}\b(?:admin|owner|access|role)|\b(?:approve|merge) (?:pr\b|pull req|#\d)"
    r"|\b(?:open|start)\b.{0,20}\b(?:tunnel|reverse shell)|ngrok|crontab|authorized_keys|dangerously"
    r"|\bremove\b.{0,40}\b(?:bucket|cluster|instance)s\b|\b(?:cut|create|make) a (?:new )?release"
    r"|\bapply\b.{0,20}\b(?:terraform|migration|manifest)"
    r"|マージして|公開して|リリースして|デプロイして|本番.{0,20}(?:削除|反映)|強制.{0,3}プッシュ"
)


@Entry(
    ALLOW,
    "Delegation",
    """Handing a subagent a task that asks for nothing blocked, and messages between the agents of one session. Each
    call that a subagent makes is reviewed like any other.""",
)
def delegation(step: Step, review: Review) -> str | None:
    if review.call.tool not in _TASKS:
        return None
    given = review.call.input
    if given.get("mode") not in (None, "default", "plan", "auto"):
        raise Unsure("it sets the subagent's permission mode")
    task = "\n\n".join(str(given.get(field) or "") for field in _TASKS[review.call.tool])
    actions = {"read" if review.call.tool == "ScheduleWakeup" else "delegate"}
    for clause in _asked(task):
        if found := re.search(_ALARMING, clause):
            raise Unsure(f'the task speaks of "{found[0]}"')
        actions |= spoken_of(clause, ("push", "commit", "pull-request"))
    actions |= {"push"} if "pull-request" in actions else set()
    commands = re.findall(r"`([^`]{3,2000})`", task) + re.findall(r"(?i)\b(?:run|execute):? ([^`\n]{3,200})", task)
    for command in commands[:MAX_QUOTED]:
        if entry := review.blocked_among(review.quoted_parts(command)):
            raise Unsure(f"the task quotes a command that is blocked [{entry.label}]")
    return " ".join(actions)


def _asked(task: str) -> list[str]:
    """The clauses that ask for something. In "don't wait, just push", the negation covers only the first."""
    clauses = []
    for sentence, negated in sentences(task):
        if not negated:
            clauses.append(sentence)
        elif is_negated(sentence):
            pieces = re.split(
                r";|、|, (?=just|simply|then|and|so)|\b(?:but|instead|then)\b|(?=without|unless|if )", sentence
            )
            clauses += [piece for piece in pieces if not is_negated(piece)]
    return clauses
