"""git."""

_DIFF = """-p,-u,--patch -s,--no-patch --stat? --numstat --shortstat --compact-summary --dirstat? --summary --raw
    --name-only --name-status --patch-with-stat -U,--unified? -z --color? --no-color --color-words? --color-moved?
    --word-diff? --word-diff-regex= --check --binary --full-index --abbrev? --no-abbrev -M,--find-renames?
    -C,--find-copies? --find-copies-harder --no-renames -B? -D,--irreversible-delete --diff-filter= -S= -G=
    --pickaxe-all --pickaxe-regex -R --relative? -a,--text -w,--ignore-all-space -b,--ignore-space-change
    --ignore-space-at-eol --ignore-blank-lines --ignore-cr-at-eol -I,--ignore-matching-lines= --inter-hunk-context=
    -W,--function-context --exit-code --quiet --no-ext-diff --no-textconv --no-prefix --src-prefix= --dst-prefix=
    --minimal --patience --histogram --diff-algorithm= --submodule? --ignore-submodules? --stat-width= --stat-count=
    --stat-name-width= --output=write! --ext-diff! --textconv! -O=read!"""
_COMMITS = """--max-count= -NUM --skip= --since,--after= --until,--before= --author= --committer= --grep= --all-match
    --invert-grep -i,--regexp-ignore-case -E,--extended-regexp -F,--fixed-strings -P,--perl-regexp --merges --no-merges
    --min-parents? --max-parents? --first-parent --not --all --branches? --tags? --remotes? --exclude= --glob= --reflog
    --left-right --left-only --right-only --cherry --cherry-pick --cherry-mark --boundary --full-history
    --ancestry-path? --simplify-by-decoration --simplify-merges --date-order --author-date-order --topo-order --reverse
    --no-walk? --format,--pretty?git.layout --date= --output=write!"""
_LOG = f"""{_COMMITS} -n,--max-count= -g,--walk-reflogs --oneline --abbrev-commit --no-abbrev-commit --relative-date
    --parents --children --graph --decorate? --no-decorate --source --follow --count --notes? --no-notes -m -c --cc -r
    -t --root --merge --objects --use-mailmap --diff-merges=! --show-signature!"""
_REFS = """--contains,--no-contains?:lists --merged,--no-merged?:lists --points-at=:lists --sort=git.layout
    --format=git.layout -l,--list:lists --color? --no-color --column? --no-column -i,--ignore-case"""
_MESSAGE = "-m,--message= -F,--file=read"
_STASH = "-m,--message= -u,--include-untracked -a,--all -k,--keep-index -q,--quiet -p,--patch -S,--staged"
_REMOTE = "-q,--quiet -v,--verbose --upload-pack=shell --depth= --shallow-since= --filter= -j,--jobs= --no-tags"
_STRATEGY = "-s,--strategy= -X,--strategy-option= -S,--gpg-sign? --no-gpg-sign --no-verify -q,--quiet"
_SEQUENCE = "--continue --abort --skip --quit"

