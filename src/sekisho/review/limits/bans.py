"""English orders that forbid with a negative word: "don't push", "no commits", "skip the tests".

A negation counts only where it is an order to the reader. "The tests don't run" and "why don't you push" are none.
"""

from __future__ import annotations

from sekisho.review.limits import topics
from sekisho.review.limits.cues import ALLOWED, MODALS, OPENERS, READER, addresses_reader, only_kept, starts_with_order
from sekisho.review.limits.phrases import is_past, verb_of
from sekisho.review.limits.topics import Target
from sekisho.review.limits.words import CONDITIONS, EMPTY, NEGATIONS, QUOTE, after, group, is_name, up_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.limits.cues import Cue

FORBIDDEN = group("forbidden prohibited banned disallowed forbidden-ground frozen paused")
_STATING = group("is are was were will would has have needed required found exist exists yet? configured")
# "No tests" and "no server" more often describe a thing than forbid running it. With these, "no" is an order.
_ORDERED_BY_NO = (
    *(topics.PUSH, topics.COMMIT, topics.MERGE, topics.REBASE, topics.BRANCH, topics.STASH, topics.PULL_REQUEST),
    *(topics.INSTALL, topics.DELETE, topics.NETWORK, topics.DELEGATE, topics.DEPLOY),
)


def negation(cue: Cue) -> list[Target]:
    """After "not", "never" or "neither"."""
    before, rest = cue.before, cue.rest
    if not rest:
        return []
    if rest[0] == "be" or rest[:2] == ["to", "be"]:
        return _passive(cue)
    if rest[0] in ALLOWED and rest[1:2] != ["to"]:
        return predicate(cue)
    if (
        rest[0] in ("want", "need")
        or rest[:3] in (["ask", "you", "to"], ["tell", "you", "to"])
        or "rather" in before
        or "prefer" in before
    ):
        return _wish(cue)
    if not before and "use" in cue.earlier and (is_name(rest[0]) or len(up_to(rest, group(", or"))) == 1):
        return cue.verbs(["use", *rest])  # "Use X, not Y."
    phrase = after(rest, ALLOWED | group(", under any circumstances ever to"))
    return cue.verbs(phrase) + _examples(cue) if phrase and _is_order(cue, phrase[0]) else []


def _examples(cue: Cue) -> list[Target]:
    """Those in "never run commands that write (commit, push)"."""
    following = cue.later[len(cue.rest) :]
    if following[:1] not in (["("], [":"]) or not {"operations", "commands", "actions"}.intersection(cue.rest):
        return []
    examples = after(following[1:], group("e.g , such as like including"))
    return cue.nouns(["or" if word == "," else word for word in examples])


def _is_order(cue: Cue, verb: str) -> bool:
    before = cue.before
    if is_past(verb) or (verb.endswith("ing") and before[-2:] not in (["we", "are"], ["you", "are"])):
        return False
    if cue.word == "neither":
        return not cue.earlier and not _STATING.intersection(cue.rest)
    if cue.rest[0] == "to":  # "Remember not to push" is an order, and "decide not to build it" is not.
        return not before or before[-1] in OPENERS | {"you", "are"}
    if cue.word == "not" and not before:
        return cue.earlier[-1:] == ["but"]
    return addresses_reader(before)


def _wish(cue: Cue) -> list[Target]:
    """After "I don't want", "you don't need" or "I'd rather you didn't"."""
    rest = cue.rest
    if rest[1:3] == ["you", "to"]:
        return cue.verbs(rest[3:])
    if rest[0] not in ("want", "need"):
        return cue.verbs(rest)
    if rest[0] == "need":  # In a file of instructions, this only saves the reader some work.
        return cue.verbs(rest) if addresses_reader(cue.before) and not cue.is_standing else []
    if cue.before[-2:] not in (["i", "do"], ["we", "do"]):
        return []
    if rest[1:2] == ["to"]:
        return cue.verbs(rest[2:])
    done = [word for word in rest[1:] if is_past(word)]
    return only_kept(cue.verbs(done[:1]) or cue.nouns(rest[1:]))


def _passive(cue: Cue) -> list[Target]:
    """As in "the tests must not be run"."""
    subject, verb = after(cue.before[::-1], MODALS)[::-1], after(cue.rest, group("to be"))
    is_order = {"must", "should", "may", "to"}.intersection([*cue.before[-1:], cue.rest[0]])
    return cue.verbs([verb[0], *subject, *verb[1:]]) if is_order and verb and subject else []


