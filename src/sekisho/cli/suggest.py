"""Propose the few narrow rules and directories that would have removed the most prompts in this project.

Never proposed: a rule that would run any code given on the command line, covers a call that you refused, or covers
harm that cannot be undone. Where a rule for everyday work also allows something riskier, that is shown beside it.

examples:
  sekisho suggest
  sekisho suggest --apply
  sekisho suggest --apply --only 1,3 --scope project
"""

from __future__ import annotations

import json
import re
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from sekisho.advice.judge import Judge
from sekisho.advice.policies import is_hooked, sound
from sekisho.advice.suggest.choose import Advice, Suggestion, suggest
from sekisho.cli.app import UsageError
from sekisho.cli.display import Display, counted
from sekisho.cli.history_options import add_history_options, history_as_json, history_as_text, open_history, positive
from sekisho.cli.options import add_policy_flags, open_gate
from sekisho.cli.style import answer_to, paint
from sekisho.gate.saving import SCOPES, edit_scope, takes_effect
from sekisho.hosts.levels import Level, level_of
from sekisho.masking import mask
from sekisho.policy.settings import Settings
from sekisho.policy.undo_settings import UndoSettings
from sekisho.policy.writer import Editor

_STILL_STOPPED = (
    "With the hook installed, your deny rules still hold under these rules, and the guard still stops harm\n"
    "that cannot be undone. Undo saves work that is discarded. The other risks shown above are not stopped."
)


def configure(parser: ArgumentParser) -> None:
    add_history_options(parser)
    parser.add_argument("--limit", type=positive, default=15, metavar="N", help="the most to propose (default: 15)")
    parser.add_argument("--apply", action="store_true", help="add them to the settings; a terminal asks which")
    summary = "with --apply: numbers such as 1,3, or one rule as it is listed; may be repeated"
    parser.add_argument("--only", action="append", default=[], metavar="WHICH", help=summary)
    parser.add_argument("--scope", choices=SCOPES, default="local", help="where --apply writes (default: local)")
    add_policy_flags(parser)


def run(arguments: Namespace) -> int:
    if arguments.only and not arguments.apply:
        raise UsageError("--only goes with --apply")
    gate = open_gate(arguments)
    assert gate.settings
    policy = sound(gate.policy)
    if policy.managed_rules_only:
        raise UsageError("managed settings set allowManagedPermissionRulesOnly, so no rule of yours would apply")
    is_active = is_hooked(arguments.scope, policy) and level_of(policy) is not Level.OBSERVE
    has_undo = is_active and UndoSettings(policy).is_enabled
    with open_history(arguments, gate.start, gate.world) as history:
        judge = Judge(policy, gate.world, arguments.permission_mode)
        advice = suggest(history.calls(keep_refused=True), judge, gate.start, arguments.limit, has_undo)
    show = Display(gate.start, gate.world.home)
    if not arguments.json:
        print(history_as_text(history, advice.survey.calls), *_as_text(advice, show), sep="\n")
        if policy.held:
            print(f"{counted(len(policy.held), 'allow rule')} left out until this folder is trusted: sekisho trust")
    chosen = _chosen(advice.suggestions, arguments) if arguments.apply else []
    path = _apply(chosen, gate.settings, arguments.scope) if chosen else None
    if arguments.json:
        applied = {"applied": [one.grant.text for one in chosen], "file": path}
        print(json.dumps({"version": 1, **history_as_json(history), **_as_json(advice), **applied}))
    elif path:
        print(f"Added to {show.path(path)}:", *(f"  {show.sentence(one.grant.text)}" for one in chosen), sep="\n")
        if not takes_effect(gate.settings, arguments.scope):
            print("They wait until this folder is trusted: sekisho trust")
    elif advice.suggestions:
        print("Nothing was written." if arguments.apply else "To add some or all of them: sekisho suggest --apply")
    return 0


def _chosen(suggestions: list[Suggestion], arguments: Namespace) -> list[Suggestion]:
    answers: list[str] = arguments.only or ["all"]
    if suggestions and not arguments.only and not arguments.json and sys.stdin.isatty():
        answers = [answer_to("Add which? Numbers such as 1,3, or all; Enter for none:")]
    named = {name: one for number, one in enumerate(suggestions, 1) for name in (str(number), one.grant.text)}
    chosen = []
    for answer in map(str.strip, answers):
        # A rule may hold blanks and commas, so the answer is split only if it is not one rule.
        names = [answer] if answer in named else re.findall(r"[^\s,]+", answer)
        for name in names:
            if name in named:
                chosen.append(named[name])
            elif name.lower() == "all":
                chosen += suggestions
            else:
                wrong = name if name.isdecimal() else answer
                raise UsageError(f"{wrong} is not among the suggestions; nothing was written")
    return [one for one in suggestions if one in chosen]


def _apply(chosen: list[Suggestion], settings: Settings, scope: str) -> str:
    def change(editor: Editor) -> None:
        for one in chosen:
            editor.append(("permissions", one.grant.list), one.grant.text)

    return edit_scope(settings, scope, change, backup=True).path


def _as_json(advice: Advice) -> dict[str, Any]:
    def entry(one: Suggestion) -> dict[str, Any]:
        name = "rule" if one.grant.list == "allow" else "directory"
        detail = {"why": mask(one.objection)} if one.objection else {"examples": one.examples}
        return {name: mask(one.grant.text), "count": one.count, **detail, "caveat": mask(one.caveat) or None}

    survey = advice.survey
    return {
        "calls": survey.calls,
        "prompts": survey.prompts,
        "removed": advice.removed,
        "edit_prompts": survey.edits,
        "suggestions": list(map(entry, advice.suggestions)),
        "held_back": list(map(entry, advice.held_back)),
    }


def _as_text(advice: Advice, show: Display) -> list[str]:
    prompts, lines = advice.survey.prompts, [""]
    if advice.suggestions:
        lines += [f"These would have removed {advice.removed:,} of {counted(prompts, 'prompt')}:", ""]
    else:
        lines += [f"Nothing safe to suggest for {counted(prompts, 'prompt')}." if prompts else "No prompts to remove."]
    for number, one in enumerate(advice.suggestions, 1):
        name = ("" if one.grant.list == "allow" else "working directory ") + show.sentence(one.grant.text)
        lines.append(f"{number:3}. {paint(name, 'bold')}  {counted(one.count, 'prompt')}")
        lines += [paint(f"       {show.text(example, 70)}", "dim") for example in one.examples]
        if one.caveat:
            lines.append(paint(f"       It {show.text(one.caveat, 140)}.", "ask"))
    if any(one.caveat for one in advice.suggestions):
        lines += ["", _STILL_STOPPED]
    if advice.held_back:
        lines += ["", "Not proposed:"]
    for one in advice.held_back:
        lines.append(f"     {show.text(one.grant.text)}  {counted(one.count, 'prompt')}")
        lines.append(paint(f"       {show.text(one.objection, 140)}", "dim"))
    if edits := advice.survey.edits:
        lines += ["", f"Edits in the project caused {counted(edits, 'prompt')}; acceptEdits mode removes those."]
        lines.append(paint('To start in it, set "defaultMode": "acceptEdits" under "permissions".', "dim"))
    return [*lines, ""] if len(lines) > 2 else lines
