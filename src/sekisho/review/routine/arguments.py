"""Whether a word that is given to the project's own code points beyond the project. Any option is otherwise fine."""

from __future__ import annotations

import re

from sekisho.disk.world import FOLDER
from sekisho.effects.files import WRITE, File
from sekisho.engine.safety import protected_name
from sekisho.programs.actions import Unsure
from sekisho.programs.name_hints import SHARED_SYSTEMS, SOURCE_FILE, alarming_word, risky_word, word_among, words_of
from sekisho.review.areas import DEPENDENCY, SCRATCH
from sekisho.review.config import is_loopback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sekisho.effects.parts import Part
    from sekisho.review.progress import Review

# Each set holds words of an option's name, so `--outDir` and `--output-file` both have one of `_OUTPUT`.
_SELECTING = frozenset("k t g run skip bench grep filter pattern name match testing".split())
_OUTPUT = frozenset(
    """o d b out outdir outfile output junitxml junit report coverprofile profile html log debug target basetemp result
    results derived cache prefix""".split()
)
_CHOOSING = frozenset("config profile env environment mode strategy".split())
_FIXING = frozenset("fix write update apply u".split())
_STARTING = frozenset(
    "exec execute toolexec vettool extld linker wrapper runner under hook eval shell command success".split()
)
_LEAVING = frozenset("deploy publish upload push tunnel record remote global delete drop purge wipe destroy".split())
_HANDWRITTEN = r"\.(?:py|tsx?|go|rs|rb|php|java|cc?|cpp|h)$"
_DATA_FILE = r"\.(?:jsonl?|txt|log|out|csv|tsv|html|md|png|jpe?g|svg|pdf|prof|cov)$"
_SOURCES = frozenset("src lib app apps packages test tests docs scripts cmd internal pkg .github".split())
_TOOLING = r"(?:^|/)(?:node_modules|\.?venv)/|^\.github/"
_SETTING_THAT_STARTS = r"(?i)(?:^-?-?|[ ._:D-])(?:extld|linker|linkmode|runner|executable|\w*compiler|shell|cc|cxx)[= ]"
_TOP_FOLDERS = ("Users", "home", "private", "Volumes")
_ORDERS_MORE = r"(?i)insecure=true|^(?:/\w+:)?(?:publish|deploy)(?:$|\w*=true)"
_REMOTE = r"\b[a-z][a-z0-9+]*://[^\s,'\"]*|^[\w.-]+@[\w.-]+:"


def check_arguments(words: Sequence[str], part: Part, review: Review, may_name_mode: bool = False) -> None:
    """With `may_name_mode`, as in a build, `production` is only a mode."""
    for option, value in _with_options(words):
        named = set(words_of(option))
        if word := next((word for word in named if word in _LEAVING or word in _STARTING), None):
            raise Unsure(f"the option {option} suggests more than work on the project")
        if option.startswith("--") and named & _FIXING:
            review.edits_project = True
        if (option == "-H" or "host" in named or "hostname" in named) and not _is_this_machine(value):
            raise Unsure(f"with {option} it may reach another machine, or let one in")
        if value == "remote" and named & _CHOOSING:
            raise Unsure(f"with {option} {value} it may work on another machine")
        is_pattern = bool(named & _SELECTING) and value not in SHARED_SYSTEMS
        text = f"{option} {'' if is_pattern else value.replace(review.start, '')}"
        if (word := word_among(text, SHARED_SYSTEMS)) and not may_name_mode and (word != "live" or "/" not in value):
            raise Unsure(f"`{word}` suggests a system that other people use")
        if value:
            _check_value(option, value, is_pattern, part, review)


