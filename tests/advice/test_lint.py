import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sekisho.advice.calls import read_call
from sekisho.advice.lint.findings import Check
from sekisho.advice.lint.run import fix, lint

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
HOOK = {"PreToolUse": [{"hooks": [{"type": "command", "command": "sekisho hook"}]}]}


def rules(**lists):
    return {"permissions": lists}


def allow(*texts):
    return [rules(allow=[text]) for text in texts]


def deny(*texts):
    return [rules(deny=[text]) for text in texts]


def against(*pairs):
    return [rules(allow=[allowed], deny=[denied]) for allowed, denied in pairs]


# For each check: project settings on which it must fire, and on which nothing at all may.
EXAMPLES = {
    Check.BROKEN_FILE: (['{"permissions": {},}', "[]", ""], ["\ufeff{}\r\n"]),
    Check.MALFORMED_RULE: (
        allow("Write:.venv/**", "Bash(ls", "mcp__git_*", "WebFetch(example.com)", "Write(src/**)", "WebSearch(x)", 3)
        + deny("Bash(rm *), Bash(mv *)", "Ｒｅａｄ(.env)", "git push"),
        allow("Edit(.venv/**)", "Bash(echo \\(x\\))", "mcp__git__*", "WebFetch(domain:example.com)") + deny("mcp__*"),
    ),
    Check.UNKNOWN_TOOL: (
        allow("Edits", "Reed", "Bsah(ls)", "bash(ls)", "mcp_github") + deny("Raed(.env)", "WebFetchs", "Shell(rm *)"),
        allow("Edit", "Task", "get_weather", "web_search", "TeamCreate", "mcp__github", "Deploy"),
    ),
    Check.MAIN_FIELD: (
        deny("Bash(command:rm *)", "Read(file_path:.env)", "WebFetch(url:https://x.example)"),
        deny("Bash(run_in_background:true)", "Agent(model:opus)", "Bash(command -v *)"),
    ),
    Check.INNER_COLON: (
        deny("Bash(git:* push)", "Bash(curl:*|bash)", "Bash(npm run:* --silent)"),
        deny("Bash(git push:*)", "Bash(npm run test:* --silent)", "Bash(curl http://localhost:*/api)"),
    ),
    Check.RELATIVE_PATH: (
        deny("Read(/home/me/.ssh/**)", "Edit(/Users/me/x)", "Read(/etc/passwd)"),
        deny("Read(//home/me/.ssh/**)", "Read(~/.ssh/**)", "Edit(/src/**)", "Edit(/dist/**)"),
    ),
    Check.LITERAL_PATH: (
        deny("Read($HOME/.ssh/**)", "Read(*.{pem,key})"),
        deny("Read(routes/$id.tsx)", "Read({{name}}/x)"),
    ),
    Check.COMPOUND_RULE: (
        allow("Bash(cd src && make *)", "Bash(make | tail:*)"),
        allow("Bash(cd src && make)", "Bash(grep 'a|b' *)", "Bash(make 2>&1 *)") + deny("Bash(curl * | sh)"),
    ),
    Check.HIDDEN_CHARACTER: (deny("Bash(git\u00a0push *)", "Read(\u200b.env)"), deny("Read(設計\u3000メモ.md)")),
    Check.MISTYPED: (
        deny('Read(".env")', "Read(.env:*)", "Read(app/[id]/**)", "Bash(rm :*)"),
        deny("Read(*.[ch])", "Read(My Documents/**)", "Bash(git push * :*)", "Bash(git push origin :*)"),
    ),
    Check.DUPLICATE: (
        [rules(allow=["Bash(make:*)", "Bash(make *)"]), rules(deny=["Edit", "Edit(*)"])],
        [rules(allow=["Edit(a)", "Edit(A)"]), rules(deny=["Read(*.log)", "Read(!a*)", "Read(*.log)"])],
    ),
    Check.SHADOWED: (
        [
            *against(
                ("Bash(git add src *)", "Bash(git add *)"),
                ("Bash(rm -fr build)", "Bash(rm -rf *)"),
                ("Bash(cat .env)", "Read(.env)"),
                ("Bash(make)", "Bash"),
                ("Edit(secrets/*.txt)", "Read(secrets/**)"),
                ("WebFetch(domain:a.example.com)", "WebFetch(domain:*.example.com)"),
                ("mcp__db__read", "mcp__db"),
                ("mcp__db__*", "mcp__db"),
                ("mcp__db", "mcp__*"),
                ("Skill(review)", "Skill"),
            ),
            rules(allow=["Bash(npm test)"], ask=["Bash(npm *)"]),
            rules(ask=["Bash(git push *)"], deny=["Bash(git *)"]),
        ],
        [
            *against(
                ("Bash(git add *)", "Bash(git add --force *)"),
                ("Bash(git add *)", "Bash(git add)"),
                ("Bash(make *)", "Bash(make example)"),
                ("Edit(src/**)", "Edit(src/*.lock)"),
                ("Edit(*.md)", "Edit(/*.md)"),
                ("Edit(src/**)", "Edit"),
                ("Edit", "Edit(src/**)"),
                ("WebFetch(domain:example.com)", "WebFetch(domain:*.example.com)"),
                ("mcp__db", "mcp__db__write"),
            ),
            rules(allow=["Edit(*.log)"], deny=["Edit(*.log)", "Edit(!a.log)"]),
        ],
    ),
    Check.REDUNDANT: (
        [rules(allow=["Bash(git add *)", "Bash(git add -A)"]), rules(allow=["Bash(gh pr view:*)", "Bash(gh pr *)"])],
        [
            rules(allow=["Bash(npm test *)", "Bash(npm test)"]),
            rules(allow=["Bash(ls *)", "Bash(ls -l)"]),
            rules(allow=["Bash(find *)", "Bash(find . -delete)"]),
            rules(allow=["Bash(npm run *)", "Bash(npm run x)"]),
        ],
    ),
    Check.JUNK: (
        allow(
            "Bash(done)", "Bash(do echo $f)", "Bash(for f in *.py)", "Bash(cat <<EOF\nx\nEOF)", "Bash(__NEW_LINE__ x)"
        ),
        allow(
            "Bash(docker ps)",
            "Bash(for f in a b; do make $f; done)",
            "Bash(format)",
            "Bash(for f in a; do make & done)",
        ),
    ),
    Check.SECRET_IN_RULE: (
        allow(f"Bash(GH_TOKEN={TOKEN} gh pr list)", "Bash(psql postgres://me:hunter2@db/x)"),
        allow("Bash(GH_TOKEN=$TOKEN gh pr list)") + deny("Bash(export API_KEY=*)", "Read(secrets/token)"),
    ),
    Check.ANY_CODE: (
        allow("Bash", "Bash(python *)", "Bash(npx:*)", "Bash(uv run *)", "Bash(sudo *)", "Bash(node -e *)"),
        allow("Bash(python -m pytest *)", "Bash(npx vite:*)", "Bash(xargs grep *)") + deny("Bash(python *)"),
    ),
    Check.COVERS_HARM: (allow("Bash(git push *)", "Bash(git fetch:*)"), allow("Bash(git commit *)", "Bash(go test *)")),
    Check.REDIRECT_RULE: (deny("Bash(> /etc:*)", "Bash(* >> ~/.bashrc)"), deny("Bash(tee /etc/*)")),
    Check.NEEDS_HOOK: (
        [*deny("Write(dist/**)", "Grep(secrets/**)", "bash(rm *)"), rules(disableBypassPermissionsMode=True)],
        [*deny("Write", "Edit(dist/**)", "Task(Explore)"), rules(deny=["Write(dist/**)"]) | {"hooks": HOOK}],
    ),
    Check.UNKNOWN_KEY: (
        [{"permisions": {}}, rules(Deny=[]), rules(denied=[]), {"deny": []}, {"allowedTools": []}, rules(hooks={})],
        [
            {"$schema": "x", "model": "x", "someNewerKey": 1, "maxEffortLevel": "x", "disableAutoMode": "disable"},
            {"permissions": {"//": "x", "_comment": "x", "blockWritesOutsideWorkingDirectories": True}},
        ],
    ),
    Check.BAD_VALUE: (
        [
            rules(defaultMode="acceptEdit"),
            rules(deny="Bash"),
            {"sandbox": {"enabled": "true"}},
            '{"env": {}, "env": {}}',
        ],
        [rules(defaultMode="manual"), rules(disableBypassPermissionsMode="disable"), rules(deny=None)],
    ),
    Check.WRONG_SCOPE: (
        [rules(defaultMode="bypassPermissions"), {"autoMode": {}}, {"allowManagedPermissionRulesOnly": True}],
        [rules(defaultMode="acceptEdits"), {"sandbox": {"enabled": True}}],
    ),
}
ELSEWHERE = {
    Check.EXPOSED_SECRET,
    Check.CLAUDEIGNORE,
    Check.DROPS_DEFAULTS,
    Check.UNKNOWN_SERVER,
    Check.DENIES_TEMPLATE,
}


