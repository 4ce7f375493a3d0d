"""The runtimes Node.js and Deno."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Denied, NeedsNoRule, NotCleared
from sekisho.programs.model import (
    DIRECTORY,
    DRY_RUN,
    GIVES_CODE,
    MAYBE_FILE,
    PRINTS_VERSION,
    RUNS_NO_SCRIPT,
    SHELL_TEXT,
    TEXT,
    Flag,
    Language,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.tasks import TaskFile, Tasks
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part


def _node_task(part: Part) -> Tasks | None:
    names = command_of(part).all_values("--run")
    return Tasks(TaskFile.PACKAGE_JSON, names, sketches_of(command_of(part).operands)) if names else None


def _deno_task(part: Part) -> Tasks | None:
    command = command_of(part)
    words = sketches_of(command.operands)
    return Tasks(TaskFile.DENO, words[:1], words[1:]) if command.subcommands == ["task"] else None


PROGRAMS = [
    Program(
        "deno",
        verbs=[
            Verbs("publish", hazard=Hazard.PUBLISHES),
            Verbs("test bench", Action.TEST),
            Verbs("deploy", hazard=Hazard.DEPLOYS),
            Verbs("add remove uninstall upgrade", Action.ADD_PACKAGE),
            Verbs("lint check info doc types", Action.LINT),
            Verbs("compile coverage", Action.BUILD),
        ],
        tasks=_deno_task,
        manifests="deno.json* import_map.json",
        fetches_unasked=True,
        options=[Flag("-q,--quiet")],
        subcommands=[
            Subcommand(
                "run",
                action=Action.RUN,
                language=Language.JAVASCRIPT,
                runs_any_code=True,
                options_come_first=True,
                options=[Flag("-A,--allow-all"), Value("-c,--config", READ), OptionalValue("--env-file", READ)],
            ),
            Subcommand(
                "eval x",
                language=Language.JAVASCRIPT,
                runs_any_code=True,
                options_come_first=True,
                options=[Flag("-A,--allow-all"), Value("-c,--config", READ), OptionalValue("--env-file", READ)],
            ),
            Subcommand(
                "task",
                action=Action.RUN_TASK,
                runs_project_scripts=True,
                options=[
                    Value("-f,--filter"),
                    Value("--cwd", DIRECTORY),
                    Value("--eval", SHELL_TEXT, action=Action.OTHER),
                ],
                operands=[TEXT, MAYBE_FILE],
            ),
            Subcommand("install,i", action=Action.INSTALL, options=[Flag("--frozen")], operands=[TEXT]),
            Subcommand("fmt", action=Action.FORMAT, options=[Flag("--check", effects=[DRY_RUN])], operands=[WRITE]),
        ],
        examples=[Denied("deno fmt notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "node,nodejs",
        has_short_help=True,
        tasks=_node_task,
        action=Action.RUN,
        language=Language.JAVASCRIPT,
        runs_any_code=True,
        options_come_first=True,
        has_versions=True,
        options=[
            Flag("--watch"),
            Value("--run", effects=[RUNS_NO_SCRIPT], action=Action.RUN_TASK),
            Flag("--test", action=Action.TEST),
            Flag("-c,--check", effects=[RUNS_NO_SCRIPT], action=Action.LINT),
            Value("--input-type -C,--conditions"),
            Value("-e,--eval -p,--print -pe", effects=[GIVES_CODE]),
            Flag("-v,--version", effects=[PRINTS_VERSION]),
            Value("-r,--require --import --loader --env-file", MAYBE_FILE),
        ],
        examples=[NeedsNoRule("node -v"), NotCleared("node --run deploy")],
    ),
]
