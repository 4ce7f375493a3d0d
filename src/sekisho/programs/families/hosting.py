"""The command lines of hosting platforms."""

from __future__ import annotations

from sekisho.effects.files import READ
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    MAYBE_FILE,
    SHELL_TEXT,
    SHELL_WORDS,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.queries import harm_in_queries
from sekisho.programs.secrets import Masking
from sekisho.programs.service_verbs import (
    DEPLOYING,
    HARMFUL,
    HELP,
    LONG_HELP,
    VERSION,
    only_shows,
)
from sekisho.programs.values import remote_shell_text
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _deploys_by_default(part: Part, project: Project) -> Hazard | None:
    """With no subcommand, vercel deploys. After one, `--prod` only picks the environment."""
    command = command_of(part)
    has_subcommand = command.path or any(word.isalpha() for word in sketches_of(command.operands))
    return Hazard.DEPLOYS if command.all_values("--prod") and not has_subcommand else None


def _remote_data(part: Part, project: Project) -> Action | Hazard | None:
    """With `--local`, wrangler works on its own copy of the data, in the project."""
    command = command_of(part)
    if command.has("--local") and not command.has("--remote"):
        return Action.OTHER
    return harm_in_queries(part, project) if command.has("--remote") else None


_OPTIONS = [
    HELP,
    VERSION,
    Flag("--json --prod"),
    Flag("--debug", action=Action.OTHER),
    Value("-e,--env -P,--project --profile --region -s,--stage --token"),
    Value("-c,--config", MAYBE_FILE),
    Value("--workdir,--cwd", DIRECTORY),
]

