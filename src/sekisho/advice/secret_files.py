"""The files in a folder that hold secrets. Their names find them; their text rules some out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sekisho.disk.walk import walk
from sekisho.disk.world import FOLDER, MAX_ENTRIES, World, join
from sekisho.masking import holds_secret
from sekisho.programs.credentials import TEMPLATE_WORDS, is_secret

CUT_SHORT = f"the search for secret files stopped after {MAX_ENTRIES:,} names, so there may be more"
# Names that need no second look. Others, such as `auth.json` or `.npmrc`, are often there without any secret.
_SURE = re.compile(
    r"\.env(\..+)?|\.dev\.vars|[._]netrc|\.pgpass|id_\w+|secrets\.\w+|credentials(\.\w+)?"
    r"|.+\.(env|p12|pfx|jks|keystore|kdbx|ppk|tfstate)"
)
_SOURCE = (".py", ".js", ".jsx", ".ts", ".tsx", ".go", ".rs", ".rb", ".java", ".md")
# Other people's code, build output, and keys made for tests.
_SKIPPED = frozenset(
    """.git .hg node_modules .venv venv .tox site-packages target __pycache__ .next .cache worktrees fixtures
    __fixtures__ testdata""".split()
)
_READ_BYTES = 65536


def secret_files(world: World, root: str) -> Iterator[str]:
    """Paths relative to `root`, shallow ones first. Raises TooManyFiles at the engine's limit on a walk."""
    for name, kind in walk(world, root, lambda name, kind: name.rpartition("/")[2] not in _SKIPPED):
        if kind != FOLDER and is_secret(name) and _looks_real(world, join(root, name)):
            yield name


def _looks_real(world: World, path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    if name.endswith(_SOURCE) or any(word in name.split(".")[1:] for word in TEMPLATE_WORDS):
        return False
    text = world.text(path, _READ_BYTES)
    if text is None or _SURE.fullmatch(name):
        return text is not None
    if name.endswith((".pem", ".key")):  # also the names of public certificates
        return "PRIVATE KEY" in text or "-----BEGIN" not in text
    return holds_secret(text)
