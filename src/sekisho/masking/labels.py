"""Secrets that the text around them labels: in settings, JSON, code, SQL, headers and URLs. No shell syntax is read.

Each pattern is compiled only when a word that it needs is in the text, and takes time linear in the text.
"""

from __future__ import annotations

import re

from sekisho.programs.secret_names import MAYBE, NO, SURELY, certainty, is_placeholder, looks_random, may_name_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.masking.spans import Span

_NAMED = r"""(?a)(?<![\w-])([\w-]++)(?:\\*["'])?\]?(:[-=]|[ \t]*+(?::?=>?(?!=)|:)[ \t]*+|["'],[ ]?(?=["']))"""
# A variable that is compared with a literal, in either order: `[[ $PASSWORD == S ]]`.
_COMPARED = r"""\$\{?(\w++)(?::?-)?\}?"?[ \t]++(?:==?|!=)[ \t]++"""
_COMPARED_LAST = r"""(?<=[ \t])(?=(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[^\s"']{1,200}) (?:==?|!=) "?\$\{?(\w++))"""
# A word that must be in the text, and the pattern of what comes just before the secret.
_LEADS = (
    ("authorization", r"""(?i)authorization\\*["']?\]?[ \t]*[:=,][ \t]*+(?>(?:\\*["'])?)[a-z]{3,10}[ \t]++(?=\S)"""),
    ("authorization", r"(?i)authorization:[ \t]*+(?![a-z]{3,10}[ \t]+\S)"),
    ("bearer", r"(?i)\bbearer[ \t]++(?=[\w.~+/-]{16}|[\w.~+/-]{0,16}\d)"),
    ("identified", r"(?i)\bidentified\s+(?:with\s+\w+\s+)?(?:by|as)\s+(?:password\s+)?"),
    ("password", r"(?i)(?<![\w'\"-])password(?:\s+e?|\s*\(\s*)(?=\\*')"),
    ("password", r"(?i)\bset\s+password\s+for\s+\S{1,200}\s*=\s*(?=')"),
    ("password", r"""(?i)password\(\s*(?=\\*["'])"""),
    ("<password>", r"<password>"),
    ("pwd=", r"(?i);\s*pwd="),
    ("auth", r"""(?i)auth(?:\s*=\s*)?[(\[]\s*["'][^"'\n]{0,99}["']\s*,\s*(?=["'])"""),
    ("login(", r"""\.login\(\s*["'][^"'\n]{0,99}["']\s*,\s*(?=["'])"""),
)
# The same, where the pattern's group is the secret.
_ENCLOSED = (
    ("@", r"://[^\s/:'\"]{0,200}:([^\s/'\"]{1,500})@[\w\[$]"),
    ("@", r"://(\w{32,200})@[\w\[$]"),
    ("@tcp(", r"\w:([^\s/'\":]{1,200})@tcp\("),
    ("key=", r"(?i)[?&]key=((?=[a-z_-]{0,99}\d)[\w%.~-]{6,})"),
    ("sig", r"(?i)[?&](?:[\w-]{0,9}-)?sig(?:nature)?=([\w%.~+/=-]{6,})"),
)
_COOKIES = r"""(?i)\bcookie["']?:[ \t]*["']?((?>(?:[\w.-]{1,99}=[\w.%+/=:~*-]*+(?:; ?)?)+))"""
_QUOTED = r"""(?:\$|[bru])?(\\*+(?:\"\"\"|["']))((?>(?:(?!\1)(?:''|\\.|.)|''(?=\w)){0,4000}))\1"""
_BARE = r"""(?:\\*+["'])?((?>(?:[^\s"'`\\]|\\(?![\s"'n\\]))*))"""
_REFERENCE = r"\$(?:[({]|[A-Z_]{2}|[a-z_]+\Z|env:)"
_CALL = r"[\w.]+[(\[](?:.*[)\]])?\Z|[(\[{]|\.[A-Za-z_]+\Z"  # code: a call, an index, a literal or a field
# Where a value would go on into a command or a call: `a;reboot now`, `1;run()`, `a$(reboot)`.
_COMMAND = r"\$\(|`|(?:[;&|]|\n)\s*+[a-z_/.][\w./-]*+(?: +\S|\([\"')]|\(\Z)"
_NEXT_FIELD = r"&&|\|\||[&;,][A-Za-z_][\w .-]{0,40}=|</"


