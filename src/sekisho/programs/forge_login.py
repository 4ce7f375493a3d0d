"""A GitHub token on its way to GitHub's own API, as in `curl -H "Authorization: token $(gh auth token)" URL`."""

from __future__ import annotations

import re

from sekisho.syntax.sketch import ENV, MARKERS, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project

SHOWS_SECRETS = r"secret-scanning|/hooks\b"  # These paths of the API answer with credentials.
_HEADER = rf"(?i)authorization: ?(?:token|bearer) [{MARKERS}]"
_API = "https://api.github.com/"
_SHOWING_HEADERS = ("--verbose", "--trace", "--trace-ascii", "--libcurl")
_TOKEN_VARIABLE = r"\$\{?(?:GITHUB|GH)_TOKEN\b\}?"


def only_logs_in(part: Part, project: Project) -> bool:
    """For `lifts_hazard`: whether the token that `part` prints goes nowhere but into such headers."""
    takers = [other for other in project.parts if part in other.sources]
    if not takers or not _prints_token(part) or any(other.sketch[:1] == ["set"] for other in project.parts):
        return False  # After `set -x` the shell prints every command.
    if not all(_is_login(other) or _only_holds(other, part) for other in takers):
        return False
    taking = [taker.source for taker in takers]  # The search of the line adds its own parts for the same commands.
    return all(_is_login(other) or other.source in taking or _is_known(other) for other in project.parts)


def without_login(part: Part, project: Project) -> list[str] | None:
    """The words of such a request without its header. None if it is no such request, or may carry another secret."""
    if not _is_login(part):
        return None
    if ENV in "".join(part.sketch):
        is_own_token = not re.search(r"[$`]", re.sub(_TOKEN_VARIABLE, "", part.source))
    else:
        sources = [source for other in project.parts for source in other.sources if _may_be_token(other)]
        is_own_token = bool(sources) and all(map(_prints_token, sources))
    at = next(index for index, word in enumerate(part.sketch) if not is_bounded(word))
    return part.sketch[: at - 1] + part.sketch[at + 1 :] if is_own_token else None


def _prints_token(part: Part) -> bool:
    return part.argv == ["gh", "auth", "token"] and not part.files and not part.assignments


def _may_be_token(part: Part) -> bool:
    return not all(map(is_bounded, [*part.sketch, *part.assignments]))


def _only_holds(part: Part, printer: Part) -> bool:
    """`TOKEN=$(gh auth token)`"""
    return not part.argv and len(part.assignments) == 1 and list(part.sources) == [printer]


def _is_known(part: Part) -> bool:
    texts = [*(file.text for file in part.files), part.feed.sketch if part.feed else ""]
    return not _may_be_token(part) and all(map(is_bounded, texts))


def _is_plain_api(url: str) -> bool:
    return url.startswith(_API) and not re.search(SHOWS_SECRETS, url)


def _is_login(part: Part) -> bool:
    command, unknown = part.command, [word for word in part.sketch if not is_bounded(word)]
    if command is None or command.key != "curl" or command.has(*_SHOWING_HEADERS) or len(unknown) != 1:
        return False
    is_header = part.sketch[part.sketch.index(unknown[0]) - 1] in ("-H", "--header")
    stays_there = bool(part.hosts) and all(_is_plain_api(host) for host in part.hosts)
    is_plain = not part.assignments and not part.feed and all(is_bounded(file.text) for file in part.files)
    return is_header and stays_there and is_plain and bool(re.fullmatch(_HEADER, unknown[0]))
