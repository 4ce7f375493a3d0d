"""Programs that print, filter or rewrite text, with the options of both GNU and BSD."""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.files import READ, WRITE
from sekisho.effects.parts import READ_ONLY
from sekisho.programs import overwrites
from sekisho.programs.actions import Action
from sekisho.programs.examples import Asks, Cleared, Denied, NeedsNoRule
from sekisho.programs.filters import cut_out, translated
from sekisho.programs.model import DIRECTORY, DRY_RUN, NUMBER, SHELL_TEXT, TEXT, Flag, OptionalValue, Program, Value
from sekisho.programs.outputs import command_of, its_input
from sekisho.syntax.words import ANY_NUMBER, may_be_option, sketch_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word


def _strings(run: Run) -> None:
    """Binutils read more arguments from `@file`."""
    for word in run.part.argv[1:]:
        if sketch_of(word).startswith("@") or may_be_option(word):
            run.part.object(Code.OPERAND, word)
            run.use(READ, run.text(word).removeprefix("@"))
    run.operands()


def _here_document(part: Part, line: Line) -> list[Word] | None:
    feed = part.feed
    if len(part.argv) > 1 or feed is None or feed.text is None or feed.shared:
        return None
    return [word_from(sketch_of(feed.text).rstrip("\n"))]


def _one_count(part: Part, line: Line) -> list[Word] | None:
    command = command_of(part)
    return [ANY_NUMBER, ""] if len(command.option_names) == 1 and not command.operands else None


def _tee(run: Run) -> None:
    run.operands()
    for file in run.part.changed():
        if not file.is_redirect:
            file.keeps_content = run.command.has("--append") and not run.command.unlisted


def _copied_input(part: Part, line: Line) -> str | None:
    return line.likely_input(part.feed)


def _reversed_input(part: Part, line: Line) -> str | None:
    text = its_input(part, line)
    return text and text[::-1].strip()


def _decoded_input(part: Part, line: Line) -> str | None:
    import base64  # It is rarely needed.

    text = its_input(part, line)
    if text is None or not command_of(part).has("-d"):
        return None
    try:
        return base64.b64decode(text).decode().replace("\0", "")
    except ValueError:
        return None


def _base64(run: Run) -> None:
    """A second operand may be the output. BSD reads these options anywhere, so no value of one is an operand."""
    for index, name in enumerate(run.command.operands):
        run.use(WRITE if index else READ, name)


_ENDS = [Flag("-q,--quiet,--silent -v,--verbose -z,--zero-terminated -NUM"), Value("-n,--lines -c,--bytes")]
_BASE64_OPTIONS = [
    Flag("-d,-D,--decode --ignore-garbage"),
    Value("-w,--wrap -b,--break"),
    Value("--input", READ),
    OptionalValue("-i", READ),
    Value("-o,--output", WRITE, unsafe=True),
]

