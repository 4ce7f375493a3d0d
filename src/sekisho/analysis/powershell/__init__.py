"""What a PowerShell line does.

`statements.py` follows a line, with `evaluate.py` for expressions and `invoke.py` for commands. `prover.py` does so for
a listed set of syntax, and stops at anything else. `search.py` goes on, guesses, and looks into other shells.

What must hold: only the prover's parts go into a `Proven`. All that the search finds is merely suspected.
"""

from __future__ import annotations

from sekisho.analysis.powershell.prover import prove
from sekisho.analysis.powershell.search import add_started_shell, search
from sekisho.analysis.prover.state import CannotProve
from sekisho.effects.parts import ALWAYS_ASKS, NEEDS_BARE_RULE, Part
from sekisho.effects.proof import Proven, Unproven

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Setting
    from sekisho.effects.proof import Analysis

__all__ = ["add_started_shell", "analyse_powershell"]


def analyse_powershell(text: str, setting: Setting) -> Analysis:
    try:
        parts, needs_search = prove(text, setting)
    except CannotProve as error:
        return _unproven(text, error, setting)
    return Proven(parts, search(text, setting) if needs_search else ())


def _unproven(text: str, error: CannotProve, setting: Setting) -> Unproven:
    suspected = search(text, setting)
    if unreadable := [part for part in suspected if part.weight is ALWAYS_ASKS]:
        return Unproven(unreadable[:1], [part for part in suspected if part is not unreadable[0]])
    start, end = error.span or (0, len(text))
    obstacle = Part([], (start, end), setting.cwd)
    obstacle.source = text[start:end]
    obstacle.object(error.code, error.subject, NEEDS_BARE_RULE)
    return Unproven([obstacle], suspected)
