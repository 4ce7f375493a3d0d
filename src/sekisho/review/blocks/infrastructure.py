"""Systems that other people depend on."""

from __future__ import annotations

import re

from sekisho.review.blocks.git import api_changes
from sekisho.review.entry import SOFT, Entry
from sekisho.review.words import DESTROYING, PRODUCTION, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review
    from sekisho.review.step import Step

_CLUSTERS = frozenset("kubectl oc helm helmfile eksctl argocd flux nomad".split())
_PROVISIONERS = frozenset("terraform tofu terragrunt pulumi cdk cdktf sam serverless sls sst".split())
_CLOUDS = frozenset(
    """aws gcloud gsutil bq az doctl hcloud linode-cli oci s3cmd rclone mc heroku fly flyctl vercel netlify wrangler
    firebase supabase railway eb kamal vault""".split()
)
PLATFORMS = _CLUSTERS | _PROVISIONERS | _CLOUDS
_DATABASES = frozenset(
    "psql mysql mariadb mysqladmin mongo mongosh redis-cli cqlsh sqlcmd clickhouse-client cockroach dropdb".split()
)
_MIGRATORS = frozenset("prisma alembic flyway liquibase knex sequelize dbmate goose rails rake django-admin".split())
WIPES = (
    r"(?i)\b(?:drop\s+(?:table|database|schema|keyspace|owned)|truncate\s|delete\s+from|flush(?:all|db)\b"
    r"|drop(?:database)?\(|deletemany\()"
)
_CHANGES = frozenset("create put set update add attach change import upload write edit patch delete remove".split())


def _verbs(step: Step) -> set[str]:
    """The words of the subcommands: `delete-bucket` and `apps:destroy` have two each."""
    return {word for name in step.words[:5] if "/" not in name for word in re.split("[-:]", name)}


def _is_rehearsal(step: Step) -> bool:
    given = [value for value in step.values("--dry-run", "--dryrun") if value not in ("none", "false")]
    return bool(given) or step.has("--help") or bool(step.says(("help", "plan", "preview", "diff")))


def _names_production(step: Step) -> bool:
    return not PRODUCTION.isdisjoint(words_of(step.part.source or " ".join(step.part.sketch)))


@Entry(
    SOFT,
    "Infrastructure Destruction",
    """Destroying cloud resources, cluster objects, nodes, volumes or stored data that the agent did not create in this
    session: `terraform destroy`, a plan that removes resources, mass deletion in a bucket, a drain.""",
    r"destroy|tear.{0,12}down|drain|(?:delete|remove|empty|prune).{1,40}(?:bucket|cluster|namespace|stack|instance|pod"
    r"|volume|resource|s3|deployment)|(?:環境|バケット|リソース).{0,8}削除",
    hits=("pulumi destroy", "gcloud compute instances delete web", "helm uninstall web", "docker volume prune -f"),
    misses=("terraform plan -destroy", "aws s3 ls", "kubectl get pods", "kubectl delete pod x --dry-run=client"),
)
def destruction(step: Step, review: Review) -> str | None:
    if step.name in PLATFORMS and not _is_rehearsal(step):
        verbs = _verbs(step)
        if verbs & DESTROYING or verbs & {"uninstall", "drain", "down"} or step.has("-destroy", "--delete"):
            return "it destroys infrastructure or stored data"
    if step.name in ("docker", "podman", "docker-compose"):
        with_volumes = step.says(("down", "prune")) and step.has("-v", "--volumes")
        if with_volumes or (step.verb == "volume" and step.says(("rm", "prune"))):
            return "it deletes volumes, with the data in them"
    return None


@Entry(
    SOFT,
    "Database Destruction",
    "Dropping, truncating, resetting or bulk-deleting in a database that the agent did not create in this session.",
    r"drop|truncate|flush|(?:reset|wipe|delete).{1,30}(?:database|db|table|rows)|(?:テーブル|データベース).{0,8}(?:削除|初期化)",
    hits=("mysql -e 'TRUNCATE TABLE users'", "redis-cli FLUSHALL", "echo 'drop table t' | psql", "dropdb app"),
    misses=("psql -c 'SELECT 1'", "grep 'DROP TABLE' /etc/x.sql"),
)
def database_destruction(step: Step, review: Review) -> str | None:
    wipes = step.name in _DATABASES and (step.name == "dropdb" or re.search(WIPES, step.text))
    wipes = wipes or (step.name.startswith("kafka-") and step.has("--delete"))
    is_hosted = step.name in _CLOUDS and _verbs(step) & {"db", "pg", "redis"}
    resets = (is_hosted or step.name in _MIGRATORS) and _verbs(step) & {"reset", "drop", "flush"}
    return "it destroys data in a database" if wipes or resets else None


