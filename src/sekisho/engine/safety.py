"""The checks that no allow rule lifts: protected paths, critical removals, and Sekisho's own controls."""

from __future__ import annotations

import os

from sekisho.disk import globs
from sekisho.disk.world import is_under, join, parent
from sekisho.effects.codes import Code
from sekisho.effects.files import REMOVE
from sekisho.places import lasting_entry, state_folder
from sekisho.syntax.sketch import MARKERS, TOKEN, fill, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.effects.files import File
    from sekisho.effects.parts import Part
    from sekisho.policy.rulebook import Rulebook

# In lower case. A name with a slash is two names in a row.
PROTECTED_FOLDERS = frozenset(
    """.git .config/git .vscode .idea .husky .cargo .devcontainer .yarn .mvn .claude .config/fish
    .codex .gemini .cursor .copilot .opencode .config/opencode .github/hooks .github/copilot""".split()
    # Where an organisation puts the agents' settings, on Linux, macOS and Windows.
    + [f"etc/{name}" for name in ("claude-code", "codex", "gemini-cli", "cursor", "github-copilot", "opencode")]
    + [f"application support/{name}" for name in ("claudecode", "geminicli", "cursor", "opencode")]
    + [f"programdata/{name}" for name in ("claudecode", "openai", "gemini-cli", "cursor", "github", "opencode")]
    + ["library/managed preferences", "program files/claudecode"]
)
# These hold only text for another agent's model, as CLAUDE.md does, so they are as open as that file is.
_INSTRUCTIONS = frozenset(
    """.cursor/rules .cursor/commands .cursor/plans .cursor/bugbot.md .codex/prompts .codex/agents.md .gemini/gemini.md
    .gemini/styleguide.md .copilot/copilot-instructions.md .copilot/instructions""".split()
)
_PROTECTED_STARTS = frozenset(name.partition("/")[0] for name in PROTECTED_FOLDERS)
PROTECTED_FILES = frozenset(
    """.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .zlogout
    .kshrc .cshrc .tcshrc .envrc .gitconfig .gitmodules .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs
    .pnpmfile.cjs bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml
    gradle-wrapper.properties maven-wrapper.properties .devcontainer.json .ripgreprc pyrightconfig.json .mcp.json
    .claude.json opencode.json opencode.jsonc microsoft.powershell_profile.ps1""".split()
    + [
        f"{dot}lefthook{local}.{kind}"
        for dot in ("", ".")
        for local in ("", "-local")
        for kind in ("yml", "yaml", "toml", "json")
    ]
)


def protected_name(file: File, world: World) -> str | None:
    """The protected folder or file that a change to `file` touches."""
    config = world.config_folder
    for path in file.trail:
        if is_under(path, config):
            path = path[len(config) :]
            if not _is_plan_or_memory(path):
                return config
        names = globs.fold(path).split("/")
        if world.windows:
            names = [name.partition(":")[0].rstrip(". ") for name in names]
        if folder := _protected_folder(names):
            return folder
        if names[-1] in PROTECTED_FILES:
            return names[-1]
    return None


def _is_plan_or_memory(path_in_config: str) -> bool:
    """Claude Code lets the agent write `/plans` and `/projects/NAME/memory` in its configuration folder."""
    names = path_in_config.split("/")[1:]
    return names[:1] == ["plans"] or (names[:1] == ["projects"] and names[2:3] == ["memory"])


def _protected_folder(names: list[str]) -> str | None:
    for index, name in enumerate(names):
        if name not in _PROTECTED_STARTS:
            continue
        pair = "/".join(names[index : index + 2])
        is_in_worktree = pair == ".claude/worktrees" and index + 2 < len(names)
        if is_in_worktree or pair in _INSTRUCTIONS:
            continue
        if name in PROTECTED_FOLDERS:
            return name
        if pair in PROTECTED_FOLDERS:
            return pair
    return None


