"""Run a shell command under the policy, in an OS sandbox where the settings ask for one.

    result = run_sync(gate, "npm test")      # or `await run(gate, "npm test")`
    result.status, result.stdout, result.message

`readiness()` says whether a sandbox can start here.

`runner` authorizes the command. `box` builds its sandbox from `guard` (what the policy says of each path), `mounts` and
`proxy`. `job` starts the process, whose parent in the sandbox is the package `inside`.

What must hold: a command that was approved because it would be confined never runs unconfined, and nothing that a
sandboxed command writes can make a later sandbox wider.
"""

from sekisho.sandbox.bubblewrap import readiness
from sekisho.sandbox.runner import Result, run, run_sync

__all__ = ["Result", "readiness", "run", "run_sync"]
