"""Answer an agent's hook: one JSON payload on standard input, the verdict on standard output.

`sekisho install` sets this up. Cursor's and Copilot's payloads are recognised, and answered in their own format. Any
failure exits with status 2, which blocks the call.

example:
  echo '{"tool_name": "Bash", "tool_input": {"command": "git status"}}' | sekisho hook claude
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` builds three enums first
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from typing import NoReturn

AGENTS = ("claude", "codex", "gemini")
MAX_PAYLOAD_BYTES = 64 * 2**20
DEADLINE_SECONDS = 25  # a host lets the call through when its own timeout, 30 s at the least, comes first


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=AGENTS)


def run(arguments: Namespace) -> int:
    return serve(arguments.host)


def serve(host: str) -> int:
    """Answer one payload, in a process that ends next. It writes unbuffered, so nothing is left to fail at exit."""
    try:
        gc.disable()
        _set_deadline()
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

            os.write(1, json.dumps(answer_prompt(payload)).encode() + b"\n")
        elif (reply := answer(host, payload)) is not None:
            os.write(1, json.dumps(reply).encode() + b"\n")
    except MemoryError:
        return _block("out of memory")
    except BaseException as error:
        return _block(str(error) if isinstance(error, ValueError | OSError) else repr(error))
    return 0


def _block(cause: str) -> int:
    message = (
        f"Sekisho could not decide, so the call is blocked: {cause[:1000]}. If this goes on, run `sekisho doctor`."
    )
    try:
        os.write(2, "".join(char if char.isprintable() else "?" for char in message).encode() + b"\n")
    except OSError:
        pass
    return 2


def _set_deadline() -> None:
    if hasattr(_signal, "alarm"):
        _signal.signal(_signal.SIGALRM, _give_up)
        _signal.alarm(DEADLINE_SECONDS)
    else:  # Windows
        from threading import Timer

        timer = Timer(DEADLINE_SECONDS, _give_up)
        timer.daemon = True
        timer.start()


def _give_up(*_: object) -> NoReturn:
    os._exit(_block(f"no answer within {DEADLINE_SECONDS} s"))  # an exception could be caught on the way out