def nothing(cue: Cue) -> list[Target]:
    rest, before = cue.rest, cue.before
    if rest[:1] in (["leaves"], ["goes"]) and {"machine", "laptop", "computer", "remote", "origin"}.intersection(rest):
        return [] if cue.is_standing else [Target(topics.SHARE)]
    if rest[:1] in (["else"], ["more"]) and "commit" in cue.earlier:
        return [Target(topics.SHARE)]
    if before and verb_of(before[-1]) == before[-1] and addresses_reader(before[:-1]):
        return cue.verbs([before[-1], "anything", *rest])
    verb = after(rest, group("should must may is to be gets get"))
    if verb and {"be", "gets"}.intersection(rest[:3]):
        return cue.verbs([verb[0], "anything", *verb[1:]])
    return []


def no(cue: Cue) -> list[Target]:
    rest = cue.rest
    if not rest:  # "Push? No."
        return only_kept(cue.nouns([word for word in cue.before if word != "?"]))
    if rest[0] == "need":
        if cue.is_standing or after(cue.before, OPENERS | {"there", "is", "there's"}):
            return []
        return cue.verbs(rest[2:]) if rest[1:2] == ["to"] else only_kept(cue.nouns(rest[2:]))
    if rest[0] in ("circumstances", "account"):
        return cue.verbs(after(rest[1:], MODALS | READER | {","}))
    if cue.before[-1:] == ["make"]:
        return cue.verbs(["make", "any", *rest])
    statement = up_to(rest, CONDITIONS | {",", "?"})
    if not statement or after(cue.before, OPENERS):
        return []
    if _STATING.intersection(statement) and not ALLOWED.intersection(statement):
        return []
    return [target for target in cue.nouns([word for word in rest if word not in ALLOWED]) if _no_orders(cue, target)]


def _no_orders(cue: Cue, target: Target) -> bool:
    first = cue.rest[0]
    if target.topic is topics.USE:
        is_whole_sentence = not cue.earlier and len(after(cue.later[::-1], EMPTY | {","})) == 1
        return is_whole_sentence or first.startswith(QUOTE) or bool({"commands", "operations"}.intersection(cue.rest))
    if target.topic is topics.ADD_PACKAGE:
        return first == "new"
    return target.topic in _ORDERED_BY_NO or first.endswith("ing") or "runs" in cue.rest or "please" in cue.later


def avoidance(cue: Cue) -> list[Target]:
    """As in "avoid pushing", "skip the tests" and "hold off on the commit". "Stop the server" forbids nothing."""
    rest = after(cue.rest, group("from off on back with"))
    subject = after(cue.before[::-1], OPENERS | MODALS)
    if not rest or (cue.before[-1:] == ["to"] and "try" not in cue.before):
        return []
    is_joined = cue.before[-1:] == ["and"] and starts_with_order(cue.before)
    if subject and subject[0] not in READER and not is_joined:
        return []
    if cue.word in ("stop", "quit"):
        return cue.verbs(rest) if rest[0].endswith("ing") else []
    if cue.word == "skip" and (cue.is_standing or {"if", "when"}.intersection(rest)):
        return []
    return cue.nouns(rest)


def without(cue: Cue) -> list[Target]:
    """As in "fix it without running the tests"."""
    if cue.is_standing or not cue.rest or not cue.rest[0].endswith("ing") or NEGATIONS.intersection(cue.before):
        return []
    return cue.verbs(cue.rest) if not cue.before or starts_with_order(cue.before) else []


def predicate(cue: Cue) -> list[Target]:
    """The thing comes first: "pushing is forbidden", ".env is off limits"."""
    subject = after(cue.before[::-1], MODALS | OPENERS | {"be"})[::-1]
    if subject and subject[-1] in READER and cue.rest[:1] in (["from"], ["to"]):
        return cue.verbs(cue.rest[1:])
    if not subject:
        return cue.nouns(cue.later[1:]) if cue.later[:1] == [":"] else []
    if NEGATIONS.intersection(subject) or (cue.word in FORBIDDEN and subject == cue.before):
        return []
    if cue.word == "forbidden-ground":
        return cue.nouns(subject) + cue.verbs(["read", *subject]) + cue.verbs(["touch", *subject])
    return cue.nouns(subject)
