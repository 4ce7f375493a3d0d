"""Readers for the small languages that ride inside a command line: sed, awk and jq.

Each module exports `read(program) -> Reading`. The text may hold U+D802, which stands for a number or a hex hash
that is known only at run time.
"""

_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/null")


class Reading:
    """What a program's text does besides reading its input and printing."""

    __slots__ = ("reads", "writes", "commands", "doubt")

    def __init__(self) -> None:
        self.reads: list[str] = []
        self.writes: list[str] = []
        self.commands: list[str] = []
        # None only when the lists are complete. Otherwise it completes the sentence "the program ...".
        self.doubt: str | None = None

    def distrust(self, why: str = "could not be read") -> None:
        """Record a doubt. The first one stands."""
        self.doubt = self.doubt or why

    def opens(self, name: str | None, *, writing: bool) -> None:
        """Record a file; None is one whose name is computed."""
        if not name or "\ud802" in name:
            self.distrust(f"{'writes' if writing else 'reads'} a file whose name is known only at run time")
        elif name in _STREAMS:
            pass
        elif writing:
            # /dev/stdin is listed: opening it to write empties the file that the input comes from.
            self.writes.append(name)
        elif name != "/dev/stdin":
            self.reads.append(name)

    def runs(self, command: str | None) -> None:
        """Record shell text; None is text that is computed."""
        self.distrust("runs a command")
        if command:
            self.commands.append(command)

    def __repr__(self) -> str:
        return f"Reading(reads={self.reads}, writes={self.writes}, commands={self.commands}, doubt={self.doubt!r})"
