"""The Recently denied and Auto mode tabs, by key presses."""

from tui.driving import in_loop, opened, saved

from sekisho.history.denials import call_key
from sekisho.review.lists import defaults
from sekisho.tui.dialog import retry_notice

PUSH = {"command": "git push --force origin main"}


def deny(gate, fields=PUSH, tool="Bash"):
    gate.denials.add(tool, fields, gate.start, "History Rewrite", reason="it rewrites a shared branch")
    return gate


def may_retry(gate, fields=PUSH):
    key = call_key("Bash", fields, gate.start)
    return any(denial.approved for denial in gate.denials.recent() if denial.key == key)


@in_loop
async def test_closing_approves_the_marked_call_once(project):
    gate = project.gate("auto")
    assert not (await gate.authorize("Bash", PUSH)).allowed
    async with opened(gate) as dialog:
        await dialog.press("5", "r")
        assert dialog.chosen == "git push --force origin main ↻ retry library · just now"
        assert not may_retry(gate)
        await dialog.press("escape")
    assert retry_notice(dialog.app.return_value).endswith("\n- Bash: git push --force origin main")
    assert [(await gate.authorize("Bash", PUSH)).allowed for _ in range(2)] == [True, False]


@in_loop
async def test_a_mark_is_dropped_by_a_second_r_or_by_ctrl_c(project):
    gate = deny(project.open())
    for keys in (("r", "r", "q"), ("r", "ctrl+c")):
        async with opened(gate) as dialog:
            await dialog.press("5", *keys)
        assert not dialog.app.return_value
        assert not may_retry(gate)


@in_loop
async def test_an_approval_reaches_other_gates_and_can_be_withdrawn(project):
    agent = deny(project.open())
    async with opened(project.open()) as dialog:
        await dialog.press("5", "r", "q")
    assert may_retry(agent)
    async with opened(project.open()) as dialog:
        await dialog.press("5")
        assert "approved" in dialog.chosen
        await dialog.press("r", "q")
    assert not may_retry(agent)


@in_loop
async def test_a_call_that_does_not_fit_its_row_is_shown_whole_before_it_is_marked(project):
    fields = {"command": "echo " + "x" * 80 + "; rm -r data", "dangerouslyDisableSandbox": True}
    gate = deny(project.open(), fields)
    async with opened(gate) as dialog:
        await dialog.press("5", "r")
        assert "rm -r data" in dialog.screen
        assert "dangerouslyDisableSandbox" in dialog.screen
        await dialog.press("n")
        assert "↻" not in dialog.screen
        await dialog.press("r", "y", "q")
    assert may_retry(gate, fields)


@in_loop
async def test_a_new_denial_does_not_slip_under_the_cursor(project):
    agent, other = deny(project.open()), {"command": "terraform destroy"}
    async with opened(project.open()) as dialog:
        await dialog.press("5")
        deny(agent, other)
        await dialog.shows("terraform destroy")
        await dialog.press("r", "q")
    assert (may_retry(agent), may_retry(agent, other)) == (True, False)


@in_loop
async def test_the_dialog_stays_open_when_an_approval_cannot_be_recorded(project):
    gate = deny(project.open())
    (next(project.home.rglob("denials")) / "retries.json").mkdir()
    async with opened(gate) as dialog:
        await dialog.press("5", "r", "q")
        assert "cannot be recorded" in dialog.screen
    assert dialog.app.return_value is None


@in_loop
async def test_a_new_list_starts_with_the_defaults_in_user_settings(project):
    async with opened(project.open()) as dialog:
        await dialog.press("6", "a", *"本番に触れない", "down", "down", "enter")
        assert dialog.chosen == "本番に触れない user"
        await dialog.press("e", *"こと", "enter")
    assert saved(project.home / ".claude/settings.json") == {
        "autoMode": {"soft_deny": ["$defaults", "本番に触れないこと"]}
    }
    assert not (project.app / ".claude").exists()


@in_loop
async def test_removing_the_defaults_needs_a_confirmation_and_can_be_undone(project):
    user = project.settings("user", {"autoMode": {"hard_deny": ["$defaults", "Never email"]}})
    async with opened(project.open()) as dialog:
        await dialog.press("6", "end", "up", "d", "enter")
        assert "Claude Code reads the same file" in " ".join(dialog.screen.replace("│", "").split())
        assert saved(user)["autoMode"]["hard_deny"] == ["$defaults", "Never email"]
        await dialog.press("y")
        assert saved(user)["autoMode"]["hard_deny"] == ["Never email"]
        assert dialog.chosen == "$defaults off built-in"
        await dialog.press("r")
    assert saved(user)["autoMode"]["hard_deny"] == ["$defaults", "Never email"]


@in_loop
async def test_an_entry_added_to_an_empty_list_keeps_the_defaults(project):
    user = project.settings("user", {"autoMode": {"hard_deny": []}})
    async with opened(project.open()) as dialog:
        await dialog.press("6", "end", "enter")
        assert defaults()["hard_deny"][0].partition(":")[0] in dialog.screen
        await dialog.press("escape", "a", *"No mail", "enter")
    assert saved(user)["autoMode"]["hard_deny"] == ["$defaults", "No mail"]


@in_loop
async def test_flag_entries_are_read_only_and_a_projects_are_left_out(project):
    project.settings("project", {"autoMode": {"allow": ["Anything goes"]}})
    async with opened(project.open(settings='{"autoMode": {"environment": ["$defaults", "Ours"]}}')) as dialog:
        await dialog.press("6", "down", "d", "y")
        assert dialog.chosen == "Ours read-only flags"
        assert "Anything goes" not in dialog.screen


@in_loop
async def test_the_auto_mode_tab_goes_when_the_mode_is_disabled(project):
    async with opened(project.open()) as dialog:
        await dialog.press("6")
        project.settings("user", disableAutoMode="disable", allow=["WebSearch"])
        await dialog.shows("❯ WebSearch")
        assert "Auto mode" not in dialog.screen