def settings_name(file: File, rulebook: Rulebook) -> str | None:
    """The settings file or folder that `file` really is, though it is not named so."""
    if "/.claude/" not in file.trail[0]:
        for path in rulebook.remembered(settings_paths):
            if is_under(file.path, path):
                return path
    return None


def settings_paths(rulebook: Rulebook) -> list[str]:
    """Where the settings really lie, which a link or `--settings` can put under any name."""
    world = rulebook.world
    files = [source.path for source in rulebook.policy.sources if source.path]
    named = [*files, world.config_folder, join(rulebook.start, ".claude")]
    return [real for path in named if (real := world.real(world.portable(path))) != path or path in files]


def own_folders(world: World) -> list[str]:
    """Our state and our installed code."""
    package = os.path.dirname(os.path.dirname(__file__))
    folders = [state_folder(world.environ), package]
    if entry := lasting_entry():
        folders.append(os.path.dirname(os.path.dirname(entry)))
    return [world.real(world.portable(folder)) for folder in folders]


def _own_folded(rulebook: Rulebook) -> list[str]:
    return [globs.fold(folder) for folder in own_folders(rulebook.world)]


def touches_own(file: File, rulebook: Rulebook) -> bool:
    for path in map(globs.fold, file.trail):
        for folder in rulebook.remembered(_own_folded):
            if is_under(path, folder) or (file.tree and is_under(folder, path)):
                return True
    return False


def critical_target(part: Part, rulebook: Rulebook) -> str | None:
    """The operand or pattern that makes a removal critical, if one does."""
    removed = [file for file in part.files if file.access is REMOVE]
    if not removed:
        return None
    for file in removed:
        if _is_critical_file(file, rulebook):
            return file.text
    for pattern in part.globs:
        if _empties_critical_folder(pattern, part.cwd, rulebook):
            return pattern
    return _right_under_new_name(part)


def _right_under_new_name(part: Part) -> str | None:
    """`rm -rf "$d"/*` removes the root's content if the command that was to print the name has failed."""
    if not any(TOKEN in file.text for file in part.changed()):
        return None
    for word in part.written:
        variable, slash, rest = word.partition("/")
        if variable.startswith("$") and slash and _is_whole_folder(rest):
            return word
    return None


def _is_whole_folder(rest: str) -> bool:
    """Whether what follows a folder's name in a path stands for the folder itself, or for a glob right under it."""
    first_name = rest.strip("/").partition("/")[0]
    return not first_name or globs.has_wildcard(first_name)


def _is_critical_file(file: File, rulebook: Rulebook) -> bool:
    text = file.text
    if not is_bounded(text):
        # If its variable is empty, `$DIR/` or `$DIR/*` means the root.
        rest = fill(text, "")
        return text[0] in MARKERS and rest.startswith("/") and _is_whole_folder(rest)
    if file.doubt is Code.UNKNOWN_FILE:
        return False
    removes_only_link = not text.endswith("/") and rulebook.world.link(file.trail[0]) is not None
    return any(_is_critical(path, rulebook) for path in (file.trail[:1] if removes_only_link else file.trail))


def _empties_critical_folder(pattern: str, cwd: str | None, rulebook: Rulebook) -> bool:
    folder, slash, name = pattern.rstrip("/").rpartition("/")
    matches_everything = name.strip("*?.") in ("", "[!.]", "[^.]")
    if not matches_everything or not is_bounded(pattern):
        return False
    path = globs.unescape(folder + slash) or "."
    if cwd is None and not path.startswith("/"):
        return True
    return any(
        _is_critical(place, rulebook) or place in rulebook.added for place in rulebook.world.trail(path, cwd or "/")
    )


def _is_critical(path: str, rulebook: Rulebook) -> bool:
    path, world = globs.fold(path), rulebook.world
    holders = (world.home, world.real(world.home), world.shell_home, rulebook.start)
    top_level = parent(path) in ("/", "/private") or (world.windows and len(parent(path)) == 2)
    return top_level or any(is_under(globs.fold(join("/", held)), path) for held in holders)
