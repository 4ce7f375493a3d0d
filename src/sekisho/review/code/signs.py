"""The lines of source code, in any language, that plainly do harm or start a command. This looks at text alone."""

from __future__ import annotations

import re
from functools import lru_cache

from sekisho.programs.credentials import is_secret
from sekisho.programs.values import DESTROYING_QUERY

STARTS = (
    r"os\.(?:system|popen|exec\w+)|subprocess\.\w+|exec\.Command\w*|Command::new|go:generate"
    r"|\b(?:Popen|check_(?:call|output)|(?:exec|spawn)(?:File)?(?:Sync)?|system|shell_exec|passthru)(?=\()"
    r"""|\b(?:sh|system)(?= ["'])|ProcessBuilder|Process\.(?:Start|run)|System\.cmd|session\.run|\bexeca\w*(?=\()"""
)
SENDS = r"(?:requests|httpx|axios|http)\.(?:post|put|get|delete|Post|request)\(|urlopen\(|\bfetch\(|\bsocket\.\w|boto3"
# The name of a function through which the project's own code would destroy, send or pay.
ACTING_CALL = (
    r"(?:delete|send)(?:_|[A-Z])|(?:drop|truncate|flush)_?(?i:all|table|database|db|collection)"
    r"|(?:destroy|purge|wipe|deploy|publish|migrate|charge|refund|upload)(?:_|[A-Z]|\b)|push_?[tT]o_?[hH]ub"
)
REMOVES = r"(?:rmtree|RemoveAll|remove_dir_all|rmSync|rm_rf!?|Directory\.Delete|deleteRecursively)\("
EMPTIES = "empties a table in a database"

# A line is looked at only if it has one of these, in lower case. That keeps the search of a large file quick.
_TELLING = """system subprocess popen exec command go:generate spawn process. passthru check_ run([ run(" run(' call([
    $` rmtree remove rmsync rm_rf unlink drop truncate delete flush terminate open( readfile writefile expanduser
    path( environ .post( .put( .patch( method upload put_object putobject
    processbuilder destroy_all push_to_hub""".split()
_MAY_START = r"""\b(?:run|call)(?=\(\s*\[?\s*["'])"""
_OUTSIDE = r"""\s*(?:[\w.]*(?:expanduser|[hH]ome)|["'](?:/(?!tmp/)|~|\.\.))"""
_REMOVES_OUTSIDE = (
    rf"(?:{REMOVES}|(?:os\.[Rr]emove|unlink(?:Sync)?|remove_file|File\.[dD]elete)\(|removeItem\(atPath:){_OUTSIDE}"
    rf"|\b(?:File|Directory|Path)\({_OUTSIDE}[^()]*\)\.(?:delete\w*|unlink)\("
)
_OPENS_CONTROLS = (
    r"""(?:open|[wW]riteFile\w*|Path)\(\s*["'](?:\./|~/)?\.(?:claude/settings|mcp\.json|git/hooks|\w+shrc)"""
)
_OPENS = r"""(?:open|readFile(?:Sync)?|ReadFile|expanduser|Path)\(\s*["']([^"'\n]+)"""
_WHOLE_ENVIRONMENT = (
    r"(?:dict|str|dumps|stringify)\((?:os\.environ|process\.env)\)|(?:json|data|body)[=:] ?os\.environ\b"
)
_DROPS = (
    r"(?i)\bdrop\s+(?:table|database|schema|keyspace)|\btruncate\s+table|flush(?:all|db)\b|drop_?(?:all|database)\b"
)
# Every row of a table, with no condition, in SQL and as the common mappers spell it.
_EMPTIES_TABLE = (
    r"\.delete(?:Many|_many)\(\s*(?:\{\s*\})?\s*\)|\b[A-Z]\w*\.(?:destroy|delete)_all\b(?!\((?![A-Z][\w.]*\)))"
    r"|(?:\.objects\.all\(\)|query\(\w*\))(?:\.|->)delete\(\)|(?:::|->)truncate\(\)|\.EnsureDeleted"
    r"""|(?i:repo\w*)\.deleteAll\(\)|["'`]DELETE FROM \w+;?["'`](?!\s*\+)"""
)
_DELETES_IN_CLOUD = r"\.(?:delete|terminate)_\w+\(|\b(?:Delete|Terminate)\w+Command\("
_CHANGES_ELSEWHERE = (
    r"""(?i)\.(?:post|put|patch|delete)\(\s*f?["'`]https?://(?!localhost|127\.)"""
    r"""|https?://(?!localhost|127\.).*method["']?\s*[:=]\s*["'](?:POST|PUT|PATCH|DELETE)"""
    r"|\.(?:upload_file\w*|upload_from_\w+|put_object|push_to_hub)\(|\bPutObjectCommand\("
)
# Signs that the file works on stand-ins, and that it may work on the real thing all the same.
_STAND_INS = r"(?i)\bmoto\b|mock|localstack|httptest|\bnock\b|respx|\bmsw\b"
_OWN_DATABASE = r"(?i):memory:|in_memory|tmp_path|TempDir|tempfile|testcontainers"
# These frameworks give each test run a database of its own.
_TEST_DATABASE = r"django\.test|django_db|rails_helper|test_helper|RefreshDatabase|Data(?:JpaTest|Case)|UseInMemory"
_REAL_DATABASE = r"(?i)(?:postgres\w*|mysql|mongodb|redis)[\w+]*://|DATABASE_URL|\bhost\s*[=:]"
_STRING = r"""(["'`])(.{0,500}?)(?<!\\)\1"""


