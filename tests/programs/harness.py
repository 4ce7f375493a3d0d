"""Running generated commands for real: in a scratch folder, with no network, no privileges and no other files."""

import importlib
import os
import pkgutil
import re
import shlex
import shutil
import subprocess

import pytest
from jail import SYSTEM, jail

from sekisho.disk.world import LINK
from sekisho.effects.files import READ
from sekisho.programs import families
from sekisho.programs.catalogue import BUILT_IN

ROUNDS = int(os.environ.get("SEKISHO_TEST_ROUNDS", "1"))  # raise it for a longer run
SECRET = "kept-in-the-environment"


def needs(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def programs():
    """Every `Program`, as it is written in its family."""
    modules = (f"{families.__name__}.{module.name}" for module in pkgutil.iter_modules(families.__path__))
    return [program for module in modules for program in importlib.import_module(module).PROGRAMS]


def entries(entry):
    """An entry and its subcommands, at any depth."""
    return [entry, *(below for subcommand in entry.subcommands for below in entries(subcommand))]


def specs():
    """Every entry of the catalogue, once, by its key."""
    return {spec.key: spec for spec in BUILT_IN.every_spec()}


def is_optional(option):
    """Whether the option's value may be left out."""
    return option.takes_value and not option.words


def options_of(key):
    spec = BUILT_IN.lookup(key)
    return [(name, spec.option(name)) for name in spec.option_names]


def _prefixes(path):
    """Where programs on PATH are installed, if not with the system or right in the home folder."""
    folders = (os.path.dirname(folder) for folder in path.split(":") if folder[:1] == "/")
    return [folder for folder in folders if folder.count("/") > 2 and not folder.startswith("/usr/")]


def confined(project, script, writable):
    """Run a bash script that sees the system's programs and the project, and can write only under `writable`."""
    visible = (*SYSTEM, "/etc", *_prefixes(project.env["PATH"]), project.root)
    command = jail("--cap-drop", "ALL", "--new-session", "--chdir", project.app, visible=visible, writable=[writable])
    env = project.env | {"TOKEN": SECRET}
    subprocess.run([*command, "bash", "-s"], input=script, env=env, capture_output=True, text=True)


class Trace:
    """What one command did. `opened` holds real paths, and `attempts` each call that would change a file."""

    def __init__(self, argv, log, output):
        self.argv = argv
        self.output = output
        self.started = re.findall(r'execve\("([^"]*)".* = 0$', log, re.M)[1:]
        self.connects = re.findall(r"(?:connect|sendto|sendmsg)\(.*sa_family=AF_INET.*", log)
        self.opened = {_unescaped(path) for path in re.findall(r"\bopen(?:at2?)?\(.* = \d+<(.*)>$", log, re.M)}
        changing = r"open\w*\(.*O_(?:WRONLY|RDWR|CREAT)|(?:creat|unlink|rename|mkdir|rmdir|mknod|symlink|link|utime"
        changing += r"|f?chmod|[fl]?chown|truncate|l?setxattr)\w*\("
        self.attempts = re.findall(rf"^(?!.*EISDIR)(?:{changing}).*", log, re.M)


def _unescaped(path):
    return path.encode().decode("unicode_escape").encode("latin-1").decode()


def traced(project, commands):
    """Run each argument list under strace, with the project read-only."""
    logs = project.root / "logs"
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir()
    strace = "timeout -s KILL 2 strace -ff -y -qq --seccomp-bpf -e trace=%file,%network"
    lines = (
        f"{strace} -o {logs}/{n} -- {shlex.join(argv)} &>{logs}/out{n} </dev/null" for n, argv in enumerate(commands)
    )
    confined(project, "\n".join(["ulimit -f 2000", *lines]), logs)
    texts = {}
    for path in sorted(logs.glob("*.*"), key=lambda path: int(path.suffix[1:])):
        texts[path.stem] = texts.get(path.stem, "") + path.read_text(errors="replace")
    assert len(texts) == len(commands), "strace did not run"
    outputs = [(logs / f"out{n}").read_text(errors="replace") for n in range(len(commands))]
    return [Trace(argv, texts[str(n)], outputs[n]) for n, argv in enumerate(commands)]


def parts_of(gate, argv):
    return gate.check("Bash", {"command": shlex.join(argv)}).parts


def reported(parts, world, *accesses):
    """The real path of each file that the parts report, with what lies under those that are walked."""
    paths = set()
    for file in (file for part in parts for file in part.files if file.access in accesses):
        paths.add(file.path)
        for _, trail, kind in file.tree.reached(world, file.trail) if file.tree else ():
            if kind is not LINK or file.access is not READ:
                paths.add(trail[-1])
    return paths
