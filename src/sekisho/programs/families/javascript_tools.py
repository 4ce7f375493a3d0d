"""JavaScript's test runners, bundlers and frameworks, and the generators of static sites."""

from __future__ import annotations

from sekisho.effects.files import WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.checks import has_sure_subcommand
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    SHELL_TEXT,
    WRITES_OPERANDS,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.tasks import TaskFile, Tasks
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _named_scripts(part: Part) -> Tasks:
    return Tasks(TaskFile.PACKAGE_JSON, sketches_of(command_of(part).operands))


def _local_address(part: Part, project: Project) -> None:
    """These servers hand every file of a folder to the whole network, unless they are given an address."""
    addresses = command_of(part).all_values("--bind")
    if not addresses or not set(addresses) <= {"127.0.0.1", "localhost", "::1"}:
        raise Unsure("it serves the folder to other machines")


_FRAMEWORK_VERBS = [
    Verbs("deploy", hazard=Hazard.DEPLOYS),
    Verbs("add update upgrade install module/add automigrate", Action.ADD_PACKAGE),
    Verbs("build generate g prepare sync typegen export optimize clean clear analyze", Action.BUILD),
    Verbs("test test:* e2e", Action.TEST),
    Verbs("lint check typecheck info version routes", Action.LINT),
    Verbs("$ dev develop serve start preview watch", Action.SERVE),
]

