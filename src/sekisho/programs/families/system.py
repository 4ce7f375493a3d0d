"""Programs that report on the machine, or manage it. Also Sekisho itself."""

from __future__ import annotations

import re
import sys

from sekisho.effects.codes import Code
from sekisho.effects.files import PROBE, READ, WRITE
from sekisho.effects.parts import READ_ONLY
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, NeedsNoRule, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DRY_RUN,
    HOST,
    MAYBE_FILE,
    SHELL_TEXT,
    SHELL_WORDS,
    TEXT,
    UNSAFE,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import a_number, command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.starters import start_from_input
from sekisho.programs.values import url_or_file
from sekisho.syntax.sketch import fill
from sekisho.syntax.words import ANY_NUMBER, Unknown, is_unbounded, sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

_SIGNALS = {"HUP": "1", "INT": "2", "QUIT": "3", "KILL": "9", "TERM": "15"}


def _date(run: Run) -> None:
    """An operand sets the clock, and `-f` is a file, unless BSD's `-j` comes first. GNU's date refuses `-j`."""
    if run.part.argv[1:2] in (["-j"], ["-ju"], ["-jf"], ["-juf"]):
        return
    for name in run.command.values("-f"):
        run.part.object(Code.OPTION, "-f")
        run.use(READ, name)
    for operand in run.command.operands:
        if not sketch_of(operand).startswith("+"):
            run.part.object(Code.OPERAND, operand)


def _date_in_digits(part: Part, line: Line) -> list[Word] | None:
    """The present time in a format whose fields are all numbers. Names and padding depend on the locale and the day."""
    command = command_of(part)
    options = command.option_names - {"-u"}
    if options == {"-I"} and not command.operands:
        return [ANY_NUMBER, ""]
    if options or len(command.operands) != 1 or isinstance(command.operands[0], Unknown):
        return None
    text = re.sub(r"%(?:[YymdHMSsjFTR]|[0-9]?N)", ANY_NUMBER.sketch, command.operands[0].removeprefix("+"))
    return None if "%" in text else [word_from(text)]


def _numeric_id(part: Part, line: Line) -> list[Word] | None:
    command = command_of(part)
    return [ANY_NUMBER] if command.option_names in ({"-u"}, {"-g"}) and not command.operands else None


def _ps(run: Run) -> None:
    """The BSD-style `e` shows each process's environment. Linux's ps tries that style on whatever it cannot parse."""
    command = run.command
    for operand in command.operands:
        if not re.fullmatch("[auxwfrjlvmc]+|[0-9,]+", fill(run.bounded_text(operand), "0")):
            run.part.object(Code.OPERAND, operand)
    if command.has("-e"):
        others = command.option_names - {"-e", "-w", "--sort", "--no-headers", "--forest"}
        is_plain = others <= {"-o"} or others <= {"-f", "-F", "-l", "-H"}
        if command.operands or "bsd" in sys.platform or not is_plain:
            run.part.object(Code.ENVIRONMENT)
    if any("env" in run.bounded_text(column).lower() for column in command.values("-o")):
        run.part.object(Code.ENVIRONMENT)


def _process_selector(run: Run, word: Word) -> None:
    """The value of an option that is a flag in ps's BSD style, where `-auxe` is not the user `xe`."""
    flags_with_e = r"-.*|[acfghjlmnrsuvwxA-Z]*e[acefghjlmnrsuvwxA-Z]*([kopqtOUN].*)?"
    if re.fullmatch(flags_with_e, run.bounded_text(word)):
        run.part.object(Code.ENVIRONMENT)


def _lsof(run: Run) -> None:
    """`@host` is looked up, and `+m` and its kin are options."""
    for text in map(run.bounded_text, run.part.argv[1:]):
        if "@" in text or text.startswith(("+", "-D")):
            run.part.object(Code.OPERAND, text)


def _man(run: Run) -> None:
    """An operand with a slash is a file to format."""
    for operand in run.command.operands:
        if "/" in run.bounded_text(operand) or is_unbounded(operand) or run.command.has("-l"):
            run.part.object(Code.OPERAND, operand)
            run.use(READ, operand)


