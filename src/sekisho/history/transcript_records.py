"""What one record of a transcript says. Any field may be missing or of the wrong type."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_REFUSALS = ("The user doesn't want to proceed", "The user doesn't want to take this action")
_NEVER_RAN = ("<tool_use_error>", "PreToolUse:", "Sekisho: ", "Permission to use", "Permission for this")
_NOT_TYPED = ("[Request interrupted by user", "This session is being continued from", "Caveat: The messages below")
_CLIENT_TAG = r"<(?:local-command|bash|task|teammate|system|ide|user-prompt|user-memory|agent)[-_]|<channel\b"
_WHOLLY_TAGGED = r"(?s)<([a-z]+[-_][\w-]+)[ >].*</\1>"


def persons_words(record: dict[str, Any]) -> str:
    """What the person typed, if this record of the main conversation holds any."""
    queued = object_at(record, "attachment")  # What is typed while the agent works is stored as one of these.
    if queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt":
        record, content = queued, queued.get("prompt")
    elif record.get("type") == "user":
        content = object_at(record, "message").get("content")
    else:
        return ""
    texts = (typed_words(text_at(block, "text")) for block in blocks_of(content))
    return "\n".join(filter(None, texts)) if _is_from_person(record) else ""


def refuses(record: dict[str, Any], result: dict[str, Any]) -> bool:
    """Whether a tool result says that the person refused the call."""
    decision = object_at(record, "permissionDecision")
    return bool(result.get("is_error")) and (
        (decision.get("decision") == "reject" and text_at(decision, "source").startswith("user"))
        or record.get("toolDenialKind") == "user-rejected"
        or any(text_at(block, "text").startswith(_REFUSALS) for block in blocks_of(result.get("content")))
    )


def was_stopped(record: dict[str, Any], result: dict[str, Any]) -> bool:
    """Whether a tool result says that the call never ran: a person, a rule or a hook said no, or its input was bad."""
    if not result.get("is_error"):
        return False
    texts = [text_at(block, "text") for block in blocks_of(result.get("content"))]
    return (
        refuses(record, result)
        or object_at(record, "permissionDecision").get("decision") == "reject"
        or bool(record.get("toolDenialKind"))
        or any(text.startswith(_NEVER_RAN) for text in texts)
    )


def _is_from_person(record: dict[str, Any]) -> bool:
    return not (
        any(record.get(flag) for flag in ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isSynthetic"))
        or record.get("rowSource") == "harness"
        or record.get("promptSource") == "system"
        or object_at(record, "origin").get("kind", "human") != "human"
    )


def typed_words(text: str) -> str:
    """What the person typed of a block of text, without what the client wraps around it or sends in their name."""
    text = text.strip()
    if text.startswith("<system-reminder>"):
        _, closed, rest = text.rpartition("</system-reminder>")
        text = rest.strip() if closed else ""
    if text.startswith(("<command-name>", "<command-message>")):
        arguments = _between(text, "command-args")
        return arguments and f"{_between(text, 'command-name')} {arguments}"
    if text.startswith("<") and (re.match(_CLIENT_TAG, text) or re.fullmatch(_WHOLLY_TAGGED, text)):
        return ""
    return "" if text.startswith(_NOT_TYPED) else text


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def blocks_of(content: object) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def text_at(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) else ""


def object_at(record: dict[str, Any], key: str) -> dict[str, Any]:
    value = record.get(key)
    return value if isinstance(value, dict) else {}
