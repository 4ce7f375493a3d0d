"""The current branch's name and the name that mktemp makes are bounded, so they complete no denied command."""

from verdicts import judge, table

DENIED = ["Bash(git push --force *)", "Bash(rm -rf *)", "Bash(git push origin release)"]


@table("""
    allow  git push -u origin "$(git branch --show-current)"
    allow  git push origin $(git rev-parse --abbrev-ref HEAD)
    allow  b=$(git symbolic-ref --short HEAD) && git commit -m x && git push origin "$b"
    allow  git switch -c topic && git push -u origin "$(git branch --show-current)"
    deny   git checkout -b release && git push origin "$(git branch --show-current)"
    ask    git checkout other && git push origin "$(git branch --show-current)"
    ask    gh pr checkout 1 && git push origin "$(git branch --show-current)"
    ask    while true; do git push origin "$(git branch --show-current)"; git switch x; done
    ask    git push origin "$(git rev-parse --abbrev-ref other)"
    allow  f=$(mktemp); rm -f "$f"
    allow  f=$(mktemp src/new.XXXXXX); rm -f $f
    allow  f=$(mktemp -p /tmp x.XXX.json); rm -f "$f"
    deny   d=$(mktemp -d); rm -rf "$d"
    ask    f=$(mktemp no-folder/XXXX); rm -f "$f"
    ask    export TMPDIR=-rf; f=$(mktemp); rm -f "$f"
    ask    f=$(mktemp "$T"); rm -f "$f"
    """)
def test_bounded_values(shared_project, expected, command):
    judge(shared_project, expected, command, allow=["Bash"], deny=DENIED)


@table("""
    ask    d=$(mktemp -d); rm -rf "$d"/*
    ask    d=$(mktemp -d); rm -rf "${d}/"
    allow  d=$(mktemp -d); rm -rf "$d" "$d/build"
    """)
def test_a_removal_right_under_a_temporary_folder_is_critical(shared_project, expected, command):
    judge(shared_project, expected, command, "bypassPermissions")


def test_a_branch_named_like_a_forced_refspec_is_one(project):
    project.git("checkout", "-qb", "+main")
    judge(project, "deny", 'git push origin "$(git branch --show-current)"', allow=["Bash"], deny=DENIED)
