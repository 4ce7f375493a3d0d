"""The Allow, Ask, Deny and Workspace tabs, search and the try line, by key presses."""

from textual import events
from tui.driving import in_loop, opened, saved

from sekisho import Gate
from sekisho.policy.settings import Settings


def verdict(gate, command):
    return gate.check("Bash", {"command": command}).verdict


@in_loop
async def test_rules_show_their_scope_file_and_state(project):
    project.settings("user", allow=["Bash(npm test *)", "Bash(make"], deny=["Read(.env)"])
    project.settings("project", allow=["Bash(cargo *)"])
    async with opened(project.open()) as dialog:
        assert dialog.line("Allow") == "Allow 3 Ask Deny 1 Workspace 1 Recently denied Auto mode Undo"
        assert dialog.chosen == "Bash(cargo *) held project"
        assert "run `sekisho trust`" in dialog.screen
        await dialog.press("down")
        assert dialog.line("From") == "From ~/.claude/settings.json:4"
        await dialog.press("down")
        assert dialog.chosen == "Bash(make invalid user"
        assert "did you mean Bash(make)?" in dialog.screen
        await dialog.press("right", "right")
        assert dialog.chosen == "Read(.env) user"


@in_loop
async def test_a_rule_goes_to_the_chosen_scope_and_applies_to_another_gate(project):
    running = project.open()
    async with opened(project.open()) as dialog:
        await dialog.press("3", "a", *"Bash(ls *)", "down", "enter")
        assert dialog.chosen == "Bash(ls *) project"
    assert saved(project.app / ".claude/settings.json") == {"permissions": {"deny": ["Bash(ls *)"]}}
    assert verdict(running, "ls") == "deny"


@in_loop
async def test_a_bad_rule_is_refused_while_typing_and_tab_takes_the_fix(project):
    local = project.app / ".claude/settings.local.json"
    async with opened(project.open()) as dialog:
        await dialog.press("a", *"Bsah(make", "enter")
        assert "no tool is called `Bsah`" in dialog.screen
        assert "Did you mean Bash(make)" in dialog.screen
        assert not local.exists()
        await dialog.press("tab", "enter")
    assert saved(local) == {"permissions": {"allow": ["Bash(make)"]}}
    assert ".claude" not in project.git("status", "--porcelain").stdout


@in_loop
async def test_removal_needs_a_y_and_leaves_the_copy_in_another_scope(project):
    local, user = (project.settings(scope, allow=["Bash(make)"]) for scope in ("local", "user"))
    async with opened(project.open()) as dialog:
        await dialog.press("d", "enter")
        assert "The same entry stays in: user." in dialog.screen
        await dialog.press("n")
        assert saved(local)["permissions"]["allow"] == ["Bash(make)"]
        await dialog.press("d", "y")
        assert dialog.chosen == "Bash(make) user"
    assert (saved(local)["permissions"]["allow"], saved(user)["permissions"]["allow"]) == ([], ["Bash(make)"])


@in_loop
async def test_managed_and_flag_rules_are_read_only(project):
    content = {"permissions": {"deny": ["WebSearch"]}, "allowManagedPermissionRulesOnly": True}
    managed = project.write(project.root / "etc/managed-settings.json", content)
    flags = project.open(allowed_tools=["Bash(make)"]).settings.flags
    gate = Gate(Settings(str(project.app), project.world(), flags, managed_folder=str(managed.parent)))
    async with opened(gate) as dialog:
        await dialog.press("d")
        assert dialog.chosen == "Bash(make) ignored flags"
        assert "This entry is read-only." in dialog.screen
        await dialog.press("3", "d", "y")
        assert dialog.chosen == "WebSearch read-only managed"
    assert saved(managed) == content


@in_loop
async def test_a_self_contained_gate_is_changed_in_memory_only(project):
    gate = project.gate(allow=["Bash(make)"])
    gate.add_rule("Bash(cargo build)")
    async with opened(gate) as dialog:
        assert dialog.chosen == "Bash(make) read-only code"
        await dialog.press("down", "d", "y", "a", *"Bash(just)", "enter")
        assert dialog.chosen == "Bash(just) session"
        await dialog.press("4", "a", *"../other", "enter")
        assert gate.session_directories == [str(project.app.parent / "other")]
        await dialog.press("d", "y")
    assert [verdict(gate, line) for line in ("make", "cargo build", "just")] == ["allow", "ask", "allow"]
    assert gate.session_directories == []
    assert not (project.app / ".claude").exists()


