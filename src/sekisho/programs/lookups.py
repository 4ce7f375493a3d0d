"""What kind of value a pipeline looks up, such as a line number or a revision, where the value itself is unknown.

Auto mode's reviewer uses this to judge `git log $(git describe)..HEAD` as it would `git log HEAD..HEAD`. It is no
proof: a tag could have any name. So the engine never relies on it.
"""

from __future__ import annotations

import re

from sekisho.programs.name_lists import names_printed_by
from sekisho.programs.outputs import command_of, only_picks_lines, takes_only_input
from sekisho.syntax.words import all_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command

MAX_NAMES = 200
A_NUMBER, A_REVISION = "1", "HEAD"
_NAME_REVISIONS = ("git describe", "git merge-base", "git tag", "git symbolic-ref")
_IDENTIFYING_FIELD = r"[^,+\"]*\.(?:id|databaseId|number|\w*[sS]ha|\w*[oO]id|\w+RefName|tagName|tag_name)"
_RESHAPING = (["tr", "\\n", " "], ["tr", "-d", " "], ["tr", "-d", "\\n"], ["xargs"])


def ignores_input(part: Part) -> bool:
    """Whether it is a program that takes revisions or ids as arguments, and has no option here to read its input."""
    return part.sketch[0] in ("git", "gh") and not any(word in ("-", "--stdin") for word in part.sketch)


def _source_of(last: Part) -> Part:
    """The command whose lines come out of the pipeline that ends in `last`, past filters such as `head` and `sort`."""
    while last.feed and last.feed.last and not last.files and _passes_values_on(last):
        last = last.feed.last
    return last


def _passes_values_on(part: Part) -> bool:
    return part.command is not None and (part.argv in _RESHAPING or only_picks_lines(part))


def stand_ins_for(last: Part, cwd: str | None) -> list[str] | None:
    """Words that do as much as any that the pipeline ending in `last` may print. File names are listed in full."""
    source = _source_of(last)
    if source.command is None or source.remote:
        return None
    if _prints_numbers(source):
        return [A_NUMBER]
    if _prints_revisions(source.command):
        return [A_REVISION]
    listing = names_printed_by(last) or names_printed_by(source)
    names = listing.few() if listing and listing.cwd == cwd else None
    if names is None or len(names) > MAX_NAMES or any(re.search(r"^-|[\s*?\[]", name) for name in names):
        return None
    return names or ["missing"]


def _prints_numbers(part: Part) -> bool:
    """Hexadecimal digits count too."""
    command = command_of(part)
    if command.key == "cut":
        takes_first = command.all_values("-d", "-f") in ([":", "1"], ["1", ":"]) and takes_only_input(part)
        return bool(takes_first and part.feed and part.feed.last and _numbers_its_lines(_source_of(part.feed.last)))
    if command.key == "lsof":
        return command.has("-t")
    if command.key == "pgrep":
        return not command.has("-a", "-l", "--list-full", "-d")
    return command.key == "openssl" and command.operands[:1] == ["rand"] and command.has("-hex")


def _numbers_its_lines(part: Part) -> bool:
    """With several files, or with lines of context, something other than the number comes before the first colon."""
    command = part.command
    if command is None or command.key not in ("grep", "rg") or not command.has("-n"):
        return False
    is_one_file = len(command.operands) <= 2 and not part.globs and not any(file.tree for file in part.files)
    return is_one_file and command.option_names <= {"-n", "-E", "-F", "-i", "-w", "-x", "-m", "-P"}


def _prints_revisions(command: Command) -> bool:
    """The ids of what a forge holds count too."""
    if command.unlisted:
        return False
    if command.family == "gh":
        filters = all_known(command.values("--jq")) or []
        return len(filters) == 1 and bool(re.fullmatch(_IDENTIFYING_FIELD, filters[0]))
    layouts = command.all_values("--format", "--pretty")
    if command.key == "git log":
        adds_text = command.option_names - {"--format", "--pretty", "-NUM", "-n", "--reverse", "--no-merges", "--grep"}
        return len(layouts) == 1 and bool(re.fullmatch("(?:t?format:)?%[hH]", layouts[0])) and not adds_text
    if command.key == "git rev-list":
        return command.option_names <= {"-NUM", "-n", "--max-parents", "--tags", "--reverse", "--no-merges"}
    if command.key == "git rev-parse":
        return command.has("--abbrev-ref", "--verify", "--short")
    return command.key in _NAME_REVISIONS and not layouts and not command.has("-n")
