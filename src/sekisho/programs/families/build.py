"""Build tools, task runners and compilers."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.examples import Asks, Denied, LeftAlone
from sekisho.programs.model import (
    DIRECTORY,
    ENDS_OPTIONS,
    MAYBE_FILE,
    PRINTS_VERSION,
    SHELL_TEXT,
    Flag,
    Help,
    OptionalValue,
    Program,
    Value,
)
from sekisho.programs.values import task_name
from sekisho.syntax.words import word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run


def _gradle(run: Run) -> None:
    """`:lib:publish` is the task `publish` of one project."""
    run.operands()
    tasks = [text.rpartition(":")[2] for text in run.texts(run.command.operands) if ":" in text]
    run.command.operands += map(word_from, tasks)


PROGRAMS = [
    Program(
        "make,gmake",
        runs_project_scripts=True,
        help=Help.PROGRAM,
        options=[
            Flag("""-n,--dry-run,--just-print -s,--silent -k,--keep-going -B,--always-make -e -i -q -r -w
                --no-print-directory --version"""),
            Value("-I,--include-dir -o,--old-file -W,--what-if"),
            OptionalValue("-j,--jobs"),
            Value("-C,--directory", DIRECTORY),
            Value("-f,--file,--makefile", READ),
            Value("--eval", unsafe=True),
        ],
        operands=[task_name],
        examples=[Denied("make -f .env", by="Read(.env)"), LeftAlone("make -o deploy all", by="Bash(make deploy *)")],
    ),
    Program(
        "just",
        runs_project_scripts=True,
        options=[
            Flag("-l,--list -n,--dry-run"),
            Value("-s,--show"),
            Value("-f,--justfile", READ),
            Value("-d,--working-directory", DIRECTORY),
            Value("-c,--command", SHELL_TEXT, effects=[ENDS_OPTIONS]),
        ],
        operands=[task_name],
        examples=[Denied("just -c rm a", by="Bash(rm *)")],
    ),
    Program(
        "rake rails",
        runs_project_scripts=True,
        options=[Value("-T,--tasks -D,--describe -e,--environment"), Value("-f,--rakefile", READ)],
        operands=[task_name],
        examples=[Denied("rake -f .env", by="Read(.env)")],
    ),
    Program(
        "task invoke nox sbt xcodebuild",
        runs_project_scripts=True,
        operands=[task_name],
        examples=[Asks("task --help")],
    ),
    Program(
        "cmake",
        runs_project_scripts=True,
        options=[
            Value("-G -D -U -t,--target --config --preset"),
            OptionalValue("-j,--parallel"),
            Value("-S --build --install", MAYBE_FILE),
            Value("-B", WRITE),
            Value("-C -P", READ),
        ],
        examples=[Denied("cmake -B notes.txt", by="Edit(notes.txt)")],
    ),
    Program("ctest", runs_project_scripts=True, examples=[Asks("ctest --help")]),
    Program(
        "ninja",
        runs_project_scripts=True,
        options=[Flag("-n -v,--verbose"), Value("-j -k -l -d -t -w"), Value("-C", DIRECTORY), Value("-f", READ)],
        operands=[task_name],
        examples=[Denied("ninja -C src -f .env", by="Read(.env)")],
    ),
    Program(
        "meson",
        runs_project_scripts=True,
        options=[Flag("-v,--verbose"), Value("-D -j,--jobs"), Value("-C", DIRECTORY)],
        operands=[task_name],
        examples=[Denied("meson -C build install", by="Bash(meson install *)")],
    ),
    Program(
        "gradle,gradlew",
        runs_project_scripts=True,
        handler=_gradle,
        options=[
            Flag("-q,--quiet --no-daemon --offline"),
            Value("-x,--exclude-task -P -D --tests --task"),
            Value("-p,--project-dir", DIRECTORY),
        ],
        operands=[task_name],
        examples=[
            Denied("gradle :lib:publish", by="Bash(gradle publish *)"),
            LeftAlone("./gradlew build", by="Edit(build/**)"),
        ],
    ),
    Program(
        "mvn,mvnw",
        runs_project_scripts=True,
        options=[
            Flag("-am -q,--quiet -B,--batch-mode -o -U -X"),
            Value("-pl,--projects -P -D -T"),
            Value("-f,--file -s,--settings", READ),
        ],
        operands=[task_name],
        examples=[Denied("mvn -s .env test", by="Read(.env)")],
    ),
    Program(
        "vite next nuxt astro ng mkdocs jekyll hugo dbt",
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Denied("node_modules/.bin/vite build", by="Bash(vite build *)")],
    ),
    Program(
        "bazel,bazelisk",
        runs_project_scripts=True,
        takes_subcommand=True,
        options=[Value("--output_base"), Value("--bazelrc", READ)],
        examples=[Denied("bazelisk --output_base /tmp/out clean", by="Bash(bazel clean *)")],
    ),
    Program(
        "gcc g++ cc c++ clang clang++ javac",
        options=[
            Flag("--version"),
            Value("-I -D -L -l -x"),
            OptionalValue("""-a -b -c -d -e -f -g -h -i -m -n -p -q -r -s -t -u -v -w -z -A -B -C -E -F -H -M -O -P -S
                -U -W -X"""),
            Flag("-version", effects=[PRINTS_VERSION]),
            Value("-o -MF", WRITE),
        ],
        examples=[Denied("gcc -MMD -o notes.txt a.c", by="Edit(notes.txt)")],
    ),
    Program(
        "rustc",
        help=Help.NEVER,
        options=[Value("--edition -C -L -l"), Value("-o", WRITE)],
        examples=[Denied("rustc -o notes.txt a.rs", by="Edit(notes.txt)")],
    ),
    Program("nm objdump readelf size otool ldd", operands=[READ], examples=[Denied("nm .env", by="Read(.env)")]),
]
