"""What Python code can reach, from its syntax tree. Any module may be imported but those that reach further."""

from __future__ import annotations

import ast
import re
import shlex
import sys
import warnings

from sekisho.programs.actions import Unsure
from sekisho.programs.name_hints import DESTROYING, SHIPPING, word_among
from sekisho.review.code.paths import check_path, check_paths_outside, check_possible_paths
from sekisho.review.code.python_names import Names
from sekisho.review.code.signs import ACTING_CALL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.review.progress import Review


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
_TAKE_NO_PATH = ("json.", "tomllib.", "ast.", "yaml.", "copy.")
_METHODS_OF_A_PATH = r"open|(?:read|write)_(?:text|bytes)|mkdir|touch|r?glob|iterdir"
_CHANGE_A_PROCESS = ("cwd", "env", "executable", "input", "stdin", None)
# With these a path can lead out of the project, though no string in the code shows it.
_LEAD_HOME = ("home", "expanduser")
_LEAD_ANYWHERE = ("parent", "parents", "pardir", "dirname", "argv", "stdin")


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
    if names[0] in sys.stdlib_module_names and any(re.fullmatch(r"_[a-z]\w*|main|\*", name) for name in names[1:]):
        return "runs other code"
    found = (_REACHING.get(".".join(names[:count])) for count in range(1, len(names) + 1))
    return None if dotted in _HARMLESS else next(filter(None, found), None)


