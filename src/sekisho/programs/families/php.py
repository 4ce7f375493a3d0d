"""PHP's package manager, the consoles of its frameworks, and its checkers."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.checks import has_sure_subcommand
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    DRY_RUN,
    MAYBE_FILE,
    TEXT,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.starters import start_same_program
from sekisho.programs.tasks import TaskFile, Tasks
from sekisho.programs.values import task_name
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.run import Run

_QUIET = Flag("-n,--no-interaction -q,--quiet -v,--verbose --no-ansi --ansi")


def _named_tool(run: Run) -> None:
    """`symfony composer install` runs `composer install`."""
    run.spawn(run.part.argv[run.command.starts_at :])


def _composer_scripts(part: Part) -> Tasks | None:
    command = command_of(part)
    if command.subcommands in ([], ["run-script"]):
        words = sketches_of(command.operands)
        return Tasks(TaskFile.COMPOSER, words[:1], words[1:])
    if command.subcommands in (["install"], ["dump-autoload"]) and not command.all_values("--no-scripts"):
        events = ["autoload-dump", "install-cmd"] if command.subcommands == ["install"] else ["autoload-dump"]
        return Tasks(TaskFile.COMPOSER, [f"{when}-{event}" for event in events for when in ("pre", "post")])
    return None


PROGRAMS = [
    Program(
        "composer",
        action=Action.RUN_TASK,  # A word that is none of its commands names a script.
        check=has_sure_subcommand,
        verbs=[
            Verbs("install dump-autoload", Action.INSTALL),
            Verbs("update require remove reinstall bump create-project global", Action.ADD_PACKAGE),
            Verbs(
                "show depends prohibits licenses status suggests check-platform-reqs about list help", Action.INSPECT
            ),
            Verbs("outdated audit search", Action.READ_ELSEWHERE),
            Verbs("validate", Action.LINT),
            Verbs("run-script", Action.RUN_TASK),
        ],
        tasks=_composer_scripts,
        manifests="composer.json composer.lock",
        options_carry_over=True,
        takes_prefixes=True,
        help=Help.NEVER,
        options=[_QUIET, Flag("--no-plugins --no-scripts"), Value("-d,--working-dir", DIRECTORY)],
        subcommands=[
            Subcommand(
                """install,i update,u,upgrade require,r remove,rm,uninstall reinstall show,info init bump create-project
                depends,why prohibits,why-not licenses status suggests check-platform-reqs about list help outdated
                audit search validate dump-autoload,dumpautoload config repository,repo self-update,selfupdate archive
                diagnose clear-cache,clearcache,cc browse,home""",
                options=[
                    Flag("""--dev --no-dev --prefer-dist --no-progress -o,--optimize-autoloader --ignore-platform-reqs
                        --dry-run -D,--direct -t,--tree --locked -l,--latest -a,--all --optimize
                        --classmap-authoritative --strict-psr"""),
                    Value("-f,--format"),
                ],
                operands=[TEXT],
            ),
            Subcommand("global", options_come_first=True, handler=start_same_program),
            Subcommand("run-script,run", runs_project_scripts=True, operands=[TEXT, MAYBE_FILE]),
            Subcommand("exec", action=Action.START, runs_any_code=True, operands=[COMMAND]),
        ],
        examples=[
            Denied("composer exec rm a", by="Bash(rm *)"),
            Denied("composer global require a/b", by="Bash(composer require *)"),
            Cleared("composer install --no-interaction --prefer-dist"),
            Cleared("composer test"),
            NotCleared("composer config --list"),
            NotCleared("composer self-update"),
        ],
    ),
    Program(
        "artisan",
        # A name may be cut short in each of its parts, as in `mi:f`.
        action=Action.RUN_TASK,
        check=has_sure_subcommand,
        verbs=[
            Verbs("mi*:f* mi*:re* db:w*", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("migrate:status", Action.INSPECT),
            Verbs("mi* db db:* model:prune", Action.MIGRATE),
            Verbs("ti* key:* env:* config:show queue:* schedule:run,schedule:work horizon* down up", Action.OTHER),
            Verbs("test dusk", Action.TEST),
            Verbs("serve", Action.SERVE),
            Verbs("make:* config:clear route:clear view:clear", Action.BUILD),
            Verbs("list about help route:list event:list schedule:list", Action.LINT),
        ],
        runs_project_scripts=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[_QUIET, Flag("--force --seed"), Value("--env --filter"), Flag("--pretend", effects=[DRY_RUN])],
        operands=[task_name],
        examples=[
            Cleared("php artisan test --filter UserTest"),
            NotCleared("php artisan tinker --execute 'User::count()'"),
            Blocked("php artisan migrate:fresh --seed", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "phpunit pest paratest behat codecept infection phpspec",
        action=Action.TEST,
        help=Help.NEVER,
        options=[Value("--filter --testsuite --group"), Value("--log-junit --coverage-html --coverage-clover", WRITE)],
        examples=[Cleared("phpunit --filter UserTest")],
    ),
    Program(
        "phpstan psalm phpcs phpmd parallel-lint deptrac",
        action=Action.LINT,
        help=Help.NEVER,
        options=[Flag("--alter", action=Action.FORMAT), OptionalValue("--shepherd", action=Action.OTHER)],
        examples=[Cleared("phpstan analyse src"), NotCleared("psalm --shepherd")],
    ),
    Program(
        "php-cs-fixer phpcbf pint rector",
        action=Action.FORMAT,
        verbs=[Verbs("self-update selfupdate", Action.ADD_PACKAGE), Verbs("check", Action.LINT)],
        help=Help.NEVER,
        options=[Flag("--dry-run --test", effects=[DRY_RUN]), Value("--config", READ)],
        operands=[WRITE],
        examples=[Cleared("pint --test"), Denied("php-cs-fixer fix notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "console",
        action=Action.RUN_TASK,
        check=has_sure_subcommand,
        # This is Symfony's `bin/console`, which takes `d:d:d` for `doctrine:database:drop`.
        verbs=[
            Verbs("d*:d*:d* d*:s*:d* d*:f*:l*", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("secrets:reveal secrets:decrypt*", hazard=Hazard.PRINTS_SECRET),
            Verbs("doctrine:schema:validate lint:* list about debug:router debug:autowiring debug:twig", Action.LINT),
            Verbs("make:* cache:clear cache:warmup asset-map:compile", Action.BUILD),
            Verbs("$ debug:* secrets:* messenger:* mailer:*", Action.OTHER),
            Verbs("d*:*", Action.MIGRATE),
        ],
        runs_project_scripts=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[_QUIET, Flag("--force"), Value("-e,--env")],
        operands=[task_name],
        examples=[
            Cleared("bin/console lint:twig templates"),
            NotCleared("bin/console dbal:run-sql 'select 1'"),
            Blocked("php bin/console doctrine:database:drop --force", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "symfony",
        verbs=[
            Verbs("deploy cloud:deploy cloud:push", hazard=Hazard.DEPLOYS),
            Verbs("serve server:start", Action.SERVE),
        ],
        help=Help.NEVER,
        subcommands=[
            Subcommand(
                "console composer php",
                action=Action.START,
                runs_any_code=True,
                options_come_first=True,
                handler=_named_tool,
            )
        ],
        examples=[Cleared("symfony console cache:clear"), Denied("symfony composer exec rm a", by="Bash(rm *)")],
    ),
]
