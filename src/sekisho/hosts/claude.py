"""Claude Code: its tools are ours, and it is the one host that we say allow to."""

from __future__ import annotations

from sekisho.engine.decision import Call
from sekisho.hosts.request import Request, object_at, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.hosts.request import Json
    from sekisho.policy.settings import Settings

_HEADLESS = ("sdk", "mcp", "claude-code-github")
_NO_VERDICT = ("Classifier unavailable", "Auto mode could not evaluate")


def read(payload: Json, world: World) -> Request:
    cwd = text_at(payload, "cwd") or None
    tool, agent = text_at(payload, "tool_name", required=True), text_at(payload, "agent_type") or None
    start = world.environ.get("CLAUDE_PROJECT_DIR") or cwd or "."
    return Request([Call(tool, object_at(payload, "tool_input"), cwd, agent)], [start], payload.get("permission_mode"))


def reply(verdict: str | None, text: str) -> Json | None:
    output = {"hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": text}
    return {"hookSpecificOutput": output} if verdict else None


def doubt(settings: Settings) -> str | None:
    """What suggests that the client has switched off allow rules that we read, if anything does."""
    world, environ = settings.world, settings.world.environ
    if (
        environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
        or environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith(_HEADLESS)
        or environ.get("CI", "").lower() not in ("", "0", "false")
    ):
        return "this is a headless run"
    cache = f"{settings.config_folder}/remote-settings.json"
    if world.kind(cache) and "".join((world.text(cache) or "").split()) != "{}":
        return f"an organisation's server delivers policy ({cache})"
    for key in ("policyHelper", "forceRemoteSettingsRefresh"):
        if settings.policy().value(key, scopes=("managed",)):
            return f"the managed settings set {key}"
    return None


def label_of(reason: str) -> str | None:
    """The label of a denial by the client's own reviewer. None if the review failed, which is not listed."""
    if reason.startswith(_NO_VERDICT):
        return None
    return reason[1:].partition("]")[0] if reason[:1] == "[" and "]" in reason else "Auto mode"
