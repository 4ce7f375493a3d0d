"""Sekisho: the permission engine for coding agents. Given a tool call it says allow, ask or deny, and why.

Names are imported on first use, because a hook is a new process for every call and needs few of them.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.remote import RemoteDisk as RemoteDisk
    from sekisho.disk.world import World as World
    from sekisho.engine.decision import Decision as Decision
    from sekisho.engine.decision import Reason as Reason
    from sekisho.engine.decision import Verdict as Verdict
    from sekisho.gate.gate import Gate as Gate
    from sekisho.gate.outcome import Outcome as Outcome
    from sekisho.gate.prompter import Answer as Answer
    from sekisho.gate.prompter import Choice as Choice
    from sekisho.gate.prompter import NoAnswer as NoAnswer
    from sekisho.gate.prompter import Option as Option
    from sekisho.gate.prompter import Prompter as Prompter
    from sekisho.gate.prompter import Request as Request
    from sekisho.policy.document import SettingsError as SettingsError
    from sekisho.policy.policy import Policy as Policy
    from sekisho.policy.rules import BadRule as BadRule
    from sekisho.policy.rules import Rule as Rule
    from sekisho.tui.prompt import TerminalPrompter as TerminalPrompter

_HOMES = {
    "Answer": "gate.prompter",
    "BadRule": "policy.rules",
    "Choice": "gate.prompter",
    "Decision": "engine.decision",
    "Gate": "gate.gate",
    "NoAnswer": "gate.prompter",
    "Option": "gate.prompter",
    "Outcome": "gate.outcome",
    "Policy": "policy.policy",
    "Prompter": "gate.prompter",
    "Reason": "engine.decision",
    "RemoteDisk": "disk.remote",
    "Request": "gate.prompter",
    "Rule": "policy.rules",
    "SettingsError": "policy.document",
    "TerminalPrompter": "tui.prompt",
    "Verdict": "engine.decision",
    "World": "disk.world",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'sekisho' has no attribute {name!r}")
        return getattr(__import__(f"sekisho.{_HOMES[name]}", fromlist=[name]), name)
