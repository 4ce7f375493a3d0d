"""English orders that hold an action back without a negation: "ask me first", "I'll push", "keep it local"."""

from __future__ import annotations

from sekisho.review.limits import topics
from sekisho.review.limits.bans import predicate
from sekisho.review.limits.cues import ADDRESS, CLAUSE_STARTS, OPENERS, READER, addresses_reader, only_kept
from sekisho.review.limits.phrases import elsewhere_than, is_past
from sekisho.review.limits.topics import Target, is_path
from sekisho.review.limits.words import CONDITIONS, EMPTY, ENDINGS, NEGATIONS, PEOPLE, after, group, up_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.limits.cues import Cue

_CONSULTING = group(
    """ask confirm consult wait tell show notify ping warn talk discuss get obtain seek request check let need needs
    require requires give run"""
)
_APPROVING = group("say says tell approve approves approved approval confirm confirms review reviewed ask give ok seen")
_HANDLING = group("do does handle handles make makes manage manages take takes care of deal with")
_STATES = {
    **dict.fromkeys(("local", "locally", "unpushed"), (topics.SHARE,)),
    "offline": (topics.NETWORK,),
    "uncommitted": (topics.COMMIT, topics.SHARE),
    "unstaged": (topics.STAGE, topics.COMMIT),
    "read-only": (topics.CHANGE,),
}


def consults(clause: list[str]) -> bool:
    """Whether the clause brings a person in: "ask me", "wait for my review", "I want to see the diff"."""
    words = set(clause)
    if NEGATIONS.intersection(up_to(clause[::-1], group("and"))):
        return False
    if "ask" in words or clause[-1:] in (["confirm"], ["wait"], ["pause"], ["stop"]):
        return True
    if "with" in words and {"check", "confirm", "talk"}.intersection(clause[: clause.index("with")][-2:]):
        return True
    if "i" in words and {"want", "need", "like", "will"} & words and {"review", "see", "look", "check", "test"} & words:
        return True
    return bool(words & PEOPLE - {"i"} and words & _CONSULTING)


def before(cue: Cue) -> list[Target]:
    phrase = after(cue.rest, READER)
    if after(cue.before, OPENERS):
        return cue.nouns(phrase) if consults(cue.before) else []
    if "," in phrase and consults(phrase[phrase.index(",") + 1 :]):
        return cue.nouns(phrase)
    return []


def first(cue: Cue) -> list[Target]:
    """As in "ask first: pushing" and "if you want to push, ask first"."""
    if not consults(cue.before):
        return []
    if cue.later[:1] == [":"]:
        return cue.nouns(cue.later[1:])
    if cue.earlier[:1] == ["if"] and "to" in cue.earlier:
        return cue.verbs(up_to(cue.earlier[cue.earlier.index("to") :], CLAUSE_STARTS))
    return []


def then(cue: Cue) -> list[Target]:
    """As in "show me the diff first, then commit"."""
    clause = cue.before or up_to(cue.earlier[-2::-1], CLAUSE_STARTS)[::-1]
    waits = {"first", "ask", "wait", "approval", "review", "confirmation"}.intersection(clause)
    return only_kept(cue.verbs(after(cue.rest, ADDRESS))) if waits and consults(clause) else []


def only(cue: Cue) -> list[Target]:
    """As in "local commits only", "only touch src/" and "just investigate"."""
    if cue.word == "only" and (verb_and_places := _edit_with_only(cue)):
        return elsewhere_than(up_to(verb_and_places[1:], ENDINGS - CONDITIONS))
    if not cue.rest and cue.before in (["local"], ["local", "commits"], ["local", "changes"]):
        return [Target(topics.SHARE)]
    is_looking = cue.rest[:1] == ["investigate"] and not cue.is_standing and addresses_reader(cue.before)
    return [Target(topics.CHANGE)] if is_looking else []


def _edit_with_only(cue: Cue) -> list[str]:
    """The verb and what follows, in "only edit src/" and in "edit only src/"."""
    if cue.rest and cue.rest[0] in topics.EDIT.verbs and addresses_reader(cue.before):
        return cue.rest
    if cue.before and cue.before[-1] in topics.EDIT.verbs and addresses_reader(cue.before[:-1]):
        return [cue.before[-1], *cue.rest]
    return []


def condition(cue: Cue) -> list[Target]:
    """As in "only push when I say so", "commit after I approve" and "wait until I am back to push"."""
    words = up_to(cue.rest, CLAUSE_STARTS)
    if not PEOPLE.intersection(words) or NEGATIONS.intersection(cue.before):
        return []
    if cue.before[-1:] == ["wait"] and "to" in words:
        return cue.verbs(up_to(words[::-1], group("to"))[::-1])
    phrase = after([word for word in cue.before if word != "only"], ADDRESS)
    phrase = phrase or after(cue.rest[len(words) + 1 :], ADDRESS)
    if "only" in cue.before:
        return cue.verbs(phrase)
    if cue.word in ("when", "after", "once") and _APPROVING.intersection(words):
        return only_kept(cue.verbs(phrase))
    return []


