"""Linters and formatters."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, LeftAlone
from sekisho.programs.model import DRY_RUN, MAYBE_FILE, WRITES_OPERANDS, Flag, Help, Program, Subcommand, Value

_LINT = [Value("--stdin-filename,--stdin-filepath"), Value("--config --ignore-path", READ)]
_RUFF = [
    Flag("-q,--quiet"),
    Value("""--select --ignore --extend-select --exclude --extend-exclude --target-version --line-length
        --output-format --stdin-filename"""),
    Flag("--diff", effects=[DRY_RUN]),
    Value("--config", MAYBE_FILE),
    Value("-o,--output-file", WRITE),
]
_FORMAT = [
    Flag("-q,--quiet"),
    Value("-l,--line-length -t,--target-version --exclude --profile --edition"),
    Flag("--check,--check-only --diff", effects=[DRY_RUN]),
    Value("--config", MAYBE_FILE),
]

PROGRAMS = [
    Program(
        "pre-commit prek",
        verbs=[Verbs("uninstall", hazard=Hazard.DISARMS_CHECK), Verbs("run", Action.FORMAT)],
        manifests=".pre-commit-config.yaml",
        fetches_unasked=True,
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Asks("pre-commit --help")],
    ),
    Program(
        "prettier",
        action=Action.LINT,
        help=Help.NEVER,
        options=[
            *_LINT,
            Flag("-c,--check -l,--list-different"),
            Value("--parser --plugin --log-level"),
            Flag("-w,--write", effects=[WRITES_OPERANDS]),
        ],
        operands=[READ],
        examples=[Denied("prettier --write notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "eslint stylelint oxlint markdownlint",
        action=Action.LINT,
        help=Help.NEVER,
        options=[
            *_LINT,
            Value("--ext --rule -f,--format --max-warnings --ignore-pattern"),
            Flag("--fix", effects=[WRITES_OPERANDS]),
            Value("-c", READ),
            Value("-o,--output-file", WRITE),
        ],
        operands=[READ],
        examples=[Denied("eslint --fix notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "biome",
        package="@biomejs/biome",
        help=Help.NEVER,
        subcommands=[
            Subcommand(
                "check format lint ci",
                action=Action.LINT,
                options=[
                    Flag("--write,--fix,--apply,--apply-unsafe", effects=[WRITES_OPERANDS]),
                    Value("--config-path", MAYBE_FILE),
                ],
                operands=[READ],
            )
        ],
        examples=[Denied("biome format --write notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "ruff",
        has_short_help=True,
        subcommands=[
            Subcommand(
                "check",
                action=Action.LINT,
                options=[
                    *_RUFF,
                    Flag("--unsafe-fixes"),
                    Flag("--fix,--fix-only,--add-noqa", effects=[WRITES_OPERANDS]),
                ],
                operands=[READ],
            ),
            Subcommand(
                "format", action=Action.FORMAT, options=[*_RUFF, Flag("--check", effects=[DRY_RUN])], operands=[WRITE]
            ),
        ],
        examples=[
            Denied("ruff format notes.txt", by="Edit(notes.txt)"),
            LeftAlone("ruff format --check notes.txt", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "black isort",
        action=Action.FORMAT,
        options=_FORMAT,
        operands=[WRITE],
        examples=[
            Denied("black notes.txt", by="Edit(notes.txt)"),
            LeftAlone("black --check notes.txt", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "rustfmt",
        action=Action.FORMAT,
        help=Help.NEVER,
        options=_FORMAT,
        operands=[WRITE],
        examples=[Denied("rustfmt notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "autopep8 yapf autoflake clang-format",
        action=Action.LINT,
        options=[Flag("-r,--recursive"), Value("--style"), Flag("-i,--in-place", effects=[WRITES_OPERANDS])],
        operands=[READ],
        examples=[Denied("clang-format -i notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "gofmt gofumpt goimports",
        action=Action.LINT,
        has_word_options=True,
        options=[Flag("-l -s -d -e"), Value("-r -local"), Flag("-w", effects=[WRITES_OPERANDS])],
        operands=[READ],
        examples=[Denied("gofmt -w notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "shfmt",
        action=Action.LINT,
        has_word_options=True,
        options=[Flag("-l -d -s -ci -bn -sr"), Value("-i -ln"), Flag("-w,--write", effects=[WRITES_OPERANDS])],
        operands=[READ],
        examples=[Denied("shfmt -w notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "rubocop",
        action=Action.LINT,
        help=Help.NEVER,
        options=[
            Value("--only -f,--format"),
            Flag("-a,--autocorrect -A,--autocorrect-all -x,--fix-layout", effects=[WRITES_OPERANDS]),
            Value("-c,--config", READ),
        ],
        operands=[READ],
        examples=[Denied("rubocop -a notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "shellcheck",
        action=Action.LINT,
        options=[Flag("-x"), Value("-e -f -s -S -o -P")],
        operands=[READ],
        examples=[Denied("shellcheck .env", by="Read(.env)")],
    ),
    Program(
        "golangci-lint",
        help=Help.NEVER,
        verbs=[Verbs("run version linters", Action.LINT), Verbs("fmt", Action.FORMAT)],
        options=[Flag("--fix", action=Action.FORMAT)],
        examples=[Cleared("golangci-lint run")],
    ),
    Program(
        "staticcheck govulncheck actionlint hadolint markdownlint-cli2 svelte-check phpstan",
        help=Help.NEVER,
        action=Action.LINT,
        examples=[Cleared("hadolint Dockerfile")],
    ),
    Program(
        "sqlfluff",
        help=Help.NEVER,
        verbs=[Verbs("lint parse", Action.LINT), Verbs("fix format", Action.FORMAT)],
        examples=[Cleared("sqlfluff lint")],
    ),
    Program(
        "lefthook",
        help=Help.NEVER,
        verbs=[Verbs("uninstall", hazard=Hazard.DISARMS_CHECK)],
        examples=[Blocked("lefthook uninstall", Hazard.DISARMS_CHECK)],
    ),
]
