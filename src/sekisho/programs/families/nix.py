"""Nix, and the development shells that are built on it."""

from __future__ import annotations

import re

from sekisho.effects.files import WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DRY_RUN,
    ENDS_OPTIONS,
    HOST,
    MAYBE_FILE,
    SHELL_TEXT,
    SHELL_WORDS,
    TEXT,
    Flag,
    Help,
    Program,
    Subcommand,
    TwoValues,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _own_flake(part: Part, project: Project) -> None:
    """`nixpkgs#hello` and `github:owner/repo` are fetched, whatever the project declares."""
    for word in sketches_of(command_of(part).own_operands):
        if not (word.startswith((".", "#")) or re.fullmatch(r"[\w/-]+\.nix", word)):
            raise Unsure(f"it fetches {word}, which the project may not declare")


def _starts_a_command(part: Part, project: Project) -> None:
    """With no command, the shell runs its input."""
    _own_flake(part, project)
    if not command_of(part).has("--command"):
        raise Unsure("it opens a shell")


_OPTIONS = [
    Flag("-L,--print-build-logs --no-link --print-out-paths --json --raw --show-trace --offline --no-build --impure"),
    Value("--extra-experimental-features --experimental-features -j,--max-jobs --system"),
    Value("-o,--out-link", WRITE),
    Flag("--accept-flake-config --commit-lock-file --recreate-lock-file", action=Action.OTHER),
    Value(
        """-E,--expr -f,--file --apply -I,--include --builders --store --substituters --extra-substituters
        --post-build-hook --inputs-from --update-input --profile""",
        MAYBE_FILE,
        action=Action.OTHER,
    ),
    TwoValues("--option --override-input --override-flake --arg", action=Action.OTHER),
]
_MANIFESTS = "*.nix flake.lock"

PROGRAMS = [
    Program(
        "nix",
        verbs=[
            Verbs("copy", Action.CHANGE_ELSEWHERE),
            Verbs("profile/install,add,remove,upgrade flake/update,lock", Action.ADD_PACKAGE),
            Verbs("profile,registry/list", Action.INSPECT),
        ],
        manifests=_MANIFESTS,
        fetches_unasked=True,
        options_carry_over=True,
        options=_OPTIONS,
        subcommands=[
            Subcommand(
                "develop shell",
                action=Action.START,
                check=_starts_a_command,
                runs_any_code=True,
                options=[Value("-c,--command", SHELL_TEXT, effects=[ENDS_OPTIONS])],
            ),
            Subcommand("build", action=Action.BUILD, check=_own_flake),
            Subcommand("run", action=Action.RUN_TASK, check=_own_flake, runs_any_code=True),
            Subcommand("fmt", action=Action.FORMAT),
            Subcommand("eval log path-info why-depends", action=Action.LINT, check=_own_flake),
            Subcommand("search", action=Action.READ_ELSEWHERE, operands=[TEXT]),
            Subcommand(
                "flake",
                subcommands=[
                    Subcommand("check", action=Action.TEST, check=_own_flake),
                    Subcommand("show metadata,info", action=Action.LINT, check=_own_flake),
                ],
            ),
        ],
        examples=[
            Denied("nix develop -c rm a", by="Bash(rm *)"),
            Cleared("nix develop -c cargo test"),
            Cleared("nix build .#default -L"),
            Cleared("nix flake check"),
            NotCleared("nix run nixpkgs#hello"),
            NotCleared("nix eval --expr 1"),
        ],
    ),
    Program(
        "nix-shell",
        manifests=_MANIFESTS,
        fetches_unasked=True,
        runs_any_code=True,
        options=[
            Flag("--pure"),
            Flag("-p,--packages", action=Action.OTHER),
            Value("--run,--command", SHELL_TEXT, action=Action.START),
        ],
        check=_own_flake,
        examples=[Denied("nix-shell --run 'rm a'", by="Bash(rm *)"), NotCleared("nix-shell -p hello --run ls")],
    ),
    Program(
        "nix-build",
        action=Action.BUILD,
        check=_own_flake,
        manifests=_MANIFESTS,
        fetches_unasked=True,
        options=[*_OPTIONS, Value("-A,--attr")],
        examples=[Cleared("nix-build -A app"), NotCleared("nix-build '<nixpkgs>' -A hello")],
    ),
    Program(
        "nixos-rebuild darwin-rebuild home-manager",
        verbs=[Verbs("switch boot test", Action.ADD_PACKAGE), Verbs("build dry-build", Action.BUILD)],
        manifests=_MANIFESTS,
        fetches_unasked=True,
        help=Help.NEVER,
        takes_subcommand=True,
        options_carry_over=True,
        options=[
            *_OPTIONS,
            Value("--flake"),
            Value("--target-host --build-host", HOST, action=Action.CHANGE_ELSEWHERE),
        ],
        examples=[Cleared("home-manager build"), NotCleared("nixos-rebuild switch")],
    ),
    Program(
        "nixfmt nixpkgs-fmt alejandra treefmt",
        action=Action.FORMAT,
        help=Help.NEVER,
        options=[Flag("-c,--check", effects=[DRY_RUN])],
        operands=[WRITE],
        examples=[Cleared("nixfmt --check flake.nix")],
    ),
    Program("statix deadnix", action=Action.LINT, help=Help.NEVER, examples=[Cleared("statix check")]),
    Program(
        "cachix",
        verbs=[Verbs("push watch-* pin", hazard=Hazard.PUBLISHES), Verbs("deploy", hazard=Hazard.DEPLOYS)],
        masking=[Masking(after="authtoken", operands_from=1)],
        takes_subcommand=True,
        examples=[Blocked("cachix push cache result", Hazard.PUBLISHES)],
    ),
    Program(
        "devbox",
        manifests="devbox.json devbox.lock",
        fetches_unasked=True,
        help=Help.NEVER,
        subcommands=[
            Subcommand(
                "run",
                action=Action.START,
                runs_any_code=True,
                options=[Flag("-q,--quiet"), Value("-c,--config -e,--env", action=Action.OTHER)],
                operands=[SHELL_WORDS],
            ),
            Subcommand("install", action=Action.INSTALL),
            Subcommand("list version", action=Action.INSPECT),
        ],
        examples=[Denied("devbox run rm a", by="Bash(rm *)")],
    ),
    Program(
        "devenv",
        manifests="devenv.*",
        fetches_unasked=True,
        help=Help.NEVER,
        subcommands=[
            Subcommand("shell", runs_any_code=True, verbs=[Verbs("*", Action.START)], operands=[COMMAND]),
            Subcommand("test", action=Action.TEST),
        ],
        examples=[Denied("devenv shell -- rm a", by="Bash(rm *)")],
    ),
]
