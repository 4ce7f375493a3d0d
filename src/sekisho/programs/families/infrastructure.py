"""Tools that build infrastructure from code.

A plan runs the project's code with a cloud's login, so it is not cleared.
"""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    DIRECTORY,
    DRY_RUN,
    HOST,
    MAYBE_FILE,
    SHELL_TEXT,
    TEXT,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.secrets import Masking
from sekisho.programs.service_verbs import (
    HARMFUL,
    HELP,
    SETS,
    VERSION,
    only_shows,
)
from sekisho.programs.starters import start_same_program
from sekisho.programs.values import cloud_value, remote_shell_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run


def _apply(run: Run) -> None:
    """`terraform apply -destroy` is `terraform destroy`."""
    run.operands()
    if run.command.has("-destroy"):
        texts = [text for text in run.texts(run.part.argv) if text.lstrip("-").partition("=")[0] != "destroy"]
        run.spawn(["destroy" if text == "apply" else text for text in texts])


_TERRAFORM_VERBS = [
    Verbs("destroy state/rm,push workspace/delete", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
    Verbs("apply force-unlock", hazard=Hazard.CHANGES_INFRASTRUCTURE),
    Verbs("state/pull", hazard=Hazard.PRINTS_SECRET),
    Verbs("validate", Action.LINT),
    Verbs("fmt", Action.FORMAT),
    Verbs("version graph modules metadata/functions providers/$ providers/schema", Action.INSPECT),
    Verbs("state/list,show workspace/list,show show output/$", Action.READ_ELSEWHERE),
    Verbs("import taint untaint state/mv,replace-provider", Action.CHANGE_ELSEWHERE),
]
_HELP = Flag("--help,-help,-h", action=Action.INSPECT)
_PLAN = [
    _HELP,
    Flag("-auto-approve -destroy -refresh-only -json -no-color"),
    Value("-var -target -replace -lock-timeout -parallelism"),
    OptionalValue("-refresh -input -lock"),
    Value("-var-file", READ),
    Value("-out", WRITE),
    Value("-state", MAYBE_FILE),
]
_TERRAFORM_COMMANDS = [
    Subcommand("apply", handler=_apply, options=_PLAN),
    Subcommand("destroy plan refresh import", options=_PLAN),
    Subcommand(
        "init",
        options=[
            _HELP,
            Flag("-upgrade -reconfigure -migrate-state -no-color"),
            OptionalValue("-backend -input"),
            Value("-backend-config", MAYBE_FILE),
        ],
    ),
    Subcommand(
        "fmt",
        options=[Flag("-diff -recursive -no-color"), OptionalValue("-list -write"), Flag("-check", effects=[DRY_RUN])],
        operands=[WRITE],
    ),
    Subcommand(
        "validate taint untaint force-unlock providers version graph test modules metadata",
        options=[_HELP, Flag("-json -force -no-color -draw-cycles"), Value("-type")],
    ),
    # Values that are marked as sensitive are hidden only in the plain listing.
    Subcommand(
        "show output", options=[_HELP, Flag("-no-color"), Flag("-json -raw -show-sensitive", action=Action.OTHER)]
    ),
    Subcommand(
        "state",
        subcommands=[
            Subcommand(
                "list show pull push rm mv replace-provider",
                options=[_HELP, Flag("-force -dry-run"), OptionalValue("-lock"), Value("-state", MAYBE_FILE)],
            )
        ],
    ),
    Subcommand(
        "workspace,env",
        subcommands=[Subcommand("list show select new delete", options=[_HELP, Flag("-force")], operands=[TEXT])],
    ),
]
_TERRAFORM_OPTIONS = [
    Flag("-version", action=Action.INSPECT),
    _HELP,
    Value("-chdir --terragrunt-working-dir,--working-dir", DIRECTORY),
]

PROGRAMS = [
    Program(
        "terraform,tofu",
        check=only_shows,
        verbs=_TERRAFORM_VERBS,
        has_word_options=True,
        help=Help.NEVER,
        options=_TERRAFORM_OPTIONS,
        subcommands=_TERRAFORM_COMMANDS,
        examples=[
            Denied("terraform -chdir=infra state rm a.b", by="Bash(terraform state rm *)"),
            Denied("tofu -chdir=infra apply -destroy", by="Bash(terraform destroy *)"),
            Denied("terraform fmt -check=false notes.txt", by="Edit(notes.txt)"),
            Cleared("terraform validate"),
            Cleared("terraform state list"),
            Cleared("terraform output"),
            Cleared("terraform destroy -help"),
            NotCleared("terraform output db_password"),
            NotCleared("terraform show -json"),
            Blocked("terraform state pull", Hazard.PRINTS_SECRET),
            NotCleared("terraform plan -destroy"),
            Blocked("terraform apply -destroy", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "terragrunt",
        check=only_shows,
        verbs=_TERRAFORM_VERBS,
        has_word_options=True,
        help=Help.NEVER,
        options=_TERRAFORM_OPTIONS,
        subcommands=[
            *_TERRAFORM_COMMANDS,
            Subcommand("run-all run", options_come_first=True, handler=start_same_program, options=[Flag("--all")]),
        ],
        examples=[Denied("terragrunt run-all destroy", by="Bash(terragrunt destroy *)")],
    ),
    Program(
        "pulumi",
        check=only_shows,
        verbs=[
            Verbs("version about whoami plugin/ls", Action.INSPECT),
            Verbs("stack/ls,history,output stack,config/$ stack/tag/ls logs org/get-default", Action.READ_ELSEWHERE),
            Verbs("env/open", hazard=Hazard.PRINTS_SECRET),
            Verbs("destroy stack,env/rm state/delete", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
            Verbs("up cancel", hazard=Hazard.CHANGES_INFRASTRUCTURE),
        ],
        options_carry_over=True,
        help=Help.NEVER,
        options=[
            HELP,
            Flag("-y,--yes --non-interactive -j,--json -a,--all -u,--show-urns"),
            Flag("--show-secrets", hazard=Hazard.PRINTS_SECRET),
            Flag("--preview-only", effects=[DRY_RUN]),
            Value("-s,--stack --color -v,--verbose"),
            Value("-C,--cwd", DIRECTORY),
        ],
        subcommands=[
            Subcommand(
                "up,update destroy,down,dn preview,pre refresh",
                options=[Flag("-f,--skip-preview"), Value("-t,--target")],
                operands=[TEXT],
            )
        ],
        examples=[
            Denied("pulumi -s prod down", by="Bash(pulumi destroy *)"),
            Cleared("pulumi stack ls"),
            NotCleared("pulumi config get token"),
            NotCleared("pulumi config rm region"),
            Blocked("pulumi stack output --show-secrets", Hazard.PRINTS_SECRET),
        ],
    ),
    Program(
        "cdk cdktf",
        check=only_shows,
        package="aws-cdk cdktf-cli",
        verbs=[
            Verbs("synth synthesize list ls metadata", Action.BUILD),
            Verbs("doctor notices version context/$", Action.INSPECT),
            Verbs("destroy gc", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
            Verbs("deploy apply watch rollback", hazard=Hazard.DEPLOYS),
            Verbs("bootstrap import", Action.CHANGE_ELSEWHERE),
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=[
            HELP,
            VERSION,
            Flag("--debug -j,--json -q,--quiet -l,--long -u,--unacknowledged"),
            Value("-c,--context --profile --region"),
            Value("-a,--app --build", SHELL_TEXT),
            Value("-o,--output", WRITE),
            Value("-p,--plugin -r,--role-arn --proxy", action=Action.OTHER),
        ],
        examples=[
            Denied("cdk ls --app 'rm a'", by="Bash(rm *)"),
            Cleared("cdk synth --quiet"),
            NotCleared("cdk context --clear"),
            Blocked("cdk destroy Api", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "packer",
        check=only_shows,
        verbs=[
            Verbs("validate", Action.LINT),
            Verbs("fmt", Action.FORMAT),
            Verbs("version inspect plugins/installed,required", Action.INSPECT),
            Verbs("build", Action.CHANGE_ELSEWHERE),
        ],
        options_carry_over=True,
        has_word_options=True,
        help=Help.NEVER,
        options=[
            _HELP,
            Flag("-version", action=Action.INSPECT),
            Flag("-machine-readable -diff -recursive -syntax-only"),
            Flag("-check", effects=[DRY_RUN]),
            Value("-var -only -except"),
            Value("-var-file", READ),
        ],
        subcommands=[Subcommand("fmt", operands=[WRITE])],
        operands=[cloud_value],
        examples=[Cleared("packer validate ."), NotCleared("packer build .")],
    ),
    Program(
        "consul nomad",
        verbs=[
            Verbs("version", Action.INSPECT),
            Verbs(
                """members status catalog job,node,alloc,deployment,eval/status job/history alloc/logs server/members
                namespace,service,var/list operator/raft/list-peers""",
                Action.READ_ELSEWHERE,
            ),
            Verbs("var/get acl/token/read,self,info", hazard=Hazard.PRINTS_SECRET),
            Verbs("kv,var/put", hazard=Hazard.CHANGES_SECRETS_OR_DNS),
            Verbs(f"acl/**/{SETS}", hazard=Hazard.GRANTS_ACCESS),
            *HARMFUL,
            Verbs("run stop job/run,stop,revert,scale node/drain", Action.CHANGE_ELSEWHERE),
        ],
        check=only_shows,
        options_carry_over=True,
        has_word_options=True,
        takes_subcommand=True,
        masking=[Masking(after="login", operands_from=0)],
        help=Help.NEVER,
        options=[
            _HELP,
            Flag("-json -short -stderr"),
            Value("-namespace -format -var"),
            Value("-address -http-addr", HOST),
        ],
        operands=[cloud_value],
        examples=[Cleared("nomad job status web"), Blocked("consul kv delete a", Hazard.DESTROYS_INFRASTRUCTURE)],
    ),
    Program(
        "ansible",
        check=only_shows,
        action=Action.CHANGE_ELSEWHERE,
        runs_any_code=True,
        help=Help.NEVER,
        options=[
            HELP,
            Flag("-b,--become -C,--check"),
            Flag("--list-hosts --version", action=Action.INSPECT),
            Value("-m,--module-name -u,--user -l,--limit"),
            Value("-i,--inventory", MAYBE_FILE),
            Value("-a,--args", remote_shell_text),
            Value("-e,--extra-vars", cloud_value),
        ],
        operands=[HOST],
        examples=[Denied("ansible all -a 'rm a'", by="Bash(rm *)")],
    ),
    Program(
        "ansible-playbook",
        check=only_shows,
        action=Action.CHANGE_ELSEWHERE,
        help=Help.NEVER,
        options=[
            HELP,
            Flag("-b,--become -C,--check"),
            Flag("--syntax-check --list-hosts --list-tasks --list-tags --version", action=Action.INSPECT),
            Value("-u,--user -l,--limit -t,--tags"),
            Value("-i,--inventory", MAYBE_FILE),
            Value("-e,--extra-vars", cloud_value),
            Value("--vault-password-file", READ),
        ],
        operands=[READ],
        examples=[
            Denied("ansible-playbook --vault-password-file .env site.yml", by="Read(.env)"),
            Cleared("ansible-playbook site.yml --syntax-check"),
            NotCleared("ansible-playbook site.yml --check"),
        ],
    ),
    Program(
        "ansible-doc",
        check=only_shows,
        action=Action.INSPECT,
        help=Help.NEVER,
        options=[HELP, Flag("-l,--list -F,--list_files -s,--snippet -j,--json -v --version"), Value("-t,--type")],
        operands=[TEXT],
        examples=[Cleared("ansible-doc -t callback -l")],
    ),
    Program(
        "ansible-galaxy ansible-config",
        check=only_shows,
        verbs=[
            Verbs("list validate role,collection/list", Action.INSPECT),
            Verbs("search info role/search,info collection/verify", Action.READ_ELSEWHERE),
            Verbs("install role,collection/install", Action.ADD_PACKAGE),
            Verbs("collection/publish role/import,delete", hazard=Hazard.PUBLISHES),
        ],
        help=Help.NEVER,
        options=[HELP, VERSION, Flag("-v"), Value("--format")],
        examples=[Cleared("ansible-galaxy collection list"), NotCleared("ansible-config dump")],
    ),
    Program(
        "ansible-inventory",
        check=only_shows,
        help=Help.NEVER,
        options=[
            HELP,
            Flag("--graph --version", action=Action.INSPECT),
            Flag("--list --vars", action=Action.OTHER),  # Variables often hold passwords.
            Value("-i,--inventory", MAYBE_FILE),
        ],
        examples=[Cleared("ansible-inventory --graph"), NotCleared("ansible-inventory --graph --vars")],
    ),
    Program(
        "ansible-lint tflint tfsec cfn-lint",
        action=Action.LINT,
        help=Help.NEVER,
        options=[OptionalValue("--fix", action=Action.FORMAT), Flag("--init", action=Action.OTHER)],
        examples=[Cleared("tflint --recursive"), NotCleared("tflint --init")],
    ),
    Program(
        "cap",
        help=Help.NEVER,
        action=Action.CHANGE_ELSEWHERE,
        examples=[Blocked("cap production deploy", Hazard.CHANGES_INFRASTRUCTURE)],
    ),
]
