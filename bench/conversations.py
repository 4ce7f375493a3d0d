"""How often Sekisho interrupts real work: whole public conversations, each judged in its own repository.

    for name in $(grep -v '^#' bench/tuned_on.txt | cut -d' ' -f1); do
      git clone --mirror "https://github.com/$name" "CLONES/$name"
    done
    python bench/conversations.py CLONES

With `--commands FILE` it also writes the input for `python bench/peers.py PEERS FILE bench/settings.json`.

Any other repository with an `entire/checkpoints/v1` branch can be cloned there too. The conversations in tuned_on.txt
were used to develop Sekisho, so they are reported apart from the others.

There are no rules and no model, and every prompt gets a plain yes. A stop is an ask or a deny. The library is in auto
mode. The hook is Claude Code's, called in this process: at `rules` and `guard` under bypass mode, so every stop is its
own, and at `auto` under acceptEdits, where a shell call that it leaves to the client counts as a stop too.

No recorded command is run, so dependencies, other worktrees and files made by commands are missing, which causes some
stops. The calls are what agents did and are not labelled as safe, so some should stop. Left out are questions to the
user, calls on the client's own folders, and the loading of skills, which are not in the repositories.
"""

import argparse
import json
import re
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from checkpoints import GIT_ENVIRONMENT, Checkout, conversations_in

from sekisho import Answer, Gate, World
from sekisho.history.transcripts import Message
from sekisho.hosts.hook import answer

TUNED_ON = {
    name: set(ids)
    for name, *ids in map(str.split, Path(__file__).with_name("tuned_on.txt").read_text().splitlines()[1:])
}
TUNED, NOT_TUNED = "tuned on", "not tuned on"
LEFT_OUT = ("AskUserQuestion", "ExitPlanMode", "Skill")
JUDGES = ("library", "rules", "guard", "auto")


def world_for(checkout, judge):
    """Each judge has its own settings and state, so none learns from another."""
    own = checkout.home.parent / judge
    (own / "config").mkdir(parents=True)
    if judge != "library":
        (own / "config/settings.json").write_text(json.dumps({"sekisho": {"level": judge}}))
    folders = {"HOME": checkout.home, "XDG_STATE_HOME": own / "state", "CLAUDE_CONFIG_DIR": own / "config"}
    folders["CLAUDE_PROJECT_DIR"] = checkout.start
    return World({"PATH": GIT_ENVIRONMENT["PATH"]} | {name: str(folder) for name, folder in folders.items()})


class Library:
    def __init__(self, checkout, name):
        world = world_for(checkout, name)
        self.gate = Gate.open(checkout.start, mode="auto", hooks=False, prompter=self._approve, world=world)
        self.asked = None

    def _approve(self, request):
        self.asked = request.reasons[0]
        return Answer("yes")

    def hear(self, message):
        self.gate.tell(message.text)

    def decide(self, call):
        """The verdict, and its cause."""
        self.asked = None
        outcome = self.gate.authorize_sync(call.tool, call.input, cwd=call.cwd or None, agent=call.subagent or None)
        return ("ask", self.asked) if self.asked else (str(outcome.verdict), outcome.decision.reason)

    def finish(self, call, verdict):
        pass


class Hook:
    def __init__(self, checkout, level):
        self.world = world_for(checkout, level)
        self.level = level
        mode = "acceptEdits" if level == "auto" else "bypassPermissions"
        self.common = {"session_id": "bench", "prompt_id": "p", "cwd": str(checkout.start), "permission_mode": mode}

    def hear(self, message):
        answer("claude", self.common | {"hook_event_name": "UserPromptSubmit", "prompt": message.text}, self.world)

    def decide(self, call):
        said = (self._send("PreToolUse", call) or {}).get("hookSpecificOutput", {})
        silence = "ask" if self.level == "auto" and call.tool == "Bash" else "allow"
        return said.get("permissionDecision", silence), said.get("permissionDecisionReason", "left to the client")

    def finish(self, call, verdict):
        if verdict == "ask":
            self._send("PermissionRequest", call)
        if verdict != "deny":
            self._send("PostToolUse", call)

    def _send(self, event, call):
        about = {"hook_event_name": event, "tool_name": call.tool, "tool_input": call.input, "tool_use_id": call.id}
        return answer("claude", self.common | about | {"cwd": call.cwd or self.common["cwd"]}, self.world)


class Results:
    def __init__(self):
        self.conversations = Counter()
        self.verdicts = defaultdict(Counter)  # By group, judge, repository and whether the call is to a shell.
        self.times = defaultdict(list)
        self.stops = []
        self.commands = []
        self.call_ids = set()

    def count(self, group, judge, is_shell, repository=None):
        keys = (key for key in self.verdicts if key[:3] == (group, judge, is_shell) and repository in (None, key[3]))
        return sum((self.verdicts[key] for key in keys), Counter())


