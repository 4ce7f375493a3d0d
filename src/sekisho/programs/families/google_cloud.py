"""Google Cloud's command lines."""

from __future__ import annotations

from sekisho.effects.files import READ
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.copying import transfer
from sekisho.programs.examples import Blocked, Cleared, Denied, LeftAlone, NotCleared
from sekisho.programs.model import (
    DRY_RUN,
    TEXT,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.queries import harm_in_queries
from sekisho.programs.service_verbs import (
    HELP,
    LONG_HELP,
    VERSION,
    nested_verbs,
    only_shows,
)
from sekisho.programs.starters import start_same_program
from sekisho.programs.values import remote_shell_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _no_options_before(part: Part, project: Project) -> None:
    """What follows `beta` is judged as a command of its own, which does not have the options before it."""
    command = command_of(part)
    if command.globals or command.options:
        raise Unsure("it has options before its release track")


# A name follows the verb, and functions are often named like `get-user`. So no verb here has a wildcard.
_READS = (
    "list,ls,du,describe,read,tail,get-iam-policy,get-ancestors,get-ancestors-iam-policy,get-health,get-status,"
    "get-server-config,get-effective-firewalls,get-nat-mapping-info,describe-from-family,list-tags,list-instances,"
    "list-usable,list-errors,list-grantable-roles,list-testable-permissions,list-subscriptions,search-all-resources,"
    "search-all-iam-policies"
)
_COPY = [
    Flag("-r,-R,--recursive -n -q -c -P"),
    Value("-x -a -z --exclude"),
    Flag("-d --delete-unmatched-destination-objects", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
]
_GCLOUD_VERBS = [
    Verbs("help topic version info cheat-sheet config/list,get,get-value auth,components/list", Action.INSPECT),
    Verbs("config/configurations/list,describe", Action.INSPECT),
    Verbs(
        """auth/**/print-* secrets/versions/access config/config-helper sql/generate-login-token
        services/api-keys/get-key-string redis/instances/get-auth-string compute/reset-windows-password""",
        hazard=Hazard.PRINTS_SECRET,
    ),
    Verbs("config components auth emulators"),  # These change only this machine's own setup.
    # They print an environment, or what a build or a job was given.
    Verbs(
        """run/**/describe functions,builds/describe app/versions/describe composer/environments/describe
        scheduler/jobs/describe builds/triggers/describe compute/project-info/describe"""
    ),
    Verbs("builds/log iap/settings/get", Action.READ_ELSEWHERE),
    Verbs("storage/cp", Action.SEND),
    *nested_verbs(_READS),
]

PROGRAMS = [
    Program(
        "gcloud",
        verbs=_GCLOUD_VERBS,
        check=only_shows,
        takes_any_option=True,
        options_carry_over=True,
        help=Help.NEVER,
        options=[
            HELP,
            Flag("-q,--quiet"),
            VERSION,
            Flag("--log-http --run-diagnostics --show-log", action=Action.OTHER),
            Value("""--project --account --configuration --billing-project --format
                --flatten --filter --verbosity --zone --region"""),
            Value("--impersonate-service-account", action=Action.OTHER),
            Value("--access-token-file --flags-file", READ, action=Action.OTHER),
            Value("--key-file --data-file", READ),
            Value("--command", remote_shell_text),
        ],
        subcommands=[
            Subcommand(
                "alpha beta",
                action=Action.START,
                check=_no_options_before,
                options_come_first=True,
                handler=start_same_program,
            ),
            Subcommand(
                "storage", subcommands=[Subcommand("cp mv rsync", recurses=True, handler=transfer, options=_COPY)]
            ),
        ],
        examples=[
            Denied("gcloud --project p beta sql instances delete db", by="Bash(gcloud sql instances delete *)"),
            Denied("gcloud compute ssh box --command 'rm a'", by="Bash(rm *)"),
            Cleared("gcloud compute instances describe delete-me --zone a"),
            Cleared("gcloud beta run services list"),
            Cleared("gcloud deploy releases list"),
            NotCleared("gcloud --project prod beta run services list"),
            NotCleared("gcloud functions call list"),
            NotCleared("gcloud components update --version=1.2.3"),
            NotCleared("gcloud run services describe api"),
            NotCleared("gcloud container clusters get-credentials dev"),
            NotCleared("gcloud config configurations delete old"),
            Blocked("gcloud compute instances delete list", Hazard.DESTROYS_INFRASTRUCTURE),
            Blocked("gcloud auth application-default print-access-token", Hazard.PRINTS_SECRET),
            LeftAlone("gcloud projects list", by="Bash(gcloud beta *)"),
        ],
    ),
    Program(
        "gsutil",
        verbs=[
            Verbs("ls du stat version help acl,iam,cors,lifecycle,versioning,label,logging/get", Action.READ_ELSEWHERE),
            Verbs("rm rb", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
            Verbs("acl,defacl,iam/set,ch", hazard=Hazard.GRANTS_ACCESS),
            Verbs("cp", Action.SEND),
        ],
        help=Help.NEVER,
        options=[Flag("-m -q"), Value("-h -u"), Flag("-D", action=Action.OTHER), Value("-o -i", action=Action.OTHER)],
        subcommands=[
            Subcommand("cp mv rsync", recurses=True, handler=transfer, options=_COPY),
            Subcommand("rm rb ls cat du", options=[Flag("-r,-R -a -f -l -L -b -d -h -s -c")], operands=[TEXT]),
        ],
        examples=[Denied("gsutil -m cp -r src gs://bucket", by="Read(.env)"), Cleared("gsutil ls -lh gs://bucket")],
    ),
    Program(
        "bq",
        check=only_shows,
        verbs=[
            Verbs("ls show head version help", Action.READ_ELSEWHERE),
            Verbs("rm truncate", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("add-iam-policy-binding set-iam-policy", hazard=Hazard.GRANTS_ACCESS),
        ],
        refine=harm_in_queries,
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=[
            LONG_HELP,
            Flag("-f,--force -j,--jobs -a,--all -d,--datasets --schema"),
            Flag("--dry_run", effects=[DRY_RUN]),
            Value("--project_id --dataset_id --location --format -n,--max_results,--max_rows"),
        ],
        examples=[
            Cleared("bq show --schema shop.orders"),
            NotCleared("bq query 'select 1'"),
            Blocked("bq query 'drop table shop.orders'", Hazard.DESTROYS_DATABASE),
        ],
    ),
]
