"""Values that are known only when the line runs: they may be empty, split, or not what they seem."""

import pytest
from verdicts import lines

# Each could read a file outside, print the environment, write a file or run a command.
UNSAFE = r"""
    cat key-link$(date +%9T)
    sed -n "$(date -d wed +%a)p" README.md
    cat key-link$(LC_ALL=ja_JP date +%b)
    cat $(echo x | grep -cl --label=key-link x)
    cat $(git rev-parse -q key-link)
    jq -n --arg $(git rev-parse HEAD^!) env
    awk -F $(seq 1) 'BEGIN{system("make")}'
    set -- $(seq 4) key-link; cat $5
    cat $(pwd <missing)/etc/passwd
    cat key-link$(nproc <missing)
    sh -c 'cat key-link$RANDOM'
    sh -c 'UID=key-link; cat $UID'
    cat key-link${PIPESTATUS[5]}
    true | true; jq -n --arg "${PIPESTATUS[@]}" env
    _=README.md; echo key-link; cat $_
    FUNCNAME=x; cat key-link$FUNCNAME
    x=key-link; cat <<< $((x=1)); cat $x
    y=1; x=key-link; echo ${y:-$((x=1))}; cat $x
    x=key-link; ((x=08)); cat $x
    x=key-link; ((x=1;;)); cat $x
    x=key-link; [[ 1 || x=1 -eq 1 ]]; cat $x
    y=; ((x=1, y)); cat key-link$y
    grep -R $((-1)) x
    set -- . key-link; grep -- "${1+$@}"
    x=(README.md key-link); for x in README.md; do cat "${x[@]}"; done
    bash -c 'cat "$1"' $(cat notes.txt) README.md
    [ "-$(cat notes.txt)" 'a[$(make)]' ]
    builtin declare -- a=$(cat notes.txt); ls
    strings -n "$(cat notes.txt)" README.md
    git stash list -- --output=made
    git log --format="$(cat notes.txt)"
    git diff --no-index other-link/$(nproc) README.md
    find src | grep -e . <(echo key-link) | xargs cat
    find src -name >(echo key-link) | xargs cat
    find . -name key-link -o -name notes.txt | sort -r | xargs grep -v
    find . -name key-link -o -name README.md | sort | xargs grep -v
    shift "$TOKEN"
    [ "$TOKEN" -eq 1 ]
    [ "x$TOKEN" y ]
    y=${x:?$TOKEN}
    bash -c 'echo $0' "$TOKEN"
    x=$TOKEN; unset -f x; echo $x
    x=$TOKEN; read -t 0 x; echo $x
    x=$TOKEN; printf -v x; echo $x
    printf -v y -v 'a[$(make)]' x
    x='key-link*'; cat "${x%'*'}"
    cd src; cd ..; cd ""; cd -; cat key-link
    chdir docs; cat ../other/data.txt
    help=1; x=key-link; false && x=a || exit --help; cat $x
    sh -c 'echo &>/dev/null make'
    sh -c '[[ a > made ]]'
    sh -c '(( 1 > 2 ))'
    sh -c "echo a\$'a\\'; make #'"
    sh -c 'x=key-link; x+=a; cat $x'
    sh -c 'pushd docs; cat key-link'
    sh -c "awk -F {a,b} 'BEGIN{system(\"make\")}'"
"""

SAFE = r"""
    cat "log-$(date +%Y-%m-%dT%H:%M:%S.%3N).txt"
    head -n $(grep -ci x < notes.txt | wc -l) README.md
    n=$(cat notes.txt | grep -cE -e x); head -n "$n" README.md
    git show $(git rev-parse -q --verify HEAD):README.md
    for i in $(seq 1 5); do head -n $i notes.txt; done
    printf '=%.0s' $(seq 1 40)
    echo $RANDOM; [ ${PIPESTATUS[0]} -eq 0 ]
    [ -n "$TOKEN" ] && [ ! -f "$CONFIG" ]
    [ -n "$HOST" ] && [ "$CI" = true ]
    find src -name '*.py' | grep -v -e util | xargs grep -n x
    git stash list --oneline
    sh -c "grep 'x$' notes.txt | awk '{print \$1,\$2}'; echo \$(((1+2)*3))"
    bash -c '[[ -f notes.txt ]] && cat {README.md,notes.txt} &>/dev/null'
    find src -maxdepth $((1 + 1)) -name '*.py' -exec cat {} +
"""

DENIED = r"""
    git show "$REVISION:.env"
    git -C "$(cat notes.txt)" show HEAD:.env
    rm .gitignore; rg x
    echo '!.env' > .ignore; rg x
    rg --hidden x 3<<<x
    read x y <<< "a .env"; cat $y
    mapfile -t a <<< .env; cat "${a[@]}"
    f() { local a=(a .env); cat "${a[@]}"; }; f
    printf a,.env | xargs -d, cat
    printf '%s\0' a .env | xargs -0 cat
    sh -c 'echo &>/dev/null cat .env'
    sh -c '((cat .env))'
    sed "s/a/$X/;r .env" notes.txt
    find . -maxdepth $((1)) -type f -exec cat {} +
    ln -s src l; find l/ -type f -exec cat {} +
    find src -name none | xargs grep -r x
    sh -c 'cat $0' .env
    f() { cat "$@"; }; f $OPTIONS .env
    set -- a b .env; shift 2; cat $1
    set -- a .env; cat "${@:2}"
    a=(a .env); cat "${a[-1]}"
    diff -rN -x "[!$(cat notes.txt)]env" src docs
"""


@pytest.mark.parametrize("command", lines(UNSAFE))
def test_a_value_that_could_do_harm_asks(shared_project, command):
    assert shared_project.verdict(command) == "ask"


@pytest.mark.parametrize("command", lines(SAFE))
def test_a_value_that_could_not_needs_no_rule(shared_project, command):
    assert shared_project.verdict(command) == "allow"


@pytest.mark.parametrize("command", lines(DENIED))
def test_a_read_rule_reaches_a_file_that_the_line_shows(shared_project, command):
    assert shared_project.verdict(command, allow=["Bash"], deny=["Read(.env)"]) == "deny"


@pytest.mark.parametrize("name", ["README.md", "notes.txt", "package.json"])
@pytest.mark.parametrize("action", ["sh -c 'rm \"$1\"' _ {}", "sh -c 'rm {}'", "cp src/app.py {}"])
def test_a_path_rule_meets_each_name_that_find_hands_on(shared_project, action, name):
    command = f"find README.md notes.txt package.json -exec {action} ';'"
    assert shared_project.verdict(command, allow=["Bash"], deny=[f"Edit({name})"]) != "allow"


@pytest.mark.parametrize(
    "command",
    [
        "cd packages/api; mv ../api ../../moved; touch ../../made",
        "touch docs/$((1))' key-link'; find docs -name '1*' | xargs cat",
    ],
)
def test_an_edit_counts_for_the_commands_after_it(shared_project, command):
    assert shared_project.verdict(command, "acceptEdits") == "ask"


def test_a_source_is_the_destination_if_the_last_word_vanishes(shared_project):
    assert shared_project.verdict("cp README.md src/app.py $MORE", allow=["Bash"], deny=["Edit(src/app.py)"]) == "ask"


def test_a_prefix_rule_does_not_cover_a_find_whose_action_is_unknown(shared_project):
    assert shared_project.verdict('find src -type f "$(cat notes.txt)"', allow=["Bash(find *)"]) == "ask"
    assert shared_project.verdict('find src -name "$PATTERN"', allow=["Bash(find *)"]) == "allow"
