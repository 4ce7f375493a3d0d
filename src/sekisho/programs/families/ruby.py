"""Ruby's package managers, task runners and checkers."""

from __future__ import annotations

import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.checks import has_sure_subcommand
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    HOST,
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
from sekisho.programs.tasks import TaskFile, Tasks
from sekisho.programs.values import task_name
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _test_database(part: Part, project: Project) -> Action | None:
    """Rebuilding the database of the tests is an everyday step, so it is asked about and not blocked."""
    is_database_task = any(word.startswith("db:") for word in part.sketch)
    return Action.MIGRATE if is_database_task and re.search(r"\bRAILS_ENV=test\b", part.source) else None


_TASKS = [
    Verbs(
        "**/db:drop*,db:reset*,db:purge*,db:truncate*,db:schema:load*,db:migrate:reset,db:seed:replant",
        hazard=Hazard.DESTROYS_DATABASE,
    ),
    Verbs("credentials:show,credentials:fetch,secrets:show", hazard=Hazard.PRINTS_SECRET),
    Verbs("**/release,release:rubygem_push", hazard=Hazard.PUBLISHES),
    Verbs("db:migrate:status,db:version/$", Action.INSPECT),
    Verbs("db:test:prepare/$", Action.TEST),
    Verbs("**/db:*", Action.MIGRATE),
]


def _rake_tasks(part: Part) -> Tasks:
    return Tasks(TaskFile.RAKEFILE, sketches_of(command_of(part).operands))


PROGRAMS = [
    Program(
        "bundle,bundler",
        verbs=[
            Verbs("install $ lock", Action.INSTALL),
            Verbs("update add remove", Action.ADD_PACKAGE),
            Verbs("list show info check platform version help", Action.INSPECT),
            Verbs("outdated", Action.READ_ELSEWHERE),
            Verbs("audit", Action.LINT),
        ],
        manifests="Gemfile* *.gemspec",
        help=Help.NEVER,
        options_carry_over=True,
        options=[Flag("--quiet --verbose --no-color --local --frozen"), Value("-j,--jobs --retry --path --without")],
        subcommands=[
            Subcommand(
                "exec,e,ex,exe",
                action=Action.START,
                runs_any_code=True,
                options=[Value("--gemfile", READ)],
                operands=[COMMAND],
            ),
            Subcommand("install,i update add remove", operands=[TEXT]),
            Subcommand("lock", options=[Value("--add-platform")], operands=[TEXT]),
            Subcommand(
                "list show info outdated", options=[Flag("--path --paths --name-only --strict")], operands=[TEXT]
            ),
        ],
        examples=[
            Denied("bundle exec rm a", by="Bash(rm *)"),
            Cleared("bundle install --jobs 4"),
            Cleared("bundle info rails --path"),
            NotCleared("bundle config"),
        ],
    ),
    Program(
        "gem",
        verbs=[
            Verbs("push yank", hazard=Hazard.PUBLISHES),
            Verbs("install uninstall update", Action.ADD_PACKAGE),
            Verbs("list info which contents dependency specification", Action.INSPECT),
            Verbs("search outdated", Action.READ_ELSEWHERE),
            Verbs("build", Action.BUILD),
        ],
        takes_prefixes=True,
        subcommands=[
            Subcommand(
                """install,i uninstall update push yank build list info signin which contents dependency specification
                search outdated""",
                options=[
                    Flag("-l,--local -a,--all -e,--exact"),
                    Value("-v,--version"),
                    Value("-s,--source,--host", HOST, action=Action.OTHER),
                ],
            ),
            Subcommand("owner", options=[Value("-a,--add -r,--remove", hazard=Hazard.GRANTS_ACCESS)]),
            Subcommand("exec", runs_any_code=True, options=[Value("-g,--gem -v,--version")], operands=[COMMAND]),
        ],
        examples=[Denied("gem pu app.gem", by="Bash(gem push *)"), Cleared("gem which rails")],
    ),
    Program(
        "rake",
        action=Action.RUN_TASK,
        verbs=_TASKS,
        tasks=_rake_tasks,
        refine=_test_database,
        manifests="Rakefile *.rake",
        fetches_unasked=True,
        runs_project_scripts=True,
        options=[
            OptionalValue("-T,--tasks -D,--describe -t,--trace"),
            Value("-e,--execute -E,--execute-continue -p,--execute-print", unsafe=True),
            Value("-f,--rakefile", READ),
        ],
        operands=[task_name],
        examples=[
            Denied("rake -f .env", by="Read(.env)"),
            NotCleared("rake -e 'puts 1'"),
            Blocked("rake test db:drop", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "rails",
        action=Action.RUN_TASK,
        check=has_sure_subcommand,
        verbs=[
            *_TASKS,
            Verbs("runner r console c dbconsole db destroy d new plugin app:* credentials:* encrypted:*", Action.OTHER),
            Verbs("test t test:*", Action.TEST),
            Verbs("server s", Action.SERVE),
            Verbs("generate g", Action.BUILD),
            Verbs("routes about stats notes zeitwerk:check", Action.LINT),
        ],
        refine=_test_database,
        manifests="Rakefile *.rake",
        fetches_unasked=True,
        runs_project_scripts=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[Value("-e,--environment -p,--port -n,--name -g,--grep -c,--controller")],
        operands=[task_name],
        examples=[
            Cleared("rails test test/models/user_test.rb:12"),
            Cleared("rails db:migrate:status"),
            NotCleared("rails runner 'User.count'"),
            NotCleared("rails --made-up console"),
            NotCleared("RAILS_ENV=test rails db:reset"),
            Blocked("rails credentials:show", Hazard.PRINTS_SECRET),
        ],
    ),
    Program("rspec cucumber parallel_rspec", help=Help.NEVER, action=Action.TEST, examples=[Cleared("rspec spec")]),
    Program(
        "rubocop standardrb erb_lint,erblint haml-lint",
        action=Action.LINT,
        help=Help.NEVER,
        options=[
            Value("--only -f,--format"),
            Flag("-a,--autocorrect -A,--autocorrect-all -x,--fix-layout --fix", effects=[WRITES_OPERANDS]),
            Value("-c,--config", READ),
        ],
        operands=[READ],
        examples=[Denied("rubocop -a notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "brakeman bundler-audit,bundle-audit reek srb steep",
        action=Action.LINT,
        help=Help.NEVER,
        options=[Value("-o,--output", WRITE)],
        examples=[Cleared("brakeman -q")],
    ),
    Program("yard rdoc tapioca", action=Action.BUILD, help=Help.NEVER, examples=[Cleared("yard doc")]),
]
