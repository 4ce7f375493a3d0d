"""Compilers, build systems and checkers for C, C++ and their neighbours."""

from __future__ import annotations

import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.checks import has_sure_subcommand
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    DRY_RUN,
    ENDS_OPTIONS,
    MAYBE_FILE,
    PRINTS_VERSION,
    SHELL_TEXT,
    TEXT,
    WRITES_OPERANDS,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.values import task_name
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _builds_only(part: Part, project: Project) -> None:
    """A target is a task like any other, and those that CMake adds for installing write outside the project."""
    command = command_of(part)
    for word in [*command.all_values("--target"), *sketches_of(command.operands)]:
        if re.fullmatch(r"(?i)(?:un)?install(?:/\w+)?", word):
            raise Unsure("it installs outside the project")


def _plain_compilation(part: Part, project: Project) -> None:
    """A compiler has many ways to start another program, or to take options from a file."""
    for word in part.sketch[1:]:
        if re.match(r"@|-(?:B|J|X(?!lint)|W[alp],(?!-rpath)|fplugin|specs|wrapper|processor)", word):
            raise Unsure(f"{word} can make the compiler start another program")


PROGRAMS = [
    Program(
        "gcc g++ cc c++ clang clang++ gfortran nvcc emcc em++ javac",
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
        "cmake",
        action=Action.BUILD,
        check=_builds_only,
        manifests="CMakeLists.txt CMake*Presets.json *.cmake",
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
        examples=[
            Denied("cmake -B notes.txt", by="Edit(notes.txt)"),
            Cleared("cmake --build build -j 8"),
            NotCleared("cmake --build build --target install"),
        ],
    ),
    Program(
        "ctest",
        action=Action.TEST,
        runs_project_scripts=True,
        options=[
            Value("-R,--tests-regex -E,--exclude-regex -L -C,--build-config --preset --timeout"),
            Value("--test-dir", MAYBE_FILE),
            # These run a script, or send the results to a dashboard.
            Value("-S,--script -SP -D,--dashboard -T,--test-action -M,--test-model", action=Action.OTHER),
            Value("--test-command", SHELL_TEXT, effects=[ENDS_OPTIONS]),
        ],
        examples=[Asks("ctest --help"), Cleared("ctest --test-dir build -R Parser"), NotCleared("ctest -D Nightly")],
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
        check=has_sure_subcommand,
        verbs=[Verbs("install devenv wrap subprojects", Action.OTHER)],
        manifests="meson.build meson.options *.wrap",
        fetches_unasked=True,
        runs_project_scripts=True,
        options=[Flag("-v,--verbose"), Value("-D -j,--jobs"), Value("-C", DIRECTORY), Value("--wrapper", SHELL_TEXT)],
        operands=[task_name],
        examples=[Denied("meson -C build install", by="Bash(meson install *)"), NotCleared("meson devenv make")],
    ),
    Program(
        "scons",
        action=Action.RUN_TASK,
        runs_project_scripts=True,
        options=[Value("-j,--jobs"), Value("-C,--directory", DIRECTORY), Value("-f,--file", READ, action=Action.OTHER)],
        operands=[task_name],
        examples=[Cleared("scons -j4 test")],
    ),
    Program(
        "autoreconf autoconf automake aclocal autoheader libtoolize qmake cpack bison flex nasm doxygen",
        action=Action.BUILD,
        help=Help.NEVER,
        options=[Value("-o,--output", WRITE)],
        examples=[Cleared("autoreconf -fi")],
    ),
    Program(
        "protoc flatc",
        action=Action.BUILD,
        options=[Value("-I,--proto_path", MAYBE_FILE), Value("-o", WRITE), Value("--plugin", action=Action.OTHER)],
        examples=[Cleared("protoc --go_out=. api.proto"), NotCleared("protoc --plugin=./x api.proto")],
    ),
    Program(
        "conan vcpkg",
        verbs=[
            Verbs("upload", hazard=Hazard.PUBLISHES),
            Verbs("build create", Action.BUILD),
            Verbs("list version profile/list,show", Action.INSPECT),
        ],
        manifests="conanfile.* vcpkg*.json",
        fetches_unasked=True,
        help=Help.NEVER,
        subcommands=[
            Subcommand(
                "install",
                action=Action.INSTALL,
                options=[Value("-b,--build -s,--settings --triplet"), Value("-of,--output-folder", WRITE)],
            )
        ],
        examples=[
            Cleared("vcpkg install"),
            NotCleared("vcpkg install zlib"),
            Blocked("conan upload a", Hazard.PUBLISHES),
        ],
    ),
    Program(
        "clang-tidy run-clang-tidy cppcheck cpplint include-what-you-use",
        action=Action.LINT,
        help=Help.NEVER,
        has_word_options=True,
        options=[
            Flag("-fix -fix-errors", effects=[WRITES_OPERANDS]),
            Value("-load --addon -clang-tidy-binary", MAYBE_FILE, action=Action.OTHER),
        ],
        examples=[Cleared("clang-tidy -p build src/a.cpp"), NotCleared("clang-tidy --load a.so src/a.cpp")],
    ),
    Program(
        "gcov lcov genhtml gcovr llvm-cov llvm-profdata",
        action=Action.TEST,
        help=Help.NEVER,
        options=[
            Value("-o,--output,--output-file,--output-directory", WRITE),
            Value("--gcov-tool,--gcov-executable", SHELL_TEXT),
        ],
        examples=[Cleared("gcovr -r . --html -o coverage.html")],
    ),
    Program(
        "nm objdump readelf size otool ldd addr2line c++filt",
        action=Action.INSPECT,
        takes_any_option=True,
        options=[Value("--plugin", action=Action.OTHER)],
        operands=[READ],
        examples=[Denied("nm .env", by="Read(.env)")],
    ),
    Program(
        "pkg-config,pkgconf llvm-config",
        action=Action.INSPECT,
        options=[
            Flag("--cflags --cxxflags --libs --ldflags --static --modversion --exists --list-all --prefix --version"),
            Value("--variable --atleast-version"),
        ],
        operands=[TEXT],
        examples=[Cleared("pkg-config --cflags --libs zlib")],
    ),
    Program(
        "ccache sccache bear",
        action=Action.START,
        runs_any_code=True,
        options=[Flag("-s,--show-stats", action=Action.INSPECT)],
        operands=[COMMAND],
        examples=[Denied("bear -- rm a", by="Bash(rm *)"), Cleared("ccache gcc -c a.c")],
    ),
    Program(
        "zig",
        verbs=[
            Verbs("test build/test", Action.TEST),
            Verbs("build-exe build-lib build-obj", Action.BUILD),
            Verbs("build", Action.RUN_TASK),
            Verbs("run", Action.RUN),
            Verbs("fmt", Action.FORMAT),
            Verbs("version env targets ast-check", Action.LINT),
        ],
        manifests="build.zig*",
        fetches_unasked=True,
        help=Help.NEVER,
        takes_subcommand=True,
        options_carry_over=True,
        options=[Value("-D --summary"), Value("-p,--prefix", WRITE), Flag("--check", effects=[DRY_RUN])],
        examples=[Cleared("zig build test --summary all"), NotCleared("zig fetch --save https://a.example/a.tar.gz")],
    ),
]