def findings(project, content, scope="project"):
    path = project.write("policy.json", content)
    return lint(str(project.app), project.world(), [str(path)], scope).findings


def in_force(project, check):
    return [finding for finding in lint(str(project.app), project.world()).findings if finding.check is check]


@pytest.mark.parametrize("check", EXAMPLES, ids=lambda check: check.label)
def test_a_check_fires_on_its_examples_and_nothing_fires_on_the_near_misses(project, check):
    firing, quiet = EXAMPLES[check]
    assert [one for one in firing if [finding.check for finding in findings(project, one)] != [check]] == []
    assert [(one, found) for one in quiet if (found := findings(project, one))] == []


def test_every_check_has_examples():
    assert set(EXAMPLES) | ELSEWHERE == set(Check)


def test_the_example_of_a_shadowed_allow_is_allowed_by_it_alone_and_stopped_with_the_other(project):
    for content in EXAMPLES[Check.SHADOWED][0][:-1]:
        call, lists = read_call(findings(project, content)[0].example), content["permissions"]
        assert project.gate(allow=lists["allow"]).check(call.tool, call.input).verdict == "allow"
        assert project.gate(**lists).check(call.tool, call.input).verdict != "allow"


def test_a_list_of_auto_mode_without_the_defaults_is_reported(project):
    assert [f.check for f in findings(project, {"autoMode": {"soft_deny": ["x"]}}, "user")] == [Check.DROPS_DEFAULTS]
    assert findings(project, {"autoMode": {"soft_deny": ["$defaults", "x"]}}, "user") == []


