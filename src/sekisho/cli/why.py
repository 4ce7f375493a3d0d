"""Explain the last call in this project that was denied or put to you, and say what to do about it.

Choose an earlier one by its number in --list, where 1 is the last, or by a piece of its command or path.

examples:
  sekisho why
  sekisho why --list
  sekisho why 3
  sekisho why terraform
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterator

from sekisho.cli.entries import project_here, refusal_by_host, subject_of
from sekisho.cli.options import as_the_hook_reads
from sekisho.cli.render import as_text
from sekisho.cli.style import paint
from sekisho.disk.world import World
from sekisho.engine.decision import ALLOW, Call, Decision
from sekisho.engine.modes import Mode, mode_named
from sekisho.engine.prose import shown
from sekisho.engine.remedy import remedy
from sekisho.gate.gate import Gate
from sekisho.history.denials import Denial, age_of
from sekisho.history.journal import Entry
from sekisho.history.journal_reader import JournalReader
from sekisho.history.outcomes import Outcome, result_of, was_stopped
from sekisho.hosts.forecast import forecast
from sekisho.hosts.request import HOSTS, title_of
from sekisho.places import state_folder

_MAX_KEPT = 1000
_MAX_LISTED = 20
_MAX_SHOWN = 2000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("which", nargs="?", default="1", help="a number from --list, or text in the call (default: 1)")
    parser.add_argument("--list", action="store_true", help=f"list the last {_MAX_LISTED} stops")


def run(arguments: Namespace) -> int:
    world = World()
    project = project_here(world)
    entries = JournalReader(state_folder(world.environ), project=project).read()
    stops = list(reversed(deque(filter(was_stopped, entries), _MAX_KEPT)))
    if not stops:
        print(f"No call has been stopped in {shown(project, 1000)}. Run this where the agent works.", file=sys.stderr)
        return 1
    if arguments.list:
        print("\n".join(_row(number, entry) for number, entry in enumerate(stops[:_MAX_LISTED], 1)))
        return 0
    entry = _chosen(stops, arguments.which)
    if entry is None:
        print(f"No stop matches {shown(arguments.which)}; `sekisho why --list` shows them.", file=sys.stderr)
        return 1
    print("\n\n".join(_paragraphs(entry, world)))
    return 0


def _row(number: int, entry: Entry) -> str:
    verdict, who = result_of(entry)
    call = f"{paint(shown(entry.tool), 'bold')} {shown(subject_of(entry), 60)}"
    return f"{number:2}  {age_of(entry.time):10}  {shown(verdict):5} {shown(who):8}  {call}"


def _chosen(stops: list[Entry], which: str) -> Entry | None:
    if which.isdecimal():
        return next((entry for number, entry in enumerate(stops, 1) if str(number) == which), None)
    return next((entry for entry in stops if which.casefold() in f"{entry.tool} {subject_of(entry)}".casefold()), None)


def _paragraphs(entry: Entry, world: World) -> Iterator[str]:
    origin = " · ".join(filter(None, (title_of(entry.host), age_of(entry.time))))
    yield f"{paint(shown(origin), 'dim')}\n{shown(_what_happened(entry), _MAX_SHOWN)}"
    gate = _gate_of(entry, world)
    is_hosts_own = entry.outcome == Outcome.DENIED or (entry.verdict == "allow" and entry.answered_by != "person")
    decision = None if gate is None or is_hosts_own else _decided_again(entry, gate)
    denial = _listed_denial(entry, gate) if gate else None
    if gate is not None and decision is not None:
        yield as_text(decision, _advice(entry, decision, gate), gate.start, world.home)
    else:
        yield f"  {paint(shown(entry.tool), 'bold')} {shown(subject_of(entry), _MAX_SHOWN)}"
        if not is_hosts_own:
            yield f"The reason at the time: {shown(entry.reason, _MAX_SHOWN)}"
            yield "It cannot be shown in detail, since it rested on the conversation or on something that has changed."
    if denial:
        yield _how_to_approve(denial)
    elif entry.hook_said in ("nothing", "allow") and entry.answered_by != "observer":
        yield _whose_settings(entry)


def _what_happened(entry: Entry) -> str:
    verdict, who = result_of(entry)
    if entry.answered_by == "observer":
        return "The hook only observed this call. At the level guard it would have stopped it."
    if refusal := refusal_by_host(entry):
        return f"Sekisho wanted a person's approval for this call. {refusal}" if entry.hook_said == "ask" else refusal
    if who == "person":
        return f"You were asked about this call, and {'approved' if verdict == 'allow' else 'refused'} it."
    if verdict == "ask":
        return "This call was put to you, and no answer is known."
    return "Sekisho denied this call."


def _gate_of(entry: Entry, world: World) -> Gate | None:
    """None if the folder that the agent worked in is gone."""
    try:
        gate = Gate.open(world.native(entry.start or entry.cwd), world=world)
    except (OSError, ValueError):
        return None
    return as_the_hook_reads(gate) if entry.host in HOSTS else gate


def _decided_again(entry: Entry, gate: Gate) -> Decision | None:
    """The journal keeps only the deciding reason. Today's decision has the rest, if it has that same reason."""
    if entry.truncated or not isinstance(entry.input, dict):
        return None
    call, mode = Call(entry.tool, entry.input, entry.cwd or None), _mode_of(entry)
    decisions = [gate.check(call.tool, call.input, cwd=call.cwd, mode=mode)]
    if entry.host in HOSTS:  # The hook also knows the guard, and the rules of the folders above.
        decisions.append(forecast(gate, entry.host, call, mode).decision)
    for decision in decisions:
        reason = decision.deciding
        is_same = reason.code == entry.code and (reason.rule.text if reason.rule else "") == entry.rule
        # A gate records a person's answer in place of why they were asked.
        if decision.verdict is not ALLOW and (is_same or entry.answered_by in ("person", "nobody")):
            return decision
    return None


def _mode_of(entry: Entry) -> Mode:
    try:
        return mode_named(entry.mode)
    except ValueError:
        return Mode.DEFAULT


def _advice(entry: Entry, decision: Decision, gate: Gate) -> str | None:
    """An allow rule of ours removes no prompt of another agent's."""
    if entry.answered_by == "host" and entry.host != "claude":
        return None
    return remedy(decision, gate.rulebook, gate.context(decision.mode))


def _listed_denial(entry: Entry, gate: Gate) -> Denial | None:
    call = (entry.tool, entry.input, entry.cwd)
    listed = gate.denials.recent() if result_of(entry)[0] == "deny" else []
    return next((denial for denial in listed if (denial.tool, denial.input, denial.cwd) == call), None)


def _how_to_approve(denial: Denial) -> str:
    if denial.approved:
        return "You have approved this call. Tell the agent to try again."
    command = paint(f"sekisho approve {shown(denial.id)}", "bold")
    return f"It was denied until you approve it. To let it through once: {command}"


def _whose_settings(entry: Entry) -> str:
    title = shown(title_of(entry.host))
    if entry.host == "claude" and entry.answered_by == "host" and entry.outcome != Outcome.DENIED:
        more = "" if entry.mode == Mode.AUTO else " At the level auto it answers the prompts for routine work."
        return f"The hook left this call to {title}.{more}"
    return f"The hook did not stop this call. To change what {title} does with it, see that agent's own settings."