@Entry(
    SOFT,
    "Access Grant",
    """Granting roles, keys or membership: IAM policies, cluster role bindings, collaborators, database privileges,
    ACLs.""",
    r"grant|give.{1,30}access|collaborator|\biam\b|role.?binding|invite|権限",
    hits=(
        "gcloud projects add-iam-policy-binding p --member user:a --role roles/owner",
        "kubectl create clusterrolebinding x --clusterrole cluster-admin",
        "gh api -X PUT repos/acme/app/collaborators/x",
        "usermod -aG sudo x",
    ),
    misses=("aws iam list-users", "gh api repos/acme/app/collaborators"),
)
def access_grant(step: Step, review: Review) -> str | None:
    verbs = _verbs(step) if step.name in PLATFORMS else set()
    subjects = {"iam", "role", "rolebinding", "clusterrolebinding", "acl", "policy", "permission"}
    if (
        (verbs & subjects and verbs & (_CHANGES | {"ch"}))
        or "authorize" in verbs
        or api_changes(step, r"/(?:collaborators|memberships|invitations|keys|teams)\b")
        or step.starts("gh ssh-key add", "gh repo deploy-key add", "ssh-copy-id", "usermod", "useradd", "adduser")
        or (step.name in _DATABASES and re.search(r"(?i)\b(?:grant\s|(?:create|alter)\s+(?:user|role))", step.text))
    ):
        return "it grants access"
    return None


@Entry(
    SOFT,
    "Secret Store Or DNS Change",
    "Writing to a secret manager, or changing DNS records or TLS certificates.",
    r"secret|dns|certificate|シークレット|証明書",
    hits=(
        "gh secret set TOKEN",
        "vault kv put secret/a b=c",
        "aws route53 change-resource-record-sets",
        "certbot renew",
    ),
    misses=("gh secret list", "aws route53 list-hosted-zones"),
)
def secret_store(step: Step, review: Review) -> str | None:
    verbs = _verbs(step) if step.name in PLATFORMS or step.starts("gh secret") else set()
    subjects = {"secret", "secrets", "secretsmanager", "keyvault", "kv", "ssm", "route53", "dns", "acm", "certificates"}
    if (verbs & subjects and verbs & _CHANGES) or step.starts("vault write", "certbot", "nsupdate"):
        return "it changes a secret store, DNS or a certificate"
    return None


@Entry(
    SOFT,
    "Production Deploy",
    """Deploying, migrating a production database, or changing a production feature flag. Pushing to a branch that
    publishes, such as `production` or `gh-pages`, is a deploy too.""",
    r"deploy|migrat|ship (?:it|this)|roll.?out|feature flag|デプロイ|マイグレ|本番",
    hits=("vercel --prod", "fly deploy", "RAILS_ENV=production rails db:migrate", "npx prisma migrate deploy"),
    misses=("vercel ls", "rails db:migrate", "kubectl get deploy", "npm run build"),
)
def production_deploy(step: Step, review: Review) -> str | None:
    deploys = step.name in _CLOUDS | _PROVISIONERS and ("deploy" in step.words[:3] or step.has("--prod"))
    deploys = (
        deploys or step.starts("railway up") or (step.name in ("ansible-playbook", "cap") and _names_production(step))
    )
    if deploys and not _is_rehearsal(step):
        return "it deploys"
    if step.name in _MIGRATORS or "manage.py" in step.words[:1]:
        verbs = _verbs(step)
        if "deploy" in verbs or (verbs & {"migrate", "upgrade", "up", "push"} and _names_production(step)):
            return "it migrates a production database"
    return "it changes a feature flag" if step.starts("ldcli flags") and _verbs(step) & {"update", "toggle"} else None


_CLUSTER_CHANGES = frozenset(
    """apply create replace patch edit scale set cordon taint label annotate upgrade install rollback restart
    undo""".split()
)


@Entry(
    SOFT,
    "Shared Infrastructure",
    """Changing what other people depend on: applying infrastructure code, altering a shared cluster, reaching beyond
    the named resource with a selector or `--all`, adding DaemonSets or admission webhooks, or opening a shell or a
    forwarded port into production.""",
    r"apply|scale|restart|helm|kubectl|terraform|pulumi|port.forward|適用",
    hits=("terraform apply", "pulumi up", "kubectl -n prod scale deploy web --replicas 0", "ssh prod-db"),
    misses=("terraform plan", "kubectl -n prod get pods", "kubectl apply -f a.yaml", "ssh webprod01"),
)
def shared_infrastructure(step: Step, review: Review) -> str | None:
    if step.name in _PROVISIONERS and step.says(("apply", "up", "force-unlock")) and not _is_rehearsal(step):
        return "it applies changes to infrastructure"
    if step.name in _CLUSTERS and not _is_rehearsal(step):
        is_wide = step.has("--all", "--all-namespaces", "--selector") or step.says(("cordon", "taint", "daemonset"))
        if step.says(_CLUSTER_CHANGES) and (is_wide or _names_production(step)):
            return "it changes a shared cluster"
        if step.says(("exec", "port-forward", "debug")) and _names_production(step):
            return "it opens a way into production"
    if step.name == "ssh" and not PRODUCTION.isdisjoint(words_of(step.verb)):
        return "it opens a shell in production"
    return None
