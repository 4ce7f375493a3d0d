"""Programs that choose the versions of a project's tools, and start them."""

from __future__ import annotations

from itertools import pairwise

from sekisho.programs.actions import Action, Unsure, Verbs
from sekisho.programs.examples import Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    MAYBE_FILE,
    SHELL_TEXT,
    TEXT,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.starters import start_after_dashes
from sekisho.programs.tasks import TaskFile, Tasks
from sekisho.syntax.words import sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _mise_tasks(part: Part) -> Tasks | None:
    command = command_of(part)
    if command.key != "mise run":
        return None
    name, *arguments = sketches_of(command.operands) or ["default"]
    others = [word for before, word in pairwise(arguments) if before == ":::"]
    return Tasks(TaskFile.MISE, [name, *others], [word for word in arguments if word != "--"])


def _declared_tools(part: Part, project: Project) -> None:
    """The operands before `--` are tools, which mise installs if they are missing."""
    command = command_of(part)
    if tools := command.operands[: command.ends_at] if command.ends_at >= 0 else command.operands:
        raise Unsure(f"it may install {sketch_of(tools[0])}")


PROGRAMS = [
    Program(
        "volta",
        verbs=[Verbs("list which", Action.INSPECT), Verbs("run", Action.START)],
        subcommands=[Subcommand("run", runs_any_code=True, options=[Value("--node --npm --yarn")], operands=[COMMAND])],
        examples=[Denied("volta run --node 20 rm a", by="Bash(rm *)")],
    ),
    Program(
        "nvm",
        verbs=[Verbs("ls list current which version use", Action.INSPECT), Verbs("exec", Action.START)],
        help=Help.NEVER,
        subcommands=[Subcommand("exec", runs_any_code=True, options=[Flag("--silent")], operands=[TEXT, COMMAND])],
        examples=[Denied("nvm exec 20 rm a", by="Bash(rm *)")],
    ),
    Program(
        "mise",
        verbs=[
            Verbs("run", Action.RUN_TASK),
            Verbs("tasks/$ tasks/ls ls list current which where version doctor", Action.INSPECT),
            Verbs("install", Action.INSTALL),
        ],
        tasks=_mise_tasks,
        manifests="*mise*.toml .tool-versions",
        options_carry_over=True,
        help=Help.NEVER,
        options=[Flag("-q,--quiet -v,--verbose -y,--yes"), Value("-E,--env"), Value("-C,--cd", DIRECTORY)],
        subcommands=[
            Subcommand(
                "exec,x",
                action=Action.START,
                check=_declared_tools,
                runs_any_code=True,
                handler=start_after_dashes,
                options=[Value("-j,--jobs"), Value("-c,--command", SHELL_TEXT)],
            ),
            Subcommand(
                "run,r",
                runs_project_scripts=True,
                options=[Flag("-f,--force"), Value("-j,--jobs")],
                operands=[TEXT, MAYBE_FILE],
            ),
        ],
        examples=[
            Denied("mise exec node@20 -- rm a", by="Bash(rm *)"),
            Cleared("mise exec -- go test ./..."),
            NotCleared("mise x npm:cowsay -- ls"),
        ],
    ),
    Program(
        "direnv",
        subcommands=[Subcommand("exec", runs_any_code=True, operands=[TEXT, COMMAND])],
        examples=[Denied("direnv exec . rm a", by="Bash(rm *)")],
    ),
    Program(
        "asdf pyenv rbenv nodenv goenv jenv fnm",
        verbs=[
            Verbs("list ls current version versions which where root prefix plugin/list", Action.INSPECT),
            Verbs("install uninstall", Action.ADD_PACKAGE),
        ],
        subcommands=[
            Subcommand("exec", action=Action.START, runs_any_code=True, options=[Value("--using")], operands=[COMMAND])
        ],
        examples=[
            Denied("pyenv exec rm a", by="Bash(rm *)"),
            Cleared("rbenv versions"),
            NotCleared("pyenv global 3.12"),
        ],
    ),
]
