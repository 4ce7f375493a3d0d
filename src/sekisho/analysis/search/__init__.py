"""The search: what a bash line might do, for deny rules, ask rules and safety checks.

It takes any syntax, and guesses at what it cannot know: the output of `$(echo rm)`, the lines that `read` gets, the
text that is piped into a shell. Values here are sketches.

What must hold: nothing that the search finds, or fails to find, is ever a reason to allow. So a wrong guess costs at
most a prompt, and it can afford to be rough.
"""
