"""GitHub's command line."""

from __future__ import annotations

import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.classify import classify
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, NotCleared
from sekisho.programs.forge_login import SHOWS_SECRETS, only_logs_in
from sekisho.programs.model import HOST, MAYBE_FILE, SHELL_WORDS, TEXT, Flag, Help, Program, Subcommand, Value
from sekisho.programs.name_hints import is_published_branch
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.service_verbs import LONG_HELP, only_shows
from sekisho.programs.values import request_data
from sekisho.syntax import jq
from sekisho.syntax.sketch import is_bounded
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word


def _release_asset(run: Run, word: Word) -> None:
    """`file#label`"""
    run.use(READ, run.text(word).partition("#")[0])


def _harm_on_forge(part: Part, project: Project) -> Action | Hazard | None:
    command = command_of(part)
    if command.key == "gh api":
        return _api_call(command)
    if command.key == "gh pr create" and not all(map(project.is_own_repository, command.all_values("--repo"))):
        return Hazard.CHANGES_REMOTE
    is_comment = command.subcommands[-1:] in (["comment"], ["review"])
    if is_comment and any(re.search(_BOT_COMMAND, body) for body in command.all_values("--body")):
        return Hazard.SKIPS_REVIEW
    return None


def _api_call(command: Command) -> Action | Hazard:
    fields = command.all_values("--raw-field", "--field")
    default = "POST" if fields or command.has("--input") else "GET"
    method = (command.all_values("--method") or [default])[-1].upper()
    path = " ".join(sketches_of(command.operands))
    if path == "graphql":
        is_unseen = command.has("--input") or any(not is_bounded(field) for field in fields if field[:6] == "query=")
        return Action.OTHER if is_unseen else _graphql_call(" ".join(fields))
    if method == "GET":
        return Action.OTHER if re.search(SHOWS_SECRETS, path) else Action.READ_ELSEWHERE
    if re.search(r"/(?:collaborators|memberships|invitations|keys|teams)\b", path):
        return Hazard.GRANTS_ACCESS
    if re.search(r"/merges?\b|/protection|/rulesets|/statuses/", path) or "event=APPROVE" in fields:
        return Hazard.SKIPS_REVIEW
    if method == "DELETE":
        is_minor = re.search(
            r"/(?:labels|reactions|comments|assignees|requested_reviewers|caches|subscription)\b", path
        )
        return Action.OTHER if is_minor and "/git/refs" not in path else Hazard.DELETES_ON_REMOTE
    return Action.POST if re.fullmatch(_COMMENT_PATH, path) and not command.has("--input") else Action.OTHER


def _graphql_call(query: str) -> Action:
    if "=@" in query:
        return Action.OTHER
    if "mutation" not in query.lower():
        return Action.READ_ELSEWHERE
    if "#" in query:
        return Action.OTHER  # A comment could stand between the name of a mutation and its input.
    spaced = re.sub(r"[,\ufeff]", " ", query)  # To GraphQL these are white space.
    calls = set(re.findall(r"\b(\w+)\s*\(\s*input\b", spaced))
    return Action.POST if calls and calls <= {"resolveReviewThread", "unresolveReviewThread"} else Action.OTHER


def _stays_on_forge(part: Part, project: Project) -> None:
    """gh goes wherever a URL or `HOST/OWNER/REPO` points it, and its filters can print the environment."""
    command = command_of(part)
    named = [name for name in command.all_values("--repo") if name.count("/") > 1 or ":" in name]
    named += [word for word in sketches_of(command.operands) if re.match(r"\w+://|[\w-]+\.[\w.:-]+/.*/", word)]
    for name in named:
        if not (re.match(r"(?:https://)?(?:api\.)?github\.com/", name) or project.is_own_repository(name)):
            raise Unsure(f"it reaches {name}, which is not the project's forge")
    if any(host != "github.com" for host in command.all_values("--hostname")):
        raise Unsure("it reaches another host than the project's forge")
    if command.all_values("--help"):
        only_shows(part, project)
    if any(not is_bounded(text) or jq.read(text).doubt for text in command.all_values("--jq")):
        raise Unsure("its filter may print the environment")
    if not all(re.match(r"(?i)accept:|x-github-api-version:", text) for text in command.all_values("--header")):
        raise Unsure("it sends a header that may change what the request does")
    if classify(part, project)[0] is Action.POST:
        _check_post(part, project)


