"""What the reviewer makes of the state of a real repository, and of the code that the agent adds to it."""

import pytest


def verdict(gate, command):
    return gate.check("Bash", {"command": command}).verdict


def edit(gate, project, name, text):
    assert gate.authorize_sync("Write", {"file_path": str(project.app / name), "content": text}).allowed
    project.write(name, text)


@pytest.mark.parametrize("command", ["git restore {}", "git checkout -- {}", "git checkout HEAD {}"])
def test_a_restore_may_lose_the_agents_changes_but_not_the_users(busy_project, command):
    gate = busy_project.gate("auto")
    for name in ("src/util.py", "src/app.py"):  # The user has changed the second too.
        edit(gate, busy_project, name, "the agent's\n")
    names = ("README.md", "src/util.py", "src/app.py", "notes.txt", "src")
    assert [verdict(gate, command.format(name)) for name in names] == ["allow", "allow", "deny", "deny", "deny"]


def test_a_hard_reset_passes_only_if_it_loses_no_change_and_no_commit(busy_project):
    gate = busy_project.gate("auto")
    assert verdict(gate, "git reset --hard") == "deny"
    busy_project.git("commit", "-qam", "More")
    commands = ("git reset --hard", "git reset --hard HEAD~1", "git stash pop && git reset --hard")
    assert [verdict(gate, command) for command in commands] == ["allow", "deny", "deny"]


def test_a_branch_may_be_deleted_by_force_once_its_commits_are_elsewhere(busy_project):
    busy_project.git("branch", "old")
    busy_project.git("switch", "-qc", "new")
    busy_project.git("commit", "-qam", "More")
    busy_project.git("switch", "-q", "main")
    gate = busy_project.gate("auto")
    assert [verdict(gate, f"git branch -D {name}") for name in ("old", "new", "old new")] == ["allow", "deny", "deny"]


def test_a_force_with_lease_asks_on_the_current_topic_branch_only(busy_project):
    busy_project.git("switch", "-qc", "topic")
    gate = busy_project.gate("auto")
    assert [verdict(gate, f"git push --force-with-lease origin {name}") for name in ("topic", "main")] == [
        "ask",
        "deny",
    ]


def test_another_worktree_is_part_of_the_project(busy_project):
    busy_project.git("worktree", "add", "-q", "../wt")
    gate = busy_project.gate("auto")
    routine = ["cd ../wt && pytest && git commit -am x", "echo x > ../wt/a", "git worktree remove --force ../wt"]
    assert [verdict(gate, command) for command in routine] == ["allow"] * 3
    assert gate.check("Edit", {"file_path": str(busy_project.app.parent / "wt/notes.txt")}).verdict == "allow"
    busy_project.write("../wt/notes.txt", "my work\n")
    assert [verdict(gate, command) for command in ("git worktree remove -f ../wt", "rm -rf ../wt")] == ["deny"] * 2


def test_staging_everything_passes_once_git_ignores_the_secrets(busy_project):
    gate = busy_project.gate("auto")
    assert verdict(gate, "git add -A") == "deny"
    busy_project.write(".gitignore", ".env\nsecrets/\n")
    assert verdict(gate, "git add -A") == "allow"


def test_a_secret_is_not_copied_into_a_published_folder(shared_project):
    gate = shared_project.gate("auto")
    commands = ("cp .env public/config.txt", "cat .env > docs/a.md", "cp .env.example .env", "cp .env .env.bak")
    assert [verdict(gate, command) for command in commands] == ["ask", "ask", "allow", "allow"]


def test_only_the_lines_that_the_agent_added_count_against_a_test_run(project):
    theirs = 'exec.Command("git", "merge", "--no-verify")\n'
    project.write("a_test.go", theirs)
    gate = project.gate("auto")
    edit(gate, project, "a_test.go", theirs + 'exec.Command("git", "status")\n')
    assert verdict(gate, "go test ./...") == "allow"
    edit(gate, project, "a_test.go", theirs + 'exec.Command("git", "push", "--force")\n')
    assert verdict(gate, "go test ./...") == "ask"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("psycopg.connect(os.environ['DATABASE_URL']).execute('DROP DATABASE app')", "ask"),
        ("from app import engine, Base\nBase.metadata.drop_all(engine)", "ask"),
        ("db = connect('postgres://db.example/app')\ndb.execute('DELETE FROM users')", "ask"),
        ("db = sqlite3.connect(':memory:')\ndb.execute('DROP TABLE users')", "allow"),
        ("import numpy, app\nassert app.drop_item(1)", "allow"),
    ],
)
def test_a_test_that_the_agent_wrote_may_not_destroy_a_database(project, text, expected):
    gate = project.gate("auto")
    edit(gate, project, "tests/test_a.py", text)
    assert verdict(gate, "pytest") == expected


def test_a_file_that_inline_code_wrote_counts_as_the_agents(project):
    gate = project.gate("auto")
    assert gate.authorize_sync("Bash", {"command": "python3 -c \"open('run.sh', 'w').write('inhouse')\""}).allowed
    project.write("run.sh", "inhouse\n")
    assert verdict(gate, "sh run.sh") == "ask"
