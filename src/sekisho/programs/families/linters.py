"""Linters, formatters and hook runners that are not in the family of one language."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.checks import has_sure_subcommand
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, LeftAlone, NotCleared
from sekisho.programs.model import (
    DRY_RUN,
    MAYBE_FILE,
    WRITES_OPERANDS,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project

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


def _hides_findings(part: Part, project: Project) -> None:
    command = command_of(part)
    if command.has("--verbose", "--report-path") and not command.has("--redact"):
        raise Unsure("it prints the secrets that it finds")


PROGRAMS = [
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
        verbs=[Verbs("explain version search", Action.LINT)],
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
        verbs=[Verbs("rule linter config version help analyze", Action.LINT), Verbs("clean", Action.BUILD)],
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
        "autopep8 yapf autoflake docformatter clang-format cmake-format",
        action=Action.LINT,
        options=[Flag("-r,--recursive"), Value("--style"), Flag("-i,--in-place", effects=[WRITES_OPERANDS])],
        operands=[READ],
        examples=[Denied("clang-format -i notes.txt", by="Edit(notes.txt)")],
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
        "shellcheck",
        action=Action.LINT,
        options=[Flag("-x"), Value("-e -f -s -S -o -P")],
        operands=[READ],
        examples=[Denied("shellcheck .env", by="Read(.env)")],
    ),
    Program(
        "sqlfluff",
        help=Help.NEVER,
        verbs=[Verbs("lint parse", Action.LINT), Verbs("fix format", Action.FORMAT)],
        takes_subcommand=True,
        examples=[Cleared("sqlfluff lint")],
    ),
    Program(
        "pre-commit prek",
        check=has_sure_subcommand,
        verbs=[
            Verbs("uninstall", hazard=Hazard.DISARMS_CHECK),
            Verbs("run $", Action.FORMAT),
            Verbs("validate-* sample-config help", Action.LINT),
            Verbs("autoupdate auto-update try-repo", Action.ADD_PACKAGE),
        ],
        manifests=".pre-commit-config.yaml",
        fetches_unasked=True,
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[
            Asks("pre-commit --help"),
            Cleared("pre-commit run --all-files"),
            NotCleared("pre-commit autoupdate"),
        ],
    ),
    Program(
        "lefthook husky overcommit",
        help=Help.NEVER,
        verbs=[
            Verbs("uninstall", hazard=Hazard.DISARMS_CHECK),
            Verbs("run/pre-commit,pre-push", Action.FORMAT),
            Verbs("validate dump version", Action.LINT),
        ],
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("--uninstall", hazard=Hazard.DISARMS_CHECK)],
        examples=[Blocked("lefthook uninstall", Hazard.DISARMS_CHECK), Cleared("lefthook run pre-commit")],
    ),
    Program("lint-staged", action=Action.FORMAT, help=Help.NEVER, examples=[Cleared("lint-staged")]),
    Program(
        """actionlint zizmor hadolint markdownlint-cli2 svelte-check commitlint cspell textlint htmlhint
        editorconfig-checker checkmake luacheck selene""",
        help=Help.NEVER,
        action=Action.LINT,
        options=[Flag("--fix", effects=[WRITES_OPERANDS])],
        examples=[Cleared("hadolint Dockerfile")],
    ),
    Program(
        "typos codespell",
        action=Action.LINT,
        help=Help.NEVER,
        options=[Flag("-w,--write-changes", effects=[WRITES_OPERANDS])],
        operands=[READ],
        examples=[Cleared("typos docs"), Denied("codespell -w notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "stylua mdformat yamlfmt oxfmt buildifier",
        action=Action.FORMAT,
        help=Help.NEVER,
        has_word_options=True,
        options=[Flag("--check -lint -dry", effects=[DRY_RUN])],
        operands=[WRITE],
        examples=[Cleared("mdformat --check docs")],
    ),
    Program(
        "dprint taplo",
        help=Help.NEVER,
        verbs=[Verbs("check lint", Action.LINT), Verbs("fmt format", Action.FORMAT)],
        manifests="dprint.json* .dprint.json*",
        fetches_unasked=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("--check", effects=[DRY_RUN])],
        examples=[Cleared("dprint check"), NotCleared("dprint upgrade")],
    ),
    Program(
        "ast-grep",
        action=Action.LINT,
        help=Help.NEVER,
        options=[Value("-p,--pattern -r,--rewrite -l,--lang"), Flag("-U,--update-all", effects=[WRITES_OPERANDS])],
        operands=[READ],
        examples=[Cleared("ast-grep -p 'print($A)' -l py docs")],
    ),
    Program(
        "semgrep",
        help=Help.NEVER,
        action=Action.LINT,
        check=has_sure_subcommand,
        verbs=[
            Verbs("publish", hazard=Hazard.PUBLISHES),
            Verbs("ci login logout install-semgrep-pro", Action.CHANGE_ELSEWHERE),
        ],
        options=[Value("-c,-f,--config", MAYBE_FILE), Flag("-a,--autofix", effects=[WRITES_OPERANDS])],
        examples=[Cleared("semgrep scan --config auto"), NotCleared("semgrep ci")],
    ),
    Program(
        "gitleaks",
        help=Help.NEVER,
        verbs=[Verbs("version", Action.INSPECT), Verbs("detect protect git dir", Action.LINT)],
        check=_hides_findings,
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("-v,--verbose"), OptionalValue("--redact"), Value("-r,--report-path", WRITE)],
        examples=[Cleared("gitleaks git --redact -v"), NotCleared("gitleaks dir -v")],
    ),
]
