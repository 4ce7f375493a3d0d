"""Bubblewrap for tests that run real programs: no network, and nothing writable but what a test names."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64")


@cache
def _bubblewrap():
    path = shutil.which("bwrap")
    starts = path and subprocess.run([path, "--unshare-all", "--ro-bind", "/", "/", "true"]).returncode == 0
    return path if starts else None


def jail(*options, visible=("/",), writable=()):
    """The words to put before a command. `options` are bubblewrap's. Skips the test where no jail can start."""
    if not _bubblewrap():
        pytest.skip("bubblewrap is missing, or cannot make namespaces here")
    words = [_bubblewrap(), "--unshare-all", "--die-with-parent", "--tmpfs", "/tmp"]
    if "/" not in visible:  # Left to itself, bubblewrap would close the folders above a mount to other users.
        words += [word for path in visible for word in ("--dir", Path(path).parent)]
    words += [word for path in visible for word in ("--ro-bind-try", path, path)]
    words += ["--dev", "/dev", "--proc", "/proc"]
    words += [word for path in writable for word in ("--bind", path, path)]
    return list(map(str, [*words, *options]))
