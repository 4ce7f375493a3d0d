"""From a tool call to its effects. `calls.py` is the way in.

A bash line goes to the `prover`, which follows a short list of syntax and refuses the rest. The `search` follows
anything, and guesses; it runs only where the proof fails or meets something opaque. The modules beside them are what
both share.
"""
