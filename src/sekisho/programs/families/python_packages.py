"""Python's package and project managers."""

from __future__ import annotations

import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    HOST,
    PRINTS_VERSION,
    TEXT,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.tasks import TaskFile, Tasks
from sekisho.programs.values import url_or_file
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _named_script(part: Part) -> Tasks | None:
    """After `run`, a script of the project's takes the place of a program of its name. Poetry has no such scripts."""
    command = command_of(part)
    if command.subcommands != ["run"] or command.root.key == "poetry":
        return None
    words = sketches_of(command.operands)
    return Tasks(TaskFile.PYPROJECT, words[:1], words[1:])


def _own_requirements(part: Part, project: Project) -> None:
    """`-e` may name only the project itself."""
    for word in command_of(part).all_values("--editable"):
        if word and not re.fullmatch(r"\.(?:/[\w/-]*)?(?:\[[\w,-]+\])?", word):
            raise Unsure(f"it installs {word}, which the project may not declare")


_MANIFESTS = "pyproject.toml uv.toml uv.lock poetry.toml poetry.lock pdm.toml pdm.lock setup.py setup.cfg Pipfile*"
_INDEX = [
    Value("-i,--index-url,--index,--default-index --extra-index-url", HOST),
    Value("-f,--find-links", url_or_file),
]
_UV = [
    *_INDEX,
    Flag("""-q,--quiet -v,--verbose --offline -n,--no-cache --no-config --no-progress --native-tls --frozen --locked
        --no-sync --all-extras --all-groups --dev --no-dev --all-packages --isolated --no-project --active
        -U,--upgrade --reinstall --refresh"""),
    Value("""--project -p,--python --cache-dir --color --extra --no-extra --group --no-group
        --only-group --package --index-strategy --resolution --prerelease --exclude-newer --link-mode
        --python-platform -P,--upgrade-package --reinstall-package --refresh-package"""),
    Value("-w,--with --with-editable --from", action=Action.OTHER),
    Value("--directory", DIRECTORY),
    Value("--config-file --with-requirements --env-file", READ),
    Value("--allow-insecure-host", HOST),
]
_PIP = [
    *_INDEX,
    Flag(
        """-U,--upgrade --no-deps --pre --no-index --force-reinstall --no-build-isolation --dry-run -y,--yes
        -o,--outdated -u,--uptodate -l,--local --all --not-required --exclude-editable --files --require-hashes
        --prefer-binary"""
    ),
    Flag("--user --break-system-packages --system", action=Action.OTHER),
    Value("-e,--editable --no-binary --only-binary --format --exclude --progress-bar"),
    Value("-r,--requirement,--requirements -c,--constraint", READ),
    Value("-t,--target --prefix --root -d,--dest", WRITE),
]
_PROJECT_MANAGER_COMMANDS = [
    Subcommand(
        "run",
        runs_any_code=True,
        options=[Value("--spec --python -e,--environment --manifest-path")],
        operands=[COMMAND],
    ),
    Subcommand(
        "install add remove uninstall update upgrade sync lock build publish show list",
        options=[
            Flag(
                """--no-root --sync --all-extras --all-groups -d,--dev --deploy --frozen --locked --no-update --tree
                --outdated"""
            ),
            Value("""-G,--group -E,--extras --with --without --only -r,--repository --source -u,--username
                -p,--password"""),
        ],
        operands=[TEXT],
    ),
]
_PROJECT_MANAGER_OPTIONS = [
    Flag("-q,--quiet -v,--verbose -n,--no-interaction --no-ansi"),
    Value("-P,--project"),
    Value("-C,--directory", DIRECTORY),
]

