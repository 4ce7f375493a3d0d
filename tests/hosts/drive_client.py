"""Inside the sandbox: run one real client against a scripted model, and print what came of each call."""

import json
import os
import re
import select
import subprocess
import sys
import time

sys.path.insert(0, os.path.dirname(os.path.dirname(__file__)))
from scripted_model import ScriptedModel


def claude(program, model, options):
    """Its prompts come to us over standard input and output, and `_answer` answers them."""
    command = [program, "-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json", *options]
    client = subprocess.Popen(
        [*command, "--permission-prompt-tool=stdio"],
        env=_claude_env(model),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def send(message):
        print(json.dumps(message), file=client.stdin, flush=True)

    send({"type": "user", "message": {"role": "user", "content": "Go on."}})
    for message in map(json.loads, client.stdout):
        if message["type"] == "control_request":
            answer = _answer(message["request"])
            response = {"subtype": "success", "request_id": message["request_id"], "response": answer}
            send({"type": "control_response", "response": response})
        elif message["type"] == "result":
            print(message.get("result"), file=sys.stderr)
            break
    client.terminate()


def _answer(request):
    """No, unless the input ends with `# yes, and allow RULE` or `# yes, and deny RULE`, which lasts for the session."""
    text = request["input"].get("command") or request["input"].get("content", "")
    wish = re.search(r"# yes, and (allow|deny) (\w+)\((.*)\)$", text)
    if not wish:
        return {"behavior": "deny", "message": f"prompted: {request.get('decision_reason')}"}
    rules = [{"toolName": wish[2], "ruleContent": wish[3]}]
    update = {"type": "addRules", "rules": rules, "behavior": wish[1], "destination": "session"}
    return {"behavior": "allow", "updatedInput": request["input"], "updatedPermissions": [update]}


def claude_terminal(program, model, options, refuses=True):
    """An interactive session. The user types what the script gives, and refuses every permission prompt."""
    ours, its = os.openpty()
    client = subprocess.Popen([program, "Go on.", *options], env=_claude_env(model), stdin=its, stdout=its)
    deadline = time.monotonic() + 200
    while len(model.results) < len(model.calls) and time.monotonic() < deadline:
        screen = _screen(ours)
        if refuses and b"proceed?" in screen:
            os.write(ours, b"\x1b")
            model.to_type.append("Go on.")
        elif model.to_type and not screen:
            os.write(ours, model.to_type.pop(0).encode())
            _screen(ours)
            os.write(ours, b"\r")
    client.kill()


def claude_unattended(program, model, options):
    """An interactive session whose prompts are left to a hook."""
    claude_terminal(program, model, options, refuses=False)


def claude_printing(program, model, options):
    """A run with nobody to answer prompts."""
    _run([program, "-p", "Go on.", *options], _claude_env(model))


def _screen(terminal):
    """What the client draws until it pauses. A prompt's cursor may blink for ever, so there is a limit."""
    drawn, limit = b"", time.monotonic() + 2
    while time.monotonic() < limit and select.select([terminal], [], [], 0.5)[0]:
        drawn += os.read(terminal, 65536)
    print(ascii(drawn[-2000:]), file=sys.stderr)
    return drawn


def _claude_env(model):
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "TERM": "xterm"}
    return os.environ | quiet | {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "unused"}


def codex(program, model, options):
    provider = f'model_providers.scripted={{name="scripted",base_url="{model.url}/v1",wire_api="responses"}}'
    _run([program, "exec", "-c", provider, "-c", "model_provider=scripted", *options, "Go on."], {})


def gemini(program, model, options):
    env = {"GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_API_KEY": "unused", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    _run([program, "-m", "gemini-2.5-flash", *options, "-p", "Go on."], env | {"GEMINI_CLI_NO_RELAUNCH": "true"})


def copilot(program, model, options):
    env = {"COPILOT_PROVIDER_BASE_URL": model.url, "COPILOT_MODEL": "scripted", "COPILOT_OFFLINE": "true"}
    _run([program, *options, "-p", "Go on."], env)


def opencode(program, model, options):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": model.url}, "models": {"scripted": {}}}
    config = {"provider": {"scripted": provider}, "model": "scripted/scripted", "autoupdate": False}
    env = {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "OPENCODE_DISABLE_MODELS_FETCH": "true"}
    env |= {"npm_config_offline": "true", "PWD": os.getcwd()}  # It installs the plugins' types before it loads one.
    _run([program, "run", *options, "Go on."], env)


def _run(command, env):
    subprocess.run(command, env=os.environ | env, stdin=subprocess.DEVNULL, stdout=sys.stderr)


if __name__ == "__main__":
    job = json.load(sys.stdin)
    with ScriptedModel(job["calls"], job["aside"]) as model:
        globals()[job["host"]](job["program"], model, job["options"])
    print(json.dumps([model.results.get(index) for index in range(len(model.calls))]))