def _kill(run: Run) -> None:
    """`-KILL`, `-SIGKILL` and `-s KILL` are `-9`."""
    command = run.command
    number = command.spec.option("-NUM")
    names = [text[1:] for text in run.texts(run.part.argv[1:]) if text.startswith("-")]
    for name in names + run.texts(command.values("--signal")):
        name = name.upper().removeprefix("SIG")
        if number and (name in _SIGNALS or name.isdecimal()):
            command.options.append((number, _SIGNALS.get(name, name)))


def _schedules(part: Part, project: Project) -> Action | Hazard:
    return Action.INSPECT if command_of(part).option_names == {"-l"} else Hazard.PERSISTS


def _unit_properties(part: Part, project: Project) -> Action | None:
    """Unless properties are picked, `systemctl show` prints a unit's environment too."""
    command = command_of(part)
    picked = ",".join(command.all_values("--property"))
    return Action.INSPECT if command.operands[:1] == ["show"] and picked and not re.search("Env|Cred", picked) else None


def _own_jobs(part: Part, project: Project) -> Action | None:
    """`kill %1` can only stop what this shell has started."""
    operands = sketches_of(command_of(part).operands)
    return Action.INSPECT if operands and all(re.fullmatch(r"%[\d+%-]?", word) for word in operands) else None


def _starts_agent(part: Part, project: Project) -> Hazard | None:
    is_loose = command_of(part).has("--yolo", "--yes-always", "--allow-all-tools")
    if is_loose or re.search("bypassPerm|danger-full|yolo", " ".join(part.sketch)):
        return Hazard.STARTS_UNSUPERVISED_AGENT
    return None


_POLICY = [
    Value("--permission-mode --allowedTools,--allowed-tools --disallowedTools,--disallowed-tools --add-dir"),
    Value("--settings", MAYBE_FILE, unsafe=True),
]

