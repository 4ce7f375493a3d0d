"""The command, the dialog's tab, links that have appeared, and processes that are killed or run at once."""

import itertools
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from tui.driving import in_loop, opened
from undo.scene import snapshot

from sekisho.undo import restoring
from sekisho.undo.items import CannotRestore


def test_it_shows_what_it_would_do_and_waits_for_a_yes(scene):
    scene.act("cp .env.example .env && rm draft.txt")
    for answer in ("", "n\n"):
        done = scene.project.cli("undo", input=answer)
        assert done.returncode == 1 and "restore  .env\n  restore  draft.txt" in done.stdout
        assert "only-copy" not in done.stdout and not (scene.app / "draft.txt").exists()
    assert json.loads(scene.project.cli("undo", "--json").stdout)["restored"] is False
    done = scene.project.cli("undo", input="y\n")
    assert done.returncode == 0 and (scene.app / ".env").read_text() == "TOKEN=only-copy\n"
    assert json.loads(scene.project.cli("undo", done.stdout.split()[-1], "--yes", "--json").stdout)["restored"]
    assert (scene.app / ".env").read_text() == "x\n" and not (scene.app / "draft.txt").exists()


def test_ids_and_single_paths(scene):
    scene.act("rm -r src")
    scene.act("rm draft.txt .env")
    latest, earlier = scene.listed()
    assert (latest["call"], earlier["call"]) == ("rm draft.txt .env", "rm -r src")
    assert scene.project.cli("undo", "../src/app.py", "--yes", cwd=scene.app / "docs").returncode == 0
    assert os.listdir(scene.app / "src") == ["app.py"]
    assert scene.project.cli("undo", latest["id"], ".env", "--yes").returncode == 0
    assert (scene.app / ".env").exists() and not (scene.app / "draft.txt").exists()
    assert scene.project.cli("undo", "README.md", "--yes").returncode == 1
    assert scene.project.cli("undo", "", "--yes").returncode == 2
    assert "no saved call has the id 00000000" in scene.project.cli("undo", "00000000").stderr
    assert scene.project.cli("undo", "--list", cwd=scene.app / "../other").stdout == "There is nothing to undo.\n"


def test_awkward_names_come_back_and_stay_text(scene):
    (scene.app / "odd").mkdir()
    for name in (b"\xff\xfe", b"a\nb", b"\x1b[31m", b":(top)x", b"*", b"-rf"):
        (scene.app / "odd" / os.fsdecode(name)).write_bytes(name)
    scene.git("add", "odd/a\nb")
    tree = snapshot(scene.app)
    scene.act("git add -A; git reset --hard")
    shown = scene.project.cli("undo", "--list").stdout + scene.project.cli("undo", "--yes").stdout
    assert "\x1b" not in shown and snapshot(scene.app) == tree


def test_a_large_file_comes_back(scene):
    data = os.urandom(3_000_000)
    (scene.app / "data.bin").write_bytes(data)
    scene.act("echo x > data.bin")
    scene.undo.restore()
    assert (scene.app / "data.bin").read_bytes() == data


def test_later_work_in_the_way_is_saved_and_later_work_beside_it_stays(scene):
    scene.act("rm draft.txt; cp -r docs copy")
    scene.write("draft.txt/build/inner.txt", "in the way\n")
    scene.write("copy/later.txt", "beside\n")
    later = snapshot(scene.app)
    done = scene.undo.restore()
    assert (scene.app / "draft.txt").read_text() == "draft\n" and os.listdir(scene.app / "copy") == ["later.txt"]
    scene.undo.restore(done.overwritten)
    assert snapshot(scene.app) == later


def test_later_commits_on_a_restored_branch_are_saved(scene):
    scene.git("commit", "-qam", "second")
    scene.act("git reset --hard HEAD~1")
    scene.git("commit", "--allow-empty", "-qm", "third")
    done = scene.undo.restore()
    assert scene.git("log", "--format=%s").stdout.split() == ["second", "first"]
    scene.shell("git reflog expire --expire=now --all && git gc -q --prune=now")
    scene.undo.restore(done.overwritten)
    assert scene.git("log", "--format=%s").stdout.split() == ["third", "first"]


@pytest.mark.parametrize(
    ("command", "then"),
    [("rm draft.txt", "ln -s ../other/data.txt draft.txt"), ("rm -r src", "ln -s ../other src")],
)
def test_a_new_link_in_the_place_of_what_was_saved_is_replaced(scene, command, then):
    tree = snapshot(scene.app), snapshot(scene.app / "../other")
    scene.act(command)
    scene.shell(then)
    scene.undo.restore()
    assert (snapshot(scene.app), snapshot(scene.app / "../other")) == tree


