"""Programs whose job is to start another command: with a limit, as another user, in another environment."""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.files import PROBE, READ, WRITE
from sekisho.effects.line import Process
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Cleared, Denied, NeedsNoRule, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    ENDS_OPTIONS,
    SHELL_TEXT,
    SHELL_WORDS,
    TEXT,
    USES_SHELL,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    TwoValues,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.run import quoted
from sekisho.programs.secrets import Masking
from sekisho.syntax.words import sketch_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run


def _with_assignments(run: Run) -> None:
    """`env` and `sudo`: assignments, then a command."""
    command, words = run.command, run.command.operands
    if split := command.values("--split-string"):
        text = run.text(split[0]).replace("\\_", " ")
        run.script(f"env {text} {quoted(words)}")
        return
    if command.has("--edit"):
        run.operands(words, [WRITE])
        return
    process = run.process
    exported = dict(process.exported)
    while words and ("=" in sketch_of(words[0]) or words[0] == "-"):
        name, _, value = run.text(words[0]).partition("=")
        exported[name] = word_from(value)
        words = words[1:]
    if not words and command.key == "env":
        run.part.object(Code.ENVIRONMENT)
    run.process = Process(process.cwd, process.pwd, exported)
    run.operands(words, [COMMAND])


def _su(run: Run) -> None:
    """With no `-c`, the commands come from standard input. `runuser -u name` takes one as its operands."""
    if run.command.has("--user"):
        run.spawn(run.command.operands)
    elif not run.command.has("-c"):
        run.script_from_input()


def _flock(run: Run) -> None:
    """`flock FILE -c TEXT` has its option after an operand."""
    operands = run.command.operands
    if operands[1:2] in (["-c"], ["--command"]):
        run.operands([operands[0], *operands[2:]], [PROBE, SHELL_WORDS])
    else:
        run.operands()


def _send_keys(run: Run) -> None:
    """What `tmux send-keys` types, most likely at a shell."""
    meanings = {"Enter": "\n", "C-m": "\n", "C-j": "\n", "Space": " ", "C-c": "\n"}
    run.script("".join(meanings.get(key, key) for key in run.texts(run.command.operands)))


def _dotenv(run: Run) -> None:
    """The Python and dotenvx programs of this name have a `run` before the command. Node's has none."""
    operands = run.command.operands
    if operands[:1] == ["run"]:
        run.spawn([run.command.key, *operands[1:]])
    else:
        run.operands()


def _types_into_own_pane(part: Part, project: Project) -> Hazard | None:
    return Hazard.CHANGES_AGENT if not command_of(part).has("-t") or "TMUX_PANE" in part.source else None


def _records_a_command(part: Part, project: Project) -> Action | None:
    """With no command, `script` starts a shell that runs its input."""
    command = command_of(part)
    return Action.START if command.has("--command") or len(command.operands) > 1 else None


_TARGET = [Value("-t,--target -S,--setuid -G,--setgid -R,--root -w,--wd")]

