"""One command: whether a cmdlet or a program takes it, and what a cmdlet's entry makes of it.

What must hold: a cmdlet is vouched for in one place, at the end, with the kind that its entry states. Every other step
can only add effects or objections.
"""

from __future__ import annotations

import re

from sekisho.analysis.powershell import evaluate, files, native, special
from sekisho.analysis.powershell.call import Argument, Binding, Call
from sekisho.analysis.powershell.values import ANY_STRINGS, ANYTHING, EXACT, exactly, joined_by, together
from sekisho.effects.codes import Code
from sekisho.effects.parts import NEEDS_BARE_RULE, NEEDS_RULE, OTHER, READ_ONLY
from sekisho.programs.cmdlets.model import VARIABLE, Action
from sekisho.programs.cmdlets.names import cmdlet, cmdlet_in_place_of, is_cmdlet, resolve, shorthand
from sekisho.programs.cmdlets.native import UNIX_PROGRAMS
from sekisho.syntax.sketch import SPLIT
from sekisho.syntax.words import ANY_TEXT, sketch_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.powershell.reader import Reader
    from sekisho.analysis.powershell.values import Value
    from sekisho.effects.parts import Part, Span
    from sekisho.syntax.powershell import Node
    from sekisho.syntax.words import Word


def command(reader: Reader, node: Node, piped: Value | None, is_shown: bool = False) -> Value:
    """Follow a command and return its output."""
    first = len(reader.parts)
    head = node.children[0]
    items = [item for item in node.children[1:] if item.kind != "redirect"]
    if head.kind == "script":
        for item in items:
            _argument(reader, item, ANYTHING)
        redirected(reader, node)
        reader.inner(head.children, item=ANYTHING)
        return ANYTHING
    name = evaluate.value(reader, head).text or ANY_TEXT
    name = reader.aliases.get(sketch_of(name).lower(), name)
    item_in_blocks = _item_in_blocks(name, node, piped)
    arguments = [_argument(reader, item, item_in_blocks) for item in items]
    if isinstance(name, str) and (meaning := shorthand(name)):
        name, arguments = meaning[0], [Argument("", exactly(meaning[1]))]
    call = Call(reader, name, arguments, reader.span(node.start, node.end))
    call.redirects = _targets(reader, node)
    call.source, call.piped, call.is_shown = reader.source(node), piped, is_shown
    call.sources = reader.parts[first:]
    output = _dispatch(call)
    if node.text == "." or sketch_of(name).lower().endswith(".ps1"):
        reader.variables.forget_all()
    redirects = [item for item in node.children if item.kind == "redirect"]
    if any(not redirect.children for redirect in redirects):
        return output.unknown()  # As in `2>&1`, errors are mixed in.
    return output.some() if redirects else output


def from_words(reader: Reader, words: Sequence[Word], span: Span, is_cmd_builtin: bool) -> None:
    """Follow a command that is started without PowerShell's syntax."""
    call = Call(reader, words[0], [], span)
    call.is_cmd_builtin = is_cmd_builtin
    for word in words[1:]:
        if is_cmd_builtin and isinstance(word, str) and re.fullmatch(r"-[A-Za-z]+", word):
            call.arguments.append(Argument(word[1:], None))
        else:
            call.arguments.append(Argument("", exactly(word)))
    if is_cmd_builtin:
        _run_cmdlet(call, Binding(cmdlet(resolve(sketch_of(call.name))), call.arguments))
    else:
        native.run(call)


def redirected(reader: Reader, node: Node) -> None:
    """The redirects of an expression or a script block."""
    call = Call(reader, "", [], reader.span(node.start, node.end))
    call.source, call.redirects = reader.source(node), _targets(reader, node)
    if call.redirects:
        for place in reader.places:
            call.add_part([], place).vouch(READ_ONLY)


def _item_in_blocks(name: Word, node: Node, piped: Value | None) -> Value | None:
    """What `$_` holds in the command's script blocks, or None if they are not known to run at once."""
    entry = cmdlet(resolve(name)) if isinstance(name, str) else None
    if not entry or not entry.runs_blocks:
        return None
    has_only_a_block = [child.kind for child in node.children[1:]] == ["script"]
    return piped.some() if piped and (has_only_a_block or not entry.blocks_see_other_items) else ANYTHING


def _targets(reader: Reader, node: Node) -> list[Value]:
    redirects = (item for item in node.children if item.kind == "redirect")
    return [evaluate.shown(reader, target) for item in redirects for target in item.children]


def _argument(reader: Reader, node: Node, item: Value | None) -> Argument:
    name = node.text if node.kind == "parameter" else ""
    if name and not node.children:
        return Argument(name, None, head=reader.source(node))
    operand = node.children[0] if name else node
    kind, head = operand.kind, reader.text[node.start : operand.start]
    if kind == "verbatim":
        return Argument(name, exactly(word_from(operand.text)), kind, head=head)
    if kind == "splat":
        return Argument(name, ANYTHING, kind, head=head)
    is_quoted = kind == "string" or (kind == "expand" and reader.text[operand.start] in '"“”„@')
    return Argument(name, evaluate.value(reader, operand, item), kind, is_quoted, head)


