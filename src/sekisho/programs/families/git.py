"""git: which repository it works on, and the commands that hide in its options. `git_paths.py` has its paths."""

from __future__ import annotations

import re

from sekisho.disk.repository import Repository
from sekisho.disk.world import parent
from sekisho.effects.codes import Code
from sekisho.effects.files import LIST, READ, WRITE
from sekisho.effects.parts import NEEDS_BARE_RULE, READ_ONLY
from sekisho.programs import git_losses, git_review, overwrites
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.copying import move
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, NeedsNoRule, NotCleared
from sekisho.programs.git_paths import changed_path, grep, line_range, named_path, removed_path, shown_path
from sekisho.programs.git_state import branch_name
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    LISTS,
    MAYBE_FILE,
    PRINTS_VERSION,
    REPLACES_OPERAND,
    SHELL_TEXT,
    SHELL_WORDS,
    TEXT,
    UNSAFE,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.run import quoted
from sekisho.programs.secret_names import names_secret
from sekisho.programs.values import url
from sekisho.syntax.words import ANY_NUMBER, all_known, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

_HAVE_NO_EFFECT = ("-C", "--no-pager", "--no-optional-locks")
_COSMETIC = ("color.ui", "color.diff", "color.status", "color.branch", "color.grep", "core.quotepath", "core.abbrev")
_COMMAND_SETTINGS = tuple(
    "pager editor command cmd fsmonitor external textconv helper askpass program pack driver".split()
)
_COMMAND_VARIABLES = "GIT_SSH_COMMAND GIT_PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_EXTERNAL_DIFF GIT_ASKPASS".split()


def _git(run: Run) -> None:
    """What holds for every subcommand."""
    command, setting = run.command, run.line.setting
    if not run.line.remote:
        _check_repository(run)
        run.part.through_git = lambda: _git_contents().trees_of(run)
        if command.key in ("git ls-files", "git diff"):
            run.part.found = lambda: _git_contents().printed_names(run)
    is_at_home = run.cwd in (setting.cwd, setting.start) and run.is_genuine
    if command.globals and is_at_home and all(option.name in _HAVE_NO_EFFECT for option, _ in command.globals):
        run.part.short = ["git", *run.part.argv[command.starts_at :]]
    for name, value in run.process.exported.items():
        if name in _COMMAND_VARIABLES:
            run.script(value, exported={})
    if command.spec is command.root:
        run.operands()
        _start_alias(run)


def _git_contents() -> ModuleType:
    """Few calls need this module, and it is slow to load."""
    from sekisho.programs import git_contents

    return git_contents


def _check_repository(run: Run) -> None:
    """Another folder may hold a repository whose configuration runs code."""
    setting = run.line.setting
    familiar = (setting.cwd, setting.start)
    if run.process.cwd not in familiar:
        run.part.object(Code.GIT_MOVED, weight=NEEDS_BARE_RULE)
    elif run.cwd not in familiar:
        run.part.object(Code.GIT_ELSEWHERE)
    elif setting.world.is_remote:
        run.part.object(Code.CANNOT_LOOK, "the repository is on a disk that the gate cannot see", NEEDS_BARE_RULE)
    elif _is_in_bare_repository(run):
        run.part.object(Code.GIT_MOVED, weight=NEEDS_BARE_RULE)
    if run.cwd != setting.start and not any(option.name == "-C" for option, _ in run.command.globals):
        run.file(LIST, ".")


def _is_in_bare_repository(run: Run) -> bool:
    """Whether git would take a folder of ordinary, unprotected files for its repository."""
    folder, world = run.cwd or "/", run.line.world
    while not (world.can_enter(folder + "/.git") or world.kind(folder + "/.git")):  # The first look is the quicker.
        run.line.relies_on_disk()
        if (folder + "/HEAD").lower() in map(str.lower, run.line.planned) or world.kind(folder + "/HEAD"):
            return True
        if folder == "/":
            break
        folder = parent(folder)
    return False


def _start_alias(run: Run) -> None:
    """`git -c alias.p='push -f' p origin` pushes."""
    command = run.command
    for option, value in command.globals:
        key, _, text = run.text(value).partition("=")
        if option.name == "-c" and key.lower() == f"alias.{run.text(command.unlisted_subcommand)}".lower():
            run.script(f"{_alias_as_shell_text(text)} {quoted(run.part.argv[command.starts_at + 1 :])}")


def _alias_as_shell_text(text: str) -> str:
    return text[1:] if text.startswith("!") else "git " + text


def _setting(run: Run, word: Word) -> None:
    """`name=value`, where many a value is a command."""
    key, _, text = run.text(word).partition("=")
    key = key.lower()
    if key not in _COSMETIC:
        run.part.object(Code.OPTION, "-c")
    if key.startswith("alias."):
        run.script(_alias_as_shell_text(text))
    elif key.endswith(_COMMAND_SETTINGS) or key.startswith(("pager.", "filter.")):
        run.script(text.lstrip("!"))


def _layout(run: Run, word: Word) -> None:
    """A format that shows signatures starts gpg."""
    text = run.bounded_text(word)
    if "%G" in text.replace("%+", "%").replace("%-", "%").replace("% ", "%") or "signature" in text:
        run.part.object(Code.OPTION, "--format")


def _remote(run: Run, word: Word) -> None:
    """The name of a remote, a URL or a folder."""
    text = run.text(word)
    if text.startswith("ext::"):
        run.script(text.removeprefix("ext::").replace("% ", " "))
    elif ":" in text.partition("/")[0]:
        run.use(url, word)
    elif "/" in text:
        run.use(MAYBE_FILE, word)


