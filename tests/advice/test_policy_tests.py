import pytest

CASES = ".claude/policy-tests.json"


def test_cases_pass_on_an_untrusted_project_whatever_the_personal_settings_say(project, answer):
    project.settings("project", allow=["Bash(npm test *)"], deny=["Read(.env)"])
    project.settings("user", allow=["Bash(git push *)"])
    project.settings("local", deny=["Bash(npm *)"])
    edit = {"call": "Edit(src/app.py)", "mode": "acceptEdits"}
    other = {"tool": "mcp__db__query", "input": {"sql": "select 1"}}
    cases = {"allow": ["npm test", edit], "ask": ["git push", other], "deny": ["Read(.env)", "cat .env"]}
    project.write(CASES, cases)
    assert answer("test", "--strict")["passed"] == 6
    failed = [case["call"] for case in answer("test", "--all-scopes", status=1)["cases"] if case["failure"]]
    assert failed == ["npm test", "git push"]


def test_a_failure_names_its_line_and_the_reason(project):
    project.settings("project", deny=["Bash(git push *)"])
    project.write(CASES, {"allow": ["ls", "git push"]})
    done = project.cli("test")
    assert done.returncode == 1
    assert f"{CASES}:4: FAIL git push: expected allow, got deny" in done.stdout
    assert "deny rule Bash(git push *)" in done.stdout


def test_rules_that_no_case_reached_are_listed_and_fail_only_when_strict(project, answer):
    project.settings("project", allow=["Bash(make)", "Edit(log)", "Bash(tox)"], deny=["Read(*.pem)", "Read(!ca.pem)"])
    project.write(CASES, {"allow": ["make > log"]})
    assert [rule["text"] for rule in answer("test")["unreached"]] == ["Read(*.pem)", "Bash(tox)"]
    assert project.cli("test", "--strict").returncode == 1


def test_a_case_can_require_its_rule_and_a_malformed_call_never_passes_as_denied(project, answer):
    policy = project.write("policy.json", {"permissions": {"deny": ["Bash(rm *)", "Bash(git *)"]}})
    cases = [{"call": "rm x", "rule": rule} for rule in ("Bash(rm *)", "Bash(git *)")] + [{"tool": "Read"}]
    result = answer("test", project.write("cases.json", {"deny": cases}), "--settings", policy, status=1)
    assert [bool(case["failure"]) for case in result["cases"]] == [False, True, True]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"denny": ["ls"]}, "did you mean `deny`"),
        ({"deny": "ls"}, "must be a list"),
        ({"deny": []}, "holds no cases"),
        ({"deny": [3]}, "a case is a string"),
        ({"ask": ["Raed(.env)"]}, "did you mean Read"),
        ({"ask": ["Read (.env)"]}, "write Read(...)"),
        ({"ask": ["Read(.env"]}, "write Read(...)"),
        ({"ask": ["mcp__db__query(x)"]}, '"tool" and "input"'),
        ({"deny": [{"call": "ls", "mode": "yolo"}]}, "is not a mode"),
        ({"version": 2, "deny": ["ls"]}, "version 1 only"),
        ('{"deny": ["a"], "deny": ["b"]}', "written twice"),
        ('{"deny": ["a",]}', "trailing comma"),
    ],
)
def test_an_unclear_file_of_cases_is_refused(project, content, message):
    project.settings("project", deny=[])
    project.write(CASES, content)
    done = project.cli("test")
    assert done.returncode == 2
    assert message in done.stderr
