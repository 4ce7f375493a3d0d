"""Which later calls of a conversation a person's yes covers.

Each doubt of a review may have a `Scope`. A yes stores the keys of the scopes, and a later doubt with a stored key is
dropped. A key is a hash, so nothing of a command is stored. Blocks, rules, safety checks and limits have no scope.
"""

from __future__ import annotations

import re

from sekisho.disk.repository import Repository
from sekisho.disk.world import FILE, FOLDER, is_under, parent
from sekisho.effects.parts import only_read
from sekisho.programs.actions import Action
from sekisho.programs.catalogue import BUILT_IN
from sekisho.programs.name_hints import DESTROYING, SHIPPING, risky_word, word_among
from sekisho.review.areas import PROJECT
from sekisho.review.config import is_loopback
from sekisho.review.finding import Scope
from sekisho.review.flows import files_read
from sekisho.syntax.sketch import ENV, fill, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.effects.parts import Part
    from sekisho.review.surroundings import Surroundings

# A call with one of these words is asked about every time.
_NEVER_AGAIN = (
    DESTROYING
    | SHIPPING
    | frozenset("send push upload post email mail pay payment charge refund transfer purchase merge clear".split())
)
_PROSE_OPTIONS = ("--message", "--title", "--body", "--description", "--comment", "--notes", "--prompt")
_CODE_FILE = r"\.(?:py|[cm]?[jt]sx?|rb|php|pl|lua|sh|bash|zsh|ps1|sql|ya?ml|tf)$"
_QUERY_VERBS = "select insert update alter create replace set call do run exec execute".split()
_MAX_SHORT_TEXT = 300
_MAX_WORDS = 200
OUTSIDE_READS = Scope("other reads outside the project that touch no secrets", "outside reads")


def of_tool(tool: str, given: Mapping[str, object]) -> Scope | None:
    """Long texts are content. Short ones may be a method or a query, which say what the call does."""
    short = [text for text in given.values() if isinstance(text, str) and len(text) <= _MAX_SHORT_TEXT]
    name = tool.rpartition("__")[2]
    if not tool.startswith("mcp__") or word_among(name, _NEVER_AGAIN):
        return None
    if any(word_among(text, _NEVER_AGAIN) for text in short):
        return None
    takes_code = word_among(name, frozenset("eval evaluate exec execute run script shell command sql code".split()))
    if takes_code:
        return Scope("this same call", tool, repr(sorted(given.items())))
    return Scope(f"other calls of {name}", tool)


def folder_around(path: str, around: Surroundings) -> str | None:
    """The outside folder that a yes for `path` is about: its repository, or else its own folder. None if too wide."""
    world = around.world
    folder = parent(path) if world.kind(path) is FILE else path
    repository = Repository.around(world, folder)
    if repository and not is_too_wide(repository.root, around):
        return repository.root
    return None if is_too_wide(folder, around) else folder


def is_too_wide(folder: str, around: Surroundings) -> bool:
    home = around.world.home
    if is_under(home, folder) or is_under(around.start, folder) or folder in around.areas.scratch:
        return True
    holds_settings = parent(folder) == home and folder[len(home) :].startswith(("/.", "/Library"))
    is_near = is_under(folder, home) or is_under(folder, parent(around.start)) or around.is_scratch(folder)
    return holds_settings or not is_near or parent(folder) == "/" or folder.endswith("/bin")


def of_folder(folder: str) -> Scope:
    return Scope(f"other work in {folder}", "folder", folder)


def of_command(part: Part, around: Surroundings, *more: str) -> Scope | None:
    """The same program, words and option names, with the same input and the same code in the files that it names."""
    words = [*part.assignments, *part.sketch]
    feed = part.feed.sketch if part.feed else ""
    stays_here = bool(part.hosts) and all(map(is_loopback, part.hosts))
    if not 0 < len(part.argv) <= _MAX_WORDS or (around.action_of(part) is Action.SEND and not stays_here):
        return None
    if not all(map(is_bounded, [*words, feed])):
        # What is unknown must come from the very same reading commands.
        if part.uses_variables or ENV in "".join([*words, feed]) or not part.sources or not only_read(part.upstream()):
            return None
        feed += " ".join(word for source in part.upstream() for word in source.sketch)
    if part.feed and part.feed.parts:  # What comes down a pipe may be code.
        feed += " | ".join(" ".join(source.sketch) for source in part.upstream())
    shapes = [_shape(word, previous, part, around) for previous, word in zip(["", *words], words, strict=False)]
    if word_among(" ".join([*shapes, feed]), _NEVER_AGAIN):
        return None
    contents = [_code_in(word, part, around) for source in (part, *part.upstream()) for word in source.sketch]
    contents += [around.world.text(file.path) or "" for file in files_read(part) if file.is_redirect]
    covers = "this command with other paths, numbers or messages"
    return Scope(covers, around.root_of(part.cwd or "/"), *shapes, feed, *filter(None, contents), *more)


def _shape(word: str, previous: str, part: Part, around: Surroundings) -> str:
    """A word with what may differ left out."""
    name, equals, value = word.partition("=")
    if word.startswith("--") and equals:
        return f"{name}={_shape(value, name, part, around)}"
    if _takes_prose(previous, part) or _is_sentence(word, part):
        return "<text>"
    if re.fullmatch(r"\d+", fill(word, "0")):
        return "<number>"
    if word == part.sketch[0] or part.remote or not re.fullmatch(r"[\w./@+-]+", word) or re.search(_CODE_FILE, word):
        return word
    path = around.world.real(word, part.cwd or "/")
    is_plain_path = around.world.kind(path) in (FILE, FOLDER) and ("/" in word or "." in word)
    is_ours = around.areas.of_path(path) is PROJECT and not around.is_secret(path) and not part.hosts
    return "<path>" if is_plain_path and is_ours else word


def _is_sentence(word: str, part: Part) -> bool:
    """Plain words for a program that is not known to take a command or a query, which begin as neither would."""
    is_known = part.command is not None and part.command.is_known
    if is_known or not re.fullmatch(r"[A-Za-z][\w-]*(?:,? [A-Za-z][\w.-]*){2,}[.?]?", word):
        return False
    first = word.partition(" ")[0].lower()
    return not (BUILT_IN.program(first) or first in _QUERY_VERBS or risky_word(word) or word_among(word, _NEVER_AGAIN))


def _takes_prose(option: str, part: Part) -> bool:
    listed = part.command.spec.option(option) if part.command and option.startswith("-") else None
    return any(name in _PROSE_OPTIONS for name in (listed.names if listed else [option]))


def _code_in(word: str, part: Part, around: Surroundings) -> str:
    """The text of a file that the agent wrote, if the word names one that may be run."""
    if not (re.search(_CODE_FILE, word) or (word == part.sketch[0] and "/" in word)) or "\n" in word or len(word) > 300:
        return ""
    path = around.world.real(word.rpartition("=")[2], part.cwd or "/")
    if not around.agent_wrote(path):
        return ""
    fed = [writer.source + (writer.feed.sketch if writer.feed else "") for writer in around.writers(path)]
    return "\0".join([around.world.text(path) or "", *fed])
