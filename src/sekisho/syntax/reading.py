"""What the readers of sed, awk and jq return. Each of those modules exports `read(program) -> Reading`.

A `Reading` without a doubt lists every file and command of the program. The program's text may hold `TOKEN`, which
stands for a number or a hex hash that is known only at run time, and which may be empty.
"""

from sekisho.syntax.sketch import TOKEN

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
        """Record a doubt. Only the first one is kept."""
        self.doubt = self.doubt or why

    def opens(self, name: str | None, *, writing: bool) -> None:
        """Record a file; None is one whose name is computed."""
        if not name or TOKEN in name:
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
