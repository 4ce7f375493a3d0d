"""The commands' parent. It starts them, passes signals on, and ends every descendant when Sekisho leaves or dies.

In a sandbox it is process 1, and also puts the commands under the filter and opens the proxy's port.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` and `socket` would import `enum`
import _socket
import _thread
import marshal
import os
import select
import struct

from . import messages, processes, seccomp
from .sieve import Sieve
from .supervisor import Supervisor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

FAILED = 125
_PASSED_ON = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)
_PLACES = (0, 1, 2, messages.STATE_DESCRIPTOR)  # Where a command gets the files that come with START.


def main(descriptor: int) -> None:
    """`descriptor` is a file in which `sandbox.keeper` has described the work."""
    keeper = Keeper(_load(descriptor))
    try:
        keeper.serve()
    except ConnectionError:
        pass  # Sekisho has left.
    except Exception as error:
        os.write(2, repr(error).encode())
    finally:
        processes.end_all()
        os._exit(0)


def _load(descriptor: int) -> Any:
    with open(descriptor, "rb") as file:
        return marshal.loads(file.read())


class Keeper:
    def __init__(self, setup: dict[str, Any]) -> None:
        self.setup = setup
        self.control = _socket.socket(fileno=setup["control"])
        self.is_confined = "questions" in setup
        self.status_pipes: dict[int, int] = {}  # For each running command's process, where its status goes.
        self.sessions: dict[int, int] = {}  # For each command's number, its first process.
        for inherited in setup["inherited"]:
            os.set_inheritable(inherited, False)
        self.heeded = [number for number in _PASSED_ON if signal.getsignal(number) != signal.SIG_IGN]
        for number in self.heeded:
            signal.signal(number, signal.SIG_IGN)
        self.child_ended, wake = os.pipe2(os.O_CLOEXEC | os.O_NONBLOCK)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.siginterrupt(signal.SIGCHLD, False)

    def serve(self) -> None:
        if self.is_confined:
            self._send(messages.READY, self._confine().detach())
        else:
            seccomp.prctl(seccomp.PR_SET_CHILD_SUBREAPER, 1)
            self.control.send(messages.READY)
        events = select.poll()
        for descriptor in (self.control.fileno(), self.child_ended):
            events.register(descriptor, select.POLLIN)
        while True:
            for descriptor, _ in events.poll():
                if descriptor == self.child_ended:
                    os.read(descriptor, 4096)
                    self._collect_children()
                elif not self._obey():
                    return

    def _obey(self) -> bool:
        """Do what the next message says. False if Sekisho has left."""
        message, extras, _, _ = self.control.recvmsg(64, 256, _socket.MSG_CMSG_CLOEXEC)
        passed = [descriptor for _, _, data in extras for (descriptor,) in struct.iter_unpack("i", data)]
        kind, number = message[:1], int(message[1:] or 0)
        if kind == messages.START:
            self._start(number, _load(passed[0]), passed[1], passed[2:])
        elif kind == messages.SIGNAL:
            processes.signal_all(number)
        elif kind == messages.END and number in self.sessions:
            processes.end_session(self.sessions.pop(number))
        elif kind == messages.SIEVE:
            self.supervisor.use_sieve(Sieve(*_load(passed[0])))
            self.control.send(kind)
        elif kind == messages.NEW_SOCKET:
            self._send_socket(number)
        elif kind == messages.MOUNTS:
            self._send(kind, os.open("/proc/self/mounts", os.O_RDONLY))
        return bool(message)

    def _start(self, number: int, command: dict[str, Any], status_pipe: int, files: list[int]) -> None:
        """The pipe gets the exit status with a `+` if other processes are left, or why the command did not start."""
        # `posix_spawn` would be shorter, but conda's builds of Python cannot start a session with it.
        reader, writer = os.pipe2(os.O_CLOEXEC)
        child = os.fork()
        if child == 0:
            self._become(command, files, writer)
        for file in (writer, *files):
            os.close(file)
        failure = os.read(reader, 2000)  # The pipe closes, empty, once the command has started.
        os.close(reader)
        if failure:
            _report(status_pipe, os.fsdecode(failure))
        else:
            self.status_pipes[child] = status_pipe
            self.sessions[number] = child

    def _become(self, command: dict[str, Any], files: list[int], failure_pipe: int) -> NoReturn:
        """In a new process, run the command, or write to the pipe why it could not start."""
        try:
            if command["own_session"]:
                os.setsid()
            elif self.is_confined:
                os.setpgid(0, 0)
            os.chdir(command["cwd"])
            for file, place in zip(files, _PLACES, strict=False):
                os.dup2(file, place)
                os.set_inheritable(place, True)
            for number in (*self.heeded, signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(number, signal.SIG_DFL)
            os.execve(command["argv"][0], command["argv"], command["environ"])
        except (OSError, ValueError) as error:
            os.write(failure_pipe, os.fsencode(str(error)))
        finally:
            os._exit(FAILED)

    def _collect_children(self) -> None:
        statuses, others = {}, "+"
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                statuses[ended[0]] = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            others = ""
        for child, status in statuses.items():
            if child in self.status_pipes:
                _report(self.status_pipes.pop(child), f"{status if status >= 0 else 128 - status}{others}")

    def _confine(self) -> _socket.socket:
        """Put this thread, and so every command, under the filter. Returns the proxy's listening socket."""
        seccomp.prctl(seccomp.PR_SET_DUMPABLE, 0)  # so that a command cannot trace us
        port = _socket.socket()
        port.bind(("127.0.0.1", 0))
        port.listen(512)
        # The serving thread must start before the filter is set, so that its own writes stay free. It waits for it.
        filtered = _thread.allocate_lock()
        filtered.acquire()
        _thread.start_new_thread(self._supervise, (filtered,))
        listener = seccomp.Listener(self.setup["unix_sockets"])
        self.supervisor = Supervisor(listener, Sieve(*self.setup["sieve"]), self._ask, self.setup["unix_sockets"])
        filtered.release()
        return port

    def _supervise(self, filtered: _thread.LockType) -> None:
        """If this ends or fails, the sandbox ends too."""
        try:
            filtered.acquire()
            self.supervisor.serve()
        except Exception as error:
            os.write(2, repr(error).encode())
        finally:
            os._exit(FAILED)

    def _ask(self, kind: bytes, subject: str) -> int:
        os.write(self.setup["questions"], kind + os.fsencode(subject))
        return int(os.read(self.setup["questions"], 16))

    def _send_socket(self, family: int) -> None:
        try:
            made = _socket.socket(family)
        except OSError:  # The kernel may have no IPv6.
            self.control.send(messages.NEW_SOCKET)
        else:
            self._send(messages.NEW_SOCKET, made.detach())

    def _send(self, message: bytes, passed: int) -> None:
        self.control.sendmsg([message], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", passed))])
        os.close(passed)


def _report(pipe: int, text: str) -> None:
    try:
        os.write(pipe, os.fsencode(text)[:2000])
    except BrokenPipeError:
        pass
    os.close(pipe)
