"""Cloud command lines and infrastructure tools. A subcommand that is not listed is read as an operand."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.copying import transfer
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, LeftAlone, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    DRY_RUN,
    HOST,
    MAYBE_FILE,
    RECURSES,
    SHELL_TEXT,
    SHELL_WORDS,
    TEXT,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.secrets import Masking
from sekisho.programs.starters import start_after_dashes, start_same_program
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


_CHANGES = "create*,put*,set*,update*,add*,attach*,change*,import*,upload*,write,edit,patch,ch"
# What most platforms mean by these words, wherever they stand among the subcommands.
_HARMFUL = [
    Verbs("**/db,pg,redis/reset,drop,flush pg:reset", hazard=Hazard.DESTROYS_DATABASE),
    Verbs(
        "**/destroy,delete*,remove,rm,rb,purge*,terminate*,teardown,uninstall,down,*:destroy",
        hazard=Hazard.DESTROYS_INFRASTRUCTURE,
    ),
    Verbs(
        f"**/iam,role,acl/**/{_CHANGES} **/add-iam-policy-binding,set-iam-policy,authorize-*,put-*-acl,put-*-policy",
        hazard=Hazard.GRANTS_ACCESS,
    ),
    Verbs(
        f"**/secret,secrets,secretsmanager,keyvault,kv,ssm,route53,dns,acm,certificates/**/{_CHANGES}",
        hazard=Hazard.CHANGES_SECRETS_OR_DNS,
    ),
    Verbs("deploy/$ */deploy", hazard=Hazard.DEPLOYS),
]
_DEPLOYING = [*_HARMFUL, Verbs("deploy up", hazard=Hazard.DEPLOYS)]
_TERRAFORM_VERBS = [
    Verbs("destroy state/rm workspace/delete", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
    Verbs("apply force-unlock", hazard=Hazard.CHANGES_INFRASTRUCTURE),
    Verbs("validate", Action.LINT),
    Verbs("fmt", Action.FORMAT),
]


_PLAN = [
    Flag("-auto-approve -destroy -refresh-only -json -no-color"),
    Value("-var -target -replace -lock-timeout -parallelism"),
    OptionalValue("-refresh -input -lock"),
    Value("-var-file", READ),
    Value("-out", WRITE),
    Value("-state", MAYBE_FILE),
]
_COPY = [Flag("-r,-R,--recursive -d -n -q -c -P --delete-unmatched-destination-objects"), Value("-x -a -z --exclude")]
_TERRAFORM_COMMANDS = [
    Subcommand("apply", handler=_apply, options=_PLAN),
    Subcommand("destroy plan refresh import", options=_PLAN),
    Subcommand(
        "init",
        options=[
            Flag("-upgrade -reconfigure -migrate-state -no-color"),
            OptionalValue("-backend -input"),
            Value("-backend-config", MAYBE_FILE),
        ],
    ),
    Subcommand(
        "fmt",
        options=[Flag("-diff -recursive"), OptionalValue("-list -write"), Flag("-check", effects=[DRY_RUN])],
        operands=[WRITE],
    ),
    Subcommand(
        "validate show output taint untaint force-unlock providers version graph test",
        options=[Flag("-json -raw -force")],
    ),
    Subcommand(
        "state",
        subcommands=[
            Subcommand(
                "list show pull push rm mv replace-provider",
                options=[Flag("-force -dry-run"), OptionalValue("-lock"), Value("-state", MAYBE_FILE)],
            )
        ],
    ),
    Subcommand(
        "workspace,env",
        subcommands=[Subcommand("list show select new delete", options=[Flag("-force")], operands=[TEXT])],
    ),
]
_TERRAFORM_OPTIONS = [Flag("-version"), Value("-chdir --terragrunt-working-dir,--working-dir", DIRECTORY)]
_HOSTING_OPTIONS = [
    Flag("--debug"),
    Flag("--prod", hazard=Hazard.DEPLOYS),
    Value("-e,--env -P,--project --profile --region -s,--stage --token"),
    Value("-c,--config", MAYBE_FILE),
    Value("--workdir,--cwd", DIRECTORY),
]

PROGRAMS = [
    Program(
        "terraform,tofu",
        verbs=_TERRAFORM_VERBS,
        has_word_options=True,
        help=Help.NEVER,
        options=_TERRAFORM_OPTIONS,
        subcommands=_TERRAFORM_COMMANDS,
        examples=[
            Denied("terraform -chdir=infra state rm a.b", by="Bash(terraform state rm *)"),
            Denied("tofu -chdir=infra apply -destroy", by="Bash(terraform destroy *)"),
            Cleared("terraform validate"),
            NotCleared("terraform plan -destroy"),
            Blocked("terraform apply -destroy", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "terragrunt",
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
        verbs=[*_HARMFUL, Verbs("up", hazard=Hazard.CHANGES_INFRASTRUCTURE)],
        options_carry_over=True,
        help=Help.NEVER,
        options=[
            Flag("-y,--yes --non-interactive"),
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
        examples=[Denied("pulumi -s prod down", by="Bash(pulumi destroy *)")],
    ),
    Program(
        "aws",
        takes_any_option=True,
        verbs=[
            Verbs(
                "secretsmanager/*get-secret-value configure/export-credentials sts/get-session-token ecr/get-login*",
                hazard=Hazard.PRINTS_SECRET,
            ),
            *_HARMFUL,
            Verbs("s3/cp,sync", Action.SEND),
            Verbs("s3/ls */list-* sts/get-caller-identity", Action.READ_ELSEWHERE),
        ],
        options_carry_over=True,
        masking=[Masking(after="put-parameter", options="--value")],
        options=[
            Flag("--no-cli-pager --no-paginate --no-sign-request --no-cli-auto-prompt --debug"),
            Value("""--profile --region --output --query --color --cli-read-timeout --cli-connect-timeout
                --cli-binary-format"""),
            Value("--endpoint-url", HOST),
            Value("--ca-bundle", READ),
            Value("--cli-input-json,--cli-input-yaml", cloud_value),
            Flag("--with-decryption", hazard=Hazard.PRINTS_SECRET),
            Flag("--no-verify-ssl", hazard=Hazard.DISARMS_CHECK),
        ],
        operands=[cloud_value],
        subcommands=[
            Subcommand(
                "s3",
                subcommands=[
                    Subcommand(
                        "cp mv",
                        follows_links=True,
                        handler=transfer,
                        options=[
                            Flag("--dryrun --quiet --only-show-errors"),
                            Value("--exclude --include --acl --content-type --cache-control --storage-class"),
                            OptionalValue("--sse"),
                            Flag("--recursive", effects=[RECURSES]),
                        ],
                    ),
                    Subcommand(
                        "sync",
                        recurses=True,
                        follows_links=True,
                        handler=transfer,
                        options=[
                            Flag("--delete", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
                            Flag("--dryrun --quiet --only-show-errors --size-only"),
                            Value("--exclude --include --acl --cache-control --storage-class"),
                        ],
                    ),
                    Subcommand(
                        "ls rm rb mb presign",
                        options=[Flag("--recursive --force --dryrun"), Value("--exclude --include --expires-in")],
                        operands=[TEXT],
                    ),
                ],
            )
        ],
        examples=[
            Denied(
                "aws --profile prod ec2 --region x terminate-instances --instance-ids i-1",
                by="Bash(aws ec2 terminate-instances *)",
            ),
            Denied("aws s3 cp --recursive src s3://bucket/", by="Read(.env)"),
            Denied("aws ssm put-parameter --cli-input-json file://.env", by="Read(.env)"),
            Cleared("aws deploy list-deployments"),
            Blocked("aws s3 rb s3://a --force", Hazard.DESTROYS_INFRASTRUCTURE),
            Blocked("aws iam create-access-key", Hazard.GRANTS_ACCESS),
        ],
    ),
    Program(
        "gcloud",
        verbs=[
            Verbs("auth/**/print-* secrets/versions/access", hazard=Hazard.PRINTS_SECRET),
            *_HARMFUL,
            Verbs("storage/cp", Action.SEND),
        ],
        options_carry_over=True,
        help=Help.NEVER,
        options=[
            Flag("-q,--quiet --log-http"),
            Value("""--project --account --configuration --billing-project --impersonate-service-account --format
                --flatten --filter --verbosity --zone --region"""),
            Value("--access-token-file --flags-file --key-file --data-file", READ),
            Value("--command", remote_shell_text),
        ],
        subcommands=[
            Subcommand("alpha beta", options_come_first=True, handler=start_same_program),
            Subcommand(
                "storage", subcommands=[Subcommand("cp mv rsync", recurses=True, handler=transfer, options=_COPY)]
            ),
        ],
        examples=[
            Denied("gcloud --project p beta sql instances delete db", by="Bash(gcloud sql instances delete *)"),
            Denied("gcloud compute ssh box --command 'rm a'", by="Bash(rm *)"),
            LeftAlone("gcloud projects list", by="Bash(gcloud beta *)"),
        ],
    ),
    Program(
        "gsutil",
        verbs=[*_HARMFUL, Verbs("cp", Action.SEND)],
        help=Help.NEVER,
        options=[Flag("-m -q -D"), Value("-o -h -u -i")],
        subcommands=[
            Subcommand("cp mv rsync", recurses=True, handler=transfer, options=_COPY),
            Subcommand("rm rb ls cat", options=[Flag("-r,-R -a -f -l")], operands=[TEXT]),
        ],
        examples=[Denied("gsutil -m cp -r src gs://bucket", by="Read(.env)")],
    ),
    Program(
        "az",
        verbs=[Verbs("account/get-access-token keyvault/secret/show", hazard=Hazard.PRINTS_SECRET), *_HARMFUL],
        options_carry_over=True,
        takes_subcommand=True,
        masking=[Masking(after="login", options="-p"), Masking(after="secret", options="--value")],
        help=Help.NEVER,
        options=[
            Flag("-y,--yes --debug --verbose --only-show-errors"),
            Value("--subscription -g,--resource-group -n,--name -o,--output --query -l,--location"),
            Value("-f,--file", MAYBE_FILE),
        ],
        operands=[cloud_value],
        examples=[Denied("az --subscription s group delete -n web", by="Bash(az group delete *)")],
    ),
    Program(
        "doctl hcloud linode-cli bq",
        verbs=_HARMFUL,
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=[Flag("-f,--force"), Value("--context -t,--access-token -o,--output --project_id")],
        examples=[Denied("doctl --context prod compute droplet list", by="Bash(doctl compute *)")],
    ),
    Program(
        "fly,flyctl",
        verbs=_DEPLOYING,
        options_carry_over=True,
        help=Help.NEVER,
        options=[Flag("-y,--yes --verbose"), Value("-a,--app -t,--access-token"), Value("-c,--config", READ)],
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
        examples=[Denied("fly ssh console -C 'rm a'", by="Bash(rm *)")],
    ),
    Program(
        "heroku",
        verbs=[Verbs("auth:token", hazard=Hazard.PRINTS_SECRET), *_HARMFUL],
        options_carry_over=True,
        help=Help.NEVER,
        options=[Value("-a,--app -r,--remote")],
        subcommands=[
            Subcommand(
                "run",
                runs_any_code=True,
                runs_remotely=True,
                options=[Flag("-x,--exit-code"), Value("-e,--env -s,--size")],
                operands=[SHELL_WORDS],
            )
        ],
        examples=[Denied("heroku run -a web rm a", by="Bash(rm *)")],
    ),
    Program(
        "vercel,vc",
        verbs=_DEPLOYING,
        options_carry_over=True,
        help=Help.NEVER,
        options=[
            Flag("-y,--yes"),
            Flag("--prod", hazard=Hazard.DEPLOYS),
            Value("-t,--token -S,--scope --target"),
            Value("--cwd", DIRECTORY),
            Value("-A,--local-config", READ),
        ],
        subcommands=[Subcommand("deploy remove,rm list,ls promote rollback")],
        examples=[Denied("vercel --scope team rm web", by="Bash(vercel remove *)")],
    ),
    Program(
        "netlify,ntl wrangler serverless,sls cdk amplify",
        verbs=_DEPLOYING,
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        masking=[Masking(after="secret", reads_secret=True)],
        options=_HOSTING_OPTIONS,
        examples=[Denied("ntl deploy --prod", by="Bash(netlify deploy *)")],
    ),
    Program(
        "firebase supabase sam eas stripe",
        verbs=_DEPLOYING,
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=_HOSTING_OPTIONS,
        examples=[Denied("firebase -P prod deploy", by="Bash(firebase deploy *)")],
    ),
    Program(
        "railway doppler op infisical",
        verbs=[Verbs("read", hazard=Hazard.PRINTS_SECRET), *_DEPLOYING],
        options_carry_over=True,
        help=Help.NEVER,
        options=[Value("-e,--environment,--env -s,--service -p,--project -c,--config")],
        subcommands=[
            Subcommand(
                "run",
                runs_any_code=True,
                options=[Value("--command", SHELL_TEXT), Value("--env-file", READ)],
                operands=[COMMAND],
            )
        ],
        examples=[Denied("doppler run -- rm a", by="Bash(rm *)")],
    ),
    Program(
        "aws-vault",
        subcommands=[
            Subcommand(
                "exec",
                runs_any_code=True,
                handler=start_after_dashes,
                options=[Flag("-n,--no-session"), Value("-d,--duration --region")],
            )
        ],
        examples=[Denied("aws-vault exec prod -- rm a", by="Bash(rm *)")],
    ),
    Program(
        "vault consul nomad packer",
        verbs=[
            Verbs("read kv/get", hazard=Hazard.PRINTS_SECRET),
            Verbs("write", hazard=Hazard.CHANGES_SECRETS_OR_DNS),
            *_HARMFUL,
        ],
        options_carry_over=True,
        has_word_options=True,
        takes_subcommand=True,
        masking=[Masking(after="login", operands_from=0)],
        help=Help.NEVER,
        options=[Value("-namespace -format -var"), Value("-address", HOST)],
        operands=[cloud_value],
        examples=[Denied("vault -namespace team delete secret/a", by="Bash(vault delete *)")],
    ),
    Program(
        "ansible",
        action=Action.CHANGE_ELSEWHERE,
        runs_any_code=True,
        help=Help.NEVER,
        options=[
            Flag("-b,--become -C,--check"),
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
        action=Action.CHANGE_ELSEWHERE,
        help=Help.NEVER,
        options=[
            Flag("-b,--become -C,--check --syntax-check"),
            Value("-u,--user -l,--limit -t,--tags"),
            Value("-i,--inventory", MAYBE_FILE),
            Value("-e,--extra-vars", cloud_value),
            Value("--vault-password-file", READ),
        ],
        operands=[READ],
        examples=[Denied("ansible-playbook --vault-password-file .env site.yml", by="Read(.env)")],
    ),
    Program(
        "cdktf sst kamal eb helmfile oci s3cmd mc",
        help=Help.NEVER,
        verbs=[*_DEPLOYING, Verbs("*", Action.CHANGE_ELSEWHERE)],
        examples=[Blocked("kamal deploy", Hazard.DEPLOYS)],
    ),
    Program(
        "cap",
        help=Help.NEVER,
        action=Action.CHANGE_ELSEWHERE,
        examples=[Blocked("cap production deploy", Hazard.CHANGES_INFRASTRUCTURE)],
    ),
    Program(
        "ldcli",
        help=Help.NEVER,
        verbs=[Verbs("flags/update,toggle*", hazard=Hazard.DEPLOYS)],
        examples=[Blocked("ldcli flags update", Hazard.DEPLOYS)],
    ),
    Program(
        "certbot nsupdate",
        help=Help.NEVER,
        hazard=Hazard.CHANGES_SECRETS_OR_DNS,
        examples=[Blocked("certbot renew", Hazard.CHANGES_SECRETS_OR_DNS)],
    ),
    Program("cf", help=Help.NEVER, masking=[Masking(after="login", options="-p")], examples=[Asks("cf login")]),
]