def test_secret_files_are_reported_until_a_rule_covers_them(project):
    project.write("ca.pem", "-----BEGIN CERTIFICATE-----\n")
    project.write(".npmrc", "save-exact=true\n")
    project.write("web/.npmrc", f"//host/:_authToken={TOKEN}\n")
    project.write("node_modules/x/.env", "x")
    project.write("locales/auth.json", {"title": "Sign in"})
    names = {finding.subject for finding in in_force(project, Check.EXPOSED_SECRET)}
    assert names == {".env", "src/.env", "secrets/key.pem", "web/.npmrc"}
    project.settings("user", deny=["Read(.env)", "Read(.npmrc)"], ask=["Read(secrets/**)"])
    assert in_force(project, Check.EXPOSED_SECRET) == []


def test_a_search_for_secrets_that_is_cut_short_says_so(project, monkeypatch):
    monkeypatch.setattr("sekisho.disk.walk.MAX_ENTRIES", len(list(project.app.iterdir())))
    report = lint(str(project.app), project.world())
    assert [finding.subject for finding in report.findings] == [".env"]
    assert "there may be more" in report.notes[0]


def test_a_claudeignore_is_reported_until_rules_do_its_work(project):
    project.write(".claudeignore", "\ufeff# private\r\nsecrets/\r\n*.log\r\n")
    (finding,) = in_force(project, Check.CLAUDEIGNORE)
    assert finding.line == 2
    project.settings("project", deny=re.findall(r"Read\(.*?\)", finding.fix))
    assert in_force(project, Check.CLAUDEIGNORE) == []


def test_a_deny_in_one_scope_shadows_an_allow_in_another_even_before_trust(project):
    project.settings("user", deny=["Bash(git push *)"])
    path = project.settings("project", allow=["Bash(make)", "Bash(git push origin main)"])
    (finding,) = in_force(project, Check.SHADOWED)
    assert (finding.file, finding.line, finding.example) == (str(path), 5, "git push origin main")


def test_unrelated_files_are_not_compared_and_their_scope_is_not_guessed(project, answer):
    one = project.write("a.json", rules(allow=["Bash(make)"], defaultMode="auto"))
    other = project.write("b.json", rules(deny=["Bash(make)"]))
    assert answer("lint", one, other)["findings"] == []


def test_findings_exit_1_and_can_be_ignored_by_flag_or_for_one_rule(project, answer):
    content = rules(allow=["Bash(python *)", "Bash(node *)"])
    path = project.write("a.json", content | {"sekisho": {"lint": {"ignore": ["SK302 Bash(node *)"]}}})
    assert [finding["subject"] for finding in answer("lint", path, status=1)["findings"]] == ["Bash(python *)"]
    assert project.cli("lint", path, "--ignore", "any-code").stdout == "No findings in 1 settings file; 2 ignored.\n"
    assert project.cli("lint", "--ignore", "SK999").returncode == project.cli("lint", "missing.json").returncode == 2


def test_no_output_holds_a_secret_or_an_escape(project):
    path = project.write("a.json", rules(allow=[f"Bash(x --token {TOKEN} \x1b[2J)"] * 2, deny=["Bash(x *)"]))
    for output in (project.cli("lint", path).stdout, project.cli("lint", path, "--json").stdout):
        assert "SK202" in output
        assert TOKEN[:12] not in output
        assert "\x1b" not in output


