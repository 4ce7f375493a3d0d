"""Let the last denied call in this project through, when the agent tries it again. It never beats a deny rule.

It shows the call and asks. With the call's ID, which this command and `sekisho why` print, it does not ask. An agent
cannot run it for you. An approval lasts for 30 minutes and one use, or with --conversation for the rest of the
conversation in which the call was denied.

examples:
  sekisho approve
  sekisho approve --conversation
  sekisho approve --list
  sekisho approve 3f9a1c07e2
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from sekisho.cli.app import UsageError
from sekisho.cli.entries import project_here, subject_of
from sekisho.cli.style import agrees_to, paint
from sekisho.engine.prose import shown
from sekisho.gate.gate import Gate
from sekisho.history.denials import RETRY_SECONDS, Denial, age_of, call_text
from sekisho.history.journal_reader import JournalReader
from sekisho.hosts.request import title_of
from sekisho.places import state_folder
from sekisho.visible import visible

_SAME_MOMENT_SECONDS = 1  # A denied call is listed just before it is journalled.


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="the call to approve (default: the last one denied)")
    parser.add_argument("-c", "--conversation", action="store_true", help="for the rest of the conversation")
    parser.add_argument("--list", action="store_true", help="list the calls that can be approved")
    parser.add_argument("--withdraw", action="store_true", help="take back every approval, in all projects")


def run(arguments: Namespace) -> int:
    gate = Gate.open()
    if arguments.withdraw:
        return _withdraw(gate, arguments)
    denials = gate.denials.recent()
    if arguments.id is None and not arguments.list:
        _note_later_stop(gate, denials[0].time if denials else 0)
    if not denials:
        where = shown(project_here(gate.world), 1000)
        print(f"No denied call waits for approval in {where}. Run this where the agent works.", file=sys.stderr)
        return 1
    if arguments.list:
        print("\n".join(map(_row, denials)))
        return 0
    denial = denials[0] if arguments.id is None else _chosen(denials, arguments.id)
    # The hook names a conversation after its host if the host gives it no id, and that name would cover them all.
    if arguments.conversation and denial.session in ("", denial.host):
        raise UsageError("that call's conversation has no id, so it can only be approved once")
    _show(denial)
    if arguments.id is None and not _is_confirmed(denial, arguments.conversation):
        return 1
    if not gate.denials.approve(denial.key, denial.session if arguments.conversation else None):
        raise UsageError(f"the approval cannot be recorded in {state_folder(gate.world.environ)}")
    lasting = (
        "the rest of that conversation" if arguments.conversation else f"one use within {RETRY_SECONDS // 60} minutes"
    )
    print(f"{paint('Approved', 'allow')} for {lasting}. Tell the agent to try the same call again.")
    return 0


def _withdraw(gate: Gate, arguments: Namespace) -> int:
    if arguments.id or arguments.list or arguments.conversation:
        raise UsageError("--withdraw stands alone; `sekisho permissions` withdraws a single approval")
    if not gate.denials.withdraw_all():
        raise UsageError(f"the approvals cannot be changed in {state_folder(gate.world.environ)}")
    print("No approval is in force any more.")
    return 0


def _note_later_stop(gate: Gate, listed_at: float) -> None:
    """The call that the person has in mind may be one that no approval lets through."""
    reader = JournalReader(state_folder(gate.world.environ), project=project_here(gate.world), verdict="deny")
    for entry in reader.latest(1):
        if entry.time > listed_at + _SAME_MOMENT_SECONDS and entry.answered_by == "rule" and not entry.outcome:
            call = shown(f"{entry.tool} {subject_of(entry)}", 80)
            print(f"The last call denied was {call}. No approval lifts its rule; see `sekisho why`.\n")


def _row(denial: Denial) -> str:
    mark = paint(" (approved)", "allow") if denial.approved else ""
    call = f"{paint(shown(denial.tool), 'bold')} {shown(call_text(denial), 60)}"
    return f"{shown(denial.id)}  {age_of(denial.time):10}  {shown(title_of(denial.host)):11}  {call}{mark}"


def _chosen(denials: list[Denial], wanted: str) -> Denial:
    found = [denial for denial in denials if denial.id == wanted.strip().lower()]
    if len(found) != 1:
        raise UsageError(f"no denied call here has the ID {shown(wanted)}; `sekisho approve --list` shows them")
    return found[0]


def _show(denial: Denial) -> None:
    agent = f" to {title_of(denial.host)}" if denial.host else ""
    print(shown(f"Denied{agent} {age_of(denial.time)}: {denial.tool} in {denial.cwd}", 2000), end="\n\n")
    for line in visible(call_text(denial)).split("\n"):
        print(f"  {paint(line, 'bold')}")
    print(f"\n{shown(denial.reason, 2000)}")
    if denial.truncated:
        print(paint("Only part of this call was kept. An approval covers all of it, also what is not shown.", "ask"))
    print()


def _is_confirmed(denial: Denial, for_conversation: bool) -> bool:
    """The agent may have had another call denied since the one that the person saw, so nothing is approved unseen."""
    if not sys.stdin.isatty():
        option = " --conversation" if for_conversation else ""
        print(f"There is no terminal to ask on. To approve this call, run: sekisho approve {shown(denial.id)}{option}")
        return False
    lasting = "for the rest of that conversation" if for_conversation else "once"
    if agrees_to(f"Let it through {lasting}?"):
        return True
    print("Nothing was approved.")
    return False
