"""What a command prints, where that can be told from the command alone."""

from __future__ import annotations

import re

from sekisho.disk.repository import Repository
from sekisho.disk.world import join, parent
from sekisho.effects.model import READ_ONLY
from sekisho.syntax.bash.lexer import decode_escapes
from sekisho.syntax.words import SPLIT, TEXT, TOKEN, blur, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.search.line import Line
    from sekisho.analysis.search.state import State
    from sekisho.effects.model import Feed, Part
    from sekisho.programs.arguments import Command

# Filters that pass some of their input lines on unchanged, with the options under which they do.
_SELECTORS = {
    "head": {"-n", "-NUM"},
    "tail": {"-n", "-NUM"},
    "sort": {"-r", "-u", "-n", "-V", "-f", "-k", "-t"},
    "uniq": set(),
    "grep": {"-v", "-i", "-E", "-F", "-e", "-w", "-x", "-m"},
}
_COUNT_OPTIONS = _SELECTORS["grep"] | {"-G", "-P", "-a", "-o", "-s", "-z", "-h", "-n"}  # none adds a name to the count
_HASH_OPTIONS = {
    "git rev-parse": {"--short", "--verify", "-q"},
    "git merge-base": {"--fork-point", "--octopus"},
    "git rev-list": {"--count", "-n", "-NUM", "--max-parents", "--first-parent", "--no-merges", "--all"},
    "git log": {"--format", "-n", "-NUM", "--first-parent", "--no-merges", "--grep", "--author"},
}


def substituted(line: Line, part: Part, state: State) -> str:
    """The value of a command substitution whose output comes from `part`."""
    command = part.command
    if command is None:
        return TEXT
    # A redirect that fails leaves the output empty, which is tried only for those that count their input.
    if part.nature == READ_ONLY and not part.noisy and not (_is_redirected(part) and command.key not in ("wc", "grep")):
        feed = part.feed
        if part.argv == ["cat"] and feed and feed.text is not None and not feed.shared:
            return feed.text.rstrip("\n")
        if command.key == "pwd":
            return (state.cwd if command.has("-P") else state.pwd) or TEXT
        renamed = "TZ" in state.variables or any(text[:3] == "TZ=" and text != "TZ=UTC" for text in part.assignments)
        if not renamed and (value := _bounded(line, part, command)) is not None:  # `date` prints the zone's name
            return value
    likely = printed(line, part)
    unknown = blur(*part.argv)
    return unknown if likely is None else line.guess(likely.rstrip("\n"), unknown)


def _is_redirected(part: Part) -> bool:
    return any(file.redirect for file in part.files)


def _bounded(line: Line, part: Part, command: Command) -> str | None:
    """A hash, a number or a date. A command that can fail prints something else then, which is tried too."""
    options = {option.name for option, _ in command.options}
    key, operands = command.key, command.operands
    if key == "date":
        value = _date(command, options)
        unsure = options - {"-u"} or re.search("%.?[bBzZ]", "".join(operands))  # these can start with a blank or a dash
        return line.guess("", value) if value and unsure else value
    if key == "nproc" or (key == "id" and options in ({"-u"}, {"-g"}) and not operands):
        return TOKEN
    if (key == "wc" and len(options) == 1 and not operands) or (
        key == "grep" and options - _COUNT_OPTIONS == {"-c"} and _takes_only_input(part, command)
    ):
        return line.guess("", TOKEN)
    if key in _HASH_OPTIONS and options <= _HASH_OPTIONS[key]:
        if key == "git log" and (not command.values("--format") or set(command.values("--format")) - {"%H", "%h"}):
            return None
        several = len(operands) > 1 if key == "git rev-parse" else key != "git merge-base" and "--count" not in options
        if several and command.values("-n") + command.values("-NUM") != ["1"]:
            return None
        # rev-parse prints an argument that it cannot resolve, and several lines for a range.
        echoes = key == "git rev-parse" and options <= {"-q"}
        echoed = " ".join(operands) if echoes else ""
        if echoes and (command.ends_at >= 0 or re.search(r"\.\.|\^[@!-]", echoed)):
            return None
        return line.guess(echoed, TOKEN)
    if key == "seq" and not options and all(operand.strip(TOKEN).isdigit() or operand == TOKEN for operand in operands):
        return TOKEN + SPLIT
    return None