PROGRAMS = [
    Program(
        "cat",
        copies_input=True,
        kind=READ_ONLY,
        is_file_utility=True,
        prints=_here_document,
        probably_prints=its_input,
        options=[
            Flag("""-n,--number -b,--number-nonblank -s,--squeeze-blank -A,--show-all -E,--show-ends -T,--show-tabs
                -v,--show-nonprinting -e -t -u""")
        ],
        operands=[READ],
        examples=[NeedsNoRule("cat -n notes.txt"), Denied("cat env-link", by="Read(.env)")],
    ),
    Program(
        "head,ghead",
        kind=READ_ONLY,
        is_file_utility=True,
        probably_prints=its_input,
        keeps_lines_with="-n -NUM",
        options=_ENDS,
        operands=[READ],
        examples=[Denied("head notes.txt -n .env", by="Read(.env)")],
    ),
    Program(
        "tail,gtail",
        kind=READ_ONLY,
        is_file_utility=True,
        probably_prints=its_input,
        keeps_lines_with="-n -NUM",
        options=[*_ENDS, Flag("-f -F -r --retry"), Value("--pid -b -s,--sleep-interval"), OptionalValue("--follow")],
        operands=[READ],
        examples=[NeedsNoRule("tail -20 notes.txt")],
    ),
    Program(
        "wc",
        kind=READ_ONLY,
        is_file_utility=True,
        prints=_one_count,
        options=[
            Flag("-l,--lines -w,--words -c,--bytes -m,--chars -L,--max-line-length"),
            Value("--files0-from", READ, unsafe=True),
        ],
        operands=[READ],
        examples=[NeedsNoRule("wc -l *.md"), Asks("wc --files0-from notes.txt")],
    ),
    Program(
        "sd",
        options=[Flag("-F,--fixed-strings"), Value("-f,--flags"), Flag("-p,--preview", effects=[DRY_RUN])],
        operands=[TEXT, TEXT, WRITE],
        examples=[Denied("sd a b notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "sort,gsort",
        kind=READ_ONLY,
        is_file_utility=True,
        probably_prints=its_input,
        keeps_lines_with="-r -u -n -V -f -k -t",
        options=[
            Flag("""-r,--reverse -n,--numeric-sort -u,--unique -h,--human-numeric-sort -V,--version-sort
                -f,--ignore-case -s,--stable -z,--zero-terminated -g,--general-numeric-sort
                -b,--ignore-leading-blanks -d -i -M -R -c -C -m"""),
            Value("-k,--key -t,--field-separator -S,--buffer-size --parallel"),
            Value("--random-source", READ),
            Value("-o,--output -T,--temporary-directory", WRITE, unsafe=True),
            Value("--compress-program", SHELL_TEXT, unsafe=True),
            Value("--files0-from", READ, unsafe=True),
        ],
        operands=[READ],
        examples=[NeedsNoRule("sort -u notes.txt"), Denied("sort -o notes.txt README.md", by="Edit(notes.txt)")],
    ),
    Program(
        "uniq",
        kind=READ_ONLY,
        is_file_utility=True,
        options_come_first=True,
        probably_prints=its_input,
        keeps_lines_with="",
        options=[
            Flag("-c,--count -d,--repeated -u,--unique -i,--ignore-case -D -z"),
            Value("-f,--skip-fields -s,--skip-chars -w,--check-chars"),
        ],
        operands=[READ, WRITE],
        examples=[Asks("uniq notes.txt -c")],
    ),
    Program(
        "cut",
        kind=READ_ONLY,
        probably_prints=cut_out,
        is_file_utility=True,
        options=[
            Flag("-s,--only-delimited --complement -n -z -w"),
            Value("-d,--delimiter -f,--fields -c,--characters -b,--bytes --output-delimiter"),
        ],
        operands=[READ],
        examples=[NeedsNoRule("cut -d: -f1 notes.txt")],
    ),
    Program(
        "tr",
        kind=READ_ONLY,
        operands=[TEXT],
        probably_prints=translated,
        has_no_options=True,
        examples=[NeedsNoRule("tr a-z A-Z < notes.txt")],
    ),
    Program(
        "nl",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-p"), Value("-b,--body-numbering -w,--number-width -s,--number-separator -n -v -i -d -f -h -l")],
        operands=[READ],
        examples=[NeedsNoRule("nl -ba notes.txt")],
    ),
    Program(
        "tac",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-b -r"), Value("-s,--separator")],
        operands=[READ],
        examples=[NeedsNoRule("tac notes.txt")],
    ),
    Program(
        "rev",
        kind=READ_ONLY,
        is_file_utility=True,
        probably_prints=_reversed_input,
        operands=[READ],
        examples=[NeedsNoRule("rev notes.txt")],
    ),
    Program(
        "paste",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-s,--serial -z"), Value("-d,--delimiters")],
        operands=[READ],
        examples=[NeedsNoRule("paste -sd, notes.txt")],
    ),
    Program(
        "join",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-i -z"), Value("-o -t -e"), Value("-1 -2 -a -j -v", NUMBER)],
        operands=[READ],
        examples=[Asks("join -a ../other/data.txt notes.txt")],
    ),
    Program(
        "comm",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-1 -2 -3 -i -z")],
        operands=[READ],
        examples=[NeedsNoRule("comm -12 notes.txt README.md")],
    ),
    Program(
        "column",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-t,--table -x"), Value("-s,--separator -c -o -N,--table-columns")],
        operands=[READ],
        examples=[NeedsNoRule("column -t notes.txt")],
    ),
    Program(
        "fold",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-b -s -NUM"), Value("-w,--width")],
        operands=[READ],
        examples=[NeedsNoRule("fold -w 80 notes.txt")],
    ),
    Program(
        "fmt",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-c -s -u -NUM"), Value("-w,--width")],
        operands=[READ],
        examples=[NeedsNoRule("fmt -w 80 notes.txt")],
    ),
    Program(
        "expand unexpand",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-i -a"), Value("-t,--tabs")],
        operands=[READ],
        examples=[NeedsNoRule("expand -t 4 notes.txt")],
    ),
    Program(
        "shuf",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-r -z"), Value("-n,--head-count -i,--input-range"), Value("-o,--output", WRITE, unsafe=True)],
        operands=[READ],
        examples=[Denied("shuf -o notes.txt README.md", by="Edit(notes.txt)")],
    ),
    Program(
        "od",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[
            Flag("-a -b -c -d -f -i -l -o -s -x -v"),
            Value("-A,--address-radix -t,--format -N,--read-bytes -j,--skip-bytes"),
            OptionalValue("-w"),
        ],
        operands=[READ],
        examples=[NeedsNoRule("od -c notes.txt")],
    ),
    Program(
        "hexdump,hd",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-b -c -C -d -o -v -x"), Value("-n -s -e"), Value("-f", READ)],
        operands=[READ],
        examples=[NeedsNoRule("hexdump -C notes.txt")],
    ),
    Program(
        "xxd",
        kind=READ_ONLY,
        is_file_utility=True,
        options_come_first=True,
        has_word_options=True,
        options=[Flag("-a -b -e -i -p -r -u -d -C -E -ps"), Value("-c -l -s -g -o")],
        operands=[READ, WRITE],
        examples=[Asks("xxd -ac notes.txt made")],
    ),
    Program(
        "strings",
        kind=READ_ONLY,
        is_file_utility=True,
        handler=_strings,
        options=[Flag("-a,--all -NUM"), Value("-n,--bytes -t,--radix -e,--encoding")],
        operands=[READ],
        examples=[Asks("strings @notes.txt"), Denied("strings @.env", by="Read(.env)")],
    ),
    Program(
        "base64",
        kind=READ_ONLY,
        is_file_utility=True,
        probably_prints=_decoded_input,
        handler=_base64,
        options=_BASE64_OPTIONS,
        operands=[READ, WRITE],
        examples=[NeedsNoRule("base64 -i notes.txt -b 0"), Denied("base64 -i.env", by="Read(.env)")],
    ),
    Program(
        "base32",
        kind=READ_ONLY,
        is_file_utility=True,
        options=_BASE64_OPTIONS,
        operands=[READ, WRITE],
        examples=[NeedsNoRule("base32 notes.txt")],
    ),
    Program(
        "basenc",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[
            Flag("""--base64 --base64url --base32 --base32hex --base16 --base2msbf --base2lsbf --z85 -d,--decode
                -i,--ignore-garbage"""),
            Value("-w,--wrap", NUMBER),
        ],
        operands=[READ],
        examples=[
            NeedsNoRule("basenc --base64url -w 0 notes.txt"),
            Asks("basenc --base16 ../other/notes.txt"),
            Denied("basenc --base64 -di .env", by="Read(.env)"),
        ],
    ),
    Program(
        "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum shasum",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-b,--binary -t,--text --tag -z,--zero"), Value("-a,--algorithm")],
        operands=[READ],
        examples=[Asks("sha256sum -c notes.txt")],
    ),
    Program(
        "md5",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-q -r"), Value("-s")],
        operands=[READ],
        examples=[NeedsNoRule("md5 -q notes.txt")],
    ),
    Program(
        "cmp",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-s,--quiet,--silent -l,--verbose -b"), Value("-n,--bytes -i,--ignore-initial")],
        operands=[READ],
        examples=[NeedsNoRule("cmp -s notes.txt README.md")],
    ),
    Program(
        "iconv",
        action=Action.EDIT,
        options=[
            Flag("-c -s,--silent -l,--list --verbose"),
            Value("-f,--from-code -t,--to-code"),
            Value("-o,--output", WRITE),
        ],
        operands=[READ],
        examples=[Denied("iconv -t utf-8 -o notes.txt README.md", by="Edit(notes.txt)")],
    ),
    Program(
        "split",
        options=[
            Flag("-d"),
            Value("-l,--lines -b,--bytes -n,--number -a,--suffix-length"),
            Value("--filter", SHELL_TEXT),
        ],
        operands=[READ, WRITE],
        examples=[Denied("split --filter 'rm a' notes.txt", by="Bash(rm *)")],
    ),
    Program(
        "csplit",
        options=[Flag("-k -s -z"), Value("-b -n"), Value("-f,--prefix", WRITE)],
        operands=[READ, TEXT],
        examples=[Denied("csplit .env 2", by="Read(.env)")],
    ),
    Program(
        "vi,nvim,vim nano emacs ed ex",
        options=[Value("-c,--cmd"), Value("-u -S", READ)],
        operands=[WRITE],
        examples=[Denied("vim notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "tee",
        action=Action.EDIT,
        is_file_utility=True,
        probably_prints=_copied_input,
        options=[Flag("-a,--append -i,--ignore-interrupts -p")],
        operands=[WRITE],
        handler=_tee,
        examples=[Denied("tee -a notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "sponge dos2unix unix2dos",
        action=Action.EDIT,
        operands=[WRITE],
        examples=[Denied("dos2unix notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "patch",
        overwrites=overwrites.by_patch,
        options=[
            Flag("-R,--reverse -N -f -s -b -l -t -u -E"),
            Value("-p,--strip -F,--fuzz"),
            Flag("--dry-run", effects=[DRY_RUN]),
            Value("-i,--input", READ),
            Value("-o,--output -r,--reject-file", WRITE),
            Value("-d,--directory", DIRECTORY),
        ],
        operands=[WRITE, READ],
        examples=[Denied("patch notes.txt a.diff", by="Edit(notes.txt)")],
    ),
    Program(
        "sum tsort", kind=READ_ONLY, is_file_utility=True, operands=[READ], examples=[NeedsNoRule("sum notes.txt")]
    ),
    Program(
        "numfmt",
        kind=READ_ONLY,
        options=[Value("--from --to --field --suffix --padding --format -d,--delimiter")],
        operands=[TEXT],
        examples=[NeedsNoRule("numfmt --to=iec 4096")],
    ),
    Program("less more most view zless delta", operands=[READ], examples=[Denied("less .env", by="Read(.env)")]),
    Program(
        "bat,batcat",
        action=Action.INSPECT,
        options=[
            Flag("-p,--plain -n,--number -A,--show-all -P,--no-paging"),
            Value("-r,--line-range -l,--language --style --color --paging"),
            Value("--pager", SHELL_TEXT, unsafe=True),
        ],
        operands=[READ],
        examples=[Cleared("bat -p -r 1:20 notes.txt"), Denied("bat .env", by="Read(.env)")],
    ),
    Program("pr look diff3 sdiff colordiff", operands=[READ], examples=[Denied("pr .env", by="Read(.env)")]),
    Program(
        "cloc tokei scc",
        action=Action.INSPECT,
        options=[Flag("--by-file --json --quiet --files"), Value("--exclude-dir --include-lang --exclude --sort")],
        operands=[READ],
        examples=[Cleared("cloc --exclude-dir=node_modules docs"), Denied("tokei .env", by="Read(.env)")],
    ),
]
