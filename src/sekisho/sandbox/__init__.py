"""Run a shell command under the policy, in an OS sandbox where the settings ask for one.

    result = run_sync(gate, "npm test")      # or `await run(gate, "npm test")`
    result.status, result.stdout, result.message

`readiness()` says whether a sandbox can start here.
"""

from sekisho.sandbox.bubblewrap import readiness
from sekisho.sandbox.runner import Result, run, run_sync

__all__ = ["Result", "readiness", "run", "run_sync"]
