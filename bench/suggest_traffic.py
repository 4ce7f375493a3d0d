"""How many prompts `sekisho suggest` removes from commands that it has not seen.

    python bench/suggest_traffic.py commands.jsonl [--checkouts FOLDER] [--remainder]

Each line of the file has `source`, `tool` and `input`; paths start at /srv/code/app, with /home/dev as home. For each
source, rules are suggested from every other command and measured on the rest, with the hook installed and no other
rules; then the halves swap. The last figure also follows the advice to use acceptEdits. The commands are only judged,
never run.

The project is an empty repository. With --checkouts it is a copy of FOLDER/OWNER+NAME where that exists, without its
own settings, so that its scripts and declared tools can be read.
"""

import argparse
import collections
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from sekisho import Gate
from sekisho.disk.world import World
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES
from sekisho.history.conversation import Conversation
from sekisho.policy.settings import Settings
from sekisho.programs.actions import OWN_CODE, Action
from sekisho.programs.classify import classify
from sekisho.programs.model import GIVES_CODE
from sekisho.review.surroundings import Surroundings

# Why a prompt is left. One with several causes counts for the first, which is the hardest to remove.
CAUSES = (
    CODE := "code on the command line, or a query",
    SCRIPT := "runs a script or a server",
    OUTWARD := "pushes, posts, installs or reaches another machine",
    UNKNOWN := "a program that is not in the catalogue",
    OUTSIDE := "a file or a repository outside the project",
    UNREAD := "a word or syntax that cannot be followed",
    LOCAL := "another command that changes this machine",
    ROUTINE := "a check, a build or a look that is rare, or has no safe rule",
)
OUTWARD_ACTIONS = {Action.PUSH, Action.POST, Action.FETCH, Action.INSTALL, Action.ADD_PACKAGE, Action.CHANGE_ELSEWHERE}


def write_transcript(path, calls, start):
    with path.open("w") as file:
        for number, call in enumerate(calls):
            block = {"type": "tool_use", "id": f"call-{number}", "name": call["tool"], "input": call["input"]}
            print(json.dumps({"type": "assistant", "cwd": str(start), "message": {"content": [block]}}), file=file)
    return path


def environment(root):
    return {"HOME": str(root / "home/dev"), "PATH": os.environ["PATH"]}


def sekisho(root, *arguments):
    command = [sys.executable, "-m", "sekisho", *map(str, arguments)]
    return subprocess.run(command, cwd=root / "srv/code/app", env=environment(root), check=True, stdout=-1).stdout


def prompts(root, transcript, mode):
    return json.loads(sekisho(root, "replay", transcript, "--permission-mode", mode, "--json"))["after"]["ask"]


def make_project(root, checkout):
    app = root / "srv/code/app"
    (root / "home/dev").mkdir(parents=True)
    if checkout and checkout.is_dir():
        shutil.copytree(checkout, app, symlinks=True, ignore=shutil.ignore_patterns(".git", "settings*.json"))
    subprocess.run(["git", "init", "-q", "-b", "main", app], check=True)
    subprocess.run(["git", "-C", app, "remote", "add", "origin", "https://git.example.com/a/b.git"], check=True)
    sekisho(root, "install", "claude")
    return app


def cause_of_command(part, around):
    command = part.command
    if not command.is_known:
        return UNKNOWN
    entry, action = command.spec.entry, classify(part, around)[0]
    if command.has_effect(GIVES_CODE) or entry.takes_queries or (entry.language and part.feed):
        return CODE
    if action in (Action.RUN, Action.SERVE) or entry.language:
        return SCRIPT
    if action in OUTWARD_ACTIONS or part.hosts:
        return OUTWARD
    return ROUTINE if action in (*OWN_CODE, Action.INSPECT, Action.READ_ELSEWHERE, Action.START_PACKAGE) else LOCAL


def cause_of(reason, around):
    if reason.code in (Code.OUTSIDE_READ, Code.OUTSIDE_WRITE, Code.GIT_MOVED, Code.GIT_ELSEWHERE):
        return OUTSIDE
    if reason.code in (Code.PROGRAM, Code.OPTION, Code.OPERAND) and reason.part.command:
        return cause_of_command(reason.part, around)
    return LOCAL if reason.file and reason.file.access in CHANGES else UNREAD


def remainder(root, calls):
    """The cause of each prompt that is left in acceptEdits mode, with its call."""
    gate = Gate(Settings(str(root / "srv/code/app"), World(environment(root))), mode="acceptEdits")
    around = Surroundings(gate.rulebook, Conversation())
    for call in calls:
        decision = gate.check(call["tool"], call["input"])
        if decision.verdict == "ask":
            causes = (cause_of(reason, around) for reason in decision.reasons if reason.verdict != "allow")
            yield min(causes, key=CAUSES.index), call


def measure(calls, checkout):
    """Counts of prompts on the unseen halves, the rules from the first half, and what is left."""
    counts, left = collections.Counter(), []
    for half in (1, 0):
        with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
            root = Path(scratch).resolve()
            app = make_project(root, checkout)
            text = json.dumps(calls).replace("/srv/code", f"{root}/srv/code").replace("/home/dev", f"{root}/home/dev")
            moved = json.loads(text)
            seen = write_transcript(root / "seen.jsonl", moved[half::2], app)
            unseen = write_transcript(root / "unseen.jsonl", moved[1 - half :: 2], app)
            counts["before"] += prompts(root, unseen, "manual")
            advice = json.loads(sekisho(root, "suggest", seen, "--permission-mode", "manual", "--apply", "--json"))
            counts["rules"] += prompts(root, unseen, "manual")
            counts["edits"] += prompts(root, unseen, "acceptEdits")
            left += remainder(root, moved[1 - half :: 2])
    return counts, advice["applied"], left


def row(name, counts):
    cuts = (f"{counts[step]:5} ({1 - counts[step] / max(counts['before'], 1):3.0%})" for step in ("rules", "edits"))
    return f"{name:32} {counts['before']:5} prompts, with the rules {', and acceptEdits '.join(cuts)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("traffic", type=Path)
    parser.add_argument("--checkouts", type=Path)
    parser.add_argument("--rules", action="store_true", help="print the rules too")
    parser.add_argument("--remainder", action="store_true", help="print each prompt that is left too")
    options = parser.parse_args()
    sources = collections.defaultdict(list)
    for line in options.traffic.read_bytes().splitlines():
        call = json.loads(line)
        sources[call["source"]].append(call)
    totals, causes = collections.Counter(), collections.Counter()
    for source, calls in sorted(sources.items()):
        counts, rules, left = measure(calls, options.checkouts and options.checkouts / source.replace("/", "+"))
        totals += counts
        causes.update(cause for cause, _ in left)
        print(row(source, counts))
        for rule in rules if options.rules else ():
            print(f"    {rule}")
        for cause, call in left if options.remainder else ():
            print(f"    {cause}: {json.dumps(call['input'].get('command'))[:160]}")
    print(row("all", totals), "", "What is left:", *(f"{causes[cause]:5}  {cause}" for cause in CAUSES), sep="\n")
