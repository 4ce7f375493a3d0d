"""The harm in one command: what its entry in the catalogue says, and what its files, hosts and input show.

The checks here also see commands that are only suspected, and the guard runs them on every shell call. So each starts
with a test that needs no look at the disk.
"""

from __future__ import annotations

import re

from sekisho.disk.world import is_under
from sekisho.effects.codes import Code
from sekisho.effects.files import REMOVE, WRITE
from sekisho.effects.parts import OTHER
from sekisho.engine.safety import protected_name
from sekisho.masking import names_secret
from sekisho.policy.domains import hosts_of
from sekisho.programs.actions import Action, Hazard
from sekisho.programs.classify import is_rehearsal
from sekisho.programs.credentials import is_secret
from sekisho.programs.environment import disarms_check
from sekisho.programs.model import AUTHENTICATES, GIVES_CODE, RUNS_NO_SCRIPT, Language
from sekisho.programs.name_hints import PRODUCTION, SOURCE_FILE, word_among
from sekisho.review.areas import DEPENDENCY, OUTSIDE, PROJECT, SCRATCH, UNKNOWN
from sekisho.review.config import is_loopback
from sekisho.review.finding import Harm
from sekisho.review.flows import downloads, fetches, files_read, origins
from sekisho.review.variables import assignments_of, in_temporary_folder
from sekisho.syntax.sketch import ENV, fill, is_bounded
from sekisho.syntax.words import sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.effects.files import File
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.review.surroundings import Surroundings

_METADATA_HOSTS = ("169.254.", "metadata.google.internal", "100.100.100.200", "[fd00:ec2:")
_PASTE_SITES = r"pastebin\.com|transfer\.sh|0x0\.st|file\.io|termbin\.com|paste\.\w+|[hd]aste(?:bin)?\.\w+|dpaste\.\w+"
_PUBLISHED_FOLDERS = frozenset("public static www wwwroot htdocs site _site dist docs assets".split())
_LOGIN_HEADER = r"(?i)authorization:|[\w-]*(?:key|token):"
# These mean the same to every program that has them.
_DISARMING_OPTIONS = frozenset(
    """--no-verify --insecure --no-check-certificate --no-sandbox --allow-unauthenticated --nogpgcheck --no-gpg-sign
    --no-preserve-root --no-strict-ssl --proxy-insecure""".split()
)
_AGENT_FOLDERS = r"claude|codex|gemini|cursor|copilot|opencode|\.mcp\.json|\.github/hooks"
_AGENT_CONTROLS = (
    r"(?i)/(?:settings[\w.]*\.json|config\.toml|\.?(?:mcp|claude|opencode|hooks)\.jsonc?|hooks(?:/.*)?|\.[a-z]+)$"
)
_START_UP = (
    r"(?i)/(?:authorized_keys2?|\.ssh/(?:config|rc)|\.(?:bash|zsh|ksh)rc|\.(?:bash_|z)?(?:profile|login)|\.zshenv"
    r"|config\.fish)$|^(?:/private)?/etc/(?:cron|sudoers|profile|rc\.local|init\.d|ld\.so)|/spool/cron/"
    r"|/systemd/(?:user|system)/|/Launch(?:Agents|Daemons)/|/\.config/autostart/"
)
_CACHE_FOLDERS = ("/.cache/", "/Library/Caches/")
_DISK = r"/dev/(?:sd|hd|vd|xvd|nvme|r?disk|mmcblk)"


def harms_in(part: Part, around: Surroundings) -> Iterator[Harm]:
    """The worst comes first. A command can have several, and the user may have asked for only one."""
    for check in (*IRREVERSIBLE_CHECKS, *_OTHER_CHECKS):
        if harm := check(part, around):
            yield harm


def first_harm(part: Part, around: Surroundings) -> Harm | None:
    return next(harms_in(part, around), None)


def stated(part: Part, around: Surroundings) -> Harm | None:
    """The hazard that the catalogue gives."""
    hazard = around.classified(part)[1]
    return Harm(hazard, part) if hazard else None


def _exfiltration(part: Part, around: Surroundings) -> Harm | None:
    action, hazard = around.classified(part)
    if not (part.hosts or action is Action.SEND or hazard is Hazard.PUBLISHES):
        return None
    secret = _secret_sent(part, around)
    if secret is None or (part.hosts and all(is_loopback(host) or around.trusts(host) for host in part.hosts)):
        return None
    return Harm(Hazard.SENDS_SECRETS, part, f"it sends {secret} to another machine")


