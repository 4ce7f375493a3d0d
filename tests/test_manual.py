"""The examples in the README and the other pages do what they say, and the API reference is up to date."""

import importlib
import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from verdicts import judge

from sekisho import Policy
from sekisho.cli.app import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
API = runpy.run_path(str(ROOT / "scripts/api_reference.py"))


def blocks(language, keep=lambda text: True):
    """A block whose fence says `python fragment` or `console sample` needs surroundings, and is not run."""
    return [
        pytest.param(text, id=f"{page.relative_to(ROOT)}-{number}")
        for page in PAGES
        for number, text in enumerate(re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8")))
        if keep(text)
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(project, code):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=project.app, env=project.env, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("session", blocks("console"))
def test_console_examples_print_what_they_show(project, session):
    for line, shown in re.findall(r"(?m)^\$ sekisho (.*)\n((?:(?!\$ ).*\n)*)", session):
        done = project.cli(*shlex.split(line, comments=True))
        if shown:
            assert done.stdout == shown
        else:
            assert done.stdout.lower().startswith(line.rpartition("# ")[2].split()[0])


@pytest.mark.parametrize("text", blocks("json", lambda text: re.search('"(permissions|sekisho|autoMode)":', text)))
def test_settings_examples_load(text):
    policy = Policy(settings=json.loads(text))
    assert (policy.problems, policy.broken) == ([], [])


def shell_rows():
    quiet, holds = (ROOT / "docs/shell.md").read_text(encoding="utf-8").split("## Deny rules")
    denying = {"allow": ["Bash"], "deny": ["Bash(git push --force *)", "Bash(curl * | bash)", "Read(.env)"]}
    row = r"(?m)^\| (allow|ask|deny) \| `(.*?)` \|"
    return [(*found, policy) for text, policy in ((quiet, {}), (holds, denying)) for found in re.findall(row, text)]


@pytest.mark.parametrize(("expected", "command", "policy"), shell_rows())
def test_the_shell_page_gives_the_right_verdicts(shared_project, expected, command, policy):
    judge(shared_project, expected, command, **policy)


def test_the_programs_page_gives_the_right_verdicts(shared_project):
    page = (ROOT / "docs/programs.md").read_text(encoding="utf-8")
    settings = json.loads(re.search(r"(?s)```json\n(.*?)```", page)[1])
    verdicts = {
        "logq error app.log": "allow",
        "metered --team web ls": "allow",
        "logq x .env": "deny",
        "shipit exec rm -rf src": "deny",
    }
    for command, expected in verdicts.items():
        assert f"`{command}`" in page
        judge(shared_project, expected, command, settings=settings)


@pytest.mark.parametrize("text", blocks("json", lambda text: '"permissions"' not in text and '"deny"' in text))
def test_policy_test_examples_pass(project, text):
    project.settings("project", allow=["Bash(npm test *)"], deny=["Read(.env)"])
    project.write(".claude/policy-tests.json", text)
    done = project.cli("test")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / (target or page.name)).read_text(encoding="utf-8")
        headings = [
            re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text)
        ]
        assert not anchor or anchor in headings, f"{target}#{anchor}"


def test_the_index_names_every_page():
    index = (ROOT / "docs/README.md").read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"({page.name})" not in index] == ["README.md"]


def test_pages_that_the_source_names_exist():
    """`docs/guide.md` is a file of the made-up project in the catalogue's examples."""
    source = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "src").rglob("*.py"))
    named = set(re.findall(r"\bdocs/[a-z-]+\.md", source)) - {"docs/guide.md"}
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_api_reference_is_up_to_date():
    is_current = API["PAGE"].read_text(encoding="utf-8") == API["page"]()
    assert is_current, "run: uv run --all-extras python scripts/api_reference.py"


@pytest.mark.parametrize("module", ["sekisho", "sekisho.sandbox", "sekisho.hosts.frameworks"])
def test_the_api_reference_has_every_exported_name(module):
    listed = {name for modules in API["SECTIONS"].values() for name in modules.get(module, ())}
    assert listed == set(importlib.import_module(module).__all__)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_an_example(shared_project, name):
    assert re.search(rf"(?s)\nexamples?:\n.*sekisho {name}", shared_project.cli(name, "--help").stdout)


def test_completion_works_in_bash(shared_project):
    script = shared_project.cli("completion", "bash").stdout
    script += "\nCOMP_WORDS=(sekisho check --perm); COMP_CWORD=2; _shtab_sekisho; echo ${COMPREPLY[@]}"
    done = subprocess.run(["bash"], input=script, env=shared_project.env, capture_output=True, text=True)
    assert done.stdout.split() == ["--permission-mode"]
