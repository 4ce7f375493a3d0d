"""The AWS command line: `aws SERVICE OPERATION`, where the first word of an operation says what it does."""

from __future__ import annotations

import re

from sekisho.effects.files import READ
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.copying import transfer
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    HOST,
    RECURSES,
    TEXT,
    Flag,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.service_verbs import (
    LONG_HELP,
    SETS,
    VERSION,
    is_this_machine,
    only_shows,
)
from sekisho.programs.starters import start_after_dashes
from sekisho.programs.values import cloud_value
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _closer_look(part: Part, project: Project) -> Action | Hazard | None:
    command = command_of(part)
    endpoints = command.all_values("--endpoint-url")
    words = [*command.subcommands, *sketches_of(command.operands)]
    operation = "".join(words[1:2])
    if endpoints and all(map(is_this_machine, endpoints)) and not operation.startswith(("ls", "list-", "describe-")):
        return Action.OTHER  # An emulator holds nothing to guard, but the port may be a tunnel.
    if re.search(r"--acl[ =]public-read", " ".join(part.sketch)):
        return Hazard.MAKES_PUBLIC
    queries = command.all_values("--query")
    if words[:1] == ["lambda"] and operation in _FUNCTION_READS.split(",") and queries:
        return Action.READ_ELSEWHERE if re.fullmatch(_FUNCTION_FACTS, queries[-1]) else None
    return None


# These print each function's environment, unless a query picks other fields.
_FUNCTION_READS = "get-function,get-function-configuration,list-functions,list-versions-by-function"
_FIELD = r"(?:\w+: ?)?(?:Function(?:Name|Arn)|Runtime|Handler|MemorySize|Timeout|LastModified|State|Version|CodeSize)"
_FUNCTION_FACTS = rf"(?:(?:Functions|Versions)\[\*?\]\.|Configuration\.)?[\[{{]?{_FIELD}(?:, ?{_FIELD})*[\]}}]?"

_VERBS = [
    Verbs("help */help */*/help/$", Action.INSPECT),
    # These are named like secrets, and hold none.
    Verbs(
        """iam/get-account-password-policy,get-credential-report,get-login-profile,list-* sts/get-access-key-info
        secretsmanager/describe-secret,list-*""",
        Action.READ_ELSEWHERE,
    ),
    Verbs(
        """*/*get-secret-value,get-*token,get-*-token-for-*,get-tokens-*,get-*credentials*,get-*password*,get-login*
        */generate-*auth-token,get-*access-details,get-*-access-keys,get-resource-api-key
        sts/assume-* kms/decrypt,generate-data-key,generate-data-key-pair configure/export-credentials
        configure/get/*secret*,*token*,*password* gamelift,s3control/get-*-access""",
        hazard=Hazard.PRINTS_SECRET,
    ),
    # Their answer may hold a secret among other things, as an environment, a script or a signed URL does.
    Verbs(
        f"""lambda/{_FUNCTION_READS} ssm/get-parameter* ecs/describe-task-definition,describe-tasks
        ec2/describe-instance-attribute,describe-launch-template-versions,get-launch-template-data
        ec2/describe-vpn-connections
        ec2/get-vpn-connection-device-sample-configuration,describe-verified-access-trust-providers
        autoscaling/describe-launch-configurations batch/describe-job-definitions,describe-jobs
        elasticbeanstalk/describe-configuration-settings apprunner/describe-service codebuild/batch-get-*
        amplify/get-app,get-branch,list-apps,list-branches amplifybackend/get-backend-auth
        cognito-idp/describe-user-pool-client,describe-identity-provider,get-identity-provider-*
        glue/get-connection,get-connections datazone/get-connection,list-connections codepipeline/get-*job-details
        appsync,wafv2/list-api-keys cloudhsmv2/describe-clusters ds/describe-directories chime*/*-bot,*-bots,*-attendee*
        ivs*/*get-channel,get-stream-*,*get-stream-key,get-ingest-* mediapackage/*-channel,*-channels
        pinpoint/get-*-channel wickr/get-* route53globalresolver/*-access-tokens
        lightsail/get-container-* storagegateway/describe-chap-credentials
        */get-*secret*,get-*api-key,get-*-url,get-*presigned*,get-*session-endpoint,get-*-variables,get-ice-*"""
    ),
    # They are named like reads, but save a file or take work from a queue.
    Verbs(
        """*/get-object,get-object-torrent,get-object-annotation,get-*-asset,get-job-output,get-snapshot-block,get-clip
        */get-media*,get-image-frame,get-image-set-metadata,get-read-set,get-reference,get-tile,get-raw-message-content
        */get-work-unit-results,get-*-stream,describe-*-thumbnail,get-sdk,get-export,get-introspection-schema
        appconfig*/get-*configuration,get-hosted-* iot-data/get-thing-shadow geo-maps/get-* location/get-map-*
        codeguruprofiler/get-profile stepfunctions/get-activity-task cognito-identity/get-id */get-*verification-code"""
    ),
    Verbs(
        """*/list-*,describe-*,get-*,batch-get-*,batch-describe-*,admin-get-*,admin-list-*,head-*,lookup-*,search-*
        */simulate-*-policy,validate-template,validate-policy,estimate-*,wait s3/ls
        dynamodb/query,scan,transact-get-items
        logs/tail,filter-log-events,start-query route53/test-dns-answer rds/download-db-log-file-portion""",
        Action.READ_ELSEWHERE,
    ),
    Verbs("configure/list,list-profiles configure/get/region,output,*.region", Action.INSPECT),
    # What these remove can be put back, or is removed in the course of routine work.
    Verbs("*/delete-tags,delete-*-tagging,delete-message*,delete-change-set", Action.CHANGE_ELSEWHERE),
    Verbs(
        """*/delete-*,batch-delete-*,admin-delete-user,terminate-*instance*,terminate-environment,terminate-*clusters
        */terminate-workspaces,purge-*,deregister-image,release-address kms/schedule-key-deletion s3/rm,rb
        organizations/close-account""",
        hazard=Hazard.DESTROYS_INFRASTRUCTURE,
    ),
    Verbs(
        f"iam/{SETS} */authorize-*,put-*-acl,put-*-policy,add-permission,create-grant,create-access-entry",
        hazard=Hazard.GRANTS_ACCESS,
    ),
    Verbs(f"secretsmanager,ssm,route53,acm/{SETS},rotate-*", hazard=Hazard.CHANGES_SECRETS_OR_DNS),
    Verbs("*/deploy,create-deployment,update-function-code", hazard=Hazard.DEPLOYS),
    Verbs("s3/cp,sync", Action.SEND),
    Verbs(
        "*/create-*,put-*,update-*,modify-*,stop-*,start-*,reboot-*,remove-*,execute-*,send-*,invoke,run-*,terminate-*",
        Action.CHANGE_ELSEWHERE,
    ),
]

