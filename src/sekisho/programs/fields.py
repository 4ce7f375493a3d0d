"""A class whose fields are each written once, with their defaults, as in a dataclass.

The type checker takes it for a dataclass. It is not one, since importing that module would slow every call of the hook.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dataclasses import dataclass as with_fields
else:

    def with_fields(cls):
        """Give the class a constructor that takes `names`, and by keyword any field that has a default."""
        defaults = {name: getattr(cls, name) for name in cls.__annotations__ if hasattr(cls, name)}

        def initialize(self, names, **fields):
            if unknown := fields.keys() - defaults.keys():
                raise TypeError(f"{names} has no field {min(unknown)}")
            self.__dict__ = {"names": names, **defaults, **fields}
            self.__post_init__()

        cls.__init__ = initialize
        return cls


__all__ = ["with_fields"]
