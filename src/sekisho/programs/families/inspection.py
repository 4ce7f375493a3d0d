"""Programs that show the state of a Linux or Unix machine. Most can change it too, so only listed forms are cleared."""

from __future__ import annotations

import re

from sekisho.effects.files import LIST, READ
from sekisho.programs.actions import Action, Unsure, Verbs
from sekisho.programs.examples import Cleared, Denied, NotCleared
from sekisho.programs.model import (
    SHELL_TEXT,
    TEXT,
    Flag,
    OptionalValue,
    Program,
    Value,
)
from sekisho.programs.outputs import command_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project

_IP_OBJECTS = """a,addr,address,l,link,r,ro,route,ru,rule,n,neigh,neighbor,neighbour,m,maddr,maddress,mroute,tunnel,\
tuntap,netconf,stats,netns"""


def _no_assignment(part: Part, project: Project) -> None:
    for word in part.sketch[1:]:
        if "=" in word:
            raise Unsure(f"it changes the machine's setting {word}")


def _only_moves_keys(part: Part, project: Project) -> None:
    """An action of fzf that takes an argument, as `execute(...)` and `reload:...` do, may run it."""
    for binding in command_of(part).all_values("--bind"):
        if not re.fullmatch(r"[\w/-]+:[a-z+-]+(?:,[\w/-]+:[a-z+-]+)*", binding):
            raise Unsure(f"the binding {binding} may run a command")


