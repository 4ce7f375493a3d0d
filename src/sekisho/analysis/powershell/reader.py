"""The state of a PowerShell line while it is followed, and what every piece can ask of the prover or the search.

What must hold: only what a top-level statement does is taken as certain. What happens in a branch, a loop or a script
block widens what is known. Unless the search overrides them, the methods that guess only ask for a search.
"""

from __future__ import annotations

from sekisho.analysis.powershell.places import Place, distinct
from sekisho.analysis.powershell.scope import Scope
from sekisho.analysis.powershell.values import ANYTHING, together
from sekisho.effects.codes import Code
from sekisho.effects.line import Line
from sekisho.programs.run import Run
from sekisho.syntax.powershell import Refused, parse
from sekisho.syntax.words import sketch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.powershell.values import Value
    from sekisho.effects.files import Access, File
    from sekisho.effects.line import Process, Setting
    from sekisho.effects.parts import Part
    from sekisho.syntax.powershell import Node
    from sekisho.syntax.words import Word

MAX_LENGTH = 200_000
MAX_STEPS = 10_000  # A plain command takes two or three.


def parsed(text: str) -> Node:
    """Raises Refused."""
    if len(text) > MAX_LENGTH:
        raise Refused(f"it is longer than {MAX_LENGTH:,} characters", 0)
    return parse(text)


class Reader(Line):
    def __init__(self, text: str, setting: Setting) -> None:
        super().__init__(text, setting)
        self.steps = MAX_STEPS
        self.places = [Place(setting.cwd)]
        self.stack: list[list[Place]] = []  # The places that were surely pushed.
        self.variables = Scope()
        self.aliases: dict[str, Word] = {}  # Those that the line defines. Only the search fills this.
        self.item = ANYTHING  # The value of `$_`.
        self.nested = 0  # Above 0, what is being followed may not run, or its output is captured.
        self.looping = 0  # Above 0, it may run many times, or later.
        self.as_other_version = False
        self.versions_differ = False

    def statement(self, node: Node) -> Value:
        """Follow a statement and return its output."""
        raise NotImplementedError

    def cannot_follow(self, node: Node, code: Code, subject: str | None = None) -> Part:
        """The prover stops here. The search marks the stretch with a part, and goes on."""
        raise NotImplementedError

    def takes_other_version(self) -> bool:
        """Which of two things that PowerShell may really do to follow. Asking makes sure of a pass for each."""
        self.versions_differ = True
        return self.as_other_version

    def dares(self) -> bool:
        """Whether to follow a guess, which only the search does."""
        self.needs_search = True
        return False

    def search_code(self, parent: Part, text: Word) -> None:
        """Follow PowerShell text that `parent` runs."""
        self.needs_search = True

    def search_started(self, parent: Part, words: Sequence[Word]) -> None:
        """Follow a command that the cmdlet `parent` starts."""
        self.needs_search = True

    def search_shell(self, part: Part, piped: Value | None) -> None:
        """If `part` is a Windows shell, follow what it runs. The catalogue has then asked for a search already."""

    def start_command(self, parent: Part, argv: list[Word], process: Process) -> None:
        def start() -> Part:
            part = self.add_started(parent, argv, process)
            Run(self, part, process).apply()
            return part

        self.search_shell(self.within(parent, "", parent.span, start), None)

    def start_script(self, parent: Part, text: Word, process: Process) -> None:
        """A bash script in a PowerShell line is only searched, so the program that runs it needs a rule."""
        parent.object(Code.SCRIPT, "text is for another shell")
        self.needs_search = True

    def file(self, part: Part, access: Access, name: Word, cwd: str | None, replaces: bool = False) -> File | None:
        if self.world.windows and isinstance(name, str) and name.lower() == "nul":
            return None
        return super().file(part, access, name, cwd, replaces)

    def source(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def taint(self, cause: Word) -> None:
        """Note a change that every later command may obey."""
        self.places = [place.after_change_of(sketch_of(cause)) for place in self.places]

    def may_be_anywhere(self) -> None:
        self.places = distinct([*self.places, self.places[0].at(None)])
        self.stack = []

    def inner(self, nodes: Sequence[Node], repeats: bool = False, item: Value | None = None) -> Value:
        """Follow statements that are not at the top level, and return their output."""
        outer = self.nested, self.looping, self.item
        self.nested += 1
        if repeats:
            self.looping += 1
        self.item = item or self.item
        values = [self.statement(node) for node in nodes]
        self.nested, self.looping, self.item = outer
        return values[0] if len(values) == 1 else together(values).some()

    def deferred(self, nodes: Sequence[Node]) -> None:
        """Follow statements that may run at any time and in any place."""
        places = self.places
        self.may_be_anywhere()
        self.inner(nodes, repeats=True, item=ANYTHING)
        self.places = places
