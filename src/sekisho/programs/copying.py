"""Handlers for the programs that copy, move or link files: where each source arrives, and what arrives with it."""

from __future__ import annotations

import re
from itertools import islice

from sekisho.disk.walk import Arriving, Excluding, Tree, walk
from sekisho.disk.world import FILE, FOLDER, LINK, is_under, parent
from sekisho.effects.codes import Code
from sekisho.effects.files import PROBE, READ, REMOVE, WRITE
from sekisho.programs.credentials import TEMPLATE_WORDS
from sekisho.programs.model import HOST, KEEPS_LINKS
from sekisho.programs.run import ON_BSD
from sekisho.syntax.words import may_split, sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.files import Access, File
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

_MAX_COPIED = 5000


def copy(run: Run) -> None:
    _copy(run, moves=False)


def move(run: Run) -> None:
    _copy(run, moves=True)


def link(run: Run) -> None:
    """A hard link is another way to write its target."""
    symbolic = run.command.has("-s")
    for target, name in _destinations(run):
        if new := run.file(WRITE, name):
            base = run.real(parent(new.trail[0])) if symbolic and not run.command.has("-r") else run.cwd
            if old := run.line.file(run.part, PROBE if symbolic else WRITE, target, base):
                run.line.links.append((run.part, new.path, old.path))


def held_to_edit_rules(run: Run, name: Word, access: Access = PROBE) -> None:
    """A file that is not changed, but that `Edit` deny rules cover."""
    if file := run.file(access, name):
        file.meets_edit_rules = True


def _destinations(run: Run) -> list[tuple[str, str]]:
    """Each source, with each name that it may get. Both are sketches, and `Run.file` doubts one with a gap."""
    command = run.command
    run.line.relies_on_disk()
    sources = sketches_of(command.operands)
    if command.has("-t"):
        return _into_folder(run, sources, sketch_of(command.last_value("-t")))
    if len(sources) < 2:
        return _into_folder(run, sources, ".")
    last = sources.pop()
    if may_split(command.operands[-1]) and len(sources) > 1:
        run.part.mentions.append(sources[-1])  # It is the destination if the last word vanishes.
    real = run.real(last)
    is_replaced = run.line.replaces(real)
    is_folder = len(sources) > 1 or run.kind(last) == FOLDER
    may_be_folder = is_folder or is_replaced or real in run.line.holders or last.endswith("/")
    if command.has("-T") or not may_be_folder:
        return [(source, last) for source in sources]
    replaces_link = command.key == "ln" and command.has("-n", "-h", "--no-dereference")
    if is_folder and not is_replaced and not replaces_link:
        return _into_folder(run, sources, last)
    return [(sources[0], last), *_into_folder(run, sources, last)]


def _into_folder(run: Run, sources: list[str], folder: str) -> list[tuple[str, str]]:
    pairs = []
    for source in sources:
        name = source if run.command.has("--parents") else _base_name(source)
        pairs.append((source, folder if name in (".", "..") else f"{folder.rstrip('/')}/{name}"))
        if source.endswith("/") and run.command.key == "cp":
            pairs.append((source, folder))  # BSD copies what is in `source/`.
    return pairs


def _base_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _copy(run: Run, moves: bool) -> None:
    """Whatever arrives is written, and a link that arrives is a new link."""
    is_deep = moves or run.recurses
    earlier = len(run.line.planned)
    run.line.copies.append(run.part)
    for source, name in _destinations(run):
        if ".." in source.split("/") and run.command.has("--parents"):
            run.part.object(Code.OPTION, "--parents")  # It makes each folder on the way.
        old = run.file(READ, source)
        made_inside = _made_inside(run, old, earlier) if old and is_deep else []
        new = run.file(WRITE, name)
        if new and not moves:
            new.shows_nothing = _is_made_from_template(run, source, new)
        base = _base_name(source)
        if base.strip(".") and not (new and new.shows_nothing) and not name.endswith("/" + base):
            held_to_edit_rules(run, f"{name}/{base}")  # Claude Code takes every destination for a folder.
        if moves:
            _leave(run, source, new)
        if old and is_deep:
            old.tree = Tree(_follows_links(run, moves))
        if old and new and not old.doubt and isinstance(word_from(source), str):
            _carry_links(run, old, new, is_deep)
            if is_deep:
                _carry_contents(run, old, new, made_inside, moves)