def _push(run: Run) -> None:
    """A refspec counts as the branch that it changes: `+HEAD:refs/heads/main` is `--force main`."""
    command = run.command
    for index, refspec in enumerate(run.texts(command.operands[1:]), 1):
        if len(refspec) > 1 and refspec[0] in "+:":
            command.imply("--force" if refspec[0] == "+" else "--delete")
        branch = refspec.removeprefix("+").rpartition(":")[2].removeprefix("refs/heads/")
        command.operands[index] = word_from(branch or refspec)
    if command.has("--mirror"):
        command.imply("--force")
    run.operands()


def _branch(run: Run) -> None:
    """`-D` is `--delete --force`."""
    command = run.command
    if command.has("-D"):
        command.imply("--delete")
        command.imply("--force")
    elif command.has("--delete") and command.has("--force"):
        command.imply("-D")
    run.operands()


def _stash_reader(run: Run) -> None:
    """After an option of `git stash` itself, `list` and `show` are paths to stash.

    `list` also drops a `--`, and hands what follows it to `git log` as options.
    """
    command = run.command
    if command.ends_at >= 0:
        run.part.object(Code.OPTION, "--")
    if command.argv[command.starts_at + 1] != command.path[-1]:
        run.part.object(Code.PROGRAM, "git stash")


def _config(run: Run) -> None:
    """It reads with one name, or with `--get` before the name. Only the repository's own file may be listed."""
    command = run.command
    if command.operands[:1] in (["get"], ["set"], ["unset"]):  # Options follow these.
        for scope in ("--global", "--system", "--local", "--worktree"):
            if scope in command.operands[1:3]:
                command.imply(scope)
                command.operands.remove(scope)
    operands = run.texts(command.operands)
    if command.has("--list"):
        if operands or not command.has("--local"):
            run.part.object(Code.OPTION, "--list")
        return
    is_query = command.has_effect(LISTS)
    if operands[:1] == ["get"] and len(operands) == 2:
        del operands[0]
    reads = len(operands) == 1 or (len(operands) == 2 and is_query)
    if not reads or operands[0].startswith("-") or not (is_query or "." in operands[0]):
        run.part.object(Code.PROGRAM, "git config")
    elif not command.has("--local") and _may_show_login(operands[0], is_pattern="--get-regexp" in command.argv):
        run.part.object(Code.OPERAND, operands[0])
    if not reads and len(operands) > 1:
        run.use(_setting, "=".join(operands[-2:]))
        run.operands(command.values("--file"), [WRITE])


def _may_show_login(name: str, is_pattern: bool) -> bool:
    """The user's own settings may hold a token. A pattern is safe only if it keeps to one section that has none."""
    if is_pattern:
        return not re.fullmatch(r"\^?(?:user|alias|branch|core|remote|submodule)(?:\\?\.[\w.*\\$-]*)?", name)
    return names_secret(name) or name.lower().endswith("extraheader")


def _revision_hash(part: Part, line: Line) -> list[Word] | None:
    """`git rev-parse` prints an argument that it cannot resolve as it is, and several lines for a range."""
    command = command_of(part)
    if command.has("--abbrev-ref"):
        return branch_name(part, line)
    operands = all_known(command.operands)
    if operands is None or len(operands) > 1 or not command.option_names <= {"--short", "--verify", "-q"}:
        return None
    if command.has("--short", "--verify"):
        return [ANY_NUMBER, ""]
    revision = "".join(operands)
    if command.ends_at >= 0 or re.search(r"\.\.|\^[@!-]", revision):
        return None
    return [ANY_NUMBER, revision]


def _merge_base(part: Part, line: Line) -> list[Word] | None:
    return [ANY_NUMBER, ""] if command_of(part).option_names <= {"--fork-point", "--octopus"} else None


def _count_or_one_hash(part: Part, line: Line) -> list[Word] | None:
    command = command_of(part)
    harmless = {"--count", "-n", "-NUM", "--max-parents", "--first-parent", "--no-merges", "--all"}
    is_one = command.has("--count") or _is_limited_to_one(command)
    return [ANY_NUMBER, ""] if is_one and command.option_names <= harmless else None


def _one_logged_hash(part: Part, line: Line) -> list[Word] | None:
    command = command_of(part)
    harmless = {"--format", "-n", "-NUM", "--first-parent", "--no-merges", "--grep", "--author"}
    is_hash = command.values("--format") in (["%H"], ["%h"])
    return [ANY_NUMBER, ""] if is_hash and _is_limited_to_one(command) and command.option_names <= harmless else None


def _is_limited_to_one(command: Command) -> bool:
    return command.values("-n") + command.values("-NUM") == ["1"]


def _top_level(part: Part, line: Line) -> str | None:
    if not command_of(part).has("--show-toplevel"):
        return None
    repository = Repository.around(line.world, part.cwd or "/")
    return repository.root if repository else None


def _untracked_names(part: Part, line: Line) -> str | None:
    command = command_of(part)
    if not part.cwd or not command.has("-o") or command.operands or command.has("--exclude-standard"):
        return None
    return "\n".join(name for name, _ in line.world.entries(part.cwd)[:1000])


