"""Say whether a call would be allowed, and why. Nothing is run or recorded.

Exits 0 for allow, 3 for ask, 4 for deny and 2 for bad usage. --batch reads one JSON object a line, with tool_name and
tool_input (and perhaps cwd, permission_mode, session_id and transcript_path), answers each on a line, and exits 0.

With --host it says what would happen in that agent with the hook, at the level in force. A call that is left to the
agent's own settings exits 0.

examples:
  sekisho check --host codex 'terraform destroy'
  sekisho check 'git status && npm test'
  sekisho check --disallowedTools 'Bash(git push *)' 'git -C . push'
  sekisho check --tool Read --input '{"file_path": ".env"}'
"""

from __future__ import annotations

import json
import sys
from functools import lru_cache, partial

from sekisho.advice.calls import call_on, main_field
from sekisho.cli.app import UsageError
from sekisho.cli.options import add_host_flag, add_policy_flags, open_gate
from sekisho.cli.render import as_json, as_text
from sekisho.cli.style import paint
from sekisho.effects.codes import Code
from sekisho.engine.decision import DENY, Call, Decision, restriction
from sekisho.engine.remedy import remedy, rules_for
from sekisho.gate.undo_step import UndoStep, previewed
from sekisho.history.conversation import Conversation
from sekisho.places import state_folder
from sekisho.policy.rules import Rule
from sekisho.undo.wording import items_json, summary
from sekisho.visible import visible_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Callable, Iterator, Mapping

    from sekisho.gate.gate import Gate

EXIT_STATUS = {"allow": 0, "ask": 3, "deny": 4}
MAX_LINE_BYTES = 64_000_000
_OWN_REVIEWER = "This is Sekisho's own auto mode. For what a hooked agent gets, add --host claude."
_KEPT_CONVERSATIONS = 16
_BAD_LINES = {UnicodeDecodeError: "the line is not UTF-8 text", MemoryError: "the line does not fit in memory"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "command", nargs="?", help="a shell line in one argument; with --tool, its path, URL or command"
    )
    parser.add_argument("--tool", default="Bash", metavar="NAME", help="the tool that is called (default: Bash)")
    parser.add_argument("--input", metavar="JSON", help="the tool's whole input")
    parser.add_argument("--json", action="store_true", help="answer in JSON")
    parser.add_argument("--batch", action="store_true", help="answer JSON lines from standard input")
    add_host_flag(parser)
    add_policy_flags(parser)


def run(arguments: Namespace) -> int:
    given = [arguments.command is not None, arguments.input is not None, arguments.batch]
    if given.count(True) != 1:
        raise UsageError("give one of a command, --input or --batch, as in: sekisho check 'git status'")
    if arguments.host:
        if arguments.batch:
            raise UsageError("--host takes one call, not --batch; for past calls there is `sekisho replay --host`")
        from sekisho.cli.check_host import check_in_host

        return EXIT_STATUS[check_in_host(arguments, Call(arguments.tool, _input(arguments)))]
    gate = open_gate(arguments)
    if arguments.batch:
        _batch(gate)
        return 0
    decision = gate.check(arguments.tool, _input(arguments))
    advice = None
    if decision.verdict != "allow":
        advice = remedy(decision, gate.rulebook, gate.context())
    cautions = list(_cautions(decision, advice, gate)) if advice else []
    saves = [] if decision.verdict is DENY else UndoStep(gate, [decision]).preview()
    if arguments.json:
        more = {"remedy": advice, "problems": list(map(str, decision.problems)), "saves": items_json(saves)}
        print(json.dumps(as_json(decision) | more | {"cautions": cautions}))
    else:
        print(as_text(decision, advice, gate.start, gate.world.home))
        for caution in cautions:
            print(paint(f"note: {visible_line(caution)}", "dim"))
        if saves:
            print(f"\nSaved first, for `sekisho undo`: {summary(saves, gate.start, gate.world.home)}")
        if decision.mode == "auto" or decision.deciding.code is Code.BLOCKED:
            print(paint(f"\n{_OWN_REVIEWER}", "dim"))
    return EXIT_STATUS[decision.verdict]


def _cautions(decision: Decision, advice: str, gate: Gate) -> Iterator[str]:
    """What the rules that the advice names would allow besides this call."""
    stops = (reason for reason in decision.reasons if reason.verdict != "allow")
    texts = [text for reason in stops for text in rules_for(reason, decision, gate.rulebook) or () if text in advice]
    if not texts:
        return
    from sekisho.advice.opinion import Opinion  # It loads the reviewer, which an allowed call does not need.

    opinion = Opinion(gate.start, gate.world, gate.rulebook.catalogue)
    for text in dict.fromkeys(texts):
        if (concern := opinion.of(Rule(text, "allow"))) and concern.is_serious:
            yield f"{text} {concern.clause}."


def _input(arguments: Namespace) -> Mapping[str, object]:
    if arguments.input is None:
        if not main_field(arguments.tool):
            raise UsageError(f"{arguments.tool} is no built-in tool with a path, URL or command; give --input")
        return call_on(arguments.tool, arguments.command).input
    try:
        value = json.loads(arguments.input)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"--input is not JSON: {error}") from None
    if not isinstance(value, dict):
        raise UsageError("--input must be a JSON object")
    return value


def _batch(gate: Gate) -> None:
    # A conversation reads only what is new in its transcript, so the latest ones are kept from line to line.
    conversation_of = lru_cache(_KEPT_CONVERSATIONS)(partial(_conversation, gate))
    while line := sys.stdin.buffer.readline(MAX_LINE_BYTES):
        if not line.strip():
            continue
        try:
            if len(line) == MAX_LINE_BYTES:
                while line and line[-1:] != b"\n":
                    line = sys.stdin.buffer.readline(MAX_LINE_BYTES)
                raise ValueError("the line is over the limit of 64 MB")
            decision = _answer(gate, json.loads(line.decode("utf-8-sig")), conversation_of)
        except (ValueError, RecursionError, MemoryError) as error:
            cause = _BAD_LINES.get(type(error), str(error))
            decision = Decision(Call("line", {}), gate.mode, [restriction(DENY, Code.MALFORMED, None, cause)])
        print(json.dumps(as_json(decision)), flush=True)


def _conversation(gate: Gate, session: str, transcript: str) -> Conversation:
    return Conversation(session, transcript or None, state_folder(gate.world.environ) if session else None)


def _answer(gate: Gate, request: object, conversation_of: Callable[[str, str], Conversation]) -> Decision:
    if not isinstance(request, dict):
        raise ValueError("the line is not a JSON object")
    session, transcript = request.get("session_id") or "", request.get("transcript_path") or ""
    if not isinstance(session, str) or not isinstance(transcript, str):
        raise ValueError("session_id and transcript_path must be strings")
    conversation = conversation_of(session, transcript)
    call = Call(request.get("tool_name", ""), request.get("tool_input"), request.get("cwd"))  # type: ignore[arg-type]
    return previewed(gate, gate.judge(call, gate.context(request.get("permission_mode")), conversation))
