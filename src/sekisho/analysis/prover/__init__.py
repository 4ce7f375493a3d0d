"""The prover: the only way from a bash line to an allow that rests on what the line does.

It follows this syntax and no other:
- words, quotes, braces, `~`, globs, redirects and heredocs;
- pipes, `&&`, `||`, `;`, `&`, `!`, groups and subshells;
- `if`, `for`, `while`, `until`, `case`, `test` and `[[ ]]`;
- plain variables with a few operators, constant arithmetic, and substitutions;
- the builtins in `builtins.py`, and the commands that a catalogued program starts.

What must hold: whatever is not on this list raises `CannotProve`, and the prover never guesses. Where a value or a
directory may be one of several, the command is judged with each.
"""
