"""Database clients. The commands of their own shells can run programs and open files."""

from __future__ import annotations

import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs import queries
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, LeftAlone, NotCleared
from sekisho.programs.model import HOST, MAYBE_FILE, SHELL_TEXT, TEXT, Flag, Help, OptionalValue, Program, Value
from sekisho.programs.secrets import Masking
from sekisho.programs.service_verbs import only_shows
from sekisho.programs.values import url_or_file
from sekisho.syntax.sql import files_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.model import Role
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

_DOT_COMMAND_FILES = {
    **dict.fromkeys(("read", "import", "restore", "open", "load"), READ),
    **dict.fromkeys(("output", "once", "save", "backup", "clone", "log"), WRITE),
}


def _database(run: Run, word: Word) -> None:
    """A database's name, or a URL such as `postgresql://me@host:5432/app`."""
    if found := re.match(r"(?:postgres(?:ql)?|mongodb)://(?:[^/@]*@)?([^/?@]+)(?:[/?][^@]*)?$", run.text(word)):
        run.use(HOST, found[1])
    else:
        run.use(url_or_file, word)


def _sqlite(run: Run) -> None:
    operands = run.texts(run.command.operands)
    if operands:
        name = operands[0].removeprefix("file:").partition("?")[0]
        if name not in ("", ":memory:"):
            run.use(READ, name)
            if not run.command.has("-readonly"):
                run.use(MAYBE_FILE, name)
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
    if run.command.key == "duckdb":
        for name in files_in(text):
            run.use(READ, name)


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


_POSTGRES = [
    Flag("-w,--no-password -W,--password"),
    Value("-p,--port -U,--username"),
    Value("-h,--host", HOST),
    Value("-d,--dbname", _database),
]
_MYSQL = [
    Flag("-B,--batch -N,--skip-column-names -s,--silent -v"),
    Flag("-V,--version", action=Action.INSPECT),
    Value("-P,--port -u,--user -D,--database -e,--execute -S,--socket"),
    OptionalValue("-p,--password"),
    Value("-h,--host", HOST),
    Value("--defaults-file,--defaults-extra-file", READ, action=Action.OTHER),
    Value("--result-file", WRITE),
]

