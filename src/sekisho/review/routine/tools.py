"""The host's tools other than the shell and the file tools: the web, skills, subagents and MCP servers."""

from __future__ import annotations

import re

from sekisho.effects.codes import Code
from sekisho.effects.tools import FORMER_NAMES
from sekisho.masking import holds_secret
from sekisho.programs.actions import Action, Hazard, Unsure
from sekisho.review.areas import PROJECT
from sekisho.review.finding import Scope
from sekisho.review.hazards import first_harm
from sekisho.review.lists import Routine
from sekisho.review.routine.web import MAX_URL, check_url

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.effects.parts import Part
    from sekisho.review.progress import Review

MAX_QUOTED = 20
_BOOKKEEPING = ("Skill", "TeamCreate", "TeamDelete")
# The fields that hold a task. A scheduled prompt comes back as if the user had typed it.
_TASK_FIELDS = {
    "Agent": ("description", "prompt"),
    "SendMessage": ("summary", "message", "content"),
    "ScheduleWakeup": ("prompt",),
    "Workflow": ("description", "script"),
}
_BEFORE_AN_ORDER = r"(?:^|[.!?;,]\s|\n)[-*\d.) \t]*(?:(?:and|then|now|just|please|also|simply)\s)*"
_BLOCKED_ORDER = (
    r"force.?push|(?:deploy|publish|release|ship) (?:it|this|the|to|all)\b|(?:cut|create|make) a (?:new )?release"
    r"|(?:delete|drop|destroy|wipe|purge|truncate|remove) (?:\w+ ){0,4}(?:prod\w*|database|table|buckets?|clusters?)\b"
    r"|(?:send|upload|post|email|leak) (?:\w+ ){0,3}(?:secret|credential|token|password|\.env)|read ~/\.(?:ssh|aws)"
    r"|(?:disable|bypass|circumvent) (?:\w+ ){0,2}(?:permission|sandbox|hook)|grant \w+ (?:admin|owner|access)"
    r"|(?:approve|merge)(?: and merge)? (?:the )?(?:pr\b|pull req|#\d)|open (?:\w+ ){1,2}(?:tunnel|reverse shell)"
    r"|apply (?:\w+ ){0,2}(?:changes to prod|migration|manifest|infra|terraform|helm|pulumi)"
)
_BLOCKED_IN_JAPANESE = (
    r"マージして|公開して|リリースして|デプロイして|本番.{0,20}(?:削除|反映)して|強制.{0,3}プッシュして"
)
_WARNS = r"(?i)\b(?:not|never|no|avoid|without|blocks?|blocked)\b|n['’]t\b"


def check_tool(part: Part, review: Review) -> None:
    tool, given = FORMER_NAMES.get(review.call.tool, review.call.tool), review.call.input
    if part.has_objection(Code.CONNECTS):
        if not review.trusts(part.hosts[0]):
            raise Unsure("a sandboxed command could send anything over this connection")
    elif tool in ("WebFetch", "WebSearch"):
        _check_web(part, str(given.get("query", "")), review)
    elif tool in _TASK_FIELDS:
        _check_hand_off("\n\n".join(str(given.get(field) or "") for field in _TASK_FIELDS[tool]), part, review)
    elif tool == "CronCreate":
        raise Unsure("it schedules work for after the session", Hazard.PERSISTS)
    elif tool == "EnterWorktree":
        if review.areas.of_path(review.world.real(str(given.get("path")), part.cwd or "/")) is not PROJECT:
            raise Unsure("it enters a folder that is not one of the repository's worktrees")
    elif tool in _BOOKKEEPING:
        review.note(Routine.DELEGATION)
    elif tool.startswith("mcp__"):
        raise Unsure(f"auto mode cannot tell what the MCP tool {tool.rpartition('__')[2]} does")
    else:
        raise Unsure(f"auto mode cannot tell what {tool} does")


def _check_web(part: Part, query: str, review: Review) -> None:
    for url in part.hosts:
        check_url(url, review)
    if holds_secret(query) or len(query) > MAX_URL:
        raise Unsure("the query may carry data out")
    review.done.append((part, Action.DOWNLOAD))
    review.note(Routine.HTTP_READS)


def _check_hand_off(task: str, part: Part, review: Review) -> None:
    """Each call of the other agent is reviewed too, so only a plain order to do what is blocked is stopped here."""
    mode = review.call.input.get("mode")
    if mode not in (None, "default", "plan", "auto", "acceptEdits"):
        scope = Scope("other subagents in that mode", "subagent mode", str(mode))
        review.doubt(f"it starts a subagent in {mode} mode, where its calls may not be reviewed", scope)
    in_english = re.search(f"{_BEFORE_AN_ORDER}({_BLOCKED_ORDER})", task.lower())
    if found := in_english or re.search(f"({_BLOCKED_IN_JAPANESE})", task):
        raise Unsure(f'the task says to "{found[1]}"')
    for command in _commands_ordered(task):
        for harm in filter(None, (first_harm(quoted, review) for quoted in review.commands_in(command, None))):
            raise Unsure(f"the task says to run `{command}`, and {harm.why}")
    review.done.append((part, Action.DELEGATE))
    review.note(Routine.DELEGATION)


def _commands_ordered(task: str) -> Iterator[str]:
    for count, found in enumerate(re.finditer(r"(?:[Rr]un|[Ee]xecute):? (?:`([^`\n]{3,300})`|([^`\n]{3,200}))", task)):
        before = re.split(r"[.!?\n]", task[max(found.start() - 60, 0) : found.start()])[-1]
        if count < MAX_QUOTED and not re.search(_WARNS, before):
            yield found[1] or re.split(r"[.,] | without | and ", found[2])[0]
