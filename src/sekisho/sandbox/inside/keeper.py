"""The command's parent. It passes signals on, and ends every descendant when the command ends or Sekisho dies.

In a sandbox it is process 1, and also puts the command under the filter and opens the proxy's port.
Sekisho sends a signal's number, or NEW_SOCKET, as one byte on the control socket.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` and `socket` would import `enum`
import _socket
import _thread
import marshal
import os
import struct

from . import seccomp
from .messages import NEW_SOCKET, READY
from .sieve import Sieve
from .writes import Writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

FAILED = 125
_PASSED_ON = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)


def main(descriptor: int) -> None:
    """Run the command. `descriptor` is a file in which `sandbox.job` has described it."""
    with open(descriptor, "rb") as file:
        job: dict[str, Any] = marshal.loads(file.read())
    control = _socket.socket(fileno=job["control"])
    for inherited in job["inherited"]:
        os.set_inheritable(inherited, False)
    confined = "questions" in job
    defaults = [number for number in _PASSED_ON if signal.getsignal(number) != signal.SIG_IGN]
    for number in defaults:
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    send = _signal_sandbox if confined else _signal_descendants
    os.chdir(job["cwd"])
    if confined:
        port = _confine(job)
        _send(control, READY, port)
    else:
        seccomp.prctl(seccomp.PR_SET_CHILD_SUBREAPER, 1)
        control.send(READY)
    child = os.posix_spawn(
        job["argv"][0],
        job["argv"],
        job["environ"],
        file_actions=[(os.POSIX_SPAWN_DUP2, job["stderr"], 2)],
        setsigdef=[*defaults, signal.SIGPIPE, signal.SIGXFSZ],
        **({"setpgroup": 0} if confined else {}),  # type: ignore[arg-type]
    )
    # This starts only after the command, or an early signal would reach nobody.
    _start_vital_thread(lambda: _serve_control(control, send), send)
    try:
        while (ended := os.wait())[0] != child:
            pass
        status = os.waitstatus_to_exitcode(ended[1])
    except ChildProcessError:  # another thread is in `_finish`, and has collected it
        status = FAILED
    _finish(status if status >= 0 else 128 - status, send)


def _confine(job: dict[str, Any]) -> _socket.socket:
    """Returns the proxy's listening socket."""
    seccomp.prctl(seccomp.PR_SET_DUMPABLE, 0)  # so that the command cannot trace us
    port = _socket.socket()
    port.bind(("127.0.0.1", 0))
    port.listen(512)
    job["environ"] |= dict.fromkeys(job["proxy_names"], f"http://127.0.0.1:{port.getsockname()[1]}")

    def ask(kind: bytes, path: str) -> bool:
        os.write(job["questions"], kind + os.fsencode(path))
        return os.read(job["questions"], 1) != b"0"

    def serve() -> None:
        filtered.acquire()
        Writes(listener, Sieve(*job["sieve"]), ask).serve()

    # The serving thread must start before the filter is set, so that its own writes stay free. It then waits for it.
    filtered = _thread.allocate_lock()
    filtered.acquire()
    _start_vital_thread(serve, _signal_sandbox)
    listener = seccomp.Listener(job["unix_sockets"])
    filtered.release()
    return port


def _start_vital_thread(work: Callable[[], None], send: Callable[[int], bool]) -> None:
    """Do `work` in a thread. If it ends or fails, the command is ended too."""

    def run() -> None:
        try:
            work()
        except Exception as error:
            os.write(2, repr(error).encode())
        finally:
            _finish(FAILED, send)

    _thread.start_new_thread(run, ())


def _serve_control(control: _socket.socket, send: Callable[[int], bool]) -> None:
    while message := control.recv(1):
        if message == NEW_SOCKET:
            _send(control, NEW_SOCKET, _socket.socket())
        else:
            send(message[0])


def _send(control: _socket.socket, message: bytes, passed: _socket.socket) -> None:
    control.sendmsg([message], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", passed.fileno()))])
    passed.close()


def _finish(status: int, send: Callable[[int], bool]) -> None:
    if send is _signal_descendants:  # In a sandbox, the kernel ends every process when process 1 ends.
        try:
            while os.waitpid(-1, os.WNOHANG)[0] or _signal_descendants(signal.SIGKILL):
                pass
        except ChildProcessError:
            pass
    os._exit(status)


def _signal_sandbox(number: int) -> bool:
    assert os.getpid() == 1  # anywhere else, -1 is every process of the user
    return _kill(-1, number)


def _signal_descendants(number: int) -> bool:
    """Whether any took the signal."""
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                parent = int(file.read().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(name))
        except (OSError, IndexError):
            continue
    found = children.pop(os.getpid(), [])
    for pid in found:
        found += children.pop(pid, [])
    reached = [pid for pid in found if _kill(pid, number)]
    return bool(reached)


def _kill(pid: int, number: int) -> bool:
    try:
        os.kill(pid, number)
    except OSError:
        return False
    return True
