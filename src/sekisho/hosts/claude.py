"""Claude Code: its tools are ours."""

from __future__ import annotations

from sekisho.engine.decision import Call
from sekisho.hosts.request import Request, object_at, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.hosts.request import Json
    from sekisho.policy.policy import Policy
    from sekisho.policy.settings import Settings

FILE_TOOLS = ("Read", "Grep", "Glob", "Edit", "MultiEdit", "Write", "NotebookEdit")
# The protected names that are the client's too. The others, such as other agents' settings, are guarded by us alone.
_PROTECTED = frozenset(
    """.git .config/git .vscode .idea .husky .cargo .devcontainer .yarn .mvn .claude .bashrc .bash_profile .bash_login
    .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .zlogout .envrc .gitconfig .gitmodules .npmrc
    .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml .bazelrc .bazelversion
    .bazeliskrc .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml
    gradle-wrapper.properties maven-wrapper.properties .devcontainer.json .ripgreprc pyrightconfig.json .mcp.json
    .claude.json""".split()
)
_HEADLESS = ("sdk", "mcp", "claude-code-github")
_OUR_ENDINGS = ("sekisho/cli/entry.py claude", "sekisho hook claude", "sekisho.exe hook claude")
_NO_VERDICT = ("Classifier unavailable", "Auto mode could not evaluate")


def read(payload: Json, world: World) -> Request:
    """It has no `starts`: `ClaudeClient` finds the project."""
    cwd = text_at(payload, "cwd") or None
    tool, agent = text_at(payload, "tool_name", required=True), text_at(payload, "agent_type") or None
    return Request([Call(tool, object_at(payload, "tool_input"), cwd, agent)], [], payload.get("permission_mode"))


def reply(verdict: str | None, text: str) -> Json | None:
    output = {"hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": text}
    return {"hookSpecificOutput": output} if verdict else None


def protects(name: str) -> bool:
    """Whether the client guards this protected file or folder on its own."""
    return name in _PROTECTED or name.endswith("/.claude")


def is_sdk(world: World) -> bool:
    """Whether a program of the user's drives the client, as opposed to a terminal or the vendor's own apps."""
    return world.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith(_HEADLESS)


def is_headless(world: World) -> bool:
    in_ci = world.environ.get("CI", "").lower() not in ("", "0", "false")
    return in_ci or is_sdk(world) or world.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"


def delivered_file(settings: Settings) -> str:
    """The client's copy of the policy that an organisation's server delivers."""
    return f"{settings.config_folder}/remote-settings.json"


def hidden_policy(settings: Settings) -> str | None:
    """Why the client has policy that no file shows, if it has."""
    if settings.policy().value("policyHelper", scopes=("managed",)):
        return "the managed settings set policyHelper"
    return None


def grants_in_doubt(settings: Settings) -> str | None:
    """What suggests that the client has switched off allow rules that we read, if anything does."""
    world, cache = settings.world, delivered_file(settings)
    if world.kind(cache) and "".join((world.text(cache) or "").split()) != "{}":
        return f"an organisation's server delivers policy ({cache})"
    if settings.policy().value("forceRemoteSettingsRefresh", scopes=("managed",)):
        return "the managed settings set forceRemoteSettingsRefresh"
    return None


def reports(policy: Policy, event: str) -> bool:
    """Whether our hook is installed for `event`."""
    return any(map(_is_ours, _handlers(policy, event)))


def has_prompt_hook(policy: Policy) -> bool:
    """Whether another hook can answer the client's prompts."""
    return any(not (_is_ours(one) or one.get("async")) for one in _handlers(policy, "PermissionRequest"))


def _handlers(policy: Policy, event: str) -> list[Json]:
    groups = [group for listed in policy.values("hooks", event) for group in _objects(listed)]
    return [handler for group in groups for handler in _objects(group.get("hooks"))]


def _objects(items: object) -> list[Json]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _is_ours(handler: Json) -> bool:
    """Whether it runs our hook and nothing else, apart from what follows `||` for when that fails."""
    arguments = handler.get("args")
    words = [handler.get("command"), *(arguments if isinstance(arguments, list) else ())]
    line = " ".join(map(str, words)).partition(" || ")[0].strip()
    unquoted = line.replace("'", "").replace('"', "").replace("\\", "/")
    return unquoted.endswith(_OUR_ENDINGS) and not any(operator in line for operator in ";&|\n")


def label_of(reason: str) -> str | None:
    """The label of a denial by the client's own reviewer. None if the review failed, which is not listed."""
    if reason.startswith(_NO_VERDICT):
        return None
    return reason[1:].partition("]")[0] if reason[:1] == "[" and "]" in reason else "Auto mode"
