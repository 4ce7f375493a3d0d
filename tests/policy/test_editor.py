import copy
import json
import random

import pytest

from sekisho.policy.document import SettingsError, parse
from sekisho.policy.editor import Editor

ALLOW = ("permissions", "allow")


def editor_of(text):
    return Editor(parse(text, "s"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", '{\n  "l": [\n    "新"\n  ]\n}\n'),
        ('{"l": ["a"]}', '{"l": ["a", "新"]}'),
        ('{"l":["a"]}', '{"l":["a","新"]}'),
        ('{"l": [ "a" , "b" ], "n": 1.50}', '{"l": [ "a" , "b", "新" ], "n": 1.50}'),
        ('{\r\n\t"l": []\r\n}', '{\r\n\t"l": [\r\n\t\t"新"\r\n\t]\r\n}'),
        ('{\n   "z": "\\u00e9"\n}\n\n', '{\n   "z": "\\u00e9",\n   "l": [\n      "新"\n   ]\n}\n\n'),
        ('{"l": [\n "a",\n\n "b"\n]}', '{"l": [\n "a",\n\n "b",\n "新"\n]}'),
        ('{"l": null}', '{"l": ["新"]}'),
        ('{"l": ["a"], "l": ["b"]}', '{"l": ["a"], "l": ["b", "新"]}'),
        ('{"l": ["\\u65b0"]}', '{"l": ["\\u65b0"]}'),
    ],
)
def test_a_new_item_copies_its_neighbours_layout_and_nothing_else_moves(old, new):
    editor = editor_of(old)
    assert editor.append(("l",), "新") == (old != new)
    assert editor.text() == new


def test_removing_takes_every_copy_with_its_comma():
    editor = editor_of('{"l": ["a", "b", "a"], "m": [\n  "a"\n]}')
    assert editor.remove(("l",), "a")
    assert editor.remove(("m",), "a")
    assert not editor.remove(("none",), "a")
    assert editor.text() == '{"l": ["b"], "m": []}'


def test_deleting_a_repeated_key_does_not_revive_the_earlier_one():
    editor = editor_of('{"k": 1, "other": 2, "k": 3}')
    editor.delete(("k",))
    assert editor.text() == '{"other": 2}'


def test_replacing_keeps_the_position_and_makes_no_duplicate():
    editor = editor_of('{"l": ["a", "b", "c", "a"]}')
    assert editor.replace(("l",), "a", "x")
    assert editor.replace(("l",), "b", "c")
    assert not editor.replace(("l",), "gone", "y")
    assert editor.text() == '{"l": ["x", "c"]}'


def test_true_is_not_one():
    editor = editor_of('{"k": 1}')
    assert editor.set(("k",), True)
    assert editor.text() == '{"k": true}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"permissions": {"allow": "Bash"}}', "s:2: permissions.allow must be a list"),
        ('{"permissions": ["Bash"]}', "s:1: permissions must be an object"),
    ],
)
def test_a_value_of_the_wrong_type_is_not_overwritten(text, message):
    with pytest.raises(SettingsError, match=message):
        editor_of(text).append(ALLOW, "Read")


@pytest.mark.parametrize("indent", [2, 4, "\t", None])
def test_any_edits_to_a_tidy_file_leave_it_as_a_formatter_would(indent):
    chance = random.Random(1)
    values = ["a", 'q"\n', 5, [], {}, ["x", {"k": []}], {"k": {"l": [1, 2]}}]
    for _ in range(150):
        model = {"keep": {"l": ["a"]}, "b": []}
        editor = editor_of(json.dumps(model, indent=indent))
        for _ in range(8):
            keys, holder = (), model
            while chance.random() < 0.7:
                entries = holder.items() if isinstance(holder, dict) else enumerate(holder)
                if inner := [(key, one) for key, one in entries if isinstance(one, dict | list)]:
                    key, holder = chance.choice(inner)
                    keys += (key,)
            value = copy.deepcopy(chance.choice(values))
            key = chance.choice("bkl") if isinstance(holder, dict) else chance.randrange(len(holder) + 1)
            present = key in holder if isinstance(holder, dict) else key < len(holder)
            if present and chance.random() < 0.4:
                editor.delete((*keys, key))
                del holder[key]
            elif isinstance(holder, dict) or (present and chance.random() < 0.5):
                editor.set((*keys, key), value)
                holder[key] = value
            elif editor.insert(keys, key, value):
                holder.insert(key, value)
            assert editor.data == model
            assert editor.text() == json.dumps(model, indent=indent)
