"""Programs that pack and unpack. What an archive holds is not looked at, so unpacking is never a plain edit."""

from __future__ import annotations

import re

from sekisho.disk import globs
from sekisho.disk.walk import Excluding, Filtered
from sekisho.effects.codes import Code
from sekisho.effects.files import LIST, READ, REMOVE, WRITE
from sekisho.effects.parts import READ_ONLY
from sekisho.programs import overwrites
from sekisho.programs.actions import Action
from sekisho.programs.examples import Asks, Cleared, Denied, LeftAlone, NeedsNoRule
from sekisho.programs.model import (
    DIRECTORY,
    DRY_RUN,
    ENDS_OPTIONS,
    EXCLUDES,
    FOLLOWS_LINKS,
    HOST,
    LISTS,
    RECURSES,
    SHELL_TEXT,
    TEXT,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.secrets import Masking
from sekisho.syntax.words import ANY_TEXT, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

_MAX_FOLDERS = 16
_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".br")


def _tar(run: Run) -> None:
    command = run.command
    packs = command.has("-c", "-r", "-u", "-A", "--delete")
    for archive in command.values("-f"):
        if ":" in run.bounded_text(archive).partition("/")[0]:
            run.part.object(Code.SOCKET, archive)
            run.use(HOST, archive)
        elif archive != "-":
            run.file(WRITE if packs else READ, archive)
    folders = [run.cwd]  # Each -C holds for the operands after it.
    for folder in command.values("-C"):
        run.use(DIRECTORY, folder)
        if len(folders) >= _MAX_FOLDERS:
            run.cwd = None
        folders.append(run.cwd)
    if packs or command.has("-d"):
        has_late_folder = any(option.name == "-C" for option, _ in command.late)
        _pack(run, folders if has_late_folder else folders[-1:])
    elif command.has("-x") and not command.has("-O"):
        _unpack(run, ".", run.texts(command.operands))
    elif not command.has("-t", "-x"):
        run.part.object(Code.PROGRAM, "tar")