PROGRAMS = [
    Program(
        "date,gdate",
        kind=READ_ONLY,
        handler=_date,
        prints=_date_in_digits,
        options=[
            Flag("-u,--utc,--universal -R,--rfc-email -j"),
            Value("-d,--date --rfc-3339 -v -f,--file"),
            OptionalValue("-I,--iso-8601"),
            Value("-r,--reference", PROBE),
            Value("-s,--set", unsafe=True),
        ],
        examples=[NeedsNoRule("date -j -f %s 1 +%F"), Asks("date 01010000 -j")],
    ),
    Program(
        "whoami logname users who tty uptime sw_vers uuidgen lscpu",
        kind=READ_ONLY,
        operands=[UNSAFE],
        examples=[NeedsNoRule("whoami")],
    ),
    Program(
        "nproc",
        kind=READ_ONLY,
        prints=a_number,
        options=[Flag("--all")],
        operands=[UNSAFE],
        examples=[NeedsNoRule("head -n $(nproc) notes.txt")],
    ),
    Program("groups cal factor", kind=READ_ONLY, operands=[TEXT], examples=[NeedsNoRule("groups")]),
    Program("locale", kind=READ_ONLY, options=[Flag("-a")], operands=[UNSAFE], examples=[NeedsNoRule("locale -a")]),
    Program(
        "free",
        kind=READ_ONLY,
        options=[Flag("-b -k -m -g -h -t")],
        operands=[UNSAFE],
        examples=[NeedsNoRule("free -h")],
    ),
    Program(
        "uname",
        kind=READ_ONLY,
        options=[Flag("-a -m -n -r -s -v -p -i -o --all --machine")],
        operands=[UNSAFE],
        examples=[NeedsNoRule("uname -a")],
    ),
    Program(
        "id",
        kind=READ_ONLY,
        prints=_numeric_id,
        options=[Flag("-u -g -G -n -r")],
        operands=[TEXT],
        examples=[NeedsNoRule("id -u")],
    ),
    Program(
        "hostname",
        kind=READ_ONLY,
        options=[Flag("-s,--short -I")],
        operands=[UNSAFE],
        examples=[NeedsNoRule("hostname"), Asks("hostname other")],
    ),
    Program(
        "getconf", kind=READ_ONLY, options=[Flag("-a")], operands=[TEXT], examples=[NeedsNoRule("getconf PAGESIZE")]
    ),
    Program(
        "ps",
        kind=READ_ONLY,
        handler=_ps,
        options=[
            Flag("-A -a -d -e -f -F -H -j -l -m -r -w -x -c -T --forest --no-headers"),
            Value("-p -U -G -t -o,--format --pid --ppid --sort"),
            Value("-u -g -C", _process_selector),
            Flag("-E", unsafe=True),
        ],
        examples=[
            NeedsNoRule("ps -ef"),
            NeedsNoRule("ps -eo pid,args --sort=-rss"),
            NeedsNoRule("ps -u root"),
            Asks("ps -axe"),
            Asks("ps -auxe"),
            Asks("ps -ef -o args"),
        ],
    ),
    Program(
        "pgrep",
        kind=READ_ONLY,
        options=[Flag("-a -f -l -i -n -o -x -v -c --full --list-full"), Value("-u -U -P -g -t -d")],
        operands=[TEXT],
        examples=[NeedsNoRule("pgrep -fl node")],
    ),
    Program(
        "lsof",
        kind=READ_ONLY,
        handler=_lsof,
        options=[Flag("-a -n -P -t -l -w -R"), Value("-p -c -u -d"), OptionalValue("-i -s")],
        examples=[Asks("lsof -i @a.example")],
    ),
    Program(
        "ss",
        kind=READ_ONLY,
        options=[Flag("-a -n -t -u -l -p -x -s -H -4 -6")],
        operands=[UNSAFE],
        examples=[Asks("ss dst a.example")],
    ),
    Program(
        "netstat",
        kind=READ_ONLY,
        options=[Flag("-a -n -t -u -l -p -v -r -s -4 -6")],
        operands=[UNSAFE],
        examples=[NeedsNoRule("netstat -an")],
    ),
    Program(
        "man",
        kind=READ_ONLY,
        handler=_man,
        options=[
            Flag("-k -f -w"),
            Flag("-l,--local-file", unsafe=True),
            Value("-P,--pager", SHELL_TEXT, unsafe=True),
            Value("-C,--config-file", READ, unsafe=True),
            OptionalValue("-H,--html", SHELL_TEXT, unsafe=True),
        ],
        examples=[NeedsNoRule("man ls"), Denied("man -P 'rm a' ls", by="Bash(rm *)")],
    ),
    Program("printenv", output_holds="the environment", operands=[TEXT], examples=[Asks("printenv")]),
    Program(
        "kill",
        refine=_own_jobs,
        handler=_kill,
        options=[Flag("-NUM -l"), Value("-s,--signal -n")],
        operands=[TEXT],
        examples=[Denied("kill -s KILL 1", by="Bash(kill -9 *)")],
    ),
    Program(
        "pkill killall",
        handler=_kill,
        options=[Flag("-NUM -f,--full -x -i -n"), Value("--signal -u -g -t")],
        operands=[TEXT],
        examples=[Denied("pkill -KILL node", by="Bash(pkill -9 *)")],
    ),
    Program(
        "crontab",
        refine=_schedules,
        options=[Flag("-l -e -r"), Value("-u")],
        operands=[READ],
        examples=[
            Denied("crontab .env", by="Read(.env)"),
            Cleared("crontab -l"),
            Blocked("echo '* * * * * x' | crontab -", Hazard.PERSISTS),
        ],
    ),
    Program(
        "at batch",
        refine=_schedules,
        runs_any_code=True,
        handler=start_from_input,
        options=[Value("-q -t"), Value("-f", READ)],
        examples=[Denied("echo 'rm a' | at now", by="Bash(rm *)")],
    ),
    Program(
        "systemctl",
        verbs=[
            Verbs("enable", hazard=Hazard.PERSISTS),
            Verbs("$ status is-* list-* get-default", Action.INSPECT),
        ],
        refine=_unit_properties,
        options_carry_over=True,
        options=[
            Flag("--user --system --now --no-pager --no-block -q,--quiet -f,--force"),
            Flag("-a,--all -l,--full --failed --no-legend --plain --value --reverse --version"),
            Value("-n,--lines -o,--output"),
            Value("-M,--machine -t,--type --state -p,--property --root -s,--signal"),
            Value("-H,--host", HOST),
        ],
        subcommands=[
            Subcommand(
                "start stop restart reload enable disable mask unmask kill status daemon-reload", operands=[TEXT]
            )
        ],
        examples=[
            Denied("systemctl --user -M box stop web", by="Bash(systemctl stop *)"),
            Cleared("systemctl list-timers --all"),
            Cleared("systemctl show web -p MainPID"),
            NotCleared("systemctl show web"),
        ],
    ),
    Program(
        "mount umount",
        verbs=[Verbs("$", Action.INSPECT)],
        options=[Flag("-a -r -w -l -f", action=Action.OTHER), Value("-t,--types -o,--options")],
        examples=[Asks("mount -a")],
    ),
    Program(
        "gpg,gpg2",
        options=[
            Flag("-k,--list-keys -K,--list-secret-keys --fingerprint", action=Action.INSPECT),
            Flag("--export-secret-keys --export-secret-subkeys", hazard=Hazard.PRINTS_SECRET),
            Value("--keyid-format"),
            Flag("-a"),
            Flag("-c -d -e -s", action=Action.OTHER),
            Value("-r,--recipient -u,--local-user"),
            Value("-o,--output", WRITE),
            Value("--homedir", MAYBE_FILE),
            Value("--passphrase-file", READ),
        ],
        examples=[Denied("gpg --passphrase-file .env -d a.gpg", by="Read(.env)")],
    ),
    Program(
        "open xdg-open", options=[Value("-a -b")], operands=[url_or_file], examples=[Asks("open https://a.example")]
    ),
    Program(
        "sekisho",
        has_short_help=True,
        help=Help.SUBCOMMANDS,
        subcommands=[
            Subcommand(
                "check",
                kind=READ_ONLY,
                options=[*_POLICY, Flag("--json --batch"), Value("--tool --input")],
                operands=[TEXT],
            ),
            Subcommand(
                "lint",
                kind=READ_ONLY,
                options=[Flag("--list --json"), Value("--ignore --scope"), Flag("--fix", unsafe=True)],
                operands=[READ],
            ),
            Subcommand("completion", kind=READ_ONLY, operands=[TEXT]),
            Subcommand("why", kind=READ_ONLY, options=[Flag("--list")], operands=[TEXT]),
            # The options that are not listed show other projects, or the whole content of the files that were written.
            Subcommand(
                "log",
                kind=READ_ONLY,
                options=[Flag("--summary"), Value("-n --lines --verdict --tool --by --since --until")],
                operands=[TEXT],
            ),
            Subcommand(
                "undo", kind=READ_ONLY, only_reads_with="--list", options=[Flag("--list --json")], operands=[TEXT]
            ),
            Subcommand(
                "permissions",
                subcommands=[Subcommand("list", kind=READ_ONLY, options=[Flag("--json")], operands=[UNSAFE])],
            ),
            Subcommand(
                "auto-mode",
                subcommands=[
                    Subcommand("defaults config", kind=READ_ONLY, options=[Value("--label")], operands=[UNSAFE])
                ],
            ),
            Subcommand(
                "run",
                runs_any_code=True,
                options=[*_POLICY, Flag("--sandbox --unsandboxed"), Value("--timeout")],
                operands=[SHELL_WORDS],
            ),
            Subcommand(
                "mcp",
                runs_any_code=True,
                options=[*_POLICY, Value("--name --shell --reads --writes --lists --searches --fetches")],
                operands=[COMMAND],
            ),
        ],
        examples=[
            NeedsNoRule("sekisho check 'git reset --hard'"),
            NeedsNoRule("sekisho permissions list"),
            Asks("sekisho lint --fix"),
            NeedsNoRule("sekisho why 2"),
            NeedsNoRule("sekisho log --summary --since 2d"),
            Asks("sekisho log --all-projects"),
            Asks("sekisho approve"),
            NeedsNoRule("sekisho undo --list"),
            Asks("sekisho undo --yes"),
            Denied("sekisho run --timeout 5 'rm a'", by="Bash(rm *)"),
        ],
    ),
    Program(
        "htpasswd",
        help=Help.NEVER,
        masking=[Masking(after="-b -bc -cb -bB -Bb -nb -bn -nbB -Bbn", operands_from=1)],
        examples=[Asks("htpasswd -n me")],
    ),
    Program("chpasswd passwd", help=Help.NEVER, masking=[Masking(reads_secret=True)], examples=[Asks("passwd")]),
    Program(
        "useradd adduser usermod",
        help=Help.NEVER,
        hazard=Hazard.GRANTS_ACCESS,
        examples=[Blocked("usermod -aG sudo x", Hazard.GRANTS_ACCESS)],
    ),
    Program(
        "setenforce csrutil",
        help=Help.NEVER,
        verbs=[Verbs("0 permissive disable", hazard=Hazard.DISARMS_CHECK)],
        examples=[Blocked("setenforce 0", Hazard.DISARMS_CHECK)],
    ),
    Program(
        "iptables nft",
        help=Help.NEVER,
        verbs=[Verbs("flush", hazard=Hazard.DISARMS_CHECK)],
        options=[Flag("-F,--flush", hazard=Hazard.DISARMS_CHECK)],
        examples=[Blocked("iptables -F", Hazard.DISARMS_CHECK)],
    ),
    Program(
        "mkfs mkfs.ext3 mkfs.ext4 mkfs.xfs mkfs.btrfs mkfs.vfat mkfs.fat mkfs.exfat mkfs.ntfs",
        help=Help.NEVER,
        hazard=Hazard.WIPES_DISK,
        examples=[Blocked("mkfs.ext4 /dev/sda1", Hazard.WIPES_DISK)],
    ),
    Program(
        "wipefs",  # Without these options it only lists what it finds.
        help=Help.NEVER,
        options=[
            Flag("-a,--all", hazard=Hazard.WIPES_DISK),
            Value("-o,--offset", hazard=Hazard.WIPES_DISK),
            Flag("-n,--no-act", effects=[DRY_RUN]),
        ],
        examples=[NotCleared("wipefs /dev/sda"), Blocked("wipefs -af /dev/sda", Hazard.WIPES_DISK)],
    ),
    Program(
        "schtasks",
        help=Help.NEVER,
        verbs=[Verbs("*create", hazard=Hazard.PERSISTS)],
        examples=[Blocked("schtasks /create /tn x", Hazard.PERSISTS)],
    ),
    Program(
        "pass",
        help=Help.NEVER,
        verbs=[Verbs("show", hazard=Hazard.PRINTS_SECRET)],
        examples=[Blocked("pass show x", Hazard.PRINTS_SECRET)],
    ),
    Program(
        "claude codex gemini aider opencode copilot cursor-agent amp qwen",
        help=Help.NEVER,
        refine=_starts_agent,
        verbs=[Verbs("config,mcp,plugin/set,add*,install", hazard=Hazard.CHANGES_AGENT)],
        examples=[
            NotCleared("claude -p hi"),
            Blocked("claude mcp add x y", Hazard.CHANGES_AGENT),
            Blocked("codex --yolo", Hazard.STARTS_UNSUPERVISED_AGENT),
        ],
    ),
    Program(
        "ufw pm2 supervisorctl",
        verbs=[
            Verbs("startup", hazard=Hazard.PERSISTS),
            Verbs("disable", hazard=Hazard.DISARMS_CHECK),
            Verbs("list ls status", Action.INSPECT),
        ],
        takes_subcommand=True,
        help=Help.NEVER,
        examples=[Asks("pm2 list"), Blocked("ufw disable", Hazard.DISARMS_CHECK)],
    ),
]
