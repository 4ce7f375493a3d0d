"""Programs that take a small program of their own: sed, awk, jq and yq."""

from __future__ import annotations

import re
import sys

from sekisho.effects.codes import Code
from sekisho.effects.files import READ, WRITE
from sekisho.effects.parts import READ_ONLY
from sekisho.programs.actions import Action, Unsure
from sekisho.programs.arguments import Command
from sekisho.programs.examples import Asks, Cleared, Denied, LeftAlone, NeedsNoRule, NotCleared
from sekisho.programs.filters import printed_field, substituted
from sekisho.programs.model import REPLACES_OPERAND, WRITES_OPERANDS, Flag, OptionalValue, Program, TwoValues, Value
from sekisho.syntax.sketch import fill
from sekisho.syntax.words import is_unbounded, sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run
    from sekisho.syntax.reading import Reading
    from sekisho.syntax.words import Word

_PRINTS_LINES = r"(?:\s*(?:[0-9]+(?:,[0-9]+)?)?p\s*(?:;|$))+"
# These operators of the two programs named yq read the environment or other files, or run more code.
_YQ_REACHING_FURTHER = r"(?<![\w./-])(?:(?:str)?env|envsubst|ENV|load\w*|eval|system|import|include)\b"


def _read(language: str, text: str) -> Reading:
    """What a program in sed, awk or jq does. The reader of a language is imported when it is first needed."""
    module = f"sekisho.syntax.{language}"
    if module not in sys.modules:
        __import__(module)
    reading: Reading = sys.modules[module].read(text)
    return reading


def _use_program(run: Run, given: list[Word]) -> list[Word]:
    """Describe the program, which is `given` by option or is the first operand. Returns the other operands."""
    command = run.command
    operands = command.operands
    if not command.has_effect(REPLACES_OPERAND):
        given, operands = operands[:1], operands[1:]
    text = "\n".join(sketches_of(given))
    if any(map(is_unbounded, given)):
        run.part.object(Code.UNKNOWN_SCRIPT)
        text = fill(text, "")  # What is known of it may still name a file.
    reading = _read(command.key, text)
    if reading.doubt:
        run.part.object(Code.SCRIPT, f"{command.key} program {reading.doubt}")
    _use_files(run, reading)
    for shell_text in reading.commands:
        run.part.needs_exact_rule = True
        run.script(shell_text)
    return operands


def _use_files(run: Run, reading: Reading) -> None:
    for name in reading.reads:
        run.file(READ, name)
    for name in reading.writes:
        run.file(WRITE, name)


def _sed(run: Run) -> None:
    command = run.command
    after = _after_bare_i(run)
    suffixes = _backup_suffixes(run, after) if command.has("-i") else None
    as_bsd = command if after is None else Command([*command.argv[:after], *command.argv[after + 1 :]])
    if as_bsd.operands and any(REPLACES_OPERAND in option.effects for option, _ in as_bsd.late):
        run.part.object(Code.OPTION, "-e")  # It comes after an operand, which to BSD is then the script.
    for name in _use_program(run, command.values("-e")):
        if suffixes is not None:
            _edit_in_place(run, name, suffixes)
        elif (name != "-" or run.kind(name)) and (file := run.file(READ, name)):
            file.meets_edit_rules = not _only_prints_lines(command)


def _edit_in_place(run: Run, name: Word, suffixes: list[str]) -> None:
    file = run.line.file(run.part, WRITE, name, run.cwd, replaces=True)
    originals = [sketch_of(name)]
    if file and run.command.has("--follow-symlinks"):
        originals.append(file.path)
    for original in originals:
        for suffix in filter(None, suffixes):
            run.file(WRITE, suffix.replace("*", original) if "*" in suffix else original + suffix)


def _after_bare_i(run: Run) -> int | None:
    """The position of an operand right after `-i`. BSD takes it for the backups' suffix: `sed -i '' ...`."""
    texts, first = run.part.sketch, sketches_of(run.command.operands[:1])
    places = (n + 1 for n, text in enumerate(texts[:-1]) if re.fullmatch("-[anEHrsuz]*[iI]", text))
    return next((place for place in places if [texts[place]] == first), None)


def _backup_suffixes(run: Run, after: int | None) -> list[str]:
    """The values of `-i` to GNU and to BSD. A word that can only be meant as a suffix is taken off the operands."""
    command = run.command
    operands, has_scripts = command.operands, command.has("-e")
    suffixes = [run.bounded_text(word) for word in command.values("-i")]
    if after is None:
        return suffixes
    word = run.part.sketch[after]
    if not word or (word.startswith(".") and not has_scripts):
        suffixes.append(run.bounded_text(operands.pop(0)))
        if not word and not has_scripts and operands and run.kind(operands[0]):
            run.file(WRITE, operands[0])  # To GNU the empty word is the script, and this is a file.
    elif has_scripts:
        _backups_on_bsd(run, word, operands[1:])
    elif len(operands) > 2:
        reading = _read("sed", sketch_of(operands[1]))  # To BSD the first file is the script.
        _use_files(run, reading)
        if not reading.doubt:
            _backups_on_bsd(run, word, operands[2:])
    return suffixes


def _backups_on_bsd(run: Run, suffix: str, names: list[Word]) -> None:
    """With a script such as `s/a/b/` for a suffix, the backup's folder is not there, and nothing is written."""
    for backup in (name + suffix for name in sketches_of(names)):
        if "/" not in suffix or run.kind(backup.rpartition("/")[0]):
            run.file(WRITE, backup)


