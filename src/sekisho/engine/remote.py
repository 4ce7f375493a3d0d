"""On a disk that cannot be seen, any name may be a link. A file asks wherever its real place could matter."""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, PROBE
from sekisho.engine.decision import ASK, Reason
from sekisho.engine.modes import Mode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.files import File
    from sekisho.effects.parts import Part
    from sekisho.policy.rulebook import Rulebook


def against_links(parts: Sequence[Part], tool: str, rulebook: Rulebook, mode: Mode) -> list[Reason]:
    deny, ask, allow = rulebook.for_tool(tool, mode == Mode.AUTO)
    guards_reads = bool(deny.reads or ask.reads or rulebook.blocks_reads)
    guards_writes = bool(guards_reads or deny.writes or ask.writes or rulebook.blocks_writes)

    def place_matters(file: File) -> bool:
        if file.path in rulebook.directories or file.path == "/dev/null":
            return False
        if file.access in CHANGES:  # Outside bypass mode a protected path asks, whatever the rules.
            return guards_writes or mode != Mode.BYPASS
        is_allowed_anywhere = file.access is PROBE or mode == Mode.BYPASS or allow.bare is not None
        return guards_reads or not is_allowed_anywhere

    unsure = ((part, next(filter(place_matters, part.files), None)) for part in parts if not part.remote)
    return [
        Reason(ASK, Code.MAY_BE_LINK, part, file.text, file=file, is_restriction=True) for part, file in unsure if file
    ]
