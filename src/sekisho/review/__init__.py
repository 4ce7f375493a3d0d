"""Auto mode's reviewers, and the guard.

    builtin        the built-in reviewer: it walks a call's commands and gives a `Finding`
    guard          only the harm that cannot be undone, for the hook
    hazards        the harm in one command, from its entry in the catalogue and from what flows into it
    routine/       what clears a command, by its action
    code/          what code that the agent wrote can reach
    approvals      which later calls a person's yes covers
    surroundings   what is known besides the call; `memory` keeps it, and `progress` adds one review's results
    model          the model reviewer, with `prompt` and `clients`

What must hold: only the parts of a `Proven` are cleared, and suspected parts can only stop a call. What is known of
any one program is in the catalogue.
"""