def _takes_only_input(part: Part, command: Command) -> bool:
    """Whether a filter names no file, nor a stream such as `<(...)`."""
    return not part.files and len(command.operands) <= (command.key == "grep" and not command.has("-e"))


def _date(command: Command, options: set[str]) -> str | None:
    """A width pads with blanks, `%p` can be empty, and to sed `Wed` is a command that writes."""
    forms = [operand[1:] for operand in command.operands]
    if not forms:
        return TOKEN if "-I" in options else None if "--rfc-3339" in options else " ".join(TOKEN * 6)
    value = re.sub(r"%(?:[-0]?[YymdHMSsjNFTRzVuwGUWIbBZ]|[0-9]N)", TOKEN, forms[0])
    return None if "%" in value or len(forms) > 1 else value


def printed(line: Line, part: Part) -> str | None:
    """What `part` most likely prints. Good for finding a denied command, never for allowing one."""
    command = part.command
    if command is None:
        return None
    key, operands = command.key, command.operands
    if key == "echo":
        while operands and re.fullmatch(r"-[neE]+", operands[0]):
            operands = operands[1:]
        return decode_escapes(" ".join(operands)) + "\n"
    if key == "printf" and operands:
        pieces = re.split(r"%[sbq]", decode_escapes(operands[0]))
        values = operands[1:] or [""]
        if len(pieces) == 1:
            return pieces[0]
        slots = len(pieces) - 1
        return "".join(pieces[0] * (n % slots == 0) + value + pieces[n % slots + 1] for n, value in enumerate(values))
    if key in ("which", "command", "type") and operands:
        return "/usr/bin/" + operands[-1]
    if key in ("realpath", "readlink", "dirname", "basename") and operands and is_known(operands[0]):
        path = join(part.cwd or "/", operands[0])
        return {"dirname": parent(path), "basename": path.rpartition("/")[2]}.get(key, path)
    if key == "git rev-parse" and command.has("--show-toplevel"):
        repository = Repository.around(line.world, part.cwd or "/")
        return repository.root if repository else None
    if key == "ls" and part.cwd and is_known("".join(operands)):
        folders = [] if command.has("-d") else [line.world.real(name, part.cwd) for name in operands or ["."]]
        names = [name for folder in folders[:8] for name, _ in line.world.entries(folder)]
        return "\n".join([name for name in names[:1000] if name[0] != "." or command.has("-a", "-A")] or operands)
    if key == "git ls-files" and part.cwd and command.has("-o") and not (operands or command.has("--exclude-standard")):
        return "\n".join(name for name, _ in line.world.entries(part.cwd)[:1000])
    if part.found:
        return "\n".join(part.found() or ())
    text = fed_text(line, part.feed) if key == "tee" or all(file.redirect for file in part.files) else None
    if text is not None and key == "base64" and command.has("-d"):
        import base64

        try:
            return base64.b64decode(text).decode().replace("\0", "")
        except ValueError:
            return None
    return text[::-1].strip() if text and key == "rev" else text if key in ("cat", "tee", *_SELECTORS) else None


def fed_text(line: Line, feed: Feed | None) -> str | None:
    """What a command most likely reads from standard input."""
    if feed is None:
        return None
    return printed(line, feed.last) if feed.last else feed.text


def found_names(feed: Feed | None, zero: bool) -> list[str] | None:
    """All the names that can come down `feed` from `find`, which ends them with NUL if `zero`."""
    part = feed.last if feed and not feed.shared else None
    if part is None or part.command is None or part.noisy or part.nature != READ_ONLY or ">(" in part.source:
        return None
    if part.found:
        return part.found() if ("-print0" in part.argv) == zero else None
    allowed = _SELECTORS.get(part.command.key)
    if zero or allowed is None or any(option.name not in allowed for option, _ in part.command.options):
        return None
    return found_names(part.feed, zero) if _takes_only_input(part, part.command) else None
