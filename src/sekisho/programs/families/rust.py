"""Rust's tools."""

from __future__ import annotations

from sekisho.effects.files import WRITE
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    DRY_RUN,
    HOST,
    MAYBE_FILE,
    SHELL_TEXT,
    TEXT,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.values import task_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word


def _cargo_command(run: Run, word: Word) -> None:
    """The value of `cargo watch -x` is a command line of cargo's, for a shell."""
    run.script(f"cargo {run.text(word)}")


_BUILD = [
    Flag("--workspace,--all -r,--release --all-features --no-default-features --all-targets --lib --no-deps"),
    Value("-p,--package --exclude --profile -F,--features --target --bin --example --test -j,--jobs --message-format"),
    Value("--target-dir", WRITE),
]
_UPLOADS_COVERAGE = Value("--coveralls --report-uri", action=Action.OTHER)

PROGRAMS = [
    Program(
        "cargo",
        verbs=[
            Verbs("publish yank", hazard=Hazard.PUBLISHES),
            Verbs("sqlx/database,db/drop,reset", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("sqlx/migrate,database,db", Action.MIGRATE),
            Verbs("install uninstall add remove update upgrade binstall audit/fix nextest/self", Action.ADD_PACKAGE),
            Verbs("build doc clean package rustc rustdoc expand tauri/build leptos/build sqlx/prepare", Action.BUILD),
            Verbs("test bench nextest llvm-cov tarpaulin mutants fuzz miri/test insta/test", Action.TEST),
            Verbs("check clippy tree metadata version audit deny/check,list machete udeps semver-checks", Action.LINT),
            Verbs("fmt fix sort insta/accept,reject", Action.FORMAT),
            Verbs("tauri/dev leptos/watch,serve", Action.SERVE),
            Verbs("fetch generate-lockfile", Action.INSTALL),
            Verbs("$ help locate-project pkgid verify-project read-manifest insta/pending-snapshots", Action.INSPECT),
            Verbs("search info outdated", Action.READ_ELSEWHERE),
        ],
        manifests="Cargo.toml Cargo.lock rust-toolchain* build.rs Makefile.toml config.toml",
        fetches_unasked=True,
        options_carry_over=True,
        help=Help.NEVER,
        options=[
            Flag("-q,--quiet -v,--verbose --locked --offline --frozen -V,--version --list -h,--help"),
            Value("--color"),
            Value("-Z", action=Action.OTHER),
            Flag("--check", effects=[DRY_RUN]),
            Value("-C", DIRECTORY),
            Value("--manifest-path", MAYBE_FILE),
            Value("--config", MAYBE_FILE, unsafe=True),
        ],
        subcommands=[
            Subcommand(
                "build,b check,c test,t fmt fix doc,d bench clean tree metadata package nextest", options=_BUILD
            ),
            Subcommand("clippy machete", options=[*_BUILD, Flag("--fix", action=Action.FORMAT)]),
            Subcommand("tarpaulin", options=[*_BUILD, _UPLOADS_COVERAGE]),
            Subcommand("run,r", action=Action.RUN, runs_project_scripts=True, options=_BUILD),
            Subcommand("xtask make", action=Action.RUN_TASK, runs_project_scripts=True, operands=[task_name]),
            Subcommand("new init", action=Action.BUILD, options=[Value("--name --edition --vcs")], operands=[WRITE]),
            Subcommand(
                "search info outdated locate-project pkgid",
                options=[Flag("--workspace -R,--root-deps-only"), Value("--limit --depth --message-format -p")],
                operands=[TEXT],
            ),
            Subcommand(
                "publish yank login",
                options=[
                    *_BUILD,
                    Flag("-n,--dry-run --allow-dirty"),
                    Value("--registry --token --version,--vers"),
                    Value("--index", HOST),
                ],
                operands=[TEXT],
            ),
            Subcommand("owner", options=[Value("-a,--add -r,--remove", hazard=Hazard.GRANTS_ACCESS)], operands=[TEXT]),
            Subcommand("release", options=[Flag("-x,--execute", hazard=Hazard.PUBLISHES)], operands=[TEXT]),
            Subcommand(
                "install uninstall add remove,rm update fetch",
                options=[
                    *_BUILD,
                    Flag("-f,--force --dev"),
                    Value("--path --version --branch --tag --rev --registry"),
                    Value("--git --index", HOST),
                    Value("--root", WRITE),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "watch",
                action=Action.START,
                runs_any_code=True,
                options=[
                    Flag("-c,--clear"),
                    Value("-w,--watch -i,--ignore"),
                    Value("-x,--exec", _cargo_command),
                    Value("-s,--shell", SHELL_TEXT),
                ],
                operands=[COMMAND],
            ),
        ],
        examples=[
            Denied("cargo +nightly --config a=1 publish", by="Bash(cargo publish *)"),
            Denied("cargo watch -x publish", by="Bash(cargo publish *)"),
            Cleared("cargo tree --duplicates"),
            Cleared("cargo build --release"),
            Cleared("cargo llvm-cov --workspace --html"),
            Cleared("cargo search serde --limit 3"),
            NotCleared("cargo install ripgrep --version 14"),
            NotCleared("cargo tarpaulin --coveralls abc"),
            NotCleared("cargo publish --dry-run"),
            Blocked("cargo publish", Hazard.PUBLISHES),
            Blocked("cargo release patch --execute", Hazard.PUBLISHES),
        ],
    ),
    Program(
        "rustup",
        verbs=[
            Verbs("show which toolchain,target,component,override/list", Action.INSPECT),
            Verbs("install update toolchain,target,component/add,install,remove,uninstall", Action.ADD_PACKAGE),
        ],
        help=Help.NEVER,
        options_carry_over=True,
        options=[Flag("-q,--quiet -v,--verbose --installed")],
        subcommands=[
            Subcommand(
                "run",
                action=Action.START,
                runs_any_code=True,
                options_come_first=True,
                options=[Flag("--install", action=Action.OTHER)],
                operands=[TEXT, COMMAND],
            )
        ],
        examples=[
            Denied("rustup run stable rm a", by="Bash(rm *)"),
            Cleared("rustup target list --installed"),
            NotCleared("rustup default nightly"),
        ],
    ),
    Program(
        "rustc rustdoc",
        action=Action.BUILD,
        help=Help.NEVER,
        options=[Value("--edition -C -L -l"), Value("-o --out-dir", WRITE)],
        examples=[Denied("rustc -o notes.txt a.rs", by="Edit(notes.txt)")],
    ),
    Program(
        "wasm-pack trunk maturin tauri cross",
        verbs=[
            Verbs("publish upload", hazard=Hazard.PUBLISHES),
            Verbs("build develop sdist pack", Action.BUILD),
            Verbs("test", Action.TEST),
            Verbs("serve dev watch", Action.SERVE),
        ],
        manifests="Cargo.toml Cargo.lock",
        fetches_unasked=True,
        help=Help.NEVER,
        takes_subcommand=True,
        examples=[Cleared("wasm-pack build --target web"), Blocked("maturin publish", Hazard.PUBLISHES)],
    ),
    Program(
        "rustfmt",
        action=Action.FORMAT,
        help=Help.NEVER,
        options=[
            Flag("-q,--quiet"),
            Flag("--check", effects=[DRY_RUN]),
            Value("--edition --config"),
            Value("--config-path", MAYBE_FILE),
        ],
        operands=[WRITE],
        examples=[Denied("rustfmt notes.txt", by="Edit(notes.txt)")],
    ),
]
