"""Commands really run after the hook has seen them, and undo brings everything back."""

import random

import pytest
from undo.scene import snapshot

NESTED = "mkdir -p sub/empty && cd sub && git init -q && echo a > a && git add a && git commit -qm a && echo b >> a"
TOPIC = "git checkout -qb topic && echo t > t.txt && git add t.txt && git commit -qm t && git checkout -q main"
STAGED = "echo staged > notes.txt && git add notes.txt && echo later > notes.txt && echo n > new.txt && git add new.txt"
STASHES = "git stash -q && echo two > notes.txt && git stash push -qu -m 'second one'"
WORKTREE = "git worktree add -q {} ../tree && cd ../tree && echo k > .env && echo w > work.txt && echo m >> notes.txt"


@pytest.mark.parametrize(
    ("before", "command"),
    [
        (NESTED, "rm -rf sub"),
        ("true", "rm .env"),
        ("true", "cp .env.example .env"),
        ("mkdir in && for n in 1 2 3; do echo $n > in/$n.txt; done", "for f in in/*.txt; do mv $f all.txt; done"),
    ],
)
def test_the_known_losses_come_back_after_a_real_hook_call(scene, before, command):
    scene.shell(before)
    assert scene.project.open(mode="auto").check("Bash", {"command": command}).verdict == "allow"
    tree = snapshot(scene.app)
    assert b"deny" not in scene.real_hook(command, "auto").stdout
    scene.shell(command)
    assert snapshot(scene.app) != tree
    done = scene.project.cli("undo", "--yes")
    assert (done.returncode, done.stderr) == (0, "")
    assert snapshot(scene.app) == tree


@pytest.mark.parametrize(
    ("before", "command"),
    [
        ("true", "git checkout -- src/app.py"),
        ("true", "git checkout ."),
        ("true", "git checkout '*.py'"),
        ("true", "cd src && git checkout app.py"),
        (STAGED, "git checkout HEAD -- notes.txt"),
        (TOPIC + " && echo mine > t.txt", "git checkout topic t.txt"),
        (TOPIC + " && echo mine > t.txt", "git checkout -f topic"),
        (TOPIC, "git checkout -f -"),
        (TOPIC, "git switch -f topic"),
        (TOPIC, "git branch -f topic main"),
        ("true", "git restore src"),
        ("git update-index --assume-unchanged src/app.py", "git restore src"),
        (STAGED, "git restore --staged --worktree ."),
        (STAGED, "git reset --hard"),
        (TOPIC + " && git merge -q topic && " + STAGED, "git reset --hard HEAD~1"),
        ("true", "git add -A && git reset --hard"),
        ("true", "git clean -f"),
        ("true", "git clean -n --no-dry-run -f"),
        ("mkdir -p a/empty b && echo x > a/x && ln -s x a/link", "git clean -fd"),
        ("mkdir a && echo x > a/x.tmp && echo y > a/y", "git clean -f '*.tmp'"),
        ("mkdir src/a && echo x > src/a/x && echo y > src/a/y", "cd src/a && git clean -fd"),
        ("mkdir -p src/a/b && echo x > src/a/b/x && echo y > src/a/y", "git clean -f src/a/b/x"),
        ("rm -r build && echo l > a.log", "git clean -fdx"),
        ("rm -r build && mkdir u && echo l > u/a.log && echo k > u/k", "git clean -fX"),
        (NESTED, "git clean -ffd"),
        (STASHES, "git stash drop"),
        (STASHES, "git stash drop 'stash@{1}'"),
        (STASHES, "git stash drop && git stash drop"),
        (STASHES, "git stash clear"),
        ("true", "git stash -u && git stash drop"),
        (TOPIC, "git branch -D topic"),
        (TOPIC + " && git branch twin topic", "git branch --delete --force topic twin"),
        (WORKTREE.format("-b tree"), "git worktree remove --force ../tree"),
        (WORKTREE.format("--detach") + " && git commit -qam d", "git worktree remove -f tree"),
        (STAGED, "git rm -f notes.txt"),
        ("true", "git rm -rf src"),
    ],
)
def test_what_git_throws_away_comes_back_even_after_gc(scene, before, command):
    scene.shell(before)
    around = scene.app.parent

    def state():
        files = {name: what for name, what in snapshot(around).items() if not name.startswith("app/.git/")}
        return files, scene.git_state()

    start, untouched = state(), snapshot(around)
    assert b"deny" not in scene.real_hook(command).stdout
    assert snapshot(around) == untouched  # Saving changes nothing in the repository.
    scene.shell(f"({command}) && git reflog expire --expire-unreachable=now HEAD main && git gc -q --prune=now")
    assert state() != start
    scene.undo.restore()
    assert state() == start
    scene.git("fsck", "--full")


NAMES = [
    "a",
    "b c",
    "d/e",
    "d/f",
    "d",
    "d/",
    "g",
    "link",
    "dirlink",
    "dirlink/e",
    "new",
    "d/new",
    "empty",
    ".env",
    "日本",
]
TREE = """echo a > a && chmod 750 a && echo bc > 'b c' && mkdir -p d/deep/er empty && echo e > d/e && echo a > d/f
    echo g > g && git add g d/e && git commit -qm g && ln -s a link && ln -s d dirlink
    echo j > 日本 && chmod 700 d"""
FORMS = [
    "rm {}",
    "rm -rf {} {}",
    "rm -f d/*",
    "mv {} {}",
    "mv -T {} {}",
    "mv {} {} d",
    "cp {} {}",
    "cp -a {} {}",
    "cp -r {} {}",
    "sed -i s/./X/ {}",
    "sed -i.bak s/./X/ {}",
    "echo t | tee {} {}",
    "echo r > {}",
    "cat {} > {}",
    ": > {}",
    "find d -type f -delete",
]


def generated_line(seed):
    chance = random.Random(seed)
    forms = chance.choices(FORMS, k=chance.randint(1, 3))
    return "; ".join(form.format(*(f"'{name}'" for name in chance.sample(NAMES, 2))) for form in forms)


def files_in(tree):
    return {content for _, content in tree.values() if content is not None}


@pytest.mark.parametrize("seed", range(60))
def test_a_generated_line_is_undone_byte_for_byte(scene, seed):
    line = generated_line(seed)
    scene.shell(TREE)
    before = snapshot(scene.app)
    scene.act(line, check=False)
    after = snapshot(scene.app)
    records = list(scene.store.glob("calls/*"))
    if not records:  # Then nothing may be lost but what git has.
        assert files_in(before) - files_in(after) <= {b"g\n", b"e\n"}, line
        return
    done = scene.undo.restore(records[0].name[:8])
    assert snapshot(scene.app) == before, line
    if done.overwritten:
        scene.undo.restore(done.overwritten)
        assert snapshot(scene.app) == after, line
