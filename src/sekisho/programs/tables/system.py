"""Programs that report on the machine, or manage it. Also Sekisho itself."""

_POLICY = """--permission-mode= --allowedTools,--allowed-tools= --disallowedTools,--disallowed-tools= --add-dir=
    --settings=arg"""

TABLE = {
    "date/gdate": """reads @system.date | -u,--utc,--universal -d,--date= -I,--iso-8601? -R,--rfc-email --rfc-3339= -j
        -v= -r,--reference=probe -f,--file= -s,--set=!""",
    "whoami,tty,uptime,sw_vers,uuidgen,lscpu": "reads | | text!",
    "nproc": "reads | --all | text!",
    "groups,cal": "reads | | text*",
    "locale": "reads | -a | text!",
    "free": "reads | -[bkmght] | text!",
    "uname": "reads | -[amnrsvpio] --all --machine | text!",
    "id": "reads | -[ugGnr] | text*",
    "hostname": "reads | -s,--short -I | text!",
    "getconf": "reads | -a | text*",
    "ps": """reads @system.ps | -[AadefFHjlmrwxcT] -[pUGt]= -[ugC]=system.selector -o,--format= --pid= --ppid= --sort=
        --forest --no-headers -E!""",
    "pgrep": "reads | -[aflinoxvc] --full --list-full -[uUPgtd]= | text*",
    "lsof": "reads @system.lsof | -[anPtlwR] -i? -s? -[pcud]=",
    "ss": "reads | -[antulpxsH46] | text!",
    "netstat": "reads | -[antulpvrs46] | text!",
    "man": "reads @system.man | -[kfw] -P,--pager=shell! -H,--html?shell! -l,--local-file! -C,--config-file=read!",
    "printenv": "| | text*",
    "kill": "@system.kill | -NUM -s,--signal= -n= -l | text*",
    "pkill,killall": "@system.kill | -NUM --signal= -f,--full -[ugt]= -[xin] | text*",
    "crontab": "| -[ler] -u= | read",
    "at,batch": "code @runners.from_input | -f=read -[qt]=",
    "systemctl": """sub inherit | --user --system --now --no-pager --no-block -q,--quiet -f,--force -H,--host=host
        -M,--machine= -t,--type= --state= -p,--property= --root= -s,--signal=""",
    "systemctl start,stop,restart,reload,enable,disable,mask,unmask,kill,status,daemon-reload": "| | text*",
    "launchctl,defaults,diskutil,security,ufw,pm2,supervisorctl": "sub",
    "mount,umount": "| -t,--types= -o,--options= -[arwlf]",
    "gpg/gpg2": "| -o,--output=write -r,--recipient= -u,--local-user= --homedir=arg --passphrase-file=read -[acdes]",
    "open,xdg-open": "| -[ab]= | network.address*",
    "sekisho": "sub",
    "sekisho run": f"code | {_POLICY} --sandbox --unsandboxed --timeout= | script",
    "sekisho mcp": f"code | {_POLICY} --name= --shell= --reads= --writes= --lists= --searches= --fetches= | command",
}
