"""JavaScript's runtimes, package managers and runners."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.examples import Denied, LeftAlone, NeedsNoRule
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    DRY_RUN,
    GIVES_CODE,
    HOST,
    MAYBE_FILE,
    PRINTS_VERSION,
    RUNS_NO_SCRIPT,
    SHELL_TEXT,
    SHELL_WORDS,
    TEXT,
    USES_SHELL,
    Flag,
    Help,
    Language,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.starters import start_same_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run


def _npm(run: Run) -> None:
    """`--location=global` is `--global`."""
    command = run.command
    if any(option.name == "--location" and value == "global" for option, value in command.globals + command.options):
        command.imply("--global")
    if command.spec is command.root:
        run.operands()


def _package_program(run: Run) -> None:
    """`pnpm eslint` and `yarn run eslint` name a script, or a program that a package brought."""
    if run.command.spec is run.command.root or run.command.key in ("yarn run", "bun run"):
        run.spawn(run.command.operands)


_NPM = [
    Flag("""-g,--global -ws,--workspaces -s,--silent -q,--quiet --include-workspace-root -f,--force --dry-run
        -D,--save-dev -E,--save-exact -S,--save -P,--save-prod -O,--save-optional --no-save --ignore-scripts
        --legacy-peer-deps -y,--yes --json --if-present --no-audit --no-fund --offline --prefer-offline
        --production --package-lock-only --provenance --verbose"""),
    Value("""--location -w,--workspace --loglevel --tag --access --cache --otp --omit --include --depth --scope
        --audit-level"""),
    Flag("-v,--version", effects=[PRINTS_VERSION]),
    Value("--registry", HOST),
    Value("-C,--prefix --userconfig --globalconfig", MAYBE_FILE),
    Value("--script-shell", SHELL_TEXT),
    Value("--node-options", unsafe=True),
]
_NPX = [
    Flag("-y,--yes --no --no-install -q,--quiet --bun --offline --prefer-offline"),
    Value("-p,--package -w,--workspace --prefix"),
    Value("-c,--call", SHELL_TEXT),
    Value("--registry", HOST),
]
_PNPM = [
    Flag("""-r,--recursive -w,--workspace-root -g,--global -s,--silent -D,--save-dev,--dev -E,--save-exact,--exact
        -P,--prod,--production --frozen-lockfile --immutable --no-frozen-lockfile --lockfile-only
        --ignore-scripts --offline --prefer-offline --if-present --parallel --stream -f,--force --dry-run --json
        --no-git-checks --bun"""),
    Value("-F,--filter --filter-prod --reporter --loglevel --workspace-concurrency --store-dir --tag --access --otp"),
    Value("-C,--dir,--cwd", DIRECTORY),
    Value("--registry", HOST),
]
_PACKAGE_COMMANDS = [
    Subcommand("test,t", runs_project_scripts=True, runs_one_script=True),
    Subcommand("create", runs_any_code=True, operands=[TEXT, MAYBE_FILE]),
]

PROGRAMS = [
    Program(
        "npm",
        options_carry_over=True,
        takes_prefixes=True,
        handler=_npm,
        help=Help.SUBCOMMANDS,
        options=_NPM,
        subcommands=[
            Subcommand(
                """install,i,add,in,ins,inst,insta,instal,isnt,isnta,isntal,isntall uninstall,rm,remove,un,r,unlink
                update,up,upgrade,udpate ci,clean-install,ic,install-clean publish unpublish deprecate
                undeprecate pack version,verison link,ln rebuild,rb dedupe,ddp prune view,v,info,show
                ls,list,ll,la audit outdated explain,why search,s,se,find query diff fund doctor login
                adduser,add-user logout whoami token owner,author access team org profile star unstar config,c
                get set pkg cache dist-tag,dist-tags prefix root ping help docs,home repo bugs sbom
                install-test,it install-ci-test,cit shrinkwrap edit completion stars find-dupes""",
                operands=[TEXT],
            ),
            Subcommand("init,create,innit", runs_any_code=True, operands=[TEXT, MAYBE_FILE]),
            Subcommand("run,run-script,rum,urn", runs_project_scripts=True, operands=[TEXT, MAYBE_FILE]),
            Subcommand("test,t,tst start stop restart", runs_project_scripts=True, runs_one_script=True),
            Subcommand("exec,x", runs_any_code=True, options=_NPX, operands=[COMMAND]),
            Subcommand("explore", runs_any_code=True, operands=[TEXT, SHELL_WORDS]),
        ],
        examples=[
            Denied("npm --tag next pu", by="Bash(npm publish *)"),
            Denied("npm unp app", by="Bash(npm unpublish *)"),
            Denied("npm isntall left-pad --global", by="Bash(npm install -g *)"),
            Denied("npm install --location=global x", by="Bash(npm install -g *)"),
            LeftAlone("npm --tag publish install", by="Bash(npm publish *)"),
        ],
    ),
    Program(
        "npx bunx pnpx,pnx",
        runs_any_code=True,
        help=Help.NEVER,
        options=_NPX,
        operands=[COMMAND],
        examples=[Denied("npx -y rm a", by="Bash(rm *)")],
    ),
    Program(
        "corepack",
        runs_any_code=True,
        help=Help.NEVER,
        operands=[COMMAND],
        examples=[Denied("corepack pnpm exec rm a", by="Bash(rm *)")],
    ),
    Program(
        "pnpm",
        runs_project_scripts=True,
        options_carry_over=True,
        handler=_package_program,
        options=_PNPM,
        operands=[COMMAND],
        subcommands=[
            *_PACKAGE_COMMANDS,
            Subcommand(
                """install,i add,a remove,rm,uninstall,un update,up,upgrade list,ls link,ln unlink publish unpublish
                pack version outdated audit why info,view login logout config cache init store prune dedupe
                rebuild,rb fetch approve-builds""",
                operands=[TEXT],
            ),
            Subcommand("run,run-script", runs_project_scripts=True, operands=[TEXT, MAYBE_FILE]),
            Subcommand(
                "exec dlx",
                runs_any_code=True,
                options=[Value("--package"), Flag("-c,--shell-mode", effects=[USES_SHELL])],
                operands=[COMMAND],
            ),
            Subcommand(
                "recursive,multi,m", runs_project_scripts=True, options_come_first=True, handler=start_same_program
            ),
        ],
        examples=[
            Denied("pnpm recursive publish", by="Bash(pnpm publish *)"),
            Denied("pnpm exec -c 'ls; rm a'", by="Bash(rm *)"),
        ],
    ),
    Program(
        "yarn,yarnpkg",
        runs_project_scripts=True,
        options_carry_over=True,
        handler=_package_program,
        options=_PNPM,
        operands=[COMMAND],
        examples=[
            Denied("yarn workspace api npm publish", by="Bash(yarn publish *)"),
            Denied("yarn workspaces foreach -A --from api npm publish", by="Bash(yarn publish *)"),
            Denied("yarn workspace api exec rm a", by="Bash(rm *)"),
            LeftAlone("yarn add left-pad", by="Bash(yarn global *)"),
        ],
        subcommands=[
            *_PACKAGE_COMMANDS,
            Subcommand(
                """install,i add,a remove,rm,uninstall,un update,up,upgrade list,ls link,ln unlink publish unpublish
                pack version outdated audit why info,view login logout config cache init""",
                operands=[TEXT],
            ),
            Subcommand(
                "run",
                runs_project_scripts=True,
                options_come_first=True,
                handler=_package_program,
                operands=[TEXT, MAYBE_FILE],
            ),
            Subcommand(
                "dlx", runs_any_code=True, options=[Flag("-q,--quiet"), Value("-p,--package")], operands=[COMMAND]
            ),
            Subcommand("exec", runs_any_code=True, operands=[SHELL_WORDS]),
            Subcommand("npm global", options_come_first=True, handler=start_same_program),
            Subcommand(
                "workspace",
                runs_project_scripts=True,
                options_come_first=True,
                handler=start_same_program,
                operands=[TEXT, MAYBE_FILE],
            ),
            Subcommand(
                "workspaces",
                subcommands=[
                    Subcommand(
                        "foreach",
                        runs_project_scripts=True,
                        options_come_first=True,
                        handler=start_same_program,
                        options=[
                            Flag("""-A,--all -R,--recursive -p,--parallel -t,--topological -i,--interlaced
                                -v,--verbose -W,--worktree --no-private"""),
                            Value("-j,--jobs --from --include --exclude"),
                            OptionalValue("--since"),
                        ],
                    ),
                    Subcommand("run", same_as="run"),
                ],
            ),
        ],
    ),
    Program(
        "bun",
        runs_project_scripts=True,
        options_carry_over=True,
        handler=_package_program,
        options=_PNPM,
        operands=[COMMAND],
        subcommands=[
            *_PACKAGE_COMMANDS,
            Subcommand(
                """install,i add,a remove,rm,uninstall,un update,up,upgrade list,ls link,ln unlink publish unpublish
                pack version outdated audit why info,view login logout config cache init""",
                operands=[TEXT],
            ),
            Subcommand(
                "run",
                runs_project_scripts=True,
                options_come_first=True,
                handler=_package_program,
                operands=[TEXT, MAYBE_FILE],
            ),
            Subcommand("x", runs_any_code=True, options=[Value("-p,--package")], operands=[COMMAND]),
            Subcommand("exec", runs_any_code=True, operands=[SHELL_WORDS]),
        ],
        examples=[Denied("bun x rm a", by="Bash(rm *)")],
    ),
    Program(
        "lerna nx",
        runs_project_scripts=True,
        options_carry_over=True,
        options=[Value("--scope -F,--filter --concurrency"), Value("--cwd", DIRECTORY)],
        subcommands=[
            Subcommand("exec", runs_any_code=True, options=[Flag("--parallel --stream")], operands=[SHELL_WORDS])
        ],
        examples=[Denied("lerna exec -- rm a", by="Bash(rm *)")],
    ),
    Program(
        "turbo",
        runs_project_scripts=True,
        options_carry_over=True,
        takes_subcommand=True,
        options=[Value("--scope -F,--filter --concurrency"), Value("--cwd", DIRECTORY)],
        examples=[Denied("turbo -F web run deploy", by="Bash(turbo run deploy *)")],
    ),
    Program(
        "deno",
        options=[Flag("-q,--quiet")],
        subcommands=[
            Subcommand(
                "run eval task x",
                language=Language.JAVASCRIPT,
                runs_any_code=True,
                options_come_first=True,
                options=[Flag("-A,--allow-all"), Value("-c,--config", READ), OptionalValue("--env-file", READ)],
            ),
            Subcommand("fmt", options=[Flag("--check", effects=[DRY_RUN])], operands=[WRITE]),
        ],
        examples=[Denied("deno fmt notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "node,nodejs",
        language=Language.JAVASCRIPT,
        runs_any_code=True,
        options_come_first=True,
        has_versions=True,
        options=[
            Flag("--test --watch"),
            Flag("-c,--check", effects=[RUNS_NO_SCRIPT]),
            Value("--input-type -C,--conditions"),
            Value("-e,--eval -p,--print -pe", effects=[GIVES_CODE]),
            Flag("-v,--version", effects=[PRINTS_VERSION]),
            Value("-r,--require --import --loader --env-file", MAYBE_FILE),
        ],
        examples=[NeedsNoRule("node -v")],
    ),
]
