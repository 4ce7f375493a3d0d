"""Python that only computes, prints, and opens files that it names."""

from __future__ import annotations

import ast
import re
import warnings
from typing import TYPE_CHECKING

from sekisho.disk.world import join
from sekisho.review.code import check_path
from sekisho.review.entry import Unsure

if TYPE_CHECKING:
    from sekisho.review.builtin import Review
    from sekisho.review.step import Step

# Modules that can be used freely, as far as `_BARRED` allows.
_PURE = frozenset(
    """__future__ abc array ast base64 binascii bisect calendar cmath collections colorsys copy csv dataclasses datetime
    decimal difflib enum fnmatch fractions functools hashlib heapq html itertools json keyword math numbers pprint
    random re statistics struct textwrap time tomllib typing unicodedata uuid zlib""".split()
)
# Modules of which only these names can be used.
_LIMITED = {
    "sys": """argv exit stdin stdout stderr version version_info platform maxsize executable prefix exc_info getsizeof
        setrecursionlimit float_info path""",
    "os": "path getcwd sep linesep name cpu_count",
    "os.path": "join exists isfile isdir basename dirname abspath splitext relpath normpath getsize",
    "io": "StringIO BytesIO",
    "traceback": "print_exc format_exc print_exception format_exception print_stack",
    "warnings": "warn catch_warnings simplefilter filterwarnings resetwarnings",
    "zoneinfo": "ZoneInfo available_timezones",
    "string": "ascii_letters ascii_lowercase ascii_uppercase digits punctuation whitespace printable Template",
    "operator": "itemgetter add sub mul eq lt gt",
    "pathlib": "Path",
    "platform": "python_version system machine platform",
    "logging": "getLogger basicConfig StreamHandler Formatter DEBUG INFO WARNING ERROR debug info warning error",
    "inspect": "signature getsource isclass isfunction",
    "urllib.parse": "urlparse urlsplit urlencode urljoin quote unquote parse_qs",
    "unittest": "TestCase main skip",
    "pytest": "raises approx mark fixture warns",
    "yaml": "safe_load safe_load_all safe_dump dump YAMLError",
    "numpy": """array asarray arange linspace zeros ones full eye empty nan inf pi e sum mean std var min max abs sqrt
        exp log sin cos tan dot isnan isinf isfinite isclose allclose all any where round radians degrees unique sort
        dtype concatenate stack median percentile cumsum diff float32 float64 int32 int64 uint8 ndarray array_equal
        errstate char""",
    "pandas": "Timestamp Timedelta",
}
# Ways from a harmless object to code, files, processes or the network, under whatever object they are found.
_BARRED = frozenset(
    """eval exec compile getattr setattr delattr globals locals vars breakpoint help input open memoryview os sys posix
    nt io builtins bltns subprocess shutil socket importlib inspect ctypes ctypeslib operator types modules codecs
    linecache tokenize pickle marshal attrgetter methodcaller get_type_hints ForwardRef evaluate_forward_ref
    singledispatch singledispatchmethod update_wrapper make_dataclass get_annotations annotationlib contextlib system
    popen spawn fork kill environ getenv urlopen connect request send sendall upload download execute call_command
    unlink rmdir rmtree rename chmod chown touch mkdir makedirs symlink_to hardlink_to link_to copy_into move move_into
    glob rglob iterdir walk home expanduser read_text read_bytes write_text write_bytes raw buffer detach tofile dump
    main test f_globals f_locals f_builtins f_back tb_frame gi_frame cr_frame ag_frame walk_stack walk_tb""".split()
)
_BARRED_NAMES = frozenset(
    "eval exec compile getattr setattr delattr globals locals vars breakpoint help open license".split()
)
_DUNDERS = frozenset(
    """__name__ __qualname__ __doc__ __file__ __version__ __module__ __class__ __init__ __repr__ __str__ __len__ __eq__
    __hash__ __iter__ __next__ __mro__ __main__ __all__ __slots__""".split()
)
_INSIDES = r"\{\w*\.[\w.]*__|__annotations__"
_CONVERSIONS = frozenset("to_bytes".split())
_KEYWORDS_ONLY = {
    "logging.basicConfig": {"level", "format", "stream"},
    "unittest.main": {"verbosity"},
    "inspect.signature": {"follow_wrapped"},  # not `eval_str`, which runs the annotations
}
_PATH_METHODS = {"read_text": False, "read_bytes": False, "write_text": True, "write_bytes": True, "exists": False}


def check(text: str, folder: str, step: Step, review: Review) -> None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text.encode())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Unsure("its Python cannot be parsed") from None
    _Reader(tree, folder, step, review).read()


