"""Containers and clusters."""

_D = "docker,podman,nerdctl"
_K = "kubectl,oc"
_SHOW = "--format= -f,--filter= -q,--quiet -a,--all --no-trunc"
_START = """-i,--interactive -t,--tty -d,--detach -e,--env= --env-file=read -u,--user= -w,--workdir= --privileged
    --detach-keys="""
_CREATE = f"""{_START} --rm --init --read-only -P,--publish-all -q,--quiet --name= -v,--volume=containers.volume
    --mount=containers.mount -p,--publish= --network,--net= --platform= --entrypoint= -h,--hostname= -l,--label=
    --label-file=read --cidfile=write -m,--memory= -c,--cpu-shares= -a,--attach= --cpus= --gpus= --add-host= --cap-add=
    --cap-drop= --device= --dns= --expose= --group-add= --ipc= --pid= --uts= --userns= --link= --log-driver= --log-opt=
    --network-alias= --pull= --restart= --runtime= --security-opt= --shm-size= --stop-signal= --stop-timeout= --sysctl=
    --tmpfs= --ulimit= --volumes-from= --health-cmd= --health-interval= --health-retries= --health-timeout="""
_BUILD = """| -t,--tag= -f,--file=read --build-arg= --target= --platform= --secret=containers.mount --ssh= --label=
    --cache-from= --cache-to= -o,--output= --iidfile=write --progress= --network= --no-cache --pull --push --load
    -q,--quiet | arg"""
_PRUNE = "| -a,--all -f,--force --volumes --filter= | text*"
_SELECT = """-f,--filename=containers.manifest -k,--kustomize=arg -R,--recursive -l,--selector= --field-selector=
    -A,--all-namespaces --all --dry-run? --force --grace-period= --timeout= --wait? -w,--watch"""

