"""Whatever text we accept, PowerShell's own parser splits the same way. Nothing is run.

Set SEKISHO_FUZZ to a number to multiply the count.
"""

import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from sekisho import Gate, Policy, World
from sekisho.syntax.powershell import Refused, parse

SCALE = int(os.environ.get("SEKISHO_FUZZ", "1"))

GRAMMAR = {
    "S": [
        *["<P>"] * 8,
        *["<S>; <S>", "<S>\n<S>", "<S>\r\n<S>", "<P> && <P>", "<P> || <P>", "<P> &", "<P> & <P>", "<S> # c; d"],
        *["$v = <S>", "$env:A += <E>", "[int]$v=<E>", "if (<P>) { <S> } else { <S> }", "if(<E>){<S>}\nelseif(<E>){}"],
        *["foreach ($i in <P>) { <S> }", "for ($i=0; <E>; $i++) { <S> }", "while (<E>) { <S>; break }"],
        *["try { <S> } catch [a] { <S> } finally {}", "do { <S> } until (<E>)", "function f($a) { <S> }"],
        *["return <P>", "exit 1", "switch (<E>) { <A> { <S> } default {} }"],
    ],
    "P": ["<C>", "<C>", "<C>", "<C> | <C>", "<C> |\n<C>", "<C>\n| <C>", "<E>", "<E> | <C>", "<E> <R>"],
    "C": ["<N>", "<N> <A>", "<N> <A> <A>", "<N> <A> <A> <A>", "<N> <A> <R>", "<N> `\n <A>", "<N> --% <A>; <A>"],
    "N": [
        *["a", "Get-Item", "git", "%", "?", "foreach", "type", ".\\a.ps1", "../a", "/bin/a", "C:\\a.exe", "7z", "cd.."],
        *["g'i't", "I`E`X", "& a", "& 'a b'", "&$v", ". a", ".{ <S> }", "& (<P>)", "~/a", "日本"],
    ],
    "A": [
        *["a", "a.b", "*.c", "1", "-1", "1kb", "0x1", "1..2", "-a", "–a", "-a:<A>", "-a.b", "--a=b", "--", "-", "a#b"],
        *["-a'b c'", "a`;b", "a` b", "a'b;c'", 'a"$v"', "$v", "$v.a", "$v\\a", "${v}a", "$env:A/b", "a$v.b", "@v"],
        *["@a/b", "a$(<S>)", "<A>,<A>", "<A> , <A>", "[a]::b", "<# c #>a", "a=b", "+1", "!a", "<V>", "<V>", "<V>"],
    ],
    "V": [
        *["'a;b'", "'a''b'", "‘a’", "'a’", '"a|b"', "“a”", '"a""b"', '"a`"b`n"', '"$v.a $ `$b"', '"${a b}$?$_"'],
        *['"a $(<S>) b"', "@'\na'\n'@", '@"\r\n"$v" $(<S>)\r\n"@', "(<P>)", "$(<S>)", "@(<S>)", "{ <S> }", "$v"],
        *["@{a=<S>; 'b'=1}", "$v[<E>]", "$v.a(<E>, <E>)", "(<P>).a", "$v.where{<S>}", "$v.'a'", "$v::a()"],
    ],
    "E": [
        *["<V>", "<V>", "1", "1.5mb", "1..3", "<E> -eq <E>", "<E>+<E>", "<E> - <E>", "<E> -and\n<E>", "-not <E>"],
        *["!<V>", "[a]<V>", "[a.b]::c(<E>)", "<E>, <E>", "$v++", "<E> * <E>", "<E> -is [a]", "<E> ?? <E>"],
    ],
    "R": ["> a", ">>a", "2>&1", "*> $null", "2>'a b'", "> <A>"],
}
NOISE = [*"'\"`$@#&|;,.:(){}[]<>-=+*/\\%?!12ae \t\n\r‘”–\xa0\u2028\x85\f", "<#", "#>", "--%", "$(", "`\n", "::"]


