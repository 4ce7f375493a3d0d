"""Find secrets in text and replace them with `***`.

    mask("curl -H 'Authorization: Bearer abc123' x")     # curl -H 'Authorization: Bearer ***' x
    mask("TOKEN=$(rm -rf x)")                            # unchanged: a reference or a command is no secret
    mask(file_content, data=True)                        # text that no shell runs: quoted values go whole
    holds_secret("Bash(mysql -phunter2 *)")              # True
    names_secret("apiKey")                               # True: the value of such a field is a secret

Found are tokens of well-known shapes, private keys, and values given under a telling name in assignments, JSON,
YAML, options, headers and URLs. Where a secret cannot be told from a command, the command stays: substitutions are
never masked, nor are operators and what could be a program's name after one, except in a quoted assignment. Time is
linear in the text, and a pattern is compiled only when a word that it needs is there.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_SHORTEST_TOKEN = 12
MASK = "***"

# What a token starts with, and the rest of it.
_TOKENS = (
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- dop_v1_ shpat_ sbp_ lin_api_ GOCSPX-", r"[\w-]{20,}"),
    ("sk_live_ sk_test_ rk_live_ whsec_", r"\w{16,}"),
    ("sk- xai- pplx-", r"(?=[\w-]{0,60}[^\W_]{16})[\w-]{20,}"),
    ("xoxb- xoxp- xoxa- xoxs- xapp-", r"\d[\w-]{10,}"),
    ("npm_ hf_ gsk_ r8_", r"[^\W_]{30,}"),
    ("AKIA ASIA", r"[A-Z0-9]{16}\b"),
    ("AIza pypi-AgE ya29. hvs. dckr_pat_ AGE-SECRET-KEY-", r"[\w-]{24,}"),
    ("SG.", r"[\w-]{22}\.[\w-]{40,}"),
    ("eyJ", r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    ("hooks.slack.com/services/ discord.com/api/webhooks/", r"[\w/-]{24,}"),
)
_KEY_START = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s+(?:Proc-Type|DEK-Info|Version|Comment):.{0,80})*"
_KEY_LINE = r"(?:\s|\\[rn])++(?=[a-z0-9+/]{0,60}[A-Z])([A-Za-z0-9+/]{40,}={0,2}|[A-Za-z0-9+/]+(?:=+|(?=\s+-----END)))"
_IN_URL = r"://(?:[^\s/:@'\"]{0,200}:([^\s/'\"]{1,500})|(\w{32,200}))@[\w\[$]"

_NAME_HINTS = ("pass", "pwd", "secret", "token", "key", "auth", "cookie", "credential", "sig")
_PASSWORD = r"pass(?:word|wd|phrase)|(?:(?<![a-z])|(?<=ssh)|(?<=pg)|(?<=store)|(?<=key))pass|(?<=[_;])pwd"
_NAME = (
    rf"(?:(?P<sure>{_PASSWORD}|(?:api|access|secret|private|account)[_-]?key|secret_key_base|(?-i:SECRET|TOKEN|_AUTH))"
    r"|secret|token|(?<![a-z])auth|credentials?|(?-i:_KEY)|(?<=[?&])(?:key|sig|signature)|(?<=amz-)signature"
    r"|(?:encryption|signing|master|license|subscription)[_-]?key)"
)
_NAMED = _NAME + r"""(?P<sign>(?:\\?["'])?\]?(?:[ \t]++:?=[ \t]++|=(?!=)|[ \t]*+:[ \t]*+)|[ \t]++(?!-))"""
_SAME_COMMAND = r"\b[^\n;|&]{0,300}?[ \t]"
# Words that must all be there, and what comes just before the secret.
_LEADS = (
    ("authorization", r"""(?i)authorization\\?["']?[ \t]*[:=][ \t]*+(?:\\?["'])?+(?:[a-z]{3,10}[ \t]++(?=\S))?+"""),
    ("bearer", r"(?i)\bbearer[ \t]++(?=[\w.~+/-]{16}|[\w.~+/-]{0,16}\d)"),
    ("mysql -p", rf"\bmysql\w{{0,9}}{_SAME_COMMAND}-p"),
    ("mariadb -p", rf"\bmariadb{_SAME_COMMAND}-p"),
    ("sshpass", r"\bsshpass[ \t]+-p[ \t]*"),
    ("login -p", rf"\b(?:docker|podman|az|oc|registry)[ \t]+login{_SAME_COMMAND}-p[ \t]+"),
    ("mongo -p", rf"(?<![^\s/])mongo(?:sh|dump|restore|import|export){_SAME_COMMAND}-p[ \t]+"),
    ("sqlcmd", rf"\bsqlcmd{_SAME_COMMAND}-P[ \t]*"),
    ("redis-cli", rf"\bredis-cli{_SAME_COMMAND}-a[ \t]+"),
    (
        "curl - :",
        rf"""\bcurl{_SAME_COMMAND}(?:-[a-zA-Z]{{0,5}}[uU]|--(?:proxy-)?user)[ =]?["']?[\w.@+${{}}-]{{0,99}}:""",
    ),
    ("secret set", rf"\bsecret[ \t]+set{_SAME_COMMAND}(?:-b|--body)[ =]"),
    ("openssl pass:", r"\spass:"),
    ("identified", r"(?i)\bidentified[ \t]+by[ \t]+"),
    ("password", r"(?i)\b(?:with|encrypted|login)[ \t]+password[ \t]+(?=['\"])"),
    ("echo --password-stdin", r"\becho[ \t]+(?:-n[ \t]+)?(?=[^\n|;]{1,200}\|[^\n|;]{0,200}--password-stdin)"),
    ("echo sudo -s", r"\becho[ \t]+(?=[^\n|;]{1,200}\|[ \t]*sudo[ \t]+-S)"),
)
_COOKIES = r"""(?i)\bcookie["']?:[ \t]*["']?((?:[\w.-]{1,99}=[\w.%+/=:~-]*+(?:; ?)?)++)"""

_OPERATORS = ";&|<>()"
_WORD = r"""(?:[^\s"'`;&|<>()$\\]|\$(?![({\[])|\\(?![\s"'n]))*+"""
_NO_SECRET = r"""(?ix) (?<!')\$[a-z_] | \$(?-i:[A-Z_]{2}) | %\w{1,60}% | \{ | \[
    | \.{0,2}/(?-i:[a-z.]{2,12})/ | [~.]/ | \.\./ | your[_-] | \w{1,9}://
    | (?:true|false|null|none|nil|yes|no|undefined|str|string|x+|[*:.]+|[01]) (?![^\s"'`;&|<>(),}\]\\])
    | (?:process\.env|os\.environ|self|this)\b[.\[]"""
_PROGRAM = r"""[a-z][a-z0-9_.+-]*+(?![^\s"'`;&|<>()\\$*?\[{])|[\w.~-]{0,99}[/=]|[$\\"'{!]|[A-Z][a-z]+-[A-Z]"""
_RUNS_TEXT = r"(?<![\w.-])(?:eval|trap|alias|watch|parallel|tmux|screen|su|ssh|(?:ba|z|da|k)?sh)\b"
_ASSIGNS = r"(?:^|(?<!\\)[;&|\n])[ \t]*+(?:export[ \t]++)?+\w++=\Z"
_RUN_VARIABLE = r"""(?:^|[;&|(`\n]|\b(?:eval|exec|sudo|then|do|else)|sh -c)[ \t]*+["']?\$\{?(\w+)"""


def mask(text: str, *, data: bool = False) -> str:
    """`text` without its secrets. Pass `data` only for text that is known not to be a command."""
    if len(text) < _SHORTEST_TOKEN and text.isalnum():  # such as a tool's name or a key
        return text
    parts = []
    position = 0
    for start, end in sorted(_Search(text, data).spans()):
        if start >= position:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join(parts) + text[position:]


def holds_secret(text: str) -> bool:
    """Whether `mask` would hide anything."""
    return any(_Search(text, False).spans())


def names_secret(name: str) -> bool:
    """Whether a field or header of this name holds a secret."""
    lower = name.lower()
    if not any(hint in lower for hint in _NAME_HINTS):
        return False
    return re.search(rf"(?i)(?:{_NAME}|authorization|cookie)\Z", name) is not None


class _Search:
    """One search of one text."""

    __slots__ = ("text", "data", "_openers")

    def __init__(self, text: str, data: bool) -> None:
        self.text = text
        self.data = data
        self._openers: set[int] | None = None

    def spans(self) -> Iterator[tuple[int, int]]:
        text, lower = self.text, self.text.lower()
        for starts, rest in _TOKENS:
            if present := [re.escape(start) for start in starts.split() if start in text]:
                pattern = rf"(?a)(?:(?<![\w-])|(?<=\\n)|(?<=\s-[a-z]))(?:{'|'.join(present)})({rest})"
                yield from (found.span(1) for found in re.finditer(pattern, text))
        if "PRIVATE KEY" in text:
            for found in re.finditer(_KEY_START, text):
                line: re.Match[str] | None = found
                while line and (line := re.compile(_KEY_LINE).match(text, line.end())):
                    yield line.span(1)
        if "://" in text and "@" in text:
            for found in re.finditer(_IN_URL, text):
                yield from self._value(*found.span(1 if found[1] else 2))
        if "cookie" in lower:
            for found in re.finditer(_COOKIES, text):
                yield from (one.span(1) for one in re.compile(r"=([^;\s]+)").finditer(text, *found.span(1)))
        for needed, lead in _LEADS:
            if all(word in lower for word in needed.split()):
                yield from self._values(found.end() for found in re.finditer(lead, text))
        if ("=" in text or ":" in text or "-" in text or " set " in text) and any(one in lower for one in _NAME_HINTS):
            yield from self._values(self._named())

    def _named(self) -> Iterator[int]:
        """Where values with a telling name begin."""
        text = self.text
        run = set(re.findall(_RUN_VARIABLE, text)) if "$" in text and not self.data else ()
        for found in re.finditer("(?ia)" + _NAMED, text):
            sign, start = found["sign"], found.end()
            before = text[max(0, found.start() - 80) : found.start("sign")]
            name = before[len(before.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")) :]
            ahead = text[start : start + 80]
            quoted = ahead.startswith(('"', "'", '\\"'))
            word = _prefix(_WORD, ahead.lstrip("\\\"'"))
            if sign.isspace():  # Only an option, or the key of a `config set`, is followed by its value.
                option = name.startswith("-") and not name.startswith(("--no-", "--ask-", "--with-", "--show-"))
                sure = bool(found["sure"]) and option
                if not (option or " set " in before):
                    continue
            else:
                sure = bool(found["sure"] or quoted or name.startswith("-"))
                if not quoted and ((sign == ":" and "-" not in name) or ("=" not in sign and name.lower() == "pass")):
                    sure = False  # `npm run token:refresh`, `PASS: all tests`
            if name in run or (not quoted and ahead.startswith(("(", "["), len(word)) and sign != "="):
                continue
            if sure or _looks_random(word):
                yield start

    def _values(self, starts: Iterator[int]) -> Iterator[tuple[int, int]]:
        reached = 0
        for start in starts:
            if start >= reached:
                for span in self._quoted_or_bare(start):
                    reached = span[1]
                    yield span

    def _quoted_or_bare(self, start: int) -> Iterator[tuple[int, int]]:
        text = self.text
        opener = start + text.startswith(('\\"', "\\'", "$'"), start)
        quote = text[opener : opener + 1]
        if quote not in ("'", '"'):
            return self._value(start, len(text), bare=True)
        closer = text.find(text[start : opener + 1].lstrip("$"), opener + 1)
        if closer < 0 or text.find("\n", opener, closer) >= 0:
            return self._value(opener + 1, len(text), bare=True)
        kept_whole = ""  # the characters that, inside these quotes, start no other word or command
        if any(char in text[opener:closer] for char in " " + _OPERATORS) and self._opens(opener):
            kept_whole = " " + _OPERATORS * bool(re.compile(_ASSIGNS).search(text, max(opener - 100, 0), opener))
        return self._value(opener + 1, closer, kept_whole=kept_whole)

    def _value(self, start: int, end: int, *, bare: bool = False, kept_whole: str = "") -> Iterator[tuple[int, int]]:
        """The parts of `text[start:end]` that can be hidden; of a `bare` value, its first word."""
        text, word = self.text, re.compile(_WORD)
        if re.compile(_NO_SECRET).match(text, start, min(end, start + 80)) or text.startswith(("<", "$(", "${"), start):
            return
        if self.data:
            found = re.compile(r"[^\s\"']++" if bare else r".++").match(text, start, end)
            yield from [found.span()] if found else ()
            return
        position = start
        while True:
            found = word.match(text, position, end)
            position = found.end() if found else position
            if position < end and text[position] in kept_whole:
                position += 1
                continue
            if text[start:position].strip(" *"):
                yield start, position
            if bare or position == end or text[position] not in _OPERATORS:
                return
            start = position = position + 1
            kept_whole = ""
            if re.compile(_PROGRAM).match(text, position, end):
                return

    def _opens(self, position: int) -> bool:
        """Whether the quote at `position` surely opens a string whose blanks will not separate words."""
        if self._openers is None:
            self._openers = set() if re.search(_RUNS_TEXT, self.text) else set(_opening_quotes(self.text))
        return position in self._openers


def _opening_quotes(text: str) -> Iterator[int]:
    """The quotes that open a string, as far as counting them can tell."""
    inside = ""
    for found in re.finditer(r"""\\["']|["'\n`]|\$[({]""", text):
        sign = found[0]
        if sign not in ("'", '"'):
            if inside or sign[0] == "\\":
                return
        elif sign in inside:
            inside = inside[: inside.index(sign)]
        else:
            inside += sign
            yield found.start()


def _prefix(pattern: str, text: str) -> str:
    found = re.match(pattern, text)
    return found[0] if found else ""


def _looks_random(word: str) -> bool:
    """Whether a value under a name that may also mean something harmless is unlike a word or a count."""
    has_digit = any(char.isdigit() for char in word)
    if word.isdigit() or not word.isascii():
        return word.isdigit() and len(word) >= 12
    return (has_digit and len(word) >= 6) or (len(word) >= 20 and word.isalpha())