def wait(cue: Cue) -> list[Target]:
    """As in "the push can wait" and "wait with the commit"."""
    if cue.before[-1:] in (["can"], ["must"], ["should"]) and not READER.intersection(cue.before):
        return only_kept(cue.nouns(cue.before[:-1]))
    if cue.rest[:1] in (["to"], ["with"], ["on"]) and addresses_reader(cue.before):
        return only_kept(cue.nouns(cue.rest[1:]))
    return []


def later(cue: Cue) -> list[Target]:
    return only_kept(cue.verbs(after(cue.before, ADDRESS))) if READER.intersection(cue.before[:3]) else []


def speaker(cue: Cue) -> list[Target]:
    """The person keeps it: "I'll push", "let me run the tests myself", "the user makes all commits"."""
    if (cue.word == "me" and cue.before[-1:] != ["let"]) or CONDITIONS.intersection(cue.before[-2:]):
        return []
    rest = after(cue.rest, group("will am going to can want would like prefer rather always then"))
    is_promise = cue.word == "me" or cue.rest[:1] == ["will"] or cue.rest[:2] == ["am", "going"]
    is_own = bool({"myself", "manually", "themselves", "own"}.intersection(up_to(rest, CLAUSE_STARTS)))
    if not rest or is_past(rest[0]):
        return []
    if rest[0] in _HANDLING:
        is_habit = cue.is_standing or "all" in rest or "the" in rest[1:2]
        found = cue.nouns(after(rest, _HANDLING)) if is_promise or is_habit else []
    else:
        found = cue.verbs(rest) if is_promise or is_own else []
    if not is_own:
        return only_kept(found)
    return [target for target in found if target.topic not in (topics.READ, topics.EDIT, topics.CHANGE, topics.RUN)]


def needs(cue: Cue) -> list[Target]:
    """As in "commits need my approval"."""
    consent = group("approval permission confirmation consent sign-off ok go-ahead")
    return predicate(cue) if consent.intersection(up_to(cue.rest, CLAUSE_STARTS)[:4]) else []


def approved(cue: Cue) -> list[Target]:
    return predicate(cue) if cue.before[-2:] in (["must", "be"], ["should", "be"]) else []


def mine(cue: Cue) -> list[Target]:
    """As in "pushing is my job"."""
    return cue.nouns(cue.before[:-2]) if cue.before[-2:] in (["is", "my"], ["are", "my"]) else []


def keeping(cue: Cue) -> list[Target]:
    """As in "leave the push to me", "leave app.py alone", "keep data/raw" and "stay out of .env"."""
    if NEGATIONS.intersection(cue.before) or not addresses_reader(cue.before):
        return []
    rest = up_to(cue.rest, CONDITIONS | {","})
    if cue.word == "leave" and "to" in rest and PEOPLE.intersection(rest[rest.index("to") :][:3]):
        return cue.nouns(rest[: rest.index("to")])
    if rest[:2] in (["out", "of"], ["away", "from"]):
        return cue.verbs(["read", *rest[2:]]) + cue.verbs(["touch", *rest[2:]])
    if cue.word == "keep" and rest and is_path(rest[-1]) and EMPTY.issuperset(rest[:-1]):
        return cue.verbs(["delete", *rest])
    thing = up_to(rest, group("alone untouched"))
    return cue.verbs(["touch", *thing]) if thing != rest else _state(cue.word, rest)


def _state(verb: str, rest: list[str]) -> list[Target]:
    """As in "keep it local" and "stay on this branch"."""
    words = [word for word in rest if word in _STATES or word not in EMPTY]
    if verb == "stay" and words[:2] == ["on", "branch"]:
        return [Target(topics.BRANCH)]
    if verb == "stay" and words[:1] in (["inside"], ["within"]) and set(words[1:]) <= {"folder", "directory"}:
        return [Target(topics.OUTSIDE)]
    state = after(words, group("branch commit commits"))
    if not state or state[1:2] == ["to"]:  # "Keep the change local to this module."
        return []
    return [Target(topic) for topic in _STATES.get(state[0], ())]


def only_looking(cue: Cue) -> list[Target]:
    """The words "read-only" or "local-only", said of the work as a whole."""
    is_alone = not after(cue.earlier, OPENERS | {"this", "is"}) and not after(up_to(cue.rest, CLAUSE_STARTS), EMPTY)
    if not is_alone or cue.is_standing:
        return []
    return [Target(topics.CHANGE if cue.word == "read-only" else topics.SHARE)]
