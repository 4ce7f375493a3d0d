"""Where a file lies: in the project, in a scratch folder, among dependencies or elsewhere."""

from __future__ import annotations

from sekisho.disk.world import CannotLook, is_under
from sekisho.effects.codes import Code
from sekisho.programs.credentials import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.files import File
    from sekisho.policy.rulebook import Rulebook

PROJECT, SCRATCH, DEPENDENCY, OUTSIDE, UNKNOWN = "project", "scratch", "dependency", "outside", "unknown"

LOCAL_BINS = ("/node_modules/.bin", "/.venv/bin", "/venv/bin", "/vendor/bin")

# Under the home folder, then anywhere.
_CACHES = """go/pkg/mod .cargo/registry .cargo/git .rustup/toolchains .m2/repository .gradle/caches .nuget/packages
    .npm/_npx .bun/install/cache .pub-cache/hosted .cache/uv .local/share/pnpm/store .gem/ruby""".split()
_INSTALLED = """/usr/include /usr/lib /usr/share /usr/local/include /usr/local/lib /usr/local/go /opt/homebrew/include
    /opt/homebrew/lib /opt/homebrew/Cellar /opt/homebrew/opt""".split()
_PACKAGE_FOLDERS = ("/site-packages/", "/dist-packages/", "/node_modules/")
_OTHERS_SCRATCH = (".", "tmux-", "ssh-", "systemd-", "snap", "com.apple.", "sekisho")


class Areas:
    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.home = rulebook.world.home
        temporary = rulebook.world.portable(rulebook.world.environ.get("TMPDIR", "")).rstrip("/")
        self.scratch = ["/tmp", "/private/tmp"]
        if temporary.count("/") > 1 and temporary[0] == "/":
            try:
                self.scratch += [temporary, rulebook.world.real(temporary)]
            except CannotLook:
                pass  # It then counts as any other folder outside the project.

    def of(self, file: File) -> str:
        return UNKNOWN if file.doubt and file.doubt is not Code.INPUT_AFTER_CD else self.of_trail(file.trail)

    def of_trail(self, trail: Sequence[str]) -> str:
        if self.rulebook.holds(trail):
            return PROJECT
        if self._is_scratch(trail[-1]):
            return SCRATCH
        return DEPENDENCY if self._is_dependency(trail[-1]) else OUTSIDE

    def holds_secret(self, file: File) -> bool:
        """By any of its names."""
        return any(map(self.is_secret, file.trail))

    def is_secret(self, path: str) -> bool:
        """What the folders above the project are called says nothing."""
        start = self.rulebook.start
        return is_secret(path[len(start) :] if is_under(path, start) else path)

    def _is_scratch(self, path: str) -> bool:
        """Not other programs' sockets, nor the entry that holds the home folder or the project."""
        for root in sorted(self.scratch, key=len, reverse=True):
            if is_under(path, root):
                name = path[len(root) + 1 :].partition("/")[0]
                taken = any(is_under(held, f"{root}/{name}") for held in (self.home, *self.rulebook.directories))
                return not name or not (taken or name.startswith(_OTHERS_SCRATCH))
        return False

    def _is_dependency(self, path: str) -> bool:
        folders = (*(f"{self.home}/{cache}" for cache in _CACHES), *_INSTALLED)
        return any(is_under(path, folder) for folder in folders) or any(name in path + "/" for name in _PACKAGE_FOLDERS)
