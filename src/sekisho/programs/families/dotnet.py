"""The tools of .NET."""

from __future__ import annotations

import re

from sekisho.effects.files import WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DRY_RUN,
    MAYBE_FILE,
    TEXT,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.secrets import Masking
from sekisho.programs.values import url_or_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _builds_only(part: Part, project: Project) -> None:
    """A target or a property can turn any build into a deployment, or name another feed or a command."""
    further = r"(?i)[-/]+(?:t|target)[:=](?!(?:(?:re)?build|clean|restore|test|pack|[;,])+$).*"
    properties = r"(?i)(?:PublishProfile|DeployOnBuild|Container\w+|Restore\w*Sources|BuildEvent|CustomAfter\w+)="
    for word in part.sketch[1:]:
        if re.fullmatch(further, word) or re.search(properties, word):
            raise Unsure(f"{word} may do more than build the project")


_BUILD = [
    Flag("--no-restore --no-build --nologo --no-incremental --force --locked-mode --no-cache"),
    Value("-c,--configuration -f,--framework -r,--runtime -v,--verbosity --filter -l,--logger --collect"),
    Value("--project", MAYBE_FILE),
    Value("-o,--output --results-directory", WRITE),
    Value("--source --configfile", url_or_file, action=Action.OTHER),
]
_MANIFESTS = "*.*proj *.props *.targets nuget.config NuGet.Config dotnet-tools.json"

PROGRAMS = [
    Program(
        "dotnet",
        verbs=[
            Verbs("nuget/push,delete", hazard=Hazard.PUBLISHES),
            Verbs("ef/database/drop ef/database/update/0", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("user-secrets/list", hazard=Hazard.PRINTS_SECRET),
            Verbs("ef/database", Action.MIGRATE),
            Verbs("add remove package/add,remove,update tool,workload/install,update,uninstall", Action.ADD_PACKAGE),
            Verbs("new/install,uninstall,update", Action.ADD_PACKAGE),
            Verbs("build clean pack publish msbuild new sln build-server ef/migrations/add,script", Action.BUILD),
            Verbs("test vstest stryker watch/test", Action.TEST),
            Verbs("run *.dll watch/$ watch/run", Action.RUN),
            Verbs("format csharpier fantomas", Action.FORMAT),
            Verbs("$ help list package,tool,workload,reference/list nuget/why", Action.INSPECT),
            Verbs("package,tool/search", Action.READ_ELSEWHERE),
        ],
        check=_builds_only,
        manifests=_MANIFESTS,
        masking=[Masking(after="nuget", options="-k -sk"), Masking(after="user-secrets", operands_from=3)],
        fetches_unasked=True,
        runs_project_scripts=True,
        options=[Flag("--info --version --list-sdks --list-runtimes -h,--help")],
        subcommands=[
            Subcommand("build clean pack publish test run watch msbuild", options=_BUILD),
            Subcommand(
                "restore", action=Action.BUILD, options=[*_BUILD, Value("-s", url_or_file, action=Action.OTHER)]
            ),
            Subcommand("format", options=[Flag("--verify-no-changes", effects=[DRY_RUN])]),
            Subcommand("new", options=[Value("-n,--name"), Value("-o,--output", WRITE), Flag("--force", unsafe=True)]),
            Subcommand(
                "list package",
                options=[Flag("--outdated --vulnerable --deprecated --include-transitive"), Value("--format")],
            ),
            Subcommand(
                "tool",
                subcommands=[
                    Subcommand("restore", action=Action.INSTALL),
                    Subcommand("list", options=[Flag("-g,--global --local")]),
                    Subcommand("run", action=Action.START, runs_any_code=True, operands=[COMMAND]),
                ],
            ),
            Subcommand(
                "ef",
                options=[
                    Flag("-f,--force"),
                    Value("-c,--context"),
                    Value("-p,--project -s,--startup-project", MAYBE_FILE),
                ],
                operands=[TEXT],
            ),
        ],
        examples=[
            Denied("dotnet ef -c App database drop", by="Bash(dotnet ef database drop *)"),
            Cleared("dotnet test --no-build --filter Name~User"),
            Cleared("dotnet list package --outdated"),
            Cleared("dotnet --info"),
            NotCleared("dotnet build /p:DeployOnBuild=true"),
            NotCleared("dotnet restore --source https://a.example/feed"),
            Blocked("dotnet user-secrets list", Hazard.PRINTS_SECRET),
        ],
    ),
    Program(
        "dotnet-ef",
        same_as="dotnet ef",
        examples=[Denied("dotnet-ef database drop", by="Bash(dotnet ef database drop *)")],
    ),
    Program(
        "msbuild",
        action=Action.BUILD,
        check=_builds_only,
        manifests=_MANIFESTS,
        fetches_unasked=True,
        runs_project_scripts=True,
        has_word_options=True,
        examples=[Cleared("msbuild App.sln -t:Rebuild"), NotCleared("msbuild App.sln -t:WebPublish")],
    ),
    Program(
        "nuget",
        verbs=[Verbs("push delete", hazard=Hazard.PUBLISHES), Verbs("pack", Action.BUILD)],
        manifests=_MANIFESTS,
        masking=[Masking(after="setapikey setApiKey", operands_from=1)],
        runs_project_scripts=True,
        has_word_options=True,
        subcommands=[Subcommand("restore", action=Action.INSTALL)],
        examples=[Blocked("nuget push App.nupkg", Hazard.PUBLISHES)],
    ),
    Program(
        "csharpier fantomas",
        action=Action.FORMAT,
        help=Help.NEVER,
        verbs=[Verbs("check", Action.LINT)],
        examples=[Cleared("csharpier check .")],
    ),
]
