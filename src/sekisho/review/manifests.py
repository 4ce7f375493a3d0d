"""The files that say what a package manager fetches, and whether the agent has had a hand in them."""

from __future__ import annotations

import re

from sekisho.review.entry import Unsure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review
    from sekisho.review.step import Step

_NODE = (
    r"package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-[\w-]+\.yaml|\.pnpmfile\.cjs|(?:yarn|bun)\.lockb?"
    r"|\.npmrc|\.yarnrc(?:\.yml)?|\.?bunfig\.toml"
)
_PYTHON = r"(?:pyproject|uv|poetry|pdm)\.(?:toml|lock)|setup\.(?:py|cfg)|Pipfile(?:\.lock)?"
_CMAKE = r"CMakeLists\.txt|CMake\w*Presets\.json|.+\.cmake"
_MESON = r"meson\.(?:build|options)|.+\.wrap"
# Tools whose own files say what they run as well as what they fetch, in a language that is not read here.
BUILD_FILES = {
    **dict.fromkeys(("gradle", "gradlew"), r".+\.gradle(?:\.kts)?|gradlew|gradle(?:-wrapper)?\.\w+|.+\.versions\.toml"),
    **dict.fromkeys(("mvn", "mvnw"), r"pom\.xml|mvnw|maven[\w-]*\.\w+|extensions\.xml"),
    "sbt": r".+\.sbt",
    "rake": r"Rakefile|.+\.rake",
    **dict.fromkeys(("cmake", "ctest"), _CMAKE),
    "meson": _MESON,
    "ninja": rf".+\.ninja|{_CMAKE}|{_MESON}",
    "bazel": r"WORKSPACE|BUILD|.+\.(?:bazel|bzl|bzlmod)|\.bazel\w+",
    "tox": r"tox\.(?:ini|toml)",
    "nox": r"noxfile\.py",
    "pre-commit": r"\.pre-commit-config\.yaml",
}
# These fetch what is missing whenever they build or run something.
FETCH_UNASKED = BUILD_FILES | {
    **dict.fromkeys(("uv", "hatch"), _PYTHON),
    **dict.fromkeys(("dart", "flutter"), r"pubspec\.(?:yaml|lock)"),
    **dict.fromkeys(("cabal", "stack"), r".+\.cabal|cabal\.project|(?:stack|package)\.yaml"),
    "cargo": r"Cargo\.(?:toml|lock)|rust-toolchain(?:\.toml)?|build\.rs",
    "go": r"go\.(?:mod|work)",
    "dotnet": r".+\.(?:\w\wproj|props|targets)|(?i:nuget\.config)",
    "swift": r"Package\.(?:swift|resolved)",
    "deno": r"deno\.jsonc?|import_map\.json",
    "zig": r"build\.zig(?:\.zon)?",
}
MANIFESTS = FETCH_UNASKED | {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _NODE),
    **dict.fromkeys(("pip", "poetry", "pdm", "pipenv"), _PYTHON),
    "bundle": r"Gemfile(?:\.lock)?|.+\.gemspec",
    "composer": r"composer\.(?:json|lock)",
    "mix": r"mix\.(?:exs|lock)",
}
REQUIREMENTS = r".*(?:requirements|constraints).*\.(?:txt|in)"  # one may include another


def is_named(path: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, path.rpartition("/")[2]))


def check_untouched(review: Review, pattern: str, also: list[str]) -> None:
    """Raise `Unsure` if the agent wrote a file of such a name, in any package, or one of `also`."""
    changed = [path for path in review.written() if is_named(path, pattern)]
    if changed := changed + list(filter(review.agent_wrote, also)):
        name = changed[0].rpartition("/")[2]
        raise Unsure(f"the agent changed {name}, so it may fetch or run what the agent chose")
    if review.state.written_is_partial:
        raise Unsure("what the agent has changed is no longer known")


def check_fetching(step: Step, review: Review) -> None:
    """A build can be an install. Once a person has approved one, the manifests count as theirs until the next edit."""
    pattern = FETCH_UNASKED.get(step.name)
    if pattern is None or step.has("--no-sync") or (step.verb in ("fmt", "format") and step.name not in BUILD_FILES):
        return
    is_rewritten = any(is_named(file.path, pattern) for part in review.parts for file in part.changed())
    if is_rewritten or not review.state.notes.get(f"fetched_{step.name}"):
        check_untouched(review, pattern, [])
