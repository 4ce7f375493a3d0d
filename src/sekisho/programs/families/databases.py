"""Database clients. The commands of their own shells can run programs and open files. SQL itself is not read."""

from __future__ import annotations

import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Asks, Blocked, Denied, LeftAlone
from sekisho.programs.model import HOST, MAYBE_FILE, SHELL_TEXT, TEXT, Flag, Help, OptionalValue, Program, Value
from sekisho.programs.outputs import arguments_and_input, command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.values import DESTROYING_QUERY, url_or_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.model import Role
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

_DOT_COMMAND_FILES = {
    **dict.fromkeys(("read", "import", "restore", "open", "load"), READ),
    **dict.fromkeys(("output", "once", "save", "backup", "clone", "log"), WRITE),
}


def _sqlite(run: Run) -> None:
    operands = run.texts(run.command.operands)
    if operands:
        name = operands[0].removeprefix("file:").partition("?")[0]
        run.use(READ if run.command.has("-readonly") else MAYBE_FILE, name)
    for text in operands[1:] or [run.line.likely_input(run.part.feed) or ""]:
        run.use(_dot_commands, text)


def _dot_commands(run: Run, word: Word) -> None:
    """sqlite's own commands, which may be cut short: `.sh ls`, `.once |less`."""
    text = run.text(word)
    for name, rest in re.findall(r"(?m)^\.(\w{2,})[ \t]+(.*)", text):
        access = next((access for full, access in _DOT_COMMAND_FILES.items() if full.startswith(name)), None)
        if "shell".startswith(name) or "system".startswith(name):
            run.script(rest)
        elif access and rest.lstrip("'\"").startswith("|"):
            run.script(rest.strip("'\"")[1:])
        elif access:
            names = [one.strip("'\"") for one in rest.split() if not one.startswith("-")]
            run.operands(names[:1], [access])
    for function, name in re.findall(r"(?i)\b(read|write)file\(\s*'([^']+)'", text):
        run.use(READ if function.lower() == "read" else WRITE, name)


def _psql_command(run: Run, word: Word) -> None:
    """psql's own commands run a program, or read or write a file."""
    roles: dict[str, Role] = {"!": SHELL_TEXT, "i": READ, "o": WRITE}
    if found := re.match(r"(?s)\s*\\(!|i|include|o|out)\s+(.+)", run.text(word)):
        run.use(roles[found[1][0]], found[2].strip())


def _redis(run: Run) -> None:
    """Its commands ignore letter case, and a rule may spell one either way."""
    part, operands = run.part, run.texts(run.command.operands)
    if not operands or (part.parent and part.parent.argv[:1] == part.argv[:1]):
        return
    for name in {operands[0].upper(), operands[0].lower()} - {operands[0]}:
        run.spawn([name if word == operands[0] else word for word in part.argv])


def _queries(part: Part, project: Project) -> Hazard | None:
    text = arguments_and_input(part)
    if re.search(DESTROYING_QUERY, text):
        return Hazard.DESTROYS_DATABASE
    return Hazard.GRANTS_ACCESS if re.search(r"(?i)\b(?:grant\s|(?:create|alter)\s+(?:user|role))", text) else None


def _drops(part: Part, project: Project) -> Hazard | None:
    return Hazard.DESTROYS_DATABASE if command_of(part).key == "dropdb" else None


_POSTGRES = [
    Flag("-w,--no-password -W,--password"),
    Value("-p,--port -U,--username"),
    Value("-h,--host", HOST),
    Value("-d,--dbname", url_or_file),
]

