"""Task runners, and the build tools of repositories with many projects."""

from __future__ import annotations

from sekisho.effects.files import READ
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.checks import changes_no_files_in_packages, has_sure_subcommand
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, LeftAlone, NotCleared
from sekisho.programs.model import (
    DIRECTORY,
    ENDS_OPTIONS,
    HOST,
    MAYBE_FILE,
    SHELL_TEXT,
    SHELL_WORDS,
    TEXT,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.name_hints import risky_word
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.tasks import TaskFile, Tasks
from sekisho.programs.values import task_name
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _make_targets(part: Part) -> Tasks:
    command = command_of(part)
    names = [word for word in sketches_of(command.operands) if not (word.isdigit() and command.has("--jobs"))]
    return Tasks(TaskFile.MAKEFILE, names)


def _just_recipes(part: Part) -> Tasks:
    return Tasks(TaskFile.JUSTFILE, sketches_of(command_of(part).operands))


def _taskfile_tasks(part: Part) -> Tasks:
    return Tasks(TaskFile.TASKFILE, sketches_of(command_of(part).operands))


def _poe_task(part: Part) -> Tasks:
    words = sketches_of(command_of(part).operands)
    return Tasks(TaskFile.PYPROJECT, words[:1], words[1:])


def _workspace_scripts(part: Part) -> Tasks | None:
    """`turbo build` is `turbo run build`."""
    command = command_of(part)
    if command.key not in ("turbo", "turbo run", "turbo watch", "lerna run"):
        return None
    names = sketches_of(command.operands[: command.ends_at] if command.ends_at >= 0 else command.operands)
    arguments = sketches_of(command.operands[len(names) :])
    return Tasks(TaskFile.PACKAGE_JSON, [name.rpartition("#")[2] for name in names], arguments, packages=["*"])


def _own_targets(part: Part, project: Project) -> None:
    for word in sketches_of(command_of(part).operands[:1]):
        if word.startswith("@"):
            raise Unsure(f"it runs {word}, which is another repository's")
        if hint := risky_word(word):
            raise Unsure(f"`{hint}` suggests more than routine work")


_IN_EACH_PACKAGE = Subcommand(
    "exec", action=Action.START, check=changes_no_files_in_packages, runs_any_code=True, operands=[SHELL_WORDS]
)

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
            Flag("-l,--list --summary --dump", action=Action.INSPECT),
            Value("-s,--show"),
            Value("-f,--justfile", READ, action=Action.OTHER),
            Value("-d,--working-directory", DIRECTORY),
            Value("-c,--command", SHELL_TEXT, effects=[ENDS_OPTIONS]),
        ],
        operands=[task_name],
        examples=[Denied("just -c rm a", by="Bash(rm *)")],
    ),
    Program(
        "task",
        action=Action.RUN_TASK,
        tasks=_taskfile_tasks,
        runs_project_scripts=True,
        options=[
            Flag("-l,--list -a,--list-all --summary", action=Action.INSPECT),
            Value("-d,--dir", DIRECTORY),
            Value("-t,--taskfile", READ, action=Action.OTHER),
            Flag("-g,--global", action=Action.OTHER),
        ],
        operands=[task_name],
        examples=[Cleared("task test"), NotCleared("task --global test")],
    ),
    Program(
        "invoke,inv doit mage xmake",
        action=Action.RUN_TASK,
        runs_project_scripts=True,
        operands=[task_name],
        examples=[Asks("invoke --help"), NotCleared("mage deploy")],
    ),
    Program(
        "poe",
        action=Action.RUN_TASK,
        tasks=_poe_task,
        runs_project_scripts=True,
        operands=[task_name],
        examples=[Cleared("poe test"), NotCleared("poe deploy")],
    ),
    Program(
        "turbo",
        action=Action.RUN_TASK,
        tasks=_workspace_scripts,
        runs_project_scripts=True,
        options_carry_over=True,
        masking=[Masking(options="--token")],
        options=[
            Flag("--force --affected --continue --parallel --only --no-cache --no-daemon"),
            Value("--scope -F,--filter --concurrency --output-logs --ui --log-order --env-mode --cache"),
            Value("--cwd", DIRECTORY),
            Value("--api --team --token", action=Action.OTHER),
        ],
        subcommands=[
            Subcommand("run watch", action=Action.RUN_TASK, runs_project_scripts=True),
            Subcommand("ls query info", action=Action.INSPECT),
            Subcommand("login logout link unlink generate,gen telemetry"),
        ],
        examples=[Denied("turbo -F web run deploy", by="Bash(turbo run deploy *)"), NotCleared("turbo link")],
    ),
    Program(
        "lerna",
        verbs=[Verbs("publish", hazard=Hazard.PUBLISHES), Verbs("list ls ll la changed diff info", Action.INSPECT)],
        tasks=_workspace_scripts,
        runs_project_scripts=True,
        options_carry_over=True,
        options=[
            Flag("--parallel --stream -a,--all --json"),
            Value("--scope --ignore --concurrency"),
            OptionalValue("--since"),
        ],
        subcommands=[
            Subcommand("run", action=Action.RUN_TASK, runs_project_scripts=True),
            _IN_EACH_PACKAGE,
        ],
        examples=[Denied("lerna exec -- rm a", by="Bash(rm *)"), NotCleared("lerna version patch")],
    ),
    Program(
        "nx",
        action=Action.RUN_TASK,
        check=has_sure_subcommand,
        verbs=[
            Verbs("publish release/$ release/publish", hazard=Hazard.PUBLISHES),
            Verbs("add init migrate import", Action.ADD_PACKAGE),
            Verbs("g,generate/*remove*,*:rm", Action.OTHER),
            Verbs("release connect* login logout view-logs record configure-ai-agents", Action.OTHER),
            Verbs("show report list graph format:check sync:check", Action.LINT),
            Verbs("format format:write", Action.FORMAT),
            Verbs("reset/$", Action.BUILD),
        ],
        manifests="project.json nx.json",
        fetches_unasked=True,
        runs_project_scripts=True,
        options_carry_over=True,
        options=[
            Value("-t,--target,--targets -p,--projects -c,--configuration --base --head --exclude"),
            Value("--command", SHELL_TEXT),
        ],
        subcommands=[_IN_EACH_PACKAGE],
        examples=[
            Cleared("nx run-many -t lint test"),
            NotCleared("nx run-many -t deploy"),
            NotCleared("nx add @nx/react"),
            Blocked("nx release", Hazard.PUBLISHES),
        ],
    ),
    Program(
        "moon",
        verbs=[
            Verbs("run r *:*", Action.RUN_TASK),
            Verbs("check ci", Action.TEST),
            Verbs("query project task", Action.LINT),
        ],
        manifests="moon.yml toolchain.yml .prototools",
        fetches_unasked=True,
        package="@moonrepo/cli",
        runs_project_scripts=True,
        operands=[task_name],
        takes_subcommand=True,
        examples=[Cleared("moon run web:test"), NotCleared("moon upgrade")],
    ),
    Program(
        "rush",
        verbs=[
            Verbs("publish", hazard=Hazard.PUBLISHES),
            Verbs("build rebuild", Action.BUILD),
            Verbs("test", Action.TEST),
            Verbs("check lint list", Action.LINT),
            Verbs("add remove", Action.ADD_PACKAGE),
        ],
        manifests="rush.json package.json .npmrc",
        runs_project_scripts=True,
        subcommands=[Subcommand("install update", action=Action.INSTALL)],
        examples=[Cleared("rush build --to web")],
    ),
    Program(
        "bazel,bazelisk buck2",
        verbs=[
            Verbs("build fetch clean", Action.BUILD),
            Verbs("test coverage", Action.TEST),
            Verbs("query cquery aquery uquery targets info version help mod/graph,deps,explain", Action.LINT),
        ],
        manifests="WORKSPACE BUILD BUCK *.bazel *.bzl .bazel* .buckconfig",
        fetches_unasked=True,
        runs_project_scripts=True,
        options_carry_over=True,
        options=[
            Value("--output_base --config -c --test_filter --test_output --output"),
            Value("--bazelrc", READ, action=Action.OTHER),
            Flag("--expunge --expunge_async", action=Action.OTHER),
            Value("--run_under --workspace_status_command", SHELL_TEXT),
            Value("--remote_cache --remote_executor --bes_backend --registry", HOST, action=Action.OTHER),
        ],
        subcommands=[
            Subcommand(
                "run",
                action=Action.RUN_TASK,
                check=_own_targets,
                runs_project_scripts=True,
                operands=[TEXT, MAYBE_FILE],
            )
        ],
        examples=[
            Denied("bazelisk --output_base /tmp/out clean", by="Bash(bazel clean *)"),
            Denied("bazel test --run_under 'rm a' //...", by="Bash(rm *)"),
            Cleared("bazel test //... --test_output=errors"),
            NotCleared("bazel run //app:push_image"),
        ],
    ),
    Program(
        "pants",
        verbs=[
            Verbs("**/publish", hazard=Hazard.PUBLISHES),
            Verbs("**/*deploy*,repl", Action.OTHER),
            Verbs("test", Action.TEST),
            Verbs("lint check list dependencies", Action.LINT),
            Verbs("fmt fix tailor", Action.FORMAT),
            Verbs("package", Action.BUILD),
        ],
        manifests="pants.toml BUILD *requirements*.txt",
        fetches_unasked=True,
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Cleared("pants test ::"), Blocked("pants package publish ::", Hazard.PUBLISHES)],
    ),
]