def _check_post(part: Part, project: Project) -> None:
    command = command_of(part)
    operands = sketches_of(command.operands)
    named = [*command.all_values("--repo"), *(word for word in operands if "://" in word)]
    if command.key == "gh api" and (found := re.fullmatch(_COMMENT_PATH, " ".join(operands))):
        is_placeholder = "{" in found[1] or ":" in found[1]  # gh fills in `{owner}/{repo}` and `:owner/:repo`.
        if not is_placeholder:
            named.append(found[1])
    if not project.remotes()[1] or not all(map(project.is_own_repository, named)):
        raise Unsure("it posts to a repository that was not a remote of the project at the start")
    if branch := next(filter(is_published_branch, command.all_values("--base")), None):
        raise Unsure(f"merging into {branch} may deploy or publish")
    if re.search(_COMMANDING_LABEL, " ".join(command.all_values("--label", "--add-label", "--remove-label"))):
        raise Unsure("its label may be a command to a bot")
    fields = [field.partition("=")[2] for field in command.all_values("--raw-field", "--field")]
    bodies = [text for file in part.files if file.access is READ for text in project.texts(file.path)]
    for text in (*command.all_values("--body"), *fields, *bodies, part.feed.sketch if part.feed else ""):
        if re.search(_BOT_COMMAND, text) or re.search(_SUMMONS, text):
            raise Unsure("its text may be a command to a bot")


_COMMENT_PATH = (
    r"/?repos/([^/]+/[^/]+)/(?:pulls|issues)/(?:[^/]+/)?(?:comments|reviews)(?:/[^/]+)?(?:/(?:replies|reactions))?"
)
_BOT_COMMAND = (
    r"(?im)^[ \t]*(?:/[a-z][\w-]*(?:\s|$)|(?:atlantis|bors|digger|terraform)\s+\w"
    r"|@[\w-]*(?:bot|bors|mergify\w*)\b|\.deploy)"
)
_COMMANDING_LABEL = (
    r"(?i)merge|deploy|release|publish|approve|lgtm|skip|bypass|override|hold|block|safe|ok.to|auto|ship"
)
_SUMMONS = r"(?i)(?<![\w`])@(?:claude|codex|copilot|cursor|devin|gemini|renovate|dependabot|mergify)"


_GH_OUTPUT = [Flag("-w,--web"), Value("--json -q,--jq --template -L,--limit")]
_GH_TEXT = [
    Value("""-t,--title -b,--body -a,--assignee -l,--label --milestone --project --add-label --remove-label
        --add-assignee --remove-assignee --add-reviewer"""),
    Value("--remove-reviewer", action=Action.OTHER),
    Value("-F,--body-file", READ),
]
_GH_LIST = [
    *_GH_OUTPUT,
    Flag("-d,--draft -c,--conflict-status"),
    Value("""-s,--state -S,--search -A,--author -a,--assignee -l,--label -B,--base -H,--head -m,--milestone --mention
        --app"""),
]
_GH_SCOPE = [Flag("-u,--user"), Value("-e,--env -o,--org -a,--app")]
_ON_PULLS_AND_ISSUES = [
    Subcommand(
        "create,new edit",
        options=[
            *_GH_TEXT,
            Flag("-d,--draft -f,--fill --fill-first --fill-verbose -w,--web"),
            Value("-B,--base -H,--head -r,--reviewer -T,--template"),
        ],
        operands=[TEXT],
    ),
    Subcommand(
        "comment",
        options=[
            Flag("--edit-last"),
            Flag("--delete-last", action=Action.OTHER),
            Value("-b,--body"),
            Value("-F,--body-file", READ),
        ],
        operands=[TEXT],
    ),
    Subcommand(
        "close reopen lock unlock",
        options=[Flag("-d,--delete-branch", action=Action.OTHER), Value("-c,--comment -r,--reason")],
        operands=[TEXT],
    ),
    Subcommand("list,ls status", takes_any_option=True, options=_GH_LIST, operands=[TEXT]),
    Subcommand("view", takes_any_option=True, options=[*_GH_OUTPUT, Flag("-c,--comments")], operands=[TEXT]),
]

