"""GitLab's command line."""

from __future__ import annotations

import re

from sekisho.effects.files import READ
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    TEXT,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.service_verbs import (
    LONG_HELP,
    only_shows,
)
from sekisho.programs.values import request_data
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _api_call(part: Part, project: Project) -> Action | Hazard | None:
    command = command_of(part)
    if command.subcommands != ["api"]:
        return None
    default = "POST" if command.has("--field", "--raw-field", "--input") else "GET"
    method = (command.all_values("--method") or [default])[-1].upper()
    path = " ".join(sketches_of(command.operands))
    if method == "DELETE" and not re.search(r"/(?:notes|award_emoji|labels)\b", path):
        return Hazard.DELETES_ON_REMOTE
    if method != "GET" or re.search(r"variables|triggers|hooks|secure_files|terraform|token|graphql", path):
        return Action.OTHER
    return Action.READ_ELSEWHERE


def _stays_on_forge(part: Part, project: Project) -> None:
    """glab takes its token wherever a URL, or a repository that starts with a host, points it."""
    only_shows(part, project)
    command = command_of(part)
    for name in [*command.all_values("--repo"), *sketches_of(command.operands)]:
        has_host = re.match(r"\w+://|\w+@|[\w-]+\.[\w.:-]+/", name)
        if has_host and not (re.match(r"(?:https://)?gitlab\.com/", name) or project.is_own_repository(name)):
            raise Unsure(f"it reaches {name}, which is not the project's forge")


PROGRAMS = [
    Program(
        "glab",
        refine=_api_call,
        check=_stays_on_forge,
        verbs=[
            Verbs("mr/merge,accept,approve", hazard=Hazard.SKIPS_REVIEW),
            Verbs("repo,release,issue,mr/delete,del", hazard=Hazard.DELETES_ON_REMOTE),
            Verbs("release/create,upload snippet/create", hazard=Hazard.PUBLISHES),
            Verbs("auth/token variable/get,export config/get/*token* token/create,rotate", hazard=Hazard.PRINTS_SECRET),
            Verbs("variable/set,update,delete", hazard=Hazard.CHANGES_SECRETS_OR_DNS),
            Verbs("ssh-key,deploy-key/add", hazard=Hazard.GRANTS_ACCESS),
            Verbs(
                """mr,issue,incident,release,repo,label,milestone,schedule,iteration,ssh-key/list,ls,view,show
                mr/diff,approvers,issues ci/list,status,trace,lint repo/search,contributors auth/status""",
                Action.READ_ELSEWHERE,
            ),
            Verbs("version help alias/list", Action.INSPECT),
        ],
        options_carry_over=True,
        help=Help.NEVER,
        options=[LONG_HELP, Value("-R,--repo")],
        subcommands=[
            Subcommand(
                "mr issue incident ci,pipe,pipeline repo,project release variable,var label milestone schedule",
                takes_subcommand=True,
                options=[
                    Flag("-A,--all -c,--closed,--comments -M,--merged -d,--draft --raw --system-logs --compact"),
                    Value("""-a,--assignee --author -r,--reviewer -l,--label -m,--milestone --search --source-branch
                        --target-branch -b,--branch --status -g,--group -p,--page -P,--per-page -F,--output --color"""),
                ],
            ),
            Subcommand("auth", takes_subcommand=True, options=[Flag("-t,--show-token", hazard=Hazard.PRINTS_SECRET)]),
            Subcommand(
                "api",
                takes_queries=True,
                options=[
                    Flag("-i,--include --paginate --silent"),
                    Value("-X,--method -f,--raw-field"),
                    Value("-F,--field", request_data),
                    Value("--input", READ),
                ],
                operands=[TEXT],
            ),
        ],
        examples=[
            Denied("glab -R a/b mr merge 1", by="Bash(glab mr merge *)"),
            Cleared("glab mr list --author me"),
            Cleared("glab api projects/1/pipelines"),
            NotCleared("glab api projects/1/variables"),
            NotCleared("glab mr list -R other.example/a/b"),
            Blocked("glab variable get KEY", Hazard.PRINTS_SECRET),
        ],
    ),
]
