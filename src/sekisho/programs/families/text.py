"""Programs that print, filter or rewrite text, with the options of both GNU and BSD."""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.files import READ, WRITE
from sekisho.effects.parts import READ_ONLY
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


_ENDS = [Flag("-q,--quiet,--silent -v,--verbose -z,--zero-terminated -NUM"), Value("-n,--lines -c,--bytes")]
_BASE64_OPTIONS = [
    Flag("-d,-D,--decode --ignore-garbage"),
    Value("-w,--wrap"),
    Value("--input", READ),
    OptionalValue("-i", READ),
    Value("-o,--output", WRITE, unsafe=True),
]

PROGRAMS = [
    Program(
        "cat",
        kind=READ_ONLY,
        is_file_utility=True,
        prints=_here_document,
        probably_prints=its_input,
        options=[
            Flag("""-n,--number -b,--number-nonblank -s,--squeeze-blank -A,--show-all -E,--show-ends -T,--show-tabs
                -v,--show-nonprinting -e -t -u""")
        ],
        operands=[READ],
    ),
    Program(
        "head,ghead",
        kind=READ_ONLY,
        is_file_utility=True,
        probably_prints=its_input,
        keeps_lines_with="-n -NUM",
        options=_ENDS,
        operands=[READ],
    ),
    Program(
        "tail,gtail",
        kind=READ_ONLY,
        is_file_utility=True,
        probably_prints=its_input,
        keeps_lines_with="-n -NUM",
        options=[*_ENDS, Flag("-f -F -r --retry"), Value("--pid -s,--sleep-interval"), OptionalValue("--follow")],
        operands=[READ],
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
    ),
    Program(
        "sd",
        options=[Flag("-F,--fixed-strings"), Value("-f,--flags"), Flag("-p,--preview", effects=[DRY_RUN])],
        operands=[TEXT, TEXT, WRITE],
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
    ),
    Program(
        "cut",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[
            Flag("-s,--only-delimited --complement -n -z -w"),
            Value("-d,--delimiter -f,--fields -c,--characters -b,--bytes --output-delimiter"),
        ],
        operands=[READ],
    ),
    Program("tr", kind=READ_ONLY, has_no_options=True),
    Program(
        "nl",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-p"), Value("-b,--body-numbering -w,--number-width -s,--number-separator -n -v -i -d -f -h -l")],
        operands=[READ],
    ),
    Program(
        "tac", kind=READ_ONLY, is_file_utility=True, options=[Flag("-b -r"), Value("-s,--separator")], operands=[READ]
    ),
    Program("rev", kind=READ_ONLY, is_file_utility=True, probably_prints=_reversed_input, operands=[READ]),
    Program(
        "paste",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-s,--serial -z"), Value("-d,--delimiters")],
        operands=[READ],
    ),
    Program(
        "join",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-i -z"), Value("-o -t -e"), Value("-1 -2 -a -j -v", NUMBER)],
        operands=[READ],
    ),
    Program("comm", kind=READ_ONLY, is_file_utility=True, options=[Flag("-1 -2 -3 -i -z")], operands=[READ]),
    Program(
        "column",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-t,--table -x"), Value("-s,--separator -c -o -N,--table-columns")],
        operands=[READ],
    ),
    Program(
        "fold", kind=READ_ONLY, is_file_utility=True, options=[Flag("-b -s -NUM"), Value("-w,--width")], operands=[READ]
    ),
    Program(
        "fmt",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-c -s -u -NUM"), Value("-w,--width")],
        operands=[READ],
    ),
    Program(
        "expand unexpand",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-i -a"), Value("-t,--tabs")],
        operands=[READ],
    ),
    Program(
        "shuf",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-r -z"), Value("-n,--head-count -i,--input-range"), Value("-o,--output", WRITE, unsafe=True)],
        operands=[READ],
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
    ),
    Program(
        "hexdump,hd",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-b -c -C -d -o -v -x"), Value("-n -s -e"), Value("-f", READ)],
        operands=[READ],
    ),
    Program(
        "xxd",
        kind=READ_ONLY,
        is_file_utility=True,
        options_come_first=True,
        has_word_options=True,
        options=[Flag("-a -b -e -i -p -r -u -d -C -E -ps"), Value("-c -l -s -g -o")],
        operands=[READ, WRITE],
    ),
    Program(
        "strings",
        kind=READ_ONLY,
        is_file_utility=True,
        handler=_strings,
        options=[Flag("-a,--all -NUM"), Value("-n,--bytes -t,--radix -e,--encoding")],
        operands=[READ],
    ),
    Program(
        "base64",
        kind=READ_ONLY,
        is_file_utility=True,
        probably_prints=_decoded_input,
        options=_BASE64_OPTIONS,
        operands=[READ, WRITE],
    ),
    Program("base32", kind=READ_ONLY, is_file_utility=True, options=_BASE64_OPTIONS, operands=[READ, WRITE]),
    Program(
        "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum shasum",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-b,--binary -t,--text --tag -z,--zero"), Value("-a,--algorithm")],
        operands=[READ],
    ),
    Program("md5", kind=READ_ONLY, is_file_utility=True, options=[Flag("-q -r"), Value("-s")], operands=[READ]),
    Program(
        "cmp",
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-s,--quiet,--silent -l,--verbose -b"), Value("-n,--bytes -i,--ignore-initial")],
        operands=[READ],
    ),
    Program(
        "less more most bat,batcat view zless pr look tsort sum diff3 sdiff colordiff delta cloc tokei", operands=[READ]
    ),
    Program(
        "iconv",
        options=[Flag("-c -s"), Value("-f,--from-code -t,--to-code"), Value("-o,--output", WRITE)],
        operands=[READ],
    ),
    Program(
        "xmllint pandoc",
        options=[Flag("--format --noout"), Value("--xpath -f,--from -t,--to"), Value("-o,--output", WRITE)],
        operands=[READ],
    ),
    Program(
        "split",
        options=[
            Flag("-d"),
            Value("-l,--lines -b,--bytes -n,--number -a,--suffix-length"),
            Value("--filter", SHELL_TEXT),
        ],
        operands=[READ, WRITE],
    ),
    Program("csplit", options=[Flag("-k -s -z"), Value("-b -n"), Value("-f,--prefix", WRITE)], operands=[READ, TEXT]),
    Program("vi,nvim,vim nano emacs ed ex", options=[Value("-c,--cmd"), Value("-u -S", READ)], operands=[WRITE]),
    Program(
        "tee",
        is_file_utility=True,
        probably_prints=_copied_input,
        options=[Flag("-a,--append -i,--ignore-interrupts -p")],
        operands=[WRITE],
    ),
    Program("sponge dos2unix unix2dos", operands=[WRITE]),
    Program(
        "patch",
        options=[
            Flag("-R,--reverse -N -f -s -b -l -t -u -E"),
            Value("-p,--strip -F,--fuzz"),
            Flag("--dry-run", effects=[DRY_RUN]),
            Value("-i,--input", READ),
            Value("-o,--output -r,--reject-file", WRITE),
            Value("-d,--directory", DIRECTORY),
        ],
        operands=[WRITE, READ],
    ),
]
