"""Claude Code's command line, read as the client reads it.

An option that is not listed here may restrict the client in a way that we cannot follow, so the hook then allows
nothing. That goes for `--restricted` and `--managed-settings` too.
"""

from __future__ import annotations

from sekisho.hosts.parent import parent_arguments, parent_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_SWITCHES = frozenset(
    """--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome --continue
    --dangerously-skip-permissions --debug-to-stderr --disable-slash-commands --enable-auth-status --enable-auto-mode
    --exclude-dynamic-system-prompt-sections --fork-session --forward-subagent-text --ide --include-hook-events
    --include-partial-messages --init --maintenance --no-chrome --no-session-persistence --print --replay-user-messages
    --safe-mode --strict-mcp-config --tmux --verbose""".split()
)
_ONE_VALUE = frozenset(
    """--advisor --agent --agents --append-subagent-system-prompt --append-system-prompt --append-system-prompt-file
    --autocompact --debug-file --effort --fallback-model --input-format --json-schema --max-budget-usd
    --max-thinking-tokens --max-turns --model --name --output-format --permission-mode --permission-prompt-tool
    --permission-prompts --plugin-dir --plugin-url --remote-control-session-name-prefix --resume-session-at --session-id
    --setting-sources --settings --system-prompt --system-prompt-file --system-prompt-snapshot --teammate-mode
    --thinking --thinking-display""".split()
)
_OPTIONAL_VALUE = frozenset(
    "--debug --from-pr --prompt-suggestions --remote-control --resume --teleport --worktree".split()
)
_MANY_VALUES = frozenset(
    """--add-dir --allowed-tools --betas --channels --dangerously-load-development-channels --disallowed-tools --file
    --mcp-config --tools""".split()
)
_KNOWN = _SWITCHES | _ONE_VALUE | _OPTIONAL_VALUE | _MANY_VALUES
_ALIASES = {
    "--allowedTools": "--allowed-tools",
    "--disallowedTools": "--disallowed-tools",
    "--rc": "--remote-control",
    "-c": "--continue",
    "-d": "--debug",
    "-n": "--name",
    "-p": "--print",
    "-r": "--resume",
    "-w": "--worktree",
}


class CommandLine:
    """`options` has the values of each option that was given, by its long name.

    `is_clients` says that these are surely the client's own arguments. `doubt` says why some may have been missed.
    """

    def __init__(self, arguments: list[str], is_clients: bool = False, doubt: str | None = None) -> None:
        self.options = _options(arguments)
        self.is_clients = is_clients
        self.doubt = doubt
        if is_clients and (unknown := sorted(self.options.keys() - _KNOWN)):
            self.doubt = f"the client was started with {unknown[0]}"

    def values(self, name: str) -> list[str]:
        return self.options.get(name, [])

    def last(self, name: str) -> str | None:
        """The value of an option that takes one. The client uses the last that is given."""
        return next(reversed(self.values(name)), None)


def read_command_line(environ: Mapping[str, str]) -> CommandLine:
    """The client names its process in `CLAUDE_PID`. If that is not our parent, a shell or a script stands between."""
    arguments = parent_arguments()
    if arguments is None:
        return CommandLine([], doubt="this system does not show the client's arguments")
    is_clients = environ.get("CLAUDE_PID") == str(parent_id())
    if not is_clients and ("CLAUDE_PID" in environ or "CLAUDECODE" in environ):
        return CommandLine([], doubt="the client did not start the hook itself")
    return CommandLine(arguments[1:], is_clients)


def _options(arguments: list[str]) -> dict[str, list[str]]:
    options: dict[str, list[str]] = {}
    pending = arguments[::-1]
    while pending and (word := pending.pop()) != "--":
        if not _is_option(word):
            continue
        name, attached = _split(word)
        values = options.setdefault(name, [])
        if attached is None:
            values += _take_values(name, pending)
        elif name in _SWITCHES and not word.startswith("--"):
            pending.append("-" + attached)  # `-cp` is `-c -p`.
        else:
            values.append(attached)
    return options


def _is_option(word: str) -> bool:
    return len(word) > 1 and word.startswith("-")


def _split(word: str) -> tuple[str, str | None]:
    """An option's long name, and what is attached to it, as in `--name=value` or `-nvalue`."""
    if word.startswith("--"):
        name, equals, value = word.partition("=")
        return _ALIASES.get(name, name), value if equals else None
    return _ALIASES.get(word[:2], word[:2]), word[2:] or None


def _take_values(name: str, pending: list[str]) -> list[str]:
    """A required value is taken even if it looks like an option."""
    if not pending:
        return []
    if name in _ONE_VALUE or (name in _OPTIONAL_VALUE and not _is_option(pending[-1])):
        return [pending.pop()]
    if name not in _MANY_VALUES:
        return []
    values = [pending.pop()]
    while pending and not _is_option(pending[-1]):
        values.append(pending.pop())
    return values