def _dispatch(call: Call) -> Value:
    spelling = sketch_of(call.name).lower()
    name = resolve(spelling)
    if not (isinstance(call.name, str) and is_cmdlet(name)):
        _run_program(call, name)
        return ANYTHING if name.endswith(".ps1") else ANY_STRINGS
    binding = Binding(cmdlet(name), call.arguments)
    if call.reader.world.windows or spelling not in UNIX_PROGRAMS:
        return _run_cmdlet(call, binding)
    # A profile may have restored the alias, so the line is read both ways where it makes sense both ways.
    for part in native.run(call):
        # Its rules are the cmdlet's, and a wildcard in those must not cover an option that starts a program.
        if part.has_objection(Code.OPTION, Code.UNLISTED, Code.UNKNOWN_ARGUMENT):
            part.needs_exact_rule = True
    if binding.is_complete:
        _run_cmdlet(call, binding)
    return ANY_STRINGS


def _run_program(call: Call, name: str) -> None:
    reader, parts = call.reader, native.run(call)
    if other := cmdlet_in_place_of(name):
        outer = reader.parent
        call.name, reader.parent = other, parts[0]
        _run_cmdlet(call, Binding(cmdlet(other), call.arguments))
        reader.parent = outer


def _as_word(argument: Argument) -> Word:
    """An argument of a cmdlet, as rules see it."""
    if not argument.value:
        return "-" + argument.name
    text = sketch_of(joined_by(",", argument.value.words))
    if argument.name:
        return word_from(f"-{argument.name}:{text}")
    # Only a splat can become parameters, and text that merely looks like one keeps a quote.
    if argument.kind != "splat":
        text = text.replace(SPLIT, "")
    return word_from("'" + text if re.match(r"-[-A-Za-z]", text) else text)


def _run_cmdlet(call: Call, binding: Binding) -> Value:
    reader, entry = call.reader, binding.cmdlet
    words = [_as_word(argument) for argument in call.arguments]
    parts, listed = [], []
    for place in reader.places:
        part = call.add_part([call.name, *words], place)
        parts.append(part)
        _check_understood(part, call, binding)
        if found := files.reach(call, binding, part, place):
            listed.append(found)
    _search_each_alone(call, words, parts[0])
    output = special.handle(call, binding, parts)
    for part in parts:
        part.is_file_utility = entry.kind is not OTHER or entry.has_literal_path
        part.vouch(entry.kind)
    if parts[0].kind is OTHER and not parts[0].files:
        reader.variables.forget_all()
    return output or (together(listed) if listed else _usual_output(call, binding))


def _usual_output(call: Call, binding: Binding) -> Value:
    entry = binding.cmdlet
    reshapes = entry.action is Action.SELECTS and binding.has("property", "excludeproperty", "expandproperty")
    if entry.passes_input and call.piped and not reshapes and not binding.has("inputobject"):
        return call.piped.some()
    return ANY_STRINGS if entry.prints_text else ANYTHING


def _check_understood(part: Part, call: Call, binding: Binding) -> None:
    """Object unless the entry is a harmless one and explains every argument."""
    entry = binding.cmdlet
    for name, role in binding.roles.items():
        if role is VARIABLE:
            part.object(Code.ASSIGNMENT, binding.text(name), NEEDS_BARE_RULE)
    # With an argument that we cannot place, we cannot tell which of the others are files or code.
    weight = NEEDS_BARE_RULE if entry.runs_blocks or entry.path_role else NEEDS_RULE
    if entry.kind is OTHER:
        part.object(Code.PROGRAM, call.name)
    elif binding.stray:
        part.object(Code.UNLISTED, binding.stray, weight)
    elif binding.loose:
        part.object(Code.OPERAND, _as_word(binding.loose[0]), weight)
    inputs = binding.arguments("inputobject", "referenceobject", "differenceobject")
    if entry.runs_blocks and any(map(_may_hold_code, inputs)):
        part.object(Code.STORED_CODE, weight=NEEDS_BARE_RULE)  # A block that is given as input is put out, not run.
    if any(value.may_be_secret for value in call.values):
        part.object(Code.ENVIRONMENT)


def _may_hold_code(argument: Argument) -> bool:
    if argument.kind == "list" and argument.value:
        return argument.value.shape is not EXACT
    return argument.kind in ("script", "hash")


def _search_each_alone(call: Call, words: list[Word], parent: Part) -> None:
    """Show deny rules a command with the argument `a, b` as one command for each."""
    reader = call.reader
    for index, argument in enumerate(call.arguments):
        items = argument.value.items if argument.value and not argument.name else ()
        if len(items) > 1 and "," in sketch_of(words[index]) and reader.dares():
            reader.spend(len(items) * len(words) // 4)
            for item in items:
                part = reader.add([call.name, *words[:index], item, *words[index + 1 :]], call.span, parent.cwd)
                part.parent = parent
                part.vouch(READ_ONLY)  # The parent has all the effects.
