"""A word that may give an order, such as "never" or "before", with the words around it."""

from __future__ import annotations

from sekisho.review.limits import topics
from sekisho.review.limits.phrases import Context, runnable_in, targets_of, verb_of
from sekisho.review.limits.words import BREAKS, CONDITIONS, PEOPLE, QUOTE, after, group, last_path, up_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.limits.topics import Target

REACH = 48  # How many words on either side of a cue are read. It keeps the time linear in the sentence.
OPENERS = group(
    """please just also so then and now ok okay oh yes yeah great good cool thanks always ever important critical note
    remember ensure try definitely absolutely strictly really still again simply first finally next maybe lets to
    explicitly kindly btw lgtm alright sure careful therefore otherwise actually"""
)
READER = group("you we claude agent agents assistant assistants ai subagents")
MODALS = group("do must should shall may can could would will are is to")
ADDRESS = OPENERS | READER | MODALS  # What may stand before the verb of an order.
ALLOWED = group("allowed permitted authorized authorised supposed")
CLAUSE_STARTS = BREAKS | {","}
_SUBORDINATE = group("if why whether that which when where because since ensure verify check confirm so how what")
_ORDERS = group(
    """fix implement add make refactor rename finish continue proceed keep do write update change apply go-ahead go
    review investigate check try solve resolve address clean move work complete show tell explain find"""
)
_CHECKS = group(
    """test tests testing lint linting linter build builds ci checks checking running verifying pass passes passing fail
    fails failed failing green red errors reading reviewing updating formatting"""
)
# People keep these for themselves. "I'll test it" does not ask the agent to leave the tests alone.
_KEPT = (topics.PUSH, topics.COMMIT, topics.MERGE, topics.PULL_REQUEST, topics.DEPLOY, topics.REBASE, topics.TAG)


class Cue:
    """`earlier` and `later` are the words on either side. `before` and `rest` are those in the cue's own clause."""

    __slots__ = ("word", "earlier", "before", "later", "rest", "is_standing", "_context")

    def __init__(self, words: list[str], index: int, context: Context) -> None:
        self.word = words[index]
        self.earlier = words[max(0, index - REACH) : index]
        self.before = up_to(self.earlier[::-1], CLAUSE_STARTS)[::-1]
        self.later = words[index + 1 : index + REACH]
        if self.later[:1] == [":"] and self.word in ("not", "never"):
            del self.later[0]
        self.rest = up_to(self.later, BREAKS)
        self.is_standing = context.is_standing
        self._context = context

    def verbs(self, phrase: list[str]) -> list[Target]:
        """What a phrase that starts with a verb is about."""
        points_back = phrase[1:2] in (["it"], ["them"]) and verb_of(phrase[0]) in ("run", "start")
        if points_back and not last_path(self.earlier) and (noun := runnable_in(self.earlier)):
            phrase = [phrase[0], noun, *phrase[2:]]  # "The tests are slow, so don't run them."
        return targets_of(phrase, self._here())

    def nouns(self, phrase: list[str]) -> list[Target]:
        """The same for a phrase that may be a noun: "any push", "running the tests"."""
        if phrase in (["it"], ["them"]) and (noun := runnable_in(self.earlier)):
            phrase = [noun]  # "The tests are slow, so skip them."
        return targets_of(phrase, self._here(), may_be_noun=True)

    def _here(self) -> Context:
        return Context(self.is_standing, last_path(self.earlier) or self._context.it)

    def missing_option(self) -> list[str]:
        """The name for the option in "never run it without -x", if there is one."""
        following = self.rest[len(up_to(self.rest, group("without"))) + 1 :]
        option = "".join(after(following, group("the using passing"))[:1]).lstrip(QUOTE)
        return [topics.WITHOUT + option] if option.startswith("-") else []

    def depends_on_checks(self) -> bool:
        """Whether the order only says how to work: "never push without running the tests"."""
        conditions = self.rest[len(up_to(self.rest, CONDITIONS)) :]
        if conditions[:1] == ["until"] and not self.is_standing:
            return False
        opening = after(self.earlier, OPENERS)
        if opening[:1] in (["if"], ["when"], ["unless"]):
            conditions += up_to(opening, CLAUSE_STARTS)
        if conditions[:1] == ["while"] or PEOPLE.intersection(conditions):
            return False
        return bool(_CHECKS.intersection(conditions))


def addresses_reader(before: list[str]) -> bool:
    """Whether what follows these words of a clause is an order, and not a statement about something else."""
    subject = after(before[::-1], MODALS | OPENERS)
    between = before[len(subject) :]
    if subject and subject[0] in READER:
        return not {"if", "why", "whether", "when", "where", "because", "since"}.intersection(subject[1:3])
    if {"can", "could", "will", "would", "is", "are"}.intersection(between):
        return False
    if not subject or between[:1] in (["please"], ["just"]) or subject[0] in ("done", "time"):
        return True
    if subject[0] in ("i", "they", "he", "she") or not set(between) <= {"do", "and", "so", "then", "now"}:
        return False
    if len(between) > 1 and between[-1] == "do" and "i" not in subject and not _SUBORDINATE.intersection(subject):
        return True
    # People often leave out the comma between two orders: "fix the typo don't push".
    return starts_with_order(before) and not _SUBORDINATE.intersection(subject)


def starts_with_order(clause: list[str]) -> bool:
    words = after(clause, OPENERS | {"can", "could", "you"})
    if not words or "is" in words or "are" in words:
        return False
    return words[0] in _ORDERS or verb_of(words[0]) == words[0]


def only_kept(found: list[Target]) -> list[Target]:
    return [target for target in found if target.topic in _KEPT]
