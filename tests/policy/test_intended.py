"""What a mistyped or misplaced deny rule plainly meant asks, and nothing else does."""

import pytest


def verdict(project, command, settings):
    project.settings("user", settings)
    return project.open(mode="bypassPermissions").check("Bash", {"command": command}).verdict


@pytest.mark.parametrize(
    "rule",
    [
        *('Read(".env")', "Read('.env')", "Read(“.env”)", '"Read(.env)"', "`Read(.env)`"),
        *("Read(.env:*)", "Read(.env *)", 'Read(".env":*)', "Read(.env,)"),
        *("Read(.env), Read(x)", "Read(x) Read(.env)", "Read(x);Read(.env)", "Edit(x)Read(.env)", "Read|Edit(.env)"),
        *("Read(x.pem, .env)", "Read(x.pem|.env)", "Read(x.pem .env)", "Read(.{env,key})"),
        *("Read（.env）", "Read(.env）", "Ｒｅａｄ(.env)", "Read(．env)", "Read(.e\u200bnv)", "\ufeffRead(.env)"),
        *("Read( ** /.env)", "Read(. env)", "Read(./ .env)", "Read .env", "Read:.env", "- Read(.env)"),
        *("Read[.env]", "Read(.env))", "Read((.env))", "Read(.env", "Read(.env),", "Read(.env) # keys"),
        *("Raed(.env)", "Bash(Read(.env))", ".env", "./.env", "Read($PWD/.env)", "Read(.\\.env)", ["Read(.env)"]),
    ],
)
def test_a_mistyped_path_rule(project, rule):
    settings = {"permissions": {"deny": [rule]}}
    assert verdict(project, "cat .env", settings) == "ask"
    assert verdict(project, "echo x > .env", settings) == "ask"
    assert verdict(project, "cat README.md", settings) == "allow"


@pytest.mark.parametrize(
    "rule",
    [
        *('Bash("git push *")', 'Bash("git push":*)', "Bash(git push :*)", "Bash(git push: *)", "Bash(git push：*)"),
        *("Bash(rm *, git push *)", "Bash(rm *), Bash(git push *)", "Bash($ git push *)", "Bash(git push –force *)"),
        *("git push *", "git push:*", "Shell(git push *)", "Bsh(git push *)"),
    ],
)
def test_a_mistyped_command_rule(project, rule):
    settings = {"permissions": {"deny": [rule]}}
    assert verdict(project, "git push --force origin topic", settings) in ("ask", "deny")
    assert verdict(project, "git status", settings) == "allow"


@pytest.mark.parametrize(
    "settings",
    [
        {"deny": ["Read(.env)"]},
        {"disallowedTools": "Read(.env)"},
        {"permisions": {"deny": ["Read(.env)"]}},
        {"permissions": {"denied": ["Read(.env)"]}},
        {"sekisho": {"deny": ["Read(.env)"]}},
    ],
)
def test_a_misplaced_list(project, settings):
    assert verdict(project, "cat .env", settings) == "ask"
    assert verdict(project, "cat README.md", settings) == "allow"


def test_brackets_count_as_a_pattern_and_ask_as_a_name(project):
    for name in ("app/[id]/page.tsx", "app/i/page.tsx", "app/x/page.tsx"):
        project.write(name, "x\n")
    verdicts = [
        project.verdict(f"cat 'app/{name}/page.tsx'", deny=["Read(app/[id]/**)"]) for name in ("[id]", "i", "x")
    ]
    assert verdicts == ["ask", "deny", "allow"]


def test_a_name_with_a_blank_is_one_name(project):
    project.write("Documents/a.txt", "x\n")
    assert project.verdict("cat Documents/a.txt", deny=["Read(My Documents/**)"]) == "allow"


def test_a_mistyped_allow_rule_allows_nothing(project):
    project.settings("user", allow=['Bash("make *")', "Bash(rm *), Bash(make *)"])
    assert project.open().check("Bash", {"command": "make all"}).verdict == "ask"


def test_lint_shows_what_was_meant(project):
    project.settings("user", deny=["Read(.env:*)", "Read(*.[ch])"])
    shown = project.cli("lint").stdout
    assert shown.count("SK109") == 1
    assert "Write Read(.env)" in shown
