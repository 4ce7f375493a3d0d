"""The two ways to wait, so that `authorize` and `authorize_sync` share one coroutine, and the queue of prompts.

An allowed call waits for nothing, and `sekisho run` is a new process for each, so what waits is imported on use.
"""

from __future__ import annotations

import threading
from collections.abc import Awaitable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Callable
    from concurrent.futures import Future

T = TypeVar("T")
Key = TypeVar("Key")
Value = TypeVar("Value")
MAX_WAITING = 256


def remember(table: dict[Key, Value], key: Key, value: Value) -> None:
    """Keep something for a later call. That call may never come, so the oldest entries go."""
    table[key] = value
    for old in list(table)[:-MAX_WAITING]:
        table.pop(old, None)


class Awaiting:
    """Leaves the event loop free while it waits. `thread` is that of the caller."""

    def __init__(self) -> None:
        self.thread = threading.get_ident()

    async def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        import inspect

        if inspect.iscoroutinefunction(function):
            return await function(*arguments)
        result = await self._in_thread(function, *arguments)
        return await result if isinstance(result, Awaitable) else result

    async def _in_thread(self, function: Callable[..., Any], *arguments: object) -> Any:
        import asyncio

        return await asyncio.to_thread(function, *arguments)

    async def until(self, done: Future[None], thread: int) -> None:
        import asyncio

        await asyncio.wrap_future(done)

    def post(self, function: Callable[[str], object], text: str) -> None:
        """Have the caller's thread call a function of the user's."""
        function(text)


class Blocking(Awaiting):
    """Never suspends, so `finish` runs a coroutine that waits this way with no event loop."""

    async def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        result = function(*arguments)
        return run_apart(result) if isinstance(result, Awaitable) else result

    async def until(self, done: Future[None], thread: int) -> None:
        if thread == threading.get_ident():
            raise RuntimeError("authorize_sync would wait for a prompt that this thread has open; await authorize")
        done.result()


def run_apart(awaitable: Awaitable[T]) -> T:
    """Wait in an event loop of its own, on another thread if this one already runs a loop."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    async def wait() -> T:
        return await awaitable

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, wait()).result()
    return asyncio.run(wait())


class PromptQueue:
    """One prompt at a time, in order of arrival, across tasks, threads and event loops."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._places: dict[Future[None], int] = {}  # Each has the thread that holds it.

    @asynccontextmanager
    async def turn(self, waiter: Awaiting) -> AsyncIterator[None]:
        from concurrent.futures import Future

        place: Future[None] = Future()
        place.set_running_or_notify_cancel()  # A cancelled follower then cannot cancel it.
        with self._lock:
            ahead = list(self._places.items())
            self._places[place] = waiter.thread
        try:
            for done, thread in ahead:
                if not done.done():
                    await waiter.until(done, thread)
            yield
        finally:
            with self._lock:
                del self._places[place]
            place.set_result(None)
