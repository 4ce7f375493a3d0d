"""What an entry tells masking: where its program takes a secret, and where it takes shell code.

An option whose name says what it holds, such as `--password` or `--api-key`, is masked for every program.
"""

from __future__ import annotations


class Masking:
    """Where a program takes secrets, and where it takes shell code, which must never be hidden as one.

    Masking also reads prose and broken lines, so it looks for these words anywhere after the program's name. Each field
    but the switches is given as words with blanks between them.
    """

    def __init__(
        self,
        *,
        after: str = "",  # All this holds only after one of these words, such as a subcommand.
        options: str = "",  # Their value is a secret: `-a S`, `-aS`, `--body=S`.
        attached: str = "",  # The same, but only in one word: `-pS`.
        pairs: str = "",  # Their value has a secret after the `separator`: `-u name:S`.
        separator: str = ":",
        operands_from: int | None = None,  # The operands from this one on, counted from 0, are secrets.
        input_with: str = "",  # With one of these options, standard input is a secret.
        reads_secret: bool = False,  # Standard input is always a secret.
        sets_variables: bool = False,  # Its first operands are `NAME=value`, where a blank belongs to the value.
        prints: bool = False,  # Its output is its operands.
        script_with: str = "",  # It is a shell, and runs the word after one of these options, or else its input.
        runs_arguments: bool = False,  # A shell reads its operands again, and its input.
    ) -> None:
        self.after = after.split()
        self.options = options.split()
        self.attached = attached.split()
        self.pairs = pairs.split()
        self.separator = separator
        self.operands_from = operands_from
        self.input_with = input_with.split()
        self.reads_secret = reads_secret
        self.sets_variables = sets_variables
        self.prints = prints
        self.script_with = script_with.split()
        self.runs_arguments = runs_arguments