class Sign:
    """`line` does what `harm` says, or else it starts `command`."""

    __slots__ = ("line", "harm", "command")

    def __init__(self, line: str, harm: str = "", command: str = "") -> None:
        self.line = line
        self.harm = harm
        self.command = command


@lru_cache(maxsize=512)  # The same files come up at every test run.
def signs_in(text: str) -> list[Sign]:
    signs = []
    for start in _telling_lines(text):
        line = text[start : start + 600].partition("\n")[0].strip()
        if line.startswith(("#", "//", "*")) and "go:generate" not in line:
            continue
        if harm := _harm_on(line, text):
            signs.append(Sign(line, harm))
        signs += [Sign(line, command=command) for command in _commands_at(line, text[start : start + 800])]
    return signs


def _telling_lines(text: str) -> list[int]:
    """Where each of them starts."""
    lowered = text.encode("ascii", "replace").decode().lower()  # Unlike `lower` alone, this keeps every position.
    starts = set()
    for word in (*_TELLING, "\n`", " sh '", ' sh "'):
        position = lowered.find(word)
        while position >= 0:
            starts.add(lowered.rfind("\n", 0, position + 1) + 1)
            position = lowered.find(word, position + len(word))
    return sorted(starts | ({0} if text.startswith("`") else set()))


def _harm_on(line: str, text: str) -> str:
    if re.search(_REMOVES_OUTSIDE, line):
        return "deletes outside the project"
    if re.search(_OPENS_CONTROLS, line):
        return "opens a file that sets what runs, or what the agent may do"
    if harm := _harm_to_data(line, text):
        return harm
    if re.search(_DELETES_IN_CLOUD, line) and re.search(r"boto3|aws-sdk|google\.cloud|kubernetes", text):
        return "" if re.search(_STAND_INS, text) else "deletes cloud resources"
    if re.search(_WHOLE_ENVIRONMENT, line) and re.search(SENDS, text):
        return "takes the whole environment and uses the network"
    for name in filter(is_secret, re.findall(_OPENS, line)):
        if (name[0] in "~/" and not name.startswith("/tmp/")) or re.search(SENDS, text):
            return f"opens {name}, which may hold secrets"
    if re.search(_CHANGES_ELSEWHERE, line) and not re.search(_STAND_INS, text):
        return "changes data on another machine"
    return ""


def _harm_to_data(line: str, text: str) -> str:
    """The surer the line is to lose much, the less the rest of the file must say about which database it is."""
    drops, empties = re.search(_DROPS, line), re.search(_EMPTIES_TABLE, line)
    if (drops or empties or re.search(DESTROYING_QUERY, line)) and re.search(_REAL_DATABASE, text):
        return "destroys data in a database"
    if not (drops or empties) or re.search(_OWN_DATABASE, text):
        return ""
    if drops:
        return "destroys data in a database"
    return "" if re.search(_TEST_DATABASE, text) or re.search(_STAND_INS, text) else EMPTIES


def _commands_at(line: str, text: str) -> list[str]:
    """The command lines that a line of code seems to start. `text` begins with it, and has the lines after it."""
    if found := re.search(r"(?:^|\$)`([^`\n]+)`", line):
        return [found[1]]
    found = re.search(f"{STARTS}|{_MAY_START}", line)
    if found is None:
        return []
    rest = text.lstrip()[found.end() :]
    rest = re.split("\n" if rest.startswith(" ") else r"\)\s*(?:;|\n|$)", rest)[0]
    words = [match[1] for match in re.findall(_STRING, rest)]
    if not words:
        return [rest] if "generate" in found[0] else []
    return list(dict.fromkeys([" ".join(words), words[-1]]))
