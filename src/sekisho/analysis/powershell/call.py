"""One command with its arguments worked out, and how those bind to a cmdlet's parameters.

What must hold: every argument ends up in `Binding.given` or `Binding.loose`, or makes the binding `stray`.
"""

from __future__ import annotations

from sekisho.analysis.powershell.paths import locate
from sekisho.analysis.powershell.values import together
from sekisho.effects.codes import Code
from sekisho.effects.files import WRITE
from sekisho.effects.parts import NEEDS_BARE_RULE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.powershell.places import Place
    from sekisho.analysis.powershell.reader import Reader
    from sekisho.analysis.powershell.values import Value
    from sekisho.effects.files import Access
    from sekisho.effects.parts import Part, Span
    from sekisho.programs.cmdlets.model import Cmdlet, Parameter, Use
    from sekisho.syntax.words import Word


class Argument:
    """`-name`, `-name:value` or a value. `kind` is that of the value's node, and `head` the text before the value."""

    __slots__ = ("name", "value", "kind", "is_quoted", "head")

    def __init__(
        self, name: str, value: Value | None, kind: str = "string", is_quoted: bool = True, head: str = ""
    ) -> None:
        self.name = name
        self.value = value
        self.kind = kind
        self.is_quoted = is_quoted
        self.head = head


class Call:
    def __init__(self, reader: Reader, name: Word, arguments: list[Argument], span: Span) -> None:
        self.reader = reader
        self.name = name
        self.arguments = arguments
        self.span = span
        self.source = ""
        self.piped: Value | None = None
        self.sources: Sequence[Part] = ()  # The commands inside its arguments.
        self.redirects: Sequence[Value] = ()
        self.is_shown = False  # Nothing captures its output.
        self.is_cmd_builtin = False  # It is a builtin of cmd.exe, read as the cmdlet that does the same.

    @property
    def values(self) -> list[Value]:
        return [argument.value for argument in self.arguments if argument.value]

    def add_part(self, argv: list[Word], place: Place) -> Part:
        """Add a part for the command in one place, with its redirects."""
        self.reader.spend(1 + len(argv) // 16)
        part = self.reader.add(argv, self.span, place.cwd)
        part.source, part.sources, part.is_output_diverted = self.source, self.sources, bool(self.redirects)
        if place.changed:
            part.object(Code.TAINTED, place.changed, NEEDS_BARE_RULE)
        for target in self.redirects:
            if target.items or target.listings:  # Otherwise it is `$null`.
                for file in locate(self.reader, part, WRITE, target.text, place):
                    file.is_redirect = True
        return part


class Binding:
    """A cmdlet's arguments by parameter. `stray` is the first that fits none, and `loose` the values left over."""

    def __init__(self, cmdlet: Cmdlet, arguments: list[Argument]) -> None:
        self.cmdlet = cmdlet
        self.given: dict[str, list[Argument]] = {}
        self.roles: dict[str, Access | Use] = {}
        self.has_literal_path = False
        self.stray = ""
        self.loose: list[Argument] = []
        waiting = arguments[::-1]
        while waiting:
            argument = waiting.pop()
            self._note_if_hidden(argument)
            if not argument.name:
                self.loose.append(argument)
            elif argument.name != "-":  # `--` only ends the parameters.
                self._bind_by_name(argument, waiting)
        self._bind_by_position()

    def _note_if_hidden(self, argument: Argument) -> None:
        """A splat, or the text after `--%`, may hold any parameters."""
        if argument.kind in ("splat", "verbatim"):
            self.stray = self.stray or ("@" if argument.kind == "splat" else "--%")

    def _bind_by_name(self, argument: Argument, waiting: list[Argument]) -> None:
        spelling = argument.name
        parameter = self.cmdlet.parameter(spelling)
        if parameter and parameter.takes_value and not argument.value and waiting and not waiting[-1].name:
            argument = waiting.pop()
        if parameter and parameter.name not in self.given and (argument.value or not parameter.takes_value):
            self._note_if_hidden(argument)
            self._bind(parameter, argument)
            return
        self.stray = self.stray or "-" + spelling
        if argument.value:
            self.loose.append(argument)

    def _bind_by_position(self) -> None:
        free = [parameter for parameter in self.cmdlet.positions if parameter.name not in self.given]
        for parameter, argument in zip(free, self.loose, strict=False):
            self._bind(parameter, argument)
        if self.stray:
            return  # Any of the values may belong to the stray parameter, so all stay loose as well.
        self.loose = self.loose[len(free) :]
        if self.cmdlet.takes_rest and self.loose:
            self.given[self.cmdlet.positions[-1].name] += self.loose
            self.loose = []

    def _bind(self, parameter: Parameter, argument: Argument) -> None:
        self.given[parameter.name] = [argument]
        self.roles[parameter.name] = parameter.role
        self.has_literal_path = self.has_literal_path or parameter.is_literal_path

    @property
    def is_complete(self) -> bool:
        return not self.stray and not self.loose

    def has(self, *names: str) -> bool:
        return any(name in self.given for name in names)

    def arguments(self, *names: str) -> list[Argument]:
        return [argument for name in names for argument in self.given.get(name, ())]

    def value(self, name: str) -> Value | None:
        values = [argument.value for argument in self.given.get(name, ()) if argument.value]
        return together(values) if values else None

    def text(self, name: str) -> Word:
        value = self.value(name)
        return value.text if value else ""
