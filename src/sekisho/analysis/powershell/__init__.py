"""What a PowerShell line does.

`statements.py` follows a line, with `evaluate.py` for expressions and `invoke.py` for commands. `prover.py` does so for
a listed set of syntax, and stops at anything else. `search.py` goes on, guesses, and looks into other shells.

What must hold: only the prover's parts go into a `Proven`. All that the search finds is merely suspected.
"""

from __future__ import annotations

from sekisho.analysis.attempt import prove_or_search
from sekisho.analysis.powershell.prover import prove
from sekisho.analysis.powershell.search import add_started_shell, search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Setting
    from sekisho.effects.proof import Analysis

__all__ = ["add_started_shell", "analyse_powershell"]


def analyse_powershell(text: str, setting: Setting) -> Analysis:
    return prove_or_search(text, setting, prove, search)
