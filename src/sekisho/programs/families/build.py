"""Build tools, task runners and compilers."""

from __future__ import annotations

import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.examples import Asks, Cleared, Denied, LeftAlone, NotCleared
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
from sekisho.programs.outputs import command_of
from sekisho.programs.tasks import TaskFile, Tasks
from sekisho.programs.values import task_name
from sekisho.syntax.words import sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run


def _gradle(run: Run) -> None:
    """`:lib:publish` is the task `publish` of one project."""
    run.operands()
    tasks = [text.rpartition(":")[2] for text in run.texts(run.command.operands) if ":" in text]
    run.command.operands += map(word_from, tasks)


def _make_targets(part: Part) -> Tasks:
    command = command_of(part)
    names = [word for word in sketches_of(command.operands) if not (word.isdigit() and command.has("--jobs"))]
    return Tasks(TaskFile.MAKEFILE, names)


def _just_recipes(part: Part) -> Tasks:
    return Tasks(TaskFile.JUSTFILE, sketches_of(command_of(part).operands))


def _taskfile_tasks(part: Part) -> Tasks:
    return Tasks(TaskFile.TASKFILE, sketches_of(command_of(part).operands))


def _builds_only(part: Part, project: Project) -> None:
    if "install" in [*command_of(part).all_values("--target"), *command_of(part).operands]:
        raise Unsure("it installs outside the project")


def _plain_compilation(part: Part, project: Project) -> None:
    """A compiler has many ways to start another program, or to take options from a file."""
    for word in part.sketch[1:]:
        if re.match(r"@|-(?:B|J|X(?!lint)|W[alp],(?!-rpath)|fplugin|specs|wrapper|processor)", word):
            raise Unsure(f"{word} can make the compiler start another program")


_CMAKE_FILES = "CMakeLists.txt CMake*Presets.json *.cmake"
_MIGRATING = [
    Verbs("db:drop* db:reset* db:purge* db:truncate* db:schema:load", hazard=Hazard.DESTROYS_DATABASE),
    Verbs("db:*", Action.MIGRATE),
]


