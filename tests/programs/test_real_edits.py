"""The file utilities that acceptEdits takes are run for real: every path that they change is reported."""

import os
import random
import shlex

import pytest
from programs.harness import ROUNDS, confined, is_optional, needs, options_of, parts_of, specs

from sekisho.disk.world import is_under
from sekisho.effects.files import CHANGES, REMOVE
from sekisho.effects.parts import EDIT, OTHER

EDITORS = [key for key, spec in specs().items() if spec.entry.kind is EDIT or spec.entry.edits_in_place]
PATHS = """a.txt b.txt d d/ d/. d/a.txt d/sub d/sub/.. e e/f/g new new/ new/inner file-link dir-link dir-link/ dead-link
    dir-link/o.txt dir-link/../up ../out ../out/o.txt ../gone/../app/x - .""".split()
VALUES = ["755", "d", "dir-link", ".bak", "../out/*", "s/x/y/", "2020-01-01", "a.txt"]


def lay(root):
    for folder in ("app/d/sub", "app/e/f/g", "out/deep"):
        (root / folder).mkdir(parents=True)
    for name in ("app/a.txt", "app/b.txt", "app/d/a.txt", "app/d/sub/c.txt", "out/o.txt", "out/deep/p.txt"):
        (root / name).write_text("x " + name)
    links = {"file-link": "../out/o.txt", "dir-link": "../out", "dead-link": "../out/none", "d/link": "../../out/deep"}
    for name, target in {**links, "e/a.txt": "../../out/o.txt"}.items():
        (root / "app" / name).symlink_to(target)


def snapshot(root):
    """A folder's own times change with its entries, so only its mode counts."""
    found = {}
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            status = os.lstat(path := f"{folder}/{name}")
            is_folder = name in folders and not os.path.islink(path)
            found[path] = status.st_mode if is_folder else (status.st_ino, status.st_size, status.st_mtime_ns)
    return found


def invocation(key, rng):
    words = [key]
    safe = [(name, option) for name, option in options_of(key) if not option.unsafe]
    for name, option in rng.sample(safe, rng.randrange(3)):
        attached = is_optional(option) and rng.random() < 0.5
        words += [name + ("=" * (name[1] == "-") + rng.choice(VALUES)) * attached]
        words += rng.sample(VALUES, option.words)
    usual = {"sed": ["-i", "s/x/y/"], "cp": ["-r"], "rm": ["-r"], "mkdir": ["-p"], "rmdir": ["-p"]}.get(key, [])
    words += usual if key == "sed" or rng.random() < 0.5 else []
    return words + rng.sample(PATHS, rng.choice([2, 2, 2, 3] if key in ("cp", "mv") else [1, 2]))


@pytest.mark.parametrize("key", EDITORS)
def test_every_path_that_a_file_utility_changes_is_reported(project, key):
    needs(key)
    rng, cases = random.Random(key), []
    for number in range((120 if key in ("cp", "mv") else 40) * ROUNDS):
        argv, root = invocation(key, rng), project.root / "cases" / str(number)
        lay(root)
        project.app = root / "app"
        [part] = parts_of(project.gate(), argv)
        if part.kind != OTHER:
            cases.append((argv, root, [file for file in part.files if file.access in CHANGES], snapshot(root)))
    script = "\n".join(f"cd {root}/app && {shlex.join(argv)} </dev/null" for argv, root, _, _ in cases)
    confined(project, script, project.root / "cases")
    changes, missed = 0, []
    for argv, root, files, before in cases:
        after = snapshot(root)
        named = {path for file in files for path in file.trail}
        emptied = [path for file in files if file.access == REMOVE and file.tree for path in file.trail]
        for path in {path for path, _ in before.items() ^ after.items()} - named:
            is_new_parent = path not in before and any(is_under(inner, path) for inner in named)
            if not is_new_parent and not any(is_under(path, folder) for folder in emptied):
                missed.append(f"{shlex.join(argv)}: {os.path.relpath(path, root)}")
        changes += before != after
    assert changes
    assert not missed, "\n".join(missed[:12])
