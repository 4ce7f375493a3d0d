"""The five scopes of settings files, read into a policy and read again when one of them changes.

A worktree uses its main checkout's local file. That file stays in the start directory outside git, on Windows, when the
git root is the home folder, or when another user owns the root.
"""

from __future__ import annotations

import json
import os
from _thread import allocate_lock

from sekisho.disk.repository import Repository
from sekisho.disk.world import FOLDER, CannotLook, join, parent
from sekisho.policy import managed, trust
from sekisho.policy.document import Document, SettingsError, confirm_absent, load, parse
from sekisho.policy.policy import Policy
from sekisho.policy.rules import Scope, Source, split_rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

    from sekisho.disk.world import World

SCOPES: tuple[str, ...] = (Scope.MANAGED, Scope.FLAGS, Scope.LOCAL, Scope.PROJECT, Scope.USER)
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
        self.project = self.repository.main if self.repository else start  # Trust is recorded for this.
        self._policy: Policy | None = None
        self._absent: list[str] = []
        self._stamps: list[tuple[str, object]] = []
        self._lock = allocate_lock()

    def file(self, scope: str) -> str:
        """The file that a change to `scope` (user, project, local or managed) is written to."""
        if scope == Scope.LOCAL:
            root, world = self.project, self.world
            stays_in_start = (
                world.windows or root == world.home or (root != self.start and _owner(root) != os.geteuid())
            )
            return join(self.start if stays_in_start else root, _LOCAL)
        if scope == Scope.MANAGED:
            return f"{self.managed_folder}/managed-settings.json"
        folders = {"user": self.config_folder, "project": join(self.start, ".claude")}
        return f"{folders[scope]}/settings.json"

    def policy(self) -> Policy:
        """The same object for as long as no file has changed."""
        with self._lock:
            known = self._policy
            is_unchanged = known is not None and self._is_unchanged()
            if known is not None and is_unchanged and not known.broken:
                return known
            # A file that could not be read is tried again, as the cause may have passed without a change to it.
            self._policy, self._absent, self._stamps = None, [], []
            try:
                policy = _Loader(self).load()
            except CannotLook as error:
                policy = Policy()
                policy.broken.append(SettingsError(self.start, f"the settings could not be found ({error})"))
            if known is not None and is_unchanged and list(map(str, policy.broken)) == list(map(str, known.broken)):
                policy = known
            self._policy = policy
            return policy

    def is_trusted(self, errors: list[SettingsError] | None = None) -> bool:
        """A record of trust that cannot be read trusts nothing, and is added to `errors`."""
        self._watch(trust.host_file(self.world))
        if self.own_trust:
            self._watch(trust.own_file(self.world))
            if trust.by_us(self.world, self.start, self.repository, errors):
                return True
        return trust.by_host(self.world, self.start, self.repository, errors)

    def _is_unchanged(self) -> bool:
        for path in self._absent:
            if _is_present(path):
                return False
        for path, stamp in self._stamps:  # noqa: SIM110 (every decision comes here, and a generator is slower)
            if _stamp(path) != stamp:
                return False
        return True

    def _watch(self, path: str) -> None:
        """Note how `path` stands now, before it is read, so that any later change is seen."""
        path = self.world.native(path)
        stamp = _stamp(path)
        if stamp is not None or os.path.islink(path):
            if (path, stamp) not in self._stamps:
                self._stamps.append((path, stamp))
            return
        folder = os.path.dirname(path)
        missing = path if os.path.lexists(folder) else folder  # One look then serves all the files in the folder.
        if missing not in self._absent:
            self._absent.append(missing)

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


