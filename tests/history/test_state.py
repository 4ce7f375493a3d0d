import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sekisho.history import denials as denials_module
from sekisho.history.conversation import Conversation
from sekisho.history.denials import Denials
from sekisho.history.state import MAX_WRITTEN, StateStore

CALL = ("Bash", {"command": "git push -f", "description": "Push"}, "/app")
DAMAGE = ["", "{", "[]", '{"v": 2, "outside_read_approved": true}', '{"v": 1, "outside_read_approved": "no"}']


def on_disk(folder, session):
    return Conversation(session, state_folder=folder).store


@pytest.fixture(params=["disk", "memory"])
def store(request, tmp_path):
    """Opens the state again, as the next call would."""
    kept = StateStore()
    return lambda: on_disk(str(tmp_path), "../id") if request.param == "disk" else kept


@pytest.fixture(params=["disk", "memory"])
def denials(request, tmp_path):
    kept = Denials()
    return lambda: Denials(str(tmp_path), "/app") if request.param == "disk" else kept


def approved(denials):
    denials.add(*CALL, "Git Destructive")
    assert denials.approve(denials.recent()[0].key)


def test_state_is_remembered_from_call_to_call(store):
    assert not store().read().outside_read_approved
    assert store().remotes_at_start(dict) == {}
    assert store().remotes_at_start(lambda: {"added": "later"}) == {}
    store().count_block()
    store().end_streak()
    store().count_block()
    store().note_written(["/a"])
    store().approve_outside_read()
    state = store().read()
    assert (state.blocks_in_a_row, state.blocks_in_all, state.outside_read_approved) == (1, 2, True)
    assert (state.wrote("/a"), state.wrote("/b")) == (True, False)


def test_parallel_calls_lose_no_count(store):
    with ThreadPoolExecutor(16) as pool:
        counts = list(pool.map(lambda _: store().count_block().blocks_in_all, range(64)))
    assert sorted(counts) == list(range(1, 65))


def test_writing_many_files_does_not_make_an_earlier_one_innocent(store):
    store().note_written(f"/{number}" for number in range(MAX_WRITTEN + 1))
    assert store().read().wrote("/0")


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_state_approves_nothing_from_then_on(tmp_path, damage):
    store = on_disk(str(tmp_path), "s")
    assert store.remotes_at_start(lambda: {"origin": "a"}) == {"origin": "a"}
    (tmp_path / "conversations" / "id-s.json").write_text(damage)
    state = store.count_block()
    assert (state.lost, state.outside_read_approved, state.wrote("/any")) == (True, False, True)
    assert store.remotes_at_start(lambda: {"origin": "b"}) == {}


def test_a_folder_that_cannot_be_written_approves_nothing(tmp_path):
    (tmp_path / "file").touch()
    store, denials = on_disk(str(tmp_path / "file"), "s"), Denials(str(tmp_path / "file"), "/app")
    assert store.count_block() is None
    assert not store.approve_outside_read()
    assert store.remotes_at_start(lambda: {"origin": "a"}) == {}
    assert not denials.add(*CALL, "Label")
    assert not denials.take_retry(*CALL)


def test_looking_creates_nothing_and_old_conversations_are_cleared(tmp_path):
    on_disk(str(tmp_path), "old").end_streak()
    assert not Denials(str(tmp_path), "/app").take_retry(*CALL)
    assert os.listdir(tmp_path) == []
    on_disk(str(tmp_path), "old").count_block()
    os.utime(tmp_path / "conversations" / "id-old.json", (1, 1))
    on_disk(str(tmp_path), "new").count_block()
    assert [path.name for path in tmp_path.rglob("*.json")] == ["id-new.json"]


def test_denials_are_listed_newest_first_once_each_and_masked(denials):
    for number in [*range(60), 55]:
        denials().add("Bash", {"command": f"API_KEY=abc run {number}"}, "/app", "Label")
    shown = [denial.input["command"] for denial in denials().recent()]
    assert shown[:2] == ["API_KEY=*** run 55", "API_KEY=*** run 59"]
    assert len(set(shown)) == len(shown) == denials_module.MAX_DENIALS


