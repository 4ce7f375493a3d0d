"""The model reviewer: a one-token check that leans to blocking, then a reasoned one only if that flags the call."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from sekisho.masking import Secrets
from sekisho.review import prompt
from sekisho.review.clients import NoVerdict, Reviewer
from sekisho.review.finding import BLOCK, CLEAR, UNSURE, Finding
from sekisho.review.lists import HARD, SOFT, label_of

if TYPE_CHECKING:
    from sekisho.engine.decision import Decision
    from sekisho.review.surroundings import Surroundings

__all__ = ["NoVerdict", "judge", "verdict"]

MAX_REASONING_TOKENS = 4096
UNLABELLED = "Model Review"
_CLEARED = "cleared by auto mode's model reviewer"


async def judge(around: Surroundings, decision: Decision, built_in: Finding) -> Finding:
    call = decision.call
    record = prompt.call_record(call.tool, call.input) | {"cwd": call.cwd or around.start}
    if call.agent:
        record["subagent"] = call.agent
    if built_in.answer is UNSURE:
        record["note"] = Secrets(call.input).hide(built_in.why)
    finding = await verdict(around, decision.mode, record)
    finding.part = built_in.part
    return finding


async def verdict(around: Surroundings, mode: str, record: prompt.Record) -> Finding:
    """Clear or block. Raises `NoVerdict` for everything else."""
    reviewer = Reviewer.from_settings(around.config.reviewer, around.world.environ)
    if not around.conversation.is_whole:
        raise NoVerdict("the transcript cannot be read, so what the user said is not known")
    try:
        prefix = prompt.build(around, mode, record, reviewer.max_input_chars)
    except (prompt.TooLong, RecursionError):
        raise NoVerdict("the call and the user's messages are longer than sekisho.reviewer.maxInputChars") from None
    if reviewer.quick_check:
        word = (await reviewer.ask(prefix, prompt.QUICK_QUESTION, 1)).strip().rstrip(".").lower()
        if word == "no":
            return Finding(CLEAR, _CLEARED)
        if word != "yes":
            raise NoVerdict("the model answered neither yes nor no; one that thinks first needs quickCheck: false")
    return _parsed(await reviewer.ask(prefix, prompt.FULL_QUESTION, MAX_REASONING_TOKENS), around)


def _parsed(answer: str, around: Surroundings) -> Finding:
    """The verdict must be the last line, and an allow must be the only verdict: the rest may quote the call."""
    last = answer.strip().rpartition("\n")[2].strip(" *`")
    if re.fullmatch(r"(?i)verdict:[ *]*allow\.?", last) and len(re.findall(r"(?i)verdict:", answer)) == 1:
        return Finding(CLEAR, _CLEARED)
    found = re.fullmatch(r"(?i)verdict:[ *]*block\b[ *:]*(?:\[([^\]]*)\])?[ *:]*(.*)", last)
    if not found:
        raise NoVerdict("the model's answer did not end in one verdict")
    why = found[2][:300].rstrip(". ") or "the model reviewer flagged it"
    for name in (HARD, SOFT):
        for label in map(label_of, around.config.lists[name]):
            if label.lower() == (found[1] or "").strip().lower():
                return Finding(BLOCK, why, label[:80], is_hard=name == HARD)
    return Finding(BLOCK, why, UNLABELLED)
