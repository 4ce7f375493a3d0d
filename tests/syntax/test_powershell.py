import pytest

from sekisho.syntax.powershell import MAX_DEPTH, Refused, parse


def commands(text):
    return [text[node.start : node.end] for node in parse(text).walk() if node.kind == "command"]


def arguments(text):
    return [(node.kind, node.text) for node in parse(text).children[0].children[0].children[1:]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a 1; b | c && d || e\r\nf", ["a 1", "b", "c", "d", "e", "f"]),
        ("a & b", ["a", "b"]),
        ("a 'x;y' \"z|w\" p`;q # ; b", ["a 'x;y' \"z|w\" p`;q"]),
        ("a ‘x'; b 'y’", ["a ‘x'", "b 'y’"]),
        ('a "x\\"; b', ['a "x\\"', "b"]),
        ("a <# ; b #> c", ["a <# ; b #> c"]),
        ("a x#; b", ["a x#", "b"]),
        ("a # x\rb", ["a", "b"]),
        ('a "$(b (c))"', ['a "$(b (c))"', "b (c)", "c"]),
        ("@'\n$(a)\n'@ | b", ["b"]),
        ('@"\n$(a)\n"@ | b', ["a", "b"]),
        ("a --% x; y | b", ["a --% x; y ", "b"]),
        ("$x = @{k = a; j = { b }}", ["a", "b"]),
        ("if (a) { b } elseif (-not (c)) { d } else { e }", ["a", "b", "c", "d", "e"]),
        ("foreach ($f in a) { try { b } catch { c } }", ["a", "b", "c"]),
        ("[IO.File]::Delete((a))", ["a"]),
        ("& 'a b' 1; . ./c.ps1", ["& 'a b' 1", ". ./c.ps1"]),
    ],
)
def test_every_command_is_found_with_its_span(text, expected):
    assert commands(text) == expected


def test_arguments_lose_their_quoting():
    assert arguments("a –Force '-x' b'c d'`$ \"e`t\"\"\" 'f''g' --h=i") == [
        ("parameter", "Force"),
        ("string", "-x"),
        ("word", "bc d$"),
        ("string", 'e\t"'),
        ("string", "f'g"),
        ("word", "--h=i"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "a 'open",
        "a (b",
        "a < b",
        "a b>c",
        "a 'b'c",
        "a\0b",
        "a\xa0b",
        "Remove-It`em x",
        'a "$(b ")")"',
        "a :b`;c",
        "a $b=c",
        "a .'b'",
        ".“a”",
        "a --% b && c",
        "#requires -Modules x\na",
        "using module x",
        "class A {}",
        "trap { a }",
        "switch -file x { default { $_ } }",
    ],
)
def test_what_is_invalid_or_unclear_is_refused(text):
    with pytest.raises(Refused):
        parse(text)


def test_a_refusal_keeps_the_commands_before_it():
    with pytest.raises(Refused) as refusal:
        parse("a 1; b 2 'open")
    assert [[item.text for item in command.children] for command in refusal.value.commands] == [["a", "1"], ["b", "2"]]


@pytest.mark.parametrize(
    ("opener", "closer"),
    [("(", ")"), ("a {", "}"), ('a "$(', ')"'), ("@{a=", "}"), ("$a[", "]"), ("$a=", ""), ("if (1) {", "}")],
)
def test_nesting_is_bounded(opener, closer):
    assert parse(opener * 40 + "1" + closer * 40).children
    with pytest.raises(Refused, match="nested"):
        parse(opener * (MAX_DEPTH + 1) + "1" + closer * (MAX_DEPTH + 1))


def test_the_costliest_nesting_meets_our_limit_before_pythons():
    with pytest.raises(Refused, match=f"more than {MAX_DEPTH} deep"):
        parse('return a -b:1,"x"."$(' * 1000)
