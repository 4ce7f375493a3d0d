"""What a gate has been told and granted, as JSON data, so that another process can carry on the conversation."""

from __future__ import annotations

from copy import deepcopy
from typing import TYPE_CHECKING, Any

from sekisho.engine.modes import Mode, is_available, mode_named
from sekisho.gate.binding import add_answered, answered
from sekisho.history.state import State, decoded, encoded
from sekisho.masking import mask
from sekisho.policy.rules import LISTS, Rule

if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.gate.session import Session

VERSION = 1


def exported(gate: Session) -> dict[str, Any]:
    rules = gate.session_rules
    return {
        "v": VERSION,
        "mode": gate.mode.value,
        **{str(name): [rule.text for rule in rules if rule.verdict == name] for name in LISTS},
        "directories": list(gate.session_directories),
        "told": [mask(message) for message in gate.conversation.told],
        "state": deepcopy(encoded(gate.conversation.store.read())),
    }


def restore(gate: Session, data: Mapping[str, Any]) -> None:
    """All of `data` is checked before anything changes."""
    if not hasattr(data, "get") or data.get("v") != VERSION:
        raise ValueError(f"this is not what `Gate.export` returns, in version {VERSION}")
    rules = [Rule(text, name) for name in LISTS for text in _texts(data, name)]
    directories, told, state = _texts(data, "directories"), _texts(data, "told"), _state_in(data)
    mode = mode_named(data.get("mode"))
    gate.mode = mode if is_available(mode, gate.policy) else Mode.DEFAULT
    gate.replace_grants(rules, directories)
    known = [mask(message) for message in gate.conversation.told]
    for message in told[len(known) :] if told[: len(known)] == known else told:
        gate.tell(message)

    def take_over(present: State) -> None:
        add_answered(state, answered(present))  # An older export must not bring a used approval back.
        for name in State.__slots__:
            setattr(present, name, getattr(state, name))

    gate.conversation.store.update(take_over)


def _texts(data: Mapping[str, Any], name: str) -> list[str]:
    texts = data.get(name)
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f"the exported `{name}` must be a list of strings")
    return texts


def _state_in(data: Mapping[str, Any]) -> State:
    stored = data.get("state")
    if not stored or not isinstance(stored, dict):
        raise ValueError("the exported `state` is missing")
    state = decoded(deepcopy(stored))
    if state.lost and not stored.get("lost"):
        raise ValueError("the exported `state` is damaged")
    return state
