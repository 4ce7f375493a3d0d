"""What a manifest says about what is fetched and run, so that an edit which adds nothing to that needs no question."""

from __future__ import annotations

import re

from sekisho.programs.actions import Unsure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The settings that neither fetch nor run anything, by their dotted keys.
_INERT = (
    r"(?:(?:project|package|workspace\.package|tool\.poetry)\.)?(?:version|description|keywords|authors?|license|readme"
    r"|homepage|repository|classifiers|categories|urls|edition|rust-version|requires-python|engines|private)\b"
    r"|(?:main|module|types|type|exports|files|bin|sideEffects|autoload|autoload-dev|prettier|eslintConfig)\b"
    r"|(?:features|(?:workspace\.)?lints|profile|test|bench|example|project\.scripts)\."
    r"|tool\.(?:ruff|mypy|pyright|basedpyright|black|isort|pylint|coverage|pytest|codespell)\."
    r"|(?:workspace\.)?(?:dev-)?dependencies\.[\w-]+\.(?:features|default-features|optional)$"
)
_VERSION = r"[\^~<>=! ]*\bv?\d+(?:\.[\d*]+)+\b|^[\^~<>= ]*\d+$"
# A statement with one of these says where a package comes from.
_SOURCE = r"://|=>|\b(?:path|file|link|git|workspace|registry|index|sources?|repositories)\s*[.=:]"


def statements_in(name: str, text: str) -> set[str]:
    """Each without the versions in it, since another version of a package is no new package.

    The sources together are one more statement. So to remove one counts as a change, since its packages would then
    come from the public registry, where anyone may own their names.
    """
    statements = _statements(name, text)
    sources = sorted(statement for statement in statements if re.search(_SOURCE, statement))
    return statements | {"\n".join(["sources", *sources])}


def _statements(name: str, text: str) -> set[str]:
    from sekisho.programs.task_files.tables import from_json, from_toml  # Their parsers are slow to import.

    try:
        if name.endswith((".json", ".toml")):
            data = from_json(text) if name.endswith(".json") else from_toml(text)
            return {f"{key}={_unversioned(value)}" for key, value in _leaves("", data) if not re.match(_INERT, key)}
    except Unsure:
        return {text}
    lines = (line.strip() for line in text.splitlines())
    return {_unversioned(line) for line in lines if line and not line.startswith(("# ", "// "))}


def _leaves(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _leaves(f"{key}.{name}" if key else str(name), item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(key, item)
    else:
        # `name = "1"` and `name = { version = "1" }` say the same.
        yield key.removesuffix(".version") if "dependencies." in key else key, str(value)


def _unversioned(text: str) -> str:
    """A URL or an IP address is kept whole, since its numbers say where something comes from."""
    return text if "://" in text or re.search(r"(?:\d+\.){3}\d", text) else re.sub(_VERSION, "", text)
