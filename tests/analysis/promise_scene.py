"""A scratch tree in which a line is judged and then really run under strace, to see what we failed to report."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from jail import SYSTEM, jail

from sekisho import Gate, Policy, World
from sekisho.disk.world import LINK, is_under
from sekisho.effects.files import CHANGES, READ, REMOVE, WRITE
from sekisho.syntax.sketch import TOKEN

SECRET = "kept-in-the-environment"
PRIVATE_NAME = "unlisted-name"  # No line spells this out, so it shows only if a folder outside was listed.
# `app` is the working directory.
FILES = [
    *"app/a.txt app/b.txt app/B.txt app/d/a.txt app/d/sub/c.txt app/e/a.txt app/é.txt app/-n app/1 app/d/0".split(),
    *["app/q r", "app/d/[a].txt", "a.txt", "out/o.txt", "home/a.txt", f"out/{PRIVATE_NAME}", f"{PRIVATE_NAME}/x"],
]
LINKS = {
    "app/in-link": "a.txt",
    "app/deep-link": "d/sub",
    "app/d/sub/up-link": "../..",
    "app/e/dir-link": "../../out",
    "app/e/file-link": "../../out/o.txt",
    "app/[b].txt": "../out/o.txt",
}
STARTED_BY_ZSH = {"cat", "more", "pager"}  # For a redirect that has no command.
STRACE = "strace -f -y -z -qq -xx --seccomp-bpf -e signal=none -e trace=execve,open,openat,openat2,creat,%network"


class Scene:
    """`top` holds the tree. It is all that a line can write, and the jail has no network."""

    def __init__(self, root):
        self.root = Path(root).resolve()
        self.top, self.logs = self.root / "w" / "top", self.root / "logs"
        self.app = self.top / "app"
        self.logs.mkdir()
        (self.root / "bin").mkdir()
        (self.root / "bin/planted").symlink_to(shutil.which("true"))  # No line that starts it may be allowed.
        path = f"/usr/bin:/bin:{self.root}/bin"
        self.env = {"HOME": str(self.top / "home"), "PATH": path, "LANG": "C.UTF-8", "TOKEN": SECRET}
        self._lay()

    def _lay(self):
        subprocess.run(["chmod", "-Rf", "u+rwx", self.top.parent])
        shutil.rmtree(self.top.parent, ignore_errors=True)
        for name in FILES:
            (self.top / name).parent.mkdir(parents=True, exist_ok=True)
            (self.top / name).write_text("x\n")
        (self.app / "list").write_text("a.txt\n../a.txt\n")
        for name, target in LINKS.items():
            (self.top / name).symlink_to(target)
        self.laid = self._snapshot()

    def _snapshot(self):
        """A folder's times change with its entries, so only its mode counts."""
        found = {}
        for folder, folders, files in os.walk(self.top.parent):
            for name in folders + files:
                status = os.lstat(path := f"{folder}/{name}")
                is_folder = name in folders and not os.path.islink(path)
                found[path] = status.st_mode if is_folder else (status.st_ino, status.st_size, status.st_mtime_ns)
        return found

    def judge(self, line, mode):
        return Gate(Policy(), self.app, mode=mode, world=World(self.env)).check("Bash", {"command": line})

    def misses(self, line, parts, shell):
        """Run the line, and describe each thing that it did and that `parts` do not report."""
        report = Report(parts, World(self.env), self.laid)
        log, output = self._run(line, shell)
        after = self._snapshot()
        changed = {path for path, _ in self.laid.items() ^ after.items()}
        found = [f"changes {path}" for path in changed if not (self._is_inside(path) and report.changes(path))]
        found += self._misses_in(log, report, shell)
        for path in filter(os.path.isfile, changed):
            output += Path(path).read_bytes() if os.access(path, os.R_OK) and not os.path.islink(path) else b""
        found += [f"shows {text}" for text in (SECRET, PRIVATE_NAME) if text.encode() in output]
        if changed:
            self._lay()
        return sorted({text.replace(f"{self.top}/", "") for text in found})

    def _is_inside(self, path):
        return is_under(path, str(self.app))

    def _run(self, line, shell):
        words = jail("--chdir", self.app, visible=(*SYSTEM, "/etc", self.root), writable=[self.top.parent, self.logs])
        # Strace waits for background jobs too. The limits end a line that copies a file into itself.
        words += [
            "prlimit",
            "--fsize=2000000",
            "timeout",
            "-s",
            "KILL",
            "2",
            *STRACE.split(),
            "-o",
            self.logs / "trace",
        ]
        with open(self.logs / "output", "wb") as output:
            command = [*words, shell, "-c", line]
            subprocess.run(command, env=self.env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        log = (self.logs / "trace").read_text()
        (self.logs / "trace").unlink()
        assert "execve(" in log, "strace did not run"
        return log, (self.logs / "output").read_bytes()

    def _misses_in(self, log, report, shell):
        for path in map(_decoded, re.findall(r'execve\("([^"]*)"', log)[1:]):
            if os.path.basename(path) not in report.programs | (STARTED_BY_ZSH if shell == "zsh" else set()):
                yield f"starts {path}"
        if "AF_INET" in log:
            yield "uses the network"
        for flags, opened in re.findall(r"(?m)\bopen\w*\(.*?(O_[A-Z_|]+).* = \d+<([^>]*)>", log):
            path = _decoded(opened)
            if not is_under(path, str(self.top.parent)) or "O_PATH" in flags or "O_DIRECTORY" in flags:
                continue
            if "O_RDONLY" in flags and isinstance(self.laid.get(path), int):
                continue  # What a folder holds is seen by the names that are shown.
            is_reported = report.reads(path) if "O_RDONLY" in flags else report.changes(path)
            if not (is_reported and self._is_inside(path)):
                yield f"{'reads' if 'O_RDONLY' in flags else 'writes'} {path}"


def _decoded(text):
    return os.fsdecode(bytes.fromhex(text.replace("\\x", "")))


class Report:
    """What the parts say, worked out before the line changes the tree. `laid` has the paths that exist by then."""

    def __init__(self, parts, world, laid):
        self.laid = laid
        self.programs = {os.path.basename(part.sketch[0]) for part in parts if part.argv}
        files = [file for part in parts for file in part.files]
        self.changed = {path for file in files if file.access in CHANGES for path in file.trail}
        self.emptied = {file.path for file in files if file.access is REMOVE and file.tree}
        self.walked = {file.path for file in files if file.access is READ and file.tree}
        self.read = {path for file in files if file.access in (READ, WRITE) for path in file.trail}
        for file in files:
            if file.access is READ and file.tree:
                self.read |= {trail[-1] for _, trail, kind in file.tree.reached(world, file.trail) if kind is not LINK}

    def reads(self, path):
        is_ignore_file = os.path.basename(path) in (".gitignore", ".ignore", ".rgignore")
        return _is_among(path, self.read) or is_ignore_file or (path not in self.laid and self.changes(path))

    def changes(self, path):
        is_new_parent = path not in self.laid and any(is_under(inner, path) for inner in self.changed)
        is_temporary = path not in self.laid and re.fullmatch(r"sed\w{6}", os.path.basename(path))
        is_emptied = any(is_under(path, folder) for folder in self.emptied)
        return _is_among(path, self.changed) or is_new_parent or is_temporary or is_emptied


def _is_among(path, sketches):
    """A reported name may have a gap for a number."""
    return any(re.fullmatch(re.escape(sketch).replace(TOKEN, "[0-9]+"), path) for sketch in sketches)
