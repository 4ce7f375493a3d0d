import json
import shlex
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sekisho import Answer, BadRule, Rule, SettingsError
from sekisho.gate.saving import save

LOCAL = ".claude/settings.local.json"


def offer(gate, tool, **input):
    return gate.authorize_sync(tool, input, defer=True).request


def always(gate, tool, **input):
    return gate.authorize_sync(tool, input, prompter=lambda _: Answer("always"))


def saved(folder):
    return json.loads((folder / LOCAL).read_text())["permissions"]["allow"]


@pytest.mark.parametrize(
    ("command", "rules"),
    [
        ("git status && npm test -- -u | tail", ["Bash(npm test *)"]),
        ("npm run build; cargo test", ["Bash(npm run build *)", "Bash(cargo test *)"]),
        ("timeout 5 git commit -m 'a b'", ["Bash(git commit *)"]),
        ("uv run pytest -x", ["Bash(uv run pytest *)"]),
        ("python -m pip install x", ["Bash(python -m pip install *)"]),
        ("node -e 1", ["Bash(node -e 1)"]),
        ("sqlite3 app.db 'select 1'", ["Bash(sqlite3 app.db 'select 1')"]),
        ("docker container stop web", ["Bash(docker container stop *)"]),
        ("rm -rf build", ["Bash(rm -rf build)"]),
        ("chmod -R 777 src", ["Bash(chmod -R 777 src)"]),
        ("ln -s notes.txt link", ["Bash(ln -s notes.txt link)"]),
        ("gcloud compute instances list --zone z", ["Bash(gcloud compute instances list *)"]),
        ("gcloud --project p sql instances list -q", ["Bash(gcloud --project p sql instances list *)"]),
        ("aws --profile p ec2 describe-vpcs --output json", ["Bash(aws --profile p ec2 describe-vpcs *)"]),
        ("aws --debug", ["Bash(aws --debug)"]),
        ("gh api repos/a/b -X POST", ["Bash(gh api repos/a/b -X POST)"]),
        ("newcloud --zone z disks list -q", ["Bash(newcloud --zone z disks list *)"]),
        ("newlang main.nl -v", ["Bash(newlang main.nl *)"]),
        ("./check.sh -v", ["Bash(./check.sh *)"]),
        ("newrunner exec sh -c ls", ["Bash(newrunner exec sh -c ls)"]),
        ("for n in a b; do npm test $n; done", ["Bash(npm test *)"]),
        ("cd ../other && npm test", ["Read(/{root}/code/other/**)", "Bash(npm test *)"]),
    ],
)
def test_a_shell_approval_saves_one_narrow_rule_for_each_part(project, command, rules):
    assert always(project.open(), "Bash", command=command).allowed
    assert saved(project.app) == [rule.format(root=project.root) for rule in rules]
    assert project.open().check("Bash", {"command": command}).verdict == "allow"


@pytest.mark.parametrize(
    "command",
    [
        "python - <<EOF\nprint(1)\nEOF",
        "curl https://example.com | python3",
        "newdb <<EOF\ndrop table x\nEOF",
        "psql app < notes.txt",
        "API_TOKEN=abcdef1234567890 make x",
        "a1; a2; a3; a4; a5; a6",
        "rm 'a\x1b[2J'",
        "ls ~",
        "echo x >> .git/config",
        "rm -rf ~",
        "npm publish",
        "$PROGRAM x",
    ],
)
def test_nothing_is_offered_where_no_rule_is_fit_or_would_help(project, command):
    gate = project.gate(ask=["Bash(npm publish *)"])
    assert "always" not in offer(gate, "Bash", command=command).choices
    assert always(gate, "Bash", command=command).allowed and gate.session_rules == []


def test_web_and_mcp_approvals_are_saved(project):
    gate = project.open()
    always(gate, "WebFetch", url="https://Example.com./a?token=x")
    always(gate, "WebSearch", query="x")
    always(gate, "mcp__db__query")
    always(gate, "mcp__db")
    assert saved(project.app) == ["WebFetch(domain:example.com)", "WebSearch", "mcp__db__query"]


def test_an_edit_approval_lasts_for_the_session_and_stays_off_disk(project):
    gate = project.open()
    always(gate, "Edit", file_path="src/app.py")
    paths = ("docs/new.md", ".git/config", "../other/data.txt", "other-link/data.txt")
    assert [gate.check("Write", {"file_path": path}).verdict for path in paths] == ["allow", "ask", "ask", "ask"]
    assert gate.mode == "default" and not (project.app / ".claude").exists()
    always(gate := project.open(), "Bash", command="npm test > out.txt")
    assert saved(project.app) == ["Bash(npm test *)"] and [r.text for r in gate.session_rules] == ["Edit(/out.txt)"]


@pytest.mark.parametrize("path", ["~/notes.txt", "~/.ssh/config"])
def test_a_file_in_the_home_folder_or_a_dotted_one_there_does_not_open_its_neighbours(project, path):
    assert offer(project.gate(), "Read", file_path=path).grant.session == (f"Read({path})",)


def test_auto_mode_is_offered_for_plain_shell_prompts_only(project):
    gate = project.gate(ask=["Bash(npm publish *)"])
    assert offer(gate, "Bash", command="npm test").choices == ["yes", "always", "auto", "no"]
    assert offer(gate, "Bash", command="npm publish").choices == ["yes", "no"]
    assert "auto" not in offer(gate, "PowerShell", command="npm test").choices
    assert "auto" not in offer(project.gate(settings={"disableAutoMode": "disable"}), "Bash", command="make").choices