def _pack(run: Run, folders: list[str | None]) -> None:
    """Each operand may lie in any of `folders`. GNU tar applies an --exclude only to the operands after it."""
    command = run.command
    late = [option for option, _ in command.late if option.name == "--exclude"]
    excluded = sketches_of(command.values("--exclude"))
    tree = Excluding(run.follows_links, [] if command.unlisted else excluded[: len(excluded) - len(late)])
    tree.advice_place = "before the file names"
    for cwd in dict.fromkeys(folders):
        run.line.spend(len(command.operands) * len(folders) // 2)
        for name in command.operands:
            if file := run.line.file(run.part, REMOVE if command.has("--remove-files") else READ, name, cwd):
                file.tree = tree


def _checkpoint_action(run: Run, word: Word) -> None:
    action = run.text(word)
    if action.startswith("exec="):
        run.script(action.removeprefix("exec="))


def _open_zip(run: Run) -> list[str]:
    """The archive's name is a pattern, and `.zip` may be left off. Returns the operands after it."""
    archive, *members = [run.bounded_text(word) for word in run.command.operands] or [""]
    if archive == "-":
        run.part.object(Code.UNLISTED, "-")  # It is an empty option, after which more may follow.
        run.part.mentions += members
    if globs.has_wildcard(archive):
        archive = re.sub(r"[*?[]", ANY_TEXT.sketch, archive)
    run.file(READ, archive)
    for name in (archive + ".zip", archive + ".ZIP"):
        if run.kind(name):
            run.file(READ, name)
    return members


def _zipinfo(run: Run) -> None:
    _open_zip(run)


def _unzip(run: Run) -> None:
    """Options come first, but for `-d`."""
    command = run.command
    members = _open_zip(run)
    folder = run.text(command.last_value("-d"))
    if "-d" in members[:-1]:
        at = members.index("-d")
        folder, members = members[at + 1], members[:at] + members[at + 2 :]
    if not command.has_effect(LISTS) or folder or command.ends_at >= 0:
        _unpack(run, folder or ".", members[: members.index("-x")] if "-x" in members else members)


def _unpack(run: Run, folder: str, members: list[str]) -> None:
    run.part.object(Code.WRITES)
    run.file(LIST if folder == "." and run.cwd == run.process.cwd else WRITE, folder)
    for member in members:
        run.file(WRITE, f"{folder}/{member}")


def _zip(run: Run) -> None:
    """`zip ARCHIVE FILES -x PATTERNS`. A pattern is matched against the whole path."""
    command = run.command
    rest = run.texts(command.rest)
    names, patterns = command.own_operands, run.texts(command.values("-x")) + rest
    if len(names) < 2 or any(text.startswith(("-", "@")) for text in rest if text != "-x"):
        names, patterns = command.operands, []  # The list of patterns ends somewhere.
    excluded = [(False, pattern) for pattern in patterns if pattern.startswith("*") and "/" not in pattern]
    run.operands(names[:1], [WRITE])
    for name in names[1:]:
        if (file := run.file(REMOVE if command.has("-m") else READ, name)) and run.recurses:
            file.tree = Filtered(not command.has("-y"), excluded, [])
            file.tree.advice, file.tree.folder_advice = "-x '*{}'", ""


def _compress(run: Run) -> None:
    """gzip and its kin replace their operands, unless they print or only look."""
    if run.command.has_effect(DRY_RUN):
        _zcat(run)
        return
    run.operands()
    for name in run.texts(run.command.operands):
        if name.endswith(_SUFFIXES):
            run.file(WRITE, name.rpartition(".")[0])


def _zcat(run: Run) -> None:
    """A name may be given without its suffix."""
    names = run.texts(run.command.operands)
    longer = [name + suffix for name in names for suffix in (".gz", ".z", "-z", ".Z", "-gz") if run.kind(name + suffix)]
    run.operands(names + longer, [READ])


PROGRAMS = [
    Program(
        "tar,bsdtar,gtar",
        kind=READ_ONLY,
        has_dashless_cluster=True,
        handler=_tar,
        overwrites=overwrites.by_tar,
        options=[
            Flag("""-x,--extract,--get -t,--list -z,--gzip -j,--bzip2 -J,--xz --zstd -a,--auto-compress -v,--verbose
                -O,--to-stdout -p -k -m -P,--absolute-names --wildcards --no-same-owner --exclude-vcs
                --no-xattrs --no-mac-metadata --disable-copyfile"""),
            Value("-f,--file -C,--directory --strip-components"),
            Flag("-h,--dereference", effects=[FOLLOWS_LINKS]),
            Value("--exclude", effects=[EXCLUDES]),
            Value("-X,--exclude-from", READ),
            Flag(
                "-c,--create -r,--append -u,--update -A,--concatenate --delete -d,--diff,--compare --remove-files",
                unsafe=True,
            ),
            Value("--transform,--xform --owner --group --mtime -b -K -N -V", unsafe=True),
            # These are BSD's. To GNU they take a value, which then counts as one more file.
            Flag("-H -L", effects=[FOLLOWS_LINKS], unsafe=True),
            OptionalValue("--checkpoint", unsafe=True),
            Value("-T,--files-from --add-file", READ, unsafe=True),
            Value("-g,--listed-incremental --index-file", WRITE, unsafe=True),
            Value(
                "-I,--use-compress-program --to-command --rsh-command -F,--info-script,--new-volume-script",
                SHELL_TEXT,
                unsafe=True,
            ),
            Value("--checkpoint-action", _checkpoint_action, unsafe=True),
        ],
        examples=[
            NeedsNoRule("tar tf a.tar"),
            Denied("tar -cf a.tar -L src", by="Read(.env)"),
            Denied("tar cf a.tar --checkpoint=1 --checkpoint-action=exec='rm a' src", by="Bash(rm *)"),
            Denied("tar xIf 'rm a' a.tar", by="Bash(rm *)"),
            Denied("tar cf a.tar src --exclude .env", by="Read(.env)"),
            Denied("tar -cf a.tar -C docs guide.md -C ../src .", by="Read(.env)"),
            Denied("tar cf a.tar --remove-files notes.txt", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "unzip",
        kind=READ_ONLY,
        options_come_first=True,
        handler=_unzip,
        overwrites=overwrites.by_unzip,
        masking=[Masking(options="-P")],
        options=[Flag("-o -q -n -j -1"), Flag("-l -p -t -v -Z", effects=[LISTS]), Value("-d -P", unsafe=True)],
        examples=[
            NeedsNoRule("unzip -l a.zip"),
            Asks("unzip a.zip app.py -l"),
            Asks("unzip -p '../*.zip'"),
            Asks("unzip -p - ../other/a.zip"),
            Denied("unzip a.zip notes.txt", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "zip",
        handler=_zip,
        masking=[Masking(options="-P")],
        options=[
            Flag("-m,--move -y,--symlinks -q -j -u -v -D -X -e -T -0 -1 -2 -3 -4 -5 -6 -7 -8 -9"),
            Value("-P -b -i,--include"),
            Flag("-r,--recurse-paths", effects=[RECURSES]),
            Value("-x,--exclude", effects=[ENDS_OPTIONS]),
            Value("-TT,--unzip-command", SHELL_TEXT),
        ],
        examples=[
            Asks("zip -m a.zip notes.txt"),
            Denied("zip -T -TT 'rm a' a.zip a", by="Bash(rm *)"),
            Denied("zip -r a.zip src -x '*.log'", by="Read(.env)"),
        ],
    ),
    Program(
        "gzip gunzip",
        kind=READ_ONLY,
        is_file_utility=True,
        handler=_compress,
        options=[
            Flag("-d,--decompress,--uncompress -k,--keep -f,--force -q -v -n -1 -2 -3 -4 -5 -6 -7 -8 -9"),
            Flag("-c,--stdout,--to-stdout -l,--list -t,--test", effects=[DRY_RUN]),
            Value("-S,--suffix", unsafe=True),
            Flag("-r,--recursive", effects=[RECURSES], unsafe=True),
        ],
        operands=[WRITE],
        examples=[
            NeedsNoRule("gzip -dc a.gz"),
            Asks("gzip notes.txt"),
            Denied("gunzip notes.txt.gz", by="Edit(notes.txt)"),
            LeftAlone("gzip -c notes.txt", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "bzip2 bunzip2 xz unxz zstd unzstd pigz lz4 brotli",
        is_file_utility=True,
        handler=_compress,
        options=[
            Flag("-d,--decompress,--uncompress -k,--keep -f,--force -q -v -n -1 -2 -3 -4 -5 -6 -7 -8 -9"),
            Value("-S,--suffix -T,--threads"),
            Flag("-c,--stdout,--to-stdout -l,--list -t,--test", effects=[DRY_RUN]),
            Flag("-r,--recursive", effects=[RECURSES]),
            Value("-o", WRITE),
        ],
        operands=[WRITE],
        examples=[Denied("xz notes.txt", by="Edit(notes.txt)")],
    ),
    Program("zcat gzcat", kind=READ_ONLY, is_file_utility=True, handler=_zcat, examples=[NeedsNoRule("zcat a.gz")]),
    Program(
        "zipinfo",
        kind=READ_ONLY,
        options_come_first=True,
        handler=_zipinfo,
        options=[Flag("-1 -2 -s -m -l -v -h -t -T -z")],
        examples=[NeedsNoRule("zipinfo -1 a.zip"), Asks("zipinfo '../*.zip'")],
    ),
    Program(
        "bzcat xzcat zstdcat",
        kind=READ_ONLY,
        is_file_utility=True,
        operands=[READ],
        examples=[Denied("bzcat .env", by="Read(.env)")],
    ),
    Program(
        "7z,7za,7zz",
        options_carry_over=True,
        masking=[Masking(attached="-p")],
        options=[Flag("-r -y"), OptionalValue("-p -m -t -x"), OptionalValue("-o", WRITE)],
        subcommands=[
            Subcommand("a u", recurses=True, operands=[WRITE, READ]),
            Subcommand("x e", operands=[READ, TEXT]),
            Subcommand("l t", action=Action.INSPECT, options=[Flag("-slt -ba")], operands=[READ, TEXT]),
        ],
        examples=[Denied("7z a a.7z src", by="Read(.env)"), Cleared("7z l -slt a.7z")],
    ),
    Program("rar unrar", help=Help.NEVER, masking=[Masking(attached="-p")], examples=[Asks("unrar x a.rar")]),
]
