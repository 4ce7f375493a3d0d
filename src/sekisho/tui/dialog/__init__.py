"""The permissions dialog, for an agent's `/permissions` command.

    retries = show_permissions(gate)          # or: await show_permissions_async(gate)
    if retries:
        tell_the_model(retry_notice(retries))

Textual is imported only when the dialog opens. `entries`, `checks` and `changes` serve the script subcommands too.
"""

from __future__ import annotations

import asyncio
import signal
import sys
from typing import TYPE_CHECKING

from sekisho.history.denials import call_text
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.gate.gate import Gate
    from sekisho.history.denials import Denial

__all__ = ["has_terminal", "retry_notice", "show_permissions", "show_permissions_async"]


def has_terminal() -> bool:
    """Whether the dialog can open. It reads keys from standard input and draws on standard error."""
    return all(stream and stream.isatty() for stream in (sys.__stdin__, sys.__stderr__))


async def show_permissions_async(gate: Gate, *, tools: Iterable[str] = (), session_scope: bool = True) -> list[Denial]:
    """Run the dialog until it is closed, and return the denied calls that may now be tried again, once each.

    `tools` are the names of the agent's own tools, so that rules for them are not taken for misspellings.
    `session_scope` offers to keep a new rule or directory in this gate only.
    Call it in the main thread. Raises RuntimeError when there is no terminal.
    """
    from sekisho.tui.dialog.app import PermissionsApp

    if not has_terminal():
        raise RuntimeError("the permissions dialog needs a terminal")
    loop, app = asyncio.get_running_loop(), PermissionsApp(gate, tools, session_scope)
    # Textual sets its own task factory and signal handlers, and would leave them to the agent.
    factory = loop.get_task_factory()
    handlers = {number: signal.getsignal(number) for number in signal.valid_signals()}
    try:
        marked = await app.run_async()
    finally:
        loop.set_task_factory(factory)
        for number, handler in handlers.items():
            if handler is not None and signal.getsignal(number) != handler:
                signal.signal(number, handler)
    if app.return_code:
        raise RuntimeError("the permissions dialog failed; nothing was approved")
    return marked or []


def show_permissions(gate: Gate, *, tools: Iterable[str] = (), session_scope: bool = True) -> list[Denial]:
    """`show_permissions_async`, for a program with no running event loop."""
    return asyncio.run(show_permissions_async(gate, tools=tools, session_scope=session_scope))


def retry_notice(retries: Iterable[Denial]) -> str:
    """What to tell the model about the calls that the dialog returned. Empty if there are none."""
    calls = [f"- {visible_line(denial.tool)}: {visible_line(call_text(denial))}" for denial in retries]
    lead = "The user approved these denied calls. Each may be tried once more, with exactly the input it had before:"
    return "\n".join([lead, *calls]) if calls else ""