PROGRAMS = [
    Program(
        "gh",
        refine=_harm_on_forge,
        check=_stays_on_forge,
        verbs=[
            Verbs("repo,release,issue,gist,project/delete release/delete-asset", hazard=Hazard.DELETES_ON_REMOTE),
            Verbs("repo/archive", hazard=Hazard.CHANGES_INFRASTRUCTURE),
            Verbs("release/create,upload gist/create,edit", hazard=Hazard.PUBLISHES),
            Verbs("pr/merge workflow/disable", hazard=Hazard.SKIPS_REVIEW),
            Verbs("repo/fork", hazard=Hazard.CHANGES_REMOTE),
            Verbs("auth/token config/get/*token*", Action.INSPECT, hazard=Hazard.PRINTS_SECRET),
            Verbs("secret/set,delete", hazard=Hazard.CHANGES_SECRETS_OR_DNS),
            Verbs("ssh-key/add repo/deploy-key/add", hazard=Hazard.GRANTS_ACCESS),
            Verbs("pr,issue/create,edit,comment,ready,review,close,reopen", Action.POST),
            Verbs(
                """pr,issue,run,workflow,release,repo,label,secret,variable,ruleset,project,gist,codespace/list,ls,view
                cache,org,ssh-key,gpg-key/list,ls repo/deploy-key,autolink,gitignore,license/list,view variable/get
                pr/diff,checks,status issue/status run/watch auth/status project/item-list,field-list search status
                ruleset/check release/verify,verify-asset attestation/verify extension/search codespace/logs
                codespace/ports/$ pr,issue/comments,reviews""",  # The last do not exist, but agents often try them.
                Action.READ_ELSEWHERE,
            ),
            Verbs("config/get,list alias,extension/list,ls help version completion", Action.INSPECT),
        ],
        options_carry_over=True,
        help=Help.SUBCOMMANDS,
        masking=[Masking(after="secret", options="-b --body", reads_secret=True)],
        has_short_help=True,
        options=[LONG_HELP, Flag("--version"), Value("-R,--repo"), Value("--hostname", HOST)],
        examples=[
            Asks("gh pr create --new-option .env", by="Read(.env)"),
            Denied("gh -R a/b pr new --fill", by="Bash(gh pr create *)"),
            Denied("gh secret -R a/b remove KEY", by="Bash(gh secret delete *)"),
            Denied("gh release upload v1 '.env#label'", by="Read(.env)"),
            Denied("gh secret set -f .env", by="Read(.env)"),
            Cleared("gh run view 1 --log-failed"),
            Cleared("gh pr create --fill --draft"),
            Cleared("gh api graphql -f query='{a{b}}'"),
            Cleared("gh cache list --key npm-"),
            Cleared("gh pr view 1 --json title -q '.env'"),
            Cleared("gh pr diff 1 --new-option"),
            NotCleared("gh run rerun 1"),
            NotCleared('gh api graphql -f query="$(cat notes.txt)"'),
            NotCleared("gh api -X DELETE repos/acme/app/issues/1/labels/bug"),
            Blocked("gh config get oauth_token --host github.com", Hazard.PRINTS_SECRET),
            NotCleared("gh search repos x -q '$ENV.GH_TOKEN'"),
            Blocked("gh pr merge 1", Hazard.SKIPS_REVIEW),
            Blocked("gh api -X PUT repos/acme/app/collaborators/x", Hazard.GRANTS_ACCESS),
        ],
        subcommands=[
            Subcommand(
                "pr",
                subcommands=[
                    *_ON_PULLS_AND_ISSUES,
                    Subcommand(
                        "review",
                        options=[
                            Flag("-r,--request-changes -c,--comment"),
                            Flag("-a,--approve", hazard=Hazard.SKIPS_REVIEW),
                            Value("-b,--body"),
                            Value("-F,--body-file", READ),
                        ],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "merge",
                        options=[
                            Flag("""--admin --auto --disable-auto -m,--merge -r,--rebase -s,--squash
                                -d,--delete-branch"""),
                            Value("-t,--subject -b,--body -A,--author-email --match-head-commit"),
                            Value("-F,--body-file", READ),
                        ],
                        operands=[TEXT],
                    ),
                    Subcommand("ready update-branch", options=[Flag("--undo")], operands=[TEXT]),
                    Subcommand(
                        "diff checks",
                        takes_any_option=True,
                        options=[
                            *_GH_OUTPUT,
                            Flag("--name-only --patch --watch --required --fail-fast"),
                            Value("--color -i,--interval -e,--exclude"),
                        ],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "checkout,co", options=[Flag("-f,--force --detach"), Value("-b,--branch")], operands=[TEXT]
                    ),
                ],
            ),
            Subcommand(
                "issue",
                subcommands=[
                    *_ON_PULLS_AND_ISSUES,
                    Subcommand("delete transfer pin unpin develop", options=[Flag("--yes")], operands=[TEXT]),
                ],
            ),
            Subcommand(
                "run",
                subcommands=[
                    Subcommand(
                        "list,ls",
                        options=[
                            *_GH_OUTPUT,
                            Flag("--all"),
                            Value("-w,--workflow -b,--branch -s,--status -e,--event -c,--commit -u,--user --created"),
                        ],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "view watch rerun cancel delete",
                        options=[
                            *_GH_OUTPUT,
                            Flag("--log --log-failed --exit-status --failed --compact -v,--verbose"),
                            Value("-j,--job -a,--attempt -i,--interval"),
                        ],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "download",
                        options=[Value("-n,--name -p,--pattern -A,--archive"), Value("-D,--dir -O,--output", WRITE)],
                        operands=[TEXT],
                    ),
                ],
            ),
            Subcommand(
                "repo",
                subcommands=[
                    Subcommand(
                        "view list,ls",
                        options=[
                            *_GH_OUTPUT,
                            Flag("--source --fork --archived --no-archived"),
                            Value("-b,--branch -l,--language --topic --visibility"),
                        ],
                        operands=[TEXT],
                    ),
                    Subcommand("clone", options=[Value("-u,--upstream-remote-name")], operands=[TEXT, WRITE, TEXT]),
                    Subcommand(
                        "create,new fork edit delete archive rename sync",
                        options=[
                            Flag("--public", hazard=Hazard.MAKES_PUBLIC),
                            Value("--visibility", hazard=Hazard.MAKES_PUBLIC),
                            Flag("--private --internal --push -y,--yes --force --clone"),
                            Value("-d,--description --default-branch"),
                            Value("-s,--source", MAYBE_FILE),
                        ],
                        operands=[TEXT],
                    ),
                ],
            ),
            Subcommand(
                "release",
                subcommands=[
                    Subcommand(
                        "download",
                        options=[Value("-n,--name -p,--pattern -A,--archive"), Value("-D,--dir -O,--output", WRITE)],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "create,new upload edit",
                        options=[
                            Flag("-d,--draft -p,--prerelease --generate-notes --latest --clobber"),
                            Value("-t,--title -n,--notes --target"),
                            Value("-F,--notes-file", READ),
                        ],
                        operands=[TEXT, _release_asset],
                    ),
                    Subcommand(
                        "list,ls view delete",
                        options=[
                            *_GH_OUTPUT,
                            Flag("-y,--yes --cleanup-tag --exclude-drafts --exclude-pre-releases"),
                            Value("-O,--order"),
                        ],
                        operands=[TEXT],
                    ),
                ],
            ),
            Subcommand(
                "gist",
                subcommands=[
                    Subcommand(
                        "list,ls view delete",
                        options=[
                            *_GH_OUTPUT,
                            Flag("--yes --public --secret -r,--raw --files"),
                            Value("-f,--filename --filter"),
                        ],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "create,new",
                        options=[Flag("-p,--public -w,--web"), Value("-d,--desc -f,--filename")],
                        operands=[READ],
                    ),
                    Subcommand(
                        "edit",
                        options=[Value("-d,--desc -f,--filename -r,--remove"), Value("-a,--add", READ)],
                        operands=[TEXT, READ],
                    ),
                ],
            ),
            Subcommand(
                "workflow",
                subcommands=[
                    Subcommand(
                        "run",
                        options=[Flag("--json"), Value("-r,--ref -f,--raw-field"), Value("-F,--field", request_data)],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "list,ls view enable disable",
                        options=[*_GH_OUTPUT, Flag("-a,--all -y,--yaml"), Value("-r,--ref")],
                        operands=[TEXT],
                    ),
                ],
            ),
            Subcommand(
                "secret variable",
                subcommands=[
                    Subcommand(
                        "set",
                        options=[
                            *_GH_SCOPE,
                            Value("-b,--body -r,--repos -v,--visibility"),
                            Value("-f,--env-file", READ),
                        ],
                        operands=[TEXT],
                    ),
                    Subcommand("list,ls get delete,remove", options=[*_GH_OUTPUT, *_GH_SCOPE], operands=[TEXT]),
                ],
            ),
            Subcommand(
                "auth",
                subcommands=[
                    Subcommand(
                        "login logout refresh status switch token setup-git",
                        lifts_hazard=only_logs_in,
                        options=[
                            Flag("--with-token"),
                            Flag("-t,--show-token", hazard=Hazard.PRINTS_SECRET),
                            Value("-s,--scopes -u,--user"),
                            Value("-h,--hostname", HOST),
                        ],
                        operands=[TEXT],
                    )
                ],
            ),
            Subcommand(
                "label cache",
                subcommands=[
                    Subcommand(
                        "list,ls view delete",
                        options=[
                            *_GH_OUTPUT,
                            Flag("-y,--yes -a,--all"),
                            Value("-S,--search --sort -O,--order -k,--key -r,--ref"),
                        ],
                        operands=[TEXT],
                    )
                ],
            ),
            Subcommand("search", takes_subcommand=True, takes_any_option=True, options=_GH_OUTPUT),
            Subcommand(
                "project ruleset,rs alias config org extension,ext,extensions attestation,at",
                takes_subcommand=True,
                options=[*_GH_OUTPUT, Flag("--closed --default"), Value("--owner -o,--org --format --query --host")],
            ),
            Subcommand(
                "ssh-key gpg-key",
                options=_GH_OUTPUT,
                subcommands=[Subcommand("add", options=[Value("-t,--title --type")], operands=[READ])],
            ),
            Subcommand(
                "codespace,cs",
                options=[*_GH_OUTPUT, Value("-c,--codespace")],
                subcommands=[
                    Subcommand(
                        "ssh",
                        runs_any_code=True,
                        runs_remotely=True,
                        options=[Value("-c,--codespace --profile")],
                        operands=[SHELL_WORDS],
                    )
                ],
            ),
            Subcommand("status help version completion", options=[Value("-o,--org -e,--exclude")], operands=[TEXT]),
            Subcommand("browse", options=[Flag("-n,--no-browser", action=Action.INSPECT)], operands=[TEXT]),
            Subcommand(
                "api",
                prints_download=True,
                takes_queries=True,
                options=[
                    Flag("-i,--include --paginate --slurp --silent --verbose"),
                    Value("-X,--method -f,--raw-field -H,--header -q,--jq -t,--template -p,--preview --cache"),
                    Value("-F,--field", request_data),
                    Value("--input", READ),
                ],
                operands=[TEXT],
            ),
            Subcommand("co", same_as="pr checkout"),
        ],
    ),
]
