"""`await authorize` leaves the event loop free."""

import asyncio
import sys
import threading

import pytest

from sekisho import Answer, Gate, Policy, Prompter, World

WAIT = 30  # Only a failing test waits this long.


@pytest.mark.parametrize("mode", ["default", "auto"])
def test_no_file_is_opened_or_listed_on_the_loop(project, mode):
    project.settings("user", deny=["Read(.env)"])
    (project.app / "a.py").write_text("print(1)\n")
    gate = project.open(mode=mode, session="s", prompter=lambda request: Answer("always"))
    seen, is_watching = [], False

    def watch(event, arguments):
        if is_watching and event in ("open", "os.scandir", "fcntl.flock"):
            seen.append(threading.current_thread() is threading.main_thread())

    async def main():
        nonlocal is_watching
        await gate.authorize("Bash", {"command": "ls"})  # The first call imports modules.
        is_watching = True
        for command in ("grep -r x .", "python a.py", "rm a.py", "make"):
            await gate.authorize("Bash", {"command": command})

    sys.addaudithook(watch)
    try:
        asyncio.run(main())
    finally:
        is_watching = False
    assert seen
    assert not any(seen)


def test_a_call_that_is_stuck_on_the_disk_can_be_cancelled(project):
    stuck, released = threading.Event(), threading.Event()

    class Stalled(World):
        def entries(self, folder):
            stuck.set()
            assert released.wait(WAIT)
            return []

    async def main():
        gate = Gate(Policy(), project.app, world=Stalled(project.env))
        call = asyncio.create_task(gate.authorize("Bash", {"command": "cat *"}))
        assert await asyncio.to_thread(stuck.wait, WAIT)
        call.cancel()
        released.set()
        with pytest.raises(asyncio.CancelledError):
            await call
        assert (await gate.authorize("Bash", {"command": "ls"})).allowed

    asyncio.run(main())


def test_many_open_prompts_hold_up_no_other_gate(project):
    everyone = threading.Barrier(40, timeout=WAIT)

    def wait_for_the_others(request):
        everyone.wait()
        return Answer("yes")

    async def main():
        gates = [Gate(Policy(), project.app, prompter=wait_for_the_others) for _ in range(everyone.parties)]
        return await asyncio.gather(*(gate.authorize("Bash", {"command": "make"}) for gate in gates))

    assert all(outcome.allowed for outcome in asyncio.run(main()))


def test_a_prompter_is_asked_and_notified_on_the_loop(project):
    loops = []

    class Screen(Prompter):
        async def ask(self, request):
            loops.append(asyncio.get_running_loop())
            return Answer("yes")

        def notify(self, text):
            loops.append(asyncio.get_running_loop())

    async def main():
        gate = Gate(Policy(), project.app, prompter=Screen(), journal=lambda entry: 1 / 0)
        await gate.authorize("Bash", {"command": "make"})
        assert loops == [asyncio.get_running_loop()] * 2

    asyncio.run(main())
