"""What a database client's queries make of its command. These go in an entry's `refine`.

Only reads of a database on this machine are cleared. Destroying data is blocked, unless the database is one that its
name or place marks as disposable.
"""

from __future__ import annotations

import re
from contextlib import suppress

from sekisho.effects.files import READ
from sekisho.programs.actions import Action, Hazard, Unsure
from sekisho.programs.name_hints import SHARED_SYSTEMS, word_among
from sekisho.programs.outputs import command_of
from sekisho.programs.service_verbs import is_this_machine
from sekisho.syntax.sketch import is_known
from sekisho.syntax.sql import Meaning, files_in, meaning_of
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project

_DISPOSABLE = frozenset("test tests testdb tmp temp scratch".split())
_SECRET_NAMES = (
    r"(?i)passw|secret|credential|(?:api|private|access)_?key|(?<![a-z])token(?![a-z_])|_token\b|cookies|logins"
    r"|(?:api|auth|access|refresh)_tokens|pg_(?:shadow|authid|user_mapping|subscription)|mysql\W+(?:user|global_priv)"
)
# The commands of the clients' own shells that only show something, or choose how it is shown.
_PSQL_SHOWS = r"(?m)^[ \t]*\\(?:d[a-zA-Z]{0,3}|l|list|x|z|conninfo|timing)\+?(?: [\w.*\" ]*)?;?$"
_SQLITE_SHOWS = (
    r"(?m)^\.(?:tables?|schema|fullschema|indexes|indices|databases|dbinfo|headers?|mode|width|timer|show|quit|exit)"
    r"(?: [\w%. -]*)?$"
)
_REDIS_READS = frozenset(
    """ping info dbsize time keys scan type ttl pttl exists get mget strlen hget hmget hgetall hkeys hvals hlen hexists
    hscan lrange llen lindex smembers scard sismember sscan zrange zrevrange zrangebyscore zcard zcount zscore zrank
    zscan xlen xrange xrevrange xinfo xpending role lastsave""".split()
)
_MONGO_VALUE = r"""(?>(?:[\w\s{}\[\]:,.$-]|"[^"\\]*"|'[^'\\]*'|(?<=ObjectId)\(['"]\w+['"]\))*)"""
_MONGO_READ = (
    r"show (?:dbs|databases|collections)|db(?:\.\w+)?(?:\.(?:find|findOne|count|countDocuments|distinct|getIndexes"
    r"|estimatedDocumentCount|stats|version|getName|getCollectionNames|getCollection|getSiblingDB|sort|limit|skip"
    rf"|pretty|toArray)\({_MONGO_VALUE}\))+;?"
)


def harm_in_queries(part: Part, project: Project) -> Hazard | None:
    """For a client that is never cleared. Any of its words may be SQL."""
    texts = [re.sub(r"^--\w+=", "", word) for word in part.sketch[1:]] + _input_of(part)
    texts += _sql_in_files(part, project, is_local=False)
    return _hazard(max(map(meaning_of, texts), default=Meaning.UNSURE))


def postgres(part: Part, project: Project) -> Action | Hazard:
    command = command_of(part)
    queries = command.all_values("--command")
    if command.all_values("--list"):
        queries.append("show databases")
    names = command.all_values("--dbname") + sketches_of(command.operands[:1])
    is_plain = all(value.startswith("ON_ERROR_STOP=") for value in command.all_values("--set"))
    return _judge(
        part, project, queries, lambda text: meaning_of(re.sub(_PSQL_SHOWS, "", text)), names, is_plain=is_plain
    )


def mysql(part: Part, project: Project) -> Action | Hazard:
    command = command_of(part)
    names = command.all_values("--database") + sketches_of(command.operands[:1])
    return _judge(
        part, project, command.all_values("--execute"), lambda text: meaning_of(text.removesuffix("\\G")), names
    )


def sqlite(part: Part, project: Project) -> Action | Hazard:
    command = command_of(part)
    name, *queries = sketches_of(command.operands) or [":memory:"]
    queries += command.all_values("-cmd")
    found = _judge(
        part, project, queries, lambda text: meaning_of(re.sub(_SQLITE_SHOWS, "", text)), [name.rpartition("/")[2]]
    )
    if not isinstance(found, Hazard):
        opened = [name, *files_in("\n".join(queries + _input_of(part)))] if command.key == "duckdb" else []
        # DuckDB expands patterns and fetches URLs, so such a name is not the file that it seems to be.
        return Action.OTHER if any(re.search(r"[*?\[:~]", one) for one in opened if one != ":memory:") else found
    is_scratch = name == ":memory:" or (name.startswith("/") and project.is_scratch(name))
    return Action.OTHER if is_scratch or command.has("-readonly") else found


