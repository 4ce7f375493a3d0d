"""What the examples beside the entries cannot state. The commands are only judged."""

import pytest
from verdicts import lines


def pairs(text):
    return [tuple(half.strip() for half in line.split(" <- ")) for line in lines(text)]


@pytest.mark.parametrize(
    ("hosts", "command"),
    pairs("""
        p.example https://a.example <- curl -x p.example -o out https://a.example
        j.example me@a.example <- ssh -J j.example -p 22 me@a.example ls
        git@a.example:x <- git push git@a.example:x main
        https://i.example <- pip install --index-url https://i.example x
        d.example <- psql -h d.example -U me app
        n.example a.example <- dig +short @n.example a.example
    """),
)
def test_hosts_are_reported(shared_project, hosts, command):
    assert shared_project.gate().check("Bash", {"command": command}).parts[0].hosts == hosts.split()


@pytest.mark.parametrize(
    "command",
    [
        "mkdir -p ../gone/../app/x",
        "touch a -d ../x",
        "sed -i p w/tmp/x notes.txt",
        "sed -i rc p .bash",
        "sed -i rc -e p .bash",
        "sed -i p 'r ../other/data.txt' notes.txt",
        "sed -i '' 'w ../x' -e p notes.txt",
        "cp notes.txt --no-preserve ../other",
    ],
)
def test_accept_edits_sees_every_path_that_gnu_or_bsd_would_write(shared_project, command):
    assert shared_project.verdict(command, "acceptEdits") == "ask"


@pytest.mark.parametrize(
    "command",
    [
        "sed -i '' -e s/a/b/ notes.txt",
        "sed -i .bak -e 1d -e 2d notes.txt",
        "sed -i s/a/b/ README.md notes.txt",
        "cp -c notes.txt copy",
        "cp notes.txt -t docs",
    ],
)
def test_accept_edits_takes_the_usual_spellings_of_both_systems(shared_project, command):
    assert shared_project.verdict(command, "acceptEdits") == "allow"


@pytest.mark.parametrize(
    "command", ["mv" + " a" * 2000, "tar cf a" + " -C a b" * 500, "rg x" + " -ga b" * 2000], ids=len
)
def test_arguments_that_multiply_each_other_still_get_an_answer(shared_project, command):
    assert shared_project.gate(deny=["Read(.env)"]).check("Bash", {"command": command}).verdict == "ask"


@pytest.mark.parametrize("option", ["-MMD", "-nostdlib", "-include x.h", "-coverage", "-Wall"])
def test_a_compilers_option_is_no_cluster_that_hides_its_output(shared_project, option):
    command = f"gcc {option} -o build/out.o a.c"
    assert shared_project.verdict(command, allow=["Bash(gcc *)"], deny=["Edit(build/**)"]) == "deny"


def test_a_denied_file_that_is_attached_to_an_option_of_an_unknown_program_asks(shared_project):
    assert shared_project.verdict("mytool -f.env", "bypassPermissions", deny=["Read(.env)"]) == "ask"


@pytest.mark.parametrize("command", ["echo 'os.exit()' | lua --help", "lua --help < notes.txt", "lua --help <<< x"])
def test_help_is_not_read_only_when_the_program_is_fed(shared_project, command):
    assert shared_project.verdict("lua --help") == "allow"
    assert shared_project.verdict(command) == "ask"


@pytest.mark.parametrize("limits", ['-maxdepth 1 -maxdepth "$(nproc)"', '-mindepth 9 -mindepth "$(nproc)"'])
def test_an_unknown_depth_replaces_the_one_before_it(project, limits):
    project.write("docs/a/b/.env", "x")
    assert project.verdict("find docs -maxdepth 1 -type f -exec cat {} +", deny=["Read(.env)"]) == "allow"
    assert project.verdict(f"find docs {limits} -type f -exec cat {{}} +", deny=["Read(.env)"]) == "deny"


@pytest.mark.parametrize(
    "hidden", ["mergePullRequest(,input", "mergePullRequest,(input", "mergePullRequest #resolveReviewThread\n(input"]
)
def test_a_comma_or_a_comment_hides_no_graphql_mutation(shared_project, hidden):
    start = "gh api graphql -f query='mutation{resolveReviewThread(input:{threadId:1}){a} "
    assert shared_project.verdict(start + "}'", "auto") == "allow"
    assert shared_project.verdict(start + hidden + ":{a:1}){a}}'", "auto") == "ask"


def test_pushing_a_tag_asks_however_many_refs_are_packed_before_it(project):
    refs = [*(f"refs/remotes/origin/b{number:05}" for number in range(20_000)), "refs/tags/final"]
    project.write(".git/packed-refs", "".join(f"{'1' * 40} {ref}\n" for ref in refs))
    assert project.verdict("git push origin topic", "auto") == "allow"
    assert project.verdict("git push origin final", "auto") == "ask"