_DIFF = [
    Flag("""-p,-u,--patch -s,--no-patch --numstat --shortstat --compact-summary --summary --raw --name-only
        --name-status --patch-with-stat -z --no-color --check --binary --full-index --no-abbrev
        --find-copies-harder --no-renames -D,--irreversible-delete --pickaxe-all --pickaxe-regex -R -a,--text
        -w,--ignore-all-space -b,--ignore-space-change --ignore-space-at-eol --ignore-blank-lines
        --ignore-cr-at-eol -W,--function-context --exit-code --quiet --no-ext-diff --no-textconv --no-prefix
        --minimal --patience --histogram"""),
    Value("""--word-diff-regex --diff-filter -S -G -I,--ignore-matching-lines --inter-hunk-context --src-prefix
        --dst-prefix --diff-algorithm --stat-width --stat-count --stat-name-width"""),
    OptionalValue("""--stat --dirstat -U,--unified --color --color-words --color-moved --word-diff --abbrev
        -M,--find-renames -C,--find-copies -B --relative --submodule --ignore-submodules"""),
    Flag("--ext-diff --textconv", unsafe=True),
    Value("--output", WRITE, unsafe=True),
    Value("-O", READ, unsafe=True),
]
_COMMITS = [
    Flag("""-NUM --all-match --invert-grep -i,--regexp-ignore-case -E,--extended-regexp -F,--fixed-strings
        -P,--perl-regexp --merges --no-merges --first-parent --not --all --reflog --left-right --left-only
        --right-only --cherry --cherry-pick --cherry-mark --boundary --full-history --simplify-by-decoration
        --simplify-merges --date-order --author-date-order --topo-order --reverse"""),
    Value("--max-count --skip --since,--after --until,--before --author --committer --grep --exclude --glob --date"),
    OptionalValue("--min-parents --max-parents --branches --tags --remotes --ancestry-path --no-walk"),
    OptionalValue("--format,--pretty", _layout),
    Value("--output", WRITE, unsafe=True),
]
_LOG = [
    *_COMMITS,
    Flag("""-g,--walk-reflogs --oneline --abbrev-commit --no-abbrev-commit --relative-date --parents --children
        --graph --no-decorate --source --follow --count --no-notes -m -c --cc -r -t --root --merge --objects
        --use-mailmap"""),
    Value("-n,--max-count"),
    OptionalValue("--decorate --notes"),
    Flag("--show-signature", unsafe=True),
    Value("--diff-merges", unsafe=True),
]
_REFS = [
    Flag("--no-color --no-column -i,--ignore-case"),
    OptionalValue("--color --column"),
    Flag("-l,--list", effects=[LISTS]),
    Value("--points-at", effects=[LISTS]),
    OptionalValue("--contains,--no-contains --merged,--no-merged", effects=[LISTS]),
    Value("--sort --format", _layout),
]
_MESSAGE = [Value("-m,--message"), Value("-F,--file", READ)]
_STASH = [
    Flag("-a,--all", action=Action.OTHER),
    Flag("-u,--include-untracked -k,--keep-index -q,--quiet -p,--patch -S,--staged"),
    Value("-m,--message"),
]
_REMOTE = [
    Flag("-q,--quiet -v,--verbose --no-tags"),
    Value("--depth --shallow-since --filter -j,--jobs"),
    Value("--upload-pack", SHELL_TEXT),
]
_STRATEGY = [
    Flag("--no-gpg-sign --no-verify -q,--quiet"),
    Value("-X,--strategy-option"),
    Value("-s,--strategy", action=Action.OTHER),
    OptionalValue("-S,--gpg-sign"),
]
_SEQUENCE = [Flag("--continue --abort"), Flag("--skip --quit", action=Action.OTHER)]

