"""Pass this process's signals on to a job, as a shell's child would get them."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from sekisho.sandbox.job import Job, in_foreground

_PASSED_ON = ("SIGHUP", "SIGTERM", "SIGUSR1", "SIGUSR2")
_FROM_KEYS = ("SIGINT", "SIGQUIT")
_FOR_SANDBOX = ("SIGTSTP", "SIGWINCH")  # A sandbox has a session of its own, which the terminal does not signal.


@contextmanager
def forwarded(job: Job) -> Iterator[None]:
    def forward(number: int, _frame: object) -> None:
        name = signal.Signals(number).name
        if name == "SIGTSTP":
            job.send(signal.SIGSTOP)
            os.kill(os.getpid(), signal.SIGSTOP)
            job.send(signal.SIGCONT)
            return
        terminal_sent_it = name in _FROM_KEYS and not job.confined and in_foreground()
        if not terminal_sent_it:
            job.send(number)

    names = [*_PASSED_ON, *_FROM_KEYS]
    if job.confined:
        names += _FOR_SANDBOX
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {n: signal.signal(n, forward) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
