"""The fields that describe a cmdlet.

Names are in lower case. Blanks separate different things and commas join the spellings of one thing, so
`Switch("force recurse,r")` is two parameters.

What must hold: with its listed parameters, a cmdlet of the kind READ_ONLY changes nothing, runs no code but the script
blocks that it is given, and opens only the files that have a role.
"""

from __future__ import annotations

from enum import Enum, auto

from sekisho.effects.parts import OTHER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.files import Access
    from sekisho.effects.parts import Kind


class Use(Enum):
    """What a parameter's value is, if it is no file."""

    DATA = auto()
    HOST = auto()
    VARIABLE = auto()  # The name of a variable that the cmdlet sets.


DATA, HOST, VARIABLE = Use


class Action(Enum):
    """What a cmdlet does, where the roles of its parameters do not say it all."""

    PLAIN = auto()
    # To files.
    LISTS_ENTRIES = auto()  # It puts out a file object for each entry of a folder.
    LISTS_ITEMS = auto()  # It puts out a file object for each path.
    SEARCHES = auto()  # It searches text as it is, but opens a file object.
    ARCHIVES = auto()  # It reads all that is under its paths.
    CREATES = auto()
    REMOVES = auto()
    COPIES = auto()
    MOVES = auto()
    RENAMES = auto()
    # To the shell.
    SETS_LOCATION = auto()
    PUSHES_LOCATION = auto()
    POPS_LOCATION = auto()
    DEFINES_ALIAS = auto()
    REDEFINES = auto()  # It changes what some other name means, such as a variable's or a drive's.
    RUNS_TEXT = auto()
    STARTS_PROGRAM = auto()
    # To values.
    MAPS = auto()  # It runs a script block on each input, or takes a member of each.
    SELECTS = auto()
    FINDS_COMMANDS = auto()
    GIVES_LOCATION = auto()
    JOINS_PATHS = auto()
    GIVES_ARGUMENTS = auto()


class Parameter:
    """One or more parameters that are alike. Write a `Switch` or a `Value`."""

    __slots__ = ("spellings", "role", "names", "name", "is_literal_path")
    takes_value = False

    def __init__(self, spellings: str, role: Access | Use = DATA) -> None:
        self.spellings = spellings
        self.role = role
        self.names = spellings.split(",")  # This and `name` make sense on the single parameters that `each` makes.
        self.name = self.names[0]
        self.is_literal_path = False

    def each(self) -> list[Parameter]:
        return [type(self)(spellings, self.role) for spellings in self.spellings.split()]


class Switch(Parameter):
    __slots__ = ()


class Value(Parameter):
    __slots__ = ()
    takes_value = True


_COMMON = [
    *Switch("verbose,vb debug,db").each(),
    *Value("erroraction,ea warningaction,wa informationaction,infa progressaction,proga outbuffer,ob").each(),
    *Value("errorvariable,ev warningvariable,wv informationvariable,iv", VARIABLE).each(),
    *Value("outvariable,ov pipelinevariable,pv", VARIABLE).each(),
]


class Cmdlet:
    __slots__ = """name kind action is_described parameters positions path_role has_literal_path takes_piped_paths
        takes_rest runs_blocks blocks_see_other_items passes_input prints_text runs_any_code""".split()

    def __init__(
        self,
        name: str,
        *,
        # READ_ONLY needs no rule, EDIT is what acceptEdits takes, and OTHER needs a rule.
        kind: Kind = OTHER,
        action: Action = Action.PLAIN,
        # Those that it has besides the common ones. If they are left out, any argument may name a file.
        parameters: Sequence[Parameter] | None = None,
        positions: str = "",  # The parameters that can be given without their names, in order.
        takes_rest: bool = False,  # Its last position takes all further arguments.
        has_literal_path: bool = False,  # It has -LiteralPath as well as -Path.
        takes_piped_paths: bool = False,
        runs_blocks: bool = False,  # It runs its script blocks at once, and does not keep them.
        blocks_see_other_items: bool = False,  # Unless a block is its only argument, `$_` may not be its input.
        passes_input: bool = False,  # It puts out some of its input.
        prints_text: bool = False,  # It puts out no file objects.
        runs_any_code: bool = False,  # A wildcard rule for it is a broad one.
    ) -> None:
        self.name = name
        self.kind = kind
        self.action = action
        self.is_described = parameters is not None
        self.parameters = [one for group in parameters or () for one in group.each()]
        by_name = {parameter.name: parameter for parameter in self.parameters}
        self.positions = [by_name[position] for position in positions.split()]
        self.path_role = by_name["path"].role if "path" in by_name else None
        self.takes_rest = takes_rest
        self.has_literal_path = has_literal_path
        self.takes_piped_paths = takes_piped_paths
        self.runs_blocks = runs_blocks
        self.blocks_see_other_items = blocks_see_other_items
        self.passes_input = passes_input
        self.prints_text = prints_text
        self.runs_any_code = runs_any_code
        if has_literal_path:
            literal = Value("literalpath,pspath,lp", by_name["path"].role)
            literal.name, literal.is_literal_path = "path", True
            self.parameters.append(literal)

    def parameter(self, spelling: str) -> Parameter | None:
        """The parameter with this name, alias or abbreviation. The cmdlet's own come before the common ones."""
        spelling = spelling.lower()
        for parameter in self.parameters + _COMMON:
            if spelling in parameter.names:
                return parameter
        for group in (self.parameters, _COMMON):
            if found := [one for one in group if any(name.startswith(spelling) for name in one.names)]:
                return found[0] if len(found) == 1 else None
        return None