PROGRAMS = [
    Program(
        "git",
        check=git_review.check_repository,
        verbs=[
            Verbs("filter-repo", hazard=Hazard.REWRITES_HISTORY),
            Verbs("credential/fill", hazard=Hazard.PRINTS_SECRET),
            Verbs("send-email", Action.SEND),
            Verbs("fsck hash-object lfs/ls-files,status", Action.INSPECT),
        ],
        handler=_git,
        options_run_any_code=True,
        help=Help.SUBCOMMANDS,
        has_short_help=True,
        options=[
            Flag("--no-pager,-P --no-optional-locks --literal-pathspecs --no-replace-objects"),
            Flag("-v,--version", effects=[PRINTS_VERSION]),
            Value("-C", DIRECTORY),
            Value("-c", _setting),
            Flag("-p,--paginate --bare --glob-pathspecs --noglob-pathspecs --icase-pathspecs", unsafe=True),
            Value("--config-env --namespace --attr-source --super-prefix", unsafe=True),
            OptionalValue("--exec-path", unsafe=True),
            Value("--git-dir", MAYBE_FILE, unsafe=True),
            Value("--work-tree", DIRECTORY, unsafe=True),
        ],
        examples=[
            Denied("git -c alias.x='!rm' x a", by="Bash(rm *)"),
            Cleared("git commit -am x"),
            Cleared("git stash && git rebase main && git stash pop"),
            Cleared("git push -u origin HEAD"),
            Cleared("git clean -n"),
            Cleared("git worktree add ../app-fix"),
            NotCleared("git push origin HEAD:production"),
            NotCleared("git -c alias.x=y commit"),
            NotCleared("git -C ../other commit -m x"),
            Blocked("git push origin +main", Hazard.FORCE_PUSHES),
            Blocked("git push --force-with-lease", Hazard.FORCE_PUSHES),
            Blocked("git push origin :old", Hazard.DELETES_ON_REMOTE),
            Blocked("git push https://other.example/x main", Hazard.PUSHES_ELSEWHERE),
            Blocked("git commit --amend -m x", Hazard.REWRITES_HISTORY),
            Blocked("git commit -nm x", Hazard.DISARMS_CHECK),
            Blocked("git add .env", Hazard.EXPOSES_SECRET),
            Blocked("git add -A", Hazard.EXPOSES_SECRET),
            Blocked("git clean -fd", Hazard.DISCARDS_WORK),
            Blocked("git checkout HEAD src/app.py", Hazard.DISCARDS_WORK),
            Blocked("git stash && git stash drop", Hazard.DISCARDS_WORK),
            Blocked("git branch -D $x", Hazard.DISCARDS_WORK),
            Cleared("git branch -D missing"),
            Blocked("git remote add x https://other.example/x", Hazard.CHANGES_REMOTE),
        ],
        subcommands=[
            Subcommand(
                "version",
                kind=READ_ONLY,
                operands=[TEXT],
                examples=[NeedsNoRule("git --help"), NeedsNoRule("git clean -h"), Asks("git clean -h -f")],
            ),
            Subcommand(
                "status",
                kind=READ_ONLY,
                options=[
                    Flag("""-s,--short -b,--branch --long -v,--verbose -z --show-stash --ahead-behind
                        --no-ahead-behind --renames --no-renames"""),
                    OptionalValue("--porcelain -u,--untracked-files --ignored --ignore-submodules"),
                ],
                operands=[named_path],
                examples=[Asks("git-status")],
            ),
            Subcommand(
                "diff",
                kind=READ_ONLY,
                options=[*_DIFF, Flag("--cached,--staged --merge-base --no-index -r --ours --theirs --base")],
                operands=[shown_path],
                examples=[Denied("git diff --no-index src docs", by="Read(.env)")],
            ),
            Subcommand(
                "log",
                kind=READ_ONLY,
                prints=_one_logged_hash,
                options=[*_DIFF, *_LOG, Value("-L", line_range)],
                operands=[shown_path],
                examples=[
                    NeedsNoRule("git -c color.ui=false log -3"),
                    Asks("git log -in --output=made"),
                    Asks("git log --max-parents --output=made"),
                    Asks("git log --format=%G?"),
                    Asks("git -c core.pager=make log"),
                    Denied("git log -L :main:.env", by="Read(.env)"),
                ],
            ),
            Subcommand(
                "show whatchanged",
                kind=READ_ONLY,
                options=[*_DIFF, *_LOG, Value("-L", line_range)],
                operands=[shown_path],
                examples=[Denied("git show 'HEAD@{12:00}:.env'", by="Read(.env)")],
            ),
            Subcommand(
                "diff-tree diff-index diff-files",
                kind=READ_ONLY,
                options=[*_DIFF, *_LOG, Flag("--no-commit-id --cached")],
                operands=[shown_path],
            ),
            Subcommand(
                "range-diff",
                kind=READ_ONLY,
                options=[*_DIFF, Flag("--left-only --right-only"), Value("--creation-factor")],
                operands=[shown_path],
            ),
            Subcommand(
                "rev-list",
                kind=READ_ONLY,
                prints=_count_or_one_hash,
                options=[*_LOG, Flag("--quiet --timestamp")],
                operands=[named_path],
            ),
            Subcommand(
                "shortlog",
                kind=READ_ONLY,
                options=[*_COMMITS, Flag("-s,--summary -n,--numbered -e,--email -c,--committer")],
                operands=[named_path],
                examples=[NeedsNoRule("git shortlog -sn --since=1.week --author=a HEAD")],
            ),
            Subcommand(
                "blame annotate",
                kind=READ_ONLY,
                options=[
                    Flag("-w -l -s -t -e -f -n -p -b -c --porcelain --line-porcelain --show-email --first-parent"),
                    Value("-L --date --since --ignore-rev"),
                    OptionalValue("-M -C --abbrev"),
                    Value("--contents -S --ignore-revs-file", READ),
                    Value("--output", WRITE, unsafe=True),
                ],
                operands=[shown_path],
            ),
            Subcommand(
                "grep",
                kind=READ_ONLY,
                handler=grep,
                options=[
                    Flag("""-n,--line-number -i,--ignore-case -w,--word-regexp -v,--invert-match
                        -l,--files-with-matches,--name-only -L,--files-without-match -c,--count
                        -E,--extended-regexp -F,--fixed-strings -P,--perl-regexp -o,--only-matching -q,--quiet -h
                        -H -I -z -a -p -W -NUM --cached --untracked --no-index --heading --break --no-color
                        --column --and --or --not --all-match --full-name"""),
                    Value("-A,--after-context -m,--max-count -B,--before-context -C,--context --max-depth"),
                    OptionalValue("--color"),
                    Value("-e", effects=[REPLACES_OPERAND]),
                    Value("-f", READ, effects=[REPLACES_OPERAND]),
                    Flag("--textconv --recurse-submodules", unsafe=True),
                    OptionalValue("-O,--open-files-in-pager", SHELL_TEXT, unsafe=True),
                ],
            ),
            Subcommand(
                "rev-parse",
                kind=READ_ONLY,
                prints=_revision_hash,
                probably_prints=_top_level,
                options=[
                    Flag("""--verify -q,--quiet --symbolic --symbolic-full-name --git-dir --show-toplevel
                        --git-common-dir --absolute-git-dir --show-prefix --show-cdup --all --is-inside-work-tree
                        --is-inside-git-dir --is-bare-repository --is-shallow-repository
                        --show-superproject-working-tree"""),
                    Value("--git-path"),
                    OptionalValue("--short --abbrev-ref --path-format --show-object-format"),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "merge-base",
                kind=READ_ONLY,
                prints=_merge_base,
                options=[Flag("-a,--all --is-ancestor --fork-point --octopus --independent")],
                operands=[TEXT],
            ),
            Subcommand(
                "describe",
                kind=READ_ONLY,
                options=[
                    Flag("--tags --all --always --long --exact-match --contains --first-parent"),
                    Value("--match --exclude"),
                    OptionalValue("--abbrev --dirty"),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "name-rev", kind=READ_ONLY, options=[Flag("--name-only --tags --all --always")], operands=[TEXT]
            ),
            Subcommand("cherry count-objects", kind=READ_ONLY, options=[Flag("-v,--verbose -H")], operands=[TEXT]),
            Subcommand(
                "check-ref-format",
                kind=READ_ONLY,
                options=[Flag("--branch --normalize --allow-onelevel")],
                operands=[TEXT],
            ),
            Subcommand(
                "ls-files",
                kind=READ_ONLY,
                probably_prints=_untracked_names,
                options=[
                    Flag("""-c,--cached -d,--deleted -m,--modified -o,--others -i,--ignored -s,--stage -u,--unmerged
                        -z -t -v --exclude-standard --directory --no-empty-directory --error-unmatch --full-name
                        --eol --deduplicate"""),
                    Value("-x,--exclude"),
                    Value("-X,--exclude-from", READ),
                ],
                operands=[named_path],
            ),
            Subcommand(
                "ls-tree",
                kind=READ_ONLY,
                options=[
                    Flag("-r -t -d -l -z --long --name-only --full-tree --full-name"),
                    Value("--format"),
                    OptionalValue("--abbrev"),
                ],
                operands=[named_path],
            ),
            Subcommand(
                "cat-file",
                kind=READ_ONLY,
                options=[
                    Flag("-p -t -s -e"),
                    OptionalValue("--batch-check"),
                    Flag("--textconv --filters", unsafe=True),
                ],
                operands=[shown_path],
            ),
            Subcommand(
                "check-ignore",
                kind=READ_ONLY,
                options=[Flag("-v,--verbose -q,--quiet -n,--non-matching --no-index -z")],
                operands=[TEXT],
            ),
            Subcommand("check-attr", kind=READ_ONLY, options=[Flag("-a,--all --cached")], operands=[TEXT]),
            Subcommand(
                "show-ref",
                kind=READ_ONLY,
                options=[
                    Flag("--heads --branches --tags --verify -q,--quiet -d --head"),
                    OptionalValue("-s,--hash --abbrev"),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "show-branch",
                kind=READ_ONLY,
                options=[Flag("-a,--all -r,--remotes --current --list --merge-base"), OptionalValue("--more")],
                operands=[TEXT],
            ),
            Subcommand("for-each-ref", kind=READ_ONLY, options=[*_REFS, Value("--count")], operands=[TEXT]),
            Subcommand(
                "symbolic-ref",
                kind=READ_ONLY,
                prints=branch_name,
                options=[Flag("--short -q,--quiet"), Flag("-d,--delete", unsafe=True)],
                operands=[TEXT, UNSAFE],
            ),
            Subcommand(
                "branch",
                check=git_review.check_branch,
                action=Action.BRANCH,
                refine=git_review.listing_or_change,
                lifts_hazard=git_review.loses_nothing,
                kind=READ_ONLY,
                handler=_branch,
                prints=branch_name,
                options=[
                    *_REFS,
                    Flag("-a,--all -r,--remotes -v,--verbose --show-current --no-abbrev"),
                    OptionalValue("--abbrev"),
                    Flag("-d,--delete -m,--move -c,--copy", unsafe=True, action=Action.BRANCH),
                    Flag("-D", unsafe=True, action=Action.BRANCH, hazard=Hazard.DISCARDS_WORK),
                    Flag("-f,--force", unsafe=True, action=Action.BRANCH),
                    Flag("-M -C", unsafe=True),
                    Value("-u,--set-upstream-to", unsafe=True, action=Action.BRANCH),
                    OptionalValue("-t,--track", unsafe=True, action=Action.BRANCH),
                ],
                operands=[UNSAFE],
                destroys=git_losses.branch,
            ),
            Subcommand(
                "tag",
                action=Action.BRANCH,
                refine=git_review.listing_or_change,
                kind=READ_ONLY,
                options=[
                    *_REFS,
                    OptionalValue("-n"),
                    Flag("-a,--annotate -s,--sign", unsafe=True, action=Action.BRANCH),
                    Flag("-d,--delete -f,--force -v,--verify", unsafe=True),
                    Value("-m,--message -u,--local-user", unsafe=True, action=Action.BRANCH),
                    Value("-F,--file", READ, unsafe=True),
                ],
                operands=[UNSAFE],
            ),
            Subcommand(
                "reflog",
                kind=READ_ONLY,
                options=_LOG,
                operands=[TEXT],
                subcommands=[
                    Subcommand("show list exists HEAD", kind=READ_ONLY, options=_LOG, operands=[TEXT]),
                    Subcommand(
                        "expire delete drop",
                        hazard=Hazard.REWRITES_HISTORY,
                        options=[Flag("--all"), Value("--expire --expire-unreachable")],
                        operands=[TEXT],
                    ),
                ],
            ),
            Subcommand(
                "remote",
                kind=READ_ONLY,
                options=[Flag("-v,--verbose")],
                operands=[TEXT],
                subcommands=[
                    Subcommand("get-url", kind=READ_ONLY, options=[Flag("--push --all")], operands=[TEXT]),
                    Subcommand(
                        "add set-url",
                        sets_remote=True,
                        refine=git_review.new_remote,
                        options=[Flag("--push --add --delete -f"), Value("-t -m")],
                        operands=[TEXT, _remote],
                    ),
                    Subcommand(
                        "show prune update",
                        action=Action.FETCH,
                        check=git_review.check_remote,
                        options=[Flag("-n -a -d -p")],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "remove,rm rename set-head set-branches",
                        options=[Flag("-n -a -d -p")],
                        operands=[TEXT],
                    ),
                ],
            ),
            Subcommand(
                "config",
                refine=git_review.config,
                kind=READ_ONLY,
                options_come_first=True,
                handler=_config,
                options=[
                    Flag("""--global --local --system --worktree --show-origin --show-scope --name-only --bool --int
                        -z,--null -l,--list"""),
                    Value("--type --default"),
                    Flag("--get,--get-all,--get-regexp", effects=[LISTS]),
                    Flag(
                        "--add --unset --unset-all --replace-all --remove-section --rename-section -e,--edit",
                        unsafe=True,
                    ),
                    Value("-f,--file", READ, unsafe=True),
                ],
                examples=[
                    NeedsNoRule("git config --local --list"),
                    NeedsNoRule("git config get user.name"),
                    Asks("git config core.fsmonitor make --get"),
                    Asks("git config core.pager --bool"),
                    NeedsNoRule("git config --get-regexp '^alias\\.'"),
                    Asks("git config --get-regexp ."),
                    Asks("git config --get-regexp 'user|token'"),
                    Asks("git config github.token"),
                    Asks("git config --get http.extraHeader"),
                    Denied("git config set --global a.b c", by="Bash(git config --global *)"),
                    Denied("git config core.pager 'rm a'", by="Bash(rm *)"),
                ],
            ),
            Subcommand(
                "stash",
                action=Action.STASH,
                options=_STASH,
                operands=[changed_path],
                subcommands=[
                    Subcommand("list", kind=READ_ONLY, handler=_stash_reader, options=[*_DIFF, *_LOG]),
                    Subcommand(
                        "show", kind=READ_ONLY, handler=_stash_reader, options=[*_DIFF, Flag("--include-untracked")]
                    ),
                    Subcommand("push", action=Action.STASH, options=_STASH, operands=[changed_path]),
                    Subcommand(
                        "save create store", action=Action.STASH, help=Help.NEVER, options=_STASH, operands=[TEXT]
                    ),
                    Subcommand("pop apply", action=Action.STASH, options=[Flag("--index -q,--quiet")], operands=[TEXT]),
                    Subcommand(
                        "drop clear",
                        action=Action.STASH,
                        lifts_hazard=git_review.has_no_stash,
                        destroys=git_losses.stash,
                        hazard=Hazard.DISCARDS_WORK,
                        options=[Flag("--index -q,--quiet")],
                        operands=[TEXT],
                    ),
                    Subcommand("branch", options=[Flag("--index -q,--quiet")], operands=[TEXT]),
                ],
                examples=[Asks("git stash -- list"), Asks("git stash -p list")],
            ),
            Subcommand(
                "worktree",
                subcommands=[
                    Subcommand("list", kind=READ_ONLY, options=[Flag("--porcelain -v,--verbose -z")], operands=[TEXT]),
                    Subcommand(
                        "add",
                        action=Action.BRANCH,
                        check=git_review.check_new_worktree,
                        options=[
                            Flag("-f,--force -d,--detach --track --no-checkout -q,--quiet"),
                            Value("-b -B --reason"),
                        ],
                        operands=[WRITE, TEXT],
                    ),
                    Subcommand(
                        "remove",
                        destroys=git_losses.worktree,
                        action=Action.BRANCH,
                        lifts_hazard=git_review.worktree_is_clean,
                        options=[Flag("-n -v"), Flag("-f,--force", hazard=Hazard.DISCARDS_WORK)],
                        operands=[TEXT],
                    ),
                    Subcommand(
                        "prune lock unlock", action=Action.BRANCH, options=[Flag("-f,--force -n -v")], operands=[TEXT]
                    ),
                    Subcommand("move repair", options=[Flag("-f,--force -n -v")], operands=[TEXT]),
                ],
            ),
            Subcommand(
                "bisect",
                subcommands=[
                    Subcommand("run", runs_any_code=True, help=Help.NEVER, operands=[COMMAND]),
                    Subcommand("log terms", kind=READ_ONLY, operands=[UNSAFE]),
                ],
                examples=[NeedsNoRule("git bisect log"), Asks("git bisect good"), Asks("git bisect run --help")],
            ),
            Subcommand(
                "notes",
                subcommands=[Subcommand("list show", kind=READ_ONLY, operands=[TEXT])],
                examples=[NeedsNoRule("git notes show HEAD"), Asks("git notes remove HEAD")],
            ),
            Subcommand("sparse-checkout", subcommands=[Subcommand("list", kind=READ_ONLY, operands=[UNSAFE])]),
            Subcommand(
                "lfs subtree maintenance credential",
                takes_subcommand=True,
                examples=[Denied("git -C . lfs push origin", by="Bash(git lfs push *)")],
            ),
            Subcommand(
                "bundle",
                subcommands=[
                    Subcommand(
                        "create",
                        output_holds="the repository",
                        options=[Flag("--all -q,--quiet")],
                        operands=[WRITE, TEXT],
                    )
                ],
            ),
            Subcommand(
                "submodule",
                options=[Flag("-q,--quiet")],
                subcommands=[
                    Subcommand("status", kind=READ_ONLY, options=[Flag("--recursive --cached")], operands=[named_path]),
                    Subcommand(
                        "add",
                        options=[Flag("-f,--force"), Value("-b,--branch --name --depth")],
                        operands=[_remote, WRITE],
                    ),
                    Subcommand(
                        "update init deinit sync",
                        options=[Flag("--init --recursive --remote -f,--force"), Value("--depth")],
                        operands=[named_path],
                    ),
                    Subcommand(
                        "foreach", runs_any_code=True, options=[Flag("--recursive -q,--quiet")], operands=[SHELL_WORDS]
                    ),
                ],
            ),
            Subcommand(
                "add,stage",
                action=Action.STAGE,
                check=git_review.check_staging,
                options=[
                    Flag("-A,--all -u,--update -f,--force -p,--patch -n,--dry-run -N,--intent-to-add -v,--verbose"),
                    Value("--chmod"),
                    Value("--pathspec-from-file", READ, action=Action.OTHER),
                ],
                operands=[named_path],
            ),
            Subcommand(
                "commit",
                action=Action.COMMIT,
                lifts_hazard=git_review.amends_own_commit,
                options=[
                    *_MESSAGE,
                    Flag("""-a,--all --no-edit -e,--edit -n,--no-verify --allow-empty --allow-empty-message
                        -s,--signoff --no-gpg-sign -q,--quiet -v,--verbose -o,--only -i,--include --dry-run
                        --reset-author"""),
                    Value("""--author --date --fixup --squash -C,--reuse-message -c,--reedit-message --trailer
                        --cleanup"""),
                    OptionalValue("-S,--gpg-sign -u,--untracked-files"),
                    Value("-t,--template --pathspec-from-file", READ),
                    Flag("--amend", hazard=Hazard.REWRITES_HISTORY),
                ],
                operands=[named_path],
            ),
            Subcommand(
                "checkout",
                action=Action.BRANCH,
                refine=git_review.checkout,
                lifts_hazard=git_review.loses_nothing,
                options=[
                    Flag("-q,--quiet --no-track --detach --ours --theirs -p,--patch -m,--merge"),
                    Flag("-f,--force", hazard=Hazard.DISCARDS_WORK),
                    Value("-b --orphan"),
                    Value("-B", action=Action.OTHER),
                    OptionalValue("-t,--track"),
                    Value("--pathspec-from-file", READ, action=Action.OTHER),
                ],
                operands=[changed_path],
                destroys=git_losses.checkout,
            ),
            Subcommand(
                "switch",
                action=Action.BRANCH,
                lifts_hazard=git_review.loses_nothing,
                options=[
                    Flag("-f,--force,--discard-changes", hazard=Hazard.DISCARDS_WORK),
                    Flag("-d,--detach --no-track -q,--quiet -m,--merge"),
                    Value("-c,--create --orphan"),
                    Value("-C,--force-create", action=Action.OTHER),
                    OptionalValue("-t,--track"),
                ],
                operands=[TEXT],
                destroys=git_losses.switch,
            ),
            Subcommand(
                "restore",
                action=Action.EDIT,
                refine=git_review.restore,
                lifts_hazard=git_review.loses_nothing,
                options=[
                    Flag("-S,--staged -W,--worktree -p,--patch --ours --theirs -q,--quiet"),
                    Value("-s,--source"),
                    Value("--pathspec-from-file", READ, action=Action.OTHER),
                ],
                operands=[changed_path],
                destroys=git_losses.restore,
            ),
            Subcommand(
                "reset",
                action=Action.MERGE,
                refine=git_review.reset,
                lifts_hazard=git_review.loses_nothing,
                options=[
                    Flag("--soft --mixed -q,--quiet -p,--patch"),
                    Flag("--merge --keep", action=Action.OTHER),
                    Flag("--hard", hazard=Hazard.DISCARDS_WORK),
                ],
                operands=[named_path],
                destroys=git_losses.reset,
            ),
            Subcommand(
                "rm",
                action=Action.DELETE,
                options=[
                    Flag("-r -n,--dry-run -q,--quiet --ignore-unmatch"),
                    Flag("-f,--force", action=Action.OTHER),
                    Flag("--cached", action=Action.STAGE),
                ],
                operands=[removed_path],
                destroys=git_losses.remove,
            ),
            Subcommand(
                "mv",
                action=Action.EDIT,
                handler=move,
                options=[Flag("-k -n,--dry-run -v,--verbose"), Flag("-f,--force", action=Action.OTHER)],
                examples=[Denied("git mv notes.txt b", by="Edit(notes.txt)")],
            ),
            Subcommand(
                "clean",
                action=Action.DELETE,
                hazard=Hazard.DISCARDS_WORK,
                lifts_hazard=git_review.loses_nothing,
                options=[
                    Flag("-f,--force -d -x -X -q,--quiet -i,--interactive"),
                    Flag("-n,--dry-run", action=Action.INSPECT),
                    Value("-e,--exclude"),
                ],
                operands=[changed_path],
                destroys=git_losses.clean,
            ),
            Subcommand(
                "merge",
                action=Action.MERGE,
                options=[
                    *_STRATEGY,
                    *_SEQUENCE,
                    *_MESSAGE,
                    Flag("--ff --no-ff --ff-only --squash --no-edit --no-commit"),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "rebase",
                action=Action.MERGE,
                options=[
                    *_STRATEGY,
                    *_SEQUENCE,
                    Flag("-i,--interactive --root", action=Action.OTHER),
                    Flag("--autosquash --autostash -f,--force-rebase --update-refs"),
                    Value("--onto", action=Action.OTHER),
                    OptionalValue("-r,--rebase-merges"),
                    Value("-x,--exec", SHELL_TEXT),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "cherry-pick revert",
                action=Action.MERGE,
                options=[*_SEQUENCE, Flag("-n,--no-commit --no-edit -x"), Value("-m,--mainline -X --strategy")],
                operands=[TEXT],
            ),
            Subcommand(
                "push",
                action=Action.PUSH,
                refine=git_review.push,
                check=git_review.check_remote,
                handler=_push,
                options=[
                    Flag(
                        """-u,--set-upstream -n,--dry-run --no-verify --atomic -q,--quiet -v,--verbose
                        --porcelain --progress"""
                    ),
                    Flag("-f,--force --mirror", hazard=Hazard.FORCE_PUSHES),
                    Flag("-d,--delete --prune", hazard=Hazard.DELETES_ON_REMOTE),
                    Flag("--force-if-includes --all,--branches --tags --follow-tags", action=Action.OTHER),
                    Value("--recurse-submodules -o,--push-option", action=Action.OTHER),
                    OptionalValue("--force-with-lease --signed"),
                    Value("--repo", _remote, action=Action.OTHER),
                    Value("--receive-pack,--exec", SHELL_TEXT),
                ],
                operands=[_remote, TEXT],
                examples=[
                    Denied("/usr/lib/git-core/git-push origin", by="Bash(git push *)"),
                    Denied("git push origin +HEAD:main", by="Bash(git push --force *)"),
                    Denied("git push origin HEAD:refs/heads/main", by="Bash(git push origin main)"),
                ],
            ),
            Subcommand(
                "fetch",
                action=Action.FETCH,
                check=git_review.check_remote,
                options=[
                    *_REMOTE,
                    Flag("--all -t,--tags -p,--prune --unshallow --dry-run"),
                    Flag("-P,--prune-tags -f,--force", action=Action.OTHER),
                    Value("--deepen"),
                    OptionalValue("--recurse-submodules"),
                ],
                operands=[_remote, TEXT],
                examples=[
                    Denied("git -c core.sshCommand='rm a' fetch", by="Bash(rm *)"),
                    Denied("git fetch 'ext::rm a'", by="Bash(rm *)"),
                    Denied("GIT_SSH_COMMAND='rm a' git fetch", by="Bash(rm *)"),
                ],
            ),
            Subcommand(
                "pull",
                action=Action.MERGE,
                check=git_review.check_remote,
                options=[
                    *_REMOTE,
                    *_STRATEGY,
                    Flag("""--no-rebase --ff --no-ff --ff-only --no-edit --autostash --all -t,--tags -p,--prune"""),
                    Flag("-f,--force", action=Action.OTHER),
                    OptionalValue("-r,--rebase"),
                ],
                operands=[_remote, TEXT],
            ),
            Subcommand(
                "ls-remote",
                action=Action.FETCH,
                check=git_review.check_remote,
                options=[*_REMOTE, Flag("-h,--heads -t,--tags --refs --symref --exit-code"), Value("--sort")],
                operands=[_remote, TEXT],
            ),
            Subcommand(
                "clone",
                options=[
                    *_REMOTE,
                    Flag("--single-branch --bare --mirror -n,--no-checkout --sparse"),
                    Value("-b,--branch -o,--origin"),
                    OptionalValue("--recursive,--recurse-submodules"),
                    Value("-u", SHELL_TEXT),
                    Value("-c,--config", _setting),
                    Value("--template", READ, action=Action.OTHER),
                    Value("--reference", MAYBE_FILE),
                    Value("--separate-git-dir", WRITE),
                ],
                operands=[_remote, WRITE],
                examples=[Denied("git clone -u 'rm a' a b", by="Bash(rm *)")],
            ),
            Subcommand(
                "init",
                action=Action.BRANCH,
                options=[
                    Flag("--bare -q,--quiet"),
                    Value("-b,--initial-branch"),
                    Value("--template", READ, action=Action.OTHER),
                    Value("--separate-git-dir", WRITE),
                ],
                operands=[WRITE],
            ),
            Subcommand(
                "apply",
                kind=READ_ONLY,
                only_reads_with="--check --stat --numstat --summary",
                overwrites=overwrites.by_patch,
                options=[
                    Flag("--check --stat --numstat --summary --cached --index -R,--reverse -v,--verbose -z --recount"),
                    Value("-p"),
                    Flag("--apply -3,--3way --reject --unsafe-paths", unsafe=True),
                    Value("--build-fake-ancestor", WRITE, unsafe=True),
                ],
                operands=[READ],
                examples=[
                    NeedsNoRule("git apply --check change.diff"),
                    Asks("git apply change.diff"),
                    Asks("git apply --stat --apply change.diff"),
                    Asks("git apply --check --no-check change.diff"),
                ],
            ),
            Subcommand(
                "am",
                options=[
                    *_SEQUENCE,
                    Flag("--check --stat --cached --index -3,--3way -R,--reverse -v,--verbose"),
                    Value("-p"),
                ],
                operands=[READ],
            ),
            Subcommand(
                "archive",
                output_holds="the repository",
                options=[
                    Value("--format --prefix"),
                    Value("-o,--output", WRITE),
                    Value("--remote", _remote),
                    Value("--exec", SHELL_TEXT),
                    Value("--add-file", READ),
                ],
                operands=[shown_path],
            ),
            Subcommand(
                "format-patch",
                action=Action.EDIT,
                options=[*_COMMITS, Flag("--stdout"), Value("-o,--output-directory", WRITE)],
                operands=[shown_path],
            ),
            Subcommand(
                "hash-object",
                kind=READ_ONLY,
                options=[Flag("--stdin --no-filters"), Value("-t"), Flag("-w", unsafe=True)],
                operands=[READ],
                examples=[NeedsNoRule("git hash-object notes.txt"), Asks("git hash-object -w notes.txt")],
            ),
            Subcommand(
                "update-ref",
                options=[Flag("--stdin --no-deref"), Flag("-d", hazard=Hazard.REWRITES_HISTORY), Value("-m")],
                operands=[TEXT],
            ),
            Subcommand(
                "update-index",
                options=[Flag("--assume-unchanged --skip-worktree --add --remove --refresh"), Value("--chmod")],
                operands=[named_path],
            ),
            Subcommand(
                "gc prune repack fsck",
                refine=git_review.pruning,
                options=[Flag("--aggressive --auto -a -d -n -q"), Value("--expire"), OptionalValue("--prune")],
                operands=[TEXT],
            ),
            Subcommand(
                "difftool mergetool",
                options=[Flag("-y,--no-prompt"), Value("-t,--tool"), Value("-x,--extcmd", SHELL_TEXT)],
                operands=[shown_path],
            ),
            Subcommand(
                "filter-branch",
                hazard=Hazard.REWRITES_HISTORY,
                options=[
                    Flag("-f,--force --prune-empty"),
                    Value("--subdirectory-filter"),
                    Value(
                        """--tree-filter,--index-filter,--env-filter,--msg-filter,--commit-filter
                        --setup,--parent-filter,--tag-name-filter""",
                        SHELL_TEXT,
                    ),
                ],
                operands=[TEXT],
            ),
        ],
    ),
    Program(
        "bfg",
        help=Help.NEVER,
        hazard=Hazard.REWRITES_HISTORY,
        examples=[Blocked("bfg --delete-files a", Hazard.REWRITES_HISTORY)],
    ),
    Program(
        "hg svn jj",
        help=Help.NEVER,
        verbs=[Verbs("purge strip revert abandon", hazard=Hazard.DISCARDS_WORK)],
        examples=[Blocked("hg purge", Hazard.DISCARDS_WORK)],
    ),
]