PROGRAMS = [
    Program(
        "jest vitest mocha ava",
        help=Help.NEVER,
        action=Action.TEST,
        options=[Flag("-u,--updateSnapshot,--update", action=Action.FORMAT)],
        examples=[Cleared("jest --runInBand")],
    ),
    Program(
        "tsc vue-tsc",
        help=Help.NEVER,
        action=Action.BUILD,
        package="typescript",
        has_word_options=True,
        options=[Flag("--noEmit", action=Action.LINT)],
        examples=[Cleared("tsc --noEmit")],
    ),
    Program(
        "npm-run-all run-s run-p",
        help=Help.NEVER,
        action=Action.RUN_TASK,
        package="npm-run-all npm-run-all2",
        tasks=_named_scripts,
        examples=[Cleared("run-s lint test")],
    ),
    Program(
        "karma jasmine tap wdio stryker cucumber-js test-storybook tsd",
        help=Help.NEVER,
        action=Action.TEST,
        examples=[Cleared("jasmine")],
    ),
    Program(
        "c8 nyc",
        action=Action.START,
        runs_any_code=True,
        help=Help.NEVER,
        options=[
            Flag("-a,--all --check-coverage --100"),
            Value("-r,--reporter -n,--include -x,--exclude --lines --branches --functions"),
        ],
        operands=[COMMAND],
        subcommands=[Subcommand("report check-coverage merge", action=Action.TEST)],
        examples=[Denied("c8 -r text rm a", by="Bash(rm *)"), Cleared("nyc --reporter=text mocha")],
    ),
    Program(
        """tsup tsdown esbuild rollup rolldown webpack rspack unbuild swc babel terser postcss sass lessc tailwindcss
        typedoc""",
        help=Help.NEVER,
        action=Action.BUILD,
        options=[Value("--onSuccess,--on-success", SHELL_TEXT)],
        examples=[Cleared("rollup -c"), Denied("tsup --onSuccess 'rm a'", by="Bash(rm *)")],
    ),
    Program(
        "expo react-native",
        verbs=[
            Verbs("publish", hazard=Hazard.PUBLISHES),
            Verbs("install upgrade", Action.ADD_PACKAGE),
            Verbs("export bundle prebuild run:* run-* build-*", Action.BUILD),
            Verbs("start", Action.SERVE),
            Verbs("lint info", Action.LINT),
        ],
        runs_project_scripts=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("--tunnel", hazard=Hazard.OPENS_TUNNEL), Flag("--clean", action=Action.OTHER)],
        examples=[Cleared("expo export"), Blocked("expo start --tunnel", Hazard.OPENS_TUNNEL)],
    ),
    Program(
        "mkdocs jekyll hugo mdbook zola quarto",
        check=has_sure_subcommand,
        verbs=[
            Verbs("gh-deploy deploy publish", hazard=Hazard.PUBLISHES),
            Verbs("$ build b render clean new", Action.BUILD),
            Verbs("serve server s preview", Action.SERVE),
            Verbs("test check doctor list version", Action.LINT),
        ],
        runs_project_scripts=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[
            Flag("--minify --gc -q,--quiet -v,--verbose -D,--buildDrafts"),
            Value("--destination --site-dir", WRITE),
        ],
        examples=[
            Cleared("mkdocs build --strict"),
            Cleared("hugo --minify"),
            NotCleared("hugo mod get -u"),
            Blocked("mkdocs gh-deploy", Hazard.PUBLISHES),
        ],
    ),
    Program(
        "http-server http.server",
        action=Action.SERVE,
        check=_local_address,
        help=Help.NEVER,
        options=[Value("--bind,-b,-a -p,--port"), Value("-d,--directory", DIRECTORY)],
        examples=[Cleared("python3 -m http.server 8000 --bind 127.0.0.1"), NotCleared("python3 -m http.server")],
    ),
    Program(
        "knip depcheck madge depcruise publint attw size-limit type-coverage ts-prune jscpd syncpack",
        action=Action.LINT,
        help=Help.NEVER,
        options=[Flag("--fix", effects=[WRITES_OPERANDS]), Flag("--allow-remove-files", action=Action.OTHER)],
        examples=[Cleared("knip --reporter compact")],
    ),
    Program(
        "shadcn ncu,npm-check-updates",
        action=Action.ADD_PACKAGE,
        help=Help.NEVER,
        examples=[NotCleared("shadcn add button")],
    ),
    Program(
        """vite next nuxt,nuxi astro remix gatsby parcel rsbuild react-scripts vue-cli-service storybook docusaurus
        vitepress ember react-router""",
        check=has_sure_subcommand,
        verbs=_FRAMEWORK_VERBS,
        runs_project_scripts=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[Value("-p,--port -m,--mode -c,--config"), Flag("--tunnel", hazard=Hazard.OPENS_TUNNEL)],
        examples=[
            Denied("node_modules/.bin/vite build", by="Bash(vite build *)"),
            Cleared("next build"),
            NotCleared("astro add react"),
            Blocked("nuxt dev --tunnel", Hazard.OPENS_TUNNEL),
        ],
    ),
    Program(
        "ng",
        check=has_sure_subcommand,
        verbs=_FRAMEWORK_VERBS,
        package="@angular/cli",
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Cleared("ng test --watch=false")],
    ),
    Program(
        "nest",
        check=has_sure_subcommand,
        verbs=_FRAMEWORK_VERBS,
        package="@nestjs/cli",
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Cleared("nest build")],
    ),
    Program(
        "svelte-kit",
        check=has_sure_subcommand,
        verbs=_FRAMEWORK_VERBS,
        package="@sveltejs/kit",
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Cleared("svelte-kit sync")],
    ),
    Program(
        "playwright",
        help=Help.NEVER,
        verbs=[
            Verbs("test merge-reports", Action.TEST),
            Verbs("show-report show-trace", Action.SERVE),
            Verbs("install install-deps uninstall", Action.ADD_PACKAGE),
            Verbs("$", Action.INSPECT),
        ],
        package="@playwright/test",
        manifests="playwright.config.*",  # It can name a command that starts a server.
        fetches_unasked=True,
        takes_subcommand=True,
        options=[Flag("-V,--version")],
        examples=[Cleared("playwright test"), NotCleared("playwright install")],
    ),
    Program(
        "cypress",
        help=Help.NEVER,
        verbs=[
            Verbs("run verify", Action.TEST),
            Verbs("install", Action.ADD_PACKAGE),
            Verbs("version", Action.INSPECT),
        ],
        masking=[Masking(options="-k --key")],
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("--record", action=Action.OTHER)],
        examples=[Cleared("cypress run"), NotCleared("cypress run --record")],
    ),
    Program(
        "tsgo",
        action=Action.BUILD,
        package="@typescript/native-preview",
        help=Help.NEVER,
        has_word_options=True,
        options=[Flag("--noEmit", action=Action.LINT)],
        examples=[Cleared("tsgo --noEmit")],
    ),
]
