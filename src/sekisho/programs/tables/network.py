"""Programs that talk to other machines: HTTP clients, remote shells, database clients and code hosts."""

_SSH = "-o=network.ssh_option -F=read -J=host -i= -c= -[46ACqv]"
_GH_OUTPUT = "--json= -q,--jq= --template= -w,--web -L,--limit="
_GH_TEXT = """-t,--title= -b,--body= -F,--body-file=read -a,--assignee= -l,--label= --milestone= --project=
    --add-label= --remove-label= --add-assignee= --remove-assignee= --add-reviewer= --remove-reviewer="""
_GH_LIST = f"{_GH_OUTPUT} -s,--state= -S,--search= -A,--author= -a,--assignee= -l,--label= -B,--base= -H,--head="
_GH_SCOPE = "-e,--env= -o,--org= -a,--app= -u,--user"
_POSTGRES = "-h,--host=host -p,--port= -U,--username= -d,--dbname=network.address -w,--no-password -W,--password"

TABLE = {
    "curl": """version @network.curl | -s,--silent -S,--show-error -f,--fail --fail-with-body -L,--location -i,--include
        -I,--head -v,--verbose -G,--get -k,--insecure -O,--remote-name --remote-name-all -J,--remote-header-name
        -N,--no-buffer -g,--globoff --compressed -#,--progress-bar --no-progress-meter -4,--ipv4 -6,--ipv6 -q,--disable
        -0,--http1.0 --http1.1 --http2 --http3 -Z,--parallel -n,--netrc -R,--remote-time --path-as-is --tlsv1.2
        --tlsv1.3 --retry-connrefused --retry-all-errors --create-dirs --basic --digest -X,--request=
        -H,--header=network.data --proxy-header=network.data --url-query=network.data --variable=network.data
        -d,--data,--data-binary,--data-ascii,--data-urlencode,--json=network.data --data-raw= -F,--form=network.data
        --form-string= -T,--upload-file=network.upload -o,--output= --output-dir= -D,--dump-header=write
        -c,--cookie-jar=write --trace=write --trace-ascii=write --stderr=write --libcurl=write --etag-save=write
        --hsts=write --alt-svc=write --etag-compare=read -b,--cookie=arg -K,--config=read -u,--user= -U,--proxy-user=
        --oauth2-bearer= --aws-sigv4= -A,--user-agent= -e,--referer= -w,--write-out=network.data -m,--max-time=
        --connect-timeout= --retry= --retry-delay= --retry-max-time= --max-redirs= --max-filesize= --limit-rate=
        -C,--continue-at= -r,--range= -z,--time-cond= -Y,--speed-limit= -y,--speed-time= -Q,--quote= -P,--ftp-port=
        -t,--telnet-option= -x,--proxy=host --preproxy=host --socks4,--socks4a,--socks5,--socks5-hostname=host
        --doh-url=host --noproxy= --url=network.url --cacert=read --capath= -E,--cert=read --key=read --pass=
        --netrc-file=read --unix-socket,--abstract-unix-socket= --resolve= --connect-to= --interface= --proto=
        --proto-redir= --proto-default= --request-target= --mail-from= --mail-rcpt= -V,--version:version
        | network.url*""",
    "wget": """version | -q,--quiet -nv,--no-verbose -nc,--no-clobber -nd,--no-directories -np,--no-parent -nH
        -c,--continue -N,--timestamping -O,--output-document=write -o,--output-file=write -a,--append-output=write
        -P,--directory-prefix=write -i,--input-file=read --post-file,--body-file=read --post-data,--body-data= --method=
        --config=read --load-cookies=read --save-cookies=write --certificate=read --private-key=read --header=
        --ca-certificate=read --use-askpass=shell -e,--execute=! -T,--timeout= -t,--tries= -w,--wait= -U,--user-agent=
        --user= --password= -r,--recursive -m,--mirror -l,--level= -A,--accept= -R,--reject= -B,--base=host --spider
        -S,--server-response --no-check-certificate --show-progress --progress= --max-redirect= -[46bkpv] --version
        | network.url*""",
    "http/https,xh/xhs": """@network.httpie | -a,--auth= -A,--auth-type= -o,--output=write -d,--download -f,--form
        -j,--json --multipart -F,--follow -p,--print= -[bhvqI] --raw= --session= --timeout= --verify= --proxy=""",
    "aria2c": "| -o,--out=write -d,--dir=dir -i,--input-file=read -[xsj]= | network.url*",
    "ssh/autossh": f"code remote | {_SSH} -[afgGKkMNnsTtVXxYy] -E=write -W=host -[BbDeILlmOpPQRSw]= | host script",
    "mosh": "code remote | --ssh=shell -p,--port= | host command",
    "sshpass": "code | -f=read -[dpP]= -e? -v | command",
    "scp": f"@network.transfer | {_SSH} -[3BOpRT] -r:deep:follow -S=shell -[DlPX]=",
    "sftp": f"| {_SSH} -[afNpr] -b=read -[SD]=shell -[BlPRsX]= | host arg*",
    "ssh-copy-id": "| -i= -p= -o=network.ssh_option -[fns] | host",
    "ssh-keygen": "| -f=arg -[tbCNPFREIsnVzamO]= -[lyqpevoH] | text*",
    "ssh-keyscan": "| -f=read -[ptT]= -[46Hv] | host*",
    "rsync": """@network.transfer | -a,--archive:deep -r,--recursive:deep -v,--verbose -z,--compress -n,--dry-run
        -q,--quiet -c,--checksum -u,--update -R,--relative -[hPptlgoDHAXSxiWmdOE] -L,--copy-links:follow
        -k,--copy-dirlinks:follow --copy-unsafe-links:follow -e,--rsh=shell --rsync-path=network.remote_shell
        --delete,--del,--delete-before,--delete-during,--delete-delay,--delete-after --delete-excluded
        --remove-source-files --exclude=:skips --include= -f,--filter= --exclude-from=read --include-from=read
        --files-from=read --password-file=read --log-file=write --backup-dir=write -T,--temp-dir=write --link-dest=
        --progress --partial --stats --info= --chmod= --chown= --port= --timeout= --bwlimit= --max-size=""",
    "rclone": "sub inherit | --config=read -v,--verbose -q,--quiet -n,--dry-run -P,--progress --transfers= --exclude=",
    "rclone copy,copyto,move,moveto,sync": "deep @network.transfer",
    "nc/ncat/netcat": """| -[zvunkNd46U] -l,--listen -[wpqis]= -x,--proxy=host -o,--output=write -e,--exec=shell
        -c,--sh-exec=shell | host text*""",
    "socat": "| -[duUv] -[tTb]= | network.socat*",
    "telnet,ftp,tftp,whois,traceroute,mtr": "| -[46nv] -[lpm]= | host text*",
    "ping/ping6": "| -[46nqv] -[cistwWIp]= | host*",
    "dig,nslookup,host": "| -[46] -[tpc]= -[xq]=host -f=read | network.lookup*",
    "nmap": "long | -p= -iL=read -oN,-oX,-oG,-oA=write --script= | host*",
    "openssl": "sub long inherit | -in=read -out=write -key=read -inkey=read -keyout=write -connect=host -config=read",
    "ngrok,cloudflared,tailscale": "sub inherit | --config=read",
    "psql": f"""| {_POSTGRES} -c,--command=databases.psql -f,--file=read -o,--output=write -L,--log-file=write
        -v,--set,--variable= -F,--field-separator= -P,--pset= -[AtxqXaelH1] --csv | network.address text""",
    "pg_dump,pg_dumpall": f"| {_POSTGRES} -f,--file=write -[FtTnNjZ]= -[acCOsxv] | network.address",
    "pg_restore": f"| {_POSTGRES} -c,--clean -[FtnjL]= -[aCOsxvl] | read",
    "createdb,dropdb,pg_isready": f"| {_POSTGRES} -f,--force --if-exists -[OTE]= | text*",
    "mysql/mariadb,mysqldump,mysqladmin": """| -h,--host=host -P,--port= -u,--user= -p,--password? -D,--database=
        -e,--execute= -S,--socket= --defaults-file,--defaults-extra-file=read --result-file=write -[BNsv] | text*""",
    "redis-cli": """@databases.redis | -h=host -u=host -[pansri]= --user= --eval=read --rdb=write --tls --raw --scan
        --pattern= | text*""",
    "mongosh/mongo": """| --host=host --port= -u,--username= -p,--password= --eval= -f,--file=read | network.address
        read*""",
    "sqlite3/sqlite,duckdb": """long @databases.sqlite | -cmd,-c=databases.dot_commands -init=read -separator= -newline=
        -nullvalue= -vfs= -readonly -safe -header -noheader -column -csv -json -line -list -table -box -markdown -batch
        -bail -echo""",
    "gh": "sub inherit version | -R,--repo= --hostname=host --version",
    "gh pr,issue,run,repo,release,gist,workflow,secret,variable,auth,label,project,search,cache,ruleset": "sub",
    "gh alias,config,ssh-key,gpg-key,org,extension/ext/extensions,codespace/cs": "sub",
    "gh status,browse": "| | text*",
    "gh api": """| -X,--method= -f,--raw-field= -F,--field=network.data -H,--header= --input=read -q,--jq=
        -t,--template= -p,--preview= --cache= -i,--include --paginate --slurp --silent --verbose | text""",
    "gh pr,issue create/new,edit": f"""| {_GH_TEXT} -B,--base= -H,--head= -r,--reviewer= -d,--draft -f,--fill -w,--web
        -T,--template= | text*""",
    "gh pr,issue comment": "| -b,--body= -F,--body-file=read --edit-last --delete-last | text*",
    "gh pr,issue close,reopen,lock,unlock": "| -c,--comment= -r,--reason= -d,--delete-branch | text*",
    "gh pr,issue list/ls,status": f"| {_GH_LIST} | text*",
    "gh pr,issue view": f"| {_GH_OUTPUT} -c,--comments | text*",
    "gh pr review": "| -a,--approve -r,--request-changes -c,--comment -b,--body= -F,--body-file=read | text*",
    "gh pr merge": """| --admin --auto --disable-auto -m,--merge -r,--rebase -s,--squash -d,--delete-branch
        -t,--subject= -b,--body= -F,--body-file=read -A,--author-email= --match-head-commit= | text*""",
    "gh pr diff,checks,ready,update-branch": f"""| {_GH_OUTPUT} --name-only --patch --color= --watch --required
        --fail-fast -i,--interval= --undo | text*""",
    "gh pr checkout/co": "| -b,--branch= -f,--force --detach | text*",
    "gh co": "=gh pr checkout",
    "gh issue delete,transfer,pin,unpin,develop": "| --yes | text*",
    "gh run list/ls": f"""| {_GH_OUTPUT} -w,--workflow= -b,--branch= -s,--status= -e,--event= -c,--commit= -u,--user= |
        text*""",
    "gh run view,watch,rerun,cancel,delete": f"""| {_GH_OUTPUT} -j,--job= -a,--attempt= -i,--interval= --log
        --log-failed --exit-status --failed | text*""",
    "gh run,release download": "| -D,--dir=write -O,--output=write -n,--name= -p,--pattern= -A,--archive= | text*",
    "gh workflow run": "| -r,--ref= -f,--raw-field= -F,--field=network.data --json | text*",
    "gh workflow list/ls,view,enable,disable": f"| {_GH_OUTPUT} -a,--all -y,--yaml -r,--ref= | text*",
    "gh repo view,list/ls": f"| {_GH_OUTPUT} -b,--branch= | text*",
    "gh repo clone": "| -u,--upstream-remote-name= | text write text*",
    "gh repo create/new,fork,edit,delete,archive,rename,sync": """| --public --private --internal --visibility= --push
        -s,--source=arg -d,--description= -y,--yes --force --clone --default-branch= | text*""",
    "gh release create/new,upload,edit": """| -t,--title= -n,--notes= -F,--notes-file=read --target= -d,--draft
        -p,--prerelease --generate-notes --latest --clobber | text network.asset*""",
    "gh release,gist,label,cache list/ls,view,delete": f"| {_GH_OUTPUT} -y,--yes --cleanup-tag -a,--all | text*",
    "gh gist create/new": "| -d,--desc= -f,--filename= -p,--public -w,--web | read*",
    "gh gist edit": "| -a,--add=read -d,--desc= -f,--filename= -r,--remove= | text read*",
    "gh secret,variable set": f"| {_GH_SCOPE} -b,--body= -f,--env-file=read -r,--repos= -v,--visibility= | text*",
    "gh secret,variable list/ls,get,delete/remove": f"| {_GH_SCOPE} {_GH_OUTPUT} | text*",
    "gh auth login,logout,refresh,status,switch,token,setup-git": """| -h,--hostname=host -s,--scopes= -u,--user=
        -t,--show-token --with-token | text*""",
    "gh ssh-key,gpg-key add": "| -t,--title= --type= | read",
    "gh codespace ssh": "code remote | -c,--codespace= --profile= | script",
    "glab": "sub inherit | -R,--repo=",
    "glab mr,issue,ci/pipe/pipeline,repo/project,release,variable/var": "sub",
}
