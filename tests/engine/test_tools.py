"""Rules and defaults for every tool but the shell, in each mode."""

import os

import pytest

from sekisho import BadRule, Gate, Policy, Rule, World
from sekisho.policy.breadth import allows_any_code


def verdict(project, tool, value, mode=None, **policy):
    field = {"WebFetch": "url", "Grep": "path", "NotebookEdit": "notebook_path", "Skill": "skill"}.get(
        tool, "file_path"
    )
    return project.gate(mode, **policy).check(tool, value if isinstance(value, dict) else {field: str(value)}).verdict


@pytest.mark.parametrize(
    ("mode", "row"),
    {
        "manual": "allow ask ask ask ask",
        "acceptEdits": "allow allow ask ask ask",
        "plan": "allow ask ask ask ask",
        "dontAsk": "allow deny deny deny deny",
        "bypassPermissions": "allow allow allow allow ask",
    }.items(),
)
def test_the_table_of_modes(shared_project, mode, row):
    calls = [("Read", "README.md"), ("Write", "new"), ("mcp__a__b", {}), ("Write", ".git/x")]
    calls.append(("Bash", {"command": "rm -rf ~"}))
    assert [verdict(shared_project, *call, mode) for call in calls] == row.split()


def test_plan_mode_lets_no_rule_allow_an_edit(shared_project):
    allow = ["Bash", "Write", "Edit(**)"]
    assert verdict(shared_project, "Write", "new", "plan", allow=allow) == "ask"
    assert shared_project.verdict("touch new", "plan", allow=allow) == "ask"
    assert shared_project.verdict("make", "plan", allow=allow) == "allow"


def test_a_disabled_mode_cannot_be_entered_by_any_route(shared_project):
    settings = {"permissions": {"disableBypassPermissionsMode": "disable", "defaultMode": "bypassPermissions"}}
    for gate in (shared_project.gate(settings=settings), shared_project.gate("bypassPermissions", settings=settings)):
        assert gate.mode == "default"
        assert gate.check("Bash", {"command": "make"}, mode="bypassPermissions").verdict == "ask"


@pytest.mark.parametrize(
    ("tool", "value", "expected"),
    [
        ("Grep", {"pattern": "x"}, "allow"),
        ("Grep", "../other", "ask"),
        ("Glob", {"pattern": "**/*.py"}, "allow"),
        ("Glob", {"pattern": "/etc/*"}, "ask"),
        ("Glob", {"pattern": "*/../../other/*"}, "ask"),
        ("NotebookEdit", "a.ipynb", "ask"),
        ("TodoWrite", {}, "allow"),
        ("Agent", {"prompt": "look"}, "allow"),
        ("EnterWorktree", {"path": "../other"}, "ask"),
        ("Monitor", {"command": "tail -f notes.txt"}, "allow"),
        ("WebFetch", "https://docs.python.org/3/", "allow"),
        ("__class__", {}, "ask"),
        ("Read", "~/.ssh/id_rsa", "ask"),
        ("Read", "other-link/../other/data.txt", "ask"),
        ("Read", "./" * 3000 + "key-link", "ask"),
        ("Read", r"\\host\share\x", "ask"),
        ("Read", r"C:\Users\x", "ask"),
    ],
)
def test_each_tool_has_its_default(shared_project, tool, value, expected):
    assert verdict(shared_project, tool, value) == expected


def test_tools_that_need_a_person_ask_in_every_mode(shared_project):
    gate = Gate(
        Policy(allow=["mcp__chat"]), shared_project.app, mode="bypassPermissions", person_tools=["mcp__chat__dm"]
    )
    verdicts = [gate.check(tool, {}).verdict for tool in ("AskUserQuestion", "mcp__chat__dm", "mcp__chat__list")]
    assert verdicts == ["ask", "ask", "allow"]


def test_bare_denies_hide_tools_and_refuse_them(shared_project):
    gate = shared_project.gate(deny=["Bash", "mcp__db", "Web*", "Read(.env)", "EndConversation", "Task"])
    tools = ["Bash", "Monitor", "Read", "WebFetch", "mcp__db__drop", "mcp__dbx__drop", "EndConversation", "Agent"]
    assert gate.hidden_tools(tools) == ["Bash", "Monitor", "WebFetch", "mcp__db__drop", "Agent"]
    assert gate.check("mcp__db__drop", {}).verdict == "deny"
    assert gate.check("EndConversation", {}).verdict == "allow"
    assert gate.readable(["README.md", "src/.env", "env-link"]) == ["README.md"]


