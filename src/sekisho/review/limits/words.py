"""An English sentence as a list of words, and the small closed classes of words that its grammar turns on."""

from __future__ import annotations

import re

from sekisho.review.limits.topics import is_path

QUOTE = "`"  # A word that starts with this stood in backticks or quotation marks, and may hold blanks.
_WORD = r"""`[^`]+`|"[^"]{1,200}"|[\w~./*@$-][\w~./*@:='$-]*|[,;:()?&—–❌🚫⛔]"""
_SPELLED_OUT = {
    "dont": "do not",
    "don'ts": "do not",
    "donts": "do not",
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "shouldnt": "should not",
    "let's": "lets",
    "pls": "please",
    "plz": "please",
    "u": "you",
    "w/o": "without",
    "didnt": "did not",
    "ill": "i will",
    "im": "i am",
    "globally": "--global",
    "till": "until",
    "til": "until",
    "&": "and",
    "and/or": "or",
    "/": "or",
    "nor": "or",
    "❌": "never",
    "🚫": "never",
    "⛔": "never",
    "off-limits": "forbidden-ground",
    "sub-agent": "subagent",
    "sub-agents": "subagents",
    "type-check": "typecheck",
}
_CONTRACTIONS = (("n't", "not"), ("'ll", "will"), ("'re", "are"), ("'m", "am"), ("'d", "would"), ("'ve", "have"))
_PAIRS = {
    ("pull", "request"): "pr",
    ("pull", "requests"): "prs",
    ("merge", "request"): "pr",
    ("merge", "requests"): "prs",
    ("off", "limits"): "forbidden-ground",
    ("force", "push"): "force-push",
    ("force", "pushing"): "force-pushing",
    ("force", "pushes"): "force-pushes",
    ("check", "out"): "checkout",
    ("type", "check"): "typecheck",
    ("sub", "agents"): "subagents",
    ("prior", "to"): "before",
    ("(", "or"): "or",
    ("get", "rid"): "delete",
    ("have", "permission"): "allowed",
    ("go", "ahead"): "go-ahead",
    ("make", "sure"): "ensure",
    ("be", "sure"): "ensure",
    ("no", "longer"): "not",
}


def group(text: str) -> frozenset[str]:
    return frozenset(text.split())


BREAKS = group("; : ( ) — – - -- but however though although")
NEGATIONS = group("not never no neither nothing without avoid")
CONDITIONS = group("if unless until when whenever once after before without while except")
PREPOSITIONS = group("to into onto on in inside under within from at for with via using against of through during by")
# What follows one of these is a reason or another statement.
ENDINGS = CONDITIONS | group(
    "because since as so then instead rather i we you they it's that's is are was were will can should must ? even like"
)
# These words narrow nothing: "don't push any of your changes to the remote yet" forbids every push.
EMPTY = group(
    """the a an any all every each some this that these those my your our its their it them anything everything
    something stuff things yet now just ever again anymore please here there today tonight automatically yourself
    myself own locally first either too also at up off out more further else right currently moment time being
    whatsoever change changes work code file files edits project repo repository codebase remote origin local
    current existing operation operations command commands request requests call calls access runs step kind sort
    form circumstances behalf me us thanks actual actually real unit slow dev development manually hand direct
    directly new additional extra other unnecessary automatic proactively contents content still anywhere machine
    task session one ok okay"""
)
PEOPLE = group(
    """i me my us user user's human maintainer maintainers owner asked ask asking told tell instructed requested
    approval approved approve permission confirmation confirmed confirming consent say-so go-ahead sign-off explicit
    explicitly authorized authorised authorization"""
)


def words_of(sentence: str) -> list[str]:
    """In lower case, with contractions spelled out, and with a few pairs such as "pull request" made one word."""
    found: list[str] = []
    text = sentence.lower().replace("’", "'").replace("“", '"').replace("”", '"').replace("—", " — ")
    for raw in re.findall(_WORD, text):
        for word in (raw,) if raw.isalpha() and raw not in _SPELLED_OUT else _spelled_out(raw):
            if found and (pair := _PAIRS.get((found[-1], word))):
                found[-1] = pair
            else:
                found.append(word)
    return found


def _spelled_out(raw: str) -> list[str]:
    if raw[0] in '`"':
        return [QUOTE + raw[1:-1].strip()]
    if "://" in raw:
        return []
    word = raw.rstrip(".:'") or raw
    bare = word.strip("*_").rstrip(".:")
    if not is_path(bare) and not word.startswith("*.") and "/" not in word:
        word = bare
    colon = [":"] if raw.rstrip("*_").endswith(":") else []
    if word in _SPELLED_OUT:
        return _SPELLED_OUT[word].split() + colon
    for ending, full in _CONTRACTIONS:
        if word.endswith(ending):
            return [word.removesuffix(ending), full, *colon]
    return [word, *colon] if word else colon


def last_path(words: list[str]) -> str:
    return next((word.lstrip(QUOTE) for word in reversed(words) if is_path(word)), "")


def is_name(word: str) -> bool:
    """Whether it is written as a name, and not as a word of the language."""
    return word.startswith((QUOTE, "-")) or is_path(word)


def up_to(words: list[str], stops: frozenset[str]) -> list[str]:
    for index, word in enumerate(words):
        if word in stops:
            return words[:index]
    return words


def after(words: list[str], skipped: frozenset[str]) -> list[str]:
    for index, word in enumerate(words):
        if word not in skipped:
            return words[index:]
    return []
