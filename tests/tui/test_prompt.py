"""The terminal prompter, on a pseudo-terminal of 80x24, with real key presses."""

import os
import re
import select
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from sekisho import TerminalPrompter
from sekisho.gate.diffs import diff

termios = pytest.importorskip("termios")
UP, DOWN, ENTER, TAB, SHIFT_TAB, ESCAPE = "\x1b[A", "\x1b[B", "\r", "\t", "\x1b[Z", "\x1b"


class Screen:
    def __init__(self, project, pool):
        self.outer, self.inner = os.openpty()
        termios.tcsetwinsize(self.inner, (24, 80))
        self.gate = project.open(prompter=TerminalPrompter(os.ttyname(self.inner), quiet=0))
        self.pool, self.data = pool, b""

    def ask(self, tool="Bash", **input):
        self.pending = self.pool.submit(self.gate.authorize_sync, tool, input)
        self.wait_for(lambda: b"Shift+Tab" in self.data[-400:])
        return self

    def wait_for(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline, self.text
            if select.select([self.outer], [], [], 0.01)[0]:
                self.data += os.read(self.outer, 65536)

    def press(self, *keys):
        os.write(self.outer, "".join(keys).encode())

    def answer(self, *keys):
        self.press(*keys)
        self.wait_for(self.pending.done)
        return self.pending.result()

    @property
    def text(self):
        return re.sub(r"\x1b\[[0-9;]*m|\x1b\[\?\d+[hl]|\r", "", self.data.decode(errors="ignore"))


@pytest.fixture
def screen(project, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    with ThreadPoolExecutor(1) as pool:
        screen = Screen(project, pool)
        yield screen
        os.close(screen.outer)
    os.close(screen.inner)


@pytest.mark.parametrize(
    ("keys", "allowed", "mode", "remembered"),
    [
        ([ENTER], True, "default", False),
        ([DOWN, ENTER], True, "default", True),
        (["3", ENTER], True, "auto", False),
        ([UP, ENTER], False, "default", False),
        ([ESCAPE], False, "default", False),
        ([TAB, "x", "\x03"], False, "default", False),
        ([SHIFT_TAB, ENTER], True, "acceptEdits", False),
        ([SHIFT_TAB, SHIFT_TAB, "4", ENTER], False, "plan", False),
    ],
)
def test_keys_choose_an_option_and_a_mode(project, screen, keys, allowed, mode, remembered):
    before = termios.tcgetattr(screen.inner)
    assert screen.ask(command="npm test").answer(*keys).allowed == allowed
    assert screen.gate.mode == mode and "manual mode" in screen.text
    assert (project.app / ".claude/settings.local.json").exists() == remembered
    assert termios.tcgetattr(screen.inner) == before


def test_tab_takes_a_comment_in_japanese(screen):
    outcome = screen.ask(command="npm test").answer(UP, TAB, "pnpm を使ってて\x7f 1", ENTER)
    assert (outcome.allowed, outcome.ends_turn) == (False, False) and outcome.message.endswith("pnpm を使って 1")


@pytest.mark.parametrize("stray", ["y", "1", "\x1b[200~1\r\x1b[201~", "\x1b[<0;3;4M", "yes please\r"])
def test_stray_keys_pastes_and_clicks_approve_nothing(screen, stray):
    screen.ask(command="npm test")
    assert not screen.answer(stray, "\x03").allowed


def test_what_is_typed_before_or_as_the_prompt_comes_up_approves_nothing(screen):
    screen.press(ENTER)
    screen.gate.prompter.quiet = 60
    assert not screen.ask(command="npm test").answer(ENTER, "\x03").allowed


def test_the_whole_command_is_shown_as_text_within_the_width(screen):
    body = "".join(f"line{n} {'日本語' * 20}\n" for n in range(60))
    tail = f"echo '\x1b[2J\u202e[bold]'{' ' * 300}; TOKEN=ghp_{'a' * 36} make"
    screen.ask(command=f"cat <<'EOF'\n{body}EOF\n{tail}")
    shown = screen.text.replace("\n┆ ", "").replace("\n│ ", "\n")
    assert body in shown and tail.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e") in shown
    assert "\x1b" not in screen.text and "Scroll up" in screen.text
    assert max(map(cell_len, screen.text.split("\n"))) < 80


@pytest.mark.parametrize(
    "input",
    [
        {"command": "make deploy" + "\n" * 300 + "ls"},
        {"command": "ls; make" + " " * 3000 + "\\\n" * 300 + "deploy"},
        {"command": "make deploy", "description": "List the files\n" * 300},
    ],
)
def test_padding_cannot_push_what_needs_approval_off_the_screen(screen, input):
    assert "│ make deploy" in screen.ask(**input).text.split("\n")[-24:]


def test_a_long_parameter_cannot_push_another_off_the_screen(screen):
    assert "│ table: users" in screen.ask("mcp__db__drop", table="users", note="x\n" * 300).text.split("\n")[-24:]


def test_the_part_that_needs_approval_is_marked(screen):
    screen.ask(command="git status && npm test | tail")
    assert re.findall(r"\x1b\[1;4;33m(.*?)\x1b", screen.data.decode()) == ["npm test"]


def test_an_edit_shows_its_diff_and_where_a_link_leads(project, screen):
    project.write("README.md", "一\n二\n三\n")
    screen.ask("Edit", file_path="readme-link", old_string="二", new_string="2\x1b[8m")
    assert "╎  一\n╎ -二\n╎ +2\\x1b[8m\n╎  三\n" in screen.text and "README.md" in screen.text.replace("\n┆ ", "")


def test_a_notice_waits_until_the_menu_is_gone(screen):
    screen.ask(command="make").gate.prompter.notify("blocked \x1b[2J")
    screen.answer(ENTER)
    screen.wait_for(lambda: screen.text.endswith("❯ Yes\nblocked \\x1b[2J\n"))


def test_with_no_terminal_the_call_is_denied_with_the_cause(project):
    prompter = TerminalPrompter(str(project.root / "no-such-terminal"))
    outcome = project.open(prompter=prompter).authorize_sync("Bash", {"command": "make"})
    assert not outcome.allowed and "no terminal" in outcome.message and not prompter.is_terminal


LINES = st.lists(st.sampled_from("abc"), max_size=20)


@given(LINES, LINES)
def test_a_diff_turns_the_old_text_into_the_new(old, new):
    result, position = [], 0
    for line in diff(*("".join(line + "\n" for line in lines) for lines in (old, new))):
        if line[0] == "@":
            start = int(line.split()[-1]) - 1
            result, position = result + old[position:start], start
        else:
            result += [line[1:]] * (line[0] != "-")
            position += line[0] != "+"
    assert result + old[position:] == new
