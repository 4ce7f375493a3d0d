"""Python, its package managers and its test runners."""

from __future__ import annotations

import re

from sekisho.effects.files import READ, REMOVE, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    ENDS_OPTIONS,
    GIVES_CODE,
    HOST,
    MAYBE_FILE,
    PRINTS_VERSION,
    RUNS_NO_SCRIPT,
    TEXT,
    Flag,
    Help,
    Language,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.starters import start_after_dashes
from sekisho.programs.values import task_name, url_or_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run


def _python(run: Run) -> None:
    """`python -m pip` is `pip`."""
    command = run.command
    if modules := command.values("-m"):
        run.spawn([run.text(modules[0]).removesuffix(".__main__"), *command.operands])
    else:
        run.operands(roles=[MAYBE_FILE])


def _tox(run: Run) -> None:
    run.operands()
    if run.command.operands[:1] in (["exec"], ["e"]):
        start_after_dashes(run)


def _own_requirements(part: Part, project: Project) -> None:
    """`-e` may name only the project itself."""
    for word in command_of(part).all_values("--editable"):
        if word and not re.fullmatch(r"\.(?:/[\w/-]*)?(?:\[[\w,-]+\])?", word):
            raise Unsure(f"it installs {word}, which the project may not declare")


def _plugins(part: Part, project: Project) -> None:
    for name in command_of(part).all_values("-p"):
        if not name.startswith("no:"):
            raise Unsure(f"it loads the plugin {name}, which the project may not declare")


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
        "-U,--upgrade --no-deps --pre --no-index --force-reinstall --no-build-isolation --dry-run -y,--yes --outdated"
    ),
    Flag("--user --break-system-packages --system", action=Action.OTHER),
    Value("-e,--editable --no-binary --only-binary --format"),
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
            Value("""-G,--group -E,--extras --with --without --only -r,--repository --source -u,--username
                -p,--password""")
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
            Verbs("list show freeze check", Action.INSPECT),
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
                "install uninstall download wheel list show freeze check index config cache",
                options=_PIP,
                operands=[TEXT],
            )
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
            Verbs("sync lock pip/install", Action.INSTALL),
            Verbs("add remove pip/uninstall tool/install", Action.ADD_PACKAGE),
            Verbs("build venv", Action.BUILD),
            Verbs("tree version/$ pip/list,show,freeze,check,tree", Action.INSPECT),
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
                options=[Value("-r,--requirements", READ), Value("-o,--output-file", WRITE)],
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
            Subcommand("python cache self", takes_subcommand=True),
        ],
    ),
    Program(
        "uvx",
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
            Verbs("show list check", Action.INSPECT),
            Verbs("run", Action.START),
        ],
        manifests=_MANIFESTS,
        options_carry_over=True,
        help=Help.NEVER,
        options=_PROJECT_MANAGER_OPTIONS,
        subcommands=_PROJECT_MANAGER_COMMANDS,
        examples=[Denied("poetry run rm a", by="Bash(rm *)")],
    ),
    Program(
        "pipx pixi",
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
        verbs=[Verbs("list", Action.INSPECT), Verbs("install create update remove", Action.ADD_PACKAGE)],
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
        "python,py,pypy",
        has_short_help=True,
        action=Action.RUN,
        language=Language.PYTHON,
        runs_any_code=True,
        options_come_first=True,
        handler=_python,
        has_versions=True,
        options=[
            Flag("-b -B -d -E -i -I -O -q -s -S -u -v -x -P -R"),
            Value("-W -X --check-hash-based-pycs"),
            Flag("-V,--version", effects=[PRINTS_VERSION]),
            Value("-c", effects=[ENDS_OPTIONS, GIVES_CODE]),
            Value("-m", effects=[ENDS_OPTIONS, RUNS_NO_SCRIPT]),
        ],
        examples=[Denied("python3.12 -m pip --retries 2 install x", by="Bash(pip install *)")],
    ),
    Program(
        "tox",
        action=Action.RUN_TASK,
        verbs=[Verbs("exec e", Action.OTHER)],
        manifests="tox.ini tox.toml",
        fetches_unasked=True,
        runs_project_scripts=True,
        handler=_tox,
        options=[Value("-e"), Value("-c", READ)],
        operands=[task_name],
        examples=[Denied("tox exec -- rm a", by="Bash(rm *)")],
    ),
    Program(
        "json.tool",
        action=Action.INSPECT,
        help=Help.NEVER,
        options=[Flag("--sort-keys --json-lines --compact"), Value("--indent")],
        operands=[READ, WRITE],
        examples=[Denied("python -m json.tool .env", by="Read(.env)")],
    ),
    Program(
        "pytest,py.test",
        action=Action.TEST,
        check=_plugins,
        help=Help.NEVER,
        options=[
            Flag("-x -q -v -s -l"),
            Value("-k -m -p -n -W -o -r --tb --maxfail"),
            Value("-c", READ),
            Value("--junitxml,--junit-xml", WRITE),
            Value("--basetemp", REMOVE),
            Value("--pastebin", action=Action.OTHER),
            Flag("--pyargs", action=Action.OTHER),
            Flag("--snapshot-update", action=Action.FORMAT),
        ],
        examples=[
            Denied("pytest --basetemp notes.txt", by="Edit(notes.txt)"),
            Cleared("pytest -k 'a and b' --lf"),
            NotCleared("pytest --pastebin=all"),
        ],
    ),
    Program(
        "coverage",
        verbs=[Verbs("report html xml json lcov combine erase", Action.TEST)],
        help=Help.NEVER,
        subcommands=[
            Subcommand(
                "run",
                action=Action.RUN,
                runs_any_code=True,
                options_come_first=True,
                handler=_python,
                language=Language.PYTHON,
                options=[
                    Flag("--branch -a,--append -p"),
                    Value("--source"),
                    Value("-m", effects=[ENDS_OPTIONS, RUNS_NO_SCRIPT]),
                    Value("--rcfile", READ),
                ],
            )
        ],
        examples=[Denied("coverage run -m pytest", by="Bash(pytest *)")],
    ),
    Program(
        "unittest doctest", help=Help.NEVER, action=Action.TEST, examples=[Cleared("python3 -m unittest discover")]
    ),
    Program(
        "mypy pyright flake8 pylint pyflakes pycodestyle bandit yamllint",
        help=Help.NEVER,
        action=Action.LINT,
        options=[Flag("--install-types", action=Action.OTHER)],
        examples=[Cleared("mypy --strict src"), NotCleared("mypy --install-types")],
    ),
    Program(
        "py_compile compileall sphinx-build",
        help=Help.NEVER,
        action=Action.BUILD,
        examples=[Cleared("python3 -m py_compile src/app.py")],
    ),
    Program(
        "venv",
        help=Help.NEVER,
        action=Action.BUILD,
        options=[Flag("--clear", action=Action.OTHER)],
        operands=[WRITE],
        examples=[Cleared("python3 -m venv .venv")],
    ),
    Program(
        "flit",
        help=Help.NEVER,
        verbs=[Verbs("publish", hazard=Hazard.PUBLISHES), Verbs("build", Action.BUILD)],
        examples=[Blocked("flit publish", Hazard.PUBLISHES)],
    ),
]
