"""Python, its test runners and checkers, and the commands of its frameworks."""

from __future__ import annotations

import os

from sekisho.effects.files import READ, REMOVE, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.checks import console_is_routine, has_sure_subcommand
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    ENDS_OPTIONS,
    GIVES_CODE,
    MAYBE_FILE,
    PRINTS_VERSION,
    RUNS_NO_SCRIPT,
    Flag,
    Help,
    Language,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.starters import start_after_dashes
from sekisho.programs.tasks import TaskFile, Tasks
from sekisho.programs.values import task_name
from sekisho.syntax.words import sketch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run


def _python(run: Run) -> None:
    """`python -m pip` is `pip`, and `python manage.py` is `django-admin` with the project's settings."""
    command = run.command
    if modules := command.values("-m"):
        run.spawn([run.text(modules[0]).removesuffix(".__main__"), *command.operands])
    else:
        run.operands(roles=[MAYBE_FILE])
        if command.operands and os.path.basename(sketch_of(command.operands[0])) == "manage.py":
            run.spawn(["django-admin", *command.operands[1:]])


def _tox(run: Run) -> None:
    run.operands()
    if run.command.operands[:1] in (["exec"], ["e"]):
        start_after_dashes(run)


def _tox_environments(part: Part) -> Tasks:
    return Tasks(TaskFile.TOX, command_of(part).all_values("-e"))


def _plugins(part: Part, project: Project) -> None:
    for name in command_of(part).all_values("-p"):
        if not name.startswith("no:"):
            raise Unsure(f"it loads the plugin {name}, which the project may not declare")


PROGRAMS = [
    Program(
        "python,py,pypy",
        check=console_is_routine,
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
        tasks=_tox_environments,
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
        "unittest doctest nose2 behave mutmut",
        help=Help.NEVER,
        action=Action.TEST,
        examples=[Cleared("python3 -m unittest discover")],
    ),
    Program(
        """mypy pyright basedpyright ty pyrefly flake8 pylint pyflakes pycodestyle pydocstyle bandit yamllint vulture
        radon deptry interrogate lint-imports pipdeptree""",
        help=Help.NEVER,
        action=Action.LINT,
        options=[Flag("--install-types", action=Action.OTHER)],
        examples=[Cleared("mypy --strict src"), NotCleared("mypy --install-types")],
    ),
    Program(
        "py_compile compileall sphinx-build sphinx-apidoc pdoc cython cythonize pyinstaller stubgen",
        help=Help.NEVER,
        action=Action.BUILD,
        examples=[Cleared("python3 -m py_compile src/app.py")],
    ),
    Program(
        "venv virtualenv",
        help=Help.NEVER,
        action=Action.BUILD,
        options=[Flag("--clear", action=Action.OTHER)],
        operands=[WRITE],
        examples=[Cleared("python3 -m venv .venv")],
    ),
    Program(
        "nox",
        action=Action.RUN_TASK,
        manifests="noxfile.py",
        fetches_unasked=True,
        runs_project_scripts=True,
        options=[
            Value("-s,--session,--sessions,-e -t,--tags -p,--python -k"),
            Value("-f,--noxfile", READ, action=Action.OTHER),
        ],
        operands=[task_name],
        examples=[Cleared("nox -s tests"), NotCleared("nox -s release")],
    ),
    Program(
        "pip-audit",
        action=Action.LINT,
        help=Help.NEVER,
        options=[Flag("--fix", action=Action.ADD_PACKAGE), Value("-r,--requirement", READ)],
        examples=[Cleared("pip-audit"), NotCleared("pip-audit --fix")],
    ),
    Program(
        "django-admin,manage.py",
        action=Action.RUN_TASK,
        check=has_sure_subcommand,
        verbs=[
            Verbs("flush reset_db reset_schema migrate/*/zero", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("migrate loaddata createcachetable", Action.MIGRATE),
            # The first three run any code or query, and the next three print secrets or stored data.
            Verbs("shell* dbshell runscript diffsettings print_settings dumpdata", Action.OTHER),
            Verbs("createsuperuser changepassword sendtestemail clearsessions collectstatic", Action.OTHER),
            Verbs("test", Action.TEST),
            Verbs("check showmigrations sqlmigrate show_urls help version", Action.LINT),
            Verbs("makemigrations makemessages compilemessages startapp", Action.BUILD),
            Verbs("runserver", Action.SERVE),
        ],
        package="django",
        runs_project_scripts=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("--noinput,--no-input"), Value("--settings --database -v,--verbosity")],
        operands=[task_name],
        examples=[
            Cleared("python manage.py test app"),
            NotCleared("python manage.py shell -c 'print(1)'"),
            Blocked("python manage.py flush --noinput", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "flask",
        action=Action.RUN_TASK,
        check=has_sure_subcommand,
        verbs=[
            Verbs("db/current,history,heads,show routes", Action.LINT),
            Verbs("db", Action.MIGRATE),
            Verbs("shell", Action.OTHER),
            Verbs("run", Action.SERVE),
        ],
        runs_project_scripts=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("--debug"), Value("-A,--app -p,--port"), Value("-e,--env-file", READ)],
        operands=[task_name],
        examples=[Cleared("flask --app web routes"), NotCleared("flask db upgrade")],
    ),
    Program(
        "uvicorn gunicorn hypercorn daphne",
        action=Action.SERVE,
        help=Help.NEVER,
        options=[Value("--env-file", READ)],
        examples=[Cleared("uvicorn app:app --reload --port 8000")],
    ),
    Program(
        "celery",
        help=Help.NEVER,
        verbs=[Verbs("purge", hazard=Hazard.DESTROYS_DATABASE)],
        takes_subcommand=True,
        options_carry_over=True,
        options=[Value("-A,--app -b,--broker")],
        examples=[
            NotCleared("celery -A app call tasks.mail"),
            Blocked("celery -A app purge -f", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "dbt",
        verbs=[
            Verbs("run build seed snapshot run-operation clone retry", Action.MIGRATE),
            Verbs("parse ls list", Action.LINT),
        ],
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Cleared("dbt parse"), NotCleared("dbt run")],
    ),
]
