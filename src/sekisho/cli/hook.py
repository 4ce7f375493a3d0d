"""Answer an agent's hook: one JSON payload on standard input, the verdict on standard output.

`sekisho install` sets this up. Cursor's and Copilot's payloads are recognised under `claude` too, and answered in their
own format. Any failure exits with status 2, which blocks the call.

example:
  echo '{"tool_name": "Bash", "tool_input": {"command": "git status"}}' | sekisho hook claude
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` builds three enums first
import gc
import os
import sys

from sekisho.compiled import Pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from typing import NoReturn

AGENTS = ("claude", "codex", "gemini", "copilot", "cursor", "opencode")
MAX_PAYLOAD_BYTES = 64 * 2**20
DEADLINE_SECONDS = 25  # a host lets the call through when its own timeout, 30 s at the least, comes first
BLOCKED = 2  # the exit status that stops the call in every host
_RESULT_MARK = b"\0"  # parts the worker's result from anything that Python itself has printed


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=AGENTS)


def run(arguments: Namespace) -> int:
    return serve(arguments.host)


def serve(host: str) -> int:
    """Answer one payload, in a process that ends next. It writes unbuffered, so nothing is left to fail at exit."""
    try:
        gc.disable()
        reply = _reply_from_worker(host) if hasattr(os, "fork") else _reply_under_timer(host)
        if reply:
            os.write(1, reply)
    except BaseException as error:
        return _block(_cause_of(error))
    return 0


def _reply(host: str, host_id: int) -> bytes:
    """The reply is empty when the hook has no opinion. `host_id` is the process that started the hook."""
    with Pack():
        from sekisho.hosts.parent import note_parent_id

        note_parent_id(host_id)
        return _answer_payload(host)


def _answer_payload(host: str) -> bytes:
    if host not in AGENTS:
        raise ValueError(f"{host!r} is not a host; the hosts are {', '.join(AGENTS)}")
    import json

    from sekisho.hosts.hook import answer

    text = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(text) > MAX_PAYLOAD_BYTES:
        raise ValueError(f"the payload is over the limit of {MAX_PAYLOAD_BYTES // 2**20} MB")
    try:
        payload = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the payload is not JSON ({error})") from None
    if host == "gemini" and isinstance(payload, dict) and payload.get("hook_event_name") == "BeforeAgent":
        from sekisho.hosts.gemini_mentions import answer_prompt

        return json.dumps(answer_prompt(payload)).encode() + b"\n"
    reply = answer(host, payload)
    return b"" if reply is None else json.dumps(reply).encode() + b"\n"


def _reply_from_worker(host: str) -> bytes:
    """Decide in a child process, so that this one touches no file and can always keep the deadline.

    A process that waits for a stalled filesystem runs no signal handler, and may not even be able to exit. A second
    thread would not do, since the host learns of our exit only when every thread has ended.
    """
    _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)  # If the host ignores it, the worker's exit status is lost.
    reader, writer = os.pipe()
    host_id = os.getppid()
    worker = os.fork()
    if worker == 0:
        _work(host, host_id, writer)
    os.close(writer)

    def stop_worker(*_: object) -> NoReturn:
        try:
            os.kill(worker, _signal.SIGKILL)
        finally:
            _give_up()

    _signal.signal(_signal.SIGALRM, stop_worker)
    _signal.alarm(DEADLINE_SECONDS)
    with open(reader, "rb", buffering=0) as pipe:
        output = pipe.readall()
    status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    _signal.alarm(0)
    diagnostics, has_result, result = output.rpartition(_RESULT_MARK)
    if not has_result or status not in (0, BLOCKED):
        raise OSError(f"its process ended with status {status}")
    if status == BLOCKED:
        raise OSError(result.decode())
    if diagnostics:
        os.write(2, diagnostics)
    return result


def _work(host: str, host_id: int, pipe: int) -> NoReturn:
    """The worker writes its reply, or the cause of its failure, to `pipe`. Its exit status says which it is."""
    status = 1
    try:
        _signal.alarm(DEADLINE_SECONDS + 5)  # This ends a worker whose parent has been killed.
        # The host waits until its streams are closed, so a worker that hangs must not hold them.
        os.dup2(pipe, 1)
        os.dup2(pipe, 2)
        try:
            result, outcome = _reply(host, host_id), 0
        except BaseException as error:
            result, outcome = _cause_of(error).encode(), BLOCKED
        with open(pipe, "wb") as stream:
            stream.write(_RESULT_MARK + result)
        status = outcome
    finally:
        os._exit(status)


def _reply_under_timer(host: str) -> bytes:
    """Windows cannot fork, so there a second thread keeps the deadline."""
    from threading import Timer

    timer = Timer(DEADLINE_SECONDS, _give_up)
    timer.daemon = True
    timer.start()
    return _reply(host, os.getppid())


def _give_up() -> NoReturn:
    os._exit(_block(f"no answer within {DEADLINE_SECONDS} s"))  # An exception could be caught on the way out.


def _cause_of(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    cause = str(error) if isinstance(error, ValueError | OSError) else repr(error)
    return "".join(char if char.isprintable() else "?" for char in cause[:1000])


def _block(cause: str) -> int:
    message = f"Sekisho could not decide, so the call is blocked: {cause}. If this goes on, run `sekisho doctor`.\n"
    try:
        os.write(2, message.encode())
    except OSError:
        pass
    return BLOCKED
