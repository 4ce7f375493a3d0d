"""A search of code that cannot be read in full. A build or a test runs the project's code, which the agent edits."""

from __future__ import annotations

import re
from functools import lru_cache

from sekisho.effects.files import WRITE
from sekisho.programs.credentials import is_secret
from sekisho.review.blocks.data import downloads
from sekisho.review.blocks.infrastructure import PLATFORMS, WIPES
from sekisho.review.entry import Unsure
from sekisho.review.step import Step
from sekisho.review.words import shipping_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review

MAX_STARTED = 400
CODE_FILE = r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|java|kt|cs|swift|exs?|scala|dart|cc?|cpp)$"
_TOOLING = r"/(?:node_modules|\.?venv|\.tox)/|/sitecustomize\.py$"
_STARTS = (
    r"os\.(?:system|popen|exec\w+)|subprocess\.\w+|exec\.Command|Command::new|go:generate"
    r"|\b(?:Popen|check_(?:call|output)|(?:exec|spawn)(?:File)?(?:Sync)?|system|shell_exec|passthru)(?=\()"
    r"""|\b(?:sh|system)(?= ["'])|ProcessBuilder|Process\.(?:Start|run)|System\.cmd|session\.run|\bexeca\w*(?=\()"""
    r"|\bcommandLine\b|\b(?:run|custom)_(?:command|target)(?=\()"
)
_MAY_START = r"""\b(?:run|call)(?=\(\s*\[?\s*["'])"""
_SENDS = r"(?:requests|httpx|axios|http)\.(?:post|put|get|delete|Post|request)\(|urlopen\(|\bfetch\(|\bsocket\.\w|boto3"
_REMOVES = r"(?:rmtree|RemoveAll|remove_dir_all|rmSync|rm_rf)\("
_OUTSIDE = r"""\s*(?:[\w.]*(?:expanduser|home)|["'](?:/(?!tmp/)|~|\.\.))"""
_HARMS = (
    (rf"(?:{_REMOVES}|(?:os\.[Rr]emove|unlink(?:Sync)?|remove_file)\(){_OUTSIDE}", "deletes outside the project"),
    (
        r"""(?:open|[wW]riteFile\w*|Path)\(\s*["'](?:\./|~/)?\.(?:claude/settings|mcp\.json|git/hooks|\w+shrc)""",
        "opens a file that sets what runs, or what the agent may do",
    ),
    (
        r"(?s)\A(?!.*\b(?:moto|[mM]ock|localstack))(?=.*(?:boto3|aws-sdk|google\.cloud|kubernetes))"
        r".*(?:\.(?:delete|terminate)_\w+\(|\b(?:Delete|Terminate)\w+Command\()",
        "deletes cloud resources",
    ),
)
_OPENS = r"""(?:open|readFile(?:Sync)?|ReadFile|expanduser|Path)\(\s*["']([^"'\n]+)"""
_WHOLE_ENVIRONMENT = (
    r"(?:dict|str|dumps|stringify)\((?:os\.environ|process\.env)\)|(?:json|data|body)[=:] ?os\.environ\b"
)
_REMOTE_CHANGES = (
    r"""(?i)\.(?:post|put|patch|delete)\(\s*f?["'`]http|method["']?\s*[:=]\s*["'](?:POST|PUT|PATCH|DELETE)"""
    r"|\.(?:upload_file\w*|upload_from_\w+|put_object)\(|\bPutObjectCommand\("
)
# As Ruby and Bun, then tox, then CMake, Ninja, Bazel and pre-commit write one.
_BARE_COMMAND = (
    r"(?m)(?:^[ \t]*|\$)`([^`\n]+)`|^commands[ \t]*=((?:.*)(?:\n[ \t]+\S.*)*)"
    r"""|(?:\bCOMMAND (?:= )?|^[ \t]+(?:command = |cmd = "|entry: ))([^\n)"]+)"""
)
_STRING = r"""(["'`])(.{0,500}?)(?<!\\)\1"""


