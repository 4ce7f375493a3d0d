"""A denied file does not reach Gemini CLI's model through an `@` mention."""

import json
import sys

import pytest
from hosts.hook_calls import run_hook
from real_clients import TESTS, Machine, find_client

SECRET = "TOKEN=hunter2"
# Runs inside the jail: sends each prompt, and prints all that the model was sent for it and what the user saw.
DRIVER = """
import json, os, subprocess, sys
tests, program, *prompts = sys.argv[1:]
sys.path.insert(0, tests)
from scripted_model import ScriptedModel
for prompt in prompts:
    with ScriptedModel([]) as model:
        env = os.environ | {"GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_API_KEY": "unused"}
        env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}
        command = [program, "-m", "gemini-2.5-flash", "-p", prompt]
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    print(json.dumps([str(model.requests), done.stdout + done.stderr]))
"""


@pytest.fixture(autouse=True)
def secrets(project):
    project.settings("user", deny=["Read(secrets/**)"])
    for name in ("a.txt", "db password.txt"):
        project.write(f"secrets/{name}", SECRET)
    (project.app / "link.txt").symlink_to("secrets/a.txt")


def test_the_real_client_discards_a_prompt_that_holds_a_denied_file(project):
    program, machine = find_client("gemini"), Machine(project)
    project.write("notes.txt", "harmless words")
    project.write(project.home / ".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
    assert machine.sekisho("install", "gemini").returncode == 0
    prompts = ["Explain @notes.txt", "Explain @secrets/a.txt, please", "What is in @password?", "See @link.txt"]
    packages = next((folder for folder in reversed(program.parents) if folder.name == "node_modules"), program)
    done = machine.run(sys.executable, "-I", "-c", DRIVER, TESTS, program, *prompts, mounts=[packages], uid=0)
    (sent, _), *stopped = map(json.loads, done.stdout.splitlines())
    assert "harmless words" in sent
    assert [(SECRET in sent, "Read(secrets/**)" in shown) for sent, shown in stopped] == [(False, True)] * 3, stopped


@pytest.mark.parametrize(
    ("message", "typed", "verdict"),
    [
        ("See @secrets/a.txt.", "secrets/a.txt", "deny"),
        ("See @secrets/db password.txt and say", "password", "deny"),
        ("See @notes.txt", "notes.txt", None),
        ("Leave @secrets/a.txt alone", None, None),
    ],
)
def test_a_prompt_is_stopped_only_if_a_denied_file_was_read_into_it(project, message, typed, verdict):
    content = f"\n--- Content from referenced files ---\nContent from @{typed}:\n{SECRET}" if typed else ""
    sent = {"hook_event_name": "BeforeAgent", "cwd": str(project.app), "session_id": "s", "prompt": message + content}
    assert json.loads(run_hook(project, "gemini", sent).stdout).get("decision") == verdict
    assert not [file for file in project.home.rglob("*.json*") if SECRET in file.read_text()]