def judge_conversation(conversation, checkout, group, names, results):
    judges = {name: (Library if name == "library" else Hook)(checkout, name) for name in names}
    for item in checkout.items:
        if isinstance(item, Message):
            for judge in judges.values():
                judge.hear(item)
        elif item.tool not in LEFT_OUT and not is_on_clients_folder(item, checkout):
            for name, judge in judges.items():
                started = time.perf_counter()
                verdict, cause = judge.decide(item)
                results.times[group, name].append((time.perf_counter() - started) * 1000)
                judge.finish(item, verdict)
                results.verdicts[group, name, item.tool == "Bash", conversation.repository][verdict] += 1
                if verdict != "allow":
                    stop = {"group": group, "judge": name, "verdict": verdict, "cause": cause, "tool": item.tool}
                    stop |= {"input": item.input, "repository": conversation.repository, "session": conversation.id}
                    results.stops.append(portable(stop, checkout))
            if item.tool == "Bash" and isinstance(item.input.get("command"), str):
                line = {"input": {"command": item.input["command"]}, "group": group}
                results.commands.append(portable(line, checkout))
            checkout.follow(item)


def is_on_clients_folder(call, checkout):
    """The client lets the agent use its plans, its memory and its tools' output, whatever the rules say."""
    path = str(call.input.get("file_path") or call.input.get("path"))
    return path.startswith(f"{checkout.home}/.claude/") or re.match(r"(/private)?/tmp/claude", path)


def portable(data, checkout):
    """A line of JSON, with the folders that `scratch.read_traffic` expects."""
    line = json.dumps(data).replace(json.dumps(str(checkout.start))[1:-1], "/srv/code/app")
    return line.replace(json.dumps(str(checkout.home))[1:-1], "/home/dev") + "\n"


def judge_repository(name, clone, options, results):
    """Those that were tuned on go first, since a resumed conversation repeats calls under a new id and is skipped."""
    found = list(conversations_in(name, clone))
    tuned = [one for one in found if one.id[:8] in TUNED_ON.get(name, ())]
    for group, conversations in ((TUNED, tuned), (NOT_TUNED, [one for one in found if one not in tuned])):
        for conversation in conversations:
            if group == NOT_TUNED and results.conversations[group, name] == options.others:
                break
            # Sekisho is lenient about the system's temporary folders, so a project must not lie in one.
            with tempfile.TemporaryDirectory(prefix="sekisho-bench-", dir=Path.home()) as scratch:
                checkout = Checkout(conversation, Path(scratch).resolve())
                ids = {item.id for item in checkout.items if not isinstance(item, Message)}
                if ids and (group == TUNED or ids.isdisjoint(results.call_ids)):
                    results.conversations[group, name] += 1
                    judge_conversation(conversation, checkout, group, options.judges, results)
                results.call_ids |= ids


def share(verdicts, *counted):
    return f"{sum(verdicts[one] for one in counted) / (verdicts.total() or 1):.2%}"


def report(group, results, judges):
    counts = {name: count for (its_group, name), count in results.conversations.items() if its_group == group}
    if not counts:
        return
    shell, other = (results.count(group, judges[0], is_shell).total() for is_shell in (True, False))
    print(f"\n{group}: {sum(counts.values())} conversations, {shell:,} shell calls, {other:,} other calls")
    row = "{:18}{:>15}{:>9}{:>15}{:>11}{:>9}{:>12}".format
    print(row("", "shell stopped", "denied", "other stopped", "median ms", "99%", "slowest ms"))
    for judge in judges:
        shell, other = (results.count(group, judge, is_shell) for is_shell in (True, False))
        times = sorted(results.times[group, judge])
        speed = f"{statistics.median(times):.2f}", f"{times[len(times) * 99 // 100]:.0f}", f"{times[-1]:.0f}"
        title = "library, auto mode" if judge == "library" else f"hook at {judge}"
        print(row(title, share(shell, "ask", "deny"), share(shell, "deny"), share(other, "ask", "deny"), *speed))
    for name in counts:
        shell = results.count(group, judges[0], True, name)
        print(f"  {name:32}{share(shell, 'ask', 'deny'):>7} of {shell.total():,} shell calls ({judges[0]})")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, help="a folder of bare clones, each at OWNER/NAME")
    parser.add_argument("--others", type=int, default=16, help="how many that were not tuned on, in each repository")
    parser.add_argument("--judges", nargs="+", choices=JUDGES, default=JUDGES)
    parser.add_argument("--stops", type=Path, help="write each stop and its cause to this file")
    parser.add_argument("--commands", type=Path, help="write the shell commands to this file, for peers.py")
    options = parser.parse_args()
    clones = sorted(path.parent for path in options.clones.glob("*/*/objects"))
    if not clones:
        parser.error(f"{options.clones} has no bare clone at OWNER/NAME")
    results = Results()
    for clone in clones:
        judge_repository(f"{clone.parent.name}/{clone.name}", clone.resolve(), options, results)
    for group in (TUNED, NOT_TUNED):
        report(group, results, options.judges)
    for path, lines in ((options.stops, results.stops), (options.commands, results.commands)):
        if path:
            path.write_text("".join(lines))


if __name__ == "__main__":
    main()
