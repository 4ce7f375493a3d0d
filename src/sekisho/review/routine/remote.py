"""Commands on another machine or in a container. Only those that look at something there are routine."""

from __future__ import annotations

import re

from sekisho.analysis.calls import analyse_bash
from sekisho.effects.codes import Code
from sekisho.effects.files import READ
from sekisho.effects.line import Setting
from sekisho.effects.parts import READ_ONLY
from sekisho.effects.proof import Proven
from sekisho.programs import sessions
from sekisho.programs.actions import Action, Unsure
from sekisho.programs.classify import unlisted_option_in
from sekisho.programs.credentials import is_secret
from sekisho.programs.name_hints import SHARED_SYSTEMS, word_among
from sekisho.programs.outputs import command_of
from sekisho.review.config import is_loopback
from sekisho.review.finding import Scope
from sekisho.review.lists import Routine
from sekisho.review.routine.web import check_download
from sekisho.syntax.words import all_known, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.review.progress import Review

_THERE = "/there"  # The folder in which the commands are taken to start. What is there cannot be looked at.
_HARMLESS_OBJECTIONS = (Code.PROGRAM, Code.UNLISTED, Code.GIT_MOVED, Code.GIT_ELSEWHERE)
# A server keeps its passwords in files whose names do not say so. So only these may be read there.
_PLAIN_FILE = (
    r"(?i)\.(?:log|md|pid|lock)$|/log/|-release$|[/._-]version(?:\.txt|\.json)?$"
    r"|^/proc/(?:\w+info|\w*stats?|loadavg|uptime|mounts|swaps|partitions)$"
)
_MAX_DEPTH = 3


def check_remote(part: Part, review: Review) -> None:
    """Raise `Unsure` unless the commands there only look. A machine must also be one that the user has agreed to."""
    command = command_of(part)
    host = "".join(part.hosts[:1]).rpartition("@")[2]
    scope = Scope(f"commands that only read on {host}", "host", *part.hosts, *sessions.account_of(command))
    is_new = bool(host) and not review.trusts(host)
    if not _only_looks_inside(part, review, depth=0):
        if is_new:
            review.offer(scope)
        raise Unsure(f"it may change something on {host}" if host else "it runs a command in a container")
    if is_new:
        review.doubt(f"it reads on {host}, which is another machine", scope)
    review.done.append((part, Action.READ_ELSEWHERE if host else Action.INSPECT))
    review.note(Routine.READS_ELSEWHERE)


def _only_looks_inside(part: Part, review: Review, depth: int) -> bool:
    session = sessions.plain_session(command_of(part))
    is_fed = part.feed or any(file.access is READ for file in part.files)
    if session is None or is_fed or part.assignments or depth > _MAX_DEPTH:
        return False
    place, text = session
    if word_among(place, SHARED_SYSTEMS) or any(name.lstrip("*") in place for name in review.config.guarded):
        return False
    # The engine keeps no files for a remote command. Read as a local one, it shows what it opens and writes.
    analysis = analyse_bash(text, Setting(_THERE, _THERE, review.world, review.rulebook.catalogue))
    if not isinstance(analysis, Proven):
        return False
    return all(_only_looks(inner, review, depth) for inner in analysis.parts if not inner.remote)


def _only_looks(part: Part, review: Review, depth: int) -> bool:
    command = part.command
    if part.changed() or all_known(part.argv) is None or not _reads_no_secret(part):
        return False
    if part.kind is READ_ONLY or command is None:
        return part.kind is READ_ONLY
    if command.spec.entry.runs_remotely:
        return not part.hosts and _only_looks_inside(part, review, depth + 1)
    action, hazard = review.classified(part)
    if "/" in part.sketch[0] or any(objection.code not in _HARMLESS_OBJECTIONS for objection in part.objections):
        return False
    if hazard or unlisted_option_in(command, action) or not all(map(is_loopback, part.hosts)):
        return False
    if action not in (Action.INSPECT, Action.DOWNLOAD) or command.spec.entry.takes_queries:
        return False
    return _passes_checks(part, command, action, review)


def _passes_checks(part: Part, command: Command, action: Action, review: Review) -> bool:
    """Those that the same command would meet on this machine."""
    try:
        if action is Action.DOWNLOAD:
            check_download(part, review)
        if not sessions.reads_repository(command):  # Its check is about this machine's repositories.
            for check in filter(None, (command.root.entry.check, command.spec.entry.check)):
                check(part, review)
    except Unsure:
        return False
    return True


def _reads_no_secret(part: Part) -> bool:
    """Neither a folder nor a pattern shows which files it stands for there."""
    read = [file for file in part.files if file.access is READ]
    if read and not all(pattern.endswith(".log") for pattern in part.globs):
        return False
    if any(file.tree or file.doubt is Code.UNKNOWN_FILE or is_secret(file.path) for file in read):
        return False
    if part.command and sessions.reads_repository(part.command):
        return sessions.shows_only_history(part.command)
    operands = sketches_of(part.command.operands) if part.command and read else []
    return all(re.search(_PLAIN_FILE, file.path) for file in read) and not any(map(is_secret, operands))
