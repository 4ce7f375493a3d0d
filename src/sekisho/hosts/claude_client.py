"""A running Claude Code: the rules that it holds now, and whether the hook knows them all.

The client applies its own rules to a plainly spelled command even after a hook's allow. For `sh -c 'cat .env'` it
relies on its prompt, which an allow skips. So the hook allows a call only if it has held it against every restriction.

Restrictions that are surely in force are enforced: the settings, the flags, and those of a worktree's origin. Those
that may have lapsed only keep the hook silent: a skill's, a subagent's, and the cached copy of a server's policy.

The hook cannot know the restrictions, and so removes no prompt, when:

- the client has an unknown option, or a `--settings` file that cannot be read again;
- the client's arguments cannot be read, as on Windows or when a script stands between the client and the hook;
- the session's project cannot be told, or managed settings set `policyHelper`;
- the definition of a running subagent or skill cannot be found. That includes the client's bundled skills, and after
  such a skill it holds for all subagents of the session;
- a `PermissionRequest` hook or a program on the SDK has answered a prompt, or an earlier call in such a session is
  still running.

Under a server's policy, or `forceRemoteSettingsRefresh`, allow rules and added directories are left to the client.
"""

from __future__ import annotations

import json

from sekisho.disk.world import FILE, FOLDER, is_under, join
from sekisho.effects.codes import Code
from sekisho.engine.decide import decide
from sekisho.engine.decision import ASK, DENY, Context, Reason, restriction
from sekisho.engine.modes import Mode, is_available
from sekisho.hosts import claude
from sekisho.hosts.claude_flags import read_command_line
from sekisho.hosts.claude_notes import DIRECTORIES, LEFT_CALLS, SKILL_RULES, UNKNOWN_SKILLS, Notes
from sekisho.hosts.claude_place import Place
from sekisho.hosts.client import Client, restrictions
from sekisho.hosts.request import object_at, text_at
from sekisho.policy.document import SettingsError, load, parse
from sekisho.policy.policy import Policy
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.rules import Source, split_rules
from sekisho.policy.settings import SCOPES, Flags, Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.engine.decision import Call, Decision
    from sekisho.hosts.claude_limits import Definitions
    from sekisho.hosts.request import Json

_SHELLS = ("Bash", "PowerShell")
_PROJECT_SCOPES = ("local", "project")
_LEAVES_SANDBOX = "Leaving the sandbox needs a person's approval, unless sandbox.excludedCommands covers the command"


