"""What the catalogue tells masking about a program."""

from __future__ import annotations

from sekisho.programs.catalogue import BUILT_IN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.catalogue import Spec
    from sekisho.programs.secrets import Masking

# The user's own programs, by name and then by their secret options. Text is masked in many places that have no settings
# at hand, so these count for the whole process from the moment that any settings describe them. They only hide more.
OWN: dict[str, dict[str, tuple[Spec, Masking]]] = {}


def described(word: str) -> list[tuple[Spec, Masking]]:
    """What is known of the program that `word` names, if it names one."""
    name, spec = BUILT_IN.identify(word)
    if spec is None:
        return list(OWN.get(name, {}).values())
    return [(spec, masking) for masking in spec.root.entry.masking]