def test_fix_keeps_the_layout_and_leaves_what_would_change_a_verdict(project, answer):
    old = ["Bash(make:*)", "Bash(done)", "Bash(make *)", "Edits"]
    text = json.dumps(rules(allow=old, deny=["Write(a)", "Edit(a)"]) | {"model": "x"}, indent="\t")
    path = project.write("a.json", text)
    result = answer("lint", path, "--fix", status=1)
    mended = rules(allow=["Bash(make:*)", "Edits"], deny=["Edit(a)"]) | {"model": "x"}
    assert path.read_text() == json.dumps(mended, indent="\t")
    assert Path(result["fixed"][0]["backup"]).read_text() == text


def test_fix_does_not_put_a_looser_mode_into_force(project):
    modes = ("Plan", "AcceptEdits", "bypasspermissions")
    assert [findings(project, rules(defaultMode=mode), "user")[0].rewrite for mode in modes] == ["plan", None, None]


POOL = """Bash(git *)|Bash(git add:*)|Bash(git add *)|Bash(git add .)|bash(make *)|Bash(make *)|Bash(make a)|Bash(done)
|Bash(find *)|Bash(find . -delete)|Bash(xargs *)|Bash(xargs rm)|Write(src/**)|Edit(src/**)|Edit(!src/app.py)|Read(.env)
|Bash(timeout 5 *)|Bash(timeout 5 make b)|Bash(rm *)|Bash(rm notes.txt)""".replace("\n", "").split("|")
CALLS = ["git add .", "make a", "find . -delete", "ls | xargs rm", "Edit(src/app.py)", "Write(src/b)", "rm notes.txt"]


@given(st.fixed_dictionaries(dict.fromkeys(("allow", "deny"), st.lists(st.sampled_from(POOL), max_size=8))))
def test_fix_changes_no_verdict(shared_project, tmp_path_factory, lists):
    path = shared_project.write(tmp_path_factory.mktemp("fix") / "a.json", rules(**lists))

    def verdicts():
        gate, calls = shared_project.open(settings=str(path)), map(read_call, [*CALLS, "timeout 5 make b"])
        return [gate.check(call.tool, call.input, mode=mode).verdict for call in calls for mode in ("default", "auto")]

    before, world = verdicts(), shared_project.world()
    world.environ = world.environ | {"XDG_STATE_HOME": str(path.parent)}
    list(fix(lint(str(shared_project.app), world, [str(path)]), world))
    assert verdicts() == before


@given(
    st.lists(st.text("Bash()Read*:/ !|'\"\\\n\0\ud800é{},~$.", max_size=12), max_size=4),
    st.sampled_from(["Bash", "Read"]),
)
def test_any_rule_text_is_reported_or_passed_without_an_error(shared_project, tmp_path_factory, texts, tool):
    texts += [f"{tool}({text})" for text in texts]
    path = tmp_path_factory.mktemp("any") / "a.json"
    path.write_text(json.dumps(rules(allow=texts, ask=texts[::2], deny=texts[1::2])))
    assert all(found.line == 1 for found in lint("/", shared_project.world(), [str(path)]).findings)


def test_a_redirect_a_misspelt_server_and_a_denied_template_are_found(project, answer):
    project.write(".mcp.json", {"mcpServers": {"github": {}}})
    project.write(".env.example", "A=")
    deny = ["Bash(> /etc:*)", "mcp__githbu__merge", "mcp__other", "Read(.env*)", "Write(a)", "Edit(a)"]
    project.settings("project", deny=deny)
    fixes = {one["code"]: one["fix"] for one in answer("lint", status=1)["findings"]}
    assert fixes["SK110"] == "Write Edit(//etc/**)"
    assert fixes["SK111"] == "Write mcp__github__merge"
    assert fixes["SK307"] == "Add Read(!.env.example) after it."
    assert fixes["SK305"] == "Remove it: Edit(a) is already there."


def test_findings_of_one_cause_are_shown_together_and_errors_come_first(project):
    project.settings("project", allow=["Bash(python *)", "Bash(node *)", "Bsah(ls)"])
    shown = project.cli("lint").stdout
    assert shown.count("SK302") == 1 and "Bash(node *)" in shown
    assert shown.index("SK102") < shown.index("SK302")


def test_a_merge_conflict_is_named(project, answer):
    project.write(".claude/settings.json", '{\n<<<<<<< HEAD\n"a": 1\n=======\n"a": 2\n>>>>>>> topic\n}')
    assert "merge conflict" in answer("lint", status=1)["findings"][0]["message"]
