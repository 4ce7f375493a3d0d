"""Listing, making, copying and removing files, with the options of both GNU and BSD."""

from __future__ import annotations

import re

from sekisho.disk.world import FOLDER, join, parent
from sekisho.effects.codes import Code
from sekisho.effects.files import LIST, PROBE, READ, REMOVE, WRITE
from sekisho.effects.names import NameList
from sekisho.effects.parts import EDIT, READ_ONLY
from sekisho.programs.actions import Action, Hazard, Unsure
from sekisho.programs.copying import copy, held_to_edit_rules, link, move, transfer
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, LeftAlone, NeedsNoRule, NotCleared
from sekisho.programs.losses import nothing
from sekisho.programs.model import (
    FOLLOWS_LINKS,
    KEEPS_LINKS,
    MAY_TAKE_OPERAND,
    RECURSES,
    REPLACES_OPERAND,
    TEXT,
    Flag,
    OptionalValue,
    Program,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.run import ON_BSD
from sekisho.syntax.words import ANY_NUMBER, all_known, joined, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word


def _as_bsd_too(run: Run) -> None:
    """Where BSD would take other words for the files than GNU does."""
    command = run.command
    if command.late and not (command.late[-1][0].name == "-t" and command.late[-1][1] == command.argv[-1]):
        run.part.object(Code.OPTION, command.late[0][0].name)  # To BSD the last word is always the destination.
    for suffix in filter(run.kind, command.values("-S")):
        run.file(READ, suffix)  # To BSD the option has no value.


def _cp(run: Run) -> None:
    _as_bsd_too(run)
    copy(run)


def _mv(run: Run) -> None:
    _as_bsd_too(run)
    move(run)


def _install(run: Run) -> None:
    if run.command.has("--directory"):
        run.operands(roles=[WRITE])
    else:
        _cp(run)


def _make_folder(run: Run) -> None:
    """`mkdir -p a/../b` makes `a` too."""
    run.operands()
    if not run.command.has("--parents"):
        return
    for name in map(run.bounded_text, run.command.operands):
        for step in re.finditer(r"/\.\.(?=/|$)", name[:4096]):
            if not run.kind(name[: step.start()]):
                run.file(WRITE, name[: step.start()])


def _remove_folder(run: Run) -> None:
    """`rmdir -p a/b` removes `a` too."""
    run.operands()
    if not run.command.has("--parents"):
        return
    for name in map(run.bounded_text, run.command.operands):
        name = name[:4096].rstrip("/")
        while "/" in name[1:]:
            name = parent(name).rstrip("/")
            run.file(REMOVE, name)


def _time_source(run: Run, name: Word) -> None:
    """A file whose times are copied, which shows them."""
    held_to_edit_rules(run, name, LIST)


def _template(run: Run, name: Word) -> None:
    """mktemp makes a file beside its template, unless an option names the folder."""
    if not run.command.has("-t", "-p", "--tmpdir", "-u"):
        run.file(WRITE, name)


def _temporary_name(part: Part, line: Line) -> list[Word] | None:
    """The name is new, so the random letters in it can no more lead anywhere than a number could."""
    command = command_of(part)
    words = all_known([*command.operands, *command.values("-p"), *command.values("--tmpdir")])
    if words is None or len(command.operands) > 1 or command.unlisted or part.remote:
        return None
    if part.assignments or any("TMPDIR" in other.source for other in line.parts):
        return None
    template = words.pop(0) if command.operands else "tmp.XXXXXXXXXX"
    folder = "".join(words[-1:])
    if not folder and (not command.operands or command.has("-t", "-p", "--tmpdir")):
        folder = line.world.environ.get("TMPDIR") or "/tmp"
    shape = re.fullmatch(r"(?s)(.*?)X{3,}([^X/]*)", template)
    suffix = command.last_value("--suffix")
    if shape is None or not isinstance(suffix, str) or (command.has("-t") and (ON_BSD or words)):
        return None
    start = f"{folder.rstrip('/')}/{shape[1]}" if folder else shape[1]
    place = line.world.real(start[: start.rfind("/") + 1] or ".", part.cwd or "/")
    if part.cwd is None or not line.world.can_enter(place) or line.replaces(place):
        return None  # It may fail, and print nothing.
    return [joined(start, ANY_NUMBER, shape[2], suffix)]


def _chmod(run: Run) -> None:
    """A mode such as `-x` looks like an option, and `0777` is `777`."""
    command = run.command
    mode = run.text(command.operands[0]) if command.operands else ""
    if re.fullmatch("0[0-7]{3}", mode) and not command.has_effect(REPLACES_OPERAND):
        command.operands[0] = mode[1:]
    has_dashed_mode = any(re.fullmatch(r"-[rwxXstugo]+(,.*)?", text) for text in run.texts(command.unlisted))
    run.operands(roles=[WRITE] if has_dashed_mode else None)


def _dd(run: Run) -> None:
    for operand in run.texts(run.command.operands):
        key, _, name = operand.partition("=")
        if key in ("if", "of"):
            run.file(READ if key == "if" else WRITE, run.line.world.expand_home(name))


def _ls(run: Run) -> None:
    run.operands()
    run.part.found = lambda: _names_from_ls(run)


def _names_from_ls(run: Run) -> NameList | None:
    """Into a pipe, ls prints a name a line: those of its operands, or those in its one folder without the folder's."""
    command, line = run.command, run.line
    operands = all_known(command.operands or ["."])
    is_plain = (
        command.option_names <= {"-1", "-A", "-d", "-r", "-S", "-t"} and "QUOTING_STYLE" not in line.world.environ
    )
    if operands is None or run.cwd is None or line.planned or line.remote or not is_plain:
        return None
    line.relies_on_disk()
    names = NameList(line.world, run.cwd, ends_with_nul=False)
    if command.has("-d") or not any(run.kind(name) is FOLDER for name in operands):
        names.names = operands
    elif len(operands) == 1:
        found = line.world.listing(run.real(operands[0]))
        names.names = [name for name, _ in found if not name.startswith(".") or command.has("-A")]
    else:
        return None
    return names


def _listed_names(part: Part, line: Line) -> str | None:
    command = command_of(part)
    operands = all_known(command.operands)
    if part.cwd is None or operands is None:
        return None
    folders = [] if command.has("-d") else [line.world.real(name, part.cwd) for name in operands or ["."]]
    names = [name for folder in folders[:8] for name, _ in line.world.entries(folder)]
    shown = [name for name in names[:1000] if not name.startswith(".") or command.has("-a", "-A")]
    return "\n".join(shown or operands)


def _full_path(part: Part, line: Line) -> str | None:
    operands = command_of(part).operands
    return join(part.cwd or "/", operands[0]) if operands and isinstance(operands[0], str) else None


def _part_of_path(part: Part, line: Line) -> str | None:
    path = _full_path(part, line)
    if path is None:
        return None
    return parent(path) if command_of(part).key == "dirname" else path.rpartition("/")[2]


def _everyday_mode(part: Part, project: Project) -> None:
    mode = "".join(sketches_of(command_of(part).operands[:1]))
    if not re.fullmatch(r"[ua]?\+x|0?(?:755|644|700|600)", mode):
        raise Unsure(f"the mode {mode} is not an everyday one")
    if not mode.endswith("00") and any(project.is_secret(file.path) for file in part.files):
        raise Unsure("it lets others read a file that may hold secrets")


def _named_one_by_one(part: Part, project: Project) -> None:
    if any(re.search(r"[*?{]", file.text) and not re.match(r"\w[\w.-]*/", file.text) for file in part.files):
        raise Unsure("it deletes by a pattern that it expands itself")


def _cannot_be_undone(part: Part, project: Project) -> None:
    raise Unsure("it destroys the content of a file for good")


_COPY = [
    Flag("-T,--no-target-directory -f,--force -i,--interactive -n,--no-clobber -v,--verbose -u"),
    Value("-t,--target-directory"),
    OptionalValue("--update"),
    Flag("-b", unsafe=True),
    Value("-S,--suffix", unsafe=True),
    OptionalValue("--backup", unsafe=True),
]

PROGRAMS = [
    Program(
        "ls",
        kind=READ_ONLY,
        is_file_utility=True,
        defaults_to_here=True,
        handler=_ls,
        probably_prints=_listed_names,
        options=[
            Flag("""-l -a,--all -A,--almost-all -h,--human-readable -d,--directory -r,--reverse -s,--size -i,--inode
                -n,--numeric-uid-gid -F -Q,--quote-name -1 -b -B -c -C -e -f -g -G -H -k -m -N -o -O -p -q -S -t
                -u -U -v -x -X -Z -@ -P -W --full-time --si --group-directories-first"""),
            Value("""--sort --time --time-style --format --ignore --hide --block-size --width --quoting-style
                --indicator-style"""),
            OptionalValue("--classify --color"),
            Flag("-R,--recursive", effects=[RECURSES]),
            Flag("-L,--dereference", effects=[FOLLOWS_LINKS]),
            Flag("-T", effects=[MAY_TAKE_OPERAND]),
        ],
        operands=[LIST],
        examples=[NeedsNoRule("ls *.md"), NeedsNoRule("ls -la src"), Asks("ls ../other")],
    ),
    Program(
        "stat",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[
            Flag("-L,--dereference --file-system --terse -x -s -l -n -q -r -F"),
            Value("-c,--format --printf"),
            # These are flags to GNU. To BSD they take a format, which as a word of its own names no file.
            OptionalValue("-f -t"),
        ],
        operands=[LIST],
        examples=[NeedsNoRule("stat notes.txt"), NeedsNoRule("stat -f%z notes.txt"), Asks("stat -f ../other")],
    ),
    Program(
        "du",
        kind=READ_ONLY,
        is_file_utility=True,
        recurses=True,
        defaults_to_here=True,
        options=[
            Flag("""-s,--summarize -h,--human-readable -a,--all -c,--total -b,--bytes -k -m -g -A -H -P -S -l -n -r
                -x,--one-file-system --apparent-size --si --inodes"""),
            Value("-d,--max-depth --exclude -I -B,--block-size -t,--threshold"),
            OptionalValue("--time"),
            Flag("-L,--dereference", effects=[FOLLOWS_LINKS]),
            Value("-X,--exclude-from", READ),
            Value("--files0-from", READ, unsafe=True),
        ],
        operands=[LIST],
        examples=[NeedsNoRule("du -sh *.md")],
    ),
    Program(
        "df",
        kind=READ_ONLY,
        options=[
            Flag("-h,--human-readable -i,--inodes -T,--print-type -a -H -k -l -m -g -P -b -c -I -n -Y --total"),
            OptionalValue("--output"),
        ],
        operands=[PROBE],
        examples=[NeedsNoRule("df -h")],
    ),
    Program(
        "tree",
        kind=READ_ONLY,
        is_file_utility=True,
        recurses=True,
        defaults_to_here=True,
        cluster_values_follow=True,
        options=[
            Flag("""-a -d -f -i -F -s -h -p -u -g -D -C -n -q -N -Q -r -t -v -x -J -A -U -c --dirsfirst --noreport
                --prune --gitignore --du --si --matchdirs --ignore-case"""),
            Value("-L -I -P --charset --filelimit --sort"),
            Flag("-l", effects=[FOLLOWS_LINKS]),
            Flag("-R", unsafe=True),
            Value("-o", WRITE, unsafe=True),
        ],
        operands=[LIST],
        examples=[Asks("tree -Lo 1 made")],
    ),
    Program(
        "file",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[
            Flag("-b,--brief -i,--mime --mime-type --mime-encoding --extension -L,--dereference -h -k -I -N -0"),
            Flag("-C,--compile -z,--uncompress", unsafe=True),
            Value("-m,--magic-file -f,--files-from", READ, unsafe=True),
        ],
        operands=[READ],
        examples=[NeedsNoRule("file notes.txt"), Asks("file -m notes.txt README.md")],
    ),
    Program(
        "basename dirname",
        kind=READ_ONLY,
        operands=[TEXT],
        has_no_options=True,
        probably_prints=_part_of_path,
        examples=[NeedsNoRule("dirname src/app.py")],
    ),
    Program(
        "realpath readlink",
        kind=READ_ONLY,
        probably_prints=_full_path,
        options=[
            Flag("-f -e -n -m -q -s -v -z -P -L --canonicalize --canonicalize-existing --canonicalize-missing"),
            Value("--relative-to --relative-base"),
        ],
        operands=[PROBE],
        examples=[NeedsNoRule("realpath src")],
    ),
    Program(
        "mkdir",
        loses_nothing=True,
        kind=EDIT,
        is_file_utility=True,
        handler=_make_folder,
        options=[Flag("-p,--parents -v,--verbose"), Value("-m,--mode")],
        operands=[WRITE],
        examples=[Denied("mkdir -p gone/../made", by="Edit(gone)")],
    ),
    Program(
        "touch",
        loses_nothing=True,
        kind=EDIT,
        is_file_utility=True,
        options=[Flag("-a -m -h -c,--no-create"), Value("-d,--date -t"), Value("-r,--reference", _time_source)],
        operands=[WRITE],
        examples=[
            Denied("touch a -d notes.txt", by="Edit(notes.txt)"),
            Denied("touch -r notes.txt a", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "rm,grm",
        kind=EDIT,
        is_file_utility=True,
        options=[
            Flag("-f,--force -v,--verbose -d,--dir -i -I -P -x --one-file-system"),
            OptionalValue("--interactive --preserve-root"),
            Flag("-r,-R,--recursive", effects=[RECURSES]),
            Flag("--no-preserve-root", unsafe=True),
        ],
        operands=[REMOVE],
        examples=[
            Denied("rm --force -R src", by="Bash(rm -rf *)"),
            Cleared("rm -rf /tmp/probe"),
            Blocked("rm -r ../other", Hazard.DELETES_OUTSIDE),
            Blocked("rm -f /tmp/*.log", Hazard.DELETES_BLINDLY),
            Blocked("rm -rf .git", Hazard.DELETES_OUTSIDE),
        ],
    ),
    Program(
        "rmdir",
        kind=EDIT,
        is_file_utility=True,
        removes_only_empty=True,
        handler=_remove_folder,
        options=[Flag("-p,--parents -v,--verbose --ignore-fail-on-non-empty")],
        operands=[REMOVE],
        examples=[Denied("rmdir -p notes.txt/a", by="Edit(notes.txt)")],
    ),
    Program(
        "unlink",
        action=Action.DELETE,
        is_file_utility=True,
        operands=[REMOVE],
        examples=[Denied("unlink notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "trash,trash-put rimraf",
        action=Action.DELETE,
        check=_named_one_by_one,
        is_file_utility=True,
        recurses=True,
        operands=[REMOVE],
        examples=[Denied("trash notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "shred",
        action=Action.DELETE,
        check=_cannot_be_undone,
        is_file_utility=True,
        options=[
            Flag("-f -v -x -z"),
            Value("-n,--iterations -s,--size"),
            OptionalValue("-u,--remove"),
            Value("--random-source", READ),
        ],
        operands=[WRITE],
        examples=[Denied("shred -u notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "cp,gcp",
        kind=EDIT,
        is_file_utility=True,
        handler=_cp,
        replaces_files=True,
        options=[
            *_COPY,
            Flag("-H -p --parents -c -N -X -x"),
            Value("--no-preserve"),
            OptionalValue("--reflink"),
            Flag("-r,-R,--recursive -a,--archive", effects=[RECURSES]),
            Flag("-L,--dereference", effects=[FOLLOWS_LINKS]),
            Flag("-P,--no-dereference,-d", effects=[KEEPS_LINKS]),
            OptionalValue("--preserve", effects=[KEEPS_LINKS]),
            Flag("-l,--link -s,--symbolic-link --remove-destination", unsafe=True),
        ],
        examples=[
            Denied("cp notes.txt b", by="Edit(notes.txt)"),
            LeftAlone("cp docs/guide.md guide.md", by="Edit(docs/**)"),
        ],
    ),
    Program(
        "mv,gmv",
        kind=EDIT,
        is_file_utility=True,
        handler=_mv,
        replaces_files=True,
        options=_COPY,
        examples=[Denied("mv notes.txt b", by="Edit(notes.txt)")],
    ),
    Program(
        "install",
        is_file_utility=True,
        handler=_install,
        replaces_files=True,
        options=[*_COPY, Flag("-d,--directory -D -p -s -C -c"), Value("-m,--mode -o,--owner -g,--group")],
        examples=[
            Denied("install -m 644 README.md notes.txt", by="Edit(notes.txt)"),
            Denied("install -S .env copy", by="Read(.env)"),
        ],
    ),
    Program(
        "ditto",
        recurses=True,
        handler=transfer,
        options=[Flag("-v -V -c -k -x")],
        examples=[Denied("ditto src copy", by="Read(.env)")],
    ),
    Program(
        "ln link",
        handler=link,
        replaces_files=True,
        options=[*_COPY, Flag("-s,--symbolic -r,--relative -h -L -P --no-dereference")],
        examples=[Denied("ln -sf README.md notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "chmod",
        keeps_content=True,
        action=Action.EDIT,
        check=_everyday_mode,
        handler=_chmod,
        options=[
            Flag("-f -v -c -h -H -P"),
            Flag("-R,--recursive", effects=[RECURSES]),
            Flag("-L", effects=[FOLLOWS_LINKS]),
            Value("--reference", PROBE, effects=[REPLACES_OPERAND]),
            Flag("-N -E -i -I -C", effects=[REPLACES_OPERAND], action=Action.OTHER),  # macOS's, for access lists.
        ],
        operands=[TEXT, WRITE],
        destroys=nothing,
        examples=[
            Denied("chmod -N notes.txt", by="Edit(notes.txt)"),
            Denied("chmod 0777 notes.txt", by="Bash(chmod 777 *)"),
            Denied("chmod -x notes.txt", by="Edit(notes.txt)"),
            Cleared("chmod +x src/app.py"),
            NotCleared("chmod 777 notes.txt"),
        ],
    ),
    Program(
        "chown chgrp chflags",
        options=[
            Flag("-f -v -c -h -H -P"),
            Value("--from"),
            Flag("-R,--recursive", effects=[RECURSES]),
            Flag("-L", effects=[FOLLOWS_LINKS]),
            Value("--reference", PROBE, effects=[REPLACES_OPERAND]),
        ],
        operands=[TEXT, WRITE],
        destroys=nothing,
        examples=[Denied("chown me notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "setfacl",
        options=[Flag("-b -d -k"), Value("-m,--modify -x,--remove"), Flag("-R,--recursive", effects=[RECURSES])],
        operands=[WRITE],
        destroys=nothing,
        examples=[Denied("setfacl -m u:me:r notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "truncate",
        action=Action.EDIT,
        is_file_utility=True,
        options=[Flag("-c,--no-create"), Value("-s,--size"), Value("-r,--reference", PROBE)],
        operands=[WRITE],
        examples=[Denied("truncate -s 0 notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "mkfifo",
        options=[Value("-m,--mode")],
        operands=[WRITE],
        examples=[Denied("mkfifo notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "dd",
        changes_any_file=True,
        has_no_options=True,
        handler=_dd,
        examples=[Denied("dd if=.env of=copy", by="Read(.env)")],
    ),
    Program(
        "mktemp",
        action=Action.INSPECT,
        options=[Flag("-d,--directory -q -u -t"), Value("-p --suffix"), OptionalValue("--tmpdir")],
        operands=[_template],
        examples=[Denied("mktemp docs/draft.XXXXXX", by="Edit(docs/**)")],
        prints=_temporary_name,
    ),
]