def _with_options(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each option with the word that may be its value, and each other word with no option."""
    option = ""
    for word in words:
        if not word.startswith("-") or word == "-":
            yield option, word
            option = ""
            continue
        if option:
            yield option, ""
        found = re.fullmatch(r"(?s)(-[A-Za-z])([/~.].*)|(-[\w-]*)[=:](.*)|(-[DP])(.+)", word)
        option = "" if found else word
        if found:
            name, value = (group for group in found.groups() if group is not None)
            yield name, value
    if option:
        yield option, ""


def _is_this_machine(host: str) -> bool:
    return bool(host) and "0.0.0.0" not in host and is_loopback(host)


def _check_value(option: str, value: str, is_pattern: bool, part: Part, review: Review) -> None:
    for url in re.findall(_REMOTE, value):
        if not (_is_this_machine(url) or review.trusts(url)):
            raise Unsure(f"it is given {url}, which is on another machine")
    if re.search(r"\b0\.0\.0\.0\b", value) or re.search(r"(?i)\bhost=(?!localhost|127\.)", value):
        raise Unsure(f"with {value} it may reach another machine, or let one in")
    if re.search(_ORDERS_MORE, value) and (not is_pattern or option == "-t"):
        raise Unsure(f"the argument {value} suggests more than work on the project")
    if re.search(r"\$\(|`|^[;&|]|^\{", value) or re.search(_SETTING_THAT_STARTS, f"{option} {value}"):
        raise Unsure(f"the argument {value} may start another program")
    if "://" in value or "\n" in value or (is_pattern and not re.search(r"^~|\.\./", value)):
        return
    is_output = not _OUTPUT.isdisjoint(words_of(option)[-2:])
    for piece in re.split("[=,:]", value):
        if piece and piece != "/dev/null":
            _check_path(piece.lstrip("@") if re.match("@[/.~]", piece) else piece, is_output, part, review)


def _check_path(text: str, is_output: bool, part: Part, review: Review) -> None:
    is_bare_word = not (is_output or re.search(r"[/.~]", text))
    if is_bare_word and not review.world.link(f"{part.cwd}/{text}"):
        return
    top = re.match(r"/+([^/]*)", text)
    if top and not is_output and top[1] not in _TOP_FOLDERS and not review.world.kind("/" + top[1][:100]):
        return  # It is a route or a build label, as in `/api/users` and `//src:app`.
    file = File.locate(WRITE, review.world.expand_home(text), part.cwd or review.start, review.world)
    area = review.areas.of_trail(file.trail)
    if review.areas.holds_secret(file) and not re.search(SOURCE_FILE, text):
        raise Unsure(f"it is given {text}, which may hold secrets")
    name = protected_name(file, review.world)
    if name and (is_output or name in (".git", ".vscode") or review.edits_project) and area is not DEPENDENCY:
        raise Unsure(f"it may change {text}, which is protected")
    if review.is_ours(file.path):
        if is_output:
            check_output(file, review)
    elif area is SCRATCH and file.path not in review.areas.scratch:
        if not (is_output or re.search(_DATA_FILE, text) or review.agent_wrote(file.path)):
            raise Unsure(f"it may load code or settings from {text}, outside the project")
    elif is_output or area is not DEPENDENCY:
        raise Unsure(f"it is given {text}, which is outside the project")


def check_output(file: File, review: Review) -> None:
    """Tools overwrite what they fill, and some empty a folder first."""
    inner = file.path.removeprefix(review.root_of(file.path)).strip("/")
    is_source_folder = inner in _SOURCES and review.world.kind(file.path) is FOLDER
    if is_source_folder or re.search(_HANDWRITTEN, inner) or re.search(_TOOLING, inner):
        raise Unsure(f"it may write over {file.text}")


def check_name(name: str, has_body: bool = False) -> None:
    """For a task or a script. Where its shell body can be searched, only an alarming name counts against it."""
    if has_body and words_of(name.rpartition("/")[2])[:1] in (["check"], ["lint"], ["verify"]):
        return  # The rest of such a name says what is looked at, as in `check-migrations`.
    if word := alarming_word(name) if has_body else risky_word(name):
        raise Unsure(f"`{word}` suggests more than routine work")


def check_plain_words(words: Sequence[str]) -> None:
    """A program of the project's may take `deploy` or `--delete-all` as an order. Paths and sentences are none."""
    for word in words:
        if word != "--release" and re.fullmatch(r"[\w:=-]+", word):
            check_name(word, has_body=word.startswith("-"))
