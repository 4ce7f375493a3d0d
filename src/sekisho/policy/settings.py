"""The five scopes of settings files, read into a policy and read again when one of them changes."""

from __future__ import annotations

import json
import os

from sekisho.disk.repository import Repository
from sekisho.disk.world import FOLDER, join, parent
from sekisho.policy import managed, trust
from sekisho.policy.document import Document, SettingsError, load, parse
from sekisho.policy.policy import Policy
from sekisho.policy.rules import Source, split_rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

    from sekisho.disk.world import World

SCOPES = ("managed", "flags", "local", "project", "user")
_LOCAL = ".claude/settings.local.json"


class Flags:
    """The command line's scope. `settings` is a file's path or JSON text."""

    def __init__(
        self,
        allowed_tools: Sequence[str] = (),
        disallowed_tools: Sequence[str] = (),
        add_dirs: Sequence[str] = (),
        settings: str | None = None,
    ) -> None:
        allow, deny = (
            [rule for text in ([texts] if isinstance(texts, str) else texts) for rule in split_rules(text)]
            for texts in (allowed_tools, disallowed_tools)
        )
        folders = [add_dirs] if isinstance(add_dirs, str) else [str(folder) for folder in add_dirs]
        self.permissions = {"allow": allow, "deny": deny, "additionalDirectories": folders}
        self.settings = settings


class Settings:
    """The settings of one start directory, from `scopes`. Without `own_trust`, only the host's trust counts."""

    def __init__(
        self,
        start: str,
        world: World,
        flags: Flags | None = None,
        scopes: Collection[str] = SCOPES,
        own_trust: bool = True,
        managed_folder: str | None = None,
    ) -> None:
        self.start = start
        self.world = world
        self.flags = flags
        self.scopes = scopes
        self.own_trust = own_trust
        self.managed_folder = managed_folder or managed.system_folder()
        self.config_folder = join(start, world.config_folder)
        self.repository = Repository.around(world, start)
        self.project = self.repository.main if self.repository else start  # what trust is recorded for
        self._policy: Policy | None = None
        self._absent: list[str] = []
        self._stamps: list[tuple[str, object]] = []

    def file(self, scope: str) -> str:
        """The file that a change to `scope` (user, project, local or managed) is written to."""
        if scope == "local":
            root, world = self.project, self.world
            foreign = world.windows or root == world.home or (root != self.start and _owner(root) != os.geteuid())
            return join(self.start if foreign else root, _LOCAL)
        folders = {"user": self.config_folder, "project": join(self.start, ".claude"), "managed": self.managed_folder}
        return f"{folders[scope]}/{'managed-' * (scope == 'managed')}settings.json"

    def policy(self) -> Policy:
        """The same object for as long as no file has changed."""
        if self._policy is not None:
            for path in self._absent:
                if os.access(path, os.F_OK):
                    break
            else:
                for path, stamp in self._stamps:
                    if _stamp(path) != stamp:
                        break
                else:
                    return self._policy
        self._absent, self._stamps = [], []
        self._policy = self._load()
        return self._policy

    def is_trusted(self) -> bool:
        self._watch(trust.host_file(self.world))
        if self.own_trust:
            self._watch(trust.own_file(self.world))
        folder = self.world, self.start, self.repository
        return (self.own_trust and trust.by_us(*folder)) or trust.by_host(*folder)

    def _watch(self, path: str) -> bool:
        path = self.world.native(path)
        stamp = _stamp(path)
        if stamp is None:
            folder = os.path.dirname(path)
            missing = path if os.path.lexists(folder) else folder  # one look then serves all the files in it
            self._absent += [missing] * (missing not in self._absent)
        elif (path, stamp) not in self._stamps:
            self._stamps.append((path, stamp))
        return stamp is not None

    def _load(self) -> Policy:
        policy = Policy()
        trusted: list[bool] = []  # asked once, as the host's record can run to megabytes

        def read(scope: str, reader: Callable[[str], Document | None], name: str, anchor: str | None = None) -> None:
            try:
                document = reader(name) if scope in self.scopes else None
            except SettingsError as error:
                policy.broken.append(error)
                return
            if document:
                source = Source(scope, document, anchor)
                if source.shared:
                    source.shared = scope == "project" or self._comes_with_project(name)
                    loosens = source.shared or "hooks" in document.data
                    if loosens and not trusted:
                        trusted.append(self.is_trusted())
                    source.folder_trusted = loosens and trusted[0]
                    source.trusted = source.folder_trusted or not source.shared
                policy.add(source)

        if self.world.kind(self.start) != FOLDER:  # The project's deny rules went with it.
            self._watch(self.start)
            policy.broken.append(SettingsError(self.start, "the start directory no longer exists"))
        for path in managed.device_profiles(self.world.environ.get("USER", "")):
            self._watch(path)
            read("managed", managed.read_profile, path)
        read("managed", managed.read_registry, "HKEY_LOCAL_MACHINE")
        if self._watch(self.managed_folder):
            extras = self.managed_folder + "/managed-settings.d"
            self._watch(extras)
            for name in _names_in(self.world.native(extras), policy):
                if name.endswith(".json") and name[0] != ".":
                    read("managed", self._file, f"{extras}/{name}")
            read("managed", self._file, self.file("managed"))
        if not policy.sources:
            read("managed", managed.read_registry, "HKEY_CURRENT_USER")
        if self.flags:
            read("flags", lambda text: parse(text, "--flags"), json.dumps({"permissions": self.flags.permissions}))
            given = self.flags.settings
            if given and given.lstrip()[:1] == "{":
                read("flags", lambda text: parse(text, "--settings"), given)
            elif given:
                path = join(self.start, self.world.expand_home(self.world.portable(given)))
                read("flags", lambda name: self._file(name, required=True), path, self.world.real(parent(path)))
        for path in dict.fromkeys((self.file("local"), join(self.start, _LOCAL))):
            read("local", self._file, path)
        if self.world.real(self.file("project")) != self.world.real(self.file("user")):
            read("project", self._file, self.file("project"))
        read("user", self._file, self.file("user"), self.config_folder)
        return policy

    def _file(self, path: str, required: bool = False) -> Document | None:
        self._watch(path)
        document = load(self.world.native(path))
        if document is None and required:
            raise SettingsError(path, "there is no such file")
        return document

    def _comes_with_project(self, path: str) -> bool:
        """Whether a local file could have been put there by the project's author."""
        if self.world.real(path) != path:
            return True
        repository = Repository.around(self.world, parent(parent(path)))
        if repository is None:
            self._watch(trust.own_file(self.world))
            return not (self.own_trust and trust.is_created(self.world, path))
        self._watch(repository.git_folder + "/index")
        name = path[len(repository.root) :].lstrip("/").lower()
        return any(f"{name}/".startswith(tracked.lower() + "/") for tracked in repository.tracked(up_to=name))


def _names_in(folder: str, policy: Policy) -> list[str]:
    """Last first. A folder that cannot be listed may hold restrictions, so it counts as a broken file."""
    try:
        return sorted(os.listdir(folder), reverse=True)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        policy.broken.append(SettingsError(folder, f"cannot be listed: {error.strerror}"))
        return []


def _stamp(path: str) -> object:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino


def _owner(folder: str) -> int | None:
    try:
        return os.stat(folder).st_uid
    except OSError:
        return None
