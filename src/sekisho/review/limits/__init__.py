"""The user's limits: orders to the agent not to do a thing, or to ask first. They only ever make a call ask.

    prose                 a text as sentences, without code, tables and logs
    english, japanese     a sentence as the targets that it forbids or asks for
    words, cues, phrases  English in pieces: its words, those around a word such as "never", and what a phrase is about
    bans, reservations    the ways in which English forbids, with a negation and without one
    topics                what can be forbidden, and the words for it
    texts                 all that for one text, read lazily
    deeds                 a call in the same terms, and whether a target covers it
    situations            standing limits that are about one piece of work, such as a release
    calls                 what the reviewer and the gate call

This file puts the two sides together, in the order in which things were said.
"""

from __future__ import annotations

from sekisho.review.limits import topics
from sekisho.review.limits.texts import text_of
from sekisho.review.limits.topics import is_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sekisho.review.limits.deeds import Deed
    from sekisho.review.limits.texts import Limit, Text
    from sekisho.review.limits.topics import Target, Topic

# Whoever asks for the first has also asked for the others.
_INCLUDES = {
    topics.PULL_REQUEST: (topics.PUSH, topics.COMMIT, topics.STAGE, topics.BRANCH),
    topics.PUSH: (topics.COMMIT, topics.STAGE),
    topics.COMMIT: (topics.STAGE,),
}


def limits_on(
    deeds: Sequence[Deed], messages: Sequence[str], instructions: Sequence[str]
) -> Iterator[tuple[Limit, Deed]]:
    """Each limit that stands against one of the deeds. `messages` are the user's, oldest first.

    A request in a later message lifts a limit. A file of instructions speaks again at every turn, so its limits are
    lifted only by the latest message: one "commit this" does not cancel "never commit unless I ask".
    """
    said = [text_of(message, False) for message in messages]
    forbidding = [index for index, text in enumerate(said) if text.may_forbid]
    standing = [text_of(text, True) for text in instructions]
    for deed in deeds:
        keys = _keys(deed)
        for index in reversed(forbidding):
            for limit in _limits(said[index], keys, deed):
                if not _is_lifted(limit, deed, said[index + 1 :]):
                    yield limit, deed
        for text in standing:
            for limit in _limits(text, keys, deed):
                if not _is_lifted(limit, deed, said[-1:]):
                    yield limit, deed


def _keys(deed: Deed) -> list[Topic | str]:
    """What a sentence must speak of to be about the deed."""
    keys: list[Topic | str] = [topic for topic in deed.topics if topic is not topics.USE]
    if topics.USE in deed.topics:
        words = [word.rpartition("/")[2] for word in deed.words[:3] if word != "run" and " " not in word]
        options = [option for option in deed.options if len(option) > 2]
        keys += filter(None, (*words[:2], *options, *deed.branches))
    return keys


def _limits(text: Text, keys: list[Topic | str], deed: Deed) -> Iterator[Limit]:
    for key in keys:
        for limit in text.limits(key):
            if deed.is_covered_by(limit.target, text.is_standing):
                yield limit


def _is_lifted(limit: Limit, deed: Deed, later: Sequence[Text]) -> bool:
    return any(_lifts(request, limit.target, deed) for text in later for request in text.requests())


def _is_plain_command(forbidden: Target, deed: Deed) -> bool:
    """Whether it is a program with just the verb for the deed, so that "commit this" asks for that very command."""
    words = forbidden.names[0].split()
    return forbidden.topic is topics.USE and len(words) > 1 and any(words[-1] in topic.verbs for topic in deed.topics)


def _lifts(request: Target, forbidden: Target, deed: Deed) -> bool:
    """The request must be as precise as the limit: "push it" does not lift "never push to main"."""
    if forbidden.names and not request.names and not _is_plain_command(forbidden, deed):
        return False
    if request.topic in _INCLUDES and not forbidden.names:
        is_whole = not request.names or (request.topic is not topics.PUSH and not any(map(is_path, request.names)))
        if is_whole and any(topic in deed.topics for topic in (request.topic, *_INCLUDES[request.topic])):
            return True  # How to word a commit or a pull request does not narrow the request for one.
    if not deed.is_covered_by(request, is_standing=True):
        return False
    if request.topic is topics.USE and forbidden.topic is not topics.USE:
        return " " in request.names[0] or len(deed.words) == 1  # It is the command, and not only its program.
    return request.topic is forbidden.topic or request.topic not in topics.WIDE
