"""What the lines of a program in a compiled language reach. The text is searched, so that no compiler is needed."""

from __future__ import annotations

import re

from sekisho.programs.run import quoted
from sekisho.review.code.signs import ACTING_CALL, Sign

# One table serves Go, Rust, Java, Kotlin, Scala, C#, Swift, Dart, Elixir, Zig, C and C++. Their names seldom clash.
_REACHES = {
    "starts processes": r"""exec\.Command\w*|syscall\.(?:Exec|Kill)|StartProcess|Command::new|ProcessBuilder|getRuntime
        |sys\.process|Process\.(?:[Ss]tart|run)|ProcessStartInfo|Process\(\)|(?:system|popen|exec[lv]p?e?)\(
        |System\.(?:cmd|shell)|process\.Child""",
    "stops processes": r"ProcessHandle|FindProcess|GetProcess\w+|sysinfo|gopsutil|[kK]ill(?:pg|Pid)?\(",
    "uses the network": r"""http\.(?:Get|Post\w*|Head|NewRequest\w*|DefaultClient|Client|get|post|put|delete)
        |net\.Dial|grpc\.(?:Dial|NewClient)|smtp\.|resty|reqwest|ureq|TcpStream|lettre|octocrab|go-github|HttpClient
        |HttpURLConnection|openConnection|OkHttp|RestTemplate|WebClient|SmtpClient|Socket\(|URLSession|curl_easy
        |socket\(|HTTPoison|Req\.|aws.sdk|amazonaws|awssdk|Amazon\.|Azure\.|cloud\.google\.com|client-go|kube::
        |[sS]tripe|slack-go|twilio|sarama|amqp|rdkafka""",
    "uses a database": r"""sql\.Open|sqlx|pgx|gorm|mongo|[rR]edis|rusqlite|sqlite3_|diesel|sea_orm|(?:tokio_)?postgres::
        |DriverManager|Jdbc|jdbc:|\w*[sS]ql\w*Connection|DbContext|Mongo\w*Client|(?:Exec|ExecContext)\(
        |execute(?:Update|Batch)?\(|Execute(?:NonQuery|Sql|Delete)|PQexec|Repo\.(?:delete|update|insert)""",
    "removes or moves files": r"""os\.(?:Remove\w*|Rename|Truncate|Chmod|Chdir|Symlink)|remove_(?:file|dir\w*|all)
        |fs::(?:rename|remove)|Files?\.(?:[dD]elete\w*|[mM]ove|rm\w*)|Directory\.(?:Delete|Move)|FileUtils
        |delete(?:Recursively|Sync|Tree|File)|delete\((?:\)|recursive)|(?:remove|move)Item\(at|(?:unlink|rmdir)\(
        |remove\("|set_current_dir""",
    "reads secrets": r"""os\.(?:Environ|UserHomeDir)|env::vars|home_dir|user\.home|UserProfile|homeDirectory
        |(?:go)?dotenv|getenv\(\)|GetEnvironmentVariables
        |(?:[gG]etenv|LookupEnv|env::var|GetEnvironmentVariable|get_env|environment)
        [(\[]"\w*(?:KEY|TOKEN|SECRET|PASS|CRED|URL|DSN|HOME)""",
    "runs other code": r"plugin\.Open|dlopen|libloading|Assembly\.Load|Code\.eval",
    "calls what may destroy, send or pay": rf"""(?:{ACTING_CALL})\w*\(|(?:Delete|Send)[A-Z]\w*\(
        |(?:Drop(?:All|Table|Database)|Truncate|Destroy|Purge|Wipe|Deploy|Publish|Migrate|Charge|Refund|Upload)\w*\(""",
}
_OUTSIDE = r'"(?:~/|\.\./\.\.|/(?:etc|home|Users|root|usr|opt|srv|var|mnt|Library|Volumes)\b)'
_OPENS = r"(?i)open|create|write|read|file"
# Rust keeps its tests beside the code, in a module that is left out of the program.
_TEST_MODULE = r"(?m)^#\[cfg\(test\)\]\nmod \w+ \{\n(?>[ \t].*\n|\n)*\}"
_LITERAL_COMMAND = r'(?:exec\.Command|\bsystem)\(((?:"[^"\\]*",? ?)+)\)'


def reaches_in(text: str) -> list[Sign]:
    """A sign for each line that reaches further than the project's files, or that starts a literal command."""
    telling = re.compile(rf"(?x)\b(?:{'|'.join(_REACHES.values())})|{_OUTSIDE}")
    code = re.sub(_TEST_MODULE, "", text)
    lines = (line.strip() for line in code.split("\n") if telling.search(line))
    return [sign for line in lines if not _is_comment(line) for sign in _signs_on(line)]


def _is_comment(line: str) -> bool:
    return line.startswith("//") or (line.startswith(("* ", "/*")) and not line.partition("*/")[2])


def _signs_on(line: str) -> list[Sign]:
    signs = []
    for arguments in re.findall(_LITERAL_COMMAND, line):
        words = re.findall(r'"([^"]*)"', arguments)
        is_shell_text = len(words) == 1
        signs.append(Sign(line, command=words[0] if is_shell_text else quoted(words)))
    rest = re.sub(_LITERAL_COMMAND, "", line)
    signs += [Sign(line, reach) for reach, pattern in _REACHES.items() if re.search(rf"(?x)\b(?:{pattern})", rest)]
    if re.search(_OUTSIDE, rest) and re.search(_OPENS, rest):
        signs.append(Sign(line, "opens a file outside the project"))
    return signs
