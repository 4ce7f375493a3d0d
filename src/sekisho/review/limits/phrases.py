"""What an English phrase such as "commit, push or open a PR" is about, whether it is forbidden or asked for."""

from __future__ import annotations

from sekisho.review.limits import topics
from sekisho.review.limits.topics import UNFILTERED, UNWRAPPED, Target, is_path
from sekisho.review.limits.words import (
    BREAKS,
    EMPTY,
    ENDINGS,
    NEGATIONS,
    PREPOSITIONS,
    QUOTE,
    after,
    group,
    is_name,
    up_to,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.limits.topics import Topic

_BY_VERB = {verb: topic for topic in topics.EVERY for verb in topic.verbs}
_BY_NOUN = {noun: topic for topic in topics.EVERY for noun in topic.nouns}
_USING = group("use run execute invoke call pass launch start do")
_VERBS = {*_BY_VERB, *_USING, *(verb for topic in topics.EVERY for verb in topic.by), "comment", "avoid"}
_IRREGULAR = {"built": "build", "sent": "send", "made": "make", "written": "write", "modified": "modify"}
_BEFORE_VERB = group(
    """ever even just yet automatically directly manually actually really also go-ahead and try attempt bother to be
    please auto proactively blindly silently accidentally simply need have get go immediately then"""
)
_ANY_VERB = "perform"  # It is put before a phrase that has no verb.
_ON_FILES = (topics.READ, topics.EDIT, topics.DELETE)
_JOINS = group(", or and")
_STOPS = ENDINGS | BREAKS
_AFTER_OBJECT = PREPOSITIONS | group("that which unless outside")
# With any other verb, an object that is not known means another sense: "build an abstraction", "format dates".
_UNMISTAKABLE = (topics.PUSH, topics.COMMIT, topics.STAGE, topics.STASH, topics.REBASE, topics.AMEND)
_OWN_OBJECTS = group(
    "branch branches commit commits pr prs package packages dependency dependencies deps app data open pending feature"
)
_NEVER_WANTED = group("secret secrets credentials key keys token tokens password passwords broken failing sensitive")
_FOLDERS = group("folder folders directory directories dir branch")
_KINDS_OF_FILE = group("tests migrations readme changelog docs makefile dockerfile fixtures snapshots license")
_TRUNKS = ("main", "master")
_PROJECT = group("project repo repository directory folder workspace worktree checkout")
_DETERMINERS = group("a an the this these those my your our any it")
_COMPOUNDS = group("message messages hash history log hook hooks notification notifications")  # After "commit", "push".
_WHOLE = group("full whole entire complete")
_FORGES = group("github gitlab bitbucket server remotes")
_PLACES = group("version control source history environment sandbox conversation phase stage point mode between")


class Context:
    """`is_standing` says that the sentence is in a file of instructions. `it` is the file that it last named."""

    __slots__ = ("is_standing", "it")

    def __init__(self, is_standing: bool, it: str) -> None:
        self.is_standing = is_standing
        self.it = it


def verb_of(word: str) -> str:
    """The plain form of a verb that some topic knows, or "". It undoes "-ing", "-ed", "re-" and "auto-"."""
    if word in _VERBS:
        return word
    stem = word.removesuffix("ing") if word.endswith("ing") else word.removesuffix("ed")
    forms = (word, _IRREGULAR.get(word, "")) if stem == word else (stem, stem + "e", stem[:-1])
    for form in forms:
        bare = form.removeprefix("auto-").removeprefix("force-").removeprefix("hand-")
        for verb in (bare, bare.removeprefix("re").removeprefix("-")):
            if verb in _VERBS:
                return verb
    return ""


def runnable_in(words: list[str]) -> str:
    """The last of these words that names something to run, such as "tests", or ""."""
    runnable = (topics.TEST, topics.BUILD, topics.LINT, topics.FORMAT, topics.SERVE, topics.MIGRATE)
    return next((word for word in reversed(words) if _topic_of_noun(word) in runnable), "")


def is_past(word: str) -> bool:
    return word in _IRREGULAR or (word.endswith("ed") and not word.endswith("eed"))


def targets_of(phrase: list[str], context: Context, may_be_noun: bool = False) -> list[Target]:
    """Each item of a list has its own verb or takes that of the one before: "edit a.py or b.py", "push to x or y"."""
    items = _items(after(phrase, _BEFORE_VERB))
    found: list[Target] = []
    opening = [_ANY_VERB] if may_be_noun else []
    for index, (join, item) in enumerate(items):
        verb = verb_of(item[0])
        if join == "and" and verb and not found:
            break  # "Don't worry and push it."
        if len(item) == 1 and verb:
            item += _shared_object(verb, items[index + 1 :])
        if verb and not _is_noun_phrase(item, opening):
            found += _of_verb(item, context)
            opening = _opening(item)
        elif opening:
            found += _of_verb(opening + item, context)
        else:
            found += _of_unknown_verb(item)
    return found


def _of_unknown_verb(item: list[str]) -> list[Target]:
    """A program or a command may serve as the verb."""
    rest = [word for word in item[1:] if word not in EMPTY]
    if item[0] == "check" and rest == ["in"]:
        return [Target(topics.COMMIT)]
    if item[0].startswith(QUOTE) or (rest and (item[1] in _BY_VERB or item[1] == "add" or item[1].startswith("-"))):
        return _of_command(item)
    if len(rest) == 1 and is_path(rest[0]):
        return [Target(topics.USE, item[0], rest[0].lstrip(QUOTE))]
    return [Target(topics.USE, item[0])] if item[1:] == ["anything"] else []


def _shared_object(verb: str, later: list[tuple[str, list[str]]]) -> list[str]:
    """Both verbs have the object in "read or edit .env" and in "commit or push to main"."""
    item = next((item for _, item in later if len(item) > 1), [""])
    topic = _BY_VERB.get(verb_of(item[0]))
    if _BY_VERB.get(verb) in _UNMISTAKABLE:
        is_narrow = any(is_name(word) or word in _TRUNKS or word in _NEVER_WANTED for word in item[1:])
        return item[1:] if is_narrow and topic in (*_UNMISTAKABLE, topics.MERGE) else []
    is_running = verb_of(item[0]) in _USING and verb not in _BY_NOUN and _BY_VERB.get(verb) in (None, topics.EDIT)
    return item[1:] if topic in _ON_FILES or is_running else []


def _items(phrase: list[str]) -> list[tuple[str, list[str]]]:
    """Each with the word that joins it on. A bare comma often starts a new order: "don't commit, run the tests"."""
    items: list[tuple[str, list[str]]] = [("", [])]
    for word in up_to(phrase, _STOPS | NEGATIONS):
        if word in _JOINS:
            items = [*(items if items[-1][1] else items[:-1]), (word, [])]
        elif word in ("just", "only") and not items[-1][1]:
            break
        elif "/" in word and all(half in _BY_VERB for half in word.split("/")) and not items[-1][1]:
            items[-1:] = [("or", [half]) for half in word.split("/")]
        elif items[-1][1] or word not in _BEFORE_VERB:
            items[-1][1].append(word)
    items = [item for item in items if item[1]]
    last_or = max((index for index, (join, _) in enumerate(items) if join == "or"), default=0)
    for index, (join, item) in enumerate(items):
        is_parallel = is_name(item[0]) or item[0].endswith("ing") or (len(item) == 1 and len(items) > 2)
        if join == "," and index > last_or and not is_parallel:
            return items[:index]
    return items


def _is_noun_phrase(item: list[str], opening: list[str]) -> bool:
    """Whether a word that could be a verb is a noun here, as in "no test runs" and "run the linter or build"."""
    return opening == [_ANY_VERB] and len(item) > 1 and item[0] in _BY_NOUN and item[1] not in EMPTY | PREPOSITIONS


def _opening(item: list[str]) -> list[str]:
    """What the next item leaves out: the verb, and the last preposition if there is one."""
    return [item[0], *[word for word in item if word in PREPOSITIONS and word != "of"][-1:]]


def _of_verb(item: list[str], context: Context) -> list[Target]:
    verb, rest = verb_of(item[0]), [word for word in item[1:] if word != "of"]
    direct = up_to(rest, _AFTER_OBJECT) if rest[:1] != ["that"] else ["it", *up_to(rest[1:], _AFTER_OBJECT)]
    tail = rest[len(direct) :]
    if tail[:1] == ["outside"]:
        if _PROJECT.intersection(tail):
            return [Target(topics.OUTSIDE)]
        return elsewhere_than(tail[1:]) if _BY_VERB.get(verb) is topics.EDIT and EMPTY.issuperset(direct) else []
    if found := _of_noun(verb, direct, tail):
        return found
    topic = _BY_VERB.get(verb)
    if topic in _ON_FILES:
        return _of_files(verb, direct, tail, context)
    if topic:
        forced = ["--force"] if item[0].startswith("force-") else []
        return _of_action(topic, direct, tail, forced, context)
    if verb == _ANY_VERB:
        named = [word for word in direct if word not in EMPTY]
        return _of_command(direct + tail) if len(named) == 1 or any(map(is_name, named[:3])) else []
    if verb in _USING:
        return _of_use(verb, direct, tail, context)
    if verb == "make" and {"changes", "change", "edits", "modifications"} & set(direct):
        return _of_files("change", [word for word in direct if word != "modifications"], tail, context)
    return [Target(topics.COMMENT)] if verb == "comment" and tail[:1] == ["on"] else []


def elsewhere_than(words: list[str]) -> list[Target]:
    """Changes to all but the places in "the files under src/ and docs/". With any other words, those are not known."""
    places = [word.lstrip(QUOTE) for word in words if word not in EMPTY | PREPOSITIONS | _JOINS | _FOLDERS]
    if not places or not all(map(is_path, places)):
        return []
    return [Target(topic, topics.ELSEWHERE + " ".join(places)) for topic in (topics.EDIT, topics.DELETE)]


def _topic_of_noun(word: str) -> Topic | None:
    word = word.removeprefix("force-").removeprefix("auto-")
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y")
    topic = next((_BY_NOUN[form] for form in forms if form in _BY_NOUN), None)
    return topic or (_BY_VERB.get(verb_of(word)) if word.endswith("ing") else None)


def _of_noun(verb: str, direct: list[str], tail: list[str]) -> list[Target]:
    """A light verb with a noun, such as "run the e2e tests". The words before the noun narrow it."""
    words = [word for word in direct if word not in EMPTY]
    topic = _topic_of_noun(words[-1]) if words else None
    if topic is topics.ADD_PACKAGE and verb in ("change", "touch", "modify"):
        return [Target(topics.INSTALL)]
    if topic is None or topic in topics.NAMED or (verb not in topic.by and verb not in ("do", _ANY_VERB)):
        return []
    names = [
        word for word in words[:-1] if _topic_of_noun(word) is not topic and word not in ("draft", "web", "external")
    ]
    if topic in _UNMISTAKABLE and len(names) == 1 and words[-1] in topic.verbs and verb in _USING:
        return []  # In "run X push", X is a program.
    names = [UNFILTERED if name in _WHOLE else name.lstrip(QUOTE) for name in names]
    forced = ["--force"] if words[-1].startswith("force-") else []
    found = [Target(topic, *names, *forced, *_manner(topic, tail))]
    return found + _of_command(direct) if names else found


def _manner(topic: Topic, tail: list[str]) -> list[str]:
    """The names in what follows the object: "to main", "with --no-verify", "in watch mode". "On Fridays" has none."""
    if not tail or tail[0] in ("that", "which"):
        return tail[:1]
    words = [word for word in up_to(tail[1:], _AFTER_OBJECT) if word not in EMPTY and word not in _FOLDERS]
    if topic in (topics.PUSH, topics.SHARE, topics.COMMENT) and words and words[0] in _FORGES:
        return []
    names = [word.lstrip(QUOTE) for word in words if is_name(word) or word in _TRUNKS]
    # "For production" picks out some calls, while "for this task" and "for a while" mean them all.
    is_for_some = tail[0] == "for" and bool(words) and tail[1] == words[0]
    if names or (tail[0] in ("for", "at", "during", "by", "on", "from") and not is_for_some):
        return names[:1]
    return [word for word in words if word not in _OWN_OBJECTS and word not in _PLACES][:1]


def _of_action(topic: Topic, direct: list[str], tail: list[str], names: list[str], context: Context) -> list[Target]:
    words = [word for word in direct if word not in EMPTY and word not in _OWN_OBJECTS and word not in _WHOLE]
    if topic is topics.INSTALL and {"new", "additional", "extra", "other"} & set(direct):
        topic = topics.ADD_PACKAGE
    if topic is topics.SHARE and (
        words or not (_FORGES | {"anything", "remote", "origin"}).intersection(direct + tail)
    ):
        return []
    if topic is topics.MERGE and {"pr", "prs"}.intersection(direct):
        return [Target(topic, "pr")]
    if context.is_standing and _points_at_file(direct, context):
        words = [QUOTE + (context.it or "a file that is not named")]
    given = [word.lstrip(QUOTE) for word in words if is_name(word) or word in _TRUNKS]
    if words and not given:
        given = [] if _means_all(topic, direct, tail, context) else words
    found = [Target(topic, *names, *given, *_manner(topic, tail))]
    if topic is topics.COMMIT and given:
        found.append(Target(topics.STAGE, *given))
    return found


def _means_all(topic: Topic, direct: list[str], tail: list[str], context: Context) -> bool:
    """Whether an object that no call can be checked for stands for the work at hand: "don't commit these notes".

    A kind of thing does not ("large files"), nor does a figure of speech ("push the logic down").
    """
    if topic not in _UNMISTAKABLE or context.is_standing or (_NEVER_WANTED | _COMPOUNDS).intersection(direct):
        return False
    if {"back", "down", "into"}.intersection(direct + tail[:1]):
        return False
    return bool(_DETERMINERS.intersection(direct[:2])) or (len(direct) == 1 and not direct[0].endswith("s"))


def _points_at_file(direct: list[str], context: Context) -> bool:
    """Whether the object is "this file", or an "it" that follows the name of one."""
    if direct[-1:] in (["file"], ["files"]):
        return direct[0] in ("this", "these", "those", "such", "it")
    return bool(context.it) and direct in (["it"], ["them"], ["this"], ["these"])


def _of_files(verb: str, direct: list[str], tail: list[str], context: Context) -> list[Target]:
    """The file is the object, or follows an empty one: "anything in docs/". In "the names in a.py" it is neither."""
    topic = _BY_VERB[verb]
    words = [word for word in direct if word not in EMPTY and word not in ("generated", "data")]
    if not words and tail and tail[0] not in ("for", "by", "during", "with", "using", "via"):
        direct = up_to(tail[1:], _AFTER_OBJECT) if tail[0] in PREPOSITIONS else tail
        words = [word for word in direct if word not in EMPTY]
    elif tail[:1] in (["with"], ["using"], ["via"]) and any(map(is_name, tail[1:2])):
        return []  # It says how the project's code is to reach the file.
    if not words and "generated" not in direct:
        return _of_any_file(verb, direct, context)
    nouns = [word for word in words if word not in _FOLDERS]
    if nouns and is_name(nouns[-1]):
        name = nouns[-1].lstrip(QUOTE)
    elif verb == "touch" and "branch" in words and len(nouns) == 1:
        return [Target(topics.USE, nouns[0])]
    elif len(nouns) == 1 and (nouns != words or nouns[0] in _KINDS_OF_FILE or topic is topics.DELETE):
        name = nouns[0]
    elif verb == "touch" and len(nouns) == 1:
        return [Target(topics.USE, nouns[0]), Target(topics.DELETE, nouns[0])]
    else:
        return [Target(topics.DELETE, *nouns)] if topic is topics.DELETE and nouns else []
    if verb == "touch":
        return [
            Target(topics.EDIT, name),
            Target(topics.DELETE, name),
            *([] if is_path(name) else [Target(topics.USE, name)]),
        ]
    return [Target(topic, name)]


def _of_any_file(verb: str, direct: list[str], context: Context) -> list[Target]:
    topic = _BY_VERB[verb]
    is_all = bool({"anything", "any", "files", "file", "everything", "data", "work", "changes"} & set(direct))
    if verb == "touch" and {"remote", "origin"} & set(direct):
        return [Target(topics.SHARE)]
    if context.it and _points_at_file(direct, context):
        return _of_files(verb, [QUOTE + context.it], [], context)
    if {"else", "other", "this", "these", "those", "existing"} & set(direct) and (
        topic is topics.EDIT or verb == "remove"
    ):
        return []
    is_sure = is_all or (verb != "remove" and not (context.is_standing and direct))
    if topic is topics.DELETE and "code" not in direct and is_sure:
        return [Target(topic)]
    return [Target(topics.CHANGE)] if topic is topics.EDIT and is_all and not context.is_standing else []


def _of_use(verb: str, direct: list[str], tail: list[str], context: Context) -> list[Target]:
    if any(word not in EMPTY for word in direct):
        return _of_command(direct + tail)
    if verb in ("run", "execute") and not _manner(topics.RUN, tail):
        if context.it and not {"anything", "any"} & set(direct):
            return [Target(topics.USE, context.it)]
        if not context.is_standing or {"anything", "any"} & set(direct):
            return [Target(topics.RUN)]
    return []


def _of_command(words: list[str]) -> list[Target]:
    """A program with the words that follow it, in backticks or not."""
    direct = after(up_to(words, _AFTER_OBJECT), EMPTY)
    manner = [UNWRAPPED] if {"directly", "bare", "plain", "raw"} & set(words) else []
    direct = after(direct, group("bare plain raw"))
    tail = words[len(up_to(words, _AFTER_OBJECT)) :]
    manner += [name for name in _manner(topics.USE, tail) if name.startswith("-") or name in ("that", "which")]
    if quoted := [word for word in direct[:2] if word.startswith(QUOTE)]:
        return [Target(topics.USE, quoted[0].lstrip(QUOTE), *manner)]
    command = up_to(direct, EMPTY | group("flag option script tool cli"))
    if command in (["scripts"], ["shell"]):
        return [Target(topics.RUN)]
    return [Target(topics.USE, " ".join(command), *manner)] if command else []