PROGRAMS = [
    Program(
        "pip",
        verbs=[
            Verbs("install", Action.INSTALL),
            Verbs("uninstall", Action.ADD_PACKAGE),
            Verbs("list show freeze check inspect debug help $ cache/dir,info,list", Action.INSPECT),
            Verbs("index/versions", Action.READ_ELSEWHERE),
        ],
        check=_own_requirements,
        manifests=_MANIFESTS + " *requirements*.txt *constraints*.txt",
        options_carry_over=True,
        has_versions=True,
        help=Help.SUBCOMMANDS,
        has_short_help=True,
        options=[
            Flag("""-q,--quiet -v,--verbose --no-cache-dir --isolated --no-input --no-color --require-virtualenv
                --disable-pip-version-check"""),
            Value("--cache-dir --python --retries --timeout --exists-action"),
            Flag("-V,--version", effects=[PRINTS_VERSION]),
            Value("--proxy", HOST),
            Value("--trusted-host", HOST, hazard=Hazard.DISARMS_CHECK),
            Value("--log", WRITE),
            Value("--cert --client-cert", READ),
        ],
        subcommands=[
            Subcommand(
                "install uninstall download wheel show check index config cache debug",
                options=_PIP,
                operands=[TEXT],
            ),
            Subcommand(
                "list freeze inspect", options=[*_PIP, Flag("--user -e,--editable --include-editable")], operands=[TEXT]
            ),
        ],
        examples=[
            Denied("pip install -r .env", by="Read(.env)"),
            Cleared("pip install -e ."),
            NotCleared("pip install requests"),
        ],
    ),
    Program(
        "uv",
        verbs=[
            Verbs("publish", hazard=Hazard.PUBLISHES),
            Verbs("auth/token", hazard=Hazard.PRINTS_SECRET),
            Verbs("sync lock pip/install", Action.INSTALL),
            Verbs("add remove pip/uninstall tool/install", Action.ADD_PACKAGE),
            Verbs("build venv init export pip/compile", Action.BUILD),
            Verbs("format", Action.FORMAT),
            Verbs("tree version/$ pip/list,show,freeze,check,tree,index $ help", Action.INSPECT),
            Verbs("python/list,find,dir python/pin/$ tool/list,dir cache/dir,size self/version", Action.INSPECT),
        ],
        check=_own_requirements,
        manifests=_MANIFESTS,
        fetches_unasked=True,
        options_carry_over=True,
        help=Help.SUBCOMMANDS,
        has_short_help=True,
        options=[*_UV, Flag("-V,--version", effects=[PRINTS_VERSION])],
        examples=[
            Denied("uv --cache-dir c tool install x", by="Bash(uv tool install *)"),
            Denied("uv run --with-editable . rm a", by="Bash(rm *)"),
            Cleared("uv run ruff check"),
            NotCleared("uv run --with x pytest"),
            Blocked("uv publish", Hazard.PUBLISHES),
        ],
        subcommands=[
            Subcommand(
                "run",
                action=Action.START,
                runs_any_code=True,
                options=[Flag("-m,--module -s,--script --exact --no-editable --no-env-file")],
                operands=[COMMAND],
            ),
            Subcommand(
                "sync lock add remove build init tree export version",
                options=[
                    Flag("""--check --dry-run --inexact --no-install-project --no-install-workspace --no-editable
                        --only-dev --no-default-groups --compile-bytecode --no-dedupe --invert --outdated --universal
                        --short"""),
                    Value("-d,--depth --prune"),
                    Value("-r,--requirements", READ),
                    Value("-o,--output-file", WRITE),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "venv,virtualenv", options=[Flag("--seed"), Flag("--clear", action=Action.OTHER)], operands=[WRITE]
            ),
            Subcommand(
                "publish", options=[Value("-t,--token -u,--username"), Value("--publish-url", HOST)], operands=[READ]
            ),
            Subcommand(
                "pip",
                subcommands=[
                    Subcommand("install uninstall list,ls show freeze check tree", options=_PIP, operands=[TEXT]),
                    Subcommand(
                        "sync compile", options=[Flag("--system"), Value("-o,--output-file", WRITE)], operands=[READ]
                    ),
                ],
            ),
            Subcommand(
                "tool",
                subcommands=[
                    Subcommand("run", runs_any_code=True, operands=[COMMAND]),
                    Subcommand(
                        "install uninstall upgrade,update list,ls",
                        options=[Flag("--force -e,--editable")],
                        operands=[TEXT],
                    ),
                ],
            ),
            Subcommand(
                "python cache self auth",
                takes_subcommand=True,
                options_carry_over=True,
                options=[Flag("--only-installed --all-versions")],
            ),
        ],
    ),
    Program(
        "uvx",
        action=Action.START_PACKAGE,
        runs_any_code=True,
        help=Help.NEVER,
        options=_UV,
        operands=[COMMAND],
        examples=[Denied("uvx --from tools rm a", by="Bash(rm *)")],
    ),
    Program(
        "poetry pipenv pdm hatch rye",
        verbs=[
            Verbs("publish", hazard=Hazard.PUBLISHES),
            Verbs("install sync lock", Action.INSTALL),
            Verbs("add remove uninstall update upgrade", Action.ADD_PACKAGE),
            Verbs("build", Action.BUILD),
            Verbs("test", Action.TEST),
            Verbs("fmt", Action.FORMAT),
            Verbs("show list check graph verify info version/$ env/info,list,show,find", Action.INSPECT),
            Verbs("run", Action.START),
        ],
        tasks=_named_script,
        manifests=_MANIFESTS + " hatch.toml",
        masking=[Masking(after="publish", options="-p -a")],
        options_carry_over=True,
        help=Help.NEVER,
        options=_PROJECT_MANAGER_OPTIONS,
        subcommands=_PROJECT_MANAGER_COMMANDS,
        examples=[Denied("poetry run rm a", by="Bash(rm *)")],
    ),
    Program(
        "pipx",
        verbs=[Verbs("list", Action.INSPECT), Verbs("install inject upgrade uninstall", Action.ADD_PACKAGE)],
        options_carry_over=True,
        options=_PROJECT_MANAGER_OPTIONS,
        subcommands=_PROJECT_MANAGER_COMMANDS,
        examples=[Denied("pipx run rm a", by="Bash(rm *)"), NotCleared("pipx run cowsay")],
    ),
    Program(
        "pip-compile",
        action=Action.BUILD,
        manifests=_MANIFESTS + " *.in",
        fetches_unasked=True,
        options=[*_INDEX, Value("-o,--output-file", WRITE)],
        operands=[READ],
        examples=[Cleared("pip-compile requirements.in")],
    ),
    Program(
        "pixi",
        verbs=[
            Verbs("upload", hazard=Hazard.PUBLISHES),
            Verbs("install lock", Action.INSTALL),
            Verbs("run", Action.START),
            Verbs("add remove update upgrade global", Action.ADD_PACKAGE),
            Verbs("list tree info task/list", Action.INSPECT),
        ],
        tasks=_named_script,
        manifests="pixi.toml pixi.lock pyproject.toml",
        fetches_unasked=True,
        options_carry_over=True,
        options=_PROJECT_MANAGER_OPTIONS,
        subcommands=_PROJECT_MANAGER_COMMANDS,
        examples=[Denied("pixi run rm a", by="Bash(rm *)")],
    ),
    Program(
        "twine",
        verbs=[Verbs("upload", hazard=Hazard.PUBLISHES), Verbs("check", Action.LINT)],
        masking=[Masking(options="-p")],
        subcommands=[
            Subcommand(
                "upload check",
                options=[Value("-r,--repository -u,--username -p,--password"), Value("--repository-url", HOST)],
                operands=[READ],
            )
        ],
        examples=[Denied("twine upload .env", by="Read(.env)")],
    ),
    Program(
        "conda mamba micromamba",
        verbs=[
            Verbs("list info env/list", Action.INSPECT),
            Verbs("install create update remove", Action.ADD_PACKAGE),
            Verbs("run", Action.START),
            Verbs("search", Action.READ_ELSEWHERE),
        ],
        options_carry_over=True,
        options=[Flag("-y,--yes -q,--quiet -v,--verbose --json"), Value("-n,--name -p,--prefix")],
        subcommands=[
            Subcommand(
                "run",
                runs_any_code=True,
                options=[Flag("--no-capture-output --live-stream"), Value("--cwd", DIRECTORY)],
                operands=[COMMAND],
            ),
            Subcommand(
                "install create update,upgrade remove,uninstall list clean",
                options=[Flag("--all"), Value("-c,--channel"), Value("-f,--file", READ)],
                operands=[TEXT],
            ),
            Subcommand("env", takes_subcommand=True),
        ],
        examples=[Denied("conda run -n base rm a", by="Bash(rm *)")],
    ),
    Program(
        "flit",
        help=Help.NEVER,
        verbs=[Verbs("publish", hazard=Hazard.PUBLISHES), Verbs("build", Action.BUILD)],
        takes_subcommand=True,
        examples=[Blocked("flit publish", Hazard.PUBLISHES)],
    ),
]
