"""Python, its package managers and its test runners."""

from __future__ import annotations

from sekisho.effects.files import READ, REMOVE, WRITE
from sekisho.programs.examples import Denied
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
from sekisho.programs.starters import start_after_dashes
from sekisho.programs.values import task_name, url_or_file

TYPE_CHECKING = False
if TYPE_CHECKING:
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


_INDEX = [
    Value("-i,--index-url,--index,--default-index --extra-index-url", HOST),
    Value("-f,--find-links", url_or_file),
]
_UV = [
    *_INDEX,
    Flag("""-q,--quiet -v,--verbose --offline -n,--no-cache --no-config --no-progress --native-tls --frozen --locked
        --no-sync --all-extras --all-groups --dev --no-dev --all-packages --isolated --no-project --active
        -U,--upgrade --reinstall --refresh"""),
    Value("""--project -p,--python --cache-dir --color -w,--with --with-editable --extra --no-extra --group --no-group
        --only-group --package --index-strategy --resolution --prerelease --exclude-newer --link-mode
        --python-platform -P,--upgrade-package --reinstall-package --refresh-package --from"""),
    Value("--directory", DIRECTORY),
    Value("--config-file --with-requirements --env-file", READ),
    Value("--allow-insecure-host", HOST),
]
_PIP = [
    *_INDEX,
    Flag("""-U,--upgrade --user --no-deps --pre --no-index --break-system-packages --system --force-reinstall
        --no-build-isolation --dry-run -y,--yes"""),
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
        options_carry_over=True,
        has_versions=True,
        help=Help.SUBCOMMANDS,
        options=[
            Flag("""-q,--quiet -v,--verbose --no-cache-dir --isolated --no-input --no-color --require-virtualenv
                --disable-pip-version-check"""),
            Value("--cache-dir --python --retries --timeout --exists-action"),
            Flag("-V,--version", effects=[PRINTS_VERSION]),
            Value("--proxy --trusted-host", HOST),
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
        examples=[Denied("pip install -r .env", by="Read(.env)")],
    ),
    Program(
        "uv",
        options_carry_over=True,
        help=Help.SUBCOMMANDS,
        options=[*_UV, Flag("-V,--version", effects=[PRINTS_VERSION])],
        examples=[
            Denied("uv --cache-dir c tool install x", by="Bash(uv tool install *)"),
            Denied("uv run --with-editable . rm a", by="Bash(rm *)"),
        ],
        subcommands=[
            Subcommand(
                "run",
                runs_any_code=True,
                options=[Flag("-m,--module -s,--script --exact --no-editable --no-env-file")],
                operands=[COMMAND],
            ),
            Subcommand(
                "sync lock add remove build init tree export version",
                options=[Value("-r,--requirements", READ), Value("-o,--output-file", WRITE)],
                operands=[TEXT],
            ),
            Subcommand("venv,virtualenv", options=[Flag("--seed --clear")], operands=[WRITE]),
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
        runs_project_scripts=True,
        handler=_tox,
        options=[Value("-e"), Value("-c", READ)],
        operands=[task_name],
        examples=[Denied("tox exec -- rm a", by="Bash(rm *)")],
    ),
    Program(
        "json.tool",
        help=Help.NEVER,
        options=[Flag("--sort-keys --json-lines --compact"), Value("--indent")],
        operands=[READ, WRITE],
        examples=[Denied("python -m json.tool .env", by="Read(.env)")],
    ),
    Program(
        "pytest,py.test",
        help=Help.NEVER,
        options=[
            Flag("-x -q -v -s -l"),
            Value("-k -m -p -n -W -o -r --tb --maxfail"),
            Value("-c", READ),
            Value("--junitxml,--junit-xml", WRITE),
            Value("--basetemp", REMOVE),
        ],
        examples=[Denied("pytest --basetemp notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "coverage",
        help=Help.NEVER,
        subcommands=[
            Subcommand(
                "run",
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
]