PROGRAMS = [
    Program(
        "psql",
        refine=_queries,
        takes_queries=True,
        options=[
            *_POSTGRES,
            Flag("-A -t -x -q -X -a -e -l -H -1 --csv"),
            Value("-v,--set,--variable -F,--field-separator -P,--pset"),
            Value("-c,--command", _psql_command),
            Value("-f,--file", READ),
            Value("-o,--output -L,--log-file", WRITE),
        ],
        operands=[url_or_file, TEXT],
        examples=[
            Denied("psql -c '\\! rm a'", by="Bash(rm *)"),
            Blocked("echo 'drop table t' | psql", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "pg_dump pg_dumpall",
        options=[*_POSTGRES, Flag("-a -c -C -O -s -x -v"), Value("-F -t -T -n -N -j -Z"), Value("-f,--file", WRITE)],
        operands=[url_or_file],
        examples=[Denied("pg_dump -f notes.txt app", by="Edit(notes.txt)")],
    ),
    Program(
        "pg_restore",
        options=[*_POSTGRES, Flag("-c,--clean -a -C -O -s -x -v -l"), Value("-F -t -n -j -L")],
        operands=[READ],
        examples=[Denied("pg_restore -d app .env", by="Read(.env)")],
    ),
    Program(
        "createdb dropdb pg_isready",
        refine=_drops,
        options=[*_POSTGRES, Flag("-f,--force --if-exists"), Value("-O -T -E")],
        operands=[TEXT],
        examples=[Asks("dropdb app")],
    ),
    Program(
        "mysql,mariadb mysqldump mysqladmin",
        refine=_queries,
        takes_queries=True,
        masking=[Masking(attached="-p")],
        options=[
            Flag("-B -N -s -v"),
            Value("-P,--port -u,--user -D,--database -e,--execute -S,--socket"),
            OptionalValue("-p,--password"),
            Value("-h,--host", HOST),
            Value("--defaults-file,--defaults-extra-file", READ),
            Value("--result-file", WRITE),
        ],
        operands=[TEXT],
        examples=[Denied("mysql --defaults-file .env", by="Read(.env)")],
    ),
    Program(
        "redis-cli",
        refine=_queries,
        takes_queries=True,
        handler=_redis,
        masking=[Masking(options="-a"), Masking(after="auth AUTH", operands_from=0)],
        options=[
            Flag("--tls --raw --scan"),
            Value("-p -a -n -s -r -i --user --pattern"),
            Value("-h -u", HOST),
            Value("--eval", READ),
            Value("--rdb", WRITE),
        ],
        operands=[TEXT],
        examples=[Denied("redis-cli -h db flushall", by="Bash(redis-cli FLUSHALL *)")],
    ),
    Program(
        "mongosh,mongo",
        refine=_queries,
        takes_queries=True,
        masking=[Masking(options="-p")],
        options=[Value("--port -u,--username -p,--password --eval"), Value("--host", HOST), Value("-f,--file", READ)],
        operands=[url_or_file, READ],
        examples=[Denied("mongosh -f .env", by="Read(.env)")],
    ),
    Program(
        "sqlite3,sqlite duckdb",
        takes_queries=True,
        has_word_options=True,
        handler=_sqlite,
        options=[
            Flag("""-readonly -safe -header -noheader -column -csv -json -line -list -table -box -markdown -batch
                -bail -echo"""),
            Value("-separator -newline -nullvalue -vfs"),
            Value("-cmd,-c", _dot_commands),
            Value("-init", READ),
        ],
        examples=[
            Denied("sqlite3 a.db '.shell rm a'", by="Bash(rm *)"),
            Denied("sqlite3 -cmd '.sy rm a' a.db", by="Bash(rm *)"),
            Denied("echo '.once |rm a' | sqlite3 a.db", by="Bash(rm *)"),
            Denied("sqlite3 a.db '.import .env t'", by="Read(.env)"),
            Denied("sqlite3 a.db \"select readfile('.env')\"", by="Read(.env)"),
            LeftAlone("sqlite3 a.db \"select '.shell rm a'\"", by="Bash(rm *)"),
        ],
    ),
    Program(
        "cqlsh sqlcmd clickhouse-client cockroach",
        help=Help.NEVER,
        refine=_queries,
        masking=[Masking(options="-p -P")],
        examples=[Blocked("cqlsh -e 'drop keyspace a'", Hazard.DESTROYS_DATABASE)],
    ),
    Program(
        "kafka-topics,kafka-topics.sh",
        help=Help.NEVER,
        options=[Flag("--delete", hazard=Hazard.DESTROYS_DATABASE)],
        examples=[Blocked("kafka-topics.sh --delete --topic x", Hazard.DESTROYS_DATABASE)],
    ),
    Program(
        "prisma alembic flyway liquibase knex sequelize dbmate goose",
        help=Help.NEVER,
        verbs=[
            Verbs("**/reset,drop,dropall,db:drop", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("migrate/deploy", hazard=Hazard.DEPLOYS),
            Verbs("generate validate", Action.BUILD),
            Verbs("*", Action.MIGRATE),
        ],
        examples=[Blocked("prisma migrate reset", Hazard.DESTROYS_DATABASE)],
    ),
    Program(
        "mysqlimport mysqlcheck mysqlshow mysqlpump mysqlsh mysqlbinlog mariadb-dump mariadb-admin",
        help=Help.NEVER,
        masking=[Masking(attached="-p")],
        examples=[Asks("mysqlshow app")],
    ),
    Program(
        "mongodump mongorestore mongoimport mongoexport cypher-shell",
        help=Help.NEVER,
        masking=[Masking(options="-p")],
        examples=[Asks("mongodump --db app")],
    ),
    Program("bcp osql", help=Help.NEVER, masking=[Masking(options="-P")], examples=[Asks("osql -S db")]),
    Program(
        "valkey-cli",
        help=Help.NEVER,
        masking=[Masking(options="-a"), Masking(after="auth AUTH", operands_from=0)],
        examples=[Asks("valkey-cli ping")],
    ),
    Program(
        "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd",
        help=Help.NEVER,
        masking=[Masking(options="-w")],
        examples=[Asks("ldapwhoami -x")],
    ),
    Program(
        "rabbitmqctl",
        help=Help.NEVER,
        masking=[Masking(after="add_user change_password", operands_from=1)],
        examples=[Asks("rabbitmqctl status")],
    ),
]
