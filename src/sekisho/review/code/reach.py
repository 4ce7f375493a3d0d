"""Code that the agent wrote and runs itself. It is routine unless it uses something that reaches further.

Only Python is parsed. In other languages the text is searched, so a string or a comment can cause a question too.
"""

from __future__ import annotations

import re

from sekisho.programs.actions import Unsure
from sekisho.programs.model import Language
from sekisho.programs.name_hints import DESTROYING, SHIPPING, word_among
from sekisho.review.code.paths import check_possible_paths
from sekisho.review.code.signs import ACTING_CALL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.review.progress import Review

LANGUAGE_OF_ENDING = {
    **dict.fromkeys(("js", "mjs", "cjs", "ts", "mts", "tsx"), Language.JAVASCRIPT),
    "py": Language.PYTHON,
    "rb": Language.RUBY,
    "php": Language.PHP,
}
_STRING = r"""(["'`])((?:\\.|(?!\1)[^\\\n])*)\1"""
_JAVASCRIPT_MODULE = r"""(?:require\(|import\(|from |import )\s*["'](?:node:)?(?:%s)["'/]"""
_REACHES = {
    Language.JAVASCRIPT: {
        "starts processes": r"child_process|\bexeca\b|shelljs|\bzx\b|worker_threads"
        r"|\bBun\.(?:spawn|\$)|\$`|Deno\.(?:run|Command)|process\.kill",
        "uses the network": r"\b(?:fetch|WebSocket|XMLHttpRequest|axios)\b|\b(?:https?|net|tls|dns|dgram)\.\w+\(|"
        + _JAVASCRIPT_MODULE
        % r"https?2?|net|tls|dns|dgram|got|undici|ws|puppeteer|playwright|@?aws-sdk|@google-cloud|@azure"
        r"|@octokit|stripe|nodemailer|openai|@anthropic-ai|firebase-admin|@supabase",
        "uses a database": r"(?i:sqlite|prisma|mongo|redis|mysql|knex|typeorm|sequelize|drizzle)|"
        + _JAVASCRIPT_MODULE % r"pg|postgres|\.[\w./]*/(?:db|database)(?:\.[cm]?[jt]s)?",
        "removes or moves files": r"\b(?:rm|rmdir|unlink|rename|truncate|chmod|chown|symlink|rimraf|emptyDir"
        r"|chdir)(?:Sync)?\b"
        r"|\.remove(?:Sync)?\(",
        "reads secrets": r"\bprocess\b(?! [A-Za-z\d$]|\.(?:std|argv|version|platform|arch|exit|cwd|hrtime|memory|on\())"
        r"|\b(?:Deno|Bun|meta)\.env|dotenv|homedir",
        "runs other code": r"""\b(?:eval|Function|globalThis|vm)\b|\.constructor\b|["']constr|\\u00"""
        r"""|\b(?:require|import)\((?!\s*["'][^"']*["']\s*\))""",
    },
    Language.RUBY: {
        "starts processes": r"\b(?:system|exec|spawn|fork|popen|Open3|Process|PTY)\b|`|%x|open\(\s*[\"']\|",
        "uses the network": r"Net::|open-uri|URI\.open|Socket|Faraday|HTTParty|Aws::",
        "uses a database": r"ActiveRecord|Sequel|SQLite3|\bPG\b|Mysql2|Redis|Mongo"
        r"|\.(?:(?:destroy|delete|update)(?:_all)?|create|save|execute)\b",
        "removes or moves files": r"FileUtils|\.(?:unlink|rename|rmdir|rmtree|chmod|chdir|truncate)\b",
        "reads secrets": r"\bENV\b|Dotenv|credentials|Dir\.home",
        "runs other code": r"\b(?:\w*eval|send|load|Marshal|const_get)\b",
    },
    Language.PERL: {
        "starts processes": r"\b(?:system|exec|fork|qx|kill|open|IPC)\b|`",
        "uses the network": r"LWP|HTTP::|Socket|Net::",
        "uses a database": r"\bDBI\b",
        "removes or moves files": r"\b(?:unlink|rmdir|rename|chmod|chown|truncate|chdir|symlink|File::)",
        "reads secrets": r"\bENV\b",
        "runs other code": r"\b(?:eval|do|require)\b|/[a-z]*ee[a-z]*\b",
    },
    Language.PHP: {
        "starts processes": r"\b(?:system|exec|shell_exec|passthru|popen|proc_open|pcntl_\w+)\b|`",
        "uses the network": r"curl_|sockopen|socket_|://|\bmail\(",
        "uses a database": r"PDO|mysqli|pg_|SQLite3|Redis|DB::",
        "removes or moves files": r"\b(?:unlink|rmdir|rename|chmod|chown|symlink|chdir)\b",
        "reads secrets": r"getenv|\$_(?:ENV|SERVER)",
        "runs other code": r"\b(?:eval|call_user_func\w*|unserialize)\b|\$\w+\(",
    },
}
_WRITES = (
    r"(?i)write(?:File|Stream|\()(?<!out\.write\()|appendFile|copyFile|\bcp(?:Sync)?\(|mkdir|toFile"
    r"|file_put_contents|fopen|File\.(?:open|new)"
)
_READS = r"(?i)read(?:File|dir|lines|Stream)|\brequire\b|\bimport\b|File\.|Dir\b|file_get_contents|Bun\.file"


def check_reach(code: str, language: Language, part: Part, review: Review) -> None:
    if language is Language.PYTHON:
        from sekisho.review.code import python  # Its parser is slow to import.

        python.check(code, part, review)
        return
    if language not in _REACHES:
        raise Unsure("it runs code in a language that auto mode cannot read")
    for reach, pattern in _REACHES[language].items():
        if found := re.search(pattern, code):
            raise Unsure(f"its code {reach}, with {found[0].strip()}")
    if found := re.search(rf"\b(?:{ACTING_CALL})\w*(?=\()", code):
        raise Unsure(f"its code calls {found[0]}, which suggests more than routine work")
    for name in re.findall(r"""(?:require(?:_relative)?\(?|import\(|from )\s*["'](\.[^"']*)""", code):
        if word := word_among(name, SHIPPING | DESTROYING):
            raise Unsure(f"its code loads {name}, and `{word}` suggests more than routine work")
    writes = bool(re.search(_WRITES, code))
    if writes or re.search(_READS, code):
        without_imports = re.sub(r"""\bfrom\s+["'][^"']*["']""", "", code)
        check_possible_paths((text for _, text in re.findall(_STRING, without_imports)), writes, part, review)