class _Reader:
    def __init__(self, tree: ast.Module, part: Part, review: Review) -> None:
        self.part = part
        self.review = review
        self.nodes = list(ast.walk(tree))  # A parent comes before its children.
        self.names = Names(self.nodes)
        self.judged: set[ast.AST] = set()
        self.opened: list[str] = []
        self.opens_unnamed = False  # It opens a file whose name cannot be worked out.
        self.writes_unnamed = False

    def read(self) -> None:
        for name in self.names.imports:
            if (reach := _reach_of(name)) and name != "subprocess" and name not in _STARTING:
                raise Unsure(f"its code {reach}, with {name}")
            if word := word_among(name.rpartition(".")[0] or name, SHIPPING | DESTROYING):
                raise Unsure(f"its code imports {name}, and `{word}` suggests more than routine work")
        for node in self.nodes:
            if isinstance(node, ast.Call):
                self._call(node)
            elif isinstance(node, ast.Attribute | ast.Name) and node not in self.judged:
                self._reference(node)
        self._check_other_files()

    def _reference(self, node: ast.Attribute | ast.Name) -> None:
        dotted = self.names.dotted(node)
        name = node.attr if isinstance(node, ast.Attribute) else node.id
        reach = _reach_of(dotted) if dotted else None
        if isinstance(node, ast.Attribute):
            reach = reach or _REACHING_ATTRIBUTES.get(name)
            if self.names.dotted(node.value) in ("os", "shutil", "sys", "subprocess"):
                self.judged.add(node.value)
        elif dotted in ("os", "shutil") or (self.names.is_built_in(name) and name in (*_EVALUATING, "open")):
            reach = "runs other code"  # What is done with a thing that is handed on cannot be seen.
        if reach:
            raise Unsure(f"its code {reach}, with {dotted or name}")

    def _call(self, node: ast.Call) -> None:
        function, dotted = node.func, self.names.dotted(node.func)
        name = dotted.rpartition(".")[2] or getattr(function, "attr", "") or getattr(function, "id", "")
        _check_called_name(name, node)
        if dotted in _STARTING:
            self._start(node, dotted)
        elif name == "getattr" and len(node.args) > 1:
            self._check_attribute_by_name(node.args[0], node.args[1])
        elif dotted in ("sys.path.insert", "sys.path.append") and node.args:
            folders = self.names.texts(node.args[-1]) or ()
            if not all(self.review.is_ours(self.review.world.real(text, self.part.cwd or "/")) for text in folders):
                raise Unsure("its code loads modules from outside the project")
        elif re.fullmatch(f"{_READING}|{_WRITING}", name) and not dotted.startswith(_TAKE_NO_PATH):
            self._open(node, name, is_imported=bool(dotted))

    def _check_attribute_by_name(self, owner: ast.expr, attribute: ast.expr) -> None:
        names = self.names.texts(attribute)
        may_be_module = self.names.dotted(owner) or not isinstance(owner, ast.Name)
        if (names is None and may_be_module) or any(name in _REACHING_ATTRIBUTES for name in names or ()):
            raise Unsure("its code works out a name only when it runs")

    def _start(self, node: ast.Call, dotted: str) -> None:
        """A literal command is judged as a command."""
        lines = self._command_lines(node.args[0]) if node.args else None
        if lines is None or any(keyword.arg in _CHANGE_A_PROCESS for keyword in node.keywords):
            raise Unsure(f"its code starts a process that cannot be told for sure, with {dotted}")
        for line in lines:
            self.review.follow(line, self.part.cwd or "/", is_own=False)
        self.judged.update(ast.walk(node.func))

    def _command_lines(self, given: ast.expr) -> list[str] | None:
        if not isinstance(given, ast.List | ast.Tuple):
            return self.names.texts(given)
        words = [self.names.texts(item) or [] for item in given.elts]
        return [shlex.join(choices[0] for choices in words)] if all(len(choices) == 1 for choices in words) else None

    def _open(self, node: ast.Call, name: str, is_imported: bool) -> None:
        arguments = [
            *node.args,
            *(one.value for one in node.keywords if one.arg not in ("encoding", "errors", "newline")),
        ]
        if isinstance(node.func, ast.Attribute) and not is_imported and re.fullmatch(_METHODS_OF_A_PATH, name):
            arguments.insert(0, node.func.value)
        if not arguments:
            return
        writes = bool(re.fullmatch(_WRITING, name))
        if name == "open":
            writes = self._may_write(arguments)
            self.judged.add(node.func)
        paths = None if name.startswith("copy") else self.names.texts(arguments[0])
        if paths is None:
            self.opens_unnamed = True
            self.writes_unnamed |= writes
        for path in paths or ():
            if "://" in path:
                raise Unsure(f"its code uses the network, with {name}")
            self.opened.append(path)
            check_path(path.partition("*")[0], writes, self.part, self.review)

    def _may_write(self, arguments: list[ast.expr]) -> bool:
        modes = self.names.texts(arguments[1]) if len(arguments) > 1 else ["r"]
        return modes is None or isinstance(arguments[0], ast.Starred) or any(set(mode) - set("rbt") for mode in modes)

    def _check_other_files(self) -> None:
        """Any string may be a file that a library opens, or the start of one whose name is worked out."""
        literals = [node.value for node in self.nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
        if not self.opens_unnamed:
            others = [text for text in literals if not any(text in path for path in self.opened)]
            check_paths_outside(others, self.part, self.review)
            return
        leading_out = _LEAD_HOME + _LEAD_ANYWHERE if self.writes_unnamed else _LEAD_HOME
        for node in self.nodes:
            if isinstance(node, ast.Attribute) and node.attr in leading_out:
                raise Unsure(f"its code works out where a file lies only when it runs, with {node.attr}")
        check_possible_paths(literals, self.writes_unnamed, self.part, self.review)


def _check_called_name(name: str, node: ast.Call) -> None:
    if unsafe := {"allow_pickle", "eval_str"}.intersection(keyword.arg for keyword in node.keywords):
        raise Unsure(f"its code runs other code, with {unsafe.pop()}")
    if re.match(ACTING_CALL, name) or name == "delete":
        raise Unsure(f"its code calls {name}, which suggests more than routine work")
    if name == "replace" and len(node.args) == 1 and not node.keywords:  # That of a string takes two.
        raise Unsure("its code removes or moves files, with replace")
