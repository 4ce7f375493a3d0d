"""Arguments that are not known until the line runs, but that cannot matter.

Each function here puts the command into known words that do as much. Those are then judged in its place.
"""

from __future__ import annotations

import re

from sekisho.analysis.builtins import STATEFUL
from sekisho.effects.codes import Code
from sekisho.effects.parts import READ_ONLY, only_read
from sekisho.programs import forge_login
from sekisho.programs.actions import OWN_CODE, Action
from sekisho.programs.catalogue import BUILT_IN
from sekisho.programs.lookups import A_NUMBER, A_REVISION, ignores_input, stand_ins_for
from sekisho.syntax.sketch import ENV, fill, is_bounded
from sekisho.syntax.words import all_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part
    from sekisho.review.progress import Review

_LOOKING = (Action.INSPECT, Action.READ_ELSEWHERE)
_CHECKING = (Action.TEST, Action.LINT, Action.FORMAT)
_VARIABLE = r"\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})"
# The `$` in `'^end$'` starts no expansion.
_QUOTED_ANCHOR = r"'[^'$]*\$'"
# These only say which conversation it is.
_SESSION = r"\$\{?CLAUDE_(?:CODE_)?SESSION_ID\b\}?"


def in_known_words(part: Part, review: Review) -> list[str] | None:
    """None if something about the command's unknown words may matter."""
    # In a loop over `read`, every command is given the loop's input.
    takes_input = part.feed and not (part.feed.shared and ignores_input(part))
    if takes_input or part.parent or part.has_objection(Code.TAINTED):
        return None
    if not is_bounded(part.sketch[0]):
        return _with_program_named(part)
    return forge_login.without_login(part, review) or _with_stand_ins(part, review)


def _with_program_named(part: Part) -> list[str] | None:
    """`$(which NAME) ARGUMENTS` as `NAME ARGUMENTS`.

    If there is no such program, the first argument is run in its place. So that may not be one that we know.
    """
    arguments = all_known(part.argv[1:])
    is_only_output = not (fill(part.sketch[0], "") or ENV in part.sketch[0] or part.uses_variables)
    name = _program_looked_up(part.sources) if is_only_output else None
    if name is None or arguments is None or part.assignments:
        return None
    is_plain = all(re.fullmatch(r"\w[\w.-]*", word) for word in [name, *arguments[:1]])
    return [name, *arguments] if is_plain and not BUILT_IN.program("".join(arguments[:1])) else None


def _program_looked_up(sources: Sequence[Part]) -> str | None:
    """The name in `which NAME`, or in `which NAME || echo NAME`."""
    finders = [source for source in sources if source.command and source.command.spec.entry.finds_program]
    if not finders or not only_read(sources):
        return None
    name = finders[0].sketch[-1]
    finds_one = all([word for word in finder.sketch[1:] if not word.startswith("-")] == [name] for finder in finders)
    others_repeat_it = all(source in finders or source.sketch == ["echo", name] for source in sources)
    return name if finds_one and others_repeat_it else None


def _with_stand_ins(part: Part, review: Review) -> list[str] | None:
    """`git log $(git describe)` as `git log HEAD`. The command must only look, or run the project's code."""
    started = [other for other in review.proven if other.span == part.span][-1]  # That is `part`, unless it wraps one.
    action = review.action_of(started)
    if started.command and started.command.is_known and action not in _LOOKING and action not in OWN_CODE:
        return None
    if part.sketch[0] in STATEFUL or part.hosts or (values := _values_of_gaps(part, review)) is None:
        return None
    are_names = values not in ([A_NUMBER], [A_REVISION])
    if are_names and not _takes_any_file(started, action, review):
        return None
    words = []
    for word in part.sketch:
        words += [word] if is_bounded(word) else [fill(word, value) for value in values]
    return words


