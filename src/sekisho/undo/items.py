"""A saved call, and the things that were saved for it."""

from __future__ import annotations

from enum import StrEnum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ID_LENGTH = 8
RESTORE = "undo"  # The `tool` of the call that holds what a restore overwrote.


class CannotSave(OSError):
    """What would be destroyed cannot be saved. The message says why."""


class CannotRestore(OSError):
    """The message says why. Nothing has been lost."""


class Kind(StrEnum):
    FILE = "file"
    LINK = "link"
    FOLDER = "folder"
    ABSENT = "absent"  # Nothing was there, so a restore removes what the call has made.
    STAGED = "staged"  # An entry of git's index. With the mode 0, there was none.
    BRANCH = "branch"
    STASH = "stash"
    PACK = "pack"  # The git objects that the three kinds above need.


FILE, LINK, FOLDER, ABSENT, STAGED, BRANCH, STASH, PACK = Kind
ON_DISK = (FILE, LINK, FOLDER, ABSENT)
_DEFAULTS = {"name": "", "mode": 0, "size": 0, "content": "", "hash": "", "text": "", "is_at_risk": False}


class Item:
    """One thing as it was before the call. For what lives in git, `path` is the checkout.

    An item `is_at_risk` if there is no other copy of it. The others are kept so that a restore is whole.
    """

    __slots__ = ("kind", "path", *_DEFAULTS)

    def __init__(self, kind: Kind, path: str, *, name: str = "", mode: int = 0, is_at_risk: bool = False) -> None:
        self.kind = kind
        self.path = path
        self.name = name  # A ref or a name in the index. For a file that git has, the repository that has it.
        self.mode = mode
        self.size = 0
        self.content = ""  # The name of its bytes in the store.
        self.hash = ""  # Git's name for its blob or commit.
        self.text = ""  # A link's target, or what a person knows a branch or a stash by.
        self.is_at_risk = is_at_risk

    @property
    def place(self) -> str:
        """The path by which a person picks it."""
        return f"{self.path}/{self.name}" if self.kind is STAGED else self.path

    def as_data(self) -> dict[str, Any]:
        given = {name: value for name in _DEFAULTS if (value := getattr(self, name))}
        return {"kind": self.kind, "path": self.path, **given}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Item:
        item = cls(Kind(data["kind"]), data["path"])
        for name, default in _DEFAULTS.items():
            setattr(item, name, data.get(name, default))
        return item

    def __repr__(self) -> str:
        return f"Item({self.kind.value}, {self.place!r})"


class SavedCall:
    """`call` is the command or the file, with secrets masked. `time` is in seconds since 1970."""

    __slots__ = ("key", "time", "project", "tool", "call", "items")

    def __init__(self, project: str, tool: str, call: str, items: list[Item]) -> None:
        self.key = ""  # The store sets this and the time.
        self.time = 0.0
        self.project = project
        self.tool = tool
        self.call = call
        self.items = items

    @property
    def id(self) -> str:
        return self.key[:ID_LENGTH]

    def __repr__(self) -> str:
        return f"<SavedCall {self.id}: {self.call}>"
