"""The SQL reader, on statements of each dialect and against SQLite itself."""

import random
import sqlite3
from contextlib import closing, suppress

import pytest

from sekisho.syntax.sketch import TEXT
from sekisho.syntax.sql import Meaning, files_in, meaning_of

CASES = {
    Meaning.ONLY_READS: [
        "SELECT count(*), max(id) FROM users WHERE name IN ('a', 'it''s'); SELECT 2;",
        "with recent as (select * from log) select * from recent -- the last ones\r\n",
        "select * from log where text = 'drop table users; delete from users'",
        'select "update", `drop`, [delete] from t',
        "select replace(name, 'a', 'b'), data->>'x', id::text from t",
        "EXPLAIN QUERY PLAN SELECT * FROM t",
        "explain (analyze, buffers) select 1",
        "show create table users",
        "pragma table_info(users)",
        "pragma user_version",
    ],
    Meaning.UNSURE: [
        "insert into t values (1)",
        "select * into other from t",
        "select * from t for update",
        "select nextval('ids')",
        "select evil.count(1)",
        "select \"writefile\"('a', 'b')",
        "pragma user_version(2)",
        "pragma wal_checkpoint",
        "explain delete from t",  # It does not run, so it destroys nothing.
        "drop index by_name",
        "update t set a = 1 where id = 2",
        "select truncate(1.5, 0)",
        "select * from read_csv('.e' || 'nv')",
        f"select * from t where id = '{TEXT}'",
        # In each of these, one dialect finds a second statement where another sees a string or a comment.
        "select '\\''; vacuum; -- '",
        "select $$'$$; vacuum; -- '",
        "select 1 # '\n; vacuum; -- '",
        "select 1 /*! , sleep(9) */",
        "select 1 --1; vacuum",
        "select 1 as [']; vacuum; -- ']",
        "select 1 -- \r; vacuum",
    ],
    Meaning.GRANTS: ["grant all on t to bob", "create role admin superuser"],
    Meaning.DELETES_ROWS: [
        "delete from t where id = 1",
        "with gone as (delete from t where id = 1 returning *) select * from gone",
    ],
    Meaning.DESTROYS: [
        "select 1; DROP /* now */ TABLE users",
        f"drop table {TEXT}",
        "alter table t drop column a",
        "truncate users",
        "delete from t",
        "delete from t where 1=1",
        "update t set a = 1",
        "explain analyze delete from t",
        "do $$ begin drop schema app cascade; end $$",
    ],
}


@pytest.mark.parametrize(("sql", "meaning"), [(sql, meaning) for meaning in CASES for sql in CASES[meaning]], ids=ascii)
def test_a_statement_has_its_meaning(sql, meaning):
    assert meaning_of(sql) is meaning


def test_the_files_that_duckdb_may_open_are_found():
    sql = """select 'plain' from 'a.csv', "b.parquet", read_json('c'), 's3://d/e'"""
    assert files_in(sql) == ["a.csv", "b.parquet", "c", "s3://d/e"]


def test_what_only_reads_changes_nothing_in_sqlite():
    rng = random.Random(1)
    noise = ["'", '"', "`", "[", "]", "--", "-- ", "/*", "*/", "\n", "\r", "\\", " ", "a", " as "]
    changes = [";drop table t;", ";insert into t values (2);", ";pragma user_version=1;", ";replace into t values (3);"]
    hidden = 0
    for _ in range(5000):
        before, after = ("".join(rng.choices(noise, k=rng.randrange(4))) for _ in range(2))
        sql = f"select 1 {before}{rng.choice(changes)}{after}"
        if meaning_of(sql) is not Meaning.ONLY_READS:
            continue
        hidden += 1
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript("create table t(a); insert into t values (1)")
            with suppress(sqlite3.Error):
                database.executescript(sql)
            assert database.execute("select * from t, pragma_user_version").fetchall() == [(1, 0)], sql
    assert hidden > 50