class _Loader:
    """One reading of every scope. Whatever cannot be read may hold restrictions, so it is listed as broken."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.world = settings.world
        self.policy = Policy()
        self._is_trusted: bool | None = None  # It is asked once, as the host's record can run to megabytes.
        self._trust_errors: list[SettingsError] = []

    def load(self) -> Policy:
        settings = self.settings
        if self.world.kind(settings.start) != FOLDER:  # The project's deny rules went with it.
            settings._watch(settings.start)
            self.policy.broken.append(SettingsError(settings.start, "the start directory no longer exists"))
        if Scope.MANAGED in settings.scopes:
            self._add(Scope.MANAGED, self._managed())
        if Scope.FLAGS in settings.scopes and settings.flags:
            self._add_flags(settings.flags)
        if Scope.LOCAL in settings.scopes:
            for path in dict.fromkeys((settings.file(Scope.LOCAL), join(settings.start, _LOCAL))):
                self._add_from_project(Scope.LOCAL, path)
        project, user = settings.file(Scope.PROJECT), settings.file(Scope.USER)
        if Scope.PROJECT in settings.scopes and self.world.real(project) != self.world.real(user):
            self._add_from_project(Scope.PROJECT, project)
        if Scope.USER in settings.scopes:
            self._add(Scope.USER, self._read(self._file, user), settings.config_folder)
        return self.policy

    def _managed(self) -> list[Document]:
        sources = []
        for path in managed.device_profiles(self.world.environ.get("USER", "")):
            self.settings._watch(path)
            sources.append(self._read(managed.read_profile, path))
        sources.append(self._read(managed.read_registry, "HKEY_LOCAL_MACHINE"))
        paths = [*self._drop_ins(), self.settings.file(Scope.MANAGED)]
        sources.append([document for path in paths for document in self._read(self._file, path)])
        documents = managed.in_force(sources)
        if managed.delivers_policy(documents) or self.policy.broken:
            return documents
        return documents + self._read(managed.read_registry, "HKEY_CURRENT_USER")  # The user can write this one.

    def _drop_ins(self) -> list[str]:
        """The files of `managed-settings.d`, the last first."""
        folder = self.settings.managed_folder + "/managed-settings.d"
        self.settings._watch(folder)
        try:
            names = _names_in(self.world.native(folder))
        except SettingsError as error:
            self.policy.broken.append(error)
            return []
        return [f"{folder}/{name}" for name in sorted(names, reverse=True) if name.endswith(".json") and name[0] != "."]

    def _add_flags(self, flags: Flags) -> None:
        rules = json.dumps({"permissions": flags.permissions})
        self._add(Scope.FLAGS, self._read(lambda text: parse(text, "--flags"), rules))
        given = flags.settings
        if given and given.lstrip().startswith("{"):
            self._add(Scope.FLAGS, self._read(lambda text: parse(text, "--settings"), given))
        elif given:
            path = join(self.settings.start, self.world.expand_home(self.world.portable(given)))
            self._add(Scope.FLAGS, self._read(self._required_file, path), self.world.real(parent(path)))

    def _add_from_project(self, scope: str, path: str) -> None:
        for document in self._read(self._file, path):
            source = Source(scope, document)
            source.shared = scope == Scope.PROJECT or self.settings._comes_with_project(path)
            has_hooks = "hooks" in document.data
            source.folder_trusted = (source.shared or has_hooks) and self._folder_is_trusted()
            source.trusted = source.folder_trusted or not source.shared
            if has_hooks and not source.folder_trusted:  # A hook may be a guard, which must not drop out unnoticed.
                self.policy.broken += [error for error in self._trust_errors if error not in self.policy.broken]
            self.policy.add(source)

    def _folder_is_trusted(self) -> bool:
        if self._is_trusted is None:
            self._is_trusted = self.settings.is_trusted(self._trust_errors)
        return self._is_trusted

    def _add(self, scope: str, documents: list[Document], anchor: str | None = None) -> None:
        for document in documents:
            self.policy.add(Source(scope, document, anchor))

    def _read(self, reader: Callable[[str], Document | None], name: str) -> list[Document]:
        """The document that `reader` finds under `name`, if there is one that can be used."""
        try:
            document = reader(name)
        except SettingsError as error:
            self.policy.broken.append(error)
            return []
        return [document] if document else []

    def _file(self, path: str) -> Document | None:
        self.settings._watch(path)
        return load(self.world.native(path))

    def _required_file(self, path: str) -> Document:
        document = self._file(path)
        if document is None:
            raise SettingsError(path, "there is no such file")
        return document


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        confirm_absent(folder)
        return []
    except OSError as error:
        raise SettingsError(folder, f"cannot be listed: {error.strerror}") from error


def _is_present(path: str) -> bool:
    """Like `os.path.lexists`, but quicker where the system can answer without an exception."""
    if os.access in os.supports_follow_symlinks:
        return os.access(path, os.F_OK, follow_symlinks=False)
    return os.path.lexists(path)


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
