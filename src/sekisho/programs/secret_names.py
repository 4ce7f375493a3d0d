"""What a name says about its value, and what a value says about itself."""

from __future__ import annotations

import re

# How surely a name stands for a secret. Under a name that only may, the value has to look like one too.
NO, MAYBE, SURELY = range(3)

_HINTS = ("pass", "pw", "secret", "token", "key", "auth", "cookie", "cred")
_NAME_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
_PASSWORD_ENDINGS = ("password", "passwords", "passwd", "passphrase", "passcode")
_PASSWORDS = frozenset("pass sshpass pgpass storepass keypass dbpass rootpw bindpw requirepass masterauth".split())
_SECRET_KEYS = frozenset("api access secret private account".split())
_OTHER_KEYS = frozenset("encryption signing master license subscription auth app client session".split())
# The key of a map or a table, as in `GIT_CONFIG_KEY_0`, or one that is meant to be seen.
_PLAIN_KEYS = frozenset("config sort cache partition foreign object public pub publishable".split())
_CREDENTIALS = frozenset("auth authorization cookie cookies credential credentials creds secrets pw".split())
# These say which secret is meant, as in `API_KEY_PROD`, so the word before them decides.
_QUALIFIERS = frozenset(
    """prod production dev development staging stage test qa live local ci old new backup primary secondary admin
    value string base b hex plain raw v ro rw""".split()
)
# A name that ends in one of these tells something about a secret, as `PASSWORD_FILE` does, and holds none.
_DESCRIPTIONS = frozenset(
    """file files path dir folder name names id ids arn url uri endpoint host port type kind mode method length len
    size count limit budget min max ttl expiry expires timeout days seconds stdin fd env var command cmd helper
    prompt policy required enabled disabled field label header prefix ref store provider backend manager authentication
    encryption algorithm format version region usage user username""".split()
)
_SWITCHES = frozenset("no ask with without show use skip has is".split())
_PLACEHOLDER = r"""(?ix) %\w{1,60}%\Z | \{\{ | \{[\w.]*\}\Z | <[\w -]*>\Z | your[_-]
    | \.{0,2}/(?-i:[a-z.]{2,12})/ | [~.]/ | \.\./ | \w{1,9}://
    | (?:true|false|null|none|nil|yes|no|undefined|str|string|x+|[*:.…-]+|[01])\Z
    | (?:process\.env|os\.environ|self|this)\b[.\[]"""


def may_name_secret(text: str) -> bool:
    """A quick test that spares most texts any pattern."""
    lower = text.lower()
    return any(hint in lower for hint in _HINTS)


def names_secret(name: str) -> bool:
    """Whether a field, header or variable of this name holds a secret."""
    return certainty(name) != NO


def certainty(name: str) -> int:
    """How surely the value of a variable, field or option with this name is a secret."""
    name = name[-80:]
    if not may_name_secret(name):
        return NO
    words = [word.lower() for word in re.findall(_NAME_WORD, name)]
    if not words or words[-1] in _DESCRIPTIONS or (words[0] in _SWITCHES and not name.isupper()):
        return NO
    while len(words) > 1 and words[-1] in _QUALIFIERS:
        words.pop()
    if found := _by_last_word(words, name.isupper()):
        return found
    # An unknown ending, as in `DB_PASSWORD_REPLICA`. In lower case it may as well be `password_reset`.
    if any(_by_last_word(words[:end], is_upper=False) == SURELY for end in range(1, len(words))):
        return SURELY if name.isupper() else MAYBE
    return MAYBE if name.isupper() and ("token" in words or "secret" in words) else NO


def _by_last_word(words: list[str], is_upper: bool) -> int:
    last = words[-1]
    before = words[-2] if len(words) > 1 else ""
    if last.endswith(_PASSWORD_ENDINGS) or last in _PASSWORDS or (last in ("pwd", "pw") and before):
        return SURELY
    if last.endswith(("key", "keys")):
        return _as_key(last.rpartition("key")[0] or before, is_variable=is_upper and last == "key")
    if last.endswith(("secret", "token")) or (last == "auth" and before):
        return SURELY if is_upper else MAYBE
    if last == "pwd":
        return NO if is_upper else MAYBE  # `PWD` is the working directory.
    return MAYBE if last in _CREDENTIALS else NO


def _as_key(kind: str, is_variable: bool) -> int:
    """`kind` is the word before "key". Alone, a key is most often that of a map or a sort."""
    if kind in _SECRET_KEYS:
        return SURELY
    if kind in _PLAIN_KEYS:
        return NO
    return MAYBE if kind in _OTHER_KEYS or (is_variable and kind) else NO


def is_placeholder(value: str) -> bool:
    """Whether a value under a telling name is a path, a blank to fill in or a switch."""
    return not value or re.match(_PLACEHOLDER, value) is not None


def looks_random(value: str) -> bool:
    """Whether a value is unlike a word or a count."""
    if value.isdigit():
        return len(value) >= 12
    if not value.isascii():
        return False
    return (len(value) >= 6 and any(digit in value for digit in "0123456789")) or (len(value) >= 20 and value.isalpha())
