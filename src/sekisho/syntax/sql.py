"""Read SQL far enough to say that it only reads, that it destroys data, or that this cannot be told.

One reader serves every dialect. What must hold: text that two dialects would cut into different words is never said to
only read. That is any backslash, dollar quote, block comment or `#`, and a quote inside brackets or backticks. A view
or an operator that the database's owner has defined may still do anything.
"""

from __future__ import annotations

import re
from enum import IntEnum

from sekisho.syntax.sketch import is_known


class Meaning(IntEnum):
    """Of several statements, the highest counts."""

    ONLY_READS = 0
    UNSURE = 1
    GRANTS = 2
    DELETES_ROWS = 3  # Those that a condition picks.
    DESTROYS = 4


_LEXEME = (
    r"""--[ \t][^\n]*|/\*.*?(?:\*/|\Z)|'(?>(?:[^']|'')*)'|"(?>(?:[^"]|"")*)"|`[\w .-]*`|\[[\w .,:-]*\]|\w+|--|\S"""
)
_PLAIN_SIGNS = frozenset("(),.;*+-/%<>=!|&~^:?@")
_READING_STARTS = frozenset("select with values table from show describe desc explain summarize".split())
# Wherever one of these stands, the statement may write, lock, or be followed by another without a semicolon.
_CHANGING_WORDS = frozenset(
    """insert update delete merge into drop alter create truncate grant revoke copy call exec execute attach detach
    vacuum reindex install load lock go pragma set declare refresh system""".split()
)
# The words that may stand before a bracket. Any other is a function, which may do anything.
_CALLABLE = frozenset(
    """select from join on where and or not in exists as over filter values using by having when then else case any all
    some union intersect except distinct between like ilike is limit offset lateral group within materialized array row
    count sum avg min max total median stddev variance percentile_cont percentile_disc abs round ceil ceiling floor mod
    power sqrt random coalesce nullif ifnull if iif greatest least cast typeof pg_typeof numeric decimal varchar char
    length char_length octet_length lower upper trim ltrim rtrim substr substring replace instr position left right
    concat concat_ws split_part printf format hex quote md5 lpad rpad regexp_replace date time datetime julianday
    strftime unixepoch now date_trunc date_part date_format extract age to_char to_date to_timestamp from_unixtime year
    month day datediff group_concat string_agg array_agg array_length unnest generate_series bool_and bool_or
    row_number rank dense_rank lag lead ntile first_value last_value json json_extract json_each json_tree json_type
    json_valid json_object json_array json_array_length json_group_array json_agg jsonb_agg json_build_object
    jsonb_build_object jsonb_pretty jsonb_typeof jsonb_array_length jsonb_array_elements jsonb_object_keys row_to_json
    to_json to_jsonb version sqlite_version database current_database current_schema pg_size_pretty pg_database_size
    pg_relation_size pg_table_size pg_indexes_size pg_total_relation_size pg_get_indexdef pg_get_constraintdef
    pg_get_viewdef to_regclass pragma_table_info pragma_index_list""".split()
)
_FILE_READERS = frozenset("read_csv read_csv_auto read_json read_json_auto read_parquet parquet_scan".split())
_PRAGMAS_OF_A_TABLE = frozenset(
    """table_info table_xinfo table_list index_list index_info index_xinfo foreign_key_list foreign_key_check
    integrity_check quick_check""".split()
)
# With a value, these change the database.
_PRAGMAS_OF_A_SETTING = frozenset(
    """database_list user_version schema_version journal_mode foreign_keys page_count page_size freelist_count encoding
    compile_options""".split()
)
_DATA_HOLDERS = frozenset("table database schema keyspace owned column partition".split())


def meaning_of(sql: str) -> Meaning:
    statements: list[list[str]] = [[]]
    for word in _words(sql):
        if word == ";":
            statements.append([])
        else:
            statements[-1].append(word.lower())
    is_ambiguous = "\\" in sql or "\r" in sql.replace("\r\n", "") or "/*" in sql or not is_known(sql)
    least = Meaning.UNSURE if is_ambiguous else Meaning.ONLY_READS
    return max([least, *(_statement(words) for words in statements if words)])


def files_in(sql: str) -> list[str]:
    """What DuckDB may open: it takes a quoted name for a file wherever a table can stand."""
    words = _words(sql)
    names = []
    for index, word in enumerate(words):
        is_read = index > 1 and words[index - 2].lower() in _FILE_READERS
        if word[0] in "'\"" and (is_read or re.search(r"\.[A-Za-z]\w*(?:\?.*)?.$|://", word)):
            names.append(word[1:-1])
    return names


def _words(sql: str) -> list[str]:
    return [word for word in re.findall(_LEXEME, sql, re.DOTALL) if not word.startswith(("-- ", "--\t", "/*"))]


def _statement(words: list[str]) -> Meaning:
    if words[0] == "explain" and "analyze" not in words and "analyse" not in words:
        return Meaning.ONLY_READS if _only_reads(words) else Meaning.UNSURE
    if words[:2] == ["show", "create"]:
        words = ["show", *words[2:]]
    if _only_reads(words):
        return Meaning.ONLY_READS
    if words[0] == "grant" or (words[0] in ("create", "alter") and words[1:2] in (["user"], ["role"])):
        return Meaning.GRANTS
    return max(_harm_at(words, index) for index in range(len(words)))


def _harm_at(words: list[str], index: int) -> Meaning:
    word, following = words[index], "".join(words[index + 1 : index + 2])
    if (word == "drop" and following in _DATA_HOLDERS) or (word == "truncate" and following not in ("(", "", ",")):
        return Meaning.DESTROYS
    if word == "delete" and following == "from":
        return Meaning.DELETES_ROWS if _picks_rows(words) else Meaning.DESTROYS
    if word == "update" and index == 0 and "join" not in words and not _picks_rows(words):
        return Meaning.DESTROYS
    return Meaning.UNSURE


def _picks_rows(words: list[str]) -> bool:
    ends = (["where", "true"], ["where", "1"], ["where", "1", "=", "1"])
    return "where" in words and not any(words[-len(end) :] == end for end in ends)


def _only_reads(words: list[str]) -> bool:
    if words[0] == "pragma":
        return _pragma_only_reads(words[1:])
    if words[0] not in _READING_STARTS:
        return False
    for index, word in enumerate(words):
        is_plain = word in _PLAIN_SIGNS or word[0].isalnum() or word[0] == "_" or (len(word) > 1 and word != "--")
        if not is_plain or word in _CHANGING_WORDS:
            return False
        if word == "(" and words[index - 1] not in _PLAIN_SIGNS and not _is_harmless_call(words, index):
            return False
    return True


def _is_harmless_call(words: list[str], bracket: int) -> bool:
    name = words[bracket - 1]
    if bracket > 1 and words[bracket - 2] == ".":  # A function of that name in some other schema.
        return False
    if name in _FILE_READERS:  # Its file must be named outright, or `files_in` would miss it.
        arguments = words[bracket + 1 : bracket + 3]
        return len(arguments) == 2 and arguments[0][0] == "'" and arguments[1] in (",", ")")
    return name in _CALLABLE or name == "explain"


def _pragma_only_reads(words: list[str]) -> bool:
    if len(words) == 1:
        return words[0] in _PRAGMAS_OF_A_TABLE or words[0] in _PRAGMAS_OF_A_SETTING
    return len(words) == 4 and words[0] in _PRAGMAS_OF_A_TABLE and (words[1], words[3]) == ("(", ")")