PROGRAMS = [
    Program(
        "ip",
        verbs=[
            Verbs(f"{_IP_OBJECTS}/$ {_IP_OBJECTS}/show,list,ls,get netns/identify,pids monitor", Action.INSPECT),
        ],
        has_word_options=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[
            Flag("""-4 -6 -s,-stats -d,-details -j,-json -p,-pretty -br,-brief -o,-oneline -h,-human,-human-readable
                -V,-Version"""),
            OptionalValue("-c,-color"),
            Value("-f,-family -n,-netns"),
            Value("-b,-batch", READ, action=Action.OTHER),
        ],
        examples=[Cleared("ip -br addr"), Cleared("ip route get 10.0.0.1"), NotCleared("ip link set eth0 down")],
    ),
    Program(
        "ifconfig",
        verbs=[Verbs("$ */$", Action.INSPECT)],
        options=[Flag("-a -s -v -l -u")],
        operands=[TEXT],
        examples=[Cleared("ifconfig en0"), NotCleared("ifconfig en0 down")],
    ),
    Program(
        "dmesg",
        action=Action.INSPECT,
        options=[
            Flag("""-T,--ctime -H,--human -w,--follow -W,--follow-new -x,--decode -r,--raw -t,--notime -k,--kernel
                -u,--userspace -e,--reltime -d,--show-delta -P,--nopager -J,--json"""),
            OptionalValue("-L,--color"),
            Value("-l,--level -f,--facility -s,--buffer-size --since --until --time-format"),
            Value("-F,--file", READ, action=Action.OTHER),
        ],
        examples=[Cleared("dmesg -T --level=err"), NotCleared("dmesg --clear")],
    ),
    Program(
        "journalctl",
        action=Action.INSPECT,
        options=[
            Flag("""-f,--follow -r,--reverse -k,--dmesg -x,--catalog -e,--pager-end -a,--all -q,--quiet -l,--full --user
                --system --utc --no-pager --no-hostname --disk-usage --list-boots -NUM"""),
            OptionalValue("-n,--lines -b,--boot"),
            Value("-u,--unit --user-unit -t,--identifier -p,--priority -o,--output -S,--since -U,--until -g,--grep"),
        ],
        examples=[Cleared("journalctl -u web -n 50 --no-pager"), NotCleared("journalctl --vacuum-time=1d")],
    ),
    Program(
        "sysctl",
        action=Action.INSPECT,
        check=_no_assignment,
        options=[Flag("-a,--all -n,--values -N,--names -e,--ignore -d -h")],
        operands=[TEXT],
        examples=[Cleared("sysctl -n hw.ncpu"), NotCleared("sysctl vm.swappiness=1"), NotCleared("sysctl -p")],
    ),
    Program(
        "lsblk lsusb lspci lsmem lsmod lsb_release findmnt vmstat iostat mpstat pstree pidof w last fc-list fc-match",
        action=Action.INSPECT,
        options=[Flag("-a -b -c -d -f -h -i -k -l -m -n -p -r -s -t -v -w -x -J --all --json"), Value("-o,--output")],
        examples=[Cleared("lsb_release -a"), Cleared("fc-list :lang=ja family")],
    ),
    Program(
        "top",
        action=Action.INSPECT,
        has_word_options=True,
        options=[Flag("-b -H -bn1"), Value("-n -l -d -o -p -pid -s -u -stats")],
        examples=[Cleared("top -l 1 -n 10")],
    ),
    Program(
        "hostnamectl timedatectl localectl",
        verbs=[Verbs("$ status show list-*", Action.INSPECT)],
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("--no-pager")],
        examples=[Cleared("timedatectl"), NotCleared("timedatectl set-timezone UTC")],
    ),
    Program(
        "getent",
        verbs=[Verbs("passwd group services protocols", Action.INSPECT)],
        operands=[TEXT],
        examples=[Cleared("getent group docker"), NotCleared("getent shadow")],
    ),
    Program(
        "nvidia-smi",
        verbs=[Verbs("$", Action.INSPECT)],
        has_word_options=True,
        options=[Flag("-L,--list-gpus -q,--query"), Value("-i,--id --query-gpu --query-compute-apps --format")],
        examples=[Cleared("nvidia-smi --query-gpu=name --format=csv"), NotCleared("nvidia-smi --gpu-reset")],
    ),
    Program(
        "tput bc",
        action=Action.INSPECT,
        options=[Flag("-l -q")],
        examples=[Cleared("echo '2 / 3' | bc -l")],
    ),
    Program(
        "eza,exa lsd dust getfacl lsattr namei",
        action=Action.INSPECT,
        defaults_to_here=True,
        options=[
            Flag("-l,--long -a,--all -1 -h -r -T,--tree --git --git-ignore --group-directories-first"),
            OptionalValue("--icons --color"),
            Value("-L,--level --depth --sort -I,--ignore-glob"),
        ],
        operands=[LIST],
        examples=[Cleared("eza -la --tree --level 2 src")],
    ),
    Program(
        "fzf",
        action=Action.INSPECT,
        check=_only_moves_keys,
        options=[
            Flag("""-e,--exact -x,--extended --no-extended -i,--ignore-case --no-ignore-case --smart-case --literal
                --no-sort --disabled --read0 --print0 --ansi --sync --tac --cycle --wrap --track --raw --keep-right
                --reverse --no-color --no-bold --no-hscroll --no-multi-line --highlight-line --header-first
                -1,--select-1 -0,--exit-0 --print-query --bash --zsh --fish"""),
            OptionalValue("-m,--multi --border --color --gap --header-border --footer-border --preview-border"),
            Value("""-f,--filter -q,--query -n,--nth --with-nth --accept-nth -d,--delimiter --scheme --algo --tail
                --tiebreak --expect --bind --height --min-height --layout --style --margin --padding --prompt --pointer
                --marker --header --header-lines --footer --border-label --border-label-pos --scroll-off --hscroll-off
                --preview-window --preview-label --walker --walker-skip"""),
            Value("--preview", SHELL_TEXT, action=Action.OTHER),
        ],
        operands=[TEXT],
        examples=[
            Cleared("ls | fzf --filter notes"),
            NotCleared("fzf --bind 'start:execute(make)'"),
            Denied("fzf --preview 'rm {}'", by="Bash(rm *)"),
        ],
    ),
]