def generate(rng):
    def expand(symbol, depth):
        choices = GRAMMAR[symbol] if depth < 6 else GRAMMAR[symbol][:3]
        return re.sub("<([A-Z])>", lambda match: expand(match[1], depth + 1), rng.choice(choices))

    text = expand("S", 0)
    for _ in range(rng.choice([0, 1, 1, 2, 3])):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice([*NOISE, *[""] * 9]) + text[at + (rng.random() < 0.4) :]
    return text


def describe_argument(command, item):
    head = f"argument {command.start} {item.start}"
    if item.kind == "verbatim":
        return f"verbatim {command.start} {item.text}"
    if item.kind == "parameter":
        return f"{head} parameter {item.text} {bool(item.children)}"
    return f"{head} text {item.text}" if item.kind in ("word", "string") else f"{head} value {item.end}"


def describe(text):
    for node in parse(text).walk():
        if node.kind == "pipeline":
            for place, stage in enumerate(node.children):
                if stage.kind == "command":
                    operator = {"": "Unknown", "&": "Ampersand", ".": "Dot"}[stage.text]
                    yield f"command {stage.start} {operator} {place}"
                    yield from (describe_argument(stage, item) for item in stage.children if item.kind != "redirect")
        elif node.kind in ("variable", "splat"):
            yield f"variable {node.text}"
        elif node.kind == "redirect" and node.children:
            yield f"redirect {node.start} {text[node.children[0].start : node.end]}"
        elif node.kind in ("call", "member"):
            yield f"{node.kind} {text[node.children[0].start : node.children[0].end]}"
        elif node.kind in ("assign", "script"):
            yield f"{node.kind} {node.start}"
        elif node.kind == "function":
            yield f"function {node.text}"
        elif node.kind == "background":
            yield "background"


def comparable(facts):
    return sorted(fact for fact in facts if not re.fullmatch(r"verbatim \d+ ", fact))


def test_splitting_agrees_with_pwsh_or_is_refused(tmp_path):
    pwsh = shutil.which("pwsh") or pytest.skip("pwsh is not installed")
    rng, ours = random.Random(SCALE), {}
    for text in (generate(rng) for _ in range(6000 * SCALE)):
        try:
            ours[text] = comparable(describe(text))
        except Refused:
            continue
    (tmp_path / "texts").write_text(json.dumps(list(ours)))
    subprocess.run(
        [pwsh, "-NoProfile", "-File", Path(__file__).with_name("describe.ps1"), tmp_path / "texts", tmp_path / "facts"],
        env={"HOME": str(tmp_path), "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"},
        check=True,
    )
    theirs = dict(zip(ours, json.loads((tmp_path / "facts").read_text(encoding="utf-8")), strict=True))
    # PowerShell runs no part of a text that it finds invalid.
    valid = [text for text in ours if theirs[text] != ["invalid"]]
    differing = sorted((text for text in valid if ours[text] != comparable(theirs[text])), key=len)
    assert not differing, "\n".join(f"{text!r} {set(ours[text]) ^ set(theirs[text])}" for text in differing[:40])
    assert len(valid) > max(1500 * SCALE, 0.9 * len(ours))


@pytest.mark.parametrize("windows", [False, True])
def test_every_command_in_the_tree_meets_the_deny_rules(shared_project, windows):
    rng, denied = random.Random(SCALE), 0
    gate = Gate(Policy(deny=["PowerShell(git *)"]), shared_project.app, world=World(shared_project.env, windows))
    for text in (generate(rng) for _ in range(1500 * SCALE)):
        verdict = gate.check("PowerShell", {"command": text}).verdict
        try:
            names = [node.children[0].text for node in parse(text).walk() if node.kind == "command"]
        except Refused:
            assert verdict != "allow", text
            continue
        assert verdict == "deny" or "git" not in names, text
        denied += verdict == "deny"
    assert denied > 50
