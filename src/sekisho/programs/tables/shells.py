"""Builtins, shells, and the wrappers that start another command."""

_SHELL = """wraps version stop apart @shells.shell | -c -[eul] --login --noprofile --norc -o= -s -n -O=arg! -[xvifamk]!
    --posix! --rcfile,--init-file=read!"""
_TARGET = "-t,--target= -S,--setuid= -G,--setgid= -R,--root= -w,--wd="

TABLE = {
    "echo,printf": "reads any",
    "true,false,:,sleep,which,whereis,type,seq,expr,clear": "reads any",
    "test,[": "reads any",
    "jobs": "reads | -[lprs] -x=shell:rest! | text*",
    "dirs": "reads | -[lpv] | text!",
    "wait": "reads | | text*",
    "pwd": "reads | -[LP] | text*",
    "cd,chdir,pushd,popd": "reads plain | -[LP] | text*",
    "export,declare,typeset,local,readonly": "reads quiet | -[xrg] | text*",
    "unset": "reads | -[vf] | text*",
    "read": "reads quiet | -[rs] -[nNt]=number -[adp]= | text*",
    "mapfile,readarray": "reads | -t -[dn]= -C=shell! | text*",
    "getopts": "| | text*",
    "source/.": "exact stop @shells.source",
    "command": "reads stop @shells.command | -p -v,-V:lists",
    "builtin,noglob,nocorrect,nohup": "wraps | | command",
    "time/gtime": "wraps | -p,--portability -v,--verbose -l -f,--format= -o,--output=write! -a,--append | command",
    "timeout/gtimeout": """wraps stop | -s,--signal= -k,--kill-after= --preserve-status --foreground -v,--verbose
        | text command""",
    "nice": "wraps | -n,--adjustment= -NUM | command",
    "stdbuf": "wraps | -i,--input= -o,--output= -e,--error= | command",
    "xargs/gxargs": """wraps starts stop @xargs.xargs | -0,--null -n,--max-args= -L= -P,--max-procs= -s,--max-chars=
        -[IJ]= -i,--replace? -d,--delimiter= -r,--no-run-if-empty -t,--verbose -x,--exit -a,--arg-file=read -E=
        -e,--eof?! -l,--max-lines?! -[RS]=! -p,--interactive! -o,--open-tty! --process-slot-var=!""",
    "parallel": """code stop @xargs.parallel | -j,--jobs,-P= -n,--max-args= -N= -I= -a,--arg-file=read --joblog=write
        -S,--sshlogin=host --colsep= --timeout= --delay= --halt= -k,--keep-order -0,--null -[qXmu] --bar --pipe""",
    "sh,bash,zsh,dash,ksh,ash": _SHELL,
    "fish,csh,tcsh,mksh,nu": "code | -c,--command=shell -[lif] | read arg*",
    "exec": "code | -[cl] -a= | command",
    "env/genv": """code starts stop @shells.env | -i,--ignore-environment -0,--null -v -u,--unset= -C,--chdir=dir -P=
        -a,--argv0= -S,--split-string=:rest""",
    "sudo,doas,run0,pkexec": """code starts stop @shells.env | -u,--user= -g,--group= -D,--chdir=dir -p,--prompt=
        -[ChrRtTU]= -E --preserve-env? -H,--set-home -n,--non-interactive -S,--stdin -[AbkKPlv] -s,--shell:shell
        -i,--login:shell -e,--edit""",
    "sudoedit": "| -u,--user= | write*",
    "su": "code @shells.su | -c,--command,--session-command=shell -s,--shell= -g,--group= -l,--login -[mp]",
    "runuser": "code @shells.su | -c,--command=shell -s,--shell= -u,--user= -g,--group= -l,--login -[mp]",
    "sg": "code | -c | text script",
    "watch": "exact | -n,--interval= -d,--differences? -[tbecgpw] -x,--exec | script",
    "setsid": "exact | -c,--ctty -f,--fork -w,--wait | command",
    "ionice": "exact | -c,--class= -n,--classdata= -t,--ignore | command",
    "flock": """exact @shells.flock | -[sxeunoF] --shared --exclusive --nonblock -w,--wait,--timeout= -E=
        -c,--command=shell | probe command""",
    "busybox,toybox,coreutils,unbuffer,chronic,ifne,catchsegv,fakeroot,torsocks,rlwrap,dbus-run-session,-": """code |
        | command""",
    "ssh-agent": "code | -[atE]= -[cdDks] | command",
    "devcontainer": "sub",
    "devcontainer exec": "code remote | --workspace-folder= --config= --container-id= --remote-env= | command",
    "caffeinate": "code | -[dimsu] -[tw]= | command",
    "arch": "code long | -arch= -[de]= -x86_64 -arm64 | command",
    "proxychains/proxychains4": "code | -q -f=read | command",
    "valgrind,xcrun,numactl,setpriv,prlimit,firejail,tini,dumb-init": "code | -q --sdk= | command",
    "strace,ltrace": "code | -[fFcCtTvyqrxk] -[espuEPIab]= -o,--output=write | command",
    "gdb": "code long | --args=shell:rest -ex= -x=read -batch -q",
    "perf": "sub",
    "perf stat,record,trace": "code | -[eFrpC]= -o=write -[gad] | command",
    "chrt,taskset,chroot,setarch,repeat,gosu,su-exec,faketime": "code | -[acfriobR] | text command",
    "unshare,nsenter": f"code | -[amnpruUiCf] {_TARGET} | command",
    "systemd-run": "code | -u,--unit= -p,--property= -E,--setenv= --user --scope --wait -[tPq] | command",
    "sandbox-exec": "code | -[npD]= -f=read | command",
    "xvfb-run": "code | -a,--auto-servernum -s,--server-args= -n,--server-num= -[efpw]= | command",
    "bwrap": """code | --bind,--ro-bind,--dev-bind,--bind-try,--ro-bind-try,--symlink,--setenv== --unshare-all
        --dev,--proc,--tmpfs,--dir,--chdir,--unsetenv= --unshare-net --unshare-pid --die-with-parent | command""",
    "script": "code | -c,--command=shell -[aeqf] | write command",
    "hyperfine": """code | -w,--warmup= -r,--runs= -n,--command-name= -p,--prepare=shell -s,--setup=shell -N -i
        -c,--cleanup=shell -S,--shell= --export-json,--export-csv,--export-markdown=write | shell*""",
    "concurrently": "code | -n,--names= -c,--prefix-colors= -k,--kill-others | shell*",
    "entr": "code | -[cdnprz] -s:shell | command",
    "watchexec": "code | -e,--exts= -w,--watch= -i,--ignore= -r,--restart -c,--clear? | script",
    "nodemon": "code | -x,--exec=shell -w,--watch= -e,--ext= -i,--ignore=",
    "screen": "code | -[dmLDrx] -[Spct]= -X | command",
    "tmux": "sub | -[LS]= -f=read -c=shell",
    "tmux new-session/new,new-window/neww,split-window/splitw": "code | -[AdhvbP] -[stncxyFelp]= | script",
    "tmux run-shell/run,respawn-pane/respawnp,display-popup/popup,pipe-pane/pipep": "code | -[bkEo] -[tcd]= | script",
    "tmux send-keys/send": "code @shells.keys | -[tN]= -[lR]",
    "tmux kill-server,kill-session,kill-window/killw,kill-pane/killp,list-sessions/ls": "| -t= -a | text*",
    "wsl": "code remote | -d,--distribution= -u,--user= -e,--exec --cd= | command",
    "direnv,devbox,asdf,pyenv,rbenv,nodenv,fnm,volta,nvm,nix": "sub",
    "direnv exec": "code | | text command",
    "devbox run": "code | -c,--config= -e,--env= -q,--quiet | script",
    "asdf,pyenv,rbenv,nodenv,fnm exec": "code | --using= | command",
    "volta run": "code | --node= --npm= --yarn= | command",
    "nvm exec": "code | --silent | text command",
    "mise": "sub inherit | -C,--cd=dir -E,--env= -q,--quiet -v,--verbose -y,--yes",
    "mise exec/x": "code @runners.after_dashes | -c,--command=shell -j,--jobs=",
    "mise run/r": "scripts | -f,--force -j,--jobs= | text arg*",
    "nix-shell": "code | --run,--command=shell -p,--packages --pure",
    "nix develop,shell": "code | -c,--command=shell:rest",
    "dotenv,dotenvx": "code @runners.dotenv | -e,-f,--file,--env-file=read -[vc]= | command",
    "cross-env": "code stop @shells.env",
}
