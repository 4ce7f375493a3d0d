"""The tools of Elixir, Erlang, Gleam, Haskell and OCaml."""

from __future__ import annotations

import re

from sekisho.effects.files import READ
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.checks import has_sure_subcommand
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DRY_RUN,
    SHELL_TEXT,
    SHELL_WORDS,
    WRITES_OPERANDS,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.values import task_name
from sekisho.syntax.words import sketch_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word


def _mix_do(run: Run) -> None:
    """`mix do compile + test` runs several tasks, which a plus or a comma separates."""
    task: list[Word] = []
    for word in [*run.command.operands, "+"]:
        if word not in ("+", ","):
            task.append(word_from(sketch_of(word).removesuffix(",")))
        if task and (word == "+" or sketch_of(word).endswith(",")):
            run.spawn(["mix", *task])
            task = []


def _test_database(part: Part, project: Project) -> Action | None:
    """Rebuilding the database of the tests is an everyday step, so it is asked about and not blocked."""
    is_database_task = any(word.startswith("ecto.") for word in part.sketch)
    return Action.MIGRATE if is_database_task and re.search(r"\bMIX_ENV=test\b", part.source) else None


PROGRAMS = [
    Program(
        "mix",
        action=Action.RUN_TASK,
        check=has_sure_subcommand,
        verbs=[
            Verbs("hex.publish hex.retire", hazard=Hazard.PUBLISHES),
            Verbs("ecto.drop ecto.reset ash.reset", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("hex.owner/add,transfer", hazard=Hazard.GRANTS_ACCESS),
            Verbs("compile clean docs xref ecto.gen.* phx.gen.* gettext.* assets.build deps.compile", Action.BUILD),
            Verbs("ecto.migrations", Action.INSPECT),
            Verbs("ecto.* ash.setup setup", Action.MIGRATE),
            Verbs("deps.update deps.unlock archive.* escript.install local.* igniter.*", Action.ADD_PACKAGE),
            Verbs("hex.info hex.outdated hex.search hex.audit", Action.READ_ELSEWHERE),
            Verbs("hex.* eval coveralls.post,coveralls.github,coveralls.circle,coveralls.travis", Action.OTHER),
            Verbs("test coveralls*", Action.TEST),
            Verbs("credo dialyzer sobelow help deps deps.tree deps.audit phx.routes", Action.LINT),
            Verbs("format", Action.FORMAT),
            Verbs("phx.server", Action.SERVE),
        ],
        refine=_test_database,
        manifests="mix.exs mix.lock",
        fetches_unasked=True,
        runs_project_scripts=True,
        operands=[task_name],
        subcommands=[
            Subcommand("format", options=[Flag("--check-formatted", effects=[DRY_RUN])]),
            Subcommand("deps.get", action=Action.INSTALL, options=[Flag("--check-locked"), Value("--only")]),
            Subcommand("run", action=Action.RUN, runs_any_code=True, options=[Value("-e,--eval", unsafe=True)]),
            Subcommand("do", action=Action.START, runs_project_scripts=True, options_come_first=True, handler=_mix_do),
            Subcommand("cmd", runs_any_code=True, options=[Value("--app --cd")], operands=[SHELL_WORDS]),
        ],
        examples=[
            Asks("mix --version"),
            Denied("mix do compile, hex.publish", by="Bash(mix hex.publish *)"),
            Denied("mix cmd rm a", by="Bash(rm *)"),
            Cleared("mix test test/user_test.exs:12"),
            Cleared("mix deps.get"),
            NotCleared("mix run -e 'Repo.all(User)'"),
            Blocked("mix do compile + ecto.drop", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "rebar3 gleam",
        verbs=[
            Verbs("publish hex/publish,retire,revert docs/publish,remove", hazard=Hazard.PUBLISHES),
            Verbs("add remove update upgrade", Action.ADD_PACKAGE),
            Verbs("compile build clean edoc docs/build", Action.BUILD),
            Verbs("test eunit ct cover proper", Action.TEST),
            Verbs("check dialyzer xref tree deps/list,tree", Action.LINT),
            Verbs("format fmt", Action.FORMAT),
            Verbs("run", Action.RUN),
        ],
        manifests="rebar.config rebar.lock gleam.toml manifest.toml",
        fetches_unasked=True,
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Cleared("gleam test"), Blocked("rebar3 hex publish", Hazard.PUBLISHES)],
    ),
    Program(
        "cabal stack",
        verbs=[
            Verbs("upload", hazard=Hazard.PUBLISHES),
            Verbs("install upgrade", Action.ADD_PACKAGE),
            # Any other target may be a package, which stack then downloads.
            Verbs("build,haddock/$ build,haddock/all,*:* clean", Action.BUILD),
            Verbs("test,bench/$ test,bench/all,*:*", Action.TEST),
            Verbs("run", Action.RUN),
            Verbs("check list-bin path", Action.LINT),
        ],
        manifests="*.cabal cabal.project stack.yaml package.yaml",
        fetches_unasked=True,
        help=Help.NEVER,
        options_carry_over=True,
        options=[Flag("--copy-bins", action=Action.OTHER), Value("--exec", SHELL_TEXT)],
        subcommands=[Subcommand("exec", action=Action.START, runs_any_code=True, operands=[COMMAND])],
        examples=[
            Cleared("cabal build"),
            NotCleared("stack build --copy-bins"),
            Denied("stack exec -- rm a", by="Bash(rm *)"),
        ],
    ),
    Program(
        "dune",
        verbs=[
            Verbs("build clean", Action.BUILD),
            Verbs("test runtest", Action.TEST),
            Verbs("fmt promote", Action.FORMAT),
            Verbs("exec/*.exe", Action.RUN),
        ],
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Cleared("dune build @all"), NotCleared("dune install")],
    ),
    Program(
        "opam",
        verbs=[Verbs("publish", hazard=Hazard.PUBLISHES), Verbs("list show switch/list,show", Action.INSPECT)],
        help=Help.NEVER,
        subcommands=[Subcommand("exec", action=Action.START, runs_any_code=True, operands=[COMMAND])],
        examples=[Denied("opam exec -- rm a", by="Bash(rm *)")],
    ),
    Program(
        "hlint ormolu fourmolu ocamlformat",
        action=Action.LINT,
        help=Help.NEVER,
        options=[Flag("-i,--inplace", effects=[WRITES_OPERANDS])],
        operands=[READ],
        examples=[Cleared("hlint src")],
    ),
]
