"""What Python code can reach, from its syntax tree. Any module may be imported but those that reach further."""

from __future__ import annotations

import ast
import re
import shlex
import sys
import warnings
from itertools import product

from sekisho.programs.actions import Unsure
from sekisho.programs.name_hints import DESTROYING, SHIPPING, word_among
from sekisho.review.code.paths import check_path, check_paths_outside, check_possible_paths
from sekisho.review.code.signs import ACTING_CALL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.review.progress import Review

MAX_VALUES = 40


def _table(**names: str) -> dict[str, str]:
    return {name: reach.replace("_", " ") for reach, listed in names.items() for name in listed.split()}


# A dotted name counts with all that lies under it.
_REACHING = _table(
    starts_processes="""subprocess pty multiprocessing pexpect sh plumbum git docker webbrowser antigravity os.system
        os.popen os.kill os.killpg os.fork os.startfile asyncio.subprocess asyncio.create_subprocess_exec
        asyncio.create_subprocess_shell pip setuptools""",
    uses_the_network="""socket socketserver ssl http.client http.server urllib.request urllib3 requests httpx aiohttp
        ftplib smtplib imaplib poplib xmlrpc paramiko fabric websocket websockets grpc boto3 botocore google azure
        kubernetes stripe twilio slack_sdk github gitlab openai anthropic huggingface_hub playwright selenium kafka pika
        celery asyncio.open_connection asyncio.start_server""",
    uses_a_database="""sqlite3 dbm shelve duckdb psycopg psycopg2 asyncpg pymysql MySQLdb mysql pyodbc sqlalchemy
        sqlmodel peewee pymongo motor redis elasticsearch cassandra alembic django.db
        django.setup django.core.management""",
    removes_or_moves_files="""os.remove os.unlink os.rmdir os.removedirs os.rename os.renames os.replace os.truncate
        os.chmod os.chown os.link os.symlink os.chdir shutil.rmtree shutil.move shutil.chown send2trash""",
    reads_secrets="os.environ os.environb os.getenv os.path.expandvars keyring dotenv netrc getpass",
    runs_other_code="""ctypes cffi pickle marshal dill runpy code codeop timeit builtins importlib.import_module
        importlib.reload importlib.machinery sys.modules operator.attrgetter operator.methodcaller typing.get_type_hints
        yaml.unsafe_load yaml.load unittest.main pytest.main""",
)
# These reach as far whatever object they are found on.
_REACHING_ATTRIBUTES = _table(
    starts_processes="popen Popen subprocess",
    uses_the_network="urlopen sendall",
    uses_a_database="execute executemany executescript drop_all create_all commit objects to_sql read_sql call_command",
    removes_or_moves_files="unlink rmdir rmtree rename chmod symlink_to hardlink_to",
    reads_secrets="environ getenv",
    runs_other_code="""os _os sys builtins codecs exec_module read_pickle __builtins__ __globals__ __subclasses__
        __self__ __import__ __loader__ f_globals f_builtins""",
)
_EVALUATING = ("eval", "exec", "compile", "__import__", "__builtins__", "globals", "breakpoint")
_STARTING = (
    "os.system",
    "os.popen",
    *(f"subprocess.{name}" for name in "run call check_call check_output Popen".split()),
)
_HARMLESS = ("subprocess.PIPE", "subprocess.STDOUT", "subprocess.DEVNULL", "subprocess.CalledProcessError")
_READING = r"open|read_\w+|load|loadtxt|imread|glob|rglob|iglob|iterdir|listdir|scandir|walk|input"
_WRITING = (
    r"write_(?:text|bytes)|mkdir|makedirs|touch|save\w*|to_(?!dict|list|string|bytes)\w+|dump|copy\w*|extractall|FileIO"
    r"|basicConfig"
)
_LEAVES_BY_ITSELF = ("home", "expanduser", "parent", "parents", "pardir", "dirname", "argv", "stdin")


def check(text: str, part: Part, review: Review) -> None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text.encode())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Unsure("its Python cannot be parsed") from None
    _Reader(tree, part, review).read()


def _reach_of(dotted: str) -> str | None:
    names = dotted.split(".")
    if re.match(r"os\.(?:exec|spawn|posix_spawn)", dotted):
        return "starts processes"
    if names[0] in sys.stdlib_module_names and any(re.fullmatch(r"_[a-z]\w*|main", name) for name in names[1:]):
        return "runs other code"
    found = (_REACHING.get(".".join(names[:count])) for count in range(1, len(names) + 1))
    return None if dotted in _HARMLESS else next(filter(None, found), None)


