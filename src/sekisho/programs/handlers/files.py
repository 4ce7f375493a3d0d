"""Programs that make, copy, move, link or remove files."""

from __future__ import annotations

import re

from sekisho.disk.walk import Tree, walk
from sekisho.disk.world import FOLDER, LINK, TooManyFiles, is_under, parent
from sekisho.effects.model import LIST, PROBE, READ, REMOVE, WRITE
from sekisho.programs.run import ON_BSD
from sekisho.syntax.words import SPLIT, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.model import LIST, File
    from sekisho.programs.run import Run

_MAX_COPIED = 5000


def _pairs(run: Run) -> list[tuple[str, str]]:
    """Each source, with each name that it may get."""
    command = run.command
    run.line.looks()
    sources = list(command.operands)
    names: list[tuple[str, str]] = []
    if command.has("-t"):
        folder = command.values("-t")[-1]
    elif len(sources) < 2:
        folder = "."
    else:
        folder = sources.pop()
        if SPLIT in folder and len(sources) > 1:
            run.part.mentions.append(sources[-1])  # it is the destination if the last word vanishes
        real = run.real(folder)
        replaced = run.line.replaces(real)
        disturbed = replaced or real in run.line.holders
        is_folder = len(sources) > 1 or run.kind(folder) == FOLDER
        if command.has("-T") or not (is_folder or disturbed or folder.endswith("/")):
            return [(source, folder) for source in sources]
        if not is_folder or replaced or (command.key == "ln" and command.has("-n", "-h", "--no-dereference")):
            names.append((sources[0], folder))  # it may not be a folder by then
    for source in sources:
        name = source if command.has("--parents") else source.rstrip("/").rpartition("/")[2]
        names.append((source, folder if name in (".", "..") else f"{folder.rstrip('/')}/{name}"))
        if source.endswith("/") and command.key == "cp":
            names.append((source, folder))  # BSD copies what is in `source/`
    return names


def copy(run: Run, moves: bool = False) -> None:
    """Whatever arrives is written, and a link that arrives is a new link."""
    line, deep = run.line, moves or "deep" in run.effects
    follows = "follow" in run.effects
    if ON_BSD and not moves:
        follows = follows or any(re.match(r"-[^-]*r", word) for word in run.part.argv)  # there `-r` is `-RL`
    earlier = list(line.planned) if deep else []
    for source, name in _pairs(run):
        if ".." in source.split("/") and run.command.has("--parents"):
            run.part.refuse("option", "--parents")  # it makes each folder on the way
        old, new = run.file(READ, source), run.file(WRITE, name)
        if not name.endswith("/" + (base := source.rstrip("/").rpartition("/")[2])) and base.strip("."):
            compared(run, f"{name}/{base}")  # Claude Code takes every destination for a folder
        if moves and (gone := run.file(REMOVE, source)):
            gone.tree = Tree()
            if new and run.cwd and is_under(run.cwd, gone.path):
                new.vague = new.vague or "unknown-file"  # the shell goes along, and so does every relative path
        if old and deep:
            old.tree = Tree(follows)
        if not old or not new or old.vague or not is_known(source):
            continue
        line.spend(len(line.links) // 4)
        is_link = (deep or "keep" in run.effects) and line.world.link(old.trail[0]) is not None
        if is_link or any(path == old.trail[0] or is_under(path, old.path) for _, path, _ in line.links):
            line.links.append((run.part, new.path, old.path))
        if deep and not moves and new.path != old.path and is_under(new.path, old.path):
            run.part.refuse("operand", source)  # a folder copied into itself may be copied again, to any depth
        if deep:
            _arrivals(run, old, new, earlier)


def move(run: Run) -> None:
    copy(run, moves=True)


def install(run: Run) -> None:
    if run.command.has("--directory"):
        run.operands(roles=[WRITE])
    else:
        copy(run)


def _arrivals(run: Run, old: File, new: File, earlier: list[str]) -> None:
    """Record a write under `new` for each name under `old`, and for each that `earlier` commands put there."""
    line, part = run.line, run.part
    line.spend(len(earlier) // 64)
    made = [(path[len(old.path) + 1 :], "") for path in earlier if path != old.path and is_under(path, old.path)]
    try:
        for count, found in enumerate(walk(line.world, old.path, follows=bool(old.tree and old.tree.follows))):
            if count > _MAX_COPIED:
                raise TooManyFiles
            made.append(found)
        line.spend(len(made))
    except TooManyFiles:
        new.vague = "too-many-files"
        part.overflow = True
        return
    for name, kind in made:
        arrived = run.file(WRITE, f"{new.text}/{name}")
        if arrived and kind == LINK:
            line.links.append((part, arrived.path, f"{old.path}/{name}"))


def link(run: Run) -> None:
    """A hard link is another way to write its target."""
    symbolic = run.command.has("-s")
    for target, name in _pairs(run):
        if new := run.file(WRITE, name):
            base = run.real(parent(new.trail[0])) if symbolic and not run.command.has("-r") else run.cwd
            if old := run.line.file(run.part, PROBE if symbolic else WRITE, target, base):
                run.line.links.append((run.part, new.path, old.path))


def make_folder(run: Run) -> None:
    """`mkdir -p a/../b` makes `a` too."""
    run.operands()
    for name in run.command.operands if run.command.has("--parents") else ():
        for step in re.finditer(r"/\.\.(?=/|$)", name[:4096]):
            if not run.kind(name[: step.start()]):
                run.file(WRITE, name[: step.start()])


def remove(run: Run) -> None:
    run.operands()
    for name in run.command.operands if run.command.has("--parents") else ():
        while "/" in (name := name[:4096].rstrip("/"))[1:]:
            run.file(REMOVE, name := parent(name))


def compared(run: Run, name: str, access: str = PROBE) -> None:
    """A file that is only looked for, but that `Edit` deny rules cover."""
    if file := run.file(access, name):
        file.as_edit = True


def reference(run: Run, name: str) -> None:
    """A file whose times are copied, which shows them."""
    compared(run, name, LIST)


def template(run: Run, name: str) -> None:
    """mktemp makes a file beside its template, unless an option names the folder."""
    if not run.command.has("-t", "-p", "--tmpdir", "-u"):
        run.file(WRITE, name)


def chmod(run: Run) -> None:
    """A mode such as `-x` looks like an option, and `0777` is `777`."""
    operands = run.command.operands
    if operands and re.fullmatch("0[0-7]{3}", operands[0]) and "given" not in run.effects:
        operands[0] = operands[0][1:]
    dashed = any(re.fullmatch(r"-[rwxXstugo]+(,.*)?", word) for word in run.command.unlisted)
    run.operands(roles=[WRITE] if dashed else None)


def dd(run: Run) -> None:
    for operand in run.command.operands:
        key, _, value = operand.partition("=")
        if key in ("if", "of"):
            run.file(READ if key == "if" else WRITE, run.line.world.expand_home(value))
