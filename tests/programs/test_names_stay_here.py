"""No package but the catalogue knows a program by name. Comments and docstrings may give examples.

A name always counts where it is used as a program: compared with a command's name, followed by one of its subcommands,
or in a list of mostly programs. By itself, as a string or in the name of a function or a constant, it may be
a mere word, as `head` and `patch` are. There it counts only in a module that handles commands, and only if it is no
ordinary word: one that is short and has a vowel, one of Python's own vocabulary, or the name of one of our modules.
The shell's builtins are its syntax, and never count.
"""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path
from pydoc_data.topics import topics

import pytest
from programs.harness import specs

import sekisho
from sekisho.hosts.request import HOSTS
from sekisho.programs.catalogue import BUILT_IN

SOURCE = Path(sekisho.__file__).parent
FILES = sorted(SOURCE.rglob("*.py"))
BUILTINS = subprocess.run(["bash", "-c", "compgen -b -k"], capture_output=True, text=True).stdout.split()
ZSH_BUILTINS = ("chdir", "noglob", "nocorrect")
PROGRAMS = {name for name in BUILT_IN.names() if name[0].isalnum()} - {*BUILTINS, *ZSH_BUILTINS, "sekisho"}
SUBCOMMANDS = {key for key in specs() if " " in key and key.split()[0] in PROGRAMS}
ORDINARY = {
    *(name for name in PROGRAMS if len(name) <= 5 and re.search("[aeiou]", name)),
    *("fmt", "hostname", "tsx"),  # Also a task, an option and a file's ending.
    *dir(os.path),
    *re.findall(r"[a-z0-9]+", " ".join(topics.values()).lower()),
    *sys.stdlib_module_names,
    *(word for path in FILES for part in path.relative_to(SOURCE).with_suffix("").parts for word in part.split("_")),
}
HANDLES_COMMANDS = r"sekisho\.(?:programs|effects\.parts)|\bpart\.(?:argv|command|sketch)"
NAME_OF_A_COMMAND = r"(?:\.family|(?:command|root|spec)\.key|(?:argv|sketch)\[0\])$"


def texts_in(node):
    """The string that a node is, or those of the collection that it is."""
    items = node.keys if isinstance(node, ast.Dict) else getattr(node, "elts", [node])
    return [item.value for item in items if isinstance(item, ast.Constant) and isinstance(item.value, str)]


def names_in(node, telling):
    """The programs that one node names. The `telling` ones count even by themselves."""
    texts = texts_in(node)
    words = [word for text in texts for word in text.split()]
    listed = set(words) & PROGRAMS
    if len(listed) >= 3 and len(listed) > len(words) / 2:
        yield from listed
    yield from (text for text in texts if text in SUBCOMMANDS or text in telling)
    if isinstance(node, ast.Compare) and re.search(NAME_OF_A_COMMAND, ast.unparse(node.left)):
        yield from PROGRAMS.intersection(text for other in node.comparators for text in texts_in(other))
    if isinstance(node, ast.FunctionDef):
        yield from telling.intersection(node.name.lower().split("_"))
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id.isupper():
        yield from telling.intersection(node.id.lower().split("_"))


def programs_named(code):
    tree = ast.parse(code)
    telling = PROGRAMS - ORDINARY if re.search(HANDLES_COMMANDS, code) else set()
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr) and texts_in(node.value)}
    fragments = {piece for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for piece in node.values}
    skipped = docstrings | fragments
    return {name for node in ast.walk(tree) if node not in skipped for name in names_in(node, telling)}


def test_no_other_package_names_a_program():
    files = {path.relative_to(SOURCE).as_posix(): path for path in FILES}
    named = {
        name: programs_named(path.read_text("utf-8"))
        for name, path in files.items()
        if not name.startswith("programs/")
    }
    for name in named:
        if name.startswith("hosts/") or name == "cli/hook.py":  # There an agent's name stands for the hook's caller.
            named[name] -= HOSTS.keys()
    assert {name: found for name, found in named.items() if found} == {}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('x = "kubectl"', {"kubectl"}),
        ("def is_pnpm(): pass", {"pnpm"}),
        ('x = "git push"', {"git push"}),
        ('command.family == "find"', {"find"}),
        ('READERS = "head tail sort".split()', {"head", "tail", "sort"}),
        ('"""kubectl"""\nx = {"file": 1}  # pnpm\nname == "cd"', set()),
    ],
)
def test_the_check_tells_a_program_from_a_word(code, expected):
    assert programs_named("import sekisho.programs\n" + code) == expected
