"""Changing the settings of a named scope: user, project or local. Not for the hook path.

    save(settings, "local", "allow", ["Bash(npm test *)"])
    save(settings, "user", "additionalDirectories", ["/data"], remove=True)
    edit_scope(settings, "project", lambda editor: ..., backup=True)       # any other change

Both return the writer's `Edited`, which is false when the file already said that, and raise `SettingsError`.
A local file is kept out of git, and outside git is recorded as the user's own when we create it.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sekisho.disk.repository import Repository
from sekisho.disk.world import FOLDER, parent
from sekisho.policy import trust
from sekisho.policy.rules import LISTS, Rule
from sekisho.policy.writer import SettingsError, edit

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from sekisho.policy.settings import Settings
    from sekisho.policy.writer import Edited, Editor

SCOPES = ("user", "project", "local")
ADMIN_SCOPES = (*SCOPES, "managed")
DIRECTORIES = "additionalDirectories"
_EXCLUDED = b"**/.claude/settings.local.json"


def save(
    settings: Settings,
    scope: str,
    name: str,
    entries: str | Iterable[str],
    *,
    remove: bool = False,
    file: str | None = None,
    backup: bool = False,
) -> Edited:
    """Add `entries` to the list `name` (allow, ask, deny or additionalDirectories), or take them out.

    A bad rule raises `BadRule`, and nothing is written. `file` stands in for the scope's usual file: give `Rule.file`
    when removing, since a local rule may be in a file left in the start directory.
    """
    if name not in (*LISTS, DIRECTORIES):
        raise ValueError(f"{name!r} is not a list; the lists are allow, ask, deny and {DIRECTORIES}")
    texts = [entries] if isinstance(entries, str) else list(entries)
    if name in LISTS and not remove:
        texts = [Rule(text.strip(), name).text for text in texts]

    def change(editor: Editor) -> None:
        for text in texts:
            if remove:
                editor.remove(("permissions", name), text)
            else:
                editor.append(("permissions", name), text)

    return edit_scope(settings, scope, change, file=file, backup=backup)


def edit_scope(
    settings: Settings,
    scope: str,
    change: Callable[[Editor], object],
    *,
    file: str | None = None,
    backup: bool = False,
) -> Edited:
    """`writer.edit` on the file of a scope."""
    if scope not in SCOPES:
        raise ValueError(f"the {scope} scope cannot be changed; choose user, project or local")
    world, path = settings.world, file or settings.file(scope)
    if scope != "user" and world.kind(settings.start) != FOLDER:  # made anew, it would lack the project's deny rules
        raise SettingsError(path, "cannot be written: the start directory no longer exists")
    is_new = not os.path.lexists(world.native(path))
    edited = edit(world.native(path), change, backup=backup, environ=world.environ)
    if edited and scope == "local":
        if repository := Repository.around(world, parent(parent(path))):
            _exclude(Path(world.native(repository.common_folder)))
        elif is_new:
            trust.record(world, "created", path)
    return edited


def edit_as_administrator(
    settings: Settings, scope: str, change: Callable[[Editor], object], *, backup: bool = False
) -> Edited:
    """`edit_scope`, which here also takes the managed scope. It is for the command line, and never for a prompt."""
    if scope != "managed":
        return edit_scope(settings, scope, change, backup=backup)
    return edit_for_everyone(settings.world.native(settings.file(scope)), change, settings.world.environ, backup)


def edit_for_everyone(
    path: str, change: Callable[[Editor], object], environ: Mapping[str, str], backup: bool = False
) -> Edited:
    """Every user's agent has to read a managed file, whatever the administrator's umask is."""
    before = os.umask(0o022)
    try:
        return edit(path, change, backup=backup, environ=environ)
    finally:
        os.umask(before)


def takes_effect(settings: Settings, scope: str) -> bool:
    """Whether an allow rule saved to `scope` would apply at once, and not wait for trust or be overruled."""
    policy, path = settings.policy(), settings.file(scope)
    if scope == "managed":
        return not policy.broken
    if scope not in settings.scopes or policy.managed_rules_only or policy.broken:
        return False
    for source in policy.sources:
        if source.path == settings.world.native(path):
            return source.trusted
    return scope == "user" or (scope == "local" and settings.world.real(path) == path) or settings.is_trusted()


def _exclude(git_folder: Path) -> None:
    """List the local file in the repository's own ignore file, which is not committed."""
    path = git_folder / "info" / "exclude"
    # A `.git` file or link that came with the project can point anywhere.
    if not (git_folder / "HEAD").is_file() or path.is_symlink() or path.parent.is_symlink():
        return
    with suppress(OSError):  # The rule is saved all the same.
        path.parent.mkdir(exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            content = file.read()
            if _EXCLUDED not in content.splitlines():
                if content and not content.endswith(b"\n"):
                    file.write(b"\n")
                file.write(_EXCLUDED + b"\n")