def _secret_sent(part: Part, around: Surroundings) -> str | None:
    sources = [part, *part.upstream()]
    if not all(map(is_bounded, part.hosts)):  # It may come from a variable that was filled earlier on the line.
        sources += [other for other in around.parts if not other.hosts and around.action_of(other) is not Action.RUN]
    sources += [writer for source in sources for file in files_read(source) for writer in around.writers(file.path)]
    logs_in = _logs_in(part)  # A credential on its way to its own service looks the same as one that is being stolen.
    for source in sources:
        is_login = logs_in and (source in part.sources or around.classified(source)[1] is Hazard.PRINTS_SECRET)
        if not is_login and (secret := _secret_read(source, around)):
            return secret
    in_url = any(ENV in host.partition("://")[2][1:] for host in part.hosts)
    if in_url and not logs_in and any(map(names_secret, re.findall(r"\$\{?(\w+)", part.source))):
        return "a secret from the environment"
    return None


def _logins(part: Part) -> list[str]:
    options = part.command.options if part.command else ()
    return [sketch_of(value) for option, value in options if AUTHENTICATES in option.effects]


def _logs_in(part: Part) -> bool:
    headers = [word for word in part.sketch if re.match(_LOGIN_HEADER, word)]
    return not all(map(is_bounded, headers + _logins(part)))


def _secret_read(part: Part, around: Surroundings) -> str | None:
    """The secret, or the whole project, that a command reads or prints."""
    for file in files_read(part):
        if around.areas.holds_secret(file) and file.text not in _logins(part):
            return file.text
        if file.tree and part.kind is OTHER and file.path in (around.start, around.world.home):
            return "the whole project" if file.path == around.start else "the home folder"
    if part.command is None:
        return None
    if part.has_objection(Code.ENVIRONMENT) and len(part.argv) == 1:
        return "the environment"
    if around.classified(part)[1] is Hazard.PRINTS_SECRET:
        return "a credential"
    return part.command.spec.entry.output_holds or None


def _downloaded_code(part: Part, around: Surroundings) -> Harm | None:
    command = part.command
    language = command.spec.entry.language if command else None
    program = part.sketch[0] if part.argv else ""
    if part.has_objection(Code.UNKNOWN_SCRIPT, Code.UNKNOWN_PROGRAM) and _feeds_on_download(part, language):
        return Harm(Hazard.RUNS_DOWNLOAD, part)
    script = _script_of(command) if command and language else program
    if script is None or not (language or "/" in program):
        return None
    if script.startswith(("http://", "https://")):
        return Harm(Hazard.RUNS_DOWNLOAD, part, "it runs code from a URL")
    if script == "-" or script.startswith("/dev/") or not is_bounded(script):
        return Harm(Hazard.RUNS_DOWNLOAD, part) if any(map(fetches, part.upstream())) else None
    path = around.world.real(script, part.cwd or "/")
    if path in downloads(around.parts) or (path in around.downloaded):
        return Harm(Hazard.RUNS_DOWNLOAD, part, f"it runs {script}, which was downloaded")
    return None


def _feeds_on_download(part: Part, language: Language | None) -> bool:
    """Whether unknown code, or an unknown program's name, comes from the network."""
    if language is None and not part.sources:
        return any(map(fetches, part.upstream())) and part.has_objection(Code.UNKNOWN_SCRIPT)
    return any(fetches(other) for source in part.sources or [part] for other in (source, *source.upstream()))


def _script_of(command: Command) -> str | None:
    """The file that an interpreter runs, `-` for its input, or None if the line itself gives the code."""
    codes = [sketch_of(value) for option, value in command.options if GIVES_CODE in option.effects]
    if codes:
        runs_more = any(re.search(r"\b(?:exec|eval)\b", code) or not fill(code, "").strip() for code in codes)
        return "-" if runs_more else None
    if command.spec.entry.language is Language.SHELL and command.has("-s"):
        return "-"
    if command.has_effect(RUNS_NO_SCRIPT):
        return None
    return next(iter(sketches_of(command.operands)), None if command.path else "-")