def _only_prints_lines(command: Command) -> bool:
    """`sed -n 1,5p` is the one form whose files Claude Code does not hold to `Edit` rules."""
    if not command.has("-n") or command.has("-e") or is_unbounded(command.operands[0]):
        return False
    return bool(re.fullmatch(_PRINTS_LINES, fill(sketch_of(command.operands[0]), "1")))


def _awk(run: Run) -> None:
    access = WRITE if "inplace" in run.command.values("-i") else READ
    for name in _use_program(run, run.command.values("-e")):
        if not re.match(r"[A-Za-z_][A-Za-z_0-9]*=", sketch_of(name)):  # `name=value` sets a variable.
            run.use(access, name)
            if sketch_of(name).startswith("/inet"):
                run.part.object(Code.SOCKET, name)
    if run.part.has_objection(Code.SCRIPT, Code.UNKNOWN_SCRIPT):
        run.part.needs_exact_rule = True


def _jq(run: Run) -> None:
    """With `-f` the first operand is the program's file. After `--args`, operands are text."""
    if run.command.has("-f"):
        run.part.object(Code.OPTION, "-f")
    takes_text = run.command.has("--args", "--jsonargs")
    for name in _use_program(run, []):
        if not takes_text or run.kind(name) or "/" in sketch_of(name) or is_unbounded(name):
            run.use(READ, name)


def _yq(run: Run) -> None:
    """The expression may be left out, so a lone operand may be a file."""
    operands = run.command.operands
    if operands and operands[0] in ("e", "eval", "ea", "eval-all"):
        operands = operands[1:]
    is_lone = len(operands) == 1 and run.part.feed is None
    run.operands(operands if is_lone or run.command.has("--from-file") else operands[1:])


def _plain_yq(part: Part, project: Project) -> None:
    for word in part.sketch[1:]:
        if word != "eval" and re.search(_YQ_REACHING_FURTHER, word):  # By itself, `eval` is a subcommand.
            raise Unsure(f"the expression {word} may read the environment or other files")


PROGRAMS = [
    Program(
        "sed,gsed",
        kind=READ_ONLY,
        probably_prints=substituted,
        edits_in_place=True,
        is_file_utility=True,
        has_unsafe_arguments=True,
        handler=_sed,
        options=[
            Flag("""-n,--quiet,--silent -E,-r,--regexp-extended -s,--separate -z,--null-data -u,--unbuffered --posix
                --follow-symlinks --sandbox -a -H"""),
            OptionalValue("-i,-I,--in-place"),
            Value("-e,--expression", effects=[REPLACES_OPERAND]),
            Value("-f,--file", READ, effects=[REPLACES_OPERAND], unsafe=True),
        ],
        examples=[
            Asks("sed 'w made' -e p"),
            Denied("sed s/a/b/ notes.txt", by="Edit(notes.txt)"),
            LeftAlone("sed -n '1,5p;9p' notes.txt", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "awk,gawk,mawk,nawk",
        kind=READ_ONLY,
        probably_prints=printed_field,
        is_file_utility=True,
        options_come_first=True,
        handler=_awk,
        options=[
            Value("-F -v"),
            Value("--field-separator --assign -i,--include -l,--load -W", unsafe=True),
            Value("-e,--source", effects=[REPLACES_OPERAND], unsafe=True),
            Value("-f,--file,-E,--exec", READ, effects=[REPLACES_OPERAND], unsafe=True),
        ],
        examples=[
            Asks("awk 'BEGIN { system(\"make\") }' -e 1"),
            Asks("awk --field-separator 'BEGIN { system(\"make\") }' 1"),
        ],
    ),
    Program(
        "jq",
        kind=READ_ONLY,
        is_file_utility=True,
        handler=_jq,
        has_short_help=True,
        options=[
            Flag("""-r,--raw-output -j,--join-output -c,--compact-output -s,--slurp -R,--raw-input -n,--null-input
                -e,--exit-status -S,--sort-keys -C,--color-output -M,--monochrome-output -a,--ascii-output --tab
                --args --jsonargs --stream --seq --unbuffered --raw-output0 -V,--version"""),
            Value("--indent"),
            TwoValues("--arg --argjson"),
            Flag("-f,--from-file", effects=[REPLACES_OPERAND]),
            TwoValues("--slurpfile --rawfile --argfile", READ),
        ],
        examples=[
            NeedsNoRule("jq . *.json"),
            Asks("jq -f notes.txt package.json"),
            Denied("jq -f .env package.json", by="Read(.env)"),
        ],
    ),
    Program(
        "yq",
        action=Action.EDIT,
        check=_plain_yq,
        handler=_yq,
        options=[
            Flag("-r,--unwrapScalar -e,--exit-status -P,--prettyPrint -C,--colors -M,--no-colors -N,--no-doc -y -c"),
            Value("-o,--output-format -p,--input-format -I,--indent"),
            Flag("-i,--inplace,--in-place", effects=[WRITES_OPERANDS]),
            Value("--from-file", READ, action=Action.OTHER),
        ],
        operands=[READ],
        examples=[
            Cleared("yq -r '.jobs | keys' ci.yml"),
            NotCleared("yq 'strenv(TOKEN)' ci.yml"),
            Denied("yq .env", by="Read(.env)"),
            Denied("yq -i . notes.txt", by="Edit(notes.txt)"),
            LeftAlone("yq .env values.yaml", by="Read(.env)"),
        ],
    ),
]
