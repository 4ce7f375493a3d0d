"""Files that are derived from our own source and kept beside its bytecode, so that a new process has less to do.

A hook is a new process for every call, and imports some 150 small modules. Python looks for each one and opens its
bytecode, which is a sixth of the hook's time. A `Pack` serves them all from one open file.

What must hold: a file here is as far out of the agent's reach as the bytecode is, and it is used only while its source
is unchanged. One that is missing, damaged or cannot be written costs time and nothing else.
"""

from __future__ import annotations

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # `importlib` has these two as well, but is slow to import.
from _frozen_importlib_external import SourceFileLoader
from mmap import ACCESS_READ, mmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import CodeType, ModuleType
    from typing import TypeVar

    T = TypeVar("T")
    Stamp = tuple[int, int]

_PACKAGE = os.path.dirname(__file__)
_DAMAGED = (OSError, EOFError, ValueError, TypeError)
_LENGTH_BYTES = 4


def remembered(name: str, sources: list[str], derive: Callable[[], T]) -> T:
    """What `derive` makes of the files `sources`. It must be plain data."""
    stamps = {path: _stamp(path) for path in sources}
    try:
        with open(_path_of(name), "rb", buffering=0) as file:
            known_stamps, known = marshal.loads(file.read())
        if known_stamps == stamps:
            return known  # type: ignore[no-any-return]
    except _DAMAGED:
        pass
    value = derive()
    _store(name, marshal.dumps((stamps, value)))  # type: ignore[arg-type]
    return value


class Pack:
    """Inside `with Pack():` our modules come from the pack, and afterwards it takes in those that it lacked.

    Its file holds the length of an index, the index, and then each module's code.
    """

    def __init__(self) -> None:
        self._missed: list[str] = []  # The modules that were left to Python's own importer.
        self._index: dict[str, tuple[str, Stamp, int, int]] = {}  # A module's file and stamp, and where its code lies.
        try:
            with open(_path_of("modules"), "rb", buffering=0) as file:
                self._content = mmap(file.fileno(), 0, access=ACCESS_READ)
            self._start = _LENGTH_BYTES + int.from_bytes(self._content[:_LENGTH_BYTES])
            self._index = dict(marshal.loads(self._content[_LENGTH_BYTES : self._start]))
        except _DAMAGED:
            pass

    def __enter__(self) -> None:
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)
        if paths := [sys.modules[name].__file__ or "" for name in self._missed if name in sys.modules]:
            self.add(paths)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith("sekisho."):
            return None
        code = self._code_of(name)
        if code is None:
            self._missed.append(name)
            return None
        source = _PACKAGE + self._index[name][0]
        spec = ModuleSpec(name, self, origin=source, loader_state=code)  # type: ignore[arg-type]
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """None asks for an ordinary module."""

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__dict__["__file__"] = module.__spec__.origin
        exec(module.__spec__.loader_state, module.__dict__)

    def add(self, paths: Iterable[str]) -> None:
        """Write the pack anew, with the modules in these source files and those that it holds now."""
        if not _can_store():
            return
        index: dict[str, tuple[str, Stamp, int, int]] = {}
        codes = bytearray()
        held = (_PACKAGE + entry[0] for entry in self._index.values())
        for path in filter(os.path.isfile, {*paths, *held}):
            inner, stamp = path.removeprefix(_PACKAGE), _stamp(path)
            name = "sekisho" + inner.removesuffix(".py").replace(os.sep, ".").removesuffix(".__init__")
            code = marshal.dumps(SourceFileLoader(name, path).get_code(name))
            index[name] = (inner, stamp, len(codes), len(code))
            codes += code
        head = marshal.dumps(index)
        if self._index:
            self._content.close()  # Windows replaces no file that is in use.
        _store("modules", len(head).to_bytes(_LENGTH_BYTES) + head + codes)

    def _code_of(self, name: str) -> CodeType | None:
        try:
            inner, stamp, offset, length = self._index[name]
            if _stamp(_PACKAGE + inner) != stamp:
                return None
            code: CodeType = marshal.loads(self._content[self._start + offset : self._start + offset + length])
        except (KeyError, *_DAMAGED):
            return None
        return code


def _stamp(path: str) -> Stamp:
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size


def _folder() -> str:
    """Where Python keeps this module's bytecode."""
    return os.path.dirname(__spec__.cached or __file__)


def _path_of(name: str) -> str:
    return f"{_folder()}/{name}.{sys.implementation.cache_tag}.cache"


def _can_store() -> bool:
    return not (sys.dont_write_bytecode or sys.flags.optimize) and os.access(_folder(), os.W_OK)


def _store(name: str, content: bytes) -> None:
    if not _can_store():
        return
    draft = f"{_path_of(name)}.{os.urandom(4).hex()}"
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o644)) as file:
            file.write(content)
        os.replace(draft, _path_of(name))
    except OSError:
        if os.path.exists(draft):
            os.unlink(draft)
