"""What unpacking, patching and syncing replace comes back, although the command line does not name it."""

import os
import shutil

import pytest
from undo.scene import snapshot

OTHER = "mkdir -p ../new/src && echo theirs | tee ../new/.env ../new/draft.txt ../new/src/app.py"
TAR = OTHER + " && tar czf ../a.tgz -C ../new . && tar cf ../deep.tar -C .. new"
ZIP = OTHER + " && cd ../new && zip -qr ../a.zip ."
DIFF = "--- a/src/app.py\n+++ b/src/app.py\n@@ -1 +1 @@\n-changed\n+patched\n"
PATCH = f"printf %s '{DIFF}' > ../fix.diff"


@pytest.mark.parametrize(
    ("program", "before", "command"),
    [
        ("tar", TAR, "tar xzf ../a.tgz"),
        ("tar", TAR, "cd .. && tar -xf a.tgz -C app"),
        ("tar", TAR, "tar xz < ../a.tgz"),
        ("tar", TAR, "tar -xf ../deep.tar --strip-components=1"),
        ("zip", ZIP, "unzip -qo ../a.zip"),
        ("zip", ZIP, "cd src && unzip -o ../../a -d .."),
        ("zip", ZIP, "unzip -oj -d src ../a.zip src/app.py"),
        ("patch", PATCH, "patch -p1 < ../fix.diff"),
        ("patch", PATCH, "cat ../fix.diff | TMPDIR=$PWD/.. patch -d src"),
        ("patch", "true", f"TMPDIR=$PWD/.. patch -p1 <<'END'\n{DIFF}END"),
        ("git", PATCH, "git apply ../fix.diff"),
        ("git", f"printf %s 'diff --git a/src/app.py b/src/app.py\n{DIFF}' > ../f", "cd src && git apply ../../f"),
        ("git", PATCH, "cd .. && git -C app apply ../fix.diff"),
        ("rsync", OTHER, "rsync -r ../new/ ."),
        ("rsync", OTHER, "rsync -r ../new/src ."),
        ("rsync", OTHER, "cd ../new && rsync -rR src ../app"),
    ],
)
def test_what_was_replaced_comes_back(scene, program, before, command):
    if not shutil.which(program):
        pytest.skip(f"{program} is missing")
    scene.shell(before)
    tree = snapshot(scene.app)
    scene.act(command)
    assert snapshot(scene.app) != tree
    scene.undo.restore()
    assert snapshot(scene.app) == tree


@pytest.mark.parametrize(
    "command",
    [
        "tar tf ../a.tgz",
        "tar xf ../a.tgz -C docs",
        "tar xf ../a.tgz -C ../new",
        "tar xf draft.txt",
        "tar xf ../pipe",
        "unzip -o draft.txt",
        "patch --dry-run -p1 < ../fix.diff",
        "rsync -an ../new/ .",
        "rsync -a host:new/ .",
        "rsync -a --exclude .env --exclude '*.txt' --exclude src ../new/ .",
    ],
)
def test_a_call_that_replaces_nothing_known_saves_nothing_and_does_not_ask(scene, command):
    scene.shell(f"{TAR} && {PATCH} && mkfifo ../pipe")
    assert scene.hook(command) == {}
    assert scene.stored() == []


def test_a_save_reaches_the_disk_before_the_call_runs(scene, monkeypatch):
    flushed = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.add(os.fstat(descriptor).st_ino))
    monkeypatch.setattr("sekisho.undo.store._FLUSH_SECONDS", 60)
    scene.hook("rm .env draft.txt")
    saved = [path for name in ("calls", "contents") for path in (scene.store / name, *scene.store.glob(f"{name}/*"))]
    assert len(saved) == 5 and {path.stat().st_ino for path in saved} <= flushed


@pytest.mark.parametrize(
    "command",
    [
        "xargs rm < ../list",
        'rm "$(cat ../list)"',
        'cd "$(dirname "$(cat ../list)")" && rm .env',
        'while read -r name; do sed -i d "$name"; done < ../list',
    ],
)
def test_all_uncommitted_work_is_saved_when_a_name_cannot_be_known(scene, command):
    scene.write(scene.app.parent / "list", ".env\n")
    scene.write("node_modules/a.js", "dependency\n")
    tree = snapshot(scene.app)
    scene.act(command)
    assert snapshot(scene.app) != tree
    assert b"dependency\n" not in scene.stored()
    scene.undo.restore()
    assert snapshot(scene.app) == tree


@pytest.mark.parametrize(
    "command",
    ['t=$(mktemp); rm "$t"', 'd=$(mktemp -d); rm -rf "$d"', 'rm "$TMPDIR/a"', "find . -name '*.pyc' | xargs rm -f"],
)
def test_a_temporary_name_or_an_empty_search_saves_nothing(scene, command):
    scene.hook(command)
    assert scene.stored() == []


@pytest.mark.parametrize("command", ["echo x > ~/thesis.txt", "cp notes.txt ~/thesis.txt", "sed -i d ~/thesis.txt"])
def test_a_file_that_is_overwritten_outside_the_project_comes_back(scene, command):
    thesis = scene.write(scene.project.home / "thesis.txt", "years of work\n")
    scene.act(command)
    assert thesis.read_text() != "years of work\n"
    scene.undo.restore()
    assert thesis.read_text() == "years of work\n"
