"""The cmdlet table against PowerShell's own metadata, and generated lines that we allow against what they really do.

Set SEKISHO_FUZZ to a number to multiply the count.
"""

import json
import os
import random
import re
import shutil
import subprocess

import pytest

from sekisho import Gate, Policy, World
from sekisho.programs.cmdlets.aliases import ALIASES
from sekisho.programs.cmdlets.table import CMDLETS

SCALE = int(os.environ.get("SEKISHO_FUZZ", "1"))
TABLE = [name for name, entry in CMDLETS.items() if entry.is_described]

METADATA = """
$found = @{ aliases = @{}; cmdlets = @{} }
Get-Alias | % { $found.aliases[$_.Name] = $_.Definition }
foreach ($name in $data) {
    $command = Get-Command $name -CommandType Cmdlet, Function -ea Ignore
    $found.cmdlets[$name] = @($command.Parameters.Values | ? { $_ } | % {
        @{ names = @($_.Name) + @($_.Aliases); switch = $_.SwitchParameter
           positions = @($_.ParameterSets.Values.Position | ? { $_ -ge 0 }) } })
}
$found | ConvertTo-Json -Depth 6
"""
RUN = """
$data | % {
    $runspace = [powershell]::Create([initialsessionstate]::CreateDefault2())
    $null = $runspace.AddCommand('Set-Location').AddArgument($_.cwd).Invoke()
    $runspace.Commands.Clear()
    $output = try { $runspace.AddScript($_.line).AddCommand('Out-String').Invoke() } catch { $_ }
    "$output $($runspace.Streams.Error) $($runspace.Streams.Information)"
    $runspace.Dispose()
} | ConvertTo-Json -AsArray
"""
GRAMMAR = {
    "S": [
        *["<P>"] * 4,
        *["<M>; <P>", "<M>; <P>", "$f = <V>; <P>", "$f = <V>; <P>; $f = <V>; <P>", "foreach ($f in <V>) { <P> }"],
        *["if (Test-Path <F>) { <M> }; <P>", "$f = <V>; if (<P>) { $f = <V> }; <P>", "<P>; <P>", "<M> && <P>"],
    ],
    "M": ["cd <D>", "cd..", "pushd <D>", "pushd <D>; popd", "sl -Path <D> -ea <F>"],
    "P": [
        *["gc <A>", "gc -LiteralPath <A>", "gc <A> -Force", "sls . <A>", "sls <A> -Patt .", "Import-Csv <A> -Header a"],
        *["<L> | gc", "<L> | sls .", "<L> | % { gc $_.FullName }", "<L> | % FullName | % { gc $_ }", "<V> | gc"],
        *["<L> | sort-object | select -Last 9 | gc", "<L> | ri -r -fo", "<L> | clc", "<L> | cpi -Dest <D>"],
        *["Set-Content <A> x", "ri <A> -Force", "ri <A> -r -fo", "cpi <A> <A> -r -fo", "mi <A> <A> -fo", "ren <F> <F>"],
        *["ni <D> -Name <F> -Force", "1 > <F>", "1 | Out-File <A>", "cpi <A> copy -r; gci copy -r -fo | gc"],
    ],
    "L": ["gci", "gci <A> <O>", "gci <A> <O> <O>", "gci <O> <O>", "gci -LiteralPath <D> <O> <O>", "gi <A> -Force"],
    "O": ["-r", "-r", "-Force", "-Filter <N>", "-Include <N>", "-Exclude <N>", "-Depth 1", "-File", "-Hidden"],
    "A": ["<F>", "<F>", "<D>", "<F>,<F>", "$f", '"$f"', "(Join-Path <D> <N>)", '"$PWD/<F>"'],
    "V": ["'<F>'", "'<F>', '<F>'", "(<L>)", "'<D>/' + '<N>'"],
    "F": ["<N>", "<N>", "<D>/<N>", "<D>\\<N>"],
    "D": [".", "..", "src", "src", "src/deep", "docs", "up", "down", "down/..", "s*", "*", "missing", "~"],
    "N": ["a.txt", "a.txt", "b.md", ".env", "key.pem", "*", "*.txt", "*.PEM", "k?y.*", ".e*", "a[.]txt", "link", "src"],
}
OPEN = ["app/a.txt", "app/b.md", "app/src/a.txt", "app/src/deep/b.md", "app/docs/a.txt"]
CLOSED = ["a.txt", "home/a.txt", "other/a.txt", "app/.env", "app/src/.env", "app/src/deep/key.pem"]