def labelled_secrets(text: str) -> Iterator[Span]:
    lower = text.lower()
    for needed, pattern in _ENCLOSED:
        if needed in lower:
            for found in re.finditer(pattern, text):
                if _may_be_secret(found[1]):
                    yield found.start(1), command_start(text, *found.span(1))
    for needed, lead in _LEADS:
        if needed in lower:
            yield from _values(text, ((found.end(), SURELY) for found in re.finditer(lead, text)))
    if "cookie" in lower:
        for found in re.finditer(_COOKIES, text):
            yield from (one.span(1) for one in re.compile(r"=([^;\s]+)").finditer(text, *found.span(1)))
    if may_name_secret(text) and ("=" in text or ":" in text or "," in text):
        yield from _values(text, _named_values(text))
    if "$" in text and "= " in text and may_name_secret(text):
        yield from _compared_values(text)


def command_start(text: str, start: int, end: int) -> int:
    """Where the value at `text[start:end]` begins to look like a command, which must stay in sight; else `end`."""
    found = re.compile(_COMMAND).search(text, start, end)
    return found.start() if found else end


def _named_values(text: str) -> Iterator[tuple[int, int]]:
    """Where each value with a telling name begins, and how surely it is a secret."""
    for found in re.finditer(_NAMED, text):
        name, sign = found.groups()
        level = certainty(name)
        if level == NO or re.compile(r"(?i)[\"']?(?:basic|bearer|token|digest) ").match(text, found.end()):
            continue
        if "," in sign and not (name.isupper() or "-" in name):  # `["password", "email"]` is a list of fields
            continue
        if sign == ":" and "-" not in name and not text.startswith(("'", '"'), found.end()):
            level = MAYBE  # `npm run token:refresh`
        elif "=" not in sign and name.lower() == "pass":
            level = MAYBE  # `PASS: all tests`
        yield found.end(), level


def _compared_values(text: str) -> Iterator[Span]:
    for pattern in (_COMPARED, _COMPARED_LAST):
        named = ((found.end(), certainty(found[1])) for found in re.finditer(pattern, text))
        yield from _values(text, ((start, level) for start, level in named if level != NO))


def _values(text: str, starts: Iterator[tuple[int, int]]) -> Iterator[Span]:
    reached = 0
    for start, level in starts:
        if start < reached:
            continue
        quoted = re.compile(_QUOTED).match(text, start)
        span = _quoted_value(text, *quoted.span(2)) if quoted else _bare_value(text, start, level)
        if span and _may_be_secret(text[span[0] : span[1]]):
            reached = span[1]
            yield span


def _quoted_value(text: str, start: int, end: int) -> Span:
    # In `print("password=");run("")` the quote ends a string, and what seems to be the value is code.
    if re.compile(r"[\s;&|+,)\]]").match(text, start):
        return start, start if re.compile(r"\w[ (]|[+,]\s*\Z").search(text, start, end) else end
    substitution = re.compile(r"\$\(|`").search(text, start, end)
    return start, substitution.start() if substitution else end


def _bare_value(text: str, start: int, level: int) -> Span | None:
    found = re.compile(_BARE).match(text, start, start + 4000)
    assert found
    start, end = found.span(1)
    end = min(end, command_start(text, start, end + 2))
    if next_field := re.compile(_NEXT_FIELD).search(text, start, end + 40):
        end = min(end, next_field.start())
    if re.match(_CALL, text[start:end].rstrip(",;:")):
        return None
    value = text[start:end].rstrip(",;)]}")
    if level == MAYBE and not looks_random(value):
        return None
    return start, start + len(value)


def _may_be_secret(value: str) -> bool:
    return not is_placeholder(value) and not re.match(_REFERENCE, value)