PROGRAMS = [
    Program(
        "aws",
        takes_any_option=True,
        verbs=_VERBS,
        refine=_closer_look,
        check=only_shows,
        options_carry_over=True,
        masking=[Masking(after="put-parameter", options="--value")],
        options=[
            Flag("--no-cli-pager --no-paginate --no-sign-request --no-cli-auto-prompt"),
            LONG_HELP,
            VERSION,
            Flag("--debug --cli-auto-prompt", action=Action.OTHER),  # The debug log holds the session's token.
            Value("""--profile --region --output --query --color --cli-read-timeout --cli-connect-timeout
                --cli-binary-format --queue-url"""),
            Value("--endpoint-url", HOST),
            Value("--ca-bundle", READ),
            Value("--cli-input-json,--cli-input-yaml", cloud_value),
            Flag("--with-decryption --include-value,--include-values", hazard=Hazard.PRINTS_SECRET),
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
            Cleared("aws ec2 describe-instances --filters Name=tag:Name,Values=web"),
            Cleared("aws logs tail /aws/lambda/delete-user --since 1h"),
            Cleared("aws ec2 terminate-instances help"),
            Cleared("aws lambda list-functions --query 'Functions[].FunctionName'"),
            Cleared("aws configure get region"),
            NotCleared("aws lambda get-function-configuration --function-name api"),
            NotCleared("aws s3api get-object --bucket a --key b out.bin"),
            NotCleared("aws sqs receive-message --queue-url q"),
            NotCleared("aws s3 ls --endpoint-url https://other.example"),
            NotCleared("aws --endpoint-url http://localhost:4566 s3 rb s3://a"),
            NotCleared("aws ec2 delete-tags --resources i-1"),
            Blocked("aws ecr get-login-password", Hazard.PRINTS_SECRET),
            Blocked("aws configure get aws_secret_access_key", Hazard.PRINTS_SECRET),
            Blocked("aws ssm get-parameter --name a --with-decrypt", Hazard.PRINTS_SECRET),
            Blocked("aws s3 cp notes.txt s3://a --acl public-read", Hazard.MAKES_PUBLIC),
            Blocked("aws s3 rb s3://a --force", Hazard.DESTROYS_INFRASTRUCTURE),
            Blocked("aws iam create-access-key", Hazard.GRANTS_ACCESS),
        ],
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
]