class _Reader:
    def __init__(self, tree: ast.Module, folder: str, step: Step, review: Review) -> None:
        self.step = step
        self.review = review
        self.folders = {folder, review.start, join(review.start, "src")}  # where its imports may be looked for
        self.nodes = list(ast.walk(tree))  # a parent comes before its children
        self.imported: dict[str, str] = {}
        self.settled: set[ast.AST] = set()
        self.values: dict[str, list[ast.expr | None]] = {}  # all that each name is ever bound to
        assigned = {n.targets[0]: n.value for n in self.nodes if isinstance(n, ast.Assign) and len(n.targets) == 1}
        for node in self.nodes:
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                self.values.setdefault(node.id, []).append(assigned.get(node))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node)
            for field in ("arg", "name", "asname", "rest"):
                if isinstance(name := getattr(node, field, None), str) and not isinstance(node, ast.keyword):
                    self.values.setdefault(name, []).append(None)

    def read(self) -> None:
        for node in self.nodes:
            if node in self.settled:
                continue
            if isinstance(node, ast.Call):
                self._call(node)
            elif isinstance(node, ast.Attribute | ast.Name):
                self._reference(node)
            elif isinstance(node, ast.Constant) and isinstance(text := node.value, str) and re.search(_INSIDES, text):
                raise Unsure("its code reaches into Python's own objects")
            elif isinstance(node, ast.MatchClass):
                for name in node.kwd_attrs:
                    _check_attribute(name)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                full, bound = alias.name, alias.name if alias.asname else alias.name.partition(".")[0]
            elif node.level or alias.name == "*":
                raise Unsure("its code imports names that cannot be listed")
            else:
                full = bound = f"{node.module}.{alias.name}"
            self._check_module(full.partition(".")[0])
            if full not in _LIMITED:
                self._check_dotted(full)
            name = alias.asname or (alias.name.partition(".")[0])
            if self.imported.setdefault(name, bound) != bound:
                raise Unsure(f"its code gives the name {name} to two things")

    def _check_module(self, name: str) -> None:
        if name not in _PURE and name not in _LIMITED and name != "urllib":
            raise Unsure(f"its code imports {name}")
        for folder in self.folders:
            for path in (join(folder, name + ".py"), join(folder, name + "/__init__.py")):
                if self.review.world.kind(path) or self.review.writers(path):
                    raise Unsure(f"a file here would be imported in place of {name}")

    def _check_dotted(self, full: str) -> None:
        names = full.split(".")
        module = next((m for m in (".".join(names[:2]), names[0]) if m in _LIMITED), None)
        rest = names[module.count(".") + 1 :] if module else names[1:]
        if module:
            if not rest or (rest[0] not in _LIMITED[module].split() and rest[0] != "__version__"):
                raise Unsure(f"its code uses {full}")
            rest = rest[1:]
        elif names[0] not in _PURE:
            raise Unsure(f"its code uses {full}")
        for name in rest if full not in ("re.compile", "json.dump") else ():
            _check_attribute(name)

    def _dotted(self, node: ast.AST) -> str | None:
        """The imported thing that an expression names."""
        if isinstance(node, ast.Attribute):
            base = self._dotted(node.value)
            return base and f"{base}.{node.attr}"
        return self.imported.get(node.id) if isinstance(node, ast.Name) else None

    def _settle(self, node: ast.AST) -> None:
        while isinstance(node, ast.Attribute):
            self.settled.add(node)
            node = node.value
        self.settled.add(node)

    def _reference(self, node: ast.Attribute | ast.Name) -> None:
        if full := self._dotted(node):
            if full in _PURE or full.startswith(("pathlib.", *_KEYWORDS_ONLY)) or full == "sys.path":
                raise Unsure(f"its code hands {full} on")
            self._check_dotted(full)
            if full.startswith("sys.path."):
                raise Unsure("its code changes where modules come from")
            self._settle(node)
        elif isinstance(node, ast.Attribute):
            _check_attribute(node.attr)
        elif node.id in _BARRED_NAMES or (node.id[:2] == "__" and node.id not in _DUNDERS):
            raise Unsure(f"its code uses {node.id}")

    def _call(self, node: ast.Call) -> None:
        function, full = node.func, self._dotted(node.func)
        keywords = {keyword.arg: keyword.value for keyword in node.keywords}
        if isinstance(function, ast.Name) and function.id == "open" and not full:
            mode = node.args[1] if len(node.args) > 1 else keywords.get("mode", ast.Constant("r"))
            if not node.args or len(node.args) > 2 or keywords.keys() - {"mode", "encoding", "errors", "newline"}:
                raise Unsure("its code opens a file in a way that cannot be followed")
            self._open(node.args[0], any(set(text) - set("rbt") for text in self._texts(mode)))
        elif isinstance(function, ast.Attribute) and function.attr in _PATH_METHODS and self._is_path(function.value):
            assert isinstance(function.value, ast.Call)
            self._open(function.value.args[0], _PATH_METHODS[function.attr])
            self._settle(function.value.func)
            self.settled.update((function, function.value))
            return
        elif full in ("sys.path.insert", "sys.path.append") and node.args:
            for text in self._texts(node.args[-1]):
                if self.review.world.real(text, self.step.part.cwd or "/").removesuffix("/src") != self.review.start:
                    raise Unsure("its code changes where modules come from")
        elif (full in _KEYWORDS_ONLY and not node.args and keywords.keys() <= _KEYWORDS_ONLY[full]) or (
            full == "inspect.signature" and not keywords
        ):
            pass
        elif isinstance(function, ast.Name) and function.id == "getattr" and len(node.args) > 1 and not full:
            for text in self._texts(node.args[1]):
                _check_attribute(text)
        else:
            return
        self._settle(function)

    def _is_path(self, node: ast.expr) -> bool:
        is_call = isinstance(node, ast.Call) and len(node.args) == 1
        return is_call and isinstance(node, ast.Call) and self._dotted(node.func) == "pathlib.Path"

    def _open(self, node: ast.expr, writes: bool) -> None:
        for text in self._texts(node):
            check_path(text, writes, self.step, self.review)

    def _texts(self, node: ast.expr) -> list[str]:
        """Every string that an expression may be."""
        values = self.values.get(node.id, [None]) if isinstance(node, ast.Name) else [node]
        texts = [value.value for value in values if isinstance(value, ast.Constant) and isinstance(value.value, str)]
        if len(texts) < len(values):
            raise Unsure("its code works out a name only when it runs")
        return texts


def _check_attribute(name: str) -> None:
    is_private = name[:1] == "_" and name not in _DUNDERS
    is_export = name.startswith(("to_", "read_")) and name not in _CONVERSIONS
    if is_private or is_export or name in _BARRED:
        raise Unsure(f"its code uses {name}")