class _Reader:
    def __init__(self, tree: ast.Module, part: Part, review: Review) -> None:
        self.part = part
        self.review = review
        self.nodes = list(ast.walk(tree))  # A parent comes before its children.
        self.imported: dict[str, str] = {}
        self.bound: dict[str, list[ast.expr | None]] = {}  # All that each name is ever given. None is unknown.
        self.judged: set[ast.AST] = set()
        self.unnamed: set[bool] = set()  # Whether each file whose name cannot be worked out is written.
        self.opened: list[str] = []
        self._note_names()

    def _note_names(self) -> None:
        given: dict[ast.AST, list[ast.expr | None]] = {}
        for node in self.nodes:
            if isinstance(node, ast.Assign):
                given.update({target: [node.value] for target in node.targets})
            elif isinstance(node, ast.For | ast.comprehension) and isinstance(node.iter, ast.List | ast.Tuple):
                given[node.target] = list(node.iter.elts)
            elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                self.bound.setdefault(node.id, []).extend(given.get(node, [None]))
            elif isinstance(node, ast.arg):
                self.bound.setdefault(node.arg, []).append(None)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._note_import(node)

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            full = alias.name if isinstance(node, ast.Import) else f"{node.module or ''}.{alias.name}"
            is_package = isinstance(node, ast.Import) and not alias.asname
            name = alias.asname or alias.name.partition(".")[0]
            self.imported[name] = name if is_package else full
            reach = _reach_of(full) or (
                _reach_of(f"{node.module}._x") if alias.name == "*" and isinstance(node, ast.ImportFrom) else None
            )
            if reach and full != "subprocess" and full not in _STARTING:
                raise Unsure(f"its code {reach}, with {full}")
            if word := word_among(full.rpartition(".")[0] or full, SHIPPING | DESTROYING):
                raise Unsure(f"its code imports {full}, and `{word}` suggests more than routine work")

    def read(self) -> None:
        for node in self.nodes:
            if node in self.judged:
                continue
            if isinstance(node, ast.Call):
                self._call(node)
            elif isinstance(node, ast.Attribute | ast.Name):
                self._reference(node)
        if self.unnamed:
            self._check_unnamed_files()
        else:  # Any library may open a file that it is given.
            others = [text for text in self._literals() if not any(text in path for path in self.opened)]
            check_paths_outside(others, self.part, self.review)

    def _literals(self) -> list[str]:
        return [node.value for node in self.nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]

    def _dotted(self, node: ast.AST) -> str:
        """The imported thing that an expression names, or "" for anything else."""
        if isinstance(node, ast.Attribute):
            base = self._dotted(node.value)
            return f"{base}.{node.attr}" if base else ""
        return self.imported.get(node.id, "") if isinstance(node, ast.Name) else ""

    def _skip(self, node: ast.AST) -> None:
        """Take the names in a dotted expression as judged."""
        self.judged.add(node)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Attribute | ast.Name):
            self._skip(node.value)

    def _reference(self, node: ast.Attribute | ast.Name) -> None:
        dotted = self._dotted(node)
        name = node.attr if isinstance(node, ast.Attribute) else node.id
        reach = _reach_of(dotted) if dotted else None
        if isinstance(node, ast.Attribute):
            reach = reach or _REACHING_ATTRIBUTES.get(name)
            if self._dotted(node.value) in ("os", "shutil", "sys", "subprocess"):
                self.judged.add(node.value)
        elif dotted in ("os", "shutil") or (name not in self.bound and not dotted and name in (*_EVALUATING, "open")):
            reach = "runs other code"  # It is handed on, so what is done with it cannot be seen.
        if reach:
            raise Unsure(f"its code {reach}, with {dotted or name}")

    def _call(self, node: ast.Call) -> None:
        function, dotted = node.func, self._dotted(node.func)
        name = (
            function.attr
            if isinstance(function, ast.Attribute)
            else dotted.rpartition(".")[2] or getattr(function, "id", "")
        )
        if unsafe := {"allow_pickle", "eval_str"}.intersection(keyword.arg for keyword in node.keywords):
            raise Unsure(f"its code runs other code, with {unsafe.pop()}")
        if re.match(ACTING_CALL, name) or name == "delete":
            raise Unsure(f"its code calls {name}, which suggests more than routine work")
        if dotted in _STARTING:
            self._start(node, dotted)
        elif name == "getattr" and isinstance(function, ast.Name):
            names = self._texts(node.args[1]) if len(node.args) > 1 else None
            is_on_module = node.args and (self._dotted(node.args[0]) or not isinstance(node.args[0], ast.Name))
            if (is_on_module and names is None) or any(one in _REACHING_ATTRIBUTES for one in names or ()):
                raise Unsure("its code works out a name only when it runs")
        elif name == "replace" and len(node.args) == 1 and not node.keywords:  # That of a string takes two.
            raise Unsure("its code removes or moves files, with replace")
        elif dotted in ("sys.path.insert", "sys.path.append") and node.args:
            folders = [self.review.world.real(text, self.part.cwd or "/") for text in self._texts(node.args[-1]) or ()]
            if not all(map(self.review.is_ours, folders)):
                raise Unsure("its code loads modules from outside the project")
        elif re.fullmatch(f"{_READING}|{_WRITING}", name) and not dotted.startswith(
            ("json.", "tomllib.", "ast.", "yaml.", "copy.")
        ):
            self._open(node, name, is_method=isinstance(function, ast.Attribute) and not dotted)

    def _start(self, node: ast.Call, dotted: str) -> None:
        """A literal command is judged as a command."""
        given = node.args[0] if node.args else None
        words = [self._texts(item) for item in given.elts] if isinstance(given, ast.List | ast.Tuple) else None
        lines = self._texts(given) if given and words is None else None
        if words and all(choices is not None and len(choices) == 1 for choices in words):
            lines = [shlex.join(choices[0] for choices in words if choices)]
        if lines is None or any(
            keyword.arg in ("cwd", "env", "executable", "input", "stdin", None) for keyword in node.keywords
        ):
            raise Unsure(f"its code starts a process that cannot be told for sure, with {dotted}")
        for line in lines:
            self.review.follow(line, self.part.cwd or "/", is_own=False)
        self._skip(node.func)

    def _open(self, node: ast.Call, name: str, is_method: bool) -> None:
        arguments = [
            *node.args,
            *(keyword.value for keyword in node.keywords if keyword.arg not in ("encoding", "errors", "newline")),
        ]
        takes_its_object = is_method and re.fullmatch(
            r"open|(?:read|write)_(?:text|bytes)|mkdir|touch|r?glob|iterdir", name
        )
        if takes_its_object and isinstance(node.func, ast.Attribute):
            arguments.insert(0, node.func.value)
        writes = bool(re.fullmatch(_WRITING, name))
        if name == "open":
            modes = self._texts(arguments[1]) if len(arguments) > 1 else ["r"]
            writes = (
                modes is None or any(set(mode) - set("rbt") for mode in modes) or isinstance(arguments[0], ast.Starred)
            )
            self.judged.add(node.func)
        paths = self._texts(arguments[0]) if arguments and not name.startswith("copy") else None
        if paths is None and arguments:
            self.unnamed.add(writes)
        for path in paths or ():
            if "://" in path:
                raise Unsure(f"its code uses the network, with {name}")
            self.opened.append(path)
            check_path(path.partition("*")[0], writes, self.part, self.review)

    def _check_unnamed_files(self) -> None:
        writes = True in self.unnamed
        for node in self.nodes:
            if isinstance(node, ast.Attribute) and node.attr in _LEAVES_BY_ITSELF[: None if writes else 2]:
                raise Unsure(f"its code works out where a file lies only when it runs, with {node.attr}")
        check_possible_paths(self._literals(), writes, self.part, self.review)

    def _texts(self, node: ast.expr | None, depth: int = 0) -> list[str] | None:
        """Every string or path that an expression may be, or None if that cannot be worked out."""
        if node is None or depth > 8:
            return None
        if isinstance(node, ast.Constant):
            return [node.value] if isinstance(node.value, str) else None
        if isinstance(node, ast.Name):
            values = [self._texts(value, depth + 1) for value in self.bound.get(node.id, [None])]
            return None if None in values else [text for texts in values for text in texts or ()]
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Div):
            return self._joined([node.left, node.right], "/" if isinstance(node.op, ast.Div) else "", depth)
        if isinstance(node, ast.JoinedStr):
            return self._joined(
                [one.value if isinstance(one, ast.FormattedValue) else one for one in node.values], "", depth
            )
        if isinstance(node, ast.Call) and self._dotted(node.func) in ("pathlib.Path", "os.path.join"):
            return self._joined(node.args, "/", depth)
        return None

    def _joined(self, pieces: list[ast.expr], separator: str, depth: int) -> list[str] | None:
        choices, count = [], 1
        for piece in pieces:
            texts = self._texts(piece, depth + 1)
            count *= len(texts or ())
            if texts is None or count > MAX_VALUES:
                return None
            choices.append(texts)
        # Among paths, a later one that is absolute replaces those before it.
        return [
            re.sub(r"^.*//", "/", separator.join(chosen)) if separator else "".join(chosen)
            for chosen in product(*choices)
        ]
