"""What the analysis may know of the policy: only whether a long walk could change the verdict."""

from __future__ import annotations

from sekisho.engine.modes import Mode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.engine.decision import Context
    from sekisho.policy.paths import PathRules
    from sekisho.policy.rulebook import Rulebook

_STOP_AN_OUTSIDE_READ = (Mode.DEFAULT, Mode.ACCEPT_EDITS, Mode.DONT_ASK)


class Outlook:
    __slots__ = ("rulebook", "tool", "context", "mode")

    def __init__(self, rulebook: Rulebook, tool: str, context: Context, mode: Mode) -> None:
        self.rulebook = rulebook
        self.tool = tool
        self.context = context
        self.mode = mode

    def needs_names(self, trail: Sequence[str]) -> bool:
        """Whether it matters which files are read in the folder with this trail.

        It does not if searching the folder asks anyway, or if all in it is allowed and no rule could say otherwise.
        """
        allow = self.rulebook.for_tool(self.tool, self.mode == Mode.AUTO)[2]
        if self.rulebook.holds(trail) or (allow.reads and allow.reads.granting(trail, is_folder=True)):
            return True
        is_free = allow.bare or self.context.sandboxed or self.context.covering
        if self.mode in _STOP_AN_OUTSIDE_READ and not is_free:
            return False
        return bool(self._restrictions()) or not (is_free or self.mode == Mode.BYPASS)

    def guards(self, trail: Sequence[str]) -> bool:
        """Whether a deny or ask rule could match something in the folder."""
        return any(paths.reaches(path) for paths in self._restrictions() for path in trail)

    def _restrictions(self) -> list[PathRules]:
        deny, ask, _ = self.rulebook.for_tool(self.tool, self.mode == Mode.AUTO)
        return [paths for paths in (deny.reads, deny.writes, ask.reads, ask.writes) if paths]
