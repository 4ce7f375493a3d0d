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
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.starters import start_after_dashes
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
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


def _on_cluster(part: Part, project: Project) -> Hazard | None:
    """What the kind of object, or a selector, makes of a verb."""
    command = command_of(part)
    verb = "".join(command.subcommands[:1])
    kinds = set("".join(sketches_of(command.operands[:1])).lower().split(","))
    shows_content = any(form not in ("name", "wide") for form in command.all_values("--output"))
    if verb == "get" and shows_content and any(kind.startswith("secret") for kind in kinds):
        return Hazard.PRINTS_SECRET
    if verb not in _CHANGING_VERBS:
        return None
    if not kinds.isdisjoint(("role", "rolebinding", "clusterrole", "clusterrolebinding")):
        return Hazard.GRANTS_ACCESS
    if "secret" in kinds:
        return Hazard.CHANGES_SECRETS_OR_DNS
    if "daemonset" in kinds or command.has("--all", "--all-namespaces", "--selector"):
        return Hazard.CHANGES_INFRASTRUCTURE
    return None


_CHANGING_VERBS = "apply create replace patch edit scale set label annotate".split()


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
    Value("--kubeconfig", MAYBE_FILE),
    Value("--server", HOST),
]

PROGRAMS = [
    Program(
        "kubectl oc",
        refine=_on_cluster,
        verbs=[
            Verbs("delete drain", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
            Verbs("cordon taint", hazard=Hazard.CHANGES_INFRASTRUCTURE),
            Verbs("get describe logs top wait diff explain events version cluster-info", Action.READ_ELSEWHERE),
            Verbs("api-resources api-versions rollout/status,history auth/can-i,whoami", Action.READ_ELSEWHERE),
            Verbs("config/view,current-context,get-contexts", Action.INSPECT),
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
            Value("--kubeconfig", MAYBE_FILE),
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
                    Flag("--now"),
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
                    Flag("-f,--follow -p,--previous --all-containers"),
                    Value("-c,--container -l,--selector --tail --since"),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "drain cordon uncordon port-forward proxy attach explain events version cluster-info",
                options=[Flag("--force")],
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
                        options=[Flag("--minify --current"), Flag("--raw", hazard=Hazard.PRINTS_SECRET)],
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
                        options=[*_SELECT, Value("--to-revision")],
                        operands=[TEXT],
                    )
                ],
            ),
            Subcommand("auth set certificate", takes_subcommand=True),
        ],
    ),
    Program(
        "helm",
        options_carry_over=True,
        help=Help.SUBCOMMANDS,
        masking=[Masking(after="login", options="-p")],
        has_short_help=True,
        options=[
            Flag("--debug"),
            Value("""-n,--namespace --kube-context --kube-token --kube-as-user --registry-config --repository-config
                --repository-cache --burst-limit --qps"""),
            Value("--kubeconfig", MAYBE_FILE),
            Value("--kube-apiserver", HOST),
        ],
        subcommands=[
            Subcommand(
                "install upgrade",
                action=Action.CHANGE_ELSEWHERE,
                options=[
                    Flag("-i,--install --atomic --wait --force --create-namespace"),
                    Value("--set,--set-string,--set-json --version --timeout"),
                    OptionalValue("--dry-run"),
                    Value("-f,--values", _manifests),
                    Value("--set-file", _keyed_files),
                    Value("--repo", HOST),
                    Value("--post-renderer", SHELL_TEXT, action=Action.OTHER),
                ],
            ),
            Subcommand(
                "template lint",
                action=Action.LINT,
                options=[
                    Flag("-i,--install --atomic --wait --force --create-namespace"),
                    Value("--set,--set-string,--set-json --version --timeout"),
                    OptionalValue("--dry-run"),
                    Value("-f,--values", _manifests),
                    Value("--set-file", _keyed_files),
                    Value("--repo", HOST),
                    Value("--post-renderer", SHELL_TEXT, action=Action.OTHER),
                ],
            ),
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
                "list,ls status history,hist",
                action=Action.READ_ELSEWHERE,
                options=[Flag("--dry-run")],
            ),
            Subcommand(
                "push",
                hazard=Hazard.PUBLISHES,
                options=[Flag("--dry-run")],
            ),
            Subcommand(
                "pull,fetch package",
                options=[Flag("--dry-run")],
            ),
            Subcommand(
                "repo plugin",
                subcommands=[Subcommand("add,install remove,rm,uninstall list,ls update,up", operands=[TEXT])],
            ),
            Subcommand("registry get show,inspect dependency,dep,dependencies", takes_subcommand=True),
        ],
        examples=[
            Denied("helm --kube-context prod del web", by="Bash(helm uninstall *)"),
            Cleared("helm list"),
            NotCleared("helm get values web"),
            Blocked("helm del web", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "microk8s k3s k0s",
        subcommands=[Subcommand("kubectl", options_come_first=True, handler=_bundled_kubectl)],
        examples=[Denied("k3s kubectl delete pod web", by="Bash(kubectl delete *)")],
    ),
    Program(
        "kind k3d skaffold flux argocd eksctl kustomize istioctl",
        verbs=[
            Verbs("**/delete,destroy,uninstall", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
            Verbs("*", Action.CHANGE_ELSEWHERE),
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=_CLUSTER_OPTIONS,
        examples=[
            Denied("kind --kubeconfig config delete cluster", by="Bash(kind delete *)"),
            Blocked("argocd app delete api", Hazard.DESTROYS_INFRASTRUCTURE),
        ],
    ),
    Program(
        "minikube",
        options_carry_over=True,
        help=Help.NEVER,
        options=_CLUSTER_OPTIONS,
        subcommands=[Subcommand("kubectl", options_come_first=True, handler=_bundled_kubectl)],
        examples=[Denied("minikube kubectl -- apply -f a.yml", by="Bash(kubectl apply *)")],
    ),
]
