import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sekisho.places import config_folder, home_folder, state_folder
from sekisho.policy.document import SettingsError, load, parse

TEXT = '{\n  "permissions": {\n    "deny": [\n      "a]\\"",\n      "b"\n    ],\n    "x\\u0079":\n 1\n  }\n}\n'
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
)


@pytest.mark.parametrize("content", [TEXT, "\ufeff" + TEXT, TEXT.replace("\n", "\r\n")])
def test_lines_are_found_however_the_file_was_saved(tmp_path, content):
    (tmp_path / "s").write_bytes(content.encode())
    document = load(str(tmp_path / "s"))
    assert document.data == json.loads(TEXT)
    assert document.line_of(("permissions", "deny", 1)) == 5
    assert document.line_of(("permissions", "xy")) == 7
    assert document.line_of(("permissions", "deny", 2)) is None
    assert document.line_of(("permissions", "xy", "z")) is None


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.dictionaries(st.text(max_size=3), VALUES, max_size=4), st.sampled_from([None, 2]), st.booleans())
def test_every_span_holds_its_value(data, indent, escaped):
    document = parse(json.dumps(data, indent=indent, ensure_ascii=escaped), "s")
    pending = [((), data)]
    for keys, value in pending:
        span = document.span_of(keys)
        assert json.loads(document.text[span.start : span.end]) == value
        entries = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        pending += [((*keys, key), inner) for key, inner in entries]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1\n "b": 2}', "s:2:2: expected a comma"),
        ('{"a": [1,\n]}', "s:1:9: JSON does not allow a trailing comma"),
        ('{"a": 1, }', "s:1:8: JSON does not allow a trailing comma"),
        ('{\n // why\n "a": 1}', "s:2:2: JSON does not allow comments"),
        ('{"a": "C:\\Users"}', "s:1:10: a backslash"),
        ("{'a': 1}", "s:1:2: JSON strings need straight double quotes"),
        ('{\u3000"a": 1}', "U+3000"),
        ('{"a": [1', "ends before"),
        ('{"NaN": NaN}', "s:1:9: NaN is not"),
        ('{"a": ' + "1" * 5000 + "}", "too many digits"),
        ('{"a":' + "[" * 200_000, "nested too deeply"),
        ("```json\n{}\n```", "Markdown code fence"),
        ("[]", "JSON object"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_json_is_refused_with_its_place_and_cause(text, message):
    with pytest.raises(SettingsError) as caught:
        parse(text, "s")
    assert message in str(caught.value)


def test_a_missing_file_is_none_and_only_a_sandboxs_placeholder_is_empty(tmp_path):
    (tmp_path / "blank").touch(0o444)
    assert load(str(tmp_path / "none")) is None
    assert load(str(tmp_path / "blank" / "below")) is None
    assert load(str(tmp_path / "blank")).data == {}
    assert load(str(tmp_path / "blank")).line_of(("a",)) is None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (os.mkfifo, "pipe"),
        (os.mkdir, "folder"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (lambda path: path.write_text("{}", "utf-16"), "not UTF-8"),
        (lambda path: (path.touch(), os.truncate(path, 11 * 2**20)), "limit of 10 MB"),
    ],
)
def test_what_is_not_a_settings_file_is_refused_at_once(tmp_path, make, message):
    make(tmp_path / "s")
    with pytest.raises(SettingsError, match=message):
        load(str(tmp_path / "s"))


def test_repeated_keys_are_listed_and_the_last_wins():
    document = parse('{"p": {"deny": ["a"],\n"deny": ["b"]}, "q": [{"k": 1, "k": 2, "k": 3}]}', "s")
    assert document.data["p"] == {"deny": ["b"]}
    assert document.duplicates == [("p", "deny"), ("q", 0, "k")]
    assert document.line_of(("p", "deny", 0)) == 2
    assert parse(TEXT, "s").duplicates == []


def test_folders_follow_the_environment():
    assert home_folder({"HOME": "/h/"}) == home_folder({"USERPROFILE": "/h"}) == "/h"
    assert home_folder({"HOME": "/"}) == "/"
    assert config_folder({"HOME": "/h"}) == "/h/.claude"
    assert config_folder({"HOME": "/h", "CLAUDE_CONFIG_DIR": "/c/"}) == "/c"
    assert state_folder({"HOME": "/h", "XDG_STATE_HOME": "/s"}) == "/s/sekisho"
    assert state_folder({"HOME": "/h", "XDG_STATE_HOME": "relative"}) == "/h/.local/state/sekisho"


def test_a_small_file_takes_little_memory_whatever_the_limit(tmp_path):
    (tmp_path / "small.json").write_text('{"a": 1}')
    assert load(str(tmp_path / "small.json"), limit=2**50).data == {"a": 1}
