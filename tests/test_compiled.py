"""The files that are kept beside the bytecode never outlive their source, and never stop the hook."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sekisho
from sekisho.programs.catalogue import BUILT_IN, listing_for


@pytest.fixture
def package(project):
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(sekisho.__file__).parent, project.root / "tool/sekisho", ignore=ignore)


def hook(project, package, command):
    """What the copy's hook says about the command, and which of our modules Python's own importer had to find."""
    payload = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(project.app)}
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-v", package / "cli/entry.py", "claude"],
        input=json.dumps(payload | {"permission_mode": "default"}),
        env={"HOME": str(project.home)},
        cwd=project.app,
        capture_output=True,
        text=True,
        check=True,
    )
    imports = [line for line in done.stderr.splitlines() if line.startswith("import 'sekisho.")]
    found = {line.split("'")[1] for line in imports if "SourceFileLoader" in line}
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"], found


def test_the_second_call_takes_its_modules_from_the_pack(project, package):
    assert "sekisho.engine.decide" in hook(project, package, "git status")[1]
    assert hook(project, package, "git status") == (
        "allow",
        {"sekisho.cli", "sekisho.cli.hook", "sekisho.compiled", "sekisho.places"},
    )


def test_a_program_that_is_added_or_taken_away_counts_at_once(project, package):
    family = package / "programs/families/text.py"
    source = family.read_text()
    assert hook(project, package, "sayhello")[0] == ""
    family.write_text(source + 'PROGRAMS.append(Program("sayhello", kind=READ_ONLY, operands=[TEXT]))\n')
    assert hook(project, package, "sayhello")[0] == "allow"
    family.write_text(source)
    assert hook(project, package, "sayhello")[0] == ""


@pytest.mark.parametrize("kept", [0, 3, 100, 0.5])
def test_a_file_that_was_cut_short_is_made_again(project, package, kept):
    hook(project, package, "git status")
    files = list(package.glob("__pycache__/*.cache"))
    assert len(files) == 2
    for file in files:
        content = file.read_bytes()
        file.write_bytes(content[: int(len(content) * kept) if isinstance(kept, float) else kept])
    assert hook(project, package, "git status")[0] == "allow"
    assert "sekisho.engine.decide" not in hook(project, package, "git status")[1]


def test_the_index_says_what_the_entries_say():
    for name in BUILT_IN.names():
        listing, (_, spec) = listing_for(name), BUILT_IN.identify(name)
        if spec is not None:
            assert (listing.key, listing.has_masking) == (spec.root.key, bool(spec.root.entry.masking)), name
            assert listing.is_interpreter or not spec.entry.language, name