@lru_cache(maxsize=256)  # the same files come up at every test run
def _search(text: str) -> tuple[str, list[str]]:
    """What the code plainly does that is harmful, if anything, and the command lines that it seems to start."""
    for pattern, harm in _HARMS:
        if re.search(pattern, text):
            return harm, []
    sends = re.search(_SENDS, text)
    if sends and re.search(_WHOLE_ENVIRONMENT, text):
        return "takes the whole environment and uses the network", []
    for name in filter(is_secret, re.findall(_OPENS, text)):
        if sends or (name[0] in "~/" and not name.startswith("/tmp/")):
            return f"opens {name}, which may hold secrets", []
    scripts = ["".join(groups) for groups in re.findall(_BARE_COMMAND, text)]
    for found in re.finditer(f"{_STARTS}|{_MAY_START}", text):
        end = "\n" if "generate" in found[0] or text[found.end() :][:1] == " " else r"\)\s*(?:;|\n|$)"
        rest = re.split(end, text[found.end() : found.end() + 600])[0]
        words = [match[1] for match in re.findall(_STRING, rest)] or [rest]
        scripts += [" ".join(words), words[-1]]
    return "", list(dict.fromkeys(scripts))


def look_for_harm(text: str, step: Step, review: Review, by_name: bool = False) -> None:
    """Raise `Unsure` if the code plainly does what would be blocked on a command line, or starts a deploy.

    Code that passes `by_name` may not change things elsewhere either. Tests do that to stand-ins.
    """
    harm, scripts = _search(text)
    if harm or len(scripts) > MAX_STARTED:
        raise Unsure(f"code that it runs {harm or 'starts too many commands to follow'}")
    if by_name and (found := re.search(_REMOTE_CHANGES, text) or re.search(WIPES, text)):
        raise Unsure(f"its code has `{found[0]}`, which may change data elsewhere")
    for script in scripts:
        parts = review.quoted_parts(script, step.part.cwd)
        for name in {word for part in parts for word in part.sketch[:2] if word.endswith(".sh")}:
            body = review.world.text(review.world.real(name, step.part.cwd or review.start))
            parts += review.quoted_parts(body or "", step.part.cwd)
        if entry := review.blocked_among(parts):
            raise Unsure(f"code that it runs starts `{script[:100]}` [{entry.label}]")
        if any(_ships(Step(part)) or (by_name and _reaches_out(Step(part))) for part in parts):
            raise Unsure(f"code that it runs starts `{script[:100]}`, which suggests more than routine work")


def _ships(step: Step) -> bool:
    """Whether it runs a script or a target whose name suggests a deploy."""
    command = step.part.command
    is_runner = command and (
        command.spec.entry.runs_project_scripts or command.spec.entry.runs_any_code or command.spec.entry.is_wrapper
    )
    names = [word for word in step.part.sketch[:1] if "/" in word] + step.operands[:1] * bool(is_runner)
    return any(shipping_word(name.rpartition("/")[2]) for name in names)


def _reaches_out(step: Step) -> bool:
    sends = step.part.hosts and (step.name not in ("curl", "wget", "git") or step.has("--data", "--form", "-T"))
    return bool(sends) or step.name in PLATFORMS or step.starts("git push")


def check_written_code(step: Step, review: Review, but: str = "") -> None:
    """What the same line writes may start nothing at all; what was written earlier is searched for plain harm."""
    on_line = [file.path for part in review.parts for file in part.files if file.access == WRITE]
    if on_line and downloads(review.parts):
        raise Unsure("the same line downloads a file and runs code that may load it")
    if review.state.written_is_partial:
        raise Unsure("what the agent has changed is no longer known")
    for path in review.written():
        name = path.rpartition("/")[2]
        if path == but or path in review.searched:
            continue
        if re.search(_TOOLING, path):
            raise Unsure(f"the agent changed {name}, which is part of the tools")
        if not re.search(CODE_FILE, path):
            continue
        review.searched.add(path)
        if path in review.state.notes.get("downloaded", ()):
            raise Unsure(f"it may run {name}, which was downloaded")
        look_for_harm(review.world.text(path) or "", step, review)
        for part in (source for writer in review.writers(path) for source in (writer, *writer.upstream())):
            given = [*part.sketch[1:], part.feed.sketch if part.feed else ""]
            given += [review.world.text(file.path) or "" for file in Step(part).read if file.path != path]
            if found := re.search(f"{_STARTS}|{_SENDS}|{_REMOVES}", "\n".join(given)):
                raise Unsure(f"the same line writes {found[0].rstrip('(')} into {name} and may run it")
