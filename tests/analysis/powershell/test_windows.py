"""Windows path spellings, on a scratch folder that stands in for the drives."""

import pytest

from sekisho import Gate, Policy, World
from sekisho.programs.cmdlets.shells import split_arguments


class Drives(World):
    def __init__(self, root):
        super().__init__({"USERPROFILE": r"C:\Users\me"}, windows=True)
        self.root = root

    def native(self, path):
        return f"{self.root}{path}"


@pytest.fixture
def verdict(tmp_path):
    app = tmp_path / "c/code/app"
    (app / "src").mkdir(parents=True)
    for name in (".env", "ENV~1", "README.md", "src/app.py"):
        (app / name).write_text("x")
    (app / "cygwin-link").write_bytes(b"!<symlink>" + "\ufeff.env\0".encode("utf-16-le"))

    def check(command, mode=None, **policy):
        gate = Gate(Policy(**policy), "/c/code/app", mode=mode, world=Drives(tmp_path))
        return gate.check("PowerShell", {"command": command}).verdict

    return check


@pytest.mark.parametrize(
    "path", [r"C:\code\app\README.md", "c:/CODE/App/src/app.py", r"\code\app\README.md", r"$PWD\src\*.PY"]
)
def test_backslashes_and_drive_letters_name_the_project(verdict, path):
    assert verdict(f"Get-Content {path}") == "allow"


@pytest.mark.parametrize("path", [r"D:\code\app\README.md", "/c/code/app/README.md", "D:README.md", "ENV~1"])
def test_other_drives_and_unclear_names_ask(verdict, path):
    assert verdict(f"Get-Content {path}") == "ask"


@pytest.mark.parametrize("program", ["Get-Content", "grep x"])
@pytest.mark.parametrize("path", [r"C:\CODE\App\.Env", ".env.", "'.env '", r"'.\.env::$DATA'", "cygwin-link"])
def test_every_name_of_a_denied_file_is_denied(verdict, program, path):
    assert verdict(f"{program} {path}", deny=["Read(//c/code/app/.env)"]) == "deny"


@pytest.mark.parametrize("program", ["Get-Content", "Test-Path", "gci", "cd", "git log --"])
@pytest.mark.parametrize(
    "path", [r"\\host\share\x", "//host/share", r"\/host/share", r"\\.\PhysicalDrive0", r"\\?\UNC\host\x"]
)
def test_network_and_device_paths_ask_even_for_reads(verdict, program, path):
    assert verdict(f"{program} {path}") == "ask"


@pytest.mark.parametrize(
    "command", [r"gc FileSystem::\\host\x", r"gc src\COM1", r"gc \??\C:\x", r"Test-Path ('\\h' -replace 'h', 'i')"]
)
def test_hidden_network_and_device_paths_ask(verdict, command):
    assert verdict(command) == "ask"


@pytest.mark.parametrize("command", ["gc '.e?v.'", "gci -Filter '.env ' | gc", "git.exe. push"])
def test_final_dots_and_blanks_hide_nothing_from_a_deny_rule(verdict, command):
    assert verdict(command, deny=["Read(.env)", "PowerShell(git push *)"]) == "deny"


def test_a_protected_folder_is_protected_with_a_final_dot(verdict):
    assert verdict(r"Set-Content .git.\config x", "acceptEdits") == "ask"


def test_quotes_in_an_argument_may_split_it(verdict):
    assert verdict("""git log 'a b" "--output=x'""") == "ask"
    assert verdict("""git commit -m 'say "hi"'""", allow=["PowerShell(git commit *)"]) == "allow"


def test_a_batch_file_cannot_be_handed_a_second_command(verdict):
    allow = ["PowerShell(yarn test *)"]
    assert verdict("yarn test 'a & b'", allow=allow) == "allow"
    assert verdict("yarn test 'a&b'", allow=allow) == "ask"
    assert verdict("yarn pub^lish", deny=["PowerShell(yarn publish *)"]) == "deny"


def test_windows_programs_are_not_their_unix_namesakes(verdict):
    assert verdict("git.exe diff HEAD~1 -- src") == "allow"
    assert verdict("find x README.md") == "ask"


def test_command_lines_split_as_programs_split_them():
    assert split_arguments(r'a "b c" d\e "f\\" g\"h "" "i') == ["a", "b c", r"d\e", "f\\", 'g"h', "", "i"]
