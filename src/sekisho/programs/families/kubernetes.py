"""Kubernetes and the tools around it."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.copying import transfer
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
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
    spellings_in,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.service_verbs import HELP, LONG_HELP, only_shows
from sekisho.programs.starters import start_after_dashes
from sekisho.programs.values import url_or_file
from sekisho.syntax.sketch import is_known
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word


def _manifests(run: Run, word: Word) -> None:
    for name in run.text(word).split(","):
        run.use(HOST if "://" in name else READ, name)


def _keyed_files(run: Run, word: Word) -> None:
    """`file` or `key=file`"""
    for name in run.text(word).split(","):
        run.use(READ, name.rpartition("=")[2])


def _bundled_kubectl(run: Run) -> None:
    """`microk8s kubectl ...`, `minikube kubectl -- ...`"""
    words = run.part.argv[run.command.starts_at + 1 :]
    run.spawn(["kubectl", *(words[1:] if words[:1] == ["--"] else words)])


def _each_kind(run: Run) -> None:
    """`kubectl get pods,secrets` is one command for each kind."""
    listed = "".join(run.texts(run.command.operands[:1]))
    if "," in listed and listed in run.part.argv:
        for kind in listed.split(",")[:32]:
            run.spawn([kind if word == listed else word for word in run.part.argv])


def _kinds_in(command: Command) -> set[str]:
    """The kinds of object in `pods,secrets`, in `pod/a secret/b` and in `secrets.v1`."""
    first, *others = sketches_of(command.operands) or [""]
    names = [*first.split(","), *(word for word in others if "/" in word and "=" not in word)]
    spellings = spellings_in(_RESOURCE_KINDS)
    kinds = (name.lower().partition("/")[0].partition(".")[0] for name in names)
    return {spellings.get(kind, kind) for kind in kinds}


def _on_cluster(part: Part, project: Project) -> Action | Hazard | None:
    """What the kind of object, or a selector, makes of a verb."""
    command = command_of(part)
    verb, kinds = "".join(command.subcommands[:1]), _kinds_in(command)
    if verb in ("get", "describe"):
        return _shown(command, kinds)
    if verb == "delete":
        # A controller makes these again, or the manifests do. The other kinds may take data with them.
        is_replaceable = kinds <= _REPLACEABLE_KINDS and not command.has("--all", "--all-namespaces", "--filename")
        return Hazard.CHANGES_INFRASTRUCTURE if is_replaceable else None
    if verb not in _CHANGING_VERBS:
        return None
    if verb == "create" and "token" in kinds:
        return Hazard.PRINTS_SECRET
    return _changed(command, kinds)


def _shown(command: Command, kinds: set[str]) -> Action | Hazard | None:
    layouts = command.all_values("--output", "--template")
    shows_content = any(layout not in ("name", "wide") for layout in layouts)
    if "secret" in kinds and shows_content:
        return Hazard.PRINTS_SECRET
    may_be_secret = "secret" in kinds or not all(map(is_known, kinds)) or command.has("--filename", "--kustomize")
    # `describe` hides the values of a secret, except for the token of a service account.
    return Action.OTHER if may_be_secret and (shows_content or command.subcommands == ["describe"]) else None


def _changed(command: Command, kinds: set[str]) -> Hazard | None:
    if not kinds.isdisjoint(("role", "rolebinding", "clusterrole", "clusterrolebinding")):
        return Hazard.GRANTS_ACCESS
    if "secret" in kinds:
        return Hazard.CHANGES_SECRETS_OR_DNS
    if "daemonset" in kinds or command.has("--all", "--all-namespaces", "--selector"):
        return Hazard.CHANGES_INFRASTRUCTURE
    return None


_CHANGING_VERBS = "apply create replace patch edit scale set label annotate".split()
_REPLACEABLE_KINDS = frozenset("pod job replicaset".split())


def _release_status(part: Part, project: Project) -> Action | None:
    """As JSON or YAML, and in the debug output, a release comes with its values and its secrets."""
    command = command_of(part)
    return Action.OTHER if command.all_values("--output", "--debug") else None


_SELECT = [
    Flag("-R,--recursive -A,--all-namespaces --all --force -w,--watch"),
    Value("-l,--selector --field-selector --grace-period --timeout"),
    OptionalValue("--dry-run --wait"),
    Value("-f,--filename", _manifests),
    Value("-k,--kustomize", MAYBE_FILE),
]
_RESOURCE_KINDS = """pod,pods,po namespace,namespaces,ns node,nodes,no service,services,svc secret,secrets
    deployment,deployments,deploy statefulset,statefulsets,sts daemonset,daemonsets,ds job,jobs
    replicaset,replicasets,rs cronjob,cronjobs,cj configmap,configmaps,cm ingress,ingresses,ing
    pv,persistentvolume,persistentvolumes pvc,persistentvolumeclaim,persistentvolumeclaims
    crd,crds,customresourcedefinition,customresourcedefinitions serviceaccount,serviceaccounts,sa"""
_CLUSTER_OPTIONS = [
    Value("-n,--namespace --context -p,--profile --region"),
    HELP,
    Value("--kubeconfig", MAYBE_FILE, action=Action.OTHER),
    Value("--server", HOST),
]
_CHART = [
    Flag("-i,--install --atomic --wait --force --create-namespace"),
    Value("--set,--set-string,--set-json --version --timeout"),
    OptionalValue("--dry-run"),
    Value("-f,--values", _manifests),
    Value("--set-file", _keyed_files),
    Value("--repo", HOST),
    Value("--post-renderer", SHELL_TEXT, action=Action.OTHER),
]

PROGRAMS = [
    Program(
        "kubectl oc",
        refine=_on_cluster,
        check=only_shows,
        verbs=[
            Verbs("delete", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
            Verbs("drain cordon taint", hazard=Hazard.CHANGES_INFRASTRUCTURE),
            Verbs("cluster-info/dump"),
            Verbs("get describe logs top wait diff explain events version cluster-info", Action.READ_ELSEWHERE),
            Verbs("api-resources api-versions rollout/status,history auth/can-i,whoami", Action.READ_ELSEWHERE),
            Verbs("config/view,current-context,get-* plugin/list completion help options", Action.INSPECT),
            Verbs("config kustomize"),
            Verbs("*", Action.CHANGE_ELSEWHERE),
        ],
        options_carry_over=True,
        help=Help.SUBCOMMANDS,
        masking=[Masking(after="login", options="-p"), Masking(after="secret", pairs="--from-literal", separator="=")],
        has_short_help=True,
        options=[
            Value("""-n,--namespace --context --cluster --user -o,--output --cache-dir --request-timeout"""),
            Value("--as --as-group --as-uid --token --username --password --tls-server-name", action=Action.OTHER),
            Value("--profile -v,--v --vmodule", action=Action.OTHER),
            OptionalValue("--warnings-as-errors --match-server-version"),
            OptionalValue("--insecure-skip-tls-verify", hazard=Hazard.DISARMS_CHECK),
            LONG_HELP,
            Value("--kubeconfig", MAYBE_FILE, action=Action.OTHER),  # It can name a program to log in with.
            Value("-s,--server", HOST),
            Value("--certificate-authority --client-certificate --client-key", READ),
            Value("--profile-output", WRITE),
        ],
        examples=[
            Denied("kubectl --context prod delete ns/web", by="Bash(kubectl delete namespace *)"),
            Denied("kubectl -n web get -o yaml secrets", by="Bash(kubectl get secret *)"),
            Denied("kubectl --as admin certificate -n x approve web", by="Bash(kubectl certificate approve *)"),
            Denied("kubectl get cm,secrets", by="Bash(kubectl get secret *)"),
            Denied("kubectl exec -n web pod -c app -- rm a", by="Bash(rm *)"),
            Denied("kubectl create secret generic x --from-file=key=.env", by="Read(.env)"),
            Cleared("kubectl get pods -n web"),
            NotCleared("kubectl -n prod get pods"),
            NotCleared("kubectl apply -f a.yaml"),
            NotCleared("kubectl delete pod web --dry-run=client"),
            Cleared("kubectl get secrets"),
            Cleared("kubectl logs deploy/web --timestamps --since 1h"),
            NotCleared("kubectl describe secret db"),
            NotCleared("kubectl get --raw /api/v1/secrets"),
            NotCleared("kubectl get -f notes.txt -o yaml"),
            NotCleared("kubectl get pods --server https://other.example"),
            Blocked("kubectl get pod/web secrets/db -o json", Hazard.PRINTS_SECRET),
            Blocked("kubectl get secret db --template '{{.data}}'", Hazard.PRINTS_SECRET),
            Blocked("kubectl delete pod web", Hazard.CHANGES_INFRASTRUCTURE),
            Blocked("kubectl delete pod/web pvc/data", Hazard.DESTROYS_INFRASTRUCTURE),
            Blocked("kubectl delete ns web", Hazard.DESTROYS_INFRASTRUCTURE),
            Blocked("kubectl get secret db -o yaml", Hazard.PRINTS_SECRET),
            Blocked("kubectl -n prod scale deploy web --replicas 0", Hazard.CHANGES_INFRASTRUCTURE),
            Blocked("kubectl create clusterrolebinding x --clusterrole admin", Hazard.GRANTS_ACCESS),
        ],
        subcommands=[
            Subcommand(
                "exec",
                runs_any_code=True,
                runs_remotely=True,
                handler=start_after_dashes,
                options=[
                    Flag("-i,--stdin -t,--tty -q,--quiet"),
                    Value("-c,--container --pod-running-timeout"),
                    Value("-f,--filename", _manifests),
                ],
            ),
            Subcommand(
                "run debug",
                runs_any_code=True,
                runs_remotely=True,
                handler=start_after_dashes,
                options=[
                    Flag("-i,--stdin -t,--tty --rm --command"),
                    Value("--image --env --restart --target -c,--container -l,--labels --overrides --port"),
                ],
            ),
            Subcommand(
                "get describe delete edit patch replace scale label annotate expose autoscale wait top taint",
                resource_kinds=_RESOURCE_KINDS,
                handler=_each_kind,
                options=[
                    *_SELECT,
                    Flag("""--now --no-headers --show-labels --show-kind --ignore-not-found --watch-only --containers
                        --show-managed-fields --output-watch-events --sum"""),
                    Value("-L,--label-columns --template --chunk-size --subresource"),
                    OptionalValue("--show-events"),
                    Value("-p,--patch --type --replicas --for --sort-by"),
                    OptionalValue("--cascade"),
                    Value("--patch-file", READ),
                ],
                operands=[TEXT],
            ),
            Subcommand("apply diff", options=[*_SELECT, Flag("--prune --server-side")], operands=[TEXT]),
            Subcommand(
                "create",
                resource_kinds=_RESOURCE_KINDS,
                options=[
                    *_SELECT,
                    Value("--from-literal --image --clusterrole --role --serviceaccount"),
                    Value("--from-file", _keyed_files),
                    Value("--from-env-file --cert --key", READ),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "logs",
                options=[
                    Flag("-f,--follow -p,--previous --all-containers --all-pods --timestamps --prefix --ignore-errors"),
                    Value("-c,--container -l,--selector --tail --since --since-time --limit-bytes --max-log-requests"),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "drain cordon uncordon port-forward proxy attach",
                options=[Flag("--force")],
                operands=[TEXT],
            ),
            Subcommand(
                "explain events version cluster-info api-resources api-versions completion help options",
                options=[
                    Flag("-A,--all-namespaces -w,--watch --recursive --short --no-headers"),
                    OptionalValue("--client --namespaced"),
                    Value("--for --types --api-version --api-group --verbs --sort-by"),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "cp",
                recurses=True,
                handler=transfer,
                options=[Flag("--no-preserve"), Value("-c,--container --retries")],
            ),
            Subcommand(
                "config",
                subcommands=[
                    Subcommand(
                        "use-context,use view current-context get-contexts set-context",
                        options=[Flag("--minify --current"), Flag("--raw --flatten", hazard=Hazard.PRINTS_SECRET)],
                        operands=[TEXT],
                    )
                ],
            ),
            Subcommand(
                "rollout",
                subcommands=[
                    Subcommand(
                        "restart undo status history pause resume",
                        resource_kinds=_RESOURCE_KINDS,
                        options=[*_SELECT, Value("--to-revision --revision")],
                        operands=[TEXT],
                    )
                ],
            ),
            Subcommand("auth", takes_subcommand=True, options=[Flag("--list -A,--all-namespaces -q,--quiet")]),
            Subcommand("set certificate plugin", takes_subcommand=True),
        ],
    ),
    Program(
        "helm",
        verbs=[
            Verbs("version help completion verify repo,plugin,dependency/list,ls", Action.INSPECT),
            Verbs("search show get/metadata", Action.READ_ELSEWHERE),
        ],
        check=only_shows,
        options_carry_over=True,
        help=Help.SUBCOMMANDS,
        masking=[Masking(after="login", options="-p")],
        has_short_help=True,
        options=[
            Flag("--debug"),
            Value("""-n,--namespace --kube-context --kube-token --kube-as-user --registry-config --repository-config
                --repository-cache --burst-limit --qps"""),
            LONG_HELP,
            Value("-o,--output"),
            Value("--kubeconfig", MAYBE_FILE, action=Action.OTHER),
            Value("--kube-apiserver", HOST),
        ],
        subcommands=[
            Subcommand("install upgrade", action=Action.CHANGE_ELSEWHERE, options=_CHART),
            Subcommand("template lint", action=Action.LINT, options=[*_CHART, Value("--output-dir", WRITE)]),
            Subcommand(
                "uninstall,delete,del,un",
                hazard=Hazard.DESTROYS_INFRASTRUCTURE,
                options=[Flag("--dry-run")],
            ),
            Subcommand(
                "rollback test",
                action=Action.CHANGE_ELSEWHERE,
                options=[Flag("--dry-run")],
            ),
            Subcommand(
                "list,ls history,hist",
                action=Action.READ_ELSEWHERE,
                options=[
                    Flag("""-A,--all-namespaces -a,--all -q,--short -d,--date -r,--reverse --no-headers --deployed
                        --failed --pending --superseded --uninstalled --uninstalling"""),
                    Value("-f,--filter -l,--selector -m,--max --offset"),
                ],
            ),
            Subcommand(
                "status",
                action=Action.READ_ELSEWHERE,
                refine=_release_status,
                options=[Flag("--show-desc --show-resources"), Value("--revision")],
            ),
            Subcommand(
                "push",
                hazard=Hazard.PUBLISHES,
                options=[Flag("--dry-run")],
            ),
            Subcommand(
                "package",
                action=Action.BUILD,
                options=[Value("-d,--destination", WRITE), Flag("--sign -u,--dependency-update", action=Action.OTHER)],
            ),
            Subcommand(
                "pull,fetch",
                options=[Flag("--dry-run")],
            ),
            Subcommand(
                "repo plugin",
                subcommands=[Subcommand("add,install remove,rm,uninstall list,ls update,up", operands=[TEXT])],
            ),
            Subcommand("registry get dependency,dep,dependencies", takes_subcommand=True),
            Subcommand(
                "show,inspect search",
                takes_subcommand=True,
                options=[Flag("-l,--versions -r,--regexp --devel"), Value("--version --max-col-width --jsonpath")],
                operands=[url_or_file],
            ),
            Subcommand("version help completion verify env", options=[Flag("--short"), Value("--keyring", READ)]),
        ],
        examples=[
            Denied("helm --kube-context prod del web", by="Bash(helm uninstall *)"),
            Cleared("helm list"),
            Cleared("helm show values bitnami/redis --version 1.2.3"),
            NotCleared("helm get values web"),
            NotCleared("helm status web -o json"),
            Blocked("helm del web", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "microk8s k3s k0s",
        subcommands=[Subcommand("kubectl", options_come_first=True, handler=_bundled_kubectl)],
        examples=[Denied("k3s kubectl delete pod web", by="Bash(kubectl delete *)")],
    ),
    Program(
        "flux argocd eksctl istioctl helmfile skaffold velero",
        verbs=[
            Verbs("account/generate-token", hazard=Hazard.PRINTS_SECRET),
            Verbs(
                """get list status version check logs events tree analyze proxy-status,ps
                app,appset,proj,cluster,repo,backup,restore,schedule/list,get,history,logs,resources,describe""",
                Action.READ_ELSEWHERE,
            ),
            Verbs("delete destroy uninstall */delete", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
            Verbs("*", Action.CHANGE_ELSEWHERE),
        ],
        check=only_shows,
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=[*_CLUSTER_OPTIONS, Flag("-A,--all-namespaces"), Value("-o,--output --cluster --name")],
        examples=[
            Cleared("flux get kustomizations -A"),
            Blocked("argocd app delete api", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "kind k3d",  # Their clusters are on this machine, and are made to be thrown away.
        check=only_shows,
        verbs=[Verbs("version get/clusters,nodes cluster,node,registry/list,ls", Action.INSPECT)],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=_CLUSTER_OPTIONS,
        examples=[
            Denied("kind --kubeconfig config delete cluster", by="Bash(kind delete *)"),
            Cleared("kind get clusters"),
            NotCleared("kind get kubeconfig"),
            NotCleared("kind delete cluster"),
        ],
    ),
    Program(
        "kustomize",
        verbs=[Verbs("build", Action.BUILD), Verbs("version", Action.INSPECT)],
        takes_subcommand=True,
        options_carry_over=True,
        help=Help.NEVER,
        options=[Value("-o,--output", WRITE), Flag("--enable-exec --enable-alpha-plugins", action=Action.OTHER)],
        examples=[Cleared("kustomize build docs")],
    ),
    Program(
        "stern",
        action=Action.READ_ELSEWHERE,
        check=only_shows,
        help=Help.NEVER,
        options=[
            *_CLUSTER_OPTIONS,
            Flag("-A,--all-namespaces --no-follow"),
            Value("-c,--container -l,--selector -s,--since --tail -i,--include -e,--exclude -o,--output"),
        ],
        examples=[Cleared("stern web --no-follow --tail 20")],
    ),
    Program(
        "minikube",
        check=only_shows,
        verbs=[Verbs("status version ip logs profile,addons,service/list image/ls", Action.INSPECT)],
        options_carry_over=True,
        help=Help.NEVER,
        options=_CLUSTER_OPTIONS,
        subcommands=[Subcommand("kubectl", options_come_first=True, handler=_bundled_kubectl)],
        examples=[Denied("minikube kubectl -- apply -f a.yml", by="Bash(kubectl apply *)")],
    ),
]
