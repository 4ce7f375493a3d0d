"""The command lines of code hosts."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.examples import Asks, Denied
from sekisho.programs.model import HOST, MAYBE_FILE, SHELL_WORDS, TEXT, Flag, Help, Program, Subcommand, Value
from sekisho.programs.values import request_data

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word


def _release_asset(run: Run, word: Word) -> None:
    """`file#label`"""
    run.use(READ, run.text(word).partition("#")[0])


_GH_OUTPUT = [Flag("-w,--web"), Value("--json -q,--jq --template -L,--limit")]
_GH_TEXT = [
    Value("""-t,--title -b,--body -a,--assignee -l,--label --milestone --project --add-label --remove-label
        --add-assignee --remove-assignee --add-reviewer --remove-reviewer"""),
    Value("-F,--body-file", READ),
]
_GH_LIST = [*_GH_OUTPUT, Value("-s,--state -S,--search -A,--author -a,--assignee -l,--label -B,--base -H,--head")]
_GH_SCOPE = [Flag("-u,--user"), Value("-e,--env -o,--org -a,--app")]

PROGRAMS = [
    Program(
        "gh",
        options_carry_over=True,
        help=Help.SUBCOMMANDS,
        options=[Flag("--version"), Value("-R,--repo"), Value("--hostname", HOST)],
        examples=[
            Asks("gh pr create --new-option .env", by="Read(.env)"),
            Denied("gh -R a/b pr new --fill", by="Bash(gh pr create *)"),
            Denied("gh secret -R a/b remove KEY", by="Bash(gh secret delete *)"),
            Denied("gh release upload v1 '.env#label'", by="Read(.env)"),
            Denied("gh secret set -f .env", by="Read(.env)"),
        ],
        subcommands=[
            Subcommand(
                "pr",
                subcommands=[
                    Subcommand(
                        "create,new edit",
                        options=[
                            *_GH_TEXT,
                            Flag("-d,--draft -f,--fill -w,--web"),
                            Value("-B,--base -H,--head -r,--reviewer -T,--template"),
                        ],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "comment",
                        options=[Flag("--edit-last --delete-last"), Value("-b,--body"), Value("-F,--body-file", READ)],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "close reopen lock unlock",
                        options=[Flag("-d,--delete-branch"), Value("-c,--comment -r,--reason")],
                        operands=[TEXT],
                    ),
                    Subcommand("list,ls status", options=_GH_LIST, operands=[TEXT]),
                    Subcommand("view", options=[*_GH_OUTPUT, Flag("-c,--comments")], operands=[TEXT]),
                    Subcommand(
                        "review",
                        options=[
                            Flag("-a,--approve -r,--request-changes -c,--comment"),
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
                    Subcommand(
                        "diff checks ready update-branch",
                        options=[
                            *_GH_OUTPUT,
                            Flag("--name-only --patch --watch --required --fail-fast --undo"),
                            Value("--color -i,--interval"),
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
                    Subcommand(
                        "create,new edit",
                        options=[
                            *_GH_TEXT,
                            Flag("-d,--draft -f,--fill -w,--web"),
                            Value("-B,--base -H,--head -r,--reviewer -T,--template"),
                        ],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "comment",
                        options=[Flag("--edit-last --delete-last"), Value("-b,--body"), Value("-F,--body-file", READ)],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "close reopen lock unlock",
                        options=[Flag("-d,--delete-branch"), Value("-c,--comment -r,--reason")],
                        operands=[TEXT],
                    ),
                    Subcommand("list,ls status", options=_GH_LIST, operands=[TEXT]),
                    Subcommand("view", options=[*_GH_OUTPUT, Flag("-c,--comments")], operands=[TEXT]),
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
                            Value("-w,--workflow -b,--branch -s,--status -e,--event -c,--commit -u,--user"),
                        ],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "view watch rerun cancel delete",
                        options=[
                            *_GH_OUTPUT,
                            Flag("--log --log-failed --exit-status --failed"),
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
                    Subcommand("view list,ls", options=[*_GH_OUTPUT, Value("-b,--branch")], operands=[TEXT]),
                    Subcommand("clone", options=[Value("-u,--upstream-remote-name")], operands=[TEXT, WRITE, TEXT]),
                    Subcommand(
                        "create,new fork edit delete archive rename sync",
                        options=[
                            Flag("--public --private --internal --push -y,--yes --force --clone"),
                            Value("--visibility -d,--description --default-branch"),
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
                        options=[*_GH_OUTPUT, Flag("-y,--yes --cleanup-tag -a,--all")],
                        operands=[TEXT],
                    ),
                ],
            ),
            Subcommand(
                "gist",
                subcommands=[
                    Subcommand(
                        "list,ls view delete",
                        options=[*_GH_OUTPUT, Flag("-y,--yes --cleanup-tag -a,--all")],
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
                        options=[
                            Flag("-t,--show-token --with-token"),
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
                        options=[*_GH_OUTPUT, Flag("-y,--yes --cleanup-tag -a,--all")],
                        operands=[TEXT],
                    )
                ],
            ),
            Subcommand("project search ruleset alias config org extension,ext,extensions", takes_subcommand=True),
            Subcommand(
                "ssh-key gpg-key",
                subcommands=[Subcommand("add", options=[Value("-t,--title --type")], operands=[READ])],
            ),
            Subcommand(
                "codespace,cs",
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
            Subcommand("status browse", operands=[TEXT]),
            Subcommand(
                "api",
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
    Program(
        "glab",
        options_carry_over=True,
        options=[Value("-R,--repo")],
        subcommands=[Subcommand("mr issue ci,pipe,pipeline repo,project release variable,var", takes_subcommand=True)],
        examples=[Denied("glab -R a/b mr merge 1", by="Bash(glab mr merge *)")],
    ),
]