PROGRAMS = [
    Program(
        "time,gtime",
        is_wrapper=True,
        options=[
            Flag("-p,--portability -v,--verbose -l -a,--append"),
            Value("-f,--format"),
            Value("-o,--output", WRITE, unsafe=True),
        ],
        operands=[COMMAND],
        examples=[NeedsNoRule("time ls")],
    ),
    Program(
        "timeout,gtimeout",
        is_wrapper=True,
        options_come_first=True,
        options=[Flag("--preserve-status --foreground -v,--verbose"), Value("-s,--signal -k,--kill-after")],
        operands=[TEXT, COMMAND],
        examples=[NeedsNoRule("timeout 5 ls"), Denied("timeout -s KILL 5 rm a", by="Bash(rm *)")],
    ),
    Program(
        "nice",
        is_wrapper=True,
        options=[Flag("-NUM"), Value("-n,--adjustment")],
        operands=[COMMAND],
        examples=[Denied("nice -n 5 rm a", by="Bash(rm *)")],
    ),
    Program(
        "stdbuf",
        is_wrapper=True,
        options=[Value("-i,--input -o,--output -e,--error")],
        operands=[COMMAND],
        examples=[NeedsNoRule("stdbuf -oL cat notes.txt")],
    ),
    Program(
        "env,genv",
        takes_assignments=True,
        action=Action.START,
        runs_any_code=True,
        runs_operands=True,
        options_come_first=True,
        handler=_with_assignments,
        masking=[Masking(sets_variables=True)],
        options=[
            Flag("-i,--ignore-environment -0,--null -v"),
            Value("-u,--unset -P -a,--argv0"),
            Value("-S,--split-string", effects=[ENDS_OPTIONS]),
            Value("-C,--chdir", DIRECTORY),
        ],
        examples=[Denied("env -S 'rm' a", by="Bash(rm *)")],
    ),
    Program(
        "sudo doas run0 pkexec",
        takes_assignments=True,
        runs_any_code=True,
        runs_operands=True,
        options_come_first=True,
        handler=_with_assignments,
        masking=[Masking(input_with="-S --stdin", sets_variables=True)],
        options=[
            Flag("-E -H,--set-home -n,--non-interactive -S,--stdin -A -b -k -K -P -l -v -e,--edit"),
            Value("-u,--user -g,--group -p,--prompt -C -h -r -R -t -T -U"),
            OptionalValue("--preserve-env"),
            Flag("-s,--shell -i,--login", effects=[USES_SHELL]),
            Value("-D,--chdir", DIRECTORY),
        ],
        examples=[Denied("sudo -e notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "sudoedit",
        options=[Value("-u,--user")],
        operands=[WRITE],
        examples=[Denied("sudoedit notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "su",
        runs_any_code=True,
        handler=_su,
        masking=[Masking(script_with="-c --command")],
        options=[
            Flag("-l,--login -m -p"),
            Value("-s,--shell -g,--group"),
            Value("-c,--command,--session-command", SHELL_TEXT),
        ],
        examples=[Denied("su -c 'rm a' root", by="Bash(rm *)")],
    ),
    Program(
        "runuser",
        runs_any_code=True,
        handler=_su,
        masking=[Masking(script_with="-c --command")],
        options=[Flag("-l,--login -m -p"), Value("-s,--shell -u,--user -g,--group"), Value("-c,--command", SHELL_TEXT)],
        examples=[Denied("runuser -u x -- rm a", by="Bash(rm *)")],
    ),
    Program(
        "sg",
        runs_any_code=True,
        options=[Flag("-c")],
        operands=[TEXT, SHELL_WORDS],
        examples=[Denied("sg staff 'rm a'", by="Bash(rm *)")],
    ),
    Program(
        "watch",
        action=Action.START,
        needs_exact_rule=True,
        masking=[Masking(runs_arguments=True)],
        options=[Flag("-t -b -e -c -g -p -w -x,--exec"), Value("-n,--interval"), OptionalValue("-d,--differences")],
        operands=[SHELL_WORDS],
        examples=[Denied("watch -n 1 rm a", by="Bash(rm *)")],
    ),
    Program(
        "setsid",
        needs_exact_rule=True,
        options=[Flag("-c,--ctty -f,--fork -w,--wait")],
        operands=[COMMAND],
        examples=[Denied("setsid -f rm a", by="Bash(rm *)")],
    ),
    Program(
        "ionice",
        action=Action.START,
        needs_exact_rule=True,
        options=[Flag("-t,--ignore"), Value("-c,--class -n,--classdata")],
        operands=[COMMAND],
        examples=[Denied("ionice -c 3 rm a", by="Bash(rm *)")],
    ),
    Program(
        "flock",
        action=Action.START,
        needs_exact_rule=True,
        handler=_flock,
        options=[
            Flag("-s -x -e -u -n -o -F --shared --exclusive --nonblock"),
            Value("-w,--wait,--timeout -E"),
            Value("-c,--command", SHELL_TEXT),
        ],
        operands=[PROBE, COMMAND],
        examples=[Denied("flock lock -c 'rm a'", by="Bash(rm *)")],
    ),
    Program(
        "ssh-agent",
        runs_any_code=True,
        options=[Flag("-c -d -D -k -s"), Value("-a -t -E")],
        operands=[COMMAND],
        examples=[Denied("ssh-agent rm a", by="Bash(rm *)")],
    ),
    Program(
        "devcontainer",
        subcommands=[
            Subcommand(
                "exec",
                runs_any_code=True,
                runs_remotely=True,
                options=[Value("--workspace-folder --config --container-id --remote-env")],
                operands=[COMMAND],
            )
        ],
        examples=[Denied("devcontainer exec --workspace-folder . rm a", by="Bash(rm *)")],
    ),
    Program(
        "caffeinate",
        action=Action.START,
        runs_any_code=True,
        options=[Flag("-d -i -m -s -u"), Value("-t -w")],
        operands=[COMMAND],
        examples=[Denied("caffeinate -i rm a", by="Bash(rm *)")],
    ),
    Program(
        "arch",
        verbs=[Verbs("$", Action.INSPECT), Verbs("*", Action.START)],
        runs_any_code=True,
        has_word_options=True,
        options=[Flag("-x86_64 -arm64 -arm64e -32 -64"), Value("-arch"), Value("-d -e", action=Action.OTHER)],
        operands=[COMMAND],
        examples=[Denied("arch -x86_64 rm a", by="Bash(rm *)")],
    ),
    Program(
        "proxychains,proxychains4",
        runs_any_code=True,
        options=[Flag("-q"), Value("-f", READ)],
        operands=[COMMAND],
        examples=[Denied("proxychains4 -q rm a", by="Bash(rm *)")],
    ),
    Program(
        "strace ltrace",
        runs_any_code=True,
        options=[
            Flag("-f -F -c -C -t -T -v -y -q -r -x -k"),
            Value("-e -s -p -u -E -P -I -a -b"),
            Value("-o,--output", WRITE),
        ],
        operands=[COMMAND],
        examples=[Denied("strace -f -e trace=file rm a", by="Bash(rm *)")],
    ),
    Program(
        "gdb",
        runs_any_code=True,
        has_word_options=True,
        options=[
            Flag("-batch -q"),
            Value("-ex"),
            Value("-x", READ),
            Value("--args", SHELL_TEXT, effects=[ENDS_OPTIONS]),
        ],
        examples=[Denied("gdb --args rm a", by="Bash(rm *)")],
    ),
    Program(
        "perf",
        subcommands=[
            Subcommand(
                "stat record trace",
                runs_any_code=True,
                options=[Flag("-g -a -d"), Value("-e -F -r -p -C"), Value("-o", WRITE)],
                operands=[COMMAND],
            )
        ],
        examples=[Denied("perf stat -e cycles rm a", by="Bash(rm *)")],
    ),
    Program(
        "chrt taskset chroot setarch repeat gosu su-exec faketime",
        runs_any_code=True,
        options=[Flag("-a -c -f -r -i -o -b -R")],
        operands=[TEXT, COMMAND],
        examples=[Denied("taskset -c 0 rm a", by="Bash(rm *)")],
    ),
    Program(
        "unshare nsenter",
        runs_any_code=True,
        options=[*_TARGET, Flag("-a -m -n -p -r -u -U -i -C -f")],
        operands=[COMMAND],
        examples=[Denied("unshare -r rm a", by="Bash(rm *)")],
    ),
    Program(
        "systemd-run",
        runs_any_code=True,
        options=[Flag("--user --scope --wait -t -P -q"), Value("-u,--unit -p,--property -E,--setenv")],
        operands=[COMMAND],
        examples=[Denied("systemd-run --user rm a", by="Bash(rm *)")],
    ),
    Program(
        "sandbox-exec",
        runs_any_code=True,
        options=[Value("-n -p -D"), Value("-f", READ)],
        operands=[COMMAND],
        examples=[Denied("sandbox-exec -n no-network rm a", by="Bash(rm *)")],
    ),
    Program(
        "xvfb-run",
        action=Action.START,
        runs_any_code=True,
        options=[Flag("-a,--auto-servernum"), Value("-s,--server-args -n,--server-num -e -f -p -w")],
        operands=[COMMAND],
        examples=[Denied("xvfb-run -a rm a", by="Bash(rm *)")],
    ),
    Program(
        "bwrap",
        runs_any_code=True,
        options=[
            Flag("--unshare-all --unshare-net --unshare-pid --die-with-parent"),
            Value("--dev,--proc,--tmpfs,--dir,--chdir,--unsetenv"),
            TwoValues("--bind,--ro-bind,--dev-bind,--bind-try,--ro-bind-try,--symlink,--setenv"),
        ],
        operands=[COMMAND],
        examples=[Denied("bwrap --bind / / rm a", by="Bash(rm *)")],
    ),
    Program(
        "hyperfine",
        action=Action.START,
        runs_any_code=True,
        options=[
            Flag("-N -i"),
            Value("-w,--warmup -r,--runs -n,--command-name -S,--shell"),
            Value("-p,--prepare -s,--setup -c,--cleanup", SHELL_TEXT),
            Value("--export-json,--export-csv,--export-markdown", WRITE),
        ],
        operands=[SHELL_TEXT],
        examples=[Denied("hyperfine -p 'rm a' ls", by="Bash(rm *)")],
    ),
    Program(
        "concurrently",
        action=Action.START,
        runs_any_code=True,
        options=[Flag("-k,--kill-others"), Value("-n,--names -c,--prefix-colors")],
        operands=[SHELL_TEXT],
        examples=[Denied("concurrently ls 'rm a'", by="Bash(rm *)")],
    ),
    Program(
        "entr",
        action=Action.START,
        runs_any_code=True,
        options=[Flag("-c -d -n -p -r -z"), Flag("-s", effects=[USES_SHELL])],
        operands=[COMMAND],
        examples=[Denied("entr -s 'ls; rm a'", by="Bash(rm *)")],
    ),
    Program(
        "watchexec",
        action=Action.START,
        runs_any_code=True,
        options=[Flag("-r,--restart"), Value("-e,--exts -w,--watch -i,--ignore"), OptionalValue("-c,--clear")],
        operands=[SHELL_WORDS],
        examples=[Denied("watchexec -e py rm a", by="Bash(rm *)")],
    ),
    Program(
        "nodemon",
        runs_any_code=True,
        help=Help.NEVER,
        options=[Value("-w,--watch -e,--ext -i,--ignore"), Value("-x,--exec", SHELL_TEXT)],
        examples=[Denied("nodemon -x 'rm a'", by="Bash(rm *)")],
    ),
    Program(
        "screen",
        runs_any_code=True,
        masking=[Masking(runs_arguments=True)],
        options=[Flag("-d -m -L -D -r -x -X"), Value("-S -p -c -t")],
        operands=[COMMAND],
        examples=[Denied("screen -dmS job rm a", by="Bash(rm *)")],
    ),
    Program(
        "tmux",
        masking=[Masking(runs_arguments=True)],
        options=[Value("-L -S"), Value("-f", READ), Value("-c", SHELL_TEXT)],
        subcommands=[
            Subcommand(
                "new-session,new new-window,neww split-window,splitw",
                runs_any_code=True,
                options=[Flag("-A -d -h -v -b -P"), Value("-s -t -n -c -x -y -F -e -l -p")],
                operands=[SHELL_WORDS],
            ),
            Subcommand(
                "run-shell,run respawn-pane,respawnp display-popup,popup pipe-pane,pipep",
                runs_any_code=True,
                options=[Flag("-b -k -E -o"), Value("-t -c -d")],
                operands=[SHELL_WORDS],
            ),
            Subcommand(
                "send-keys,send",
                refine=_types_into_own_pane,
                runs_any_code=True,
                handler=_send_keys,
                options=[Flag("-l -R"), Value("-t -N")],
            ),
            Subcommand(
                "kill-server kill-session kill-window,killw kill-pane,killp list-sessions,ls",
                options=[Flag("-a"), Value("-t")],
                operands=[TEXT],
            ),
        ],
        examples=[Denied("tmux send-keys -t x rm Space a Enter", by="Bash(rm *)")],
    ),
    Program(
        "wsl",
        runs_any_code=True,
        runs_remotely=True,
        options=[Flag("-e,--exec"), Value("-d,--distribution -u,--user --cd")],
        operands=[COMMAND],
        examples=[Denied("wsl -d Ubuntu rm a", by="Bash(rm *)")],
    ),
    Program(
        "dotenv dotenvx",
        runs_any_code=True,
        handler=_dotenv,
        options=[Value("-v -c"), Value("-e,-f,--file,--env-file", READ)],
        operands=[COMMAND],
        examples=[Denied("dotenv run -- rm a", by="Bash(rm *)")],
    ),
    Program(
        "cross-env",
        takes_assignments=True,
        action=Action.START,
        runs_any_code=True,
        options_come_first=True,
        handler=_with_assignments,
        masking=[Masking(sets_variables=True)],
        examples=[Denied("cross-env A=1 rm a", by="Bash(rm *)")],
    ),
    Program(
        "numactl setpriv prlimit firejail tini dumb-init",
        runs_any_code=True,
        options=[Flag("-q")],
        operands=[COMMAND],
        examples=[Denied("firejail -q rm a", by="Bash(rm *)")],
    ),
    Program(
        "valgrind",
        action=Action.START,
        runs_any_code=True,
        options=[
            Flag("-q,--quiet -s -v"),
            OptionalValue("--tool --leak-check --show-leak-kinds --track-origins --error-exitcode"),
            OptionalValue("--suppressions", READ),
            OptionalValue("--log-file", WRITE),
        ],
        operands=[COMMAND],
        examples=[Denied("valgrind -q rm a", by="Bash(rm *)"), Cleared("valgrind --leak-check=full ls")],
    ),
    Program(
        "busybox toybox coreutils catchsegv fakeroot torsocks rlwrap dbus-run-session -",
        runs_any_code=True,
        operands=[COMMAND],
        examples=[Denied("busybox rm a", by="Bash(rm *)")],
    ),
    Program(
        "unbuffer chronic ifne",
        action=Action.START,
        runs_any_code=True,
        operands=[COMMAND],
        examples=[Denied("chronic rm a", by="Bash(rm *)"), Cleared("unbuffer pytest")],
    ),
    Program(
        "rtk",  # It shortens the output of the command that it is given.
        action=Action.START,
        runs_any_code=True,
        options_come_first=True,
        operands=[COMMAND],
        subcommands=[Subcommand("proxy", action=Action.START, runs_any_code=True, operands=[COMMAND])],
        examples=[Denied("rtk proxy rm a", by="Bash(rm *)"), Cleared("rtk git status"), NotCleared("rtk init")],
    ),
    Program(
        "script",
        refine=_records_a_command,
        runs_any_code=True,
        options=[Flag("-a -e -q -f"), Value("-c,--command", SHELL_TEXT)],
        operands=[WRITE, COMMAND],
        examples=[
            Denied("script -qc 'rm a' /dev/null", by="Bash(rm *)"),
            Cleared("script -q /dev/null ls"),
            NotCleared("echo ls | script -q /dev/null"),
        ],
    ),
]