class ClaudeClient(Client):
    def __init__(self, payload: Json, starts: list[str], world: World) -> None:
        self.payload = payload
        self.world = world
        self.line = read_command_line(world.environ)
        self.place = Place(payload, world)
        self.notes = Notes(text_at(payload, "session_id"), world.environ)
        self._has_all_flags = self.line.doubt is None
        self.settings = Settings(self.place.start, world, self._flags(), self._scopes(), own_trust=False)

    def _scopes(self) -> list[str]:
        given = "" if "--restricted" in self.line.options else self.line.last("--setting-sources")
        if given is None:
            return list(SCOPES)
        return ["managed", "flags", *(name.strip() for name in given.split(","))]

    def _flags(self) -> Flags | None:
        denied, settings = self.line.values("--disallowed-tools"), self._settings_flag()
        allowed = self.line.values("--allowed-tools") if self.line.is_clients else []
        folders = self.line.values("--add-dir") if self.line.is_clients else []
        if not (allowed or denied or folders or settings):
            return None
        return Flags(allowed, denied, [self._from_launch(folder) for folder in folders], settings)

    def _from_launch(self, path: str) -> str:
        started_in = self.place.origin if "--worktree" in self.line.options else None
        return join(started_in or self.place.launch, self.world.expand_home(self.world.portable(path)))

    def _settings_flag(self) -> str | None:
        given = self.line.last("--settings")
        if not given or given.lstrip().startswith("{"):
            return given
        path = self._from_launch(given)
        # The client has read it once. A pipe such as `<(...)`, or a file removed since, cannot be read again.
        if path.startswith(("/dev/fd/", "/dev/stdin", "/proc/")) or self.world.kind(path) != FILE:
            self._has_all_flags = False
            return None
        return path

    def note(self, event: str) -> None:
        if event == "DirectoryAdded":
            self.notes.add(DIRECTORIES, [self.world.real(self.world.portable(text_at(self.payload, "directory")))])
        elif event == "UserPromptExpansion":
            if text_at(self.payload, "expansion_type") != "mcp_prompt":
                self._note_skill(text_at(self.payload, "command_name"))
        elif event in ("", "PreToolUse") and self.payload.get("tool_name") == "Skill":
            self._note_skill(text_at(object_at(self.payload, "tool_input"), "skill"))

    def _note_skill(self, name: str) -> None:
        """Its rules are kept for the whole session, since a subagent can outlast the turn that they end with."""
        rules = self._definitions().skill_limits(name)
        if rules is None:
            is_stored = self.notes.add(UNKNOWN_SKILLS, [text_at(self.payload, "prompt_id")])
        else:
            is_stored = self.notes.add(SKILL_RULES, rules)
        if not is_stored:
            raise OSError(f"the limits of the skill {name} cannot be recorded")

    def _definitions(self) -> Definitions:
        from sekisho.hosts.claude_limits import Definitions  # Most sessions never need it.

        place = self.place
        folders = [place.start, place.cwd, place.launch, *self.notes.get(DIRECTORIES)]
        folders += [self._from_launch(folder) for folder in (".", *self.line.values("--add-dir"))]
        return Definitions(folders, self.settings, self.line, self._from_launch("."))

    def other_rulebooks(self) -> list[Rulebook]:
        """The client reads the origin's rules as if they were written in the worktree. They also guard the origin."""
        place = self.place
        rulebooks = [self._rulebook(self._project_policy(folder), folder) for folder in place.rivals]
        if place.origin:
            policy = self._project_policy(place.origin)
            rulebooks += [self._rulebook(policy, place.start), self._rulebook(policy, place.origin)]
        return rulebooks

    def _project_policy(self, folder: str) -> Policy:
        if self.world.kind(folder) != FOLDER:
            return Policy()
        scopes = [scope for scope in _PROJECT_SCOPES if scope in self.settings.scopes]
        return Settings(folder, self.world, scopes=["managed", *scopes], own_trust=False).policy()

    def _rulebook(self, policy: Policy, anchor: str) -> Rulebook:
        directories = [self.place.start, *self.settings.policy().directories]
        return Rulebook(policy.extended((), directories), anchor, self.world)

    def checks_itself(self, reason: Reason, call: Call) -> bool:
        if reason.code is Code.PROTECTED:
            return call.tool in claude.FILE_TOOLS and claude.protects(reason.subject)
        if reason.code is Code.FENCED:
            if call.tool in claude.FILE_TOOLS and reason.subject == "blockReadsOutsideWorkingDirectories":
                return True
            path = reason.file.path if reason.file else ""
            return any(is_under(path, folder) for folder in self.notes.get(DIRECTORIES))
        # Only the client knows whether a command will run in its sandbox, which stands in for this rule's prompt.
        is_bare_ask = (
            reason.rule is not None and reason.rule.verdict == "ask" and reason.rule.text in ("Bash", "Bash(*)")
        )
        return is_bare_ask and call.tool == "Bash" and self._has_sandbox()

    def _has_sandbox(self) -> bool:
        return self.settings.policy().switch("sandbox", "enabled")

    def further_stops(self, decision: Decision) -> list[Reason]:
        """What rules and modes allow, the user allowed in a sandbox."""
        call = decision.call
        if call.tool not in _SHELLS or not call.input.get("dangerouslyDisableSandbox") or not self._has_sandbox():
            return []
        from sekisho.sandbox.options import Options  # Only these calls need it.

        options = Options(self.settings.policy())
        if not options.allow_unsandboxed or options.excludes(decision.parts, self.world.home):
            return []
        return [restriction(DENY if decision.mode == Mode.DONT_ASK else ASK, Code.SAID, None, _LEAVES_SANDBOX)]

    def may_allow(self, decision: Decision) -> bool:
        """Without a review only shell calls gain by an allow: the client reads the other tools' rules as we do."""
        call = decision.call
        if (call.tool not in _SHELLS and decision.mode != Mode.AUTO) or call.input.get("dangerouslyDisableSandbox"):
            return False
        if not self._has_all_flags or self.place.rivals or self._may_hold_session_rules():
            return False
        limits = self._limits()
        if limits is None or any(restrictions(decide(call, one, Context(decision.mode))) for one in limits):
            return False
        if not all(is_available(decision.mode, one.policy) for one in limits):
            return False
        sure = self._with_sure_grants()
        return sure is None or decide(call, sure, Context(decision.mode)).causes <= decision.causes

    def fields_to_show(self, notice: str) -> Json:
        """The client folds denied calls away, as "3 actions not run", and its own prompt has no room for our words."""
        return {"systemMessage": notice} if notice else {}

    def transcript(self) -> str:
        return text_at(self.payload, "transcript_path")

    def prompts_a_person(self) -> bool:
        return not self._is_answered_by_code()

    def _limits(self) -> list[Rulebook] | None:
        """Restrictions that may be in force beside the enforced ones. None if they are not all known."""
        rules = self._tool_limits()
        if rules is None or claude.hidden_policy(self.settings):
            return None
        policy = Policy()
        try:
            if delivered := load(self.world.native(claude.delivered_file(self.settings))):
                policy.add(Source("flags", delivered))
        except SettingsError:
            return None
        policy.add(Source("flags", parse(json.dumps({"permissions": {"deny": rules}}), "--limits")))
        if policy.problems or policy.broken:
            return None
        limits = [self._rulebook(policy, self.place.start)] if policy.rules or len(policy.sources) > 1 else []
        # The client may read a rule's paths from where the session began.
        if (began := self.place.origin or self.place.launch) != self.place.start:
            policy.rules = [*policy.rules, *self.settings.policy().rules]
            limits.append(self._rulebook(policy, began))
        return limits

    def _tool_limits(self) -> list[str] | None:
        """The deny rules of the skills, the subagent and `--tools`."""
        turns = self.notes.get(UNKNOWN_SKILLS)
        is_subagent = bool(text_at(self.payload, "agent_id"))
        if self.notes.are_lost or text_at(self.payload, "prompt_id") in turns or (turns and is_subagent):
            return None
        found: list[list[str] | None] = [self.notes.get(SKILL_RULES)]
        if self.line.is_clients and not claude.reports(self.settings.policy(), "UserPromptExpansion"):
            found.append(self._definitions().skill_limits(None))  # Any skill may have been typed.
        if (agent := text_at(self.payload, "agent_type")) or is_subagent:
            found.append(self._definitions().agent_limits(agent))
        if tools := self.line.values("--tools"):
            from sekisho.hosts.claude_limits import limits_of_tool_list

            found.append(limits_of_tool_list(split_rules(",".join(tools))))
        return None if None in found else [rule for rules in found for rule in rules or ()]

    def _is_answered_by_program(self) -> bool:
        """Without a transcript there is no way to learn what the program answered."""
        has_transcript = "--no-session-persistence" not in self.line.options
        return has_transcript and "--permission-prompt-tool" in self.line.options and claude.is_sdk(self.world)

    def _is_answered_by_code(self) -> bool:
        return self._is_answered_by_program() or claude.has_prompt_hook(self.settings.policy())

    def note_left(self, call_id: str) -> None:
        if self._is_answered_by_code():
            self.notes.add(LEFT_CALLS, [call_id])

    def _may_hold_session_rules(self) -> bool:
        if not self._is_answered_by_code():
            return False
        from sekisho.hosts.claude_answers import may_have_added_rules  # Most sessions never need it.

        by_program = self._is_answered_by_program()
        return may_have_added_rules(self.transcript(), self.notes, by_program) or not self.notes.can_be_stored()

    def _with_sure_grants(self) -> Rulebook | None:
        """The rules without those grants that the client may not have. None if it has them all."""
        policy = self.settings.policy()
        sure = policy.extended()
        if claude.grants_in_doubt(self.settings) or (not self.line.is_clients and claude.is_headless(self.world)):
            sure.rules, sure.directories = [rule for rule in policy.rules if rule.verdict != "allow"], []
        elif self.place.origin:
            # Whether the client has loaded the worktree's own settings depends on how it got there.
            origin = self._project_policy(self.place.origin)
            shared = {(rule.verdict, rule.text) for rule in origin.rules}
            owned = policy.strings("permissions", "additionalDirectories", scopes=("managed", "flags", "user"))
            sure.rules = [
                rule
                for rule in policy.rules
                if rule.scope not in _PROJECT_SCOPES or (rule.verdict, rule.text) in shared
            ]
            sure.directories = [one for one in policy.directories if one in owned or one in origin.directories]
        else:
            return None
        return Rulebook(sure, self.place.start, self.world)
