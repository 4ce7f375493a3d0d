"""What the usual text filters most likely make of their input, so that a computed name still meets deny rules.

These go in an entry's `probably_prints`. They know the plainest forms, and otherwise pass the text on unchanged.
No pattern of the line's is run as a regular expression, since one could take any time to match.
"""

from __future__ import annotations

import re

from sekisho.effects.line import Process
from sekisho.programs.outputs import command_of, its_input
from sekisho.syntax.bash.lexer import decode_escapes
from sekisho.syntax.words import sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part

_MAX_EDITS = 8
_MAX_PATTERN = 256
_CLASSES = {"[:upper:]": "A-Z", "[:lower:]": "a-z", "[:digit:]": "0-9", "[:space:]": " \t\n", "[:blank:]": " \t"}
_SUBSTITUTION = r"s([^\w\s\\])((?>(?:\\.|(?!\1)[^\\])*))\1((?>(?:\\.|(?!\1)[^\\])*))\1(\w*)"


def translated(part: Part, line: Line) -> str | None:
    """`tr FROM TO` and `tr -d SET`."""
    text, words = line.likely_input(part.feed), sketches_of(command_of(part).operands)
    sets = [_characters(word[:_MAX_PATTERN]) for word in words if not re.fullmatch("-[-a-z]+", word)]
    if text is None or not sets:
        return text
    if "-d" in words or "--delete" in words:
        return text.translate(dict.fromkeys(map(ord, sets[0])))
    if len(sets) != 2 or not sets[1]:
        return text
    old, new = sets
    return text.translate(str.maketrans(old, new.ljust(len(old), new[-1])[: len(old)]))


def _characters(text: str) -> str:
    for name, members in _CLASSES.items():
        text = text.replace(name, members)
    return re.sub(
        "([ -~])-([ -~])", lambda ends: bytes(range(ord(ends[1]), ord(ends[2]) + 1)).decode(), decode_escapes(text)
    )


def cut_out(part: Part, line: Line) -> str | None:
    """`cut` with a list of fields or of characters."""
    text, command = its_input(part, line), command_of(part)
    listed = sketch_of(command.last_value("-f") or command.last_value("-c") or command.last_value("-b"))
    slices = [_slice(one) for one in listed.split(",") if re.fullmatch("[0-9]{1,6}|[0-9]{0,6}-[0-9]{0,6}", one)]
    if text is None:
        return None
    delimiter = (sketch_of(command.last_value("-d")) or "\t") if command.has("-f") else ""
    rows = [row.split(delimiter) if delimiter else list(row) for row in text.splitlines()]
    return "".join(delimiter.join(item for one in slices[:_MAX_EDITS] for item in row[one]) + "\n" for row in rows)


def _slice(positions: str) -> slice:
    """`2`, `2-`, `-3` or `2-3`, which count from one."""
    first, dash, last = positions.partition("-")
    if not dash:
        last = first
    return slice(int(first or 1) - 1, int(last) if last else None)


def printed_field(part: Part, line: Line) -> str | None:
    """`awk '{print $2}'`."""
    text, command = its_input(part, line), command_of(part)
    field = re.search(r"print \$([1-9]|NF)\b", sketch_of(command.operands[0])) if command.operands else None
    if text is None or field is None:
        return text
    rows = [row.split(sketch_of(command.last_value("-F")) or None) for row in text.splitlines()]
    return "".join("".join(row[-1:] if field[1] == "NF" else row[int(field[1]) - 1 :][:1]) + "\n" for row in rows)


def substituted(part: Part, line: Line) -> str | None:
    """`sed` with `s` commands whose pattern is plain text or `.*`, with or without anchors."""
    text, command = its_input(part, line), command_of(part)
    script = "\n".join(sketches_of(command.values("-e") or command.operands[:1]))[:_MAX_PATTERN]
    if text is None:
        return None
    for _, pattern, replacement, flags in re.findall(_SUBSTITUTION, script)[:_MAX_EDITS]:
        line.spend(len(text) * (1 + len(replacement)) // 1024)
        text = "".join(_substitute(row, pattern, replacement, "g" in flags) + "\n" for row in text.splitlines())
    return text


def _substitute(row: str, pattern: str, replacement: str, is_global: bool) -> str:
    body = pattern.removeprefix("^").removesuffix("$")
    found = row if body in (".*", "\\(.*\\)", "(.*)") else re.sub(r"\\(.)", r"\1", body)
    if len(found) * replacement.count("&") > _MAX_PATTERN * _MAX_EDITS:
        return row
    new = re.sub(r"\\(.)", r"\1", replacement.replace("\\1", "&")).replace("&", found)
    if pattern.startswith("^"):
        return new + row[len(found) :] if row.startswith(found) else row
    if pattern.endswith("$"):
        return row[: len(row) - len(found)] + new if row.endswith(found) else row
    return row.replace(found, new, -1 if is_global else 1)


def formatted_names(part: Part, line: Line) -> str | None:
    """`find -printf` puts into its format each name that `-print` would give."""
    if "-printf" not in part.argv[:-1]:
        return None
    at, first = part.argv.index("-printf"), len(line.parts)
    line.start_command(part, [*part.argv[:at], "-print", *part.argv[at + 2 :]], Process(part.cwd))
    names = line.likely_output(line.parts[first]) or ""
    del line.parts[first:]
    layout = decode_escapes(sketch_of(part.argv[at + 1])[:_MAX_PATTERN]).replace("%P", "%p")
    line.spend(len(names) * len(layout) // 1024)
    paths = [(name, *name.rpartition("/")[::2]) for name in names.splitlines()]
    return "".join(layout.replace("%p", path).replace("%h", folder).replace("%f", name) for path, folder, name in paths)
