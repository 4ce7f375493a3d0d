"""What the catalogue tells masking about a program."""

from __future__ import annotations

from sekisho.programs.catalogue import BUILT_IN, Spec, listing_for
from sekisho.programs.model import spellings_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.model import Program
    from sekisho.programs.secrets import Masking

# The user's own programs, by name and then by their secret options. Text is masked in many places that have no settings
# at hand, so these count for the whole process from the moment that any settings describe them. They only hide more.
_own: dict[str, dict[str, tuple[Spec, Masking]]] = {}


def also_mask(program: Program) -> None:
    """From now on, hide the secret options of one of the user's own programs."""
    for name in spellings_in(program.names):
        for masking in program.masking:
            _own.setdefault(name, {})[" ".join(masking.options)] = (Spec(name, program), masking)


def own_count() -> int:
    """It grows with each new description, which makes earlier results stale."""
    return sum(map(len, list(_own.values())))


def described(word: str) -> list[tuple[Spec, Masking]]:
    """What is known of the program that `word` names, if it names one."""
    if (listing := listing_for(word)) and not listing.has_masking:
        return []
    name, spec = BUILT_IN.identify(word)
    if spec is None:
        return list(_own.get(name, {}).values())
    return [(spec, masking) for masking in spec.root.entry.masking]