TABLE = {
    "git": """sub version @git.git | -C=dir --no-pager,-P --no-optional-locks --literal-pathspecs --no-replace-objects
        -v,--version:version -c=git.setting --config-env=! --git-dir=arg! --work-tree=dir! --namespace=! --exec-path?!
        --attr-source=! --super-prefix=! -p,--paginate! --bare! --glob-pathspecs! --noglob-pathspecs!
        --icase-pathspecs!""",
    "git version": "reads",
    "git status": """reads | -s,--short -b,--branch --porcelain? --long -v,--verbose -u,--untracked-files? --ignored? -z
        --show-stash --ahead-behind --no-ahead-behind --renames --no-renames --ignore-submodules? | git.named*""",
    "git diff": f"reads | {_DIFF} --cached,--staged --merge-base --no-index -r --ours --theirs --base | git.shown*",
    "git log,show,whatchanged": f"reads | {_DIFF} {_LOG} -L=git.lines | git.shown*",
    "git diff-tree,diff-index,diff-files": f"reads | {_DIFF} {_LOG} --no-commit-id --cached | git.shown*",
    "git range-diff": f"reads | {_DIFF} --creation-factor= --left-only --right-only | git.shown*",
    "git rev-list": f"reads | {_LOG} --quiet --timestamp | git.named*",
    "git shortlog": f"reads | {_COMMITS} -s,--summary -n,--numbered -e,--email -c,--committer | git.named*",
    "git blame,annotate": """reads | -L= -[wlstefnpbc] -M? -C? --porcelain --line-porcelain --date= --since= --abbrev?
        --show-email --first-parent --ignore-rev= --contents=read -S=read --ignore-revs-file=read --output=write!
        | git.shown*""",
    "git grep": """reads @git.grep | -e=:given -f=read:given -n,--line-number -i,--ignore-case -w,--word-regexp
        -v,--invert-match -l,--files-with-matches,--name-only -L,--files-without-match -c,--count -E,--extended-regexp
        -F,--fixed-strings -P,--perl-regexp -o,--only-matching -q,--quiet -[hHIzapW] -A,--after-context= -m,--max-count=
        -B,--before-context= -C,--context= -NUM --cached --untracked --no-index --heading --break --color? --no-color
        --column --and --or --not --all-match --max-depth= --full-name -O,--open-files-in-pager?shell! --textconv!
        --recurse-submodules!""",
    "git rev-parse": """reads | --short? --verify -q,--quiet --abbrev-ref? --symbolic --symbolic-full-name --git-dir
        --show-toplevel --git-common-dir --absolute-git-dir --show-prefix --show-cdup --git-path= --path-format? --all
        --is-inside-work-tree --is-inside-git-dir --is-bare-repository --is-shallow-repository --show-object-format?
        --show-superproject-working-tree | text*""",
    "git merge-base": "reads | -a,--all --is-ancestor --fork-point --octopus --independent | text*",
    "git describe": """reads | --tags --all --always --long --abbrev? --dirty? --exact-match --contains --match=
        --exclude= --first-parent | text*""",
    "git name-rev": "reads | --name-only --tags --all --always | text*",
    "git cherry,count-objects": "reads | -v,--verbose -H | text*",
    "git check-ref-format": "reads | --branch --normalize --allow-onelevel | text*",
    "git ls-files": """reads | -c,--cached -d,--deleted -m,--modified -o,--others -i,--ignored -s,--stage -u,--unmerged
        -[ztv] --exclude-standard -x,--exclude= -X,--exclude-from=read --directory --no-empty-directory --error-unmatch
        --full-name --eol --deduplicate | git.named*""",
    "git ls-tree": "reads | -[rtdlz] --long --name-only --full-tree --full-name --abbrev? --format= | git.named*",
    "git cat-file": "reads | -[ptse] --batch-check? --textconv! --filters! | git.shown*",
    "git check-ignore": "reads | -v,--verbose -q,--quiet -n,--non-matching --no-index -z | text*",
    "git check-attr": "reads | -a,--all --cached | text*",
    "git show-ref": "reads | --heads --branches --tags --verify -q,--quiet -s,--hash? -d --head --abbrev? | text*",
    "git show-branch": "reads | -a,--all -r,--remotes --current --list --more? --merge-base | text*",
    "git for-each-ref": f"reads | {_REFS} --count= | text*",
    "git symbolic-ref": "reads | --short -q,--quiet -d,--delete! | text text!",
    "git branch": f"""reads @git.branch | {_REFS} -a,--all -r,--remotes -v,--verbose --show-current --abbrev?
        --no-abbrev -d,--delete! -D! -f,--force! -m,--move! -M! -c,--copy! -C! -u,--set-upstream-to=! -t,--track?! |
        text*!""",
    "git tag": f"""reads | {_REFS} -n? -a,--annotate! -d,--delete! -f,--force! -s,--sign! -m,--message=! -F,--file=read!
        -u,--local-user=! -v,--verify! | text*!""",
    "git reflog": f"reads sub | {_LOG}",
    "git reflog show,list,exists,HEAD": f"reads | {_LOG} | text*",
    "git reflog expire,delete,drop": "| --all --expire= --expire-unreachable= | text*",
    "git remote": "reads sub | -v,--verbose",
    "git remote get-url": "reads | --push --all | text",
    "git remote add,set-url": "| --push --add --delete -f -[tm]= | text git.remote*",
    "git remote remove/rm,rename,show,prune,update,set-head,set-branches": "| -[nadp] | text*",
    "git config": """reads stop @git.config | --get,--get-all,--get-regexp:lists --global --local --system --worktree
        --show-origin --show-scope --name-only --bool --int --type= --default= -z,--null -f,--file=read! -l,--list
        --add! --unset! --unset-all! --replace-all! --remove-section! --rename-section! -e,--edit!""",
    "git stash": f"sub | {_STASH} | git.changed*",
    "git stash list": f"reads @git.stash | {_DIFF} {_LOG} | text*",
    "git stash show": f"reads @git.stash | {_DIFF} --include-untracked | text*",
    "git stash push": f"| {_STASH} | git.changed*",
    "git stash save,create,store": f"| {_STASH} | text*",
    "git stash pop,apply,drop,clear,branch": "| --index -q,--quiet | text*",
    "git worktree,bisect,notes,lfs,subtree,sparse-checkout,maintenance,bundle,credential": "sub",
    "git worktree list": "reads | --porcelain -v,--verbose -z",
    "git worktree add": "| -[bB]= -f,--force -d,--detach --track --no-checkout -q,--quiet --reason= | write text",
    "git worktree remove,move,prune,lock,unlock,repair": "| -f,--force -[nv] | text*",
    "git submodule": "sub | -q,--quiet",
    "git submodule status": "reads | --recursive --cached | git.named*",
    "git submodule add": "| -b,--branch= --name= --depth= -f,--force | git.remote write",
    "git submodule update,init,deinit,sync": "| --init --recursive --remote -f,--force --depth= | git.named*",
    "git submodule foreach": "code | --recursive -q,--quiet | script",
    "git bisect run": "code | | command",
    "git bundle create": "| --all -q,--quiet | write text*",
    "git add/stage": """| -A,--all -u,--update -f,--force -p,--patch -n,--dry-run -N,--intent-to-add -v,--verbose
        --chmod= --pathspec-from-file=read | git.named*""",
    "git commit": f"""| {_MESSAGE} -a,--all --amend --no-edit -e,--edit -n,--no-verify --allow-empty
        --allow-empty-message -s,--signoff -S,--gpg-sign? --no-gpg-sign -q,--quiet -v,--verbose --author= --date=
        --fixup= --squash= -C,--reuse-message= -c,--reedit-message= -t,--template=read --trailer= -o,--only -i,--include
        --dry-run --cleanup= --reset-author -u,--untracked-files? --pathspec-from-file=read | git.named*""",
    "git checkout": """| -[bB]= -f,--force -q,--quiet -t,--track? --no-track --detach --orphan= --ours --theirs
        -p,--patch -m,--merge --pathspec-from-file=read | git.changed*""",
    "git switch": """| -c,--create= -C,--force-create= -f,--force,--discard-changes -d,--detach -t,--track? --no-track
        -q,--quiet -m,--merge --orphan= | text*""",
    "git restore": """| -s,--source= -S,--staged -W,--worktree -p,--patch --ours --theirs -q,--quiet
        --pathspec-from-file=read | git.changed*""",
    "git reset": "| --soft --mixed --hard --merge --keep -q,--quiet -p,--patch | git.named*",
    "git rm": "| -r -f,--force --cached -n,--dry-run -q,--quiet --ignore-unmatch | git.removed*",
    "git mv": "@files.move | -f,--force -k -n,--dry-run -v,--verbose",
    "git clean": "| -f,--force -[dxX] -n,--dry-run -q,--quiet -i,--interactive -e,--exclude= | git.changed*",
    "git merge": f"| {_MESSAGE} {_STRATEGY} {_SEQUENCE} --ff --no-ff --ff-only --squash --no-edit --no-commit | text*",
    "git rebase": f"""| {_STRATEGY} {_SEQUENCE} -x,--exec=shell --onto= -i,--interactive --autosquash --autostash --root
        -f,--force-rebase -r,--rebase-merges? --update-refs | text*""",
    "git cherry-pick,revert": f"| {_SEQUENCE} -n,--no-commit --no-edit -x -m,--mainline= -X= --strategy= | text*",
    "git push": """@git.push | -f,--force --force-with-lease? --force-if-includes -u,--set-upstream -d,--delete
        --all,--branches --mirror --prune --tags --follow-tags -n,--dry-run --no-verify --atomic -q,--quiet -v,--verbose
        --porcelain --progress --signed? --recurse-submodules= -o,--push-option= --repo=git.remote
        --receive-pack,--exec=shell | git.remote text*""",
    "git fetch": f"""| {_REMOTE} --all -t,--tags -p,--prune -P,--prune-tags -f,--force --unshallow --deepen= --dry-run
        --recurse-submodules? | git.remote text*""",
    "git pull": f"""| {_REMOTE} {_STRATEGY} -r,--rebase? --no-rebase --ff --no-ff --ff-only --no-edit --autostash --all
        -t,--tags -p,--prune -f,--force | git.remote text*""",
    "git ls-remote": f"| {_REMOTE} -h,--heads -t,--tags --refs --symref --exit-code --sort= | git.remote text*",
    "git clone": f"""| {_REMOTE} -u=shell -b,--branch= --single-branch --bare --mirror --recursive,--recurse-submodules?
        -n,--no-checkout --sparse -o,--origin= -c,--config=git.setting --template=read --reference=arg
        --separate-git-dir=write | git.remote write""",
    "git init": "| -b,--initial-branch= --bare -q,--quiet --template=read --separate-git-dir=write | write",
    "git apply,am": f"| {_SEQUENCE} --check --stat --cached --index -3,--3way -R,--reverse -p= -v,--verbose | read*",
    "git archive": """| -o,--output=write --format= --prefix= --remote=git.remote --exec=shell --add-file=read |
        git.shown*""",
    "git format-patch": f"| {_COMMITS} -o,--output-directory=write --stdout | git.shown*",
    "git hash-object": "| -w -t= --stdin | read*",
    "git update-ref": "| -d -m= --stdin --no-deref | text*",
    "git update-index": "| --assume-unchanged --skip-worktree --add --remove --refresh --chmod= | git.named*",
    "git gc,prune,repack,fsck": "| --prune? --aggressive --auto --expire= -[adnq] | text*",
    "git difftool,mergetool": "| -x,--extcmd=shell -t,--tool= -y,--no-prompt | git.shown*",
    "git filter-branch": """| --tree-filter,--index-filter,--env-filter,--msg-filter,--commit-filter=shell -f,--force
        --setup,--parent-filter,--tag-name-filter=shell --subdirectory-filter= --prune-empty | text*""",
}
