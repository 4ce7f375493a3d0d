"""Write docs/api.md from the docstrings of the public names: uv run --all-extras python scripts/api_reference.py"""

import importlib
import inspect
import re
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/api.md"
WIDTH = 100

HEAD = """# API reference

<!-- scripts/api_reference.py writes this page. Edit the docstrings, and run it again. -->

New to the library? Start with [building an agent](building.md).
"""

# Each section's names by module, each name with the members that are public. `__init__` shows the constructor.
SECTIONS = {
    "The gate": {
        "sekisho": {
            "Gate": """__init__ open check authorize authorize_sync tell mode modes cycle_mode add_rule remove_rule
                add_directory remove_directory hidden_tools readable probe review_return review_return_sync export
                restore undo denials""",
            "Policy": "__init__",
            "Outcome": "allowed input",
            "Decision": "reason deciding",
            "Verdict": "",
            "Reason": "span",
            "Rule": "",
            "BadRule": "",
            "SettingsError": "",
            "RemoteDisk": "__init__",
            "World": "",
        },
    },
    "Asking a person": {
        "sekisho": {
            "Prompter": "ask notify",
            "TerminalPrompter": "__init__",
            "Request": "call text field reasons causes mode as_json",
            "Option": "",
            "Choice": "",
            "Answer": "__init__",
            "NoAnswer": "",
        },
        "sekisho.tui.dialog": {"show_permissions": "", "show_permissions_async": "", "retry_notice": ""},
        "sekisho.visible": {"visible": ""},
    },
    "The sandbox": {
        "sekisho.sandbox": {
            "Sandbox": "__init__ run run_sync cwd output stop publish close",
            "run": "",
            "run_sync": "",
            "Result": "text request",
            "readiness": "",
        },
        "sekisho.hosts.frameworks.shell_tools": {
            "ShellTools": "__init__ pydantic_ai openai_agents langchain claude_agent_sdk mcp",
        },
    },
    "Declarations": {
        "sekisho.hosts.frameworks.declarations": {"Effect": "__init__"},
        "sekisho.hosts.frameworks": {
            "Shell": "",
            "Runs": "",
            "Reads": "",
            "Writes": "",
            "Moves": "",
            "Removes": "",
            "Lists": "",
            "Searches": "",
            "Fetches": "",
            "Harmless": "",
            "AuthorizesItself": "__init__",
        },
    },
    "Frameworks": {
        "sekisho.hosts.frameworks.pydantic_ai": {"Permissions": "__init__ results"},
        "sekisho.hosts.frameworks.openai_agents": {"Permissions": "__init__ guard request question answer"},
        "sekisho.hosts.frameworks.langchain": {"Permissions": "__init__"},
        "sekisho.hosts.frameworks.deepagents": {"create_deep_agent": "", "Permissions": "__init__"},
        "sekisho.hosts.frameworks.claude_agent_sdk": {"Permissions": "__init__ guard request"},
        "sekisho.hosts.frameworks.mcp": {"Permissions": "__init__"},
    },
    "Records and settings": {
        "sekisho.undo.restoring": {"Undo": "calls changes restore"},
        "sekisho.history.denials": {"Denials": "recent approve"},
        "sekisho.history.journal_reader": {"JournalReader": "__init__ read latest follow"},
        "sekisho.places": {"state_folder": ""},
        "sekisho.gate.saving": {"save": ""},
    },
}


class Source(str):
    """An annotation that a signature prints as it was written, without quotes."""

    __repr__ = str.__str__


def signature(name, function):
    """The name with its parameters, on one line if they fit."""
    found = inspect.signature(function)
    words = []
    for parameter in found.parameters.values():
        if parameter.name == "self":
            continue
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        if isinstance(parameter.annotation, str):
            parameter = parameter.replace(annotation=Source(parameter.annotation))
        words.append(str(parameter).replace("'", '"'))
    start = f"async {name}" if inspect.iscoroutinefunction(function) else name
    end = f" -> {found.return_annotation}" if function.__name__ != "__init__" else ""
    line = f"{start}({', '.join(words)}){end}"
    return line if len(line) <= WIDTH else f"{start}(\n" + "".join(f"    {word},\n" for word in words) + f"){end}"


def entry(heading, thing, code):
    # An inherited docstring, or the one that a dataclass makes up, would not describe this name.
    if not thing.__doc__ or re.fullmatch(r"\w+\(.*\)", thing.__doc__):
        raise ValueError(f"{heading} has no docstring")
    block = f"```python fragment\n{code}\n```\n\n" if code else ""
    return f"{heading}\n\n{block}{inspect.cleandoc(thing.__doc__)}\n"


def entries(module, name, members):
    thing = getattr(importlib.import_module(module), name)
    # Every adapter has a class of this name, so its module tells them apart.
    title = f"{module.rpartition('.')[2]}.{name}" if name == "Permissions" else name
    code = f"from {module} import {name}"
    if inspect.isfunction(thing):
        code += "\n\n" + signature(name, thing)
    elif "__init__" in members:
        code += "\n\n" + signature(name, thing.__init__)
    yield entry(f"### `{title}`", thing, code)
    for member in members:
        if member != "__init__":
            value = getattr(thing, member)
            code = "" if isinstance(value, property) else signature(member, value)
            yield entry(f"#### `{title}.{member}`", value, code)


def page():
    links = [f"[{title}](#{title.lower().replace(' ', '-')})" for title in SECTIONS]
    pieces = [HEAD, "".join(f"- {link}\n" for link in links)]
    for title, modules in SECTIONS.items():
        pieces.append(f"## {title}\n")
        for module, names in modules.items():
            for name, members in names.items():
                pieces += entries(module, name, members.split())
    return "\n".join(pieces)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
