"""A running Copilot CLI. A hook's allow overrides even its deny rules, so we give one only if it shows none.

It shows some if it has an option that may restrict it, if its settings deny anything or mention a sandbox, if it is
managed, and in its plan mode. A policy that GitHub's server delivers is untested; under one in a file, Copilot itself
ignores a hook's allow.
"""

from __future__ import annotations

import os

from sekisho.disk.world import join, upwards
from sekisho.history.tail import latest_record
from sekisho.hosts.client import Client
from sekisho.hosts.parent import parent_arguments
from sekisho.hosts.request import text_at
from sekisho.policy.document import SettingsError, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision

# Any other option may restrict it, as `--deny-tool`, `--sandbox` and `--agent` do.
_HARMLESS_OPTIONS = frozenset(
    """-i -n -p -r -s --add-dir --allow-all --allow-all-paths --allow-all-tools --allow-all-urls --allow-tool
    --allow-url --banner --context --continue --interactive --log-dir --log-level --model --mouse --name
    --no-auto-update --no-color --no-mouse --output-format --plain-diff --prompt --reasoning-effort --resume
    --screen-reader --session-id --silent --stream --trust-folder --yolo""".split()
)
_RESTRICTING_KEYS = (b'"denied', b'"deny"', b'"ask"', b'"sandbox"')
_MANAGED_FOLDERS = ("/etc/github-copilot", "/Library/Application Support/GitHubCopilot")


class CopilotClient(Client):
    def may_allow(self, decision: Decision) -> bool:
        try:
            return _has_plain_options() and not (self._is_managed() or self._has_restrictions() or self._may_plan())
        except (OSError, SettingsError):
            return False

    @property
    def _folder(self) -> str:
        return self.world.portable(self.world.environ.get("COPILOT_HOME") or f"{self.world.home}/.copilot")

    def _is_managed(self) -> bool:
        """Whether an organisation's policy is on this machine, as a file or as a copy of what a server delivered."""
        home = self.world.home
        cache = self.world.environ.get("XDG_CACHE_HOME") or f"{home}/.cache"
        folders = (*_MANAGED_FOLDERS, self._folder, f"{cache}/copilot", f"{home}/Library/Caches/copilot")
        return any("managed" in name for folder in folders if os.path.isdir(folder) for name in os.listdir(folder))

    def _has_restrictions(self) -> bool:
        folders = [self._folder, *(join(folder, ".github/copilot") for folder in upwards(self.settings.start))]
        names = ("settings.json", "settings.local.json", "config.json", "permissions-config.json")
        texts = (read_bytes(f"{folder}/{name}") or b"" for folder in folders for name in names)
        return any(key in text for text in texts for key in _RESTRICTING_KEYS)

    def _may_plan(self) -> bool:
        """The payload has no mode, but the record of the session has."""
        session = text_at(self.payload, "session_id", "sessionId")
        events = f"{self._folder}/session-state/{session}/events.jsonl"
        data = (latest_record(events, "session.mode_changed", "user.message") or {}).get("data")
        return not isinstance(data, dict) or "plan" in (data.get("newMode"), data.get("agentMode"))


def _has_plain_options() -> bool:
    program, *arguments = parent_arguments() or [""]
    options = {word.partition("=")[0] for word in arguments if word.startswith("-")}
    return os.path.basename(program) == "copilot" and options <= _HARMLESS_OPTIONS
