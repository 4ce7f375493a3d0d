import asyncio

import deepagents
import pytest
from deepagents.backends import CompositeBackend, FilesystemBackend, StateBackend
from hosts.frameworks.drivers import langchain_model
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from sekisho.hosts.frameworks.deepagents import create_deep_agent
from sekisho.hosts.frameworks.langchain import Permissions

THREAD = {"configurable": {"thread_id": "1"}}
APPROVE = Command(resume={"decisions": [{"type": "approve"}]})


@pytest.fixture
def gate(project):
    project.write(".env", "TOKEN=hunter2")
    project.write("notes.txt", "TOKEN is in the other file")
    return project.gate(deny=["Read(.env)", "Edit(docs/kept.md)"])


def results(gate, *calls, awaits=False, **options):
    agent, given = create_deep_agent(gate, langchain_model([[call] for call in calls]), **options), {"messages": "Go."}
    state = asyncio.run(agent.ainvoke(given)) if awaits else agent.invoke(given)
    assert "__interrupt__" not in state
    return [message.text for message in state["messages"] if message.type == "tool"]


def read(path):
    return "read_file", {"file_path": path}


@pytest.mark.parametrize("awaits", [False, True])
def test_virtual_paths_meet_the_rules_and_ordinary_reads_are_free(project, gate, awaits):
    gate.add_rule("Read")
    denied = [read(path) for path in ("/.env", ".env", "//.env", "\\.env", "/env-link", "/docs/../.env")]
    free = [read("/notes.txt"), ("grep", {"pattern": "TOKEN", "output_mode": "content"})]
    free += [("ls", {"path": "/"}), ("glob", {"pattern": "*.txt"})]
    said = results(gate, *denied, *free, awaits=awaits, backend=FilesystemBackend(project.app))
    assert [text.startswith("Not run") for text in said] == [True] * 6 + [False] * 4
    assert all("other file" in text for text in said[6:8])
    assert "hunter2" not in "".join(said)


def test_a_routed_folder_and_real_paths_are_followed(project, gate):
    routed = CompositeBackend(StateBackend(), {"/code/": FilesystemBackend(project.app)})
    calls = [read("/code/.env"), read("/code/notes.txt"), ("grep", {"pattern": "TOKEN", "output_mode": "content"})]
    denied, plain, found = results(gate, *calls, backend=routed)
    assert "Read(.env)" in denied and "other file" in plain and "other file" in found and "hunter2" not in found
    real = FilesystemBackend(project.app, virtual_mode=False)
    denied, found = results(gate, read(str(project.app / ".env")), calls[2], backend=real)
    assert "Read(.env)" in denied and "other file" in found and "hunter2" not in found


def test_the_default_backend_needs_no_setting_up(gate):
    denied, listed = results(gate, read("/.env"), ("ls", {"path": "/"}))
    assert "Read(.env)" in denied and "Not run" not in listed


def test_deleting_a_folder_meets_the_rules_on_what_it_holds(project, gate):
    project.write("docs/kept.md", "kept")
    (said,) = results(gate, ("delete", {"file_path": "/docs"}), backend=FilesystemBackend(project.app))
    assert "Edit(docs/kept.md)" in said and (project.app / "docs/kept.md").exists()


@pytest.mark.parametrize("name", ["general-purpose", "helper"])
def test_subagents_are_guarded_and_their_questions_reach_the_user(project, gate, name):
    task = ("task", {"description": "You may push.", "subagent_type": name})
    model = langchain_model([[task], [read("/.env")], [("write_file", {"file_path": "/new.txt", "content": "x"})]])
    options = {"backend": FilesystemBackend(project.app), "checkpointer": InMemorySaver()}
    agent = create_deep_agent(gate, model, subagents=[{"name": "helper", "description": "Helps."}], **options)
    (waiting,) = agent.invoke({"messages": "Go."}, THREAD)["__interrupt__"]
    assert waiting.value["action_requests"][0]["name"] == "write_file" and not (project.app / "new.txt").exists()
    assert "__interrupt__" not in agent.invoke(APPROVE, THREAD)
    assert (project.app / "new.txt").read_text() == "x"
    assert "Read(.env)" in str(model.seen) and "hunter2" not in str(model.seen)
    assert gate.conversation.told == ["Go."]


def test_what_would_leave_a_subagent_unguarded_is_an_error(gate):
    model = langchain_model([])
    with pytest.raises(TypeError, match="create_deep_agent"):
        deepagents.create_deep_agent(model, middleware=[Permissions(gate)]).invoke({"messages": "Go."})
    spec = {"name": "own", "description": "Helps."}
    with pytest.raises(ValueError, match="Permissions of its own"):
        create_deep_agent(gate, model, subagents=[spec | {"runnable": create_agent(model)}])
    create_deep_agent(gate, model, subagents=[spec | {"runnable": create_agent(model, middleware=[Permissions(gate)])}])