@pytest.mark.parametrize("appears_late", [False, True])
def test_a_new_link_on_the_way_stops_the_restore(scene, appears_late, monkeypatch):
    outside = snapshot(scene.app / "../other")
    scene.act("rm src/app.py; echo x > src/data.txt")
    swap = "mv src moved && ln -s ../other src"
    if appears_late:  # After every check, just before the first write.
        write = restoring._Restore._write_files
        monkeypatch.setattr(restoring._Restore, "_write_files", lambda *given: scene.shell(swap) or write(*given))
    else:
        scene.shell(swap)
    with pytest.raises(OSError, match="src"):
        scene.undo.restore()
    assert snapshot(scene.app / "../other") == outside


def test_a_damaged_copy_is_not_restored(scene):
    scene.act("echo new > draft.txt")
    next(scene.store.glob("contents/*")).write_text("drift\n")
    with pytest.raises(CannotRestore, match="damaged"):
        scene.undo.restore()
    assert (scene.app / "draft.txt").read_text() == "new\n"


def is_killed(work, step):
    """Do `work` in a child process that is killed before its change number `step`. False if it ends first."""
    child = os.fork()
    if child == 0:
        steps = itertools.count()

        def dying(real):
            def call(*given, **more):
                if next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return real(*given, **more)

            return call

        try:
            for name in ("replace", "unlink", "mkdir", "rmdir", "symlink", "chmod"):
                setattr(os, name, dying(getattr(os, name)))
            work()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def test_a_save_killed_at_any_point_loses_nothing(scene):
    tree = snapshot(scene.app)
    for step in itertools.count():
        scene.shell(f"rm -rf {scene.store}")
        scene.act("rm draft.txt")
        was_killed = is_killed(lambda: scene.hook("rm -r src .env"), step)
        assert scene.offered() == ["rm draft.txt"]
        scene.act("rm -r src .env")
        scene.undo.restore()
        scene.undo.restore()
        assert snapshot(scene.app) == tree
        if not was_killed:
            break
    assert step > 5


def test_a_restore_killed_at_any_point_loses_nothing(scene):
    (scene.app / "src/link").symlink_to("app.py")
    tree = snapshot(scene.app)
    for step in itertools.count():
        scene.act("rm -r src; echo agent > .env; echo made > made.txt; rm draft.txt")
        id = scene.undo.find().id
        scene.write("draft.txt/later", f"later {step}\n")
        was_killed = is_killed(lambda: scene.undo.restore(), step)
        scene.undo.restore(id)
        assert snapshot(scene.app) == tree
        assert f"later {step}\n".encode() in scene.stored()
        if not was_killed:
            break
    assert step > 15


def test_eight_saves_and_then_eight_restores_at_once(scene):
    for number in range(8):
        for name in range(30):
            scene.write(f"work{number}/{name}.txt", f"{name} {number % 2}\n")
    tree = snapshot(scene.app)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(scene.real_hook, (f"rm -r work{number}" for number in range(8))))
        assert not any(b'"ask"' in answer.stdout for answer in answers)
        scene.shell("rm -r work?")
        done = list(pool.map(lambda call: scene.project.cli("undo", call["id"], "--yes"), scene.listed()))
    assert [one.returncode for one in done] == [0] * 8
    assert snapshot(scene.app) == tree


@in_loop
async def test_the_dialog_restores_after_a_yes(scene):
    scene.act("rm draft.txt")
    async with opened(scene.project.open()) as dialog:
        await dialog.press("7")
        assert dialog.chosen.startswith("rm draft.txt") and "Saved draft.txt" in dialog.screen
        await dialog.press("r", "n")
        assert not (scene.app / "draft.txt").exists()
        await dialog.press("r")
        assert "restore  draft.txt" in dialog.screen
        await dialog.press("y")
        assert "There is nothing to undo." in dialog.screen
    assert (scene.app / "draft.txt").read_text() == "draft\n"


def test_a_branch_is_not_restored_without_its_history(scene):
    scene.shell(
        "git checkout -qb base && git commit -qam base && git checkout -qb top && git commit -q --allow-empty -m top"
    )
    scene.git("checkout", "main")
    scene.act("git branch -D top")
    top = scene.undo.find()
    scene.act("git branch -D base")
    scene.shell("git reflog expire --expire=now --all && git gc -q --prune=now")
    with pytest.raises(CannotRestore, match="later calls first"):
        scene.undo.restore(top)
    scene.undo.restore()
    scene.undo.restore(top)
    assert scene.git("log", "--format=%s", "top").stdout.split() == ["top", "base", "first"]


def test_a_branch_that_was_never_dropped_is_not_offered_once_it_has_grown(scene):
    scene.shell("git checkout -qb topic && git commit -qam one")
    scene.hook("git branch -D topic")
    scene.git("commit", "--allow-empty", "-m", "two")
    assert scene.stored() and scene.offered() == []


def test_a_half_resolved_conflict_comes_back(scene):
    scene.shell("git checkout -qb topic && git commit -qam one && git checkout -q main && echo b > src/app.py")
    scene.shell("git commit -qam two; git merge topic; echo by hand >> src/app.py")
    tree = snapshot(scene.app)
    scene.act("git reset --hard")
    scene.undo.restore()
    assert snapshot(scene.app) == tree and " M src/app.py" in scene.git("status", "--short").stdout
