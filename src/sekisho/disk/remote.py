"""A workspace on a disk that this process cannot see, such as a container's."""

from __future__ import annotations

from sekisho.disk.world import CannotLook, World, join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.disk.world import Kind


class RemoteDisk(World):
    """The disk of tools that run elsewhere, for `Gate(disk=...)`. Every look fails, and none touches this machine.

    `home` is what `~` means over there, and `environ` stands in for this process's environment. `links=False` is your
    promise that the tools meet no symbolic link. Without it, any name could lead anywhere.
    """

    is_remote = True

    def __init__(self, home: str, *, links: bool = True, environ: Mapping[str, str] | None = None) -> None:
        if not home.startswith("/"):
            raise ValueError(f"home must be an absolute path, not {home!r}")
        super().__init__(environ, windows=False)
        self.home = join("/", home)
        self.config_folder = join(self.home, ".claude")
        self.may_hide_links = links
        self._passes_for_empty = False

    def as_if_empty(self) -> World:
        world = self.for_decision()
        assert isinstance(world, RemoteDisk)
        world._passes_for_empty = True
        return world

    def native(self, path: str) -> str:
        return path

    def target(self, path: str) -> str | None:
        return None

    def can_enter(self, folder: str) -> bool:
        """False means that `cd` may fail, so both outcomes are judged."""
        return False

    def kind(self, path: str) -> Kind | None:
        self._refuse(path)
        return None

    def entries(self, folder: str) -> list[tuple[str, Kind]]:
        self._refuse(folder)
        return []

    def read(self, path: str, limit: int = 1_000_000) -> bytes | None:
        self._refuse(path)
        return None

    def _refuse(self, path: str) -> None:
        if not self._passes_for_empty:
            raise CannotLook(f"{path} is on a disk that the gate cannot see")
