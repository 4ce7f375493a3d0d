"""A substitution that prints a list of names, as the operands of a reader or as the items of a loop.

The names that are printed may be fewer than ours and come in another order. That changes nothing for commands that only
read, so each function here tries the names out, and gives up if anything else comes of it.
"""

from __future__ import annotations

from sekisho.effects.parts import only_read
from sekisho.programs.name_lists import all_names, are_only_read, attempt, names_printed_by
from sekisho.syntax.bash import nodes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from sekisho.effects.line import Line
    from sekisho.effects.names import NameList
    from sekisho.effects.parts import Part

_BREAKING = " \t\n*?[\\"  # The shell splits the output at blanks, and then expands wildcards in it.
_SAMPLES = ["./(first)", "./(second)", "./(third)"]  # A trial with these spares other commands the look at the disk.
_MAX_ITEMS = 200  # The body of a loop is followed for each item.


def only_list(
    words: Sequence[str | nodes.Word], printers: Mapping[nodes.Expansion, Part]
) -> tuple[nodes.Expansion, NameList] | None:
    """The one word that is nothing but an unquoted substitution which prints names."""
    alone = [word.pieces[0] for word in words if not isinstance(word, str) and len(word.pieces) == 1]
    found = [piece for piece in alone if isinstance(piece, nodes.Substitution) and piece in printers]
    if len(found) != 1 or found[0].quoted:
        return None
    names = names_printed_by(printers[found[0]])
    return (found[0], names) if names and not names.ends_with_nul else None


def follow_as_operands(line: Line, names: NameList, follow: Callable[[Sequence[str]], object]) -> bool:
    """`follow` judges the command with some names in place of the substitution. False if nothing was added."""
    if not attempt(line, lambda: follow(_SAMPLES), lambda parts: are_only_read(_SAMPLES, parts), keeps=False):
        return False
    found, first = all_names(line, names, _BREAKING), len(line.parts)
    if found is None or not attempt(line, lambda: follow(found), lambda parts: are_only_read(found, parts)):
        return False
    names.mark_guesses(line.parts[first:], set(found))
    if found and not names.is_exact:
        first = len(line.parts)
        follow([])  # With no names, `grep -r` searches the current directory.
        for part in line.parts[first:]:
            part.is_guess = True
    return True


def follow_as_items(line: Line, names: NameList, follow: Callable[[Sequence[str]], object]) -> bool:
    """`follow` judges the loop over some names. False if nothing was added."""
    if not attempt(line, lambda: follow(_SAMPLES[:1]), only_read, keeps=False):
        return False
    found, first = all_names(line, names, _BREAKING), len(line.parts)
    if found is None or len(found) > _MAX_ITEMS or not attempt(line, lambda: follow(found or _SAMPLES[:1]), only_read):
        return False
    names.mark_guesses(line.parts[first:], set(found))
    return True
