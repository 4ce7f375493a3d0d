"""Signalling the processes that descend from this one."""

from __future__ import annotations

import os

_KILL = 9
_MAX_ROUNDS = 100


def signal_all(number: int) -> bool:
    """Whether any took the signal."""
    if os.getpid() == 1:  # Anywhere else, -1 is every process of the user.
        return _kill(-1, number)
    reached = [pid for pid in _descendants() if _kill(pid, number)]
    return bool(reached)


def end_all() -> None:
    if os.getpid() == 1:  # The kernel ends every process in a sandbox when process 1 ends.
        return
    try:
        while os.waitpid(-1, os.WNOHANG)[0] or signal_all(_KILL):
            pass
    except ChildProcessError:
        pass


def end_session(session: int) -> None:
    """Kill the processes of one command. They may start others meanwhile, so we look again until none is new."""
    killed: set[int] = set()
    for _ in range(_MAX_ROUNDS):
        found = set(_descendants(session)) - killed
        if not found:
            return
        for pid in found:
            _kill(pid, _KILL)
        killed |= found


def _descendants(session: int | None = None) -> list[int]:
    """All of ours, or those in `session` and theirs."""
    children: dict[int, list[int]] = {}
    chosen = {os.getpid()} if session is None else set()
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        try:
            with open(f"/proc/{pid}/stat", "rb") as file:
                _, parent, _, own_session, *_ = file.read().rpartition(b")")[2].split()
        except (OSError, ValueError):
            continue
        children.setdefault(int(parent), []).append(pid)
        if int(own_session) == session:
            chosen.add(pid)
    family = [os.getpid()]
    for pid in family:  # The list grows as children are found.
        found = children.pop(pid, [])
        family += found
        if pid in chosen:
            chosen.update(found)
    return [pid for pid in family[1:] if pid in chosen]


def _kill(pid: int, number: int) -> bool:
    try:
        os.kill(pid, number)
    except OSError:
        return False
    return True