PROGRAMS = [
    Program(
        "fly,flyctl",
        check=only_shows,
        verbs=[
            Verbs("auth/token tokens/create redis/status", hazard=Hazard.PRINTS_SECRET),
            Verbs(
                """status logs version releases/$ auth/whoami platform checks/list image,scale/show config/validate
                apps,machine,machines,m,volumes,volume,vol,secrets,ips,certs,regions,orgs,postgres,pg,redis,services/list,ls
                machine,machines,m/status volumes,volume,vol,certs/show""",
                Action.READ_ELSEWHERE,
            ),
            Verbs("ssh scale machine,machines,m,apps/restart,stop,start,update,run", Action.CHANGE_ELSEWHERE),
            Verbs("launch", hazard=Hazard.DEPLOYS),
            *DEPLOYING,
        ],
        options_carry_over=True,
        help=Help.NEVER,
        options=[
            HELP,
            Flag("-y,--yes --verbose -j,--json -n,--no-tail --all"),
            Value("-a,--app -t,--access-token -r,--region -o,--org -i,--instance"),
            Value("-c,--config", READ),
        ],
        subcommands=[
            Subcommand(
                "ssh",
                subcommands=[
                    Subcommand(
                        "console",
                        runs_any_code=True,
                        options=[Flag("-s,--select"), Value("-u,--user"), Value("-C,--command", remote_shell_text)],
                    )
                ],
            )
        ],
        examples=[
            Denied("fly ssh console -C 'rm a'", by="Bash(rm *)"),
            Cleared("fly logs -a web --no-tail"),
            Blocked("fly volumes destroy v", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "heroku",
        check=only_shows,
        verbs=[
            Verbs(
                """auth:token config config:get pg:credentials:url redis:credentials
                authorizations:create,authorizations:info""",
                hazard=Hazard.PRINTS_SECRET,
            ),
            Verbs(
                """apps,ps,releases,addons,domains,pipelines,access,buildpacks,regions,teams,pg,maintenance/$ logs
                status version whoami auth:whoami apps:info info addons:info pg:info pg:ps pg:backups/$ redis:info
                pipelines:info""",
                Action.READ_ELSEWHERE,
            ),
            Verbs("pg:reset pg:backups:restore pg:copy", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("config:set config:unset domains:add domains:remove certs:add", hazard=Hazard.CHANGES_SECRETS_OR_DNS),
            Verbs("access:add members:add", hazard=Hazard.GRANTS_ACCESS),
            Verbs("rollback releases:rollback pipelines:promote container:release", hazard=Hazard.DEPLOYS),
            Verbs("run restart ps:* maintenance:* pg:psql", Action.CHANGE_ELSEWHERE),
            *HARMFUL,
        ],
        options_carry_over=True,
        help=Help.NEVER,
        options=[HELP, Flag("--json -t,--tail -A,--all"), Value("-a,--app -r,--remote -n,--num -d,--dyno --source")],
        subcommands=[
            Subcommand(
                "run",
                runs_any_code=True,
                runs_remotely=True,
                options=[Flag("-x,--exit-code"), Value("-e,--env -s,--size")],
                operands=[SHELL_WORDS],
            )
        ],
        examples=[
            Denied("heroku run -a web rm a", by="Bash(rm *)"),
            Cleared("heroku logs -n 100 -a web"),
            Blocked("heroku config -a web", Hazard.PRINTS_SECRET),
        ],
    ),
    Program(
        "vercel,vc",
        check=only_shows,
        verbs=[
            Verbs(
                """list inspect logs whoami help
                env,domains,dns,certs,alias,project,projects,teams,integration/ls,list domains,project/inspect""",
                Action.READ_ELSEWHERE,
            ),
            Verbs("promote rollback redeploy", hazard=Hazard.DEPLOYS),
            Verbs("alias", Action.CHANGE_ELSEWHERE),
            *DEPLOYING,
        ],
        options_carry_over=True,
        help=Help.NEVER,
        refine=_deploys_by_default,
        options=[
            HELP,
            VERSION,
            Flag("-y,--yes --json --logs --prod"),
            Value("-t,--token -S,--scope --target"),
            Value("--cwd", DIRECTORY),
            Value("-A,--local-config", READ),
        ],
        subcommands=[Subcommand("deploy remove,rm list,ls promote rollback")],
        examples=[
            Denied("vercel --scope team rm web", by="Bash(vercel remove *)"),
            Cleared("vercel env ls"),
            NotCleared("vercel env pull"),
            NotCleared("vercel ls --prod"),
            NotCleared("vercel build --prod"),
            Blocked("vercel --prod", Hazard.DEPLOYS),
        ],
    ),
    Program(
        "netlify,ntl",
        check=only_shows,
        verbs=[
            Verbs("status status:hooks sites:list functions:list logs logs:* watch", Action.READ_ELSEWHERE),
            Verbs("env:get", hazard=Hazard.PRINTS_SECRET),
            Verbs("env:set env:unset env:import env:clone", hazard=Hazard.CHANGES_SECRETS_OR_DNS),
            *DEPLOYING,
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        package="netlify-cli",
        masking=[Masking(after="secret", reads_secret=True)],
        options=_OPTIONS,
        examples=[
            Denied("ntl deploy --prod", by="Bash(netlify deploy *)"),
            Cleared("netlify status"),
            NotCleared("netlify env:list"),
        ],
    ),
    Program(
        "wrangler",
        check=only_shows,
        verbs=[
            Verbs(
                """whoami tail deployments/list,status versions/list,view d1/list,info
                secret,queues,vectorize,hyperdrive,workflows/list kv/namespace,key/list kv:namespace,kv:key/list
                r2/bucket/list,info pages/project,deployment,secret/list d1/migrations/list""",
                Action.READ_ELSEWHERE,
            ),
            Verbs("types", Action.BUILD),
            Verbs("auth/token", hazard=Hazard.PRINTS_SECRET),
            Verbs("d1/execute d1/migrations/apply", Action.MIGRATE),
            Verbs("publish rollback pages/publish", hazard=Hazard.DEPLOYS),
            *DEPLOYING,
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        refine=_remote_data,
        masking=[Masking(after="secret", reads_secret=True)],
        options=[*_OPTIONS, Flag("--local --remote"), Value("--command --name --format")],
        examples=[
            Cleared("wrangler d1 list"),
            NotCleared("wrangler kv key put a b --version"),
            NotCleared("wrangler d1 execute db --local --command 'drop table t'"),
            Blocked("wrangler d1 execute db --remote --command 'drop table t'", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "serverless,sls",
        check=only_shows,
        verbs=[
            Verbs("info logs metrics deploy/list", Action.READ_ELSEWHERE),
            *DEPLOYING,
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        masking=[Masking(after="secret", reads_secret=True)],
        options=[*_OPTIONS, Value("-f,--function")],
        examples=[
            Cleared("sls deploy list"),
            Blocked("sls remove", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "firebase",
        check=only_shows,
        verbs=[
            Verbs(
                """projects:list apps:list functions:list functions:log hosting:sites:list hosting:channel:list
                firestore:indexes firestore:databases:list database:instances:list ext:list login:list use/$""",
                Action.READ_ELSEWHERE,
            ),
            Verbs(
                "functions:secrets:access apphosting:secrets:access functions:config:get login:ci",
                hazard=Hazard.PRINTS_SECRET,
            ),
            Verbs("firestore:delete database:remove", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("functions:secrets:set functions:config:set", hazard=Hazard.CHANGES_SECRETS_OR_DNS),
            Verbs("hosting:disable hosting:clone", hazard=Hazard.DEPLOYS),
            *DEPLOYING,
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        package="firebase-tools",
        options=_OPTIONS,
        examples=[
            Denied("firebase -P prod deploy", by="Bash(firebase deploy *)"),
            Cleared("firebase projects:list"),
            Blocked("firebase firestore:delete users -r", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "supabase",
        check=only_shows,
        verbs=[
            Verbs(
                """projects,functions,secrets,migration,migrations,branches,orgs,backups/list storage/ls inspect/db
                services gen/types db/lint""",
                Action.READ_ELSEWHERE,
            ),
            Verbs("projects/api-keys", hazard=Hazard.PRINTS_SECRET),
            Verbs("db/push migration,migrations/up,down,repair", Action.MIGRATE),
            *DEPLOYING,
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=[*_OPTIONS, Flag("--local --linked"), Value("--project-ref --project-id --schema --lang")],
        examples=[
            Cleared("supabase migration list"),
            NotCleared("supabase status"),
            Blocked("supabase db reset --linked", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "railway",
        check=only_shows,
        verbs=[
            Verbs("status logs list whoami deployment,volume/list", Action.READ_ELSEWHERE),
            Verbs("variables,variable,vars/$ variables,variable,vars/list", hazard=Hazard.PRINTS_SECRET),
            Verbs("redeploy down", hazard=Hazard.DEPLOYS),
            *DEPLOYING,
        ],
        options_carry_over=True,
        help=Help.NEVER,
        options=[
            HELP,
            Flag("--json -b,--build -d,--deployment"),
            Value("-e,--environment,--env -s,--service -p,--project -n,--lines"),
        ],
        subcommands=[
            Subcommand(
                "run",
                runs_any_code=True,
                options=[Value("--command", SHELL_TEXT), Value("--env-file", READ)],
                operands=[COMMAND],
            )
        ],
        examples=[
            Denied("railway run rm a", by="Bash(rm *)"),
            Cleared("railway status"),
            Blocked("railway variables", Hazard.PRINTS_SECRET),
        ],
    ),
    Program(
        "render",
        check=only_shows,
        verbs=[
            Verbs("whoami logs services/$ services,deploys,jobs/list workspace/current", Action.READ_ELSEWHERE),
            Verbs("deploys/create", hazard=Hazard.DEPLOYS),
            Verbs("restart ssh psql jobs/create", Action.CHANGE_ELSEWHERE),
            *DEPLOYING,
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=[HELP, Flag("--confirm"), Value("-o,--output -r,--resources --limit")],
        examples=[
            Cleared("render services -o json"),
            Blocked("render deploys create web", Hazard.DEPLOYS),
        ],
    ),
    Program(
        "sam",
        check=only_shows,
        verbs=[
            Verbs("validate", Action.LINT),
            Verbs("build", Action.BUILD),
            Verbs("list logs traces", Action.READ_ELSEWHERE),
            Verbs("sync", hazard=Hazard.DEPLOYS),
            Verbs("publish", hazard=Hazard.PUBLISHES),
            *DEPLOYING,
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=[*_OPTIONS, Value("--stack-name -n,--name")],
        examples=[
            Cleared("sam validate"),
            Blocked("sam delete", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "amplify eas",
        check=only_shows,
        verbs=[
            Verbs(
                "status whoami env/list build:list build:view update:list channel:list branch:list project:info",
                Action.READ_ELSEWHERE,
            ),
            Verbs("push publish", hazard=Hazard.DEPLOYS),
            Verbs("submit update/$", hazard=Hazard.PUBLISHES),
            *DEPLOYING,
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        masking=[Masking(after="secret", reads_secret=True)],
        options=_OPTIONS,
        examples=[
            Cleared("eas build:list"),
            Blocked("amplify push", Hazard.DEPLOYS),
        ],
    ),
    Program(
        "stripe",
        check=only_shows,
        verbs=[
            Verbs("version */list,retrieve logs/tail", Action.READ_ELSEWHERE),
            Verbs("*/create,update,cancel,confirm,capture post", Action.CHANGE_ELSEWHERE),
            *DEPLOYING,
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=[HELP, Flag("--live", action=Action.OTHER), Value("--limit")],
        examples=[
            Cleared("stripe customers list --limit 3"),
            NotCleared("stripe config --list"),
            NotCleared("stripe customers list --live"),
        ],
    ),
    Program(
        "sst kamal eb",
        check=only_shows,
        verbs=[
            Verbs("version status health events list details audit app/logs,details,version", Action.READ_ELSEWHERE),
            Verbs("printenv secret/list secrets/print", hazard=Hazard.PRINTS_SECRET),
            Verbs("redeploy rollback", hazard=Hazard.DEPLOYS),
            *DEPLOYING,
            Verbs("*", Action.CHANGE_ELSEWHERE),
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=[LONG_HELP],
        examples=[
            Cleared("eb status"),
            Blocked("kamal deploy", Hazard.DEPLOYS),
        ],
    ),
    Program(
        "cf",
        check=only_shows,
        verbs=[
            Verbs("apps app services routes orgs spaces logs events", Action.READ_ELSEWHERE),
            Verbs("env oauth-token service-key", hazard=Hazard.PRINTS_SECRET),
            Verbs("push", hazard=Hazard.DEPLOYS),
            *HARMFUL,
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        masking=[Masking(after="login", options="-p")],
        options=[HELP, Flag("--recent")],
        examples=[
            Asks("cf login"),
            Blocked("cf env web", Hazard.PRINTS_SECRET),
        ],
    ),
    Program(
        "ldcli",
        help=Help.NEVER,
        verbs=[Verbs("flags/update,toggle*", hazard=Hazard.DEPLOYS)],
        examples=[Blocked("ldcli flags update", Hazard.DEPLOYS)],
    ),
]
