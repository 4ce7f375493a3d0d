"""Cloud command lines and infrastructure tools. Subcommands that are not listed are read as operands."""

_T = "terraform,terragrunt"
_PLAN = """-auto-approve -var= -var-file=read -target= -replace= -out=write -destroy -refresh-only -refresh? -input?
    -lock? -lock-timeout= -parallelism= -state=arg -json -no-color"""
_COPY = "deep @network.transfer | -r,-R,--recursive -[dnqcP] -[xaz]= --exclude= --delete-unmatched-destination-objects"

TABLE = {
    "terraform/tofu,terragrunt": "sub long | -chdir=dir --terragrunt-working-dir,--working-dir=dir -version",
    f"{_T} apply": f"@cloud.apply | {_PLAN}",
    f"{_T} destroy,plan,refresh,import": f"| {_PLAN}",
    f"{_T} init": "| -backend? -backend-config=arg -upgrade -reconfigure -migrate-state -input? -no-color",
    f"{_T} fmt": "| -check:dry -diff -recursive -list? -write? | write*",
    f"{_T} validate,show,output,taint,untaint,force-unlock,providers,version,graph,test": "| -json -raw -force",
    f"{_T} state,workspace/env": "sub",
    f"{_T} state list,show,pull,push,rm,mv,replace-provider": "| -state=arg -force -dry-run -lock?",
    f"{_T} workspace list,show,select,new,delete": "| -force | text*",
    "terragrunt run-all,run": "stop @runners.again | --all",
    "pulumi": "sub inherit | -C,--cwd=dir -s,--stack= -y,--yes --non-interactive --color= -v,--verbose=",
    "pulumi up/update,destroy/down/dn,preview/pre,refresh": "| -f,--skip-preview -t,--target= | text*",
    "aws": """sub inherit | --profile= --region= --output= --endpoint-url=host --query= --color= --ca-bundle=read
        --cli-read-timeout= --cli-connect-timeout= --cli-binary-format= --cli-input-json,--cli-input-yaml=cloud.value
        --no-cli-pager --no-paginate --no-verify-ssl --no-sign-request --no-cli-auto-prompt --debug | cloud.value*""",
    "aws s3": "sub",
    "aws s3 cp,mv": """follow @network.transfer | --recursive:deep --exclude= --include= --acl= --content-type=
        --cache-control= --storage-class= --sse? --dryrun --quiet --only-show-errors""",
    "aws s3 sync": """deep follow @network.transfer | --exclude= --include= --acl= --cache-control= --storage-class=
        --delete --dryrun --quiet --only-show-errors --size-only""",
    "aws s3 ls,rm,rb,mb,presign": "| --recursive --force --exclude= --include= --dryrun --expires-in= | text*",
    "gcloud": """sub inherit | --project= --account= --configuration= --billing-project= --impersonate-service-account=
        --access-token-file=read --flags-file=read --format= --flatten= --filter= --verbosity= --zone= --region=
        -q,--quiet --log-http --key-file=read --data-file=read --command=network.remote_shell""",
    "gcloud alpha,beta": "stop @runners.again",
    "gcloud storage": "sub",
    "gcloud storage cp,mv,rsync": _COPY,
    "gsutil": "sub | -[mqD] -[ohui]=",
    "gsutil cp,mv,rsync": _COPY,
    "gsutil rm,rb,ls,cat": "| -r,-R -[afl] | text*",
    "az": """sub inherit | --subscription= -g,--resource-group= -n,--name= -o,--output= --query= -l,--location=
        -f,--file=arg -y,--yes --debug --verbose --only-show-errors | cloud.value*""",
    "doctl,hcloud,linode-cli,bq": "sub inherit | --context= -t,--access-token= -o,--output= --project_id= -f,--force",
    "fly/flyctl": "sub inherit | -a,--app= -c,--config=read -t,--access-token= -y,--yes --verbose",
    "fly ssh": "sub",
    "fly ssh console": "code | -C,--command=network.remote_shell -s,--select -u,--user=",
    "heroku": "sub inherit | -a,--app= -r,--remote=",
    "heroku run": "code remote | -e,--env= -s,--size= -x,--exit-code | script",
    "vercel/vc": "sub inherit | --cwd=dir -t,--token= -S,--scope= -A,--local-config=read -y,--yes --prod --target=",
    "vercel deploy,remove/rm,list/ls,promote,rollback": "",
    "netlify/ntl,firebase,wrangler,supabase,serverless/sls,cdk,sam,amplify,eas,stripe": """sub inherit | -c,--config=arg
        -e,--env= -P,--project= --profile= --region= -s,--stage= --token= --workdir,--cwd=dir --prod --debug""",
    "railway,doppler,op,infisical": "sub inherit | -e,--environment,--env= -s,--service= -p,--project= -c,--config=",
    "railway,doppler,op,infisical run": "code | --command=shell --env-file=read | command",
    "aws-vault": "sub",
    "aws-vault exec": "code @runners.after_dashes | -d,--duration= -n,--no-session --region=",
    "vault,consul,nomad,packer": "sub long inherit | -address=host -namespace= -format= -var= | cloud.value*",
    "ansible": """code | -i,--inventory=arg -m,--module-name= -a,--args=network.remote_shell -e,--extra-vars=cloud.value
        -u,--user= -l,--limit= -b,--become -C,--check | host""",
    "ansible-playbook": """| -i,--inventory=arg -e,--extra-vars=cloud.value -u,--user= -l,--limit= -t,--tags=
        -b,--become -C,--check --syntax-check --vault-password-file=read | read*""",
}
