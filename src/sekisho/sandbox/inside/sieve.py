"""A quick test that no guarded path escapes, so that only the few names it catches need the policy's answer."""

from __future__ import annotations


class Sieve:
    """Catches the `names`, names that hold one of the `pieces`, and everything under a folder named in `holders`.

    All are in lower case and ASCII. Any other name is caught too, which spares us the rules of case folding.
    """

    def __init__(self, names: set[str], pieces: set[str], holders: set[str]) -> None:
        self.names = names
        self.pieces = pieces
        self.holders = holders

    def _catches_all_in(self, folder: str) -> bool:
        if not self.holders:
            return False
        return not folder.isascii() or not self.holders.isdisjoint(folder.lower().split("/"))

    def caught(self, folder: str, names: list[str]) -> list[str]:
        """Those of the `names` in `folder` that may be guarded."""
        if not names or self._catches_all_in(folder):
            return names
        # Most folders have no such name, and that is quicker to see in one string than name by name.
        text = "/".join(names).lower()
        pieces = [piece for piece in self.pieces if piece in text]
        lowered = text.split("/")
        if not pieces and text.isascii() and self.names.isdisjoint(lowered):
            return []
        return [
            name
            for name, lower in zip(names, lowered, strict=True)
            if lower in self.names or not name.isascii() or any(piece in lower for piece in pieces)
        ]
