"""Whether the configured reviewer can work, found out without sending anything."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from sekisho.engine.readiness import Readiness
from sekisho.policy.policy import OWNED
from sekisho.review.clients import NoVerdict, Reviewer

if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.policy.policy import Policy


def readiness(policy: Policy, environ: Mapping[str, str]) -> Readiness:
    given = policy.value("sekisho", "reviewer", scopes=OWNED)
    if not given:
        return Readiness(summary="built-in reviewer; calls that it is unsure of ask")
    try:
        reviewer = Reviewer.from_settings(given, environ)
    except NoVerdict as error:
        return Readiness(str(error), "correct that, or remove sekisho.reviewer from your settings")
    if find_spec(reviewer.provider) is None:
        return Readiness(f"the {reviewer.provider} package is missing", f"install Sekisho's {reviewer.provider} extra")
    server = reviewer.base_url or reviewer.provider
    return Readiness(summary=f"built-in reviewer, then {reviewer.model} through {server}")
