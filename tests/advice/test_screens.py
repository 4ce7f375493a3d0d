"""What a person meets on a terminal, and in a shell."""

import os
import pty
import subprocess
import sys
import termios

import pytest

from sekisho.cli.style import width


def on_a_terminal(project, columns, *arguments):
    terminal, child = pty.openpty()
    termios.tcsetwinsize(child, (24, columns))
    command = [sys.executable, "-m", "sekisho", *arguments]
    subprocess.run(command, cwd=project.app, env=project.env | {"NO_COLOR": "1"}, stdout=child)
    text = os.read(terminal, 65536).decode()
    os.close(terminal)
    os.close(child)
    return text.splitlines()


def test_on_a_narrow_terminal_the_underline_stays_under_its_command(shared_project):
    line = "echo 終わりました、ありがとうございました | sort | uniq -c && npm test && echo " + "x" * 40
    lines = on_a_terminal(shared_project, 60, "check", line)
    assert max(map(width, lines)) <= 60
    assert lines[3].index("^" * len("npm test")) == width(lines[2].partition("npm test")[0])


def test_a_command_without_quotes_is_told_to_have_them(shared_project):
    done = shared_project.cli("check", "git", "status")
    assert (done.returncode, "in quotes" in done.stderr) == (2, True)


@pytest.mark.parametrize("words", ["--help", "check ls"])
def test_output_that_cannot_be_written_is_named_as_the_cause(shared_project, words):
    command = [sys.executable, "-m", "sekisho", *words.split()]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, cwd=shared_project.app, env=shared_project.env, stdout=full, stderr=-1)
    assert (done.returncode, done.stderr) == (2, b"sekisho: standard output: No space left on device\n")


def test_bash_completes_files_and_modes(shared_project):
    script = shared_project.cli("completion", "bash").stdout
    for words, expected in (("lint pack", "package.json"), ("check --permission-mode acc", "acceptEdits")):
        ask = f"COMP_WORDS=(sekisho {words}); COMP_CWORD={len(words.split())}; _shtab_sekisho; echo ${{COMPREPLY[@]}}"
        options = {"cwd": shared_project.app, "env": shared_project.env, "capture_output": True, "text": True}
        assert expected in subprocess.run(["bash"], input=f"{script}\n{ask}", **options).stdout.split()
