"""What an English sentence forbids, and what it asks for. Each cue word has a function that reads around it."""

from __future__ import annotations

from sekisho.review.limits import bans, reservations, topics
from sekisho.review.limits.cues import ADDRESS, ALLOWED, CLAUSE_STARTS, OPENERS, REACH, READER, Cue
from sekisho.review.limits.phrases import Context, is_past, targets_of, verb_of
from sekisho.review.limits.topics import Target
from sekisho.review.limits.words import BREAKS, CONDITIONS, EMPTY, NEGATIONS, after, group, last_path, up_to, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_READERS: dict[str, Callable[[Cue], list[Target]]] = {
    word: reader
    for cues, reader in (
        ("not never neither", bans.negation),
        ("no", bans.no),
        ("nothing", bans.nothing),
        ("avoid skip stop quit refrain hold postpone", bans.avoidance),
        ("without", bans.without),
        (" ".join(bans.FORBIDDEN), bans.predicate),
        ("before", reservations.before),
        ("first", reservations.first),
        ("when if after once until", reservations.condition),
        ("then", reservations.then),
        ("only just", reservations.only),
        ("wait", reservations.wait),
        ("later tomorrow", reservations.later),
        ("i me user", reservations.speaker),
        ("need needs require requires", reservations.needs),
        ("approved confirmed", reservations.approved),
        ("job responsibility", reservations.mine),
        ("keep leave stay remain work", reservations.keeping),
        ("read-only local-only", reservations.only_looking),
    )
    for word in cues.split()
}
_PERMITTING = OPENERS | group("you we can could may would should feel free go-ahead are allowed it's fine time ready")
_GOING_ON = group("fix implement add apply make proceed continue go do change update write refactor edit")
_WANTING = (["i", "want", "you", "to"], ["i", "need", "you", "to"], ["would", "like", "you", "to"])
_POINTING = group("it it's them this these")


def forbidden_by(sentence: str, lead: str, previous: str, is_standing: bool) -> list[Target]:
    """`lead` opens the list that the sentence is an item of. `previous` is the sentence before. Either may be ""."""
    words = words_of(sentence)
    opening = _opening(lead) if lead else []
    if not opening and _READERS.keys().isdisjoint(words):
        return []
    if _is_question(words):
        return []
    context = Context(is_standing, last_path(words_of(previous)) if _POINTING.intersection(words) else "")
    found = _forbidden(words, context)
    if opening and (item := after(words, OPENERS)):
        found += _of_item(opening, item, context)
    return found


def _is_question(words: list[str]) -> bool:
    """An order may have the form of a question: "could you not push?"."""
    if words[-1:] != ["?"] or "please" in words or words[-2:-1] in (["ok"], ["okay"]):
        return False
    text = " ".join(words)
    return not any(polite in text for polite in ("can you", "could you", "would you"))


def _forbidden(words: list[str], context: Context) -> list[Target]:
    found: list[Target] = []
    for index, word in enumerate(words):
        if word in _READERS:
            cue = Cue(words, index, context)
            targets = _READERS[word](cue)
            if targets and not cue.depends_on_checks():
                found += (Target(target.topic, *target.names, *cue.missing_option()) for target in targets)
    return found


def _of_item(opening: list[str], item: list[str], context: Context) -> list[Target]:
    """An item may be a verb, a noun or a command: "Push", "Force pushes", "`x y`"."""
    cue = Cue([*opening, *item], 0, context)
    if not cue.rest or cue.depends_on_checks():
        return []
    return cue.verbs(cue.rest) if verb_of(cue.rest[0]) else cue.nouns(cue.rest)


def _opening(lead: str) -> list[str]:
    """The words that the items of a list complete, if its lead forbids them: "never", or "never edit"."""
    words = [word for word in up_to(words_of(lead), group("( ,")) if word != ":"]
    words = up_to(words[::-1], BREAKS)[::-1]
    if words[-1:] == ["first"] and reservations.consults(words[:-1]):
        return ["never"]
    if bans.FORBIDDEN.intersection(words) or words[-1:] in (["approval"], ["permission"]):
        is_waived = {"no", "without"}.intersection(words) and not {"not", "never"}.intersection(words)
        return [] if is_waived else ["never"]
    if "before" in words and reservations.consults(words[: words.index("before")]):
        words = ["never", *after(words[words.index("before") + 1 :], READER)]
    subject = up_to(words, group("not never avoid"))
    if subject == words or after(subject, ADDRESS | group("what things actions commands the")):
        return []
    rest = up_to(words[len(subject) + 1 :], CONDITIONS)
    rest = [word for word in rest if word not in EMPTY and word not in ALLOWED | group("to do doing of following")]
    return ["never", *rest] if not rest or verb_of(rest[0]) else []


def asked_by(sentence: str) -> list[Target]:
    """What a sentence tells the reader to do now, or allows them to."""
    words = words_of(sentence)
    if _is_question(words) and words[:2] != ["can", "we"]:
        return []
    found: list[Target] = []
    is_muted = False  # The clause is negated, or says what someone else does.
    for index, word in enumerate(words):
        previous = words[index - 1] if index else ";"
        is_muted = word in NEGATIONS or word in ("i", "will") or (is_muted and previous not in CLAUSE_STARTS)
        opens = previous in CLAUSE_STARTS or previous in ("and", "then", "please", "now")
        if (opens and not is_muted) or words[max(0, index - 4) : index] in _WANTING:
            found += _request(words[index : index + REACH])
    return found


def _request(clause: list[str]) -> list[Target]:
    phrase = after(clause, _PERMITTING)
    goes_on = "go-ahead" in clause[:3] or bool(_GOING_ON.intersection(phrase[:1]))
    found = [Target(topics.CHANGE)] if goes_on else []
    if phrase and not phrase[0].endswith("ing") and not is_past(phrase[0]) and not _is_statement(phrase):
        found += targets_of(phrase, Context(False, ""))
    return found


def _is_statement(phrase: list[str]) -> bool:
    """Whether its first word is a noun after all, as in "push is slow" and "commit failed"."""
    clause = up_to(phrase, CLAUSE_STARTS | group("and it this that what"))[1:3]
    return bool(group("is was will should can do did does failed fails message messages").intersection(clause))
