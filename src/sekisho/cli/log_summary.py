"""`sekisho log --summary`: how often the hook saved a prompt, how often one was shown, and what was stopped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sekisho.cli.display import counted
from sekisho.cli.entries import cause_of, refusal_by_host
from sekisho.cli.style import paint
from sekisho.engine.prose import shown
from sekisho.history.journal import Entry
from sekisho.history.outcomes import LEFT, Outcome, result_of
from sekisho.hosts.request import title_of

_MAX_CAUSES = 5


@dataclass
class Summary:
    """`prompts_maybe_removed` are allows that the host may have given by itself. It does not tell which."""

    calls: int = 0
    prompts_removed: int = 0
    prompts_maybe_removed: int = 0
    prompts_approved: int = 0
    prompts_refused: int = 0
    prompts_unanswered: int = 0
    stopped_by_sekisho: int = 0
    stopped_by_host: int = 0
    would_have_stopped: int = 0
    unknown: int = 0
    prompt_causes: Counter[str] = field(default_factory=Counter)
    stop_causes: Counter[str] = field(default_factory=Counter)

    def add(self, entry: Entry) -> None:
        verdict, who = result_of(entry)
        self.calls += 1
        if entry.answered_by == "observer":
            self.would_have_stopped += 1
        if verdict == LEFT:
            self.unknown += 1
        elif verdict == "ask" or (who == "person" and entry.code != "retry"):
            self._add_prompt(entry, verdict)
        elif verdict == "deny":
            self._add_stop(entry, who)
        elif entry.outcome == Outcome.ANSWERED or (entry.hook_said in ("allow", "") and who == "reviewer"):
            self.prompts_removed += 1
        elif entry.hook_said == "allow" and who != "person":
            self.prompts_maybe_removed += 1

    def _add_prompt(self, entry: Entry, verdict: str) -> None:
        if verdict == "allow":
            self.prompts_approved += 1
        elif verdict == "deny":
            self.prompts_refused += 1
        else:
            self.prompts_unanswered += 1
        # A gate records the person's answer in place of why they were asked.
        is_known = entry.verdict != "allow" and entry.answered_by != "person"
        self.prompt_causes[_kind_of_cause(entry) if is_known else f"a prompt for {entry.tool}"] += 1

    def _add_stop(self, entry: Entry, who: str) -> None:
        if who == "host":
            self.stopped_by_host += 1
        else:
            self.stopped_by_sekisho += 1
        is_hosts_own = who == "host" and entry.hook_said != "ask"
        self.stop_causes[(is_hosts_own and refusal_by_host(entry)) or _kind_of_cause(entry)] += 1


def summarise(entries: Iterable[Entry]) -> tuple[Summary, list[str]]:
    """Also returns the names of the agents that made the calls."""
    summary, agents = Summary(), set()
    for entry in entries:
        summary.add(entry)
        agents.add(title_of(entry.host))
    return summary, sorted(filter(None, agents))


def _kind_of_cause(entry: Entry) -> str:
    return f"the rule {entry.rule}" if entry.rule else cause_of(entry)


def summary_lines(summary: Summary, agents: list[str], period: str) -> Iterator[str]:
    by_agents = f", by {shown(', '.join(agents))}" if agents else ""
    yield paint(f"{counted(summary.calls, 'call')} {period}{by_agents}", "bold")
    yield ""
    maybe = summary.prompts_maybe_removed
    more = f"and up to {maybe:,} more, which the agent might have let through by itself" if maybe else ""
    yield _row("Prompts removed", summary.prompts_removed, more)
    answers = {"approved": summary.prompts_approved, "refused": summary.prompts_refused}
    yield _total("Prompts shown", answers | {"with no known answer": summary.prompts_unanswered})
    yield _total("Calls stopped", {"by Sekisho": summary.stopped_by_sekisho, "by the agent": summary.stopped_by_host})
    if summary.would_have_stopped:
        yield _row("Only observed", summary.would_have_stopped, "would have been stopped at the level guard")
    if summary.unknown:
        yield _row("Not known", summary.unknown, "left to the agent, which has not reported what it did")
    for title, causes in (("prompts", summary.prompt_causes), ("stops", summary.stop_causes)):
        if causes:
            yield from ("", paint(f"Commonest causes of {title}", "bold"))
            yield from (f"  {count:6,}  {shown(cause)}" for cause, count in causes.most_common(_MAX_CAUSES))
    if summary.prompt_causes or summary.stop_causes:
        yield from ("", "`sekisho why` explains a stop, and `sekisho suggest` proposes rules that remove prompts.")


def _total(title: str, parts: dict[str, int]) -> str:
    return _row(title, sum(parts.values()), ", ".join(f"{count:,} {name}" for name, count in parts.items() if count))


def _row(title: str, count: int, note: str) -> str:
    return f"  {title:15} {count:6,}" + (f"  {paint(note, 'dim')}" if note else "")
