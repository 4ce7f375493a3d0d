"""Cloud command lines."""

from __future__ import annotations

from sekisho.effects.model import READ

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run


def value(run: Run, text: str) -> None:
    """`file://path` and `@path` stand for a file's content."""
    if text.startswith(("file://", "fileb://")):
        run.role(READ, run.line.world.expand_home(text.partition("://")[2]))
    else:
        run.role("arg", text)


def apply(run: Run) -> None:
    """`terraform apply -destroy` is `terraform destroy`."""
    run.operands()
    if run.command.has("-destroy"):
        words = [word for word in run.part.argv if word.lstrip("-").partition("=")[0] != "destroy"]
        run.spawn(["destroy" if word == "apply" else word for word in words])