def _takes_any_file(part: Part, action: Action, review: Review) -> bool:
    """The names were listed before the line ran, so they hold only if nothing on it makes or moves a file."""
    is_reader = action is Action.INSPECT and part.command is not None and part.command.spec.entry.kind is READ_ONLY
    is_given_as_file = all(is_bounded(word) or word in [file.text for file in part.files] for word in part.sketch)
    others = (other for other in review.proven if other.span != part.span)
    line_changes_files = any(not file.is_redirect for other in others for file in other.changed())
    return ((is_reader and is_given_as_file) or action in _CHECKING) and not line_changes_files


def _values_of_gaps(part: Part, review: Review) -> list[str] | None:
    """What stands in for every gap, if they are all of one kind."""
    if ENV in "".join(part.sketch):
        return None if "$" in re.sub(_SESSION, "", part.source) or "`" in part.source else [A_NUMBER]
    found = [stand_ins_for(last, part.cwd) for last in _lookups_behind(part, review) or ()]
    if found and all(values in ([A_NUMBER], [A_REVISION]) for values in found):
        return [A_REVISION] if [A_REVISION] in found else [A_NUMBER]
    return found[0] if len(found) == 1 else None


def _lookups_behind(part: Part, review: Review) -> list[Part] | None:
    """The last command of each pipeline whose output fills a gap in the part's words. None if anything else may."""
    own_text = _without_sources(part)
    names = {plain or braced for plain, braced in re.findall(_VARIABLE, own_text)}
    if re.search(r"\$(?!\()|\$\(\(", re.sub(f"{_VARIABLE}|{_QUOTED_ANCHOR}", "", own_text)):
        return None  # An expansion such as `${name%.py}` may make anything of the value.
    found = _ends_of(part.sources)
    for other in review.proven:
        if any(_sets(other, name) for name in names):
            sources = _sources_of_value(other, review)
            if sources is None:
                return None
            found += sources
    return found


def _without_sources(part: Part) -> str:
    """The part's text, with the commands in its substitutions left out."""
    text = part.source
    for source in part.sources:
        text = text.replace(source.source, "")
    return text


def _ends_of(parts: Sequence[Part]) -> list[Part]:
    """Those whose output does not go into another of them."""
    taken = {source for part in parts for source in part.inputs()}
    return [part for part in parts if part not in taken and part.parent is None]


def _sets(part: Part, name: str) -> bool:
    if not part.argv:
        return part.source == name or any(re.match(rf"{name}\b", text) for text in part.assignments)
    return part.sketch[0] in STATEFUL and any(re.match(rf"{name}\b", word) for word in part.sketch[1:])


def _sources_of_value(setter: Part, review: Review) -> list[Part] | None:
    """For `NAME=$(...)`, `... | read NAME` and `for NAME in $(...)`. A known value needs no source."""
    if setter.argv:
        return _sources_of_read(setter)
    return _sources_of_assignment(setter) if setter.assignments else _sources_of_loop(setter, review)


def _sources_of_read(setter: Part) -> list[Part] | None:
    if not (setter.feed and setter.feed.parts and re.fullmatch(r"(?:IFS= )?read (?:-r )?\w+", setter.source)):
        return None
    return _ends_of(setter.feed.parts)


def _sources_of_assignment(setter: Part) -> list[Part] | None:
    if all(map(is_bounded, setter.assignments)):
        return []
    is_whole = len(setter.assignments) == 1 and not fill(setter.assignments[0].partition("=")[2], "")
    is_one_substitution = re.fullmatch(r'\w+="?\$\((?!\()[^$`]*\)"?', _without_sources(setter))
    return _ends_of(setter.sources) if is_whole and is_one_substitution and setter.sources else None


def _sources_of_loop(variable: Part, review: Review) -> list[Part] | None:
    (start, end), line = variable.span, str(review.call.input.get("command", ""))
    if line[start:end] != variable.source:
        return None  # The loop is in a script.
    items = re.match(r" in \$\([^()]*\)\s*[;\n]", line[end:])
    inside = [part for part in review.proven if items and end <= part.span[0] < end + items.end()]
    return _ends_of(inside) if inside else None
