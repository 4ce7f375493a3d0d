"""JavaScript's package managers."""

from __future__ import annotations

import re

from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.checks import changes_no_files_in_packages
from sekisho.programs.examples import Blocked, Cleared, Denied, LeftAlone, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    GIVES_CODE,
    HOST,
    MAYBE_FILE,
    PRINTS_VERSION,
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
from sekisho.programs.outputs import command_of
from sekisho.programs.starters import start_same_program
from sekisho.programs.tasks import TaskFile, Tasks
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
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


def _chosen_packages(part: Part) -> list[str]:
    command = command_of(part)
    packages = command.all_values("--filter", "--filter-prod", "--workspace")
    return [*packages, "*"] if command.all_values("--recursive", "--workspaces", "--workspace-root") else packages


def _check_in_packages(part: Part, project: Project) -> None:
    command = command_of(part)
    is_elsewhere = _chosen_packages(part) or command.subcommands[:1] in (["workspace"], ["workspaces"], ["recursive"])
    if is_elsewhere:
        changes_no_files_in_packages(part, project)


def _package_scripts(part: Part) -> Tasks | None:
    command = command_of(part)
    words = command.subcommands + sketches_of(command.operands)
    packages = _chosen_packages(part)
    if words[:1] in ([], ["install"], ["ci"]):
        if command.all_values("--ignore-scripts"):
            return None
        return Tasks(TaskFile.PACKAGE_JSON, ["install", "prepare", "prepublish"], packages=["*"])
    if words[0] == "run":
        del words[0]
    elif command.root.key == "npm" and command.subcommands not in (["test"], ["start"]):
        return None
    elif command.path and words[0] != "test":
        words[0] = command.path[0]  # The other managers run a script in place of a subcommand that their version lacks.
    arguments = [word for word in words[1:] if word != "--"]
    return Tasks(TaskFile.PACKAGE_JSON, words[:1], arguments, packages, may_be_program=command.root.key != "npm")


def _as_runtime(part: Part, project: Project) -> Action | None:
    """Besides scripts, bun runs a file, or the code after `-e`."""
    command = command_of(part)
    if command.subcommands not in ([], ["run"]):
        return None
    is_file = re.search(r"\.[cm]?[jt]sx?$", "".join(sketches_of(command.operands[:1])))
    return Action.RUN if is_file or command.has_effect(GIVES_CODE) else None


_MANIFESTS = """package.json package-lock.json npm-shrinkwrap.json pnpm-*.yaml .pnpmfile.cjs yarn.lock bun.lock* .npmrc
    .yarnrc* *bunfig.toml"""
_MANAGER_VERBS = [
    Verbs("publish unpublish deprecate undeprecate dist-tag,tag/add,rm,remove", hazard=Hazard.PUBLISHES),
    Verbs("owner,team/add org/set access/grant", hazard=Hazard.GRANTS_ACCESS),
    Verbs("access/public access/set/status=public", hazard=Hazard.MAKES_PUBLIC),
    Verbs("token/create config/get/*_auth*,*authtoken*,*_password", hazard=Hazard.PRINTS_SECRET),
    Verbs("install ci dedupe prune rebuild/$", Action.INSTALL),
    Verbs("add uninstall remove update link", Action.ADD_PACKAGE),
    Verbs("ls list explain why prefix root bin pkg/get query sbom find-dupes licenses help fund/$", Action.INSPECT),
    Verbs("cache/ls,list,dir store/path,status pm/ls,bin config/get/registry,prefix,cache,store-dir/$", Action.INSPECT),
    Verbs("view info outdated search whoami ping audit/$ audit/signatures", Action.READ_ELSEWHERE),
    Verbs("dist-tag,owner/ls,list", Action.READ_ELSEWHERE),
    Verbs("pack/$", Action.BUILD),
    Verbs("run test start", Action.RUN_TASK),
]


