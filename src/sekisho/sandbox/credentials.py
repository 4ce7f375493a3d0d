"""The credential stores and environment variables that a sandboxed command does not get by default."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sekisho.masking import holds_secret, names_secret
from sekisho.places import config_folder
from sekisho.programs.credentials import STORES, Store

if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.disk.world import World
    from sekisho.sandbox.options import Options


def stores(world: World) -> list[str]:
    paths = [path for store in STORES for path in _paths_of(store, world)]
    return [*paths, config_folder(world.environ) + "/.credentials.json"]


def _paths_of(store: Store, world: World) -> list[str]:
    environ, home = world.environ, world.home
    config = environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
    paths = [f"{home}/{name}" for name in store.home] + [f"{config}/{name}" for name in store.config] + store.system
    paths += [path for name in store.moved_by for path in environ.get(name, "").split(":") if path.startswith("/")]
    for path in (f"{home}/{name}" for name in store.settings):
        if (text := world.text(path)) and ("<password>" in text or holds_secret(text)):
            paths.append(path)
    return paths


def secret_variables(environ: Mapping[str, str], options: Options) -> list[str]:
    """Those that the settings name, and those whose name or value looks like a secret."""
    listed = {entry.text for entry in options.listed("credentials.envVars", "name")}
    return [
        name
        for name, value in environ.items()
        if name in listed or (name not in options.kept_variables and (names_secret(name) or holds_secret(value)))
    ]
