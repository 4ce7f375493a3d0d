"""Which variables can be set without changing what a command does."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_HARMLESS = frozenset(
    """LANG LANGUAGE TZ TERM COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE CI NODE_ENV
    NODE_NO_WARNINGS RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONIOENCODING
    PYTHONUTF8 PYTHONHASHSEED CGO_ENABLED GOOS GOARCH GO111MODULE GIT_TERMINAL_PROMPT""".split()
)
# Names that the shell itself obeys or evaluates, and those that programs obey and that are often exported already.
_INFLUENTIAL = (
    r"[A-Z]*PATH|IFS|HOME|ENV|SHELL|SHELLOPTS|PS[0-4]|PROMPT_COMMAND|(?:OLD)?PWD|DIRSTACK|GLOB\w+|EXECIGNORE|POSIXLY_CORRECT"
    r"|S?RANDOM|SECONDS|LINENO|OPTIND|MAILCHECK|HIST\w+|TMPDIR|(?:READ)?NULLCMD|ZDOTDIR|ARGV0|STTY|EDITOR|VISUAL|BROWSER"
    r"|LESS\w*|\w*PAGER|[A-Z]*FLAGS|\w+_(?:OPTS|OPTIONS|HOME|CONFIG|ASKPASS)|(?i:\w+_proxy|npm_config_\w+)"
    r"|(?:BASH|LD_|DYLD_|GIT_|GH_|SSH_|XDG_|NODE_|PYTHON[A-Z]|PERL[5L]|RUBY[A-Z]|RIPGREP_|DOCKER_|KUBECONFIG|AWS_|PIP_|UV_|CARGO_)\w*"
    r"|(?:cd|f|man|module_)?path|argv|commands|functions|aliases|options"
)


def is_harmless(name: str) -> bool:
    """Whether a command stays what it is with this variable set for it."""
    return name in _HARMLESS or name.startswith("LC_")


def is_influential(name: str, environ: Mapping[str, str]) -> bool:
    """Whether merely assigning this variable can change what later commands do."""
    return name != "_" and not is_harmless(name) and (name in environ or bool(re.fullmatch(_INFLUENTIAL, name)))