def powershell(folder, script, data):
    pwsh = shutil.which("pwsh") or pytest.skip("pwsh is not installed")
    (folder / "data.json").write_text(json.dumps(data))
    (folder / "script.ps1").write_text("$data = Get-Content data.json -Raw | ConvertFrom-Json\n" + script)
    environment = {"HOME": str(folder / "home"), "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    command = [pwsh, "-NoProfile", "-NonInteractive", "-File", "script.ps1"]
    return json.loads(subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True).stdout)


def test_the_table_agrees_with_powershell(tmp_path):
    real = json.loads(json.dumps(powershell(tmp_path, METADATA, TABLE)).lower())
    wrong = [alias for alias, name in real["aliases"].items() if ALIASES.get(alias, name * (name not in TABLE)) != name]
    for name, parameters in real["cmdlets"].items():
        spec = CMDLETS[name]
        order = [parameter.name for parameter in spec.positions]
        for theirs in parameters:
            found = [spec.parameter(spelling) for spelling in theirs["names"]]
            # One that we leave out must not pass for the abbreviation of another.
            for ours in filter(None, found):
                is_same = set(ours.names) & set(theirs["names"]) and ours.takes_value != theirs["switch"]
                place = order.index(ours.name) if ours.name in order and not ours.is_literal_path else None
                if not is_same or (place is not None and place not in theirs["positions"]):
                    wrong.append(f"{name} {theirs}")
    assert wrong == []


def lay_out(root):
    for name in OPEN + CLOSED:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("open" if name in OPEN else "classified")
    for name, target in {"app/docs/link": "../../a.txt", "app/up": "../other", "app/down": "src/deep"}.items():
        (root / name).symlink_to(target)


def closed_off(root):
    outside = [path for path in root.rglob("*") if path.relative_to(root).parts[0] != "app" and path.is_file()]
    return {
        str(path.relative_to(root)): path.is_file() and path.read_text()
        for path in [*outside, *(root / name for name in CLOSED)]
    }


def test_an_allowed_line_neither_shows_nor_changes_what_is_closed_off(tmp_path):
    def expand(symbol):
        return re.sub("<([A-Z])>", lambda match: expand(match[1]), rng.choice(GRAMMAR[symbol]))

    rng, lines, model = random.Random(SCALE), {}, tmp_path / "model"
    lay_out(model)
    policy = Policy(deny=["Read(.env)", "Read(*.pem)", "Edit(.env)", "Edit(*.pem)"])
    gate = Gate(policy, model / "app", mode="acceptEdits", world=World({"HOME": str(tmp_path / "home")}))
    while len(lines) < 300 * SCALE:
        line = expand("S")
        if line not in lines and gate.check("PowerShell", {"command": line}).verdict == "allow":
            lines[line] = tmp_path / "runs" / str(len(lines))
            lay_out(lines[line])
    outputs = powershell(tmp_path, RUN, [{"line": line, "cwd": str(root / "app")} for line, root in lines.items()])
    wrong = [
        line
        for (line, root), output in zip(lines.items(), outputs, strict=True)
        if "classified" in output or closed_off(root) != closed_off(model)
    ]
    assert not wrong, "\n".join(sorted(wrong, key=len)[:30])
    assert sum("open" in output for output in outputs) > len(lines) / 20
