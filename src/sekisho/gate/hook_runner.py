"""Running the user's command and http hooks, side by side and each within its time."""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any

from sekisho.disk.globs import joins
from sekisho.disk.memory import memory_file
from sekisho.gate.hook_replies import Reply, failure, from_exit
from sekisho.gate.hooks import FAULT

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.gate.hooks import Handler

DEFAULT_SECONDS = 600
MAX_OUTPUT_BYTES = 16 * 1024 * 1024


def run_all(gate: Gate, handlers: list[Handler], payload: dict[str, Any], stop: threading.Event) -> list[Reply]:
    """The replies, in the order of `handlers`. A hook marked `async` is started, and has no say.

    Setting `stop` ends the commands that still run.
    """
    event = payload["hook_event_name"]

    def run(handler: Handler) -> Reply:
        if FAULT in handler:
            return failure(event, handler, str(handler[FAULT]))
        if handler.get("type") not in ("command", "http"):
            return failure(event, handler, "Sekisho runs only hooks whose `type` is command or http")
        seconds = handler.get("timeout")
        seconds = seconds if isinstance(seconds, int | float) and 0 < seconds < 1e6 else DEFAULT_SECONDS
        try:
            body = json.dumps(payload, default=str).encode()
            if handler["type"] == "http":
                return from_exit(event, handler, *_post(gate, handler, body, seconds))
            return from_exit(event, handler, *_command(gate, handler, body, seconds, stop))
        except TimeoutError:
            return failure(event, handler, f"no answer in {seconds:g} s")
        except Exception as error:  # A missing program, a refused connection or a mistyped entry.
            return failure(event, handler, str(error) or repr(error))

    waited = [handler for handler in handlers if handler.get("async") is not True]
    for handler in handlers:
        if handler not in waited:
            threading.Thread(target=run, args=(handler,), daemon=True).start()
    if len(waited) < 2:
        return list(map(run, waited))
    with ThreadPoolExecutor(len(waited)) as pool:
        try:
            return list(pool.map(run, waited))
        except BaseException:  # The hooks must be stopped, or leaving the pool would wait for them.
            stop.set()
            raise


def _command(
    gate: Gate, handler: Handler, body: bytes, seconds: float, stop: threading.Event
) -> tuple[int, bytes, bytes]:
    start = gate.world.native(gate.start)
    environ = {**gate.world.environ, "CLAUDE_PROJECT_DIR": start}
    if not isinstance(command := handler.get("command"), str):
        raise ValueError("it has no `command`")
    if isinstance(handler.get("args"), list):
        argv = [str(word).replace("${CLAUDE_PROJECT_DIR}", start) for word in (command, *handler["args"])]
    elif handler.get("shell") == "powershell":
        argv = ["pwsh", "-NoProfile", "-NonInteractive", "-Command", command]
    else:
        argv = [shutil.which("bash", path=environ.get("PATH")) or "sh", "-c", command]
    # Files, not pipes: a child that the hook leaves running would hold a pipe open.
    with _scratch_file() as given, _scratch_file() as out, _scratch_file() as errors:
        given.write(body + b"\n")
        given.seek(0)
        # In the start directory, so that the agent's `cd` cannot choose what a relative command names.
        process = subprocess.Popen(
            argv, stdin=given, stdout=out, stderr=errors, cwd=start, env=environ, start_new_session=True
        )
        deadline = time.monotonic() + seconds
        try:
            while (status := process.poll()) is None:
                if stop.is_set() or time.monotonic() > deadline:
                    raise TimeoutError
                if max(os.fstat(file.fileno()).st_size for file in (out, errors)) > MAX_OUTPUT_BYTES:
                    raise ValueError(f"its output is over the limit of {MAX_OUTPUT_BYTES // 2**20} MB")
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.02)
        except BaseException:
            with suppress(OSError):
                if hasattr(os, "killpg"):
                    os.killpg(process.pid, signal.SIGKILL)
                else:
                    process.kill()
            process.wait()
            raise
        out.seek(0)
        errors.seek(0)
        return status, out.read(MAX_OUTPUT_BYTES), errors.read(MAX_OUTPUT_BYTES)


def _scratch_file() -> IO[bytes]:
    """In memory where the system can, so that a full disk does not silence a hook that would block the call."""
    return open(memory_file(), "w+b") if sys.platform == "linux" else tempfile.TemporaryFile()


def _post(gate: Gate, handler: Handler, body: bytes, seconds: float) -> tuple[int, bytes, bytes]:
    from urllib import request  # Slow to import, and only http hooks need it.

    url, policy = str(handler.get("url")), gate.policy
    if policy.values("allowedHttpHookUrls"):
        patterns = policy.strings("allowedHttpHookUrls", trusted=True)
        if not any(joins(pattern.split("*"), url) for pattern in patterns):
            raise ValueError("its URL is not in allowedHttpHookUrls")
    names = set(handler.get("allowedEnvVars") or ())
    if policy.values("httpHookAllowedEnvVars"):
        names &= set(policy.strings("httpHookAllowedEnvVars", trusted=True))

    def value_of(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        return gate.world.environ.get(name, "") if name in names else ""

    headers = {
        name: re.sub(r"\$(\w+)|\$\{(\w+)\}", value_of, text) for name, text in handler.get("headers", {}).items()
    }
    opener = request.OpenerDirector()  # Without the handlers for redirects and for other schemes.
    for part in (request.ProxyHandler, request.HTTPHandler, request.HTTPSHandler, request.UnknownHandler):
        opener.add_handler(part())
    message = request.Request(url, body, {"Content-Type": "application/json", **headers})
    with opener.open(message, timeout=seconds) as response:
        if not 200 <= response.status < 300:
            raise ValueError(f"HTTP status {response.status}")
        return 0, response.read(MAX_OUTPUT_BYTES), b""