def test_each_project_has_its_own_list(tmp_path):
    Denials(str(tmp_path), "/app/").add(*CALL, "Label")
    assert [len(Denials(str(tmp_path), project).recent()) for project in ("/app", "/other")] == [1, 0]


def test_a_retry_is_for_that_call_in_that_directory(denials):
    approved(denials())
    tool, tool_input, cwd = CALL
    assert not denials().take_retry("PowerShell", tool_input, cwd)
    assert not denials().take_retry(tool, tool_input, "/other")
    assert not denials().take_retry(tool, tool_input | {"dangerouslyDisableSandbox": True}, cwd)
    assert not denials().take_retry(tool, {"command": object()}, cwd)
    assert denials().recent()[0].approved
    assert denials().take_retry(tool, tool_input | {"description": "Push again"}, cwd)
    assert denials().recent() == []


def test_a_retry_is_used_by_exactly_one_of_many_callers(denials, tmp_path):
    approved(denials())
    approved(denials())
    with ThreadPoolExecutor(16) as pool:
        assert sum(pool.map(lambda _: denials().take_retry(*CALL), range(32))) == 1
    assert not list(tmp_path.rglob("retries.json"))


@pytest.mark.parametrize("shift", [denials_module.RETRY_SECONDS + 1, -60])
def test_a_retry_expires_and_does_not_outlive_a_clock_set_back(denials, monkeypatch, tmp_path, shift):
    approved(denials())
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + shift)
    assert not any(denial.approved for denial in denials().recent())
    assert not denials().take_retry(*CALL)
    assert not list(tmp_path.rglob("retries.json"))


def test_a_withdrawn_retry_is_gone(denials):
    approved(denials())
    denials().withdraw(denials().recent()[0].key)
    assert not denials().take_retry(*CALL)


@pytest.mark.parametrize("damage", [*DAMAGE, '{"v": 1, "denials": [1, {"key": "k"}]}'])
def test_damaged_denials_approve_nothing_and_heal(tmp_path, damage):
    denials = Denials(str(tmp_path), "/app")
    approved(denials)
    for path in tmp_path.rglob("*.json"):
        path.write_text(damage)
    assert denials.recent() == []
    assert not denials.take_retry(*CALL)
    approved(denials)
    assert denials.take_retry(*CALL)


def test_a_change_that_could_not_be_stored_is_not_forgotten(tmp_path):
    store = on_disk(str(tmp_path), "s")
    store.remotes_at_start(lambda: {"origin": "a"})
    (obstacle := tmp_path / "conversations/id-s.json.new").mkdir()
    assert not store.note_written(["/a"]) and store.read().wrote("/a")
    obstacle.rmdir()
    assert store.count_block() and on_disk(str(tmp_path), "s").read().wrote("/a")


def test_a_file_written_again_is_the_latest(store):
    for path in "aba":
        store().note_written([path])
    assert store().read().written == ["b", "a"]


def test_messages_outlast_the_process_masked_and_once_each(tmp_path):
    said = ["Use API_KEY=abc123.", "Do not push."]
    for _ in range(2):
        conversation = Conversation("s", state_folder=str(tmp_path))
        for message in said:
            conversation.tell(message)
        assert conversation.told == said
    later = Conversation("s", state_folder=str(tmp_path))
    assert later.told == ["Use API_KEY=***", "Do not push."] and later.is_whole


@pytest.mark.parametrize("damage", ["", "[]", '{"v": 2}', '{"v": 1, "messages": [1]}'])
def test_damaged_messages_count_as_missing_from_then_on(tmp_path, damage):
    conversation = Conversation("s", state_folder=str(tmp_path))
    conversation.tell("Do not push.")
    (tmp_path / "conversations/id-s.told.json").write_text(damage)
    conversation.tell("Go on.")
    assert not Conversation("s", state_folder=str(tmp_path)).is_whole
