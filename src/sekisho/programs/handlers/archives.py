"""Programs that pack and unpack. What an archive holds is not looked at, so unpacking is never a plain edit."""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.walk import Excluding, Filtered
from sekisho.effects.model import LIST, READ, REMOVE, WRITE
from sekisho.syntax.words import TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run

_MAX_FOLDERS = 16
_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".br")


def tar(run: Run) -> None:
    command = run.command
    packs = command.has("-c", "-r", "-u", "-A", "--delete")
    for archive in command.values("-f"):
        if ":" in archive.partition("/")[0]:
            run.part.refuse("socket", archive)
            run.role("host", archive)
        elif archive != "-":
            run.file(WRITE if packs else READ, archive)
    folders = [run.cwd]  # each -C holds for the operands after it
    for folder in command.values("-C"):
        run.role("dir", folder)
        run.cwd = run.cwd if len(folders) < _MAX_FOLDERS else None
        folders.append(run.cwd)
    if packs or command.has("-d"):
        # GNU tar applies an --exclude only to the operands after it.
        late = [option for option, _ in command.late if option.name == "--exclude"]
        skipped = command.values("--exclude")
        tree = Excluding("follow" in run.effects, [] if command.unlisted else skipped[: len(skipped) - len(late)])
        tree.advice += " before the file names"
        for cwd in dict.fromkeys(folders if any(option.name == "-C" for option, _ in command.late) else folders[-1:]):
            run.line.spend(len(command.operands) * len(folders) // 2)
            for name in command.operands:
                if file := run.line.file(run.part, REMOVE if command.has("--remove-files") else READ, name, cwd):
                    file.tree = tree
    elif command.has("-x") and not command.has("-O"):
        _unpack(run, ".", command.operands)
    elif not command.has("-t", "-x"):
        run.part.refuse("program", "tar")


def checkpoint(run: Run, action: str) -> None:
    if action.startswith("exec="):
        run.script(action[5:])


def unzip(run: Run) -> None:
    """Options come first, but for `-d`. The archive's name is a pattern, and `.zip` may be left off."""
    command = run.command
    archive, *members = command.operands or [""]
    if archive == "-":
        run.part.refuse("unlisted", "-")  # an empty option, after which more may follow
        run.part.mentions += members
    folder = "".join(command.values("-d")[-1:])
    if "-d" in members[:-1]:
        at = members.index("-d")
        folder, members = members[at + 1], members[:at] + members[at + 2 :]
    if globs.has_wildcard(archive):
        archive = archive.translate(dict.fromkeys(b"*?[", TEXT))
    for name in (archive, archive + ".zip", archive + ".ZIP"):
        if name is archive or run.kind(name):
            run.file(READ, name)
    if "lists" not in run.effects or folder or command.ends_at >= 0:
        _unpack(run, folder or ".", members[: members.index("-x")] if "-x" in members else members)


def _unpack(run: Run, folder: str, members: list[str]) -> None:
    run.part.refuse("writes")
    run.file(LIST if folder == "." and run.cwd == run.state.cwd else WRITE, folder)
    for member in members:
        run.file(WRITE, f"{folder}/{member}")


def zip_files(run: Run) -> None:
    """`zip ARCHIVE FILES -x PATTERNS`. A pattern is matched against the whole path."""
    command = run.command
    names, patterns = command.own_operands, [*command.values("-x"), *command.rest]
    if len(names) < 2 or any(word[:1] in ("-", "@") for word in command.rest if word != "-x"):
        names, patterns = command.operands, []  # the list of patterns ends somewhere
    skipped = [pattern for pattern in patterns if pattern[:1] == "*" and "/" not in pattern]
    run.operands(names[:1], [WRITE])
    for name in names[1:]:
        if (file := run.file(REMOVE if command.has("-m") else READ, name)) and "deep" in run.effects:
            file.tree = Filtered(not command.has("-y"), [(False, pattern) for pattern in skipped], [])
            file.tree.advice = "-x '*{}'"


def compress(run: Run) -> None:
    """gzip and its kin replace their operands, unless they print or only look."""
    if "dry" in run.effects:
        zcat(run)
        return
    run.operands()
    for name in run.command.operands:
        if name.endswith(_SUFFIXES):
            run.file(WRITE, name.rpartition(".")[0])


def zcat(run: Run) -> None:
    """A name may be given without its suffix."""
    names = run.command.operands
    longer = [name + suffix for name in names for suffix in (".gz", ".z", "-z", ".Z", "-gz") if run.kind(name + suffix)]
    run.operands(names + longer, [READ])