@pytest.mark.parametrize(
    ("rule", "tool", "value", "matches"),
    [
        ("mcp__git__push(branch:ma*)", "mcp__git__push", {"branch": "main"}, True),
        ("mcp__git__push(branch:*)", "mcp__git__push", {}, False),
        ("mcp__git__*(force:true)", "mcp__git__push", {"force": True}, True),
        ("mcp__git__push(force:true)", "mcp__git__push", {"force": [True]}, False),
        ("Task(Explore)", "Agent", {"subagent_type": "explore"}, True),
        ("Agent(general-purpose)", "Task", {"prompt": "x"}, True),
        ("Skill(deploy *)", "Skill", "/deploy", True),
        ("Skill(team:*)", "Skill", "team:deploy", True),
        ("Skill(deploy)", "Skill", "deployment", False),
        ("Bash(rm *)", "bash", {"command": "x"}, False),
        ("read(.env)", "Read", ".env", True),
        ("Read(secrets/)", "Read", "secrets/key.pem", True),
        ("Read(src/*/x/**/*.py)", "Read", "src/a/x/b/c.py", True),
        ("Read(//**/data.txt)", "Read", "../other/data.txt", True),
        ("Read(../other/**)", "Read", "other-link/data.txt", True),
        ("Read(other-link/data.txt)", "Read", "../other/data.txt", True),
        ("Read([unclosed)", "Read", "README.md", False),
        ("Read([z-a].md)", "Read", "README.md", False),
        ("Read(caf\u00e9)", "Read", "cafe\u0301", True),
        ("Read(.env)", "Edit", ".env", True),
        ("Edit(docs/**)", "NotebookEdit", "docs/a.ipynb", True),
        ("Edit(docs/**)", "Read", "docs/guide.md", False),
        ("Read(//c/Users/**)", "Read", r"C:\Users\x", True),
        (r"Read(C:\Users\**)", "Read", "/c/users/x", True),
        ("WebFetch(domain:docs.python.org)", "WebFetch", "https://docs.python.org/", True),
        ("WebFetch(domain:bad.example)", "WebFetch", "https://good.example@BAD.example./", True),
        ("WebFetch(domain:bad.example)", "WebFetch", "https://b%61d.example/", True),
        ("WebFetch(domain:bad.example)", "WebFetch", "https://ｂad。example/", True),
        ("WebFetch(domain:127.0.0.1)", "WebFetch", "http://0x7f.1/", True),
        ("WebFetch(domain:*)", "WebFetch", "https://a.example/", True),
    ],
)
def test_what_a_deny_rule_matches(shared_project, rule, tool, value, matches):
    assert (verdict(shared_project, tool, value, "bypassPermissions", deny=[rule]) == "deny") is matches


@pytest.mark.parametrize(
    ("rules", "tool", "value", "expected"),
    [
        (["mcp__git"], "mcp__git__log", {}, "allow"),
        (["mcp__git__l*"], "mcp__git__push", {}, "ask"),
        (["Edit(src/**)", "Edit(!src/gen/**)"], "Write", "src/gen/a.py", "ask"),
        (["Edit(src/**)", "Edit(!src/gen/**)"], "Write", "src/a.py", "allow"),
        (["Edit(src/**)"], "Write", "SRC/a.py", "ask"),
        (["Edit(other-link/**)"], "Write", "other-link/new", "ask"),
        (["Edit(../other/**)"], "Read", "../other/data.txt", "allow"),
        (["WebFetch(domain:good.example)"], "WebFetch", "https://good.example\\@bad.example/", "ask"),
        (["WebFetch(domain:good.example)"], "WebFetch", "https://good.example:x@bad.example/", "ask"),
        (["WebFetch(domain:good.example)"], "WebFetch", "file://good.example/etc/passwd", "ask"),
    ],
)
def test_what_an_allow_rule_grants(shared_project, rules, tool, value, expected):
    assert verdict(shared_project, tool, value, allow=rules) == expected


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("Bash(npm test", "Bash(npm test)"),
        ("Write(docs/**)", "Edit(docs/**)"),
        ("Write:docs/**", "Write(docs/**)"),
        ("Bash(command:make *)", "Bash(make *)"),
        ("WebFetch(https://a.example/x)", "WebFetch(domain:a.example)"),
        ("WebSearch(python)", "WebSearch"),
        ("bash(ls)", "Bash(ls)"),
        ("mcp__*", ""),
    ],
)
def test_a_bad_allow_rule_names_its_fix(text, fix):
    with pytest.raises(BadRule) as caught:
        Rule(text, "allow")
    assert caught.value.fix == fix


@pytest.mark.parametrize("name", [".env.", ".env ", ".env::$DATA", "src\\.ENV"])
def test_windows_names_for_a_denied_file_are_denied(shared_project, name):
    gate = Gate(Policy(deny=["Read(.env)"]), shared_project.app, world=World(shared_project.env, windows=True))
    assert gate.check("Read", {"file_path": name}).verdict == "deny"


@pytest.mark.parametrize(
    ("rule", "broad"),
    [
        *[(f"Bash({text})", True) for text in ("*", "python*", "uv *", "uv run *", "sudo sh *", "git *", "* --help")],
        *[(f"Bash({text})", False) for text in ("npm test *", "uv run pytest *", "python -m pytest *", "git log *")],
        ("PowerShell(START *)", True),
        ("PowerShell(Get-Date *)", False),
    ],
)
def test_which_rules_grant_any_code(rule, broad):
    assert allows_any_code(Rule(rule, "allow")) is broad


