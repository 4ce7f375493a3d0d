"""One file that a command reaches, and what it does to it."""

from __future__ import annotations

from enum import StrEnum

from sekisho.disk.world import join
from sekisho.effects.codes import Code
from sekisho.syntax.sketch import TEXT, fill, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.walk import Tree
    from sekisho.disk.world import World


class Access(StrEnum):
    PROBE = "probe"  # It is only looked for, which is fine outside the working directories too.
    LIST = "list"  # Its name, size or entries are shown, or it becomes the current directory.
    READ = "read"  # Its content is read.
    WRITE = "write"
    REMOVE = "remove"


PROBE, LIST, READ, WRITE, REMOVE = Access
CHANGES = (WRITE, REMOVE)


class File:
    """`text` is the operand, as a sketch. `trail` is every absolute name that the file goes by, the real one last.

    A file with a `doubt` cannot be placed for sure, and never counts as inside a working directory. With a `tree`, what
    lies under the file is reached too.
    """

    __slots__ = """access text trail doubt is_redirect tree meets_edit_rules is_guess is_absent keeps_content
        moved_to shows_nothing""".split()

    def __init__(self, access: Access, text: str, trail: tuple[str, ...], doubt: Code | None = None) -> None:
        self.access = access
        self.text = text
        self.trail = trail
        self.doubt = doubt
        self.is_redirect = False
        self.meets_edit_rules = False  # It is not changed, but Claude Code holds it to `Edit` deny rules, so we do too.
        self.is_guess = False  # The command may well not reach it, so a deny rule against it only asks.
        self.tree: Tree | None = None
        self.is_absent = False  # Nothing was there when it was located.
        self.keeps_content = False  # It is only appended to.
        self.shows_nothing = False  # None of its content can be shown or lost, so `Read` rules do not concern it.
        self.moved_to: File | None = None  # It is removed, but its content arrives there.

    @classmethod
    def locate(cls, access: Access, text: str, cwd: str | None, world: World) -> File:
        """The file that `text` names from `cwd`, which is None when it is not known."""
        if world.is_network(text):
            return cls(access, text, ("/" + text.replace("\\", "/").lstrip("/"),), Code.NETWORK_PATH)
        path, doubt = _on_windows(text, cwd, world) if world.windows else (world.portable(text), None)
        if is_bounded(path) and (cwd or path[0] == "/"):
            trail = world.trail(path, cwd or "/", existing=True)
            file = cls(access, text, trail or (join(cwd or "/", path),), doubt)
            file.is_absent = not trail
            return file
        if path[0] == "/" or (cwd and is_bounded(path[0])):
            return cls(access, text, world.trail(path, cwd or "/"), Code.UNKNOWN_FILE)
        # The unknown folder may lie in the project, where a rule for a name at any depth applies.
        trail = world.trail(path, "/" + TEXT)
        return cls(access, text, (world.settled.rstrip("/") + trail[0], *trail), Code.UNKNOWN_FILE)

    @property
    def path(self) -> str:
        return self.trail[-1]

    def __repr__(self) -> str:
        return f"File({self.access}, {fill(self.path, '?')!r})"


def _on_windows(text: str, cwd: str | None, world: World) -> tuple[str, Code | None]:
    from sekisho.disk.windows import plain_path, windows_doubt  # Only Windows needs this module.

    doubt = windows_doubt(text, cwd, world)
    return plain_path(text, world) or ".", Code(doubt) if doubt else None