TABLE = {
    _D: """sub version | -H,--host=host! -c,--context=! --config=arg! -l,--log-level= -D,--debug --tls! --tlsverify!
        --tlscacert=read! --tlscert=read! --tlskey=read! --url=host! --connection=! -r,--remote! -n,--namespace=!
        -v,--version:version""",
    "docker ps": f"reads | {_SHOW} -s,--size -l,--latest -n,--last= | text*",
    "docker images": f"reads | {_SHOW} --digests | text*",
    "docker logs": "reads | -f,--follow -n,--tail= --since= --until= -t,--timestamps --details | text",
    "docker inspect": "reads | -f,--format= --type= -s,--size | text*",
    "docker version,info": "reads | -f,--format=",
    "podman,nerdctl ps,images,logs,inspect,version,info": "| | text*",
    f"{_D} exec": f"code remote stop | {_START} | text command",
    f"{_D} run,create": f"code remote stop @containers.start | {_CREATE} | text command",
    f"{_D} build": _BUILD,
    f"{_D} cp": "deep @network.transfer | -a,--archive -L,--follow-link -q,--quiet",
    f"{_D} rm,rmi": "| -f,--force -v,--volumes -l,--link --no-prune | text*",
    f"{_D} stop,restart,kill": "| -s,--signal= -t,--time,--timeout= | text*",
    f"{_D} push,pull": "| -a,--all-tags -q,--quiet --platform= | text*",
    f"{_D} start,pause,unpause,attach,wait,rename,update,commit,tag,top,stats,port,diff,history": "| | text*",
    f"{_D} save,export": "| -o,--output=write | text*",
    f"{_D} load,import": "| -i,--input=read -q,--quiet",
    f"{_D} login,logout": "| -u,--username= -p,--password= --password-stdin | host",
    f"{_D} container,image,volume,network,system,builder,context,stack,service,swarm,secret,manifest": "sub",
    f"{_D} buildx": "sub | --builder=",
    **{
        f"{_D} container {name}": f"=& {name}"
        for name in "rm exec run create cp logs stop restart kill start pause unpause attach commit export".split()
    },
    **{f"{_D} image {name}": f"=& {name}" for name in "build push pull tag save load import history".split()},
    f"{_D} container,image inspect": "=& inspect",
    f"{_D} container ls,list,ps": "=& ps",
    f"{_D} container remove": "=& rm",
    f"{_D} image ls,list": "=& images",
    f"{_D} image rm,remove": "=& rmi",
    f"{_D} buildx,builder build,b": "=& build",
    f"{_D} system info": "=& info",
    f"{_D} container,image,volume,network,system,builder,buildx prune": _PRUNE,
    f"{_D} volume,network,context,service,secret rm/remove,ls/list,inspect": """| -f,--force -q,--quiet --format= |
        text*""",
    f"{_D} stack rm/remove/down,deploy/up": "| -c,--compose-file=read | text*",
    f"{_D} compose": """sub | -f,--file=read -p,--project-name= --project-directory=arg --profile= --env-file=read
        --ansi= --progress= --parallel= --dry-run --compatibility""",
    f"{_D} compose exec,run": f"""code remote stop @containers.start | {_CREATE} -T,--no-TTY,--no-tty --index= --no-deps
        --build --service-ports --remove-orphans | text command""",
    f"{_D} compose up": """| -d,--detach --build --force-recreate --no-deps --remove-orphans --wait --scale= --pull=
        -t,--timeout= -V,--renew-anon-volumes | text*""",
    f"{_D} compose down,rm,stop,kill,restart": """| -v,--volumes --rmi= --remove-orphans -t,--timeout= -f,--force -s
        | text*""",
    f"{_D} compose ps,ls,logs,build,pull,push,start,config/convert,images,top": """| -f,--follow -n,--tail= --since=
        --format= -a,--all -q,--quiet --no-cache --build-arg= -o,--output=write | text*""",
    f"{_D} compose cp": "deep @network.transfer | -a,--archive -L,--follow-link --index=",
    "docker-compose": "=docker compose",
    "podman-compose": "=podman compose",
    _K: """sub inherit | -n,--namespace= --context= --kubeconfig=arg --cluster= --user= -s,--server=host -o,--output=
        --as= --as-group= --as-uid= --token= --username= --password= --cache-dir= --certificate-authority=read
        --client-certificate=read --client-key=read --tls-server-name= --insecure-skip-tls-verify? --request-timeout=
        --profile= --profile-output=write -v,--v= --vmodule= --warnings-as-errors? --match-server-version?""",
    f"{_K} exec": """code remote @runners.after_dashes | -i,--stdin -t,--tty -q,--quiet -c,--container=
        -f,--filename=containers.manifest --pod-running-timeout=""",
    f"{_K} run,debug": """code remote @runners.after_dashes | -i,--stdin -t,--tty --image= --env= --restart= --rm
        --command --target= -c,--container= -l,--labels= --overrides= --port=""",
    f"{_K} get,describe,delete,edit,patch,replace,scale,label,annotate,expose,autoscale,wait,top,taint": f"""kinds
        @containers.kinds | {_SELECT} -p,--patch= --patch-file=read --type= --replicas= --for= --sort-by= --cascade?
        --now | text*""",
    f"{_K} apply,diff": f"| {_SELECT} --prune --server-side | text*",
    f"{_K} create": f"""kinds | {_SELECT} --from-file=containers.source --from-env-file=read --from-literal= --cert=read
        --key=read --image= --clusterrole= --role= --serviceaccount= | text*""",
    f"{_K} logs": """| -f,--follow -p,--previous -c,--container= -l,--selector= --tail= --since= --all-containers |
        text*""",
    f"{_K} drain,cordon,uncordon,port-forward,proxy,attach,explain,events,version,cluster-info": "| --force | text*",
    f"{_K} cp": "deep @network.transfer | -c,--container= --retries= --no-preserve",
    f"{_K} config,rollout,auth,set,certificate": "sub",
    f"{_K} rollout restart,undo,status,history,pause,resume": f"kinds | {_SELECT} --to-revision= | text*",
    f"{_K} config use-context/use,view,current-context,get-contexts,set-context": "| --raw --minify --current | text*",
    f"{_K} KIND": "sub",
    f"{_K} KIND pod/pods/po,namespace/namespaces/ns,node/nodes/no,service/services/svc,secret/secrets": "",
    f"{_K} KIND deployment/deployments/deploy,statefulset/statefulsets/sts,daemonset/daemonsets/ds,job/jobs": "",
    f"{_K} KIND replicaset/replicasets/rs,cronjob/cronjobs/cj,configmap/configmaps/cm,ingress/ingresses/ing": "",
    f"{_K} KIND pv/persistentvolume/persistentvolumes,pvc/persistentvolumeclaim/persistentvolumeclaims": "",
    f"{_K} KIND crd/crds/customresourcedefinition/customresourcedefinitions,serviceaccount/serviceaccounts/sa": "",
    "helm": """sub inherit | -n,--namespace= --kube-context= --kubeconfig=arg --kube-apiserver=host --kube-token=
        --kube-as-user= --registry-config= --repository-config= --repository-cache= --burst-limit= --qps= --debug""",
    "helm install,upgrade,template,lint": """| -f,--values=containers.manifest --set,--set-string,--set-json=
        --set-file=containers.source --version= --repo=host --timeout= --post-renderer=shell -i,--install --atomic
        --wait --force --dry-run? --create-namespace""",
    "helm uninstall/delete/del/un,rollback,list/ls,status,history/hist,test,push,pull/fetch,package": "| --dry-run",
    "helm repo,plugin,registry,get,show/inspect,dependency/dep/dependencies": "sub",
    "helm repo,plugin add/install,remove/rm/uninstall,list/ls,update/up": "| | text*",
    "microk8s,k3s,k0s": "sub",
    "microk8s,k3s,k0s,minikube kubectl": "stop @containers.kubectl",
    "kind,k3d,minikube,skaffold,flux,argocd,eksctl,kustomize,istioctl": """sub inherit | -n,--namespace= --context=
        --kubeconfig=arg -p,--profile= --region= --server=host""",
    "vagrant": "sub",
    "vagrant ssh": "code | -c,--command=network.remote_shell | text*",
    "vagrant destroy": "| -f,--force | text*",
}
