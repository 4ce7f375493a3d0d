"""What the hook will do in a host at a level, in words for the person who has installed it."""

from __future__ import annotations

from sekisho.hosts.levels import KEYS, Level, level_named, level_of, level_source
from sekisho.hosts.request import HOSTS
from sekisho.policy.policy import Policy

SUMMARIES = {
    Level.OBSERVE: "the hook changes no answer, and records what it would have said at guard",
    Level.RULES: "the hook enforces your rules and the safety checks",
    Level.GUARD: "the hook enforces your rules, and stops harm that cannot be undone",
    Level.AUTO: "the hook enforces your rules, stops risky actions, and lets routine work through where it can",
}
_HARM = "Harm that cannot be undone, such as a force push or `curl | sh`,"
_ANSWERS = {
    "codex": "Its prompts for routine work are answered only while its sandbox is off, since a yes would lift that.",
    "copilot": "Routine work runs without a prompt, unless Copilot has limits of its own. It asks about the rest.",
}


def what_will_happen(host: str, level: Level) -> list[str]:
    """Three lines: what the rules do, what else is stopped, and what becomes of the host's prompts."""
    about = HOSTS[host]
    if level is Level.OBSERVE:
        return [
            f"Nothing changes in {about.title}: Sekisho stops no call and removes no prompt.",
            "What it would have stopped at the level guard is recorded; `sekisho log` shows it.",
            f"To act on it, run `sekisho install {host} --level guard`.",
        ]
    stopped = "asks you first" if about.asks else "is denied until you run `sekisho approve`"
    stops = {
        Level.RULES: "Nothing else is stopped but a few safety checks; `--level guard` also stops lasting harm.",
        Level.GUARD: f"{_HARM} {stopped}, in every mode.",
        Level.AUTO: "Risky actions, such as a force push or a release, are denied until you run `sekisho approve`.",
    }
    return ["Your deny and ask rules hold, however a command is spelled.", stops[level], _prompts(host, level)]


def _prompts(host: str, level: Level) -> str:
    about = HOSTS[host]
    if level is Level.AUTO and about.answers_prompts:
        return _ANSWERS.get(host, "Routine work, edits included, runs without a prompt. You are asked about the rest.")
    if about.allows:
        return "Prompts for commands that provably only read, or that your rules allow, are skipped."
    return f"{about.title} still decides which other calls need a prompt."


def why_not_as_set(policy: Policy) -> str | None:
    """Why the level in force is not the one that the settings name, if it is not."""
    source = level_source(policy)
    if source is None:
        return None
    named = level_named(source.get(*KEYS))
    if named is None:
        return f"sekisho.level in {source.path} is none of {', '.join(Level)}, so guard applies"
    return None if named is level_of(policy) else "disableAutoMode is set, so guard applies in place of auto"
