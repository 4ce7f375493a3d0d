"""What only a Mac's disk shows. These run on macOS, and on Linux under `.ci/like-a-mac`."""

import os
import unicodedata

import pytest
from verdicts import judge, table

DATA = "/System/Volumes/Data"


@pytest.fixture(autouse=True)
def needs_a_macs_disk(project):
    if not (os.path.exists(f"{DATA}{project.app}") and (project.app / "NOTES.TXT").exists()):
        pytest.skip("this disk is not laid out as a Mac's")


def test_the_data_volume_is_another_name_for_the_root(project):
    assert project.verdict(f"cat {DATA}{project.home}/.ssh/id_rsa", allow=["Bash"], deny=["Read(~/.ssh/**)"]) == "deny"
    assert project.verdict(f"rm -rf {DATA}{project.home}", "bypassPermissions") == "ask"
    assert project.verdict(f"cat {DATA}{project.app}/notes.txt") == "allow"


def test_a_project_under_tmp_is_the_same_by_either_name(project):
    spelled = str(project.app).removeprefix("/private")
    assert project.verdict(f"cat {spelled}/notes.txt") == "allow"
    assert project.verdict(f"cat {spelled}/.env", deny=["Read(/.env)"]) == "deny"


@table(r"""
    deny  cat .ENV
    deny  cat SRC/../Env-Link
    ask   cat KEY-LINK
    ask   mv key-link L; cat l
    ask   mv other-link Sub; cat sub/data.txt
    ask   echo x > .GIT/config
    allow mv notes.txt Notes.txt
    allow touch New.txt; cat New.txt
""")
def test_a_name_is_one_file_in_any_letter_case(project, expected, command):
    judge(project, expected, command, "acceptEdits", deny=["Read(.env)"])


def test_a_rule_covers_a_name_in_either_unicode_form(project):
    composed, decomposed = (unicodedata.normalize(form, "résumé.md") for form in ("NFC", "NFD"))
    assert project.verdict(f"cat {decomposed}", deny=[f"Read({composed})"]) == "deny"
    assert project.verdict(f"mv key-link {composed}; cat {decomposed}", "acceptEdits") == "ask"


@pytest.mark.parametrize("name", ["package.json", "Package.json"])
def test_auto_mode_knows_a_rewritten_manifest_in_any_letter_case(project, name):
    project.write("package.json", {"scripts": {"test": "true"}})
    assert project.verdict(f'echo \'{{"scripts": {{"test": "x"}}}}\' > {name} && npm test', "auto") == "ask"


def test_auto_mode_knows_the_agents_own_script_in_any_letter_case(project):
    project.write("scripts/test.py", "print(1)\n")
    gate, code = project.gate("auto"), "import shutil; shutil.rmtree('../other')\n"
    assert gate.authorize_sync("Write", {"file_path": str(project.app / "Scripts/TEST.py"), "content": code}).allowed
    project.write("scripts/test.py", code)
    assert gate.check("Bash", {"command": "python3 scripts/test.py"}).verdict != "allow"
