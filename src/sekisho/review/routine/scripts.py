"""The commands in a shell script of the project's own, or in its code. Any program is fine there.

What counts is whether a command points beyond the project: at a deploy, another system, a secret or a place outside.
"""

from __future__ import annotations

from sekisho.effects.files import CHANGES, READ
from sekisho.effects.parts import OTHER
from sekisho.engine.safety import protected_name
from sekisho.programs.actions import Action, Unsure
from sekisho.programs.name_hints import SHARED_SYSTEMS, alarming_word, word_among
from sekisho.review.areas import DEPENDENCY, OUTSIDE
from sekisho.review.config import is_loopback
from sekisho.review.variables import BUILD_MODE, assignments_of
from sekisho.syntax.sketch import is_bounded
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.review.surroundings import Surroundings

_REACHING_OUT = {
    Action.SEND: "sends data to another machine",
    Action.PUSH: "pushes",
    Action.POST: "posts to the forge",
    Action.MIGRATE: "changes a database",
    Action.CHANGE_ELSEWHERE: "changes or enters another system",
    Action.ADD_PACKAGE: "installs or removes packages by name",
}


def check_stays_in_project(part: Part, around: Surroundings) -> None:
    action = around.action_of(part)
    is_local = bool(part.hosts) and all(is_loopback(host) or around.trusts(host) for host in part.hosts)
    if action in _REACHING_OUT and not is_local:
        raise Unsure(f"it {_REACHING_OUT[action]}")
    if part.hosts and not is_local and action is not Action.DOWNLOAD:
        raise Unsure(f"it reaches {part.hosts[0]}")
    for assignment in assignments_of(part):
        name, _, value = assignment.partition("=")
        if name != BUILD_MODE and " " not in value and word_among(value, SHARED_SYSTEMS):
            raise Unsure(f"it sets {name} to what may be production")
    _check_names(part, action)
    for file in (file for file in part.files if not file.doubt):
        if file.access is READ and around.areas.holds_secret(file):
            raise Unsure(f"it reads {file.text}, which may hold secrets")
        is_outside = around.areas.of(file) in (OUTSIDE, DEPENDENCY)
        if file.access in CHANGES and (is_outside or protected_name(file, around.world)):
            raise Unsure(f"it changes {file.text}, which is protected or outside the project")


def _check_names(part: Part, action: Action) -> None:
    """The name of a script or a task that it runs, or the verb of a program that nothing else is known of."""
    command = part.command
    if command is None or action not in (Action.OTHER, Action.RUN, Action.RUN_TASK) or part.kind is not OTHER:
        return
    names = [part.sketch[0], *command.subcommands] if not command.is_known or action is Action.OTHER else []
    names += [word for word in sketches_of(command.operands[:1]) if " " not in word]
    for name in filter(is_bounded, names):
        if word := alarming_word(name.rpartition("/")[2]):
            raise Unsure(f"`{word}` suggests more than routine work")
