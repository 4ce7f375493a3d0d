"""The one writer of settings files, ours and other agents'. Not for the hook path: import it where it is used.

    edit(path, lambda editor: editor.append(("permissions", "allow"), "Bash(npm test *)"), environ=environ)

    planned = preview(path, change)             # writes nothing
    print(planned.diff())
    done = edit(path, change, backup=True)      # for bulk changes
    if done: print(done.backup)                 # false when the file already said that

`change` gets an `Editor` (see `editor.py` for its operations) on what the file holds now. It runs again if a
program that ignores our lock saves the file meanwhile, so it must have no other effects.

A missing file is created with its folders. The file is replaced in one step, so a reader or a crash sees the old
one or the new one. Layout, unknown keys, byte-order mark, line ends, mode, owner and symbolic links are kept. Any
failure raises `SettingsError` and leaves the file as it was; a file that does not parse is never written over.
Locks and backups live in our state folder, never beside the file.

Hard links are not kept. Claude Code does not take our lock, so the file is compared just before it is replaced; a save
that lands in the instant between the two can still be lost.
"""

from __future__ import annotations

import codecs
import difflib
import hashlib
import os
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from sekisho.places import make_private_folder, state_folder
from sekisho.policy.document import MAX_SETTINGS_BYTES, SettingsError, parse, parse_bytes, read_bytes
from sekisho.policy.editor import Editor

__all__ = ["Edited", "Editor", "SettingsError", "edit", "preview"]

LOCK_WAIT_SECONDS = 30
ATTEMPTS = 10
BACKUPS_KEPT = 20
_ABANDONED_AFTER_SECONDS = 60
_SAVE_WAIT_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Edited:
    """A file's text before and after a change; true when they differ. `old` is empty for a new file."""

    path: str
    old: str
    new: str
    backup: str | None = None

    def __bool__(self) -> bool:
        return self.old != self.new

    def diff(self) -> str:
        """The change as a unified diff. Pass it through `visible` before showing it."""
        old, new = (
            text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else [] for text in (self.old, self.new)
        )
        return "\n".join(difflib.unified_diff(old, new, self.path, self.path, lineterm=""))


def preview(path: str | os.PathLike[str], change: Callable[[Editor], object]) -> Edited:
    """What `edit` would do now."""
    name = os.fspath(path)
    return _planned(name, read_bytes(name), change)


def edit(
    path: str | os.PathLike[str],
    change: Callable[[Editor], object],
    *,
    backup: bool = False,
    private: bool = False,
    environ: Mapping[str, str] = os.environ,
) -> Edited:
    """Apply `change` to the file. `private` makes a new file its owner's alone; `environ` finds the state folder."""
    from filelock import FileLock, Timeout  # It is slow to import, and most gates never save a rule.

    name = os.fspath(path)
    state = Path(state_folder(environ))
    in_state = True  # Whether what fails now is a lock or a backup.
    try:
        target = Path(os.path.realpath(name))
        tag = hashlib.sha256(os.fsencode(target).lower()).hexdigest()[:16]
        lock = FileLock(_private_folder(state, "locks") / f"{tag}.lock", mode=0o600)
        with lock.acquire(LOCK_WAIT_SECONDS, poll_interval=0.005):
            for _ in range(ATTEMPTS):
                content = _content_once_saved(name)
                edited = _planned(name, content, change)
                if not edited:
                    return edited
                new = _encoded(edited, content)
                if backup and content is not None:
                    kept = _back_up(content, _private_folder(state, "backups"), f"{target.name}.{tag}")
                    edited = replace(edited, backup=str(kept))
                in_state = False
                if _swap(name, target, content, new, private):
                    return edited
                in_state = True
    except Timeout:
        raise SettingsError(name, f"another process has been writing it for {LOCK_WAIT_SECONDS} s; try again") from None
    except OSError as error:
        ours = f", in {state}, which holds locks and backups; XDG_STATE_HOME moves it" if in_state else ""
        raise SettingsError(name, f"cannot be written: {error.strerror or error}{ours}") from error
    raise SettingsError(name, "another program keeps changing it; nothing was written")


def _content_once_saved(name: str) -> bytes | None:
    """An empty file may be in mid-save. Replacing it now would lose all that the editor is about to write."""
    content = read_bytes(name)
    if content == b"":
        time.sleep(_SAVE_WAIT_SECONDS)
        return read_bytes(name)
    return content


def _planned(name: str, content: bytes | None, change: Callable[[Editor], object]) -> Edited:
    document = parse_bytes(content or b"", name)
    editor = Editor(document)
    change(editor)
    edited = Edited(name, document.text, editor.text())
    if parse(edited.new, name).data != editor.data:
        raise RuntimeError("an Editor's data was changed directly; use its operations")
    return edited


def _encoded(edited: Edited, content: bytes | None) -> bytes:
    mark = codecs.BOM_UTF8 if content and content.startswith(codecs.BOM_UTF8) else b""
    new = mark + edited.new.encode(errors="backslashreplace")  # A lone surrogate becomes its JSON escape.
    if len(new) > MAX_SETTINGS_BYTES:
        raise SettingsError(edited.path, f"would grow past the limit of {MAX_SETTINGS_BYTES // 2**20} MB")
    return new


def _swap(name: str, target: Path, old: bytes | None, new: bytes, private: bool) -> bool:
    """Put `new` in place of the file, unless it no longer holds `old`."""
    target.parent.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    prefix = f".{target.name}.sekisho-"
    _remove_abandoned(target.parent, prefix)
    draft = target.with_name(prefix + os.urandom(6).hex())
    mode = 0o600 if private or old is not None else 0o666
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            if old is not None:
                with suppress(FileNotFoundError):  # Removed meanwhile, which the check below finds.
                    _inherit(name, target, draft)
            file.write(new)
            file.flush()
            os.fsync(file.fileno())
        if os.path.realpath(name) != str(target) or read_bytes(name) != old:
            return False
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()
    return True


def _inherit(name: str, target: Path, draft: Path) -> None:
    status = target.stat()
    if not (status.st_mode & 0o222 and os.access(target, os.W_OK)):  # Replacing it would ignore its permissions.
        raise SettingsError(name, "cannot be written: it is read-only")
    if hasattr(os, "chown"):
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    shutil.copystat(target, draft)


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """Clear away the drafts of writers that were killed."""
    with suppress(OSError):
        for entry in folder.iterdir():
            if entry.name.startswith(prefix) and time.time() - entry.lstat().st_ctime > _ABANDONED_AFTER_SECONDS:
                entry.unlink()


def _private_folder(state: Path, name: str) -> Path:
    make_private_folder(str(state / name))
    return state / name


def _back_up(content: bytes, folder: Path, prefix: str) -> Path:
    copy = folder / f"{prefix}.{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.bak"
    copy.touch(0o600)
    try:
        copy.write_bytes(content)
    except OSError:
        copy.unlink()  # An empty one would push a real one out.
        raise
    for old in sorted(entry for entry in folder.iterdir() if entry.name.startswith(prefix))[:-BACKUPS_KEPT]:
        old.unlink()
    return copy
