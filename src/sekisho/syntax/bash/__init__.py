"""Bash text to a syntax tree with spans. This package knows nothing of permissions.

`parser.parse` is the way in. The parser is built in three layers, each a subclass of the one before: `lexer` reads
words, `simple` reads simple commands, and `parser` reads pipelines, lists and compound commands.

What must hold:

- A tree says exactly what bash would run. Where we are unsure, or zsh would run something else, we raise `Unsupported`.
- Any text gives a tree or a `ShellSyntaxError`. Nesting is refused at `MAX_DEPTH`, within Python's own recursion limit.
"""
