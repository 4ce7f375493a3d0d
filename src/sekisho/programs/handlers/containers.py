"""Containers: what they run, and which files of this machine they are handed."""

from __future__ import annotations

from sekisho.effects.model import READ

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run


def start(run: Run) -> None:
    """The words after the image are a command, or the arguments of `--entrypoint`."""
    operands, entrypoint = run.command.operands, run.command.values("--entrypoint")[-1:]
    run.operands([*operands[:1], *filter(None, entrypoint), *operands[1:]])


def volume(run: Run, value: str) -> None:
    """`source:target`"""
    if ":" in value:
        run.role("arg", value.partition(":")[0])


def mount(run: Run, value: str) -> None:
    """`type=bind,source=PATH,...`"""
    for field in value.split(","):
        key, _, path = field.partition("=")
        if key in ("src", "source"):
            run.role("arg", path)


def manifest(run: Run, value: str) -> None:
    for name in value.split(","):
        run.role("host" if "://" in name else READ, name)


def source(run: Run, value: str) -> None:
    """`file` or `key=file`"""
    for name in value.split(","):
        run.role(READ, name.rpartition("=")[2])


def kubectl(run: Run) -> None:
    """`microk8s kubectl ...`, `minikube kubectl -- ...`"""
    words = run.part.argv[run.command.starts_at + 1 :]
    run.spawn(["kubectl", *(words[1:] if words[:1] == ["--"] else words)])


def kinds(run: Run) -> None:
    """`kubectl get pods,secrets` is one command for each kind."""
    listed = "".join(run.command.operands[:1])
    for kind in listed.split(",")[:32] if "," in listed and listed in run.part.argv else ():
        run.spawn([kind if word == listed else word for word in run.part.argv])
