"""The files that code names. They meet the same rules and checks as those on a command line."""

from __future__ import annotations

import re

from sekisho.disk.world import FILE
from sekisho.programs.actions import Unsure
from sekisho.programs.credentials import is_secret
from sekisho.review.hazards import harms_in
from sekisho.review.routine.files import check_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.effects.parts import Part
    from sekisho.review.progress import Review

MAX_PATHS = 40
_STREAMS = ("/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/null")
_LEAVES_THE_PROJECT = (
    r"~(?:/|$)|(?:.*/)?\.\.(?:/|$)|/(?:etc|home|Users|root|usr|opt|srv|var|private|tmp|proc|dev|mnt|Library|Volumes)\b"
)
_PATH = r"[\w~./*@+-]{2,300}"
_HIDDEN = r"(?:.*/)?\.[a-zA-Z][\w.-]*(?:/|$)"


def check_path(name: str, writes: bool, part: Part, review: Review) -> None:
    if name in _STREAMS or not name:
        return
    if part.cwd is None or "\0" in name:
        raise Unsure("its code opens a file that cannot be placed")
    decision = review.decide_inner("Write" if writes else "Read", {"file_path": name}, part.cwd)
    for opening in decision.parts:
        if any(map(review.areas.holds_secret, opening.files)):
            raise Unsure(f"its code opens {name}, which may hold secrets")
        review.harms += [(harm, review.origin) for harm in harms_in(opening, review)]
        check_files(opening, review)
        if writes:
            review.parts.append(opening)  # Whatever else on the line uses the file must know.
            review.written_by_code += [file.path for file in opening.files if not file.doubt]


def check_possible_paths(literals: Iterable[str], writes: bool, part: Part, review: Review) -> None:
    """For code that works out the name of a file: any of its strings may be that name, or the start of it."""
    names = [text for text in dict.fromkeys(literals) if re.fullmatch(_PATH, text)]
    telling = [
        name for name in names if re.match(_LEAVES_THE_PROJECT, name) or re.match(_HIDDEN, name) or _is_key(name)
    ]
    existing = [
        name for name in names if writes and "." in name and review.world.kind_of(name, part.cwd or "/") is FILE
    ]
    if len(telling) > MAX_PATHS:
        raise Unsure("its code names too many files to follow")
    for name in dict.fromkeys(telling + existing[:MAX_PATHS]):
        check_path(name, writes, part, review)


def check_paths_outside(literals: Iterable[str], part: Part, review: Review) -> None:
    """For strings of which it is not known whether the code opens them."""
    names = [
        text for text in dict.fromkeys(literals) if re.fullmatch(_PATH, text) and re.match(_LEAVES_THE_PROJECT, text)
    ]
    for name in [name for name in names if name != ".."][:MAX_PATHS]:
        check_path(name, False, part, review)


def _is_key(name: str) -> bool:
    """A bare word such as `token` is far more often the key of a table than the name of a file."""
    return ("." in name or "/" in name) and is_secret(name)