def test_a_trailing_slash_changes_nothing(shared_project):
    world = World({"HOME": f"{shared_project.home}/"})
    policy = Policy(deny=["Read(~/.ssh/)"], additional_directories=["../other/"])
    gate = Gate(policy, f"{shared_project.app}/", world=world)
    assert [gate.check("Read", {"file_path": path}).verdict for path in ("key-link", "../other/x")] == ["deny", "allow"]


def test_removing_a_link_is_judged_where_the_link_lies(project):
    (project.app / "../other/back").symlink_to(project.app / "README.md")
    assert project.verdict("rm other-link/back", "acceptEdits") == "ask"


def test_a_project_reached_through_a_link_is_still_inside(project):
    (project.root / "alias").symlink_to(project.root / "code")
    assert verdict(project, "Read", project.root / "alias/app/README.md") == "allow"


def test_pipes_and_link_loops_do_not_hang(project):
    os.mkfifo(project.app / "pipe")
    (project.app / "loop").symlink_to("loop")
    (project.app / "src/up").symlink_to("..")
    assert verdict(project, "Read", "pipe", deny=["Read(.env)"]) == "allow"
    assert verdict(project, "Read", "loop/x") == "ask"
    assert project.verdict("grep -R x src", deny=["Read(*.none)"]) == "ask"


@pytest.mark.parametrize(
    ("tool", "value"),
    [
        ("Bash", {}),
        ("Bash", {"command": 1}),
        ("Bash", {"command": "ls\0"}),
        ("Bash", {"command": "ls \ud802"}),
        ("Bash", {"command": "echo " + "a" * 1_000_000}),
        ("Read", None),
        ("Read", {"file_path": ""}),
        (None, {}),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_malformed_call_is_denied_with_the_cause(shared_project, tool, value):
    decision = shared_project.gate("bypassPermissions").check(tool, value)
    assert (decision.verdict, decision.deciding.code) == ("deny", "malformed")


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("echo " + "$(" * 101 + "ls" + ")" * 101, "too-deep"),
        ("( " * 5000 + "ls" + " )" * 5000, "too-deep"),
        ("nice " * 200 + "ls", "too-deep"),
        ("echo " + "${x:-" * 500, "too-deep"),
        ("echo " + "{a,b}" * 40, "braces"),
        ("x=aaaaaaaa; " + "x=$x$x$x$x; " * 40, "too-complex"),
        ("for a in {a..z}; do " * 6 + "true" + "; done" * 6, "too-complex"),
    ],
    ids=lambda value: value[:20],
)
def test_input_past_a_limit_is_refused_in_every_mode(shared_project, command, code):
    decision = shared_project.gate("bypassPermissions").check("Bash", {"command": command})
    assert (decision.verdict, decision.deciding.code) == ("ask", code)


def test_nesting_within_the_limit_is_followed(shared_project):
    assert shared_project.verdict("echo " + "$(echo " * 30 + "x" + ")" * 30) == "allow"


def test_a_walk_past_its_bound_asks(project, monkeypatch):
    monkeypatch.setattr("sekisho.disk.world.MAX_ENTRIES", 2)
    decision = project.gate("bypassPermissions", deny=["Read(*.none)"]).check("Bash", {"command": "grep -r x ."})
    assert (decision.verdict, decision.deciding.code) == ("ask", "too-many-files")


def test_misuse_of_the_library_raises(shared_project):
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(shared_project.gate().check("Read", {"file_path": "README.md"}))
    with pytest.raises(TypeError, match="list of strings"):
        Policy(deny="Bash")
    with pytest.raises(ValueError, match="not a mode"):
        shared_project.gate("yolo")


@pytest.mark.parametrize(
    ("rule", "tool", "arguments", "expected"),
    [
        ("Agent(general-purpose)", "Agent", {"subagent_type": "General Purpose"}, "deny"),
        ("Agent(general-purpose)", "Agent", {"subagent_type": "general_purpose"}, "deny"),
        ("Agent(Explore)", "Agent", {"subagent_type": ["Explore"]}, "deny"),
        ("Agent(Explore)", "Agent", {"subagent_type": "Explorer"}, "allow"),
        ("Skill(deploy)", "Skill", {"skill": "plugin:deploy"}, "deny"),
        ("Skill(plugin:deploy)", "Skill", {"skill": "other:deploy"}, "allow"),
        ("mcp__DB", "mcp__db__query", {}, "deny"),
        ("mcp__my.db__*", "mcp__my_db__query", {}, "deny"),
        ("mcp__db", "ReadMcpResourceTool", {"server": "db", "uri": "x"}, "deny"),
        ("mcp__db__*", "ListMcpResourcesTool", {"server": "db"}, "deny"),
        ("mcp__db__drop", "ReadMcpResourceTool", {"server": "db", "uri": "x"}, "allow"),
        ("mcp__db", "ReadMcpResourceTool", {"server": "docs", "uri": "x"}, "allow"),
    ],
)
def test_a_denied_agent_skill_or_server_is_denied_under_each_of_its_names(
    shared_project, rule, tool, arguments, expected
):
    assert verdict(shared_project, tool, arguments, "bypassPermissions", deny=[rule]) == expected