@in_loop
async def test_search_covers_every_tab_in_any_case_and_width(project):
    allow = [f"Bash(tool{number} *)" for number in range(1000)] + ["Edit(資料/Plan.md)"]
    project.settings("user", allow=allow, deny=["Read(資料/plans/**)", "WebSearch"])
    async with opened(project.open()) as dialog:
        await dialog.press("end", "up")
        assert dialog.chosen.startswith("Bash(tool999 *) user")
        await dialog.press("slash", *"資料 ｐｌａｎ", "enter")
        assert dialog.line("Allow").startswith("Allow 1 Ask 0 Deny 1")
        assert dialog.chosen == "Edit(資料/Plan.md) user"
        await dialog.press("escape")
        assert dialog.line("Allow").startswith("Allow 1001 Ask Deny 2")
        assert dialog.chosen.startswith("Edit(資料/Plan.md) user")


@in_loop
async def test_a_change_by_another_process_shows_up_and_the_cursor_keeps_its_rule(project):
    project.settings("user", allow=["Bash(one)", "Bash(two)"])
    async with opened(project.open()) as dialog:
        await dialog.press("down", "t", *"make")
        assert "ASK" in dialog.screen
        assert project.cli("permissions", "add", "allow", "Bash(make)").returncode == 0
        await dialog.shows("ALLOW  matches the allow rule Bash(make) (local)")
        assert dialog.chosen == "Bash(two) user"


@in_loop
async def test_a_broken_file_is_named_and_never_written_over(project):
    local = project.settings("local", '{"permissions": {,}}')
    async with opened(project.open()) as dialog:
        assert ".claude/settings.local.json:1:18" in dialog.screen
        await dialog.press("a", *"Read", "enter")
        assert "not saved" in dialog.screen
        await dialog.press("up", "up", "enter")
        assert dialog.chosen == "Read user"
    assert local.read_text() == '{"permissions": {,}}'


@in_loop
async def test_escape_codes_and_markup_stay_text(project):
    project.settings("user", allow=["Bash(echo [b]x[/] [/i] \x1b[2J\u202e)"])
    async with opened(project.open()) as dialog:
        for keys in ((), ("enter",), ("escape", "d")):
            await dialog.press(*keys)
            assert r"[b]x[/] [/i] \x1b[2J\u202e" in dialog.screen
            assert "\x1b" not in dialog.screen
        for key in ("t", "a", "slash"):
            await dialog.press("escape", key)
            await dialog.paste("[/u] \x1b[31m")
            assert "[/u] �[31m" in dialog.screen
            assert "\x1b" not in dialog.screen


@in_loop
async def test_the_try_line_judges_all_of_a_paste_and_runs_nothing(project):
    project.settings("user", deny=["Bash(touch *)", "Read(.env)"])
    async with opened(project.open()) as dialog:
        await dialog.press("t")
        await dialog.paste("ls\r\ntouch made\n")
        assert "DENY  touch made: matches the deny rule Bash(touch *)" in dialog.screen
        await dialog.press("enter", "ctrl+u", *"Read(.env)")
        assert "DENY  .env matches the deny rule Read(.env)" in dialog.screen
    assert not (project.app / "made").exists()


@in_loop
async def test_keys_that_come_in_a_burst_keep_their_order(project):
    keys = ["a", *"Bash(dyqx", "backspace", ")", "left", "\u3000", "z", "enter", "a", *"Read", "enter"]
    async with opened(project.open()) as dialog:
        for key in keys:
            dialog.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await dialog.shows("Added to local: Read")
    assert saved(project.app / ".claude/settings.local.json")["permissions"]["allow"] == ["Bash(dyq\u3000z)", "Read"]


@in_loop
async def test_workspace_adds_and_removes_a_directory(project):
    gate = project.open()
    async with opened(gate) as dialog:
        await dialog.press("4", "a", *"../oth", "enter")
        assert "Did you mean ../other" in dialog.screen
        await dialog.press("tab", "enter")
        assert verdict(gate, "cat ../other/data.txt") == "allow"
        await dialog.press("d", "y", "d")
        assert "This entry is read-only." in dialog.screen
    assert verdict(gate, "cat ../other/data.txt") == "ask"


@in_loop
async def test_tabs_and_rows_can_be_clicked(project):
    project.settings("user", ask=["WebFetch", "WebSearch"])
    async with opened(project.open()) as dialog:
        await dialog.pilot.click(offset=(dialog.screen.splitlines()[1].index("Ask"), 1))
        await dialog.pilot.pause()
        await dialog.pilot.click(offset=(5, 5))
        await dialog.shows("❯ WebSearch")
        assert dialog.chosen == "WebSearch user"
