"""What path rules stop in a walk or a listing, what they leave alone, and the advice that they give."""

import cProfile
import pstats
import re

import pytest
from conftest import Project
from verdicts import judge, table


@table("""
    allow  du -sh *
    allow  ls -d */
    allow  stat s*
    deny   ls secrets
    deny   ls secrets/*
    deny   du -sh secrets *.md
    deny   f=secrets; ls $f *.md
    deny   wc -c */*
    deny   cd sec*
    """)
def test_a_name_that_a_glob_brings_in_is_not_a_read(shared_project, expected, command):
    judge(shared_project, expected, command, "bypassPermissions", deny=["Read(./secrets/**)"])


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("grep -r x .", "--exclude-dir='secrets' --exclude-dir='node_modules' --exclude='.env' --exclude='*.p12'"),
        ("grep -r x src docs", "--exclude='.env' --exclude='*.p12'"),
        ("rg -uu x", "--glob '!secrets' --glob '!node_modules' --glob '!.env' --glob '!*.p12'"),
    ],
)
def test_one_piece_of_advice_makes_a_search_pass(project, command, options):
    for number in range(5):
        project.write(f"node_modules/p{number}/test/k{number}.key", "x")
        project.write(f"docs/keys/k{number}.p12", "x")
    gate = project.gate(deny=["Read(.env)", "Read(secrets/**)", "Read(*.key)", "Read(*.p12)"])
    advised = re.fullmatch("Add (.*) to leave them out.", gate.check("Bash", {"command": command}).deciding.hint)[1]
    assert sorted(advised.split()) == sorted(options.split())
    assert gate.check("Bash", {"command": f"{command} {advised}"}).verdict == "allow"


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("crowded").resolve())
    for number in range(5001):
        (project.app / f"docs/{number}.txt").touch()
    (project.app / "docs/link").symlink_to(project.home / ".ssh/id_rsa")
    return project


@table("""
    allow  mv docs x
    deny   mv docs guarded
    deny   cp -r docs guarded
    deny   mv docs x && cat x/link
    """)
def test_a_folder_too_large_to_follow_name_by_name_still_meets_the_rules(crowded, expected, command):
    judge(crowded, expected, command, "bypassPermissions", deny=["Read(~/.ssh/**)", "Edit(guarded/*.md)"])


def test_the_work_for_many_moves_grows_only_with_their_number(shared_project):
    def calls_for(count):
        command = "\n".join(f"git mv src/a{number}.py docs/b{number}.py" for number in range(count))
        profile = cProfile.Profile()
        assert profile.runcall(shared_project.gate("auto").check, "Bash", {"command": command}).verdict == "allow"
        return pstats.Stats(profile).total_calls

    calls_for(1)  # This loads the modules.
    assert calls_for(400) < 4.5 * calls_for(100)


@table("""
    allow  test -f .env && echo there
    allow  [[ -s ./.env ]]
    deny   test -f secrets/a*
    deny   test -f .env && cat .env
    allow  cp .env.local.example .env.local
    deny   cp .env.local.example .env.local && cat .env.local
    deny   cp .env.example .env
    deny   cp README.md .env.local
    deny   cp -l .env.local.example .env.local
    deny   mv .env.local.example .env.local
    allow  docker compose --env-file .env up -d
    deny   docker compose --env-file .env config
    deny   docker compose --env-file .env run web env
    deny   docker compose --env-file .env-link up
    deny   docker compose --env-file secrets/a.txt up
    allow  ls *.md(N)
    allow  for f in *.none(N) *.md(N); do wc -l $f; done
    deny   cat .e*v(N)
    deny   grep -r x *.none(N)
    ask    ls *.md(e:true:)
    """)
def test_a_use_that_shows_nothing_of_a_denied_file_passes(project, expected, command):
    for name in (".env", ".env.example", ".env.local.example", "secrets/a.txt"):
        project.write(name, "x")
    (project.app / ".env-link").symlink_to("secrets/a.txt")
    deny = ["Read(.env)", "Read(.env.local)", "Read(secrets/**)"]
    judge(project, expected, command, "bypassPermissions", deny=deny)


def test_a_qualifier_that_zsh_may_take_for_a_letter_is_not_followed(project):
    project.write("TOKEN", "x")
    judge(project, "ask", "cat *OKE(N)", deny=["Read(TOKEN)"])
