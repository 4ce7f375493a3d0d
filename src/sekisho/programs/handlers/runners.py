"""Interpreters and package managers that start a program named among their arguments."""

from __future__ import annotations

from sekisho.effects.model import READ

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run


def after_dashes(run: Run) -> None:
    """The command is what follows `--`, or else all but the first operand."""
    command = run.command
    run.spawn(command.operands[command.ends_at if command.ends_at >= 0 else 1 :])


def again(run: Run) -> None:
    """`yarn workspace api publish`, `gcloud beta run`: the rest is a command line of the same program."""
    command = run.command
    if rest := command.operands[len(command.spec.roles) - 1 :]:
        run.spawn([command.root.key, *rest])


def package_program(run: Run) -> None:
    """`pnpm eslint` and `yarn run eslint`: the name of a script, or of a program that a package brought."""
    if run.command.spec is run.command.root or run.command.key in ("yarn run", "bun run"):
        run.spawn(run.command.operands)


def npm(run: Run) -> None:
    command = run.command
    if any((option.name, value) == ("--location", "global") for option, value in command.globals + command.options):
        command.imply("--global")
    if command.spec is command.root:
        run.operands()


def python(run: Run) -> None:
    command = run.command
    if module := command.values("-m"):
        run.spawn([module[0].removesuffix(".__main__"), *command.operands])
    else:
        run.part.mentions += command.operands


def line_editor(run: Run) -> None:
    """perl and ruby: the operands after the program are files if `-n`, `-p` or `-i` loops over them."""
    operands = run.command.operands
    if operands and "given" not in run.effects:
        run.role(READ, operands[0])
        operands = operands[1:]
    run.operands(operands, [READ if run.command.has("-n", "-p", "-i") else "arg"])


def dotenv(run: Run) -> None:
    """The Python and dotenvx programs of this name have a `run` before the command; Node's has none."""
    operands = run.command.operands
    if operands[:1] == ["run"]:
        run.spawn([run.command.key, *operands[1:]])
    else:
        run.operands()


def from_input(run: Run) -> None:
    run.script_from_input()


def target(run: Run, word: str) -> None:
    """A task's name, unless it looks like a path or a setting."""
    if "=" in word or "/" in word or "." in word:
        run.role("arg", word)


def gradle(run: Run) -> None:
    """`:lib:publish` is the task `publish` of one project."""
    run.operands()
    run.command.operands += [word.rpartition(":")[2] for word in run.command.operands if ":" in word]


def tox(run: Run) -> None:
    run.operands()
    if run.command.operands[:1] in (["exec"], ["e"]):
        after_dashes(run)
