import random

import pytest

from sekisho.syntax import awk, jq, sed

N = "\ud802"

ONLY_PRINTS = {
    sed: [
        "",
        "1,20p",
        "$!d",
        "0~3{p;q5}",
        "/start/,+2 { s/w/e/g ; p }",
        r"\,a/w,Id",
        "s|/usr/w|/e|2",
        "s/[/]w x/y/",
        r"s/[^\/]*$//",
        "s/[[:space:]/]*//",
        r":a;N;$!ba;s/\n/ w /g",
        "$a w file",
        "1i\\\nw one\\\ne two",
        "2c\\\ttext; w file",
        "y/rw/we/",
        "y/[]/()/",
        "p # w file",
        f"{N},{N}p;{N}q",
        f"s/old/{N}/",
    ],
    awk: [
        "",
        "{print $1}",
        "$3 > 100 && $2 < 5 {print}",
        '{print ($1 > 2 ? "a|b" : "system(x)")}',
        "{print $1\n n = $2 > 3}",
        "/a|b>c/ {n++} END {print n / NR, (n + 1) / 2}",
        '{sum /= 1024; print sum "/s|"}',
        '{sub(/[^/]*$/, ""); if ($1 > 1) print}',
        "{if (x) /a/; print length / 2}",
        '{print > "/dev/stderr"}',
        "{getline; if (n < 3) print}",
        "{while ((getline line) > 0) n++}",
        '{PROCINFO["sorted_in"] = "@ind_str_asc"}',
        "FILENAME == ARGV[1] {a[$1]; next}",
        '{print} # system("x") > y',
        f"NR >= {N} && NR <= {N}",
    ],
    jq: [
        ".",
        ".env.PATH",
        '.["env"] | .import',
        '"env \\(.env) $ENV"',
        "{name, env, image}",
        "{a: 1, env: .e}",
        ". as $env | $env",
        ". # env",
        f".[{N}]",
    ],
}

DOUBTED = {
    sed: [
        "s/a/b/e",
        "s/a/b/ ge",
        "e",
        "s/a/b",
        "{p",
        "k",
        "src/main.py",
        ":x;a\\\nw file",
        "a\\ \ns/x/y/",
        "y/[/a/;s/]/b/w x/",
        "#" + "x" * 2046 + "w file",
        f"{N}p;/;touch x;/p",
        f"s/a/b/{N}",
        f"s/a/\\{N}/w x/",
        f"w out{N}",
    ],
    awk: [
        "{system($0)}",
        '{print | "sh"}',
        '{print |& "sh"}',
        "{$0 | getline}",
        "{print > $1}",
        '{print > "a" $1}',
        '{print > "\\056env"}',
        "{getline < $1}",
        '{print > "/inet/tcp/0/host.example/80"}',
        'BEGIN {print ENVIRON["KEY"]}',
        'BEGIN {print awk::ENVIRON["KEY"]}',
        'BEGIN {print SYMTAB["ENV" "IRON"]["KEY"]}',
        'BEGIN {print PROCINFO["pid"]}',
        'BEGIN {ARGV[1] = ".env"}',
        "BEGIN {ARGC++}",
        '@load "filefuncs"',
        '@include "x"',
        '{f = "sys" "tem"; @f("x")}',
        '{print 1 /"/"; system("x") #"/\n}',
        '{print 1 /="/; system("x") #"/\n}',
        '{if (1) /"/; system("x") #"\n}',
        '{print 0xAsystem("x")}',
        f'{{sys{N}tem("x")}}',
    ],
    jq: [
        "env",
        "$ENV.KEY",
        "$ ENV",
        "{$ENV}",
        "{a: env}",
        "{a: (1, env)}",
        '"a\\("b\\(env.KEY)")"',
        'import "a" as $a; .',
        'include "a"; .',
        '"a" | modulemeta',
        '# \\\n"\nenv # "',
        '"open',
        f"en{N}v",
    ],
}


def cases(table):
    return [
        pytest.param(language, program, id=f"{language.__name__.rpartition('.')[2]} {ascii(program)[:50]}")
        for language, programs in table.items()
        for program in programs
    ]


@pytest.mark.parametrize(("language", "program"), cases(ONLY_PRINTS))
def test_a_program_that_only_prints_raises_no_doubt(language, program):
    found = language.read(program)
    assert (found.reads, found.writes, found.commands, found.doubt) == ([], [], [], None)


@pytest.mark.parametrize(("language", "program"), cases(DOUBTED))
def test_what_cannot_be_listed_is_doubted(language, program):
    assert language.read(program).doubt


@pytest.mark.parametrize(
    ("language", "program", "reads", "writes"),
    [
        (sed, "1r a b; p\nR c", ["a b; p", "c"], []),
        (sed, "s/a/b/gw out}\n/x/W two", [], ["out}", "two"]),
        (sed, "a\\\\\nw out", [], ["out"]),
        (sed, ":a w out", [], ["out"]),
        (sed, ":\ra r in", ["in"], []),
        (sed, "r /dev/stdin\nw /dev/stdout\nw /dev/stdin", [], ["/dev/stdin"]),
        (awk, '{while ((getline line < "in") > 0) print line >> "out"}', ["in"], ["out"]),
        (awk, '{printf("%s", $1) > "out"; print 1,\n2 > "two"}', [], ["out", "two"]),
    ],
)
def test_literal_files_are_listed(language, program, reads, writes):
    found = language.read(program)
    assert (found.reads, found.writes, found.doubt) == (reads, writes, None)


@pytest.mark.parametrize(
    ("language", "program", "commands"),
    [
        (sed, "1e rm -rf x; ls", ["rm -rf x; ls"]),
        (awk, r'BEGIN {system("rm \"x\""); "date" | getline d; print | "sort"}', ['rm "x"', "date", "sort"]),
        (awk, 'BEGIN {system("rm " x); x "date" | getline}', []),
    ],
)
def test_literal_commands_are_listed(language, program, commands):
    found = language.read(program)
    assert (found.commands, found.doubt) == (commands, "runs a command")


def test_sed_files_named_before_a_fault_stay_listed():
    found = sed.read("w out\nk")
    assert (found.writes, found.doubt) == (["out"], "could not be read")


@pytest.mark.parametrize("language", [sed, awk, jq])
def test_any_text_gives_a_reading(language):
    rng = random.Random(1)
    pieces = [*'\\/[]{}()"#:;,|<>!~$.^= \n\r\0sayewr1é', N, "print", "getline", "system", "ARGV", "env", "\\("]
    doubts = {language.read("".join(rng.choices(pieces, k=rng.randint(1, 7)))).doubt for _ in range(20_000)}
    assert {None, "could not be read"} <= doubts