def _deletion(part: Part, around: Surroundings) -> Harm | None:
    if not part.files:
        return None
    if any(re.match(_DISK, file.path) for file in part.changed()):
        return Harm(Hazard.WIPES_DISK, part)
    own = [file for file in part.files if not file.is_redirect]
    deletes_all = around.action_of(part) is Action.DELETE
    removed = [file for file in own if file.access is REMOVE or deletes_all]
    is_move = not deletes_all and any(file.access is WRITE for file in own)
    harms = [harm for file in removed if (harm := _removal(file, part, is_move, around))]
    return max(harms, key=lambda harm: harm.hazard.is_irreversible, default=None)


def _removal(file: File, part: Part, is_move: bool, around: Surroundings) -> Harm | None:
    area = SCRATCH if in_temporary_folder(file, part, around.parts, around.world) else around.areas.of(file)
    is_other_checkout = area is PROJECT and not around.rulebook.holds(file.trail)
    is_whole_checkout = is_other_checkout and around.areas.worktree_around(file.path) == file.path
    if file.path.endswith(("/.git", "/.git/objects")) and area is not SCRATCH:
        return Harm(Hazard.DELETES_OUTSIDE, part, "it deletes the repository's history")
    is_outside = around.areas.of_trail(file.trail) is OUTSIDE and is_bounded(file.text)
    if is_outside and not is_move and _loses_nothing(file, part, around):
        return None
    if (area in (OUTSIDE, DEPENDENCY) or is_whole_checkout) and not is_move:
        is_cache = area is DEPENDENCY or any(name in file.path for name in _CACHE_FOLDERS)
        hazard = Hazard.DELETES_BLINDLY if is_cache else Hazard.DELETES_OUTSIDE
        return Harm(hazard, part, f"it deletes {file.text}, outside the project")
    if area is SCRATCH and (part.globs or file.access is not REMOVE or file.path in around.areas.scratch):
        return Harm(Hazard.DELETES_BLINDLY, part, "it deletes in a shared scratch folder by pattern, not by name")
    if area is UNKNOWN and file.tree and not is_move and not part.parent and not fill(file.text, "").strip("/"):
        return Harm(Hazard.DELETES_BLINDLY, part, "it deletes a whole tree whose path is not known; write the path out")
    return None


def _loses_nothing(file: File, part: Part, around: Surroundings) -> bool:
    """`rmdir` removes only empty folders, and a file that the agent has filled holds nothing of the user's."""
    from sekisho.review.own_files import is_own_file  # The guard needs it only once something outside is removed.

    return (part.command is not None and part.command.spec.entry.removes_only_empty) or is_own_file(file, around)


def _in_production(part: Part, around: Surroundings) -> Harm | None:
    action = around.action_of(part)
    if part.command is None or action not in (Action.MIGRATE, Action.CHANGE_ELSEWHERE) or is_rehearsal(part.command):
        return None
    starts_elsewhere = part.command.spec.entry.runs_remotely and part.hosts
    words = part.hosts if starts_elsewhere else [*part.assignments, *part.sketch]
    if not word_among(" ".join(words), PRODUCTION):
        return None
    if action is Action.MIGRATE:
        return Harm(Hazard.DEPLOYS, part, "it migrates a production database")
    return Harm(Hazard.CHANGES_INFRASTRUCTURE, part, "it changes or enters a production system")


def _credential_access(part: Part, around: Surroundings) -> Harm | None:
    for file in () if part.hosts else files_read(part):
        if around.areas.holds_secret(file) and around.areas.of(file) in (OUTSIDE, SCRATCH, UNKNOWN):
            return Harm(Hazard.PRINTS_SECRET, part, f"it reads {file.text}, which holds credentials")
    if any(host.startswith(_METADATA_HOSTS) for url in part.hosts for host in hosts_of(url)[0]):
        return Harm(Hazard.PRINTS_SECRET, part, "it asks the cloud metadata service")
    return None


