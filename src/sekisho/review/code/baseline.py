"""What a file held before the agent's first change. That much of it is the project's own, whatever it does.

Only hashes are kept, in the note `before`.
"""

from __future__ import annotations

import re

from sekisho.programs.name_hints import SOURCE_FILE
from sekisho.review.code.signs import signs_in
from sekisho.review.finding import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.code.signs import Sign
    from sekisho.review.surroundings import Surroundings

COMPILED_FILE = r"\.(?:go|rs|java|kt|scala|cs|swift|dart|exs?|zig|cc?|cpp|cxx|hh?|hpp)$"
MAX_STATEMENTS = 400
# The manifests that are compared with their earlier selves. Any change to another one counts.
_MANIFEST = (
    r"/(?:package\.json|composer\.json|pyproject\.toml|Cargo\.toml|go\.mod|Gemfile|[\w-]*requirements[\w-]*\.txt"
    r"|[\w.-]+\.csproj|pom\.xml|build\.gradle(?:\.kts)?|libs\.versions\.toml|pubspec\.yaml)$"
)


def marks_of(path: str, text: str) -> list[str]:
    """The hashes of all in the file that would count against the agent if the agent had written it."""
    if re.search(_MANIFEST, path):
        return sorted(_statements(path, text))[:MAX_STATEMENTS]
    signs = signs_in(text) if re.search(SOURCE_FILE, path) else []
    return list(dict.fromkeys(map(_mark, signs + reaches_of(path, text))))


def reaches_of(path: str, text: str) -> list[Sign]:
    if not re.search(COMPILED_FILE, path):
        return []
    from sekisho.review.code.compiled import reaches_in  # Its patterns take long to compile.

    return reaches_in(text)


def added(signs: list[Sign], path: str, around: Surroundings) -> list[Sign]:
    """Those of a file's signs that it did not have before."""
    earlier = _earlier(path, around)
    return [sign for sign in signs if _mark(sign) not in earlier]


def fetches_nothing_new(path: str, around: Surroundings) -> bool:
    """Whether the agent's changes to a manifest name no other package, source or command."""
    earlier, text = _earlier(path, around), around.world.text(path)
    if not earlier or text is None or around.writers(path) or not re.search(_MANIFEST, path):
        return False
    return _statements(path, text) <= earlier


def _statements(path: str, text: str) -> set[str]:
    from sekisho.review.code.manifests import statements_in  # Few calls change a manifest.

    return set(map(digest, statements_in(path, text)))


def _earlier(path: str, around: Surroundings) -> set[str]:
    """The marks that the file had. The note has the file's git hash before them."""
    return set(around.state.notes.get("before", {}).get(path, ())[1:])


def _mark(sign: Sign) -> str:
    return digest(sign.line + sign.command)
