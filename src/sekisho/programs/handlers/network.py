"""Values that name a file or another machine."""

from __future__ import annotations

import re

from sekisho.disk.walk import Excluding, Tree
from sekisho.disk.world import FOLDER
from sekisho.effects.model import READ, REMOVE, WRITE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run

_SSH_COMMANDS = ("proxycommand", "localcommand", "knownhostscommand")


def data(run: Run, value: str) -> None:
    """`@file`, `name@file`, `name=@file` and `name=<file`."""
    if found := re.match(r"(?s)[\w.\[\]-]*(?:=[@<]|@)(.+)", value):
        for name in dict.fromkeys((found[1], *found[1].partition(";")[0].split(",")[:16])):
            run.role(READ, name.strip('"'))


def url(run: Run, value: str) -> None:
    if value[:5].lower() == "file:":
        from urllib.parse import unquote

        for name in _sets(re.sub(r"(?is)^file:(//[^/]*)?|[?#].*", "", value)):
            run.role(READ, unquote(name))
    else:
        run.role("host", value)


def address(run: Run, value: str) -> None:
    """A URL, or else something that may be a file."""
    if "://" in value:
        url(run, value)
    else:
        run.role("arg", value)


def upload(run: Run, value: str) -> None:
    for name in _sets(value):
        if name != ".":
            run.role(READ, name)


def _sets(value: str) -> list[str]:
    """curl's `{a,b}`."""
    found = re.fullmatch(r"([^{]*)\{([^}]*)\}(.*)", value)
    return [found[1] + choice + found[3] for choice in found[2].split(",")] if found else [value]


def asset(run: Run, value: str) -> None:
    """`file#label`"""
    run.role(READ, value.partition("#")[0])


def lookup(run: Run, value: str) -> None:
    """dig's `name`, `@server` and `+option`."""
    if value[:1] != "+":
        run.role("host", value.removeprefix("@"))


def curl(run: Run) -> None:
    command = run.command
    run.operands()
    names = command.values("-o")
    if command.has("-O", "--remote-name-all"):
        names += [value.partition("?")[0].rpartition("/")[2] for value in command.operands + command.values("--url")]
    folder = "".join(command.values("--output-dir")[-1:])
    for name in filter(None, names):
        run.role(WRITE, f"{folder}/{name}" if folder and name != "-" else name)


def httpie(run: Run) -> None:
    """`http [METHOD] URL ITEM...`"""
    operands = run.command.operands
    operands = operands[1:] if len(operands) > 1 and operands[0].isalpha() and operands[0] != "localhost" else operands
    run.operands(operands[:1], ["host"])
    for item in operands[1:]:
        data(run, item.replace(":=@", "=@").replace(":@", "@"))


def socat(run: Run, value: str) -> None:
    kind, colon, rest = value.partition(":")
    kind, rest = kind.lower(), rest.partition(",")[0]
    if kind in ("exec", "system", "shell"):
        run.script(rest)
    elif kind.startswith(("tcp", "udp", "ssl", "openssl", "socks", "proxy")):
        run.role("host", rest)
    else:
        run.role("arg", rest if colon else value)


def ssh_option(run: Run, value: str) -> None:
    """`-o Name=value` or `-o 'Name value'`."""
    if found := re.fullmatch(r"(?s)\s*(\w+)[\s=]+(.*)", value):
        name = found[1].lower()
        if name in _SSH_COMMANDS:
            run.script(found[2])
        elif name == "remotecommand":
            remote_shell(run, found[2])
        elif name in ("hostname", "proxyjump"):
            run.role("host", found[2])


def remote_shell(run: Run, text: str) -> None:
    outer, run.remote = run.remote, True
    run.script(text)
    run.remote = outer


def transfer(run: Run) -> None:
    """`scp`, `rsync`, `docker cp`, `aws s3 cp`: sources, then a destination, each here or at `place:path`."""
    command = run.command
    operands, traits = command.operands, run.effects | command.spec.traits
    moves = command.has("--remove-source-files") or command.key.endswith((" mv", " move", " moveto"))
    tree = Tree("follow" in traits)
    if command.key == "rsync" and not command.has("--include", "--include-from", "--filter"):
        tree = Excluding(tree.follows, command.values("--exclude"))
    for index, value in enumerate(operands):
        if ":" in value.partition("/")[0] and run.line.world.portable(value) == value:
            run.role("host", value)
        elif 0 < index == len(operands) - 1:
            if value != "-" and (file := run.file(WRITE, value)) and command.has("--delete"):
                file.tree = tree
            for source in operands[:-1] if run.kind(value) == FOLDER else ():
                run.role(WRITE, f"{value}/{source.rpartition('/')[2].rpartition(':')[2]}")
        elif value != "-":
            for access in (READ, REMOVE) if moves else (READ,):
                if (file := run.file(access, value)) and "deep" in traits:
                    file.tree = tree
