"""Where a git repository lies, and the facts that can be read straight from its files.

Nothing here starts a program, so it is safe and quick in a folder that is not trusted. What takes git itself to answer
is in `sekisho.disk.git`.
"""

from __future__ import annotations

import re

from sekisho.disk.world import FOLDER, MAX_PATH, World, is_under, join, parent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_REMOTE_SECTION = r'(?ms)^[ \t]*\[remote "([^"\n]+)"\](.*?)(?=^[ \t]*\[|\Z)'
_MAX_NUMBER_BYTES = 8  # A longer number is damage, and would take quadratic time to add up.
_MAX_INDEX = 200_000_000
_HEADER_SIZE, _STAT_SIZE, _FLAGS_SIZE = 12, 40, 2
_HAS_MORE_FLAGS = 0x40


class Repository:
    """`root` is the checkout. `main` is the main checkout, which differs in a linked worktree."""

    __slots__ = ("world", "root", "main", "git_folder", "common_folder")

    def __init__(self, world: World, root: str) -> None:
        self.world = world
        self.root = self.main = root
        self.git_folder = self.common_folder = join(root, ".git")
        if world.kind(self.git_folder) == FOLDER:
            return
        marker = self.git_folder
        self.git_folder = self.common_folder = self._pointer(marker, root) or marker
        common = self._pointer(self.git_folder + "/commondir", self.git_folder)
        # Anyone can write a `.git` file; only a real worktree is named by the repository in return.
        named = self._pointer(self.git_folder + "/gitdir", self.git_folder) == marker
        if common and named and parent(self.git_folder) == common + "/worktrees":
            self.common_folder = common
            self.main = common.removesuffix("/.git")

    @classmethod
    def around(cls, world: World, folder: str) -> Repository | None:
        root = root_above(world, folder)
        return cls(world, root) if root else None

    def other_checkouts(self) -> list[str]:
        """The main checkout and the linked worktrees, apart from this one and any that holds the home folder."""
        world, records = self.world, self.common_folder + "/worktrees"
        markers = [(world.text(f"{records}/{name}/gitdir", 4096) or "").strip() for name, _ in world.entries(records)]
        roots = [self.main, *(world.real(parent(world.portable(marker)), records) for marker in markers if marker)]
        return [root for root in roots if root != self.root and not is_under(world.home, root)]

    def _pointer(self, path: str, base: str) -> str | None:
        target = (self.world.text(path, 4096) or "").removeprefix("gitdir:").strip()
        return self.world.real(self.world.portable(target), base) if target else None

    def _config(self) -> str:
        return self.world.text(self.common_folder + "/config") or ""

    def remotes(self) -> dict[str, str]:
        """Each remote's name and the URL that a push goes to."""
        remotes = {}
        for name, body in re.findall(_REMOTE_SECTION, self._config()):
            urls = dict(re.findall(r"(?m)^[ \t]*(url|pushurl)[ \t]*=[ \t]*(\S+)", body))
            if urls:
                remotes[name] = urls.get("pushurl") or urls["url"]
        return remotes

    def branch(self) -> str | None:
        """The current branch, or "" if HEAD is detached. None if the file does not say, as with a reftable."""
        head = (self.world.text(self.git_folder + "/HEAD", 4096) or "").removesuffix("\n")
        if re.fullmatch(r"[0-9a-f]{40,64}", head):
            return ""
        found = re.fullmatch(r"ref: refs/heads/([^.\s\ufffd][^\s\ufffd]*)", head)
        return found[1] if found else None

    def tracked(self, up_to: str | None = None) -> Iterator[str]:
        """The paths in the index, in order, from the root. A submodule or a sparse folder is one path."""
        hash_size = 32 if re.search(r"(?i)objectformat\s*=\s*sha256", self._config()) else 20
        for name, _ in self.world.entries(self.git_folder):
            if name == "index" or name.startswith("sharedindex."):
                for path in _index_paths(self.world.read(f"{self.git_folder}/{name}", _MAX_INDEX) or b"", hash_size):
                    if up_to is not None and path > up_to:
                        break
                    yield path


def root_above(world: World, folder: str) -> str | None:
    """The checkout that `folder` is in."""
    while not world.kind(join(folder, ".git")):
        if folder == "/":
            return None
        folder = parent(folder[:MAX_PATH])
    return folder


def _index_paths(data: bytes, hash_size: int) -> Iterator[str]:
    """The paths in an index of version 2 to 4, which gitformat-index(5) describes."""
    shares_prefixes = int.from_bytes(data[4:8]) == 4
    position, name = _HEADER_SIZE, b""
    for _ in range(int.from_bytes(data[8:12])):
        start = position
        position += _STAT_SIZE + hash_size + _FLAGS_SIZE
        if position + _FLAGS_SIZE >= len(data):
            return
        if data[position - _FLAGS_SIZE] & _HAS_MORE_FLAGS:
            position += _FLAGS_SIZE
        prefix = b""
        if shares_prefixes:
            dropped, position = _variable_number(data, position)
            prefix = name[: len(name) - dropped]
        end = data.find(b"\0", position)
        if end < 0:
            return
        name = prefix + data[position:end]
        # Before version 4, an entry is padded with nulls to a multiple of eight bytes.
        position = end + 1 if shares_prefixes else start + (end - start + 8) // 8 * 8
        yield name.decode("utf-8", "surrogateescape").rstrip("/")


def _variable_number(data: bytes, position: int) -> tuple[int, int]:
    """A number of seven bits a byte, where the eighth says that more follow, and the position after it."""
    number, end = data[position] & 0x7F, min(len(data), position + _MAX_NUMBER_BYTES)
    while data[position] & 0x80 and position + 1 < end:
        position += 1
        number = (number + 1) << 7 | data[position] & 0x7F
    return number, position + 1