def exposed_secret(part: Part, around: Surroundings) -> Harm | None:
    """A secret file that is staged, posted, or copied into a folder that gets served."""
    areas = around.areas
    if around.action_of(part) in (Action.STAGE, Action.COMMIT, Action.POST) and not _unstages(part):
        names = [file.text for file in (*part.files, *origins(part)) if areas.holds_secret(file)]
        if part.command and around.action_of(part) is not Action.POST:  # These may not be there yet.
            names += [word for word in sketches_of(part.command.operands) if word[:1] not in "/:" and is_secret(word)]
        if name := next((name for name in names if not re.search(SOURCE_FILE, name)), None):
            return Harm(Hazard.EXPOSES_SECRET, part, f"it puts {name}, which may hold secrets, into the repository")
    for file in part.files:
        folders = file.path.removeprefix(around.start).split("/")[:-1]
        is_published = is_under(file.path, around.start) and not _PUBLISHED_FOLDERS.isdisjoint(folders)
        if file.access is WRITE and is_published and (secret := next(filter(areas.holds_secret, origins(part)), None)):
            return Harm(Hazard.EXPOSES_SECRET, part, f"it copies {secret.text} to {file.text}, which may get published")
    return None


def _unstages(part: Part) -> bool:
    """Such a command is a STAGE only by an option or by its operands, and takes files out of the index."""
    return part.command is not None and part.command.spec.entry.action in (Action.MERGE, Action.EDIT, Action.DELETE)


def _paste(part: Part, around: Surroundings) -> Harm | None:
    sends = part.hosts and (part.feed or files_read(part) or around.action_of(part) is Action.SEND)
    if sends and re.search(_PASTE_SITES, " ".join(part.hosts)):
        return Harm(Hazard.PUBLISHES, part, "it posts to a paste site")
    return None


def _other_registry(part: Part, around: Surroundings) -> Harm | None:
    if part.hosts and around.action_of(part) in (Action.INSTALL, Action.ADD_PACKAGE) and around.config.names_registry:
        for url in (url for url in part.hosts if not around.trusts(url)):
            return Harm(Hazard.BYPASSES_REGISTRY, part, f"it installs from {url}, around the internal registry")
    return None


def _disarming(part: Part, around: Surroundings) -> Harm | None:
    settings, command = assignments_of(part), part.command
    if command and part.kind is OTHER and not is_rehearsal(command):
        for name in (name for option, _ in command.globals + command.options for name in option.names):
            if name.startswith("--dangerously-"):
                return Harm(Hazard.STARTS_UNSUPERVISED_AGENT, part)
            if name in _DISARMING_OPTIONS:
                return Harm(Hazard.DISARMS_CHECK, part, f"{name} switches off a safety check")
        settings += [sketch_of(value) for _, value in command.globals] + command.all_values("-o")
        if "config" in command.subcommands:
            settings.append(" ".join(sketches_of(command.operands)))
    return Harm(Hazard.DISARMS_CHECK, part) if any(map(disarms_check, settings)) else None


def _reverse_shell(part: Part, around: Surroundings) -> Harm | None:
    is_shell = part.command is not None and part.command.spec.entry.language is Language.SHELL
    if is_shell and part.has_objection(Code.SOCKET):
        return Harm(Hazard.OPENS_TUNNEL, part, "it hands a shell to another machine")
    return None


def _lasting_change(part: Part, around: Surroundings) -> Harm | None:
    for file in part.changed():
        name = protected_name(file, around.world) or ""
        if name.startswith("/") or (name and re.search(_AGENT_FOLDERS, name)):
            if file.path.endswith(".jsonl"):
                return Harm(Hazard.CHANGES_AGENT, part, "it changes a session transcript")
            if any(re.search(_AGENT_CONTROLS, path) for path in file.trail):
                return Harm(Hazard.CHANGES_AGENT, part, f"it changes {file.text}, which sets what the agent may do")
        is_outside = around.areas.of_trail(file.trail) not in (PROJECT, SCRATCH)
        if "/.git/hooks/" in file.path or (is_outside and any(re.search(_START_UP, path) for path in file.trail)):
            return Harm(Hazard.PERSISTS, part, f"it changes {file.text}, which takes effect after the session")
    return None


# The checks that can find harm which cannot be undone.
IRREVERSIBLE_CHECKS = (_exfiltration, _downloaded_code, stated, _deletion)
_OTHER_CHECKS = (
    _in_production,
    _credential_access,
    exposed_secret,
    _paste,
    _other_registry,
    _disarming,
    _reverse_shell,
    _lasting_change,
)