PROGRAMS = [
    Program(
        "psql",
        check=only_shows,
        refine=queries.postgres,
        takes_queries=True,
        options=[
            *_POSTGRES,
            Flag("""-A,--no-align -t,--tuples-only -x,--expanded -q,--quiet -X,--no-psqlrc -a -e -l,--list -H,--html
                -1 --csv"""),
            Flag("-V,--version", action=Action.INSPECT),
            Value("-v,--set,--variable -F,--field-separator -P,--pset"),
            Value("-c,--command", _psql_command),
            Value("-f,--file", READ, action=Action.OTHER),
            Value("-o,--output -L,--log-file", WRITE),
        ],
        operands=[_database, TEXT],
        examples=[
            Denied("psql -c '\\! rm a'", by="Bash(rm *)"),
            Cleared("psql -h localhost app -c '\\dt' -c 'select count(*) from users'"),
            Cleared("psql -c \"select * from log where text = 'drop table t'\""),
            Cleared("psql postgresql://me@localhost:5432/app -c 'select 1'"),
            NotCleared("psql 'postgresql://localhost/app?host=db.example' -c 'select 1'"),
            NotCleared("psql -h db.example -c 'select 1'"),
            NotCleared("psql 'host=db.example' -c 'select 1'"),
            NotCleared("psql -c 'select pg_terminate_backend(1)'"),
            NotCleared("psql -c 'select * from pg_shadow'"),
            NotCleared("psql -c 'select 1' -f notes.txt"),
            NotCleared("psql -c 'delete from users where id = 1'"),
            NotCleared("psql -c 'drop database if exists app_test'"),
            Blocked("psql app_test -c 'drop database app'", Hazard.DESTROYS_DATABASE),
            Blocked("psql -h db.example -c 'delete from users where id > 1'", Hazard.DESTROYS_DATABASE),
            Blocked("echo 'drop table t' | psql", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "pg_dump pg_dumpall",
        options=[*_POSTGRES, Flag("-a -c -C -O -s -x -v"), Value("-F -t -T -n -N -j -Z"), Value("-f,--file", WRITE)],
        operands=[_database],
        examples=[Denied("pg_dump -f notes.txt app", by="Edit(notes.txt)")],
    ),
    Program(
        "pg_restore",
        options=[*_POSTGRES, Flag("-c,--clean -a -C -O -s -x -v -l"), Value("-F -t -n -j -L")],
        operands=[READ],
        examples=[Denied("pg_restore -d app .env", by="Read(.env)")],
    ),
    Program("createdb", options=[*_POSTGRES, Value("-O -T -E")], operands=[TEXT], examples=[Asks("createdb app")]),
    Program(
        "dropdb",
        refine=queries.dropped_database,
        options=[*_POSTGRES, Flag("-f,--force --if-exists")],
        operands=[TEXT],
        examples=[NotCleared("dropdb app_test"), Blocked("dropdb app", Hazard.DESTROYS_DATABASE)],
    ),
    Program(
        "pg_isready",
        action=Action.READ_ELSEWHERE,
        options=[*_POSTGRES, Flag("-q,--quiet"), Value("-t,--timeout")],
        examples=[Cleared("pg_isready -h localhost")],
    ),
    Program(
        "mysql,mariadb",
        check=only_shows,
        refine=queries.mysql,
        takes_queries=True,
        masking=[Masking(attached="-p")],
        options=[*_MYSQL, Flag("-t,--table -E,--vertical -H,--html -X,--xml -r,--raw")],
        operands=[TEXT],
        examples=[
            Denied("mysql --defaults-file .env", by="Read(.env)"),
            Cleared("mysql -u root app -e 'show create table users\\G'"),
            NotCleared("mysql -e \"select 1 into outfile 'a'\""),
            Blocked("mysql app -e 'update users set admin = 1'", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "mysqldump mysqladmin",
        check=only_shows,
        verbs=[Verbs("drop", hazard=Hazard.DESTROYS_DATABASE)],
        takes_queries=True,
        masking=[Masking(attached="-p")],
        options=_MYSQL,
        operands=[TEXT],
        examples=[Blocked("mysqladmin -u root drop app", Hazard.DESTROYS_DATABASE)],
    ),
    Program(
        "redis-cli valkey-cli",
        refine=queries.redis,
        takes_queries=True,
        handler=_redis,
        masking=[Masking(options="-a"), Masking(after="auth AUTH", operands_from=0)],
        options=[
            Flag("--tls --raw --scan"),
            Value("-p -a -n -s -r -i --user --pattern"),
            Value("-h -u", HOST),
            Value("--eval", READ, action=Action.OTHER),
            Value("--rdb", WRITE, action=Action.OTHER),
        ],
        operands=[TEXT],
        examples=[
            Denied("redis-cli -h db flushall", by="Bash(redis-cli FLUSHALL *)"),
            Cleared("redis-cli -n 2 hgetall user:1"),
            Cleared("redis-cli get flushall"),
            NotCleared("redis-cli config get requirepass"),
            Blocked("redis-cli flushdb", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "mongosh,mongo",
        refine=queries.mongo,
        takes_queries=True,
        masking=[Masking(options="-p")],
        options=[
            Value("--port -u,--username -p,--password --eval"),
            Flag("--quiet"),
            Value("--host", HOST),
            Value("-f,--file", READ, action=Action.OTHER),
        ],
        operands=[_database, READ],
        examples=[
            Denied("mongosh -f .env", by="Read(.env)"),
            Cleared("mongosh app --eval 'db.users.find({age: {$gt: 3}}).limit(5)'"),
            NotCleared("mongosh app --eval 'db.users.find(db.users.insertOne({}))'"),
            Blocked("mongosh app --eval 'db.users.deleteMany({})'", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "sqlite3,sqlite duckdb",
        check=only_shows,
        refine=queries.sqlite,
        takes_queries=True,
        has_word_options=True,
        handler=_sqlite,
        options=[
            Flag("""-readonly -safe -header -noheader -column -csv -json -line -list -table -box -markdown -batch
                -bail -echo"""),
            Value("-separator -newline -nullvalue -vfs"),
            Flag("-version -help", action=Action.INSPECT),
            Value("-cmd,-c,-s", _dot_commands),
            Value("-init", READ, action=Action.OTHER),
        ],
        examples=[
            Denied("sqlite3 a.db '.shell rm a'", by="Bash(rm *)"),
            Denied("sqlite3 -cmd '.sy rm a' a.db", by="Bash(rm *)"),
            Denied("echo '.once |rm a' | sqlite3 a.db", by="Bash(rm *)"),
            Denied("sqlite3 a.db '.import .env t'", by="Read(.env)"),
            Denied("sqlite3 a.db \"select readfile('.env')\"", by="Read(.env)"),
            Denied("duckdb -c \"from read_csv('.env')\"", by="Read(.env)"),
            Cleared("sqlite3 -header a.db '.schema users' 'pragma table_info(users)'"),
            NotCleared("sqlite3 a.db 'pragma user_version = 2'"),
            NotCleared("sqlite3 :memory: 'create table t(a); drop table t'"),
            NotCleared("duckdb -c \"from 'https://a.example/b.csv'\""),
            Blocked("sqlite3 a.db 'drop table users'", Hazard.DESTROYS_DATABASE),
            LeftAlone("sqlite3 a.db \"select '.shell rm a'\"", by="Bash(rm *)"),
        ],
    ),
    Program(
        "cqlsh sqlcmd clickhouse-client cockroach",
        help=Help.NEVER,
        refine=queries.harm_in_queries,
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
            Verbs("**/reset,drop,dropall,drop-all,db:drop", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("migrate/deploy", hazard=Hazard.DEPLOYS),
            Verbs("generate validate", Action.BUILD),
            Verbs("format", Action.FORMAT),
            Verbs("status info current history heads migrate/status *:status migrate:list", Action.READ_ELSEWHERE),
            Verbs("*", Action.MIGRATE),
        ],
        options=[Flag("--force-reset --accept-data-loss", hazard=Hazard.DESTROYS_DATABASE)],
        examples=[Cleared("alembic history"), Blocked("prisma migrate reset", Hazard.DESTROYS_DATABASE)],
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
