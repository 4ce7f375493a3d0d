"""Path patterns against git."""

import random
import subprocess

from disk.gitignore import ignore_file

from sekisho.disk.pathset import PathSet

NAMES = ["a", "b", "ab", ".a", "a.b", "a b", "[a]", "*"]
SEGMENTS = [
    *NAMES[:6],
    "*",
    "**",
    "?",
    "a*",
    "*b",
    "*.?",
    "[ab]",
    "[!a]*",
    "[a-b]b",
    "[[:alpha:]]",
    "\\*",
    "\\[a]",
    "a**",
]


def test_path_patterns_agree_with_git(project):
    chance = random.Random(1)
    files, expected = [], set()
    for number in range(300):
        folder = f"case{number}"
        lines = [
            chance.choice(["", "", "!"]) + chance.choice(["", "/"])
            + "/".join(chance.choices(SEGMENTS, k=chance.randint(1, 3))) + chance.choice(["", "", "/"])
            for _ in range(chance.randint(1, 3))
        ]  # fmt: skip
        text = "\n".join(line for line in lines if "a**/" not in line)  # git reads `a**/` as `a*/**/` by accident
        project.write(f"{folder}/.gitignore", text)
        patterns = PathSet(ignore_file(text, f"/{folder}"))
        for _ in range(30):
            files.append(f"{folder}/" + "/".join(chance.choices(NAMES, k=chance.randint(1, 4))))
            if patterns.match("/" + files[-1], is_folder=False):
                expected.add(files[-1])
    command = ["git", "check-ignore", "--stdin", "-z"]
    done = subprocess.run(
        command, cwd=project.app, env=project.env, input="\0".join(files), capture_output=True, text=True
    )
    assert len(expected) > 250
    assert set(done.stdout.split("\0")) - {""} == expected
