"""What goes into a proof, what is only suspected, and the limits on a line's size."""

import pytest

from sekisho import World
from sekisho.analysis.powershell import analyse_powershell
from sekisho.effects.line import Setting
from sekisho.effects.proof import Proven, Unproven
from sekisho.programs.catalogue import BUILT_IN


@pytest.fixture
def analyse(shared_project):
    start = str(shared_project.app)
    return lambda text: analyse_powershell(text, Setting(start, start, World(shared_project.env), BUILT_IN))


@pytest.mark.parametrize("stretch", ["function f { 1 }", "{ gci }", "[IO.File]", "$x.Delete()", "class A {}"])
def test_unlisted_syntax_is_an_obstacle_and_the_rest_is_still_searched(analyse, stretch):
    text = f"$x = 1; {stretch}; ri notes.txt"
    analysis = analyse(text)
    assert isinstance(analysis, Unproven)
    assert stretch in text[slice(*analysis.obstacles[0].span)]
    assert ["ri", "notes.txt"] in [part.argv for part in analysis.suspected]


@pytest.mark.parametrize(
    "text",
    [
        "iex 'npm publish'",
        "pwsh -c 'npm publish'",
        "cmd /c npm publish",
        "bash -c 'npm publish'",
        "Start-Process npm publish",
        "Set-Alias n npm; n publish",
        "$a = 'pub'; npm ($a + 'lish')",
    ],
)
def test_guesses_and_other_shells_stay_out_of_the_proof(analyse, text):
    analysis = analyse(text)
    assert isinstance(analysis, Proven)
    assert ["npm", "publish"] not in [part.argv for part in analysis.parts]
    assert ["npm", "publish"] in [part.argv for part in analysis.suspected]


def test_each_way_in_which_versions_pass_arguments_is_proved(analyse):
    assert [part.argv for part in analyse("wc a,b").parts] == [["wc", "a,b"], ["wc", "a", "b"]]


def test_a_rule_for_text_that_runs_in_the_shell_does_not_cover_later_commands(shared_project):
    gate = shared_project.gate(allow=["PowerShell(iex 'cd ..')"])
    assert gate.check("PowerShell", {"command": "iex 'cd ..'"}).verdict == "allow"
    assert gate.check("PowerShell", {"command": "iex 'cd ..'; gc README.md"}).verdict == "ask"


@pytest.mark.parametrize(("count", "expected"), [(2000, "allow"), (12_000, "ask"), (300_000, "ask")])
def test_a_line_past_the_limits_asks_in_every_mode(shared_project, count, expected):
    gate = shared_project.gate(mode="bypassPermissions")
    assert gate.check("PowerShell", {"command": "ls;" * count}).verdict == expected
