"""Where this copy of Sekisho came from, for messages that say how to install it again."""

from __future__ import annotations

import json
import shlex
from importlib import metadata
from urllib.parse import unquote, urlsplit


def source() -> str:
    """The URL or the folder that this copy was installed from, quoted for a shell."""
    try:
        origin = json.loads(metadata.distribution("sekisho").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        origin = {}
    url: str = origin.get("url", "PATH_OF_THE_CLONE")
    if "vcs_info" in origin:
        url = f"{origin['vcs_info']['vcs']}+{url}"
    elif url.startswith("file:"):
        url = unquote(urlsplit(url).path)
    return shlex.quote(url)


def lasting_install() -> str:
    """The command that installs a lasting copy."""
    return f"uv tool install {source()}"


def when_gone(host: str) -> str:
    """What to do about a hook whose package has been removed."""
    return f"to mend the hook, run: {lasting_install()} -- to remove it: uvx --from {source()} sekisho uninstall {host}"