def redis(part: Part, project: Project) -> Action | Hazard:
    command = command_of(part)
    queries = [" ".join(sketches_of(command.operands))] if command.operands else []
    if command.all_values("--scan"):
        queries.append("scan")
    found = _judge(part, project, queries, _redis_meaning, [])
    # For the sake of rules, its entry starts it again in the other letter case. Only INSPECT may start a command.
    return Action.INSPECT if found is Action.READ_ELSEWHERE else found


def mongo(part: Part, project: Project) -> Action | Hazard:
    command = command_of(part)
    names = sketches_of(command.operands)
    # A bare word with a dot is a script or a host.
    is_plain = len(names) < 2 and not any("." in name and not is_this_machine(name) for name in names)
    return _judge(part, project, command.all_values("--eval"), _mongo_meaning, names, is_plain=is_plain)


def dropped_database(part: Part, project: Project) -> Action | Hazard:
    names = sketches_of(command_of(part).operands)
    return Action.OTHER if _is_local(part, names) and _are_disposable(names) else Hazard.DESTROYS_DATABASE


def _judge(
    part: Part,
    project: Project,
    queries: list[str],
    read: Callable[[str], Meaning],
    names: Sequence[str],
    *,
    is_plain: bool = True,
) -> Action | Hazard:
    """`names` are the words that say which database it is."""
    is_local = _is_local(part, names)
    written = _sql_in_files(part, project, is_local)
    texts = queries + _input_of(part) + written
    meaning = max(map(read, texts), default=Meaning.UNSURE)
    if is_local and meaning is Meaning.DELETES_ROWS:
        return Action.MIGRATE
    if hazard := _hazard(meaning):
        dropped = re.findall(r"(?i)drop\s+database\s+(?:if\s+exists\s+)?(\S+)", " ".join(texts))
        return Action.MIGRATE if is_local and _are_disposable(dropped or names) else hazard
    has_unseen_input = (part.feed and part.feed.text is None) or any(
        file.is_redirect and file.access is READ for file in part.files
    )
    if meaning is Meaning.ONLY_READS and is_local and is_plain and not has_unseen_input and not written:
        return Action.OTHER if re.search(_SECRET_NAMES, " ".join(texts)) else Action.READ_ELSEWHERE
    return Action.OTHER


def _hazard(meaning: Meaning) -> Hazard | None:
    if meaning >= Meaning.DELETES_ROWS:
        return Hazard.DESTROYS_DATABASE
    return Hazard.GRANTS_ACCESS if meaning is Meaning.GRANTS else None


def _input_of(part: Part) -> list[str]:
    """The client's standard input, or the words of the command that prints it."""
    if part.feed and part.feed.text is not None:
        return [part.feed.sketch]
    if part.feed and part.feed.last and part.feed.last.sketch[:1] in (["echo"], ["printf"]):
        return [" ".join(word for word in part.feed.last.sketch[1:] if not word.startswith("-")).replace("\\n", "\n")]
    return []


def _sql_in_files(part: Part, project: Project, is_local: bool) -> list[str]:
    """The SQL in the files that the client reads or is fed. It can only add a hazard.

    A project's own schema often starts by dropping its tables. So on this machine, only what the agent wrote counts.
    """
    paths = [file.path for source in (part, *part.upstream()) for file in source.files if file.access is READ]
    texts = []
    for path in paths:
        if path.lower().endswith(".sql") and (not is_local or project.agent_wrote(path)):
            with suppress(Unsure):  # A client that is given a file is not cleared in any case.
                texts += project.texts(path)
    return texts


def _is_local(part: Part, names: Sequence[str]) -> bool:
    """A name can be a whole connection string, as `host=db` and `db.example/app` are."""
    if part.remote or any(re.match(r"\w*(?:HOST|SERVICE|URL)\w*=", setting) for setting in part.assignments):
        return False
    if word_among(" ".join([*names, *part.hosts]), SHARED_SYSTEMS):
        return False
    places = [*part.hosts, *(name for name in names if re.search(r"[=/]|:\d", name) or not is_known(name))]
    return all(map(is_this_machine, places))


def _are_disposable(names: Sequence[str]) -> bool:
    return bool(names) and all(word_among(name.rpartition("/")[2], _DISPOSABLE) for name in names)


def _redis_meaning(text: str) -> Meaning:
    verbs = {line.split()[0].lower() for line in text.splitlines() if line.strip()}
    if verbs & {"flushall", "flushdb"}:
        return Meaning.DESTROYS
    return Meaning.ONLY_READS if verbs <= _REDIS_READS and is_known(text) else Meaning.UNSURE


def _mongo_meaning(text: str) -> Meaning:
    if re.search(r"\.(?:drop|dropDatabase)\(|\.(?:deleteMany|remove)\(\s*(?:\{\s*\})?\s*\)", text):
        return Meaning.DESTROYS
    if ".deleteMany(" in text:
        return Meaning.DELETES_ROWS
    is_read = re.fullmatch(_MONGO_READ, text.strip()) and not re.search(r"\$(?:where|function)|process|delete", text)
    return Meaning.ONLY_READS if is_read and is_known(text) else Meaning.UNSURE
