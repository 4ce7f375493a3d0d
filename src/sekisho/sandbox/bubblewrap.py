"""Whether a sandbox can start on this machine, and the command line that starts one."""

from __future__ import annotations

import errno
import os
import re
import stat
import sys
import zlib
from contextlib import suppress
from typing import TYPE_CHECKING

from sekisho.disk.world import is_under
from sekisho.engine.readiness import Readiness
from sekisho.sandbox.keeper import CannotStart, Confinement, Keeper

if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

SYSTEM_FOLDERS = ("/usr/bin", "/usr/local/bin", "/bin", "/run/current-system/sw/bin")
_ISOLATION = """--unshare-user --unshare-pid --unshare-net --unshare-ipc --unshare-uts --unshare-cgroup-try
    --cap-drop ALL --as-pid-1 --new-session --die-with-parent --chdir /""".split()
_ELSEWHERE = "run the agent in WSL 2, a Linux container or a virtual machine"


def program(environ: Mapping[str, str], writable: Collection[str] = ()) -> str | None:
    """The system's bubblewrap, else one on PATH that a sandboxed command cannot have put there."""
    for folder in (*SYSTEM_FOLDERS, *environ.get("PATH", "").split(":")):
        path = os.path.realpath(folder + "/bwrap")
        if not folder.startswith("/") or not os.access(path, os.X_OK):
            continue
        may_be_planted = any(is_under(name, root) for root in writable for name in (path, os.path.realpath(folder)))
        if folder in SYSTEM_FOLDERS or not may_be_planted:
            return path
    return None


def command_line(bwrap: str, mounts: list[str]) -> list[str]:
    return [bwrap, *_ISOLATION, *mounts]


def is_shortage(problem: str) -> bool:
    """Whether a sandbox failed for want of something that an earlier command could have used up."""
    numbers = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EFBIG)
    return any(sign in problem for sign in (*map(os.strerror, numbers), "MemoryError", "start new thread"))


def _kernel_setting(name: str) -> str:
    with suppress(OSError), open("/proc/sys/" + name) as file:
        return file.read().strip()
    return ""


def prerequisites(environ: Mapping[str, str], writable: Collection[str] = ()) -> Readiness:
    """What can be told without starting a sandbox."""
    if sys.platform != "linux":
        return Readiness("the sandbox needs Linux", _ELSEWHERE)
    if (machine := os.uname().machine) not in ("x86_64", "aarch64") or sys.maxsize < 2**32:
        return Readiness(f"the sandbox needs 64-bit x86 or Arm, not {machine}", "use a machine of one of those kinds")
    if [int(number) for number in re.findall(r"[0-9]+", os.uname().release)[:2]] < [5, 9]:
        return Readiness("the sandbox needs Linux 5.9 or later", "update the kernel")
    if program(environ, writable) is None:
        return Readiness("bubblewrap is not installed", "install it, as with `sudo apt-get install bubblewrap`")
    if _kernel_setting("kernel/yama/ptrace_scope") in ("2", "3"):
        return Readiness("the kernel keeps a parent from reading its child", "set kernel.yama.ptrace_scope to 1")
    return Readiness(summary="a sandbox can start")


def readiness(environ: Mapping[str, str] | None = None, writable: Collection[str] = ()) -> Readiness:
    """Start an empty sandbox, to see whether one can start. The result has `ready`, `problem` and `fix`."""
    environ = os.environ if environ is None else environ
    if not (found := prerequisites(environ, writable)).ready:
        return found
    mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    confinement = Confinement(command_line(program(environ, writable) or "", mounts), lambda kind, path: True)
    try:
        Keeper(confinement).close()
    except CannotStart as error:
        if is_shortage(str(error)):
            return Readiness(str(error), "end some processes, or raise the limits that `ulimit -a` shows")
        if _kernel_setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
            return Readiness(str(error), "give bwrap an AppArmor profile that allows `userns`")
        return Readiness(str(error), "allow user namespaces; a container or another sandbox may forbid them")
    return Readiness(summary="a sandbox can start")


def scratch_folder(environ: Mapping[str, str], start: str) -> str:
    """The project's `$TMPDIR`, which lasts from one command to the next. Raises OSError if it is not ours alone."""
    base = os.path.realpath(environ["TMPDIR"] if os.path.isabs(environ.get("TMPDIR", "")) else "/tmp")
    ours = f"{base}/sekisho-{os.geteuid()}"
    scratch = f"{ours}/{zlib.crc32(os.fsencode(start)):08x}"
    for folder in (ours, scratch):
        try:
            os.mkdir(folder, 0o700)
        except FileExistsError:
            pass
        except OSError as error:
            raise OSError(f"{folder} cannot be made ({error.strerror}); set TMPDIR to another folder") from None
        status = os.lstat(folder)
        if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid():
            raise PermissionError(f"{folder} is not a folder of this user's; remove it, or set TMPDIR")
        if stat.S_IMODE(status.st_mode) != 0o700:
            os.chmod(folder, 0o700)
    return scratch