_NPM = [
    Flag("-g,--global", action=Action.OTHER),
    Flag("""-ws,--workspaces -s,--silent -q,--quiet --include-workspace-root -f,--force --dry-run
        -D,--save-dev -E,--save-exact -S,--save -P,--save-prod -O,--save-optional --no-save --ignore-scripts
        --legacy-peer-deps -y,--yes --json --if-present --no-audit --no-fund --offline --prefer-offline
        --production --package-lock-only --provenance --verbose -a,--all -l,--long -p,--parseable
        --no-progress --no-optional --no-package-lock --foreground-scripts --no-color"""),
    Value("--location", action=Action.OTHER),
    Value("""-w,--workspace --loglevel --tag --access --cache --otp --omit --include --depth --scope
        --audit-level"""),
    Flag("-v,--version", effects=[PRINTS_VERSION]),
    Value("--registry", HOST),
    Value("-C,--prefix --userconfig --globalconfig", MAYBE_FILE, action=Action.OTHER),
    Value("--script-shell", SHELL_TEXT, action=Action.OTHER),
    Value("--node-options", unsafe=True),
]
_NPX = [
    Flag("-y,--yes --no --no-install -q,--quiet --bun --offline --prefer-offline"),
    Value("-w,--workspace"),
    Value("-p,--package --prefix", action=Action.OTHER),
    Value("-c,--call", SHELL_TEXT),
    Value("--registry", HOST),
]
_PNPM = [
    Flag("-g,--global", action=Action.OTHER),
    Flag("""-r,--recursive -w,--workspace-root -s,--silent -D,--save-dev,--dev -E,--save-exact,--exact
        -P,--prod,--production --frozen-lockfile --immutable --no-frozen-lockfile --lockfile-only
        --ignore-scripts --offline --prefer-offline --if-present --parallel --stream -f,--force --dry-run --json
        --no-git-checks --bun --long --check --no-optional --non-interactive --no-progress --pure-lockfile"""),
    Value("--depth --audit-level --pattern"),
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
        verbs=[*_MANAGER_VERBS, Verbs("version/$ run/$", Action.INSPECT)],
        tasks=_package_scripts,
        manifests=_MANIFESTS,
        options_carry_over=True,
        takes_prefixes=True,
        handler=_npm,
        help=Help.SUBCOMMANDS,
        has_short_help=True,
        options=_NPM,
        subcommands=[
            Subcommand(
                """install,i,add,in,ins,inst,insta,instal,isnt,isnta,isntal,isntall uninstall,rm,remove,un,r,unlink
                update,up,upgrade,udpate ci,clean-install,ic,install-clean publish unpublish deprecate
                undeprecate pack version,verison link,ln rebuild,rb dedupe,ddp prune view,v,info,show
                audit explain,why search,s,se,find query diff fund doctor login
                adduser,add-user logout whoami token owner,author access team org profile star unstar config,c
                get set pkg cache dist-tag,dist-tags ping help docs,home repo bugs sbom
                install-test,it install-ci-test,cit shrinkwrap edit completion stars find-dupes""",
                operands=[TEXT],
            ),
            Subcommand("ls,list,ll,la outdated prefix root", options=[Flag("-g,--global")], operands=[TEXT]),
            Subcommand("init,create,innit", runs_any_code=True, operands=[TEXT, MAYBE_FILE]),
            Subcommand("run,run-script,rum,urn", runs_project_scripts=True, operands=[TEXT, MAYBE_FILE]),
            Subcommand("test,t,tst start stop restart", runs_project_scripts=True, runs_one_script=True),
            Subcommand(
                "exec,x",
                action=Action.START_PACKAGE,
                check=_check_in_packages,
                runs_any_code=True,
                options=_NPX,
                operands=[COMMAND],
            ),
            Subcommand("explore", runs_any_code=True, operands=[TEXT, SHELL_WORDS]),
        ],
        examples=[
            Denied("npm --tag next pu", by="Bash(npm publish *)"),
            Denied("npm unp app", by="Bash(npm unpublish *)"),
            Denied("npm isntall left-pad --global", by="Bash(npm install -g *)"),
            Denied("npm install --location=global x", by="Bash(npm install -g *)"),
            LeftAlone("npm --tag publish install", by="Bash(npm publish *)"),
            Cleared("npm ci"),
            Cleared("npm ls -g --depth=0"),
            Cleared("npm pkg get version"),
            Cleared("npm run build"),
            NotCleared("npm install left-pad"),
            NotCleared("npm audit fix"),
            Blocked("npm publish", Hazard.PUBLISHES),
            Blocked("npm dist-tag add app@2 latest", Hazard.PUBLISHES),
            Blocked("npm owner add someone app", Hazard.GRANTS_ACCESS),
        ],
    ),
    Program(
        "npx bunx pnpx,pnx",
        action=Action.START_PACKAGE,
        check=_check_in_packages,
        runs_any_code=True,
        help=Help.NEVER,
        options=_NPX,
        operands=[COMMAND],
        examples=[Denied("npx -y rm a", by="Bash(rm *)"), NotCleared("npx cowsay")],
    ),
    Program(
        "corepack",
        verbs=[Verbs("npm pnpm yarn", Action.START)],
        runs_any_code=True,
        help=Help.NEVER,
        operands=[COMMAND],
        examples=[Denied("corepack pnpm exec rm a", by="Bash(rm *)")],
    ),
    Program(
        "pnpm",
        action=Action.RUN_TASK,
        verbs=_MANAGER_VERBS,
        tasks=_package_scripts,
        manifests=_MANIFESTS,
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
                rebuild,rb fetch approve-builds bin root licenses env setup self-update deploy patch patch-commit
                dist-tag owner whoami""",
                operands=[TEXT],
            ),
            Subcommand("run,run-script", runs_project_scripts=True, operands=[TEXT, MAYBE_FILE]),
            Subcommand(
                "exec",
                action=Action.START,
                check=_check_in_packages,
                runs_any_code=True,
                options=[Value("--package"), Flag("-c,--shell-mode", effects=[USES_SHELL])],
                operands=[COMMAND],
            ),
            Subcommand(
                "dlx",
                runs_any_code=True,
                options=[Value("--package"), Flag("-c,--shell-mode", effects=[USES_SHELL])],
                operands=[COMMAND],
            ),
            Subcommand(
                "recursive,multi,m",
                action=Action.START,
                check=_check_in_packages,
                runs_project_scripts=True,
                options_come_first=True,
                handler=start_same_program,
            ),
        ],
        examples=[
            Denied("pnpm recursive publish", by="Bash(pnpm publish *)"),
            Denied("pnpm exec -c 'ls; rm a'", by="Bash(rm *)"),
        ],
    ),
    Program(
        "yarn,yarnpkg",
        action=Action.RUN_TASK,
        verbs=[Verbs("$", Action.INSTALL), *_MANAGER_VERBS],
        tasks=_package_scripts,
        manifests=_MANIFESTS,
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
                pack version outdated audit why info,view login logout config cache init bin licenses dedupe set plugin
                owner tag""",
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
            Subcommand(
                "exec", action=Action.START, check=_check_in_packages, runs_any_code=True, operands=[SHELL_WORDS]
            ),
            Subcommand("npm global", options_come_first=True, handler=start_same_program),
            Subcommand(
                "workspace",
                action=Action.START,
                check=_check_in_packages,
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
                        action=Action.START,
                        check=_check_in_packages,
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
                    Subcommand("list info", action=Action.INSPECT),
                ],
            ),
        ],
    ),
    Program(
        "bun",
        action=Action.RUN_TASK,
        language=Language.JAVASCRIPT,
        refine=_as_runtime,
        verbs=[Verbs("test", Action.TEST), Verbs("build", Action.BUILD), *_MANAGER_VERBS],
        tasks=_package_scripts,
        manifests=_MANIFESTS,
        runs_project_scripts=True,
        options_carry_over=True,
        handler=_package_program,
        options=[*_PNPM, Value("-e,--eval -p,--print", effects=[GIVES_CODE])],
        operands=[COMMAND],
        subcommands=[
            *_PACKAGE_COMMANDS,
            Subcommand(
                """install,i add,a remove,rm,uninstall,un update,up,upgrade list,ls link,ln unlink publish unpublish
                pack version outdated audit why info,view login logout config cache init pm patch""",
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
                "x",
                action=Action.START_PACKAGE,
                runs_any_code=True,
                options=[Value("-p,--package", action=Action.OTHER)],
                operands=[COMMAND],
            ),
            Subcommand("exec", runs_any_code=True, operands=[SHELL_WORDS]),
        ],
        examples=[Denied("bun x rm a", by="Bash(rm *)")],
    ),
]
