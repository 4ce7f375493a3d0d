"""How `authorize` leaves the event loop free.

Nearly every step of a call may look at the disk or wait for a lock. So the driver's coroutine is not run by the loop,
but by a thread that belongs to the gate. Where it has to wait, it hands the wait back to the loop, and the thread goes
on to other calls. One thread keeps a gate's calls, and so its prompts, in their order of arrival.
"""

from __future__ import annotations

import asyncio
import types
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from sekisho.gate.waiting import Awaiting

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable, Coroutine, Generator

    from sekisho.gate.session import Session

    Wait = Callable[[], Awaitable[Any]]

T = TypeVar("T")


class OffLoop(Awaiting):
    def __init__(self, gate: Session) -> None:
        super().__init__()
        self._loop = asyncio.get_running_loop()
        self._context = copy_context()
        # The thread starts with the first call, and ends when the gate is collected.
        self._worker: ThreadPoolExecutor = gate._shared.setdefault("worker", ThreadPoolExecutor(1, "sekisho"))

    async def run(self, steps: Coroutine[Any, Any, T]) -> T:
        """The result of a coroutine that waits only through this waiter."""
        result: Any = None
        error: BaseException | None = None
        while True:
            try:
                is_done, value = await asyncio.wrap_future(self._advance(steps, result, error))
            except asyncio.CancelledError as cancelled:
                await self._unwind(steps, cancelled)
                raise
            if is_done:
                outcome: T = value
                return outcome
            try:
                result, error = await value(), None
            except Exception as failure:
                result, error = None, failure
            except BaseException as interruption:
                await self._unwind(steps, interruption)
                raise

    def _advance(self, steps: Coroutine[Any, Any, T], result: object, error: BaseException | None) -> Future[Any]:
        """Run `steps` to its next wait or its end. Gives whether it has ended, and its result or the wait."""

        def advance() -> tuple[bool, Any]:
            try:
                return False, steps.send(result) if error is None else steps.throw(error)
            except StopIteration as stop:
                return True, stop.value

        return self._worker.submit(self._context.run, advance)

    async def _unwind(self, steps: Coroutine[Any, Any, T], interruption: BaseException) -> None:
        """Let the call record that it was interrupted, and give up its place among the prompts."""
        if isinstance(interruption, GeneratorExit):  # The task is being destroyed, and can wait for nothing.
            steps.close()
            return

        def unwind() -> None:
            with suppress(BaseException):  # It is the interruption again, or the call had ended before it came.
                steps.throw(interruption)

        unwound = self._worker.submit(self._context.run, unwind)
        # `asyncio.run` waits for the loop's own pool as it ends, even if this task is cancelled a second time.
        await asyncio.shield(self._loop.run_in_executor(None, unwound.result))

    async def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        return await _on_the_loop(partial(super().call, function, *arguments))

    async def _in_thread(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Each wait gets a thread of its own, since a few open prompts would use up the pool that the loop shares."""
        pool = ThreadPoolExecutor(1, "sekisho")
        done = pool.submit(copy_context().run, function, *arguments)
        pool.shutdown(wait=False)
        return await asyncio.wrap_future(done)

    async def until(self, done: Future[None], thread: int) -> None:
        await _on_the_loop(partial(super().until, done, thread))

    def post(self, function: Callable[[str], object], text: str) -> None:
        self._loop.call_soon_threadsafe(function, text, context=copy_context())


@types.coroutine
def _on_the_loop(wait: Wait) -> Generator[Wait, Any, Any]:
    return (yield wait)
