"""The message for a framework that is not installed, or not in a version that fits."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        if isinstance(error, ModuleNotFoundError) and "._" not in (error.name or ""):
            message = f"this needs Sekisho's {extra} extra; in its clone, run pip install '.[{extra}]' ({error})"
        else:
            message = f"Sekisho cannot guard this version of {extra}; install the one that uv.lock names ({error})"
        raise ImportError(message, name=error.name) from error
