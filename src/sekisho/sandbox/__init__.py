"""Run shell commands under the policy, in an OS sandbox.

    with Sandbox(gate) as box:               # one shell for a conversation
        result = box.run_sync("npm test")    # or `await box.run("npm test")`
    result = run_sync(gate, "npm test")      # one command, confined where the settings say so
    result.status, result.stdout, result.message

`readiness()` says whether a sandbox can start here.

`runner` authorizes a command and `execution` runs it as a `job`. `shell` holds what lasts: the `state`, and each
running sandbox, which is an `enclosure`. That has a `box`, built from `guard` (what the policy says of each path) and
`mounts`, a `proxy`, and a `keeper`, the commands' parent, whose code is the package `inside`.

What must hold: a command that was approved because it would be confined never runs unconfined, nothing that a
sandboxed command writes can make a later sandbox wider, and a command starts from no state that the gate has not seen.
"""

from sekisho.sandbox.api import Sandbox, run, run_sync
from sekisho.sandbox.bubblewrap import readiness
from sekisho.sandbox.result import Result

__all__ = ["Result", "Sandbox", "readiness", "run", "run_sync"]
