"""The command lines of Azure and of the smaller clouds. A subcommand that is not listed is read as an operand."""

from __future__ import annotations

from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    HOST,
    MAYBE_FILE,
    Flag,
    Help,
    Program,
    Value,
)
from sekisho.programs.secrets import Masking
from sekisho.programs.service_verbs import (
    DESTROYS,
    HELP,
    VERSION,
    nested_verbs,
    only_shows,
)
from sekisho.programs.values import cloud_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word


def _organization(run: Run, word: Word) -> None:
    """A URL, which gets the login."""
    if not run.text(word).startswith("https://dev.azure.com/"):
        run.use(HOST, word)


_AZURE_READS = "list,list-*,show,show-*,get-*,exists,wait,check-name,check-health,logs,tail,summarize"
_AZURE_VERBS = [
    Verbs("version find bicep/version,list-versions extension/list,show,list-available config/get", Action.INSPECT),
    Verbs("bicep/build,lint", Action.BUILD),
    Verbs("config configure extension bicep cache alias account/clear"),  # These change only this machine's own setup.
    # These are named like secrets, and hold none.
    Verbs(
        """keyvault/key,secret,certificate/list,list-* keyvault/key,certificate/show ad/app,sp/credential/list
        sql/db/show-connection-string""",
        Action.READ_ELSEWHERE,
    ),
    Verbs(
        """**/get-access-token,list-keys,list-*-keys,list-connection-strings,show-connection-string,list-publishing-*
        **/list-credentials,get-shared-keys,generate-sas,list-secrets keyvault/secret/show,download acr/credential/show
        **/keys,appsettings,connection-string,admin-key,query-key,shared-key/list,show appconfig/credential/list
        staticwebapp/secrets/list containerapp/**/secret/show ad/app,sp/credential/reset""",
        hazard=Hazard.PRINTS_SECRET,
    ),
    # Their answer may hold a secret among other things, or they save a login.
    Verbs(
        """**/get-*cred*,get-*key*,get-*token*,get-*secret*,get-*config*,get-*url*,get-*uri*,get-*sas*,get-*string*
        **/list-*cred*,list-*key*,list-*token*,list-*secret*,list-*url*,list-*sas*,list-*string*,show-*key*,show-*url*
        **/key,secret,secrets,credential,credentials,token,api-key,kv,variable,variable-group,nv,policy-key/list,show
        container,containerapp/show containerapp/job,revision/show **/app-insights/component/show
        webapp,functionapp/auth,config/**/show,list iot/**/show,list appconfig/revision/list
        network/vpn-connection/show network/express-route/**/auth,authorization,peering/show,list
        **/list-configuration,get-connection-info,show-device-config-script,show-secret,list-*passphrase"""
    ),
    Verbs(
        """boards/query graph/query monitor/log-analytics,app-insights/query storage/blob/url
        network/**/address-pool/list,show policy/set-definition/list,show acr/config/soft-delete/show
        storage/blob/service-properties/delete-policy/show
        */snapshot,run,trigger,link,export,restore-point/list,show network/private-dns/link/vnet/list,show
        pipelines/runs/list,show""",
        Action.READ_ELSEWHERE,
    ),
    Verbs("**/lock/delete role/assignment/delete tag/delete", hazard=Hazard.CHANGES_INFRASTRUCTURE),
    Verbs("ad/sp/create-for-rbac ad/group/member/add", hazard=Hazard.GRANTS_ACCESS),
    Verbs("webapp,containerapp/up deployment/*/create **/deployment/source/config-zip", hazard=Hazard.DEPLOYS),
    *nested_verbs(_AZURE_READS),
]
_SMALL_CLOUD_VERBS = [
    Verbs("version help", Action.INSPECT),
    Verbs(
        """**/kubeconfig/show **/kubeconfig-view,*-creds-view registry/docker-config auth/token
        databases,db,dbs,database/connection,conn""",
        hazard=Hazard.PRINTS_SECRET,
    ),
    # A database is shown with its password, and an app with its environment.
    Verbs("databases,db,dbs,database,d,apps,app,a,serverless,sls,config/**/get,list,ls,view,g,show"),
    Verbs("context,auth,plugin/delete,remove"),
    *nested_verbs("list,ls,get,describe,view,*-list", destroys=f"{DESTROYS},del"),
]

PROGRAMS = [
    Program(
        "az",
        verbs=_AZURE_VERBS,
        check=only_shows,
        takes_any_option=True,
        options_carry_over=True,
        takes_subcommand=True,
        masking=[Masking(after="login", options="-p"), Masking(after="secret", options="--value")],
        help=Help.NEVER,
        options=[
            HELP,
            Flag("-y,--yes --verbose --only-show-errors"),
            VERSION,
            Flag("--debug --open", action=Action.OTHER),
            Flag("--show-values --show-secrets", hazard=Hazard.PRINTS_SECRET),
            Value("--org,--organization", _organization),
            Value("--subscription -g,--resource-group -n,--name -o,--output --query -l,--location"),
            Value("-f,--file", MAYBE_FILE, action=Action.OTHER),
        ],
        operands=[cloud_value],
        examples=[
            Denied("az --subscription s group delete -n web", by="Bash(az group delete *)"),
            Cleared("az network vnet subnet list -g web --vnet-name main"),
            Cleared("az keyvault secret list --vault-name team"),
            Cleared("az group delete -h"),
            NotCleared("az container show -g web -n api"),
            NotCleared("az storage blob download -c a -n b -f out.bin"),
            NotCleared("az extension remove -n ml"),
            Blocked("az redis list-keys -n cache", Hazard.PRINTS_SECRET),
            Blocked("az webapp config appsettings list -n web", Hazard.PRINTS_SECRET),
            Blocked("az storage blob delete-batch -s a", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "doctl hcloud linode-cli",
        check=only_shows,
        verbs=_SMALL_CLOUD_VERBS,
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=[
            HELP,
            Flag("-f,--force --no-header --json --text --pretty"),
            Value("--context -t,--access-token -o,--output --format --region --tag-name -l,--selector"),
        ],
        examples=[
            Denied("doctl --context prod compute droplet list", by="Bash(doctl compute *)"),
            Cleared("doctl compute droplet list --format ID,Name"),
            NotCleared("doctl databases get 1"),
            Blocked("hcloud server delete web", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "oci",
        verbs=[Verbs("secrets/secret-bundle/get*", hazard=Hazard.PRINTS_SECRET), *nested_verbs("list")],
        check=only_shows,
        takes_any_option=True,
        help=Help.NEVER,
        options=[HELP],
        examples=[
            Cleared("oci compute instance list --compartment-id a"),
            Blocked("oci compute instance terminate --instance-id a", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "s3cmd mc",
        check=only_shows,
        verbs=[
            Verbs("ls du stat info tree", Action.READ_ELSEWHERE),
            Verbs("alias config"),
            Verbs("rm rb del", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
            Verbs("*", Action.CHANGE_ELSEWHERE),
        ],
        help=Help.NEVER,
        options=[HELP, Flag("-r,--recursive --json")],
        examples=[Cleared("s3cmd ls s3://a"), Blocked("mc rb --force store/a", Hazard.DESTROYS_INFRASTRUCTURE)],
    ),
    Program(
        "certbot nsupdate",
        verbs=[Verbs("certificates", Action.INSPECT)],
        help=Help.NEVER,
        hazard=Hazard.CHANGES_SECRETS_OR_DNS,
        examples=[Blocked("certbot renew", Hazard.CHANGES_SECRETS_OR_DNS)],
    ),
]