def _is_made_from_template(run: Run, source: str, new: File) -> bool:
    """As in `cp .env.example .env`, where no `.env` is there to be lost."""
    if any(word.startswith("-") and word not in ("-n", "-v") for word in run.part.sketch):
        return False  # With `-l` or `-s`, what is later put in the copy would show in the template.
    stem, _, ending = source.rpartition(".")
    if stem != new.text or ending not in TEMPLATE_WORDS or new.doubt or run.kind(source) != FILE:
        return False
    return run.line.world.link(new.trail[0]) is None and run.kind(new.text) is None


def _follows_links(run: Run, moves: bool) -> bool:
    if ON_BSD and not moves and any(re.match(r"-[^-]*r", word) for word in run.part.sketch):
        return True  # There `-r` is `-RL`.
    return run.follows_links


def _leave(run: Run, source: str, new: File | None) -> None:
    if gone := run.file(REMOVE, source):
        gone.tree = Tree()
        gone.moved_to = new
        if new and run.cwd and is_under(run.cwd, gone.path):
            new.doubt = new.doubt or Code.UNKNOWN_FILE  # The shell goes along, and so does every relative path.


def _carry_links(run: Run, old: File, new: File, is_deep: bool) -> None:
    line = run.line
    line.spend(len(line.links) // 4)
    keeps_links = is_deep or run.command.has_effect(KEEPS_LINKS)
    is_link = keeps_links and line.world.link(old.trail[0]) is not None
    if is_link or any(path == old.trail[0] or is_under(path, old.path) for _, path, _ in line.links):
        line.links.append((run.part, new.path, old.path))


def _made_inside(run: Run, folder: File, count: int) -> list[str]:
    """The names under `folder` among the first `count` paths that the line changes."""
    line = run.line
    if folder.path not in line.holders:
        return []
    line.spend(count // 64)
    inside = folder.path.rstrip("/") + "/"
    return [path[len(inside) :] for path in islice(line.planned, count) if path.startswith(inside)]


def _carry_contents(run: Run, old: File, new: File, made_inside: list[str], moves: bool) -> None:
    """Record a write under `new` for each name under `old`, and for each that earlier commands put there."""
    line, part = run.line, run.part
    if not moves and new.path != old.path and is_under(new.path, old.path):
        part.object(Code.OPERAND, old.text)  # A folder copied into itself may be copied again, to any depth.
    follows = bool(old.tree and old.tree.follows)
    made: list[tuple[str, str]] = list(islice(walk(line.world, old.path, follows=follows), _MAX_COPIED + 1))
    if len(made) > _MAX_COPIED:
        # Rules then walk the source for what arrives, and later commands find it there as if through a link.
        made.clear()
        new.doubt, new.tree = Code.TOO_MANY_FILES, Arriving(old.path, follows)
        line.links.append((part, new.path, old.path))
    made += [(name, "") for name in made_inside]
    line.spend(len(made))
    for name, kind in made:
        arrived = run.file(WRITE, f"{new.text}/{name}")
        if arrived and kind == LINK:
            line.links.append((part, arrived.path, f"{old.path}/{name}"))


def transfer(run: Run) -> None:
    """`scp`, `rsync`, `docker cp`, `aws s3 cp`: sources, then a destination, each here or at `place:path`."""
    command = run.command
    operands = run.texts(command.operands)
    tree = Tree(run.follows_links)
    if command.key == "rsync" and not command.has("--include", "--include-from", "--filter"):
        tree = Excluding(tree.follows, run.texts(command.values("--exclude")))
    for index, name in enumerate(operands):
        if ":" in name.partition("/")[0] and run.line.world.portable(name) == name:
            run.use(HOST, name)
        elif 0 < index == len(operands) - 1:
            _receive(run, name, operands[:-1], tree)
        elif name != "-":
            _send(run, name, tree)


def _send(run: Run, name: str, tree: Tree) -> None:
    command = run.command
    moves = command.has("--remove-source-files") or command.key.endswith((" mv", " move", " moveto"))
    for access in (READ, REMOVE) if moves else (READ,):
        if (file := run.file(access, name)) and run.recurses:
            file.tree = tree


def _receive(run: Run, name: str, sources: list[str], tree: Tree) -> None:
    if name != "-" and (file := run.file(WRITE, name)) and run.command.has("--delete"):
        file.tree = tree
    if run.kind(name) == FOLDER:
        for source in sources:
            run.use(WRITE, f"{name}/{source.rpartition('/')[2].rpartition(':')[2]}")