PROGRAMS = [
    Program(
        "make,gmake",
        has_short_help=True,
        action=Action.RUN_TASK,
        tasks=_make_targets,
        runs_project_scripts=True,
        help=Help.PROGRAM,
        options=[
            Flag("""-n,--dry-run,--just-print -s,--silent -k,--keep-going -B,--always-make -e -i -q -r -w
                --no-print-directory --version"""),
            Value("-I,--include-dir -o,--old-file -W,--what-if"),
            OptionalValue("-j,--jobs"),
            Value("-C,--directory", DIRECTORY),
            Value("-f,--file,--makefile", READ, action=Action.OTHER),
            Value("--eval", unsafe=True),
        ],
        operands=[task_name],
        examples=[
            Denied("make -f .env", by="Read(.env)"),
            LeftAlone("make -o deploy all", by="Bash(make deploy *)"),
            Cleared("make -j4 test"),
            NotCleared("make deploy"),
        ],
    ),
    Program(
        "just",
        action=Action.RUN_TASK,
        tasks=_just_recipes,
        runs_project_scripts=True,
        options=[
            Flag("-n,--dry-run"),
            Flag("-l,--list", action=Action.INSPECT),
            Value("-s,--show"),
            Value("-f,--justfile", READ, action=Action.OTHER),
            Value("-d,--working-directory", DIRECTORY),
            Value("-c,--command", SHELL_TEXT, effects=[ENDS_OPTIONS]),
        ],
        operands=[task_name],
        examples=[Denied("just -c rm a", by="Bash(rm *)")],
    ),
    Program(
        "rake rails",
        action=Action.RUN_TASK,
        verbs=[*_MIGRATING, Verbs("runner r console c dbconsole db", Action.OTHER)],
        manifests="Rakefile *.rake",
        fetches_unasked=True,
        runs_project_scripts=True,
        options=[Value("-T,--tasks -D,--describe -e,--environment"), Value("-f,--rakefile", READ)],
        operands=[task_name],
        examples=[Denied("rake -f .env", by="Read(.env)")],
    ),
    Program(
        "invoke nox sbt",
        action=Action.RUN_TASK,
        manifests="noxfile.py *.sbt",
        fetches_unasked=True,
        runs_project_scripts=True,
        operands=[task_name],
        examples=[Asks("invoke --help")],
    ),
    Program(
        "cmake",
        action=Action.BUILD,
        check=_builds_only,
        manifests=_CMAKE_FILES,
        fetches_unasked=True,
        runs_project_scripts=True,
        options=[
            Value("-G -D -U -t,--target --config --preset"),
            OptionalValue("-j,--parallel"),
            Value("-S --build", MAYBE_FILE),
            Value("--install -E", MAYBE_FILE, action=Action.OTHER),
            Value("-B", WRITE),
            Value("-C -P", READ, action=Action.OTHER),
        ],
        examples=[Denied("cmake -B notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "ctest",
        action=Action.TEST,
        runs_project_scripts=True,
        examples=[Asks("ctest --help")],
        options=[Value("-S -D -T -M", action=Action.OTHER)],
    ),
    Program(
        "ninja",
        action=Action.RUN_TASK,
        runs_project_scripts=True,
        options=[
            Flag("-n -v,--verbose"),
            Value("-j -k -l -d -w"),
            Value("-t", action=Action.OTHER),
            Value("-C", DIRECTORY),
            Value("-f", READ),
        ],
        operands=[task_name],
        examples=[Denied("ninja -C src -f .env", by="Read(.env)")],
    ),
    Program(
        "meson",
        action=Action.RUN_TASK,
        manifests="meson.build meson.options *.wrap",
        fetches_unasked=True,
        runs_project_scripts=True,
        options=[Flag("-v,--verbose"), Value("-D -j,--jobs"), Value("-C", DIRECTORY)],
        operands=[task_name],
        examples=[Denied("meson -C build install", by="Bash(meson install *)")],
    ),
    Program(
        "gradle,gradlew",
        action=Action.RUN_TASK,
        verbs=[Verbs("**/publish*", hazard=Hazard.PUBLISHES)],
        manifests="*.gradle *.gradle.kts gradle*.properties *.versions.toml",
        fetches_unasked=True,
        runs_project_scripts=True,
        handler=_gradle,
        options=[
            Flag("-q,--quiet --no-daemon --offline"),
            Value("-x,--exclude-task -P -D --tests --task"),
            Value("-p,--project-dir", DIRECTORY),
            Flag("--scan", action=Action.OTHER),
            Value("-I,--init-script", action=Action.OTHER),
        ],
        operands=[task_name],
        examples=[
            Denied("gradle :lib:publish", by="Bash(gradle publish *)"),
            LeftAlone("./gradlew build", by="Edit(build/**)"),
        ],
    ),
    Program(
        "mvn,mvnw",
        action=Action.RUN_TASK,
        verbs=[Verbs("**/deploy", hazard=Hazard.PUBLISHES), Verbs("**/*:*", Action.OTHER)],
        manifests="pom.xml extensions.xml",
        fetches_unasked=True,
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
        action=Action.RUN_TASK,
        verbs=[Verbs("gh-deploy", hazard=Hazard.PUBLISHES), Verbs("build", Action.BUILD)],
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Denied("node_modules/.bin/vite build", by="Bash(vite build *)")],
    ),
    Program(
        "bazel,bazelisk",
        verbs=[Verbs("build", Action.BUILD), Verbs("test coverage", Action.TEST)],
        manifests="WORKSPACE *.bazel *.bzl .bazel*",
        fetches_unasked=True,
        runs_project_scripts=True,
        takes_subcommand=True,
        options=[Value("--output_base"), Value("--bazelrc", READ)],
        examples=[Denied("bazelisk --output_base /tmp/out clean", by="Bash(bazel clean *)")],
    ),
    Program(
        "gcc g++ cc c++ clang clang++ javac",
        action=Action.BUILD,
        check=_plain_compilation,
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
        action=Action.BUILD,
        help=Help.NEVER,
        options=[Value("--edition -C -L -l"), Value("-o", WRITE)],
        examples=[Denied("rustc -o notes.txt a.rs", by="Edit(notes.txt)")],
    ),
    Program(
        "nm objdump readelf size otool ldd",
        action=Action.INSPECT,
        takes_any_option=True,
        operands=[READ],
        examples=[Denied("nm .env", by="Read(.env)")],
    ),
    Program(
        "task",
        action=Action.RUN_TASK,
        tasks=_taskfile_tasks,
        runs_project_scripts=True,
        operands=[task_name],
        examples=[Cleared("task test")],
    ),
    Program(
        "xcodebuild",
        action=Action.BUILD,
        verbs=[Verbs("**/test,test-without-building", Action.TEST), Verbs("**/install,archive", Action.OTHER)],
        runs_project_scripts=True,
        has_word_options=True,
        options=[
            Value("-scheme -configuration -destination -target -sdk"),
            Flag("-exportArchive -allowProvisioningUpdates", action=Action.OTHER),
        ],
        operands=[task_name],
        examples=[Cleared("xcodebuild -scheme App test")],
    ),
]
