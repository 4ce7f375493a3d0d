"""The files that a listing or a wildcard stands for.

What must hold: we may find more names than PowerShell does, but never fewer.
"""

from __future__ import annotations

import re

from sekisho.disk import globs
from sekisho.disk.walk import Tree, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sekisho.disk.pathset import Guide
    from sekisho.disk.walk import Entry
    from sekisho.disk.world import World


class Listing(Tree):
    """The file objects that a cmdlet finds at `root`. Whoever opens one of them follows it if it is a link."""

    advice = "-Exclude {}"
    inside = True  # Of a folder, it has the entries rather than the folder itself.
    recursive = False
    hidden = True
    included: Sequence[str] = ()
    excluded: Sequence[str] = ()

    def __init__(self, root: str) -> None:
        super().__init__(follows=True)
        self.root = root

    def options_to_skip(self, files: Sequence[str], folders: Sequence[str]) -> str:
        return self.advice.format(",".join(files))  # A parameter cannot be given twice.

    def members(self, world: World, root: str, guide: Guide | None = None) -> Iterator[Entry]:
        included, excluded = ([globs.matcher(one.lower()) for one in side] for side in (self.included, self.excluded))

        def enters(path: str, kind: str) -> bool:
            return (self.hidden or path.rpartition("/")[2][0] != ".") and (self.recursive or "/" not in path)

        for path, kind in walk(world, root, enters, follows=self.recursive):
            name = path.rpartition("/")[2].lower()
            if (not included or any(test(name) for test in included)) and not any(test(name) for test in excluded):
                yield path, kind
                if globs.has_wildcard(path):  # Given back as text, this name is a wildcard.
                    yield from ((other, kind) for other in world.glob(wildcard(path), root, hidden=True))


def wildcard(pattern: str) -> str:
    """A glob that matches all that a PowerShell wildcard does, and perhaps more.

    Letter case is ignored from the first name with a wildcard on, and in the last name.
    """
    names = re.sub(r"\[[^/]{1,256}?\]", "?", re.sub(r"\*+", "*", pattern)).split("/")
    last = pattern.rstrip("/").count("/")
    exact = next((at for at, name in enumerate(names) if "*" in name or "?" in name), last)
    folded = ("".join(c if c in "*?" else _either_case(c) for c in name) for name in names[exact:])
    return "/".join([*map(globs.escape, names[:exact]), *folded])


def _either_case(character: str) -> str:
    other = character.swapcase()
    return f"[{character}{other}]" if other != character and len(other) == 1 else globs.escape(character)