def test_the_local_file_is_at_the_main_checkout_and_out_of_git(project):
    project.git("add", "README.md")
    project.git("commit", "-qm", "first")
    project.git("worktree", "add", "-q", "../tree")
    (project.app / ".git/info/exclude").write_text("*.log")
    for command in ("npm test", "make all"):
        always(project.open(project.root / "code/tree"), "Bash", command=command)
    assert saved(project.app) == ["Bash(npm test *)", "Bash(make all *)"]
    assert ".claude" not in project.git("status", "--porcelain").stdout
    assert (project.app / ".git/info/exclude").read_text() == f"*.log\n**/{LOCAL}\n"


def test_outside_git_a_file_that_we_made_applies_without_trust(project):
    shutil.rmtree(project.app / ".git")
    always(project.open(), "Bash", command="npm test")
    assert project.open().check("Bash", {"command": "npm test"}).verdict == "allow"


def test_a_local_file_that_came_with_the_project_is_not_adopted(project):
    shutil.rmtree(project.app / ".git")
    project.settings("local", allow=["Bash"])
    gate = project.open()
    assert "in this session" in offer(gate, "Bash", command="npm test").options[1].label
    always(gate, "Bash", command="npm test")
    save(gate.settings, "local", "deny", "WebSearch")
    assert saved(project.app) == ["Bash"]
    assert [gate.check("Bash", {"command": line}).verdict for line in ("npm test", "make")] == ["allow", "ask"]


def test_a_rule_that_cannot_be_saved_lasts_for_the_session_and_says_so(project):
    project.settings("local", allow=[]).chmod(0o444)
    gate = project.open()
    assert "read-only" in always(gate, "Bash", command="npm test").notices[0]
    assert gate.check("Bash", {"command": "npm test"}).verdict == "allow"


def test_save_refuses_a_bad_rule_and_a_managed_scope(project):
    settings = project.open().settings
    with pytest.raises(BadRule, match="did you mean"):
        save(settings, "user", "allow", ["WebSearch", "Bash(ls"])
    with pytest.raises(ValueError, match="cannot be changed"):
        save(settings, "managed", "allow", "WebSearch")
    assert not save(settings, "local", "allow", "WebSearch", remove=True)
    assert not (project.home / ".claude").exists() and not (project.app / ".claude").exists()


PROGRAMS = """npm test,npm run,git push,git -C src commit,uv run,uv run python,python,python -c,node -e,sudo,
sudo npm,env,
npx,docker exec web,make,rm,cp a,mkdir,newtool,newtool run,./run.sh,bash,sh -c,xargs,timeout 5,A=1 make,ssh host,cat"""
WORDS = st.sampled_from(["a", "build", "-f", "--", "-", "python", "sh", "x.py", "../other/data.txt"]) | st.text(
    "ab *?[]()\\'\"$:;#~=日\n", max_size=5
)
COMMANDS = st.builds(
    lambda program, words: f"{program.strip()} {shlex.join(words)}".strip(),
    st.sampled_from(PROGRAMS.split(",")),
    st.lists(WORDS, max_size=3),
)
RUNNERS = [
    "python",
    "python -c",
    "uv run",
    "uv run python -c",
    "node -e",
    "sudo",
    "sudo sh -c",
    "env",
    "npx",
    "bash -c",
]
RUNNERS += ["sh -c", "xargs", "docker exec web", "ssh host", "rm -rf", "npm run", "make", "timeout 5"]
NEVER = [f"{runner} unshown" for runner in RUNNERS] + ["unshown", "cat ~/.ssh/id_rsa", "echo x > unshown"]
NEVER += [f"echo unshown | {runner}" for runner in ("python", "python -", "bash", "sh -", "uv run python", "ssh host")]


@given(st.lists(COMMANDS, min_size=1, max_size=2), st.sampled_from([" && ", "; "]))
def test_a_saved_rule_parses_back_silences_the_call_and_grants_only_what_its_label_showed(
    shared_project, commands, operator
):
    gate, line = shared_project.gate(), operator.join(commands)
    request = offer(gate, "Bash", command=line)
    if request is None or request.grant is None:
        return
    always(gate, "Bash", command=line)
    rules = [rule.text for rule in gate.session_rules]
    assert all(Rule(text, "allow").specifier and text in request.options[1].label for text in rules)
    restarted = shared_project.gate(allow=json.loads(json.dumps(rules)))
    assert restarted.check("Bash", {"command": line}).verdict == "allow"
    for other in (*NEVER, f"{line}; unshown", f"{line} $(unshown)"):
        assert restarted.check("Bash", {"command": other}).verdict == "ask", (rules, other)


NAMES = st.text("ab *?[]()\\!#-日", min_size=1, max_size=4)


@given(NAMES, NAMES)
def test_a_path_rule_covers_the_file_that_it_names_and_no_other(shared_project, name, other):
    gate = shared_project.gate()
    assert always(gate, "Bash", command=f"cat {shlex.quote('../other/' + name)}").allowed
    for candidate in (name, other):
        verdict = gate.check("Bash", {"command": f"cat {shlex.quote('../other/' + candidate)}"}).verdict
        assert (verdict == "allow") == (candidate == name), gate.session_rules


def test_saving_does_not_bring_back_a_deleted_project_without_its_rules(project):
    project.settings("project", deny=["Bash(ls *)"])
    gate = project.open()
    shutil.rmtree(project.app)
    with pytest.raises(SettingsError, match="no longer exists"):
        save(gate.settings, "local", "allow", "WebSearch")
    assert gate.check("Bash", {"command": "ls"}).verdict == "ask"
