"""One command: who takes it, how its arguments bind to parameters, and its redirects."""

from __future__ import annotations

import re

from sekisho.analysis.powershell import evaluate, files, native, special
from sekisho.analysis.powershell.cmdlets import TABLE, cmdlet
from sekisho.analysis.powershell.names import FORMER_ALIASES, UNIX_PROGRAMS, is_cmdlet, resolve
from sekisho.analysis.powershell.paths import locate
from sekisho.analysis.powershell.values import ANY_TEXT, ANYTHING, EXACT, Value, exactly, together
from sekisho.effects.codes import Code
from sekisho.effects.files import WRITE
from sekisho.effects.parts import EDIT, NEEDS_BARE_RULE, NEEDS_RULE, READ_ONLY
from sekisho.syntax.sketch import SPLIT, TEXT
from sekisho.syntax.words import word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.powershell.cmdlets import Cmdlet
    from sekisho.analysis.powershell.reader import Reader
    from sekisho.analysis.search.state import State
    from sekisho.effects.parts import Part, Span
    from sekisho.syntax.powershell import Node

_SHORTHANDS = {"cd..": "..", "cd\\": "\\", "cd~": "~"}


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
    """A command, its arguments evaluated. `piped` is its input; with `is_shown`, nothing captures its output."""

    reader: Reader
    arguments: list[Argument]
    source = ""
    piped: Value | None = None
    is_shown = False
    sources: Sequence[Part] = ()
    redirects: Sequence[Value] = ()

    def __init__(self, reader: Reader, name: str, arguments: list[Argument], span: Span) -> None:
        self.reader = reader
        self.name = name
        self.arguments = arguments
        self.span = span

    def part(self, argv: list[str], place: State) -> Part:
        self.reader.spend(1 + len(argv) // 16)
        part = self.reader.add(list(map(word_from, argv)), self.span, place.cwd)
        part.source, part.sources, part.is_output_diverted = self.source, self.sources, bool(self.redirects)
        if place.changed:
            part.object(Code.TAINTED, place.changed, weight=NEEDS_BARE_RULE)
        for target in self.redirects:
            for file in locate(self.reader, part, WRITE, target.text, place) if target.items or target.listings else ():
                file.is_redirect = True
        return part


class Binding:
    """A cmdlet's arguments by parameter. `stray` is the first that fits none, and `loose` the values left over."""

    def __init__(self, spec: Cmdlet, arguments: list[Argument]) -> None:
        self.spec = spec
        self.given: dict[str, list[Argument]] = {}
        self.roles: dict[str, str] = {}
        self.literal = False
        self.stray = ""
        positional: list[Argument] = []
        waiting = arguments[::-1]
        while waiting:
            argument = waiting.pop()
            if argument.kind in ("splat", "verbatim"):
                self.stray = self.stray or ("--%" if argument.kind == "verbatim" else "@")
            if not argument.name:
                positional.append(argument)
            elif argument.name != "-":
                parameter = spec.parameter(argument.name)
                name = argument.name
                if parameter and parameter.takes_value and not argument.value and waiting and not waiting[-1].name:
                    argument = waiting.pop()
                if not parameter or parameter.name in self.given or (parameter.takes_value and not argument.value):
                    self.stray = self.stray or "-" + name
                    positional += [argument] * bool(argument.value)
                    continue
                self.stray = self.stray or "@" * (argument.kind == "splat")
                self.given[parameter.name], self.roles[parameter.name] = [argument], parameter.role
                self.literal = self.literal or parameter.literal
        free = [parameter for parameter in spec.positions if parameter.name not in self.given]
        for parameter, argument in zip(free, positional, strict=False):
            self.given[parameter.name], self.roles[parameter.name] = [argument], parameter.role
        self.loose = positional if self.stray else positional[len(free) :]
        if "rest" in spec.traits and not self.stray and self.loose:
            self.given[spec.positions[-1].name] += self.loose
            self.loose = []

    def value(self, name: str) -> Value | None:
        values = [argument.value for argument in self.given.get(name, ()) if argument.value]
        return together(values) if values else None

    def text(self, name: str) -> str:
        return value.text if (value := self.value(name)) else ""


def command(reader: Reader, node: Node, piped: Value | None, is_shown: bool = False) -> Value:
    first = len(reader.parts)
    head, *items = node.children
    if head.kind == "script":
        for item in items:
            _argument(reader, item, ANYTHING)
        redirected(reader, node)
        reader.inner(head.children, item=ANYTHING)
        return ANYTHING
    name = evaluate.value(reader, head).text or TEXT
    name = reader.aliases.get(name.lower(), name)
    traits = cmdlet(resolve(name)).traits
    # `$_` is not the input in a -Begin or -End block, nor on the other side of a comparison.
    is_simple = resolve(name) not in ("foreach-object", "compare-object") or [one.kind for one in items] == ["script"]
    blocks = (piped.some() if piped and is_simple else ANYTHING) if "blocks" in traits else None
    arguments = [_argument(reader, item, blocks) for item in items if item.kind != "redirect"]
    if name.lower() in _SHORTHANDS or re.fullmatch(r"[A-Za-z]:", name):
        name, arguments = "Set-Location", [Argument("", exactly(_SHORTHANDS.get(name.lower(), name)))]
    call = Call(reader, name, arguments, reader.span(node.start, node.end))
    call.redirects = _targets(reader, node)
    call.source, call.piped, call.is_shown = reader.text[node.start : node.end], piped, is_shown
    call.sources = reader.parts[first:]
    value = _dispatch(call)
    if node.text == "." or name.lower().endswith(".ps1"):
        reader.variables.sure.clear()
    redirects = [item for item in items if item.kind == "redirect"]
    if not all(item.children for item in redirects):
        return ANY_TEXT if value.is_text else ANYTHING  # errors are mixed in
    return value.some() if redirects else value


def from_words(reader: Reader, words: list[str], span: Span, as_cmdlet: bool) -> None:
    arguments = [
        Argument(word[1:], None) if as_cmdlet and re.fullmatch(r"-[A-Za-z]+", word) else Argument("", exactly(word))
        for word in words[1:]
    ]
    call = Call(reader, words[0], arguments, span)
    if as_cmdlet:
        _cmdlet(call, Binding(cmdlet(resolve(call.name)), arguments))
    else:
        native.run(call)


def redirected(reader: Reader, node: Node) -> None:
    """The redirects of an expression or a script block."""
    call = Call(reader, "", [], reader.span(node.start, node.end))
    call.source, call.redirects = reader.text[node.start : node.end], _targets(reader, node)
    for place in reader.places if call.redirects else ():
        call.part([], place).vouch(READ_ONLY)


def _targets(reader: Reader, node: Node) -> list[Value]:
    redirects = (item for item in node.children if item.kind == "redirect")
    return [evaluate.shown(reader, target) for item in redirects for target in item.children]


def _argument(reader: Reader, node: Node, blocks: Value | None) -> Argument:
    name = node.text if node.kind == "parameter" else ""
    if node.kind == "redirect" or (name and not node.children):
        return Argument(name, None, head=reader.text[node.start : node.end])
    start, node = node.start, node.children[0] if name else node
    head = reader.text[start : node.start]
    if node.kind in ("splat", "verbatim"):
        return Argument(name, exactly(node.text) if node.kind == "verbatim" else ANYTHING, node.kind, head=head)
    is_quoted = node.kind == "string" or (node.kind == "expand" and reader.text[node.start] in '"“”„@')
    return Argument(name, evaluate.value(reader, node, blocks), node.kind, is_quoted, head)


def _dispatch(call: Call) -> Value:
    reader, spelling = call.reader, call.name.lower()
    name = resolve(spelling)
    if not is_cmdlet(name):
        parts = native.run(call)
        # PowerShell tries `Get-` before a name that it cannot find.
        if other := FORMER_ALIASES.get(name) or ("get-" + name if "get-" + name in TABLE else ""):
            call.name, outer, reader.parent = other, reader.parent, parts[0]
            _cmdlet(call, Binding(cmdlet(other), call.arguments))
            reader.parent = outer
        return ANYTHING if name.endswith(".ps1") else ANY_TEXT
    binding = Binding(cmdlet(name), call.arguments)
    if reader.world.windows or spelling not in UNIX_PROGRAMS:
        return _cmdlet(call, binding)
    # A profile may have restored the alias, so the line is read both ways where it makes sense both ways.
    for part in native.run(call):
        # Its rules are the cmdlet's, and `Sort-Object *` must not cover `sort --compress-program=sh`.
        part.needs_exact_rule = part.needs_exact_rule or part.has_objection(
            Code.OPTION, Code.UNLISTED, Code.UNKNOWN_ARGUMENT
        )
    if not binding.stray and not binding.loose:
        _cmdlet(call, binding)
    return ANY_TEXT


def _words(arguments: list[Argument]) -> list[str]:
    words = []
    for argument in arguments:
        text = ",".join(argument.value.words) if argument.value else ""
        if argument.name:
            words.append(f"-{argument.name}:{text}" if argument.value else "-" + argument.name)
        else:
            # Text that only looks like a parameter keeps a quote, and only a splat can become parameters.
            text = text if argument.kind == "splat" else text.replace(SPLIT, "")
            words.append("'" + text if re.match(r"-[-A-Za-z]", text) else text)
    return words


def _cmdlet(call: Call, binding: Binding) -> Value:
    reader, spec = call.reader, binding.spec
    values = [argument.value for argument in call.arguments if argument.value]
    words = _words(call.arguments)
    parts, outputs = [], []
    for place in reader.places:
        part = call.part([call.name, *words], place)
        parts.append(part)
        _classify(part, call, binding)
        if any(value.is_secret for value in values):
            part.object(Code.ENVIRONMENT)
        outputs.append(files.reach(call, binding, part, place))
    _each_alone(call, words, parts[0])
    value = special.handle(call, binding, parts) or (together(found) if (found := [*filter(None, outputs)]) else None)
    if parts[0].kind not in (READ_ONLY, EDIT) and not parts[0].files:
        reader.variables.sure.clear()
    if value:
        return value
    reshapes = spec.name == "select-object" and any("property" in name for name in binding.given)
    if "passes" in spec.traits and call.piped and not reshapes and "inputobject" not in binding.given:
        return call.piped.some()
    return ANY_TEXT if "text" in spec.traits else ANYTHING


def _classify(part: Part, call: Call, binding: Binding) -> None:
    spec = binding.spec
    if "variable" in binding.roles.values():
        part.object(
            Code.ASSIGNMENT,
            next(binding.text(name) for name, role in binding.roles.items() if role == "variable"),
            weight=NEEDS_BARE_RULE,
        )
    if spec.traits.isdisjoint(("reads", "edits")):
        part.object(Code.PROGRAM, call.name)
    elif binding.stray or binding.loose:
        code = (Code.UNLISTED, binding.stray) if binding.stray else (Code.OPERAND, _words(binding.loose)[0])
        # With a parameter that we do not know, we cannot tell which arguments are files or code.
        is_blind = "blocks" in spec.traits or any(one.name == "path" for one in spec.positions)
        part.object(*code, NEEDS_BARE_RULE if is_blind else NEEDS_RULE)
    else:
        part.vouch(EDIT if "edits" in spec.traits else READ_ONLY)
    part.is_file_utility = not spec.traits.isdisjoint(("reads", "edits", "literal"))
    for name in ("inputobject", "referenceobject", "differenceobject") if "blocks" in spec.traits else ():
        for one in binding.given.get(name, ()):
            if one.kind in ("script", "hash") or (one.kind == "list" and one.value and one.value.kind != EXACT):
                part.object(Code.STORED_CODE, weight=NEEDS_BARE_RULE)


def _each_alone(call: Call, words: list[str], parent: Part) -> None:
    """Show deny rules `Remove-Item a, b` as one command for each."""
    for index, argument in enumerate(call.arguments):
        if argument.value and not argument.name and len(argument.value.items) > 1 and "," in words[index]:
            call.reader.spend(len(argument.value.items) * len(words) // 4)
            for item in argument.value.items:
                argv = [call.name, *words[:index], item, *words[index + 1 :]]
                part = call.reader.add(list(map(word_from, argv)), call.span, parent.cwd)
                part.parent = parent
                part.vouch(READ_ONLY)
