"""Secrets that are known by their shape alone: services' tokens and private keys."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.masking.spans import Span

_SHORTEST_TOKEN = 16
# What a token starts with, and the rest of it. A pattern is compiled only when one of its starts is in the text.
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
_TOKEN_STARTS = [(start, rest) for starts, rest in _TOKENS for start in starts.split()]
# A token starts a word, or follows a written `\n` or a short option.
_BOUNDARY = r"(?a)(?:(?<![\w-])|(?<=\\n)|(?<=\s-[a-z]))"
_KEY_START = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s+(?:Proc-Type|DEK-Info|Version|Comment):.{0,80})*"
_KEY_LINE = (
    r"(?>(?:\s|\\[rn])+)(?=[a-z0-9+/]{0,60}[A-Z])([A-Za-z0-9+/]{40,}={0,2}|[A-Za-z0-9+/]+(?:=+|(?=\s+-----END)))"
)


def shaped_secrets(text: str) -> Iterator[Span]:
    """A token's prefix is left out of its span, so that a reader can tell which kind it was."""
    if len(text) < _SHORTEST_TOKEN:
        return
    for start, rest in _TOKEN_STARTS:
        if start in text:
            yield from (found.span(1) for found in re.finditer(f"{_BOUNDARY}{re.escape(start)}({rest})", text))
    if "PRIVATE KEY" in text:
        for opening in re.finditer(_KEY_START, text):
            position = opening.end()
            while line := re.compile(_KEY_LINE).match(text, position):
                yield line.span(1)
                position = line.end()
