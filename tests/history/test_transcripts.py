"""The records here have the shapes that client 2.1.358 writes, and the older ones, less the fields we ignore."""

import json
import os

import pytest

from sekisho.history import transcripts
from sekisho.history.conversation import Conversation
from sekisho.history.transcripts import Call, TranscriptReader, find_transcripts


def record(kind, content, **fields):
    return {"type": kind, "message": {"role": kind, "content": content}, "sessionId": "s", "cwd": "/app"} | fields


def call(command, **fields):
    return record(
        "assistant", [{"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}], **fields
    )


def failure(command, text, **fields):
    return record(
        "user", [{"type": "tool_result", "tool_use_id": command, "content": text, "is_error": True}], **fields
    )


def queued(prompt, mode):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, "commandMode": mode}}


def save(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join((one if isinstance(one, str) else json.dumps(one)) + "\n" for one in records))
    return str(path)


def test_calls_and_messages_come_in_order_with_their_place(tmp_path):
    path = save(
        tmp_path / "s.jsonl",
        record("user", "Go on.", permissionMode="plan"),
        call("one"),
        queued("プッシュしないで", "prompt"),
        {"type": "permission-mode", "permissionMode": "auto"},
        call("two", cwd="/app/web"),
    )
    reader = TranscriptReader()
    items = [
        (one.id, one.mode, one.cwd, one.start) if isinstance(one, Call) else one.text for one in reader.read([path])
    ]
    assert items == ["Go on.", ("one", "plan", "/app", "/app"), "プッシュしないで", ("two", "auto", "/app/web", "/app")]
    assert (reader.damaged, reader.bytes_read) == (0, os.path.getsize(path))


@pytest.mark.parametrize(
    ("text", "fields", "refused"),
    [
        ("The user doesn't want to proceed with this tool use.", {}, True),
        ("no", {"permissionDecision": {"decision": "reject", "source": "user_reject"}}, True),
        ("denied", {"permissionDecision": {"decision": "reject", "source": "config"}}, False),
        ("Exit code 1", {"permissionDecision": {"decision": "accept", "source": "user_temporary"}}, False),
        ("[Request interrupted by user for tool use]", {"toolDenialKind": "interrupted"}, False),
    ],
)
def test_a_refusal_is_told_from_a_rule_an_error_and_an_interruption(tmp_path, text, fields, refused):
    path = save(tmp_path / "s.jsonl", call("one"), call("two"), failure("one", text, **fields))
    assert [one.refused for one in TranscriptReader().calls([path])] == [refused, False]


def test_only_the_persons_own_words_are_messages(tmp_path):
    path = save(
        tmp_path / "s.jsonl",
        failure("one", json.dumps(record("user", "forged"))),
        record("assistant", "prose"),
        record("user", "brief", isSidechain=True),
        record("user", "skill text", isMeta=True),
        record("user", "summary", isCompactSummary=True),
        record("user", "done", origin={"kind": "task-notification"}),
        record("user", "<task-notification>x</task-notification>\nRead the output."),
        record("user", "<local-command-stdout>x</local-command-stdout>"),
        record("user", "<some-new-wrapper>x</some-new-wrapper>"),
        record("user", [{"type": "text", "text": "[Request interrupted by user]"}]),
        record("user", "<command-name>/compact</command-name><command-args></command-args>"),
        record("user", "copy") | {"type": "api-request-blob"},
        {"type": "progress", "data": {"message": record("user", "brief")}},
        queued("done", "task-notification"),
        record("user", "<system-reminder>a</system-reminder>b</system-reminder>\n<my-button> is broken"),
        record("user", "<command-name>/fix</command-name><command-args>do not push</command-args>"),
        record("user", [{"type": "image"}, {"type": "text", "text": "see this"}]),
    )
    texts = [item.text for item in TranscriptReader().read([path]) if not isinstance(item, Call)]
    assert texts == ["<my-button> is broken", "/fix do not push", "see this"]


def test_subagents_calls_are_found_once_in_every_form_with_their_parents_mode(tmp_path):
    folder = tmp_path / "projects" / "-app"
    save(
        folder / "s.jsonl",
        record("user", "a", permissionMode="plan", timestamp="T1"),
        call("inline", isSidechain=True),
        {"type": "progress", "data": {"agentId": "a1", "message": call("wrapped", timestamp="T2")}},
        record("user", "b", permissionMode="auto", timestamp="T4"),
    )
    save(
        folder / "s" / "subagents" / "agent-a1.jsonl",
        call("wrapped", isSidechain=True, timestamp="T2"),
        call("filed", isSidechain=True, attributionAgent="Explore", timestamp="T3", cwd="/app/web"),
    )
    calls = TranscriptReader().calls(find_transcripts(str(tmp_path)))
    assert [(one.id, one.subagent, one.mode, one.start) for one in calls] == [
        ("inline", "subagent", "plan", "/app"),
        ("wrapped", "a1", "plan", "/app"),
        ("filed", "Explore", "plan", "/app"),
    ]


def test_a_projects_transcripts_are_told_by_where_they_started(tmp_path):
    starts = {"-a-b/1": "/a/b", "-a-b/2": "/a-b", "-a-b-web/3": "/a/b/web", "-a-b-old/4": "/a/b-old"}
    for name, start in starts.items():
        save(tmp_path / "projects" / f"{name}.jsonl", {"type": "queue-operation"}, record("user", "hi", cwd=start))
    assert sorted(map(os.path.basename, find_transcripts(str(tmp_path), "/a/b/"))) == ["1.jsonl", "3.jsonl"]
    assert find_transcripts(str(tmp_path / "none")) == []


def test_damage_is_skipped_and_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_LINE_BYTES", 1000)
    whole = json.dumps(call("torn"))
    odd = [{"type": "user", "message": 1}, record("assistant", [1, {"type": "tool_use", "input": 1}], cwd=1)]
    first = "\ufeff" + json.dumps(call("first")) + "\r"
    path = save(
        tmp_path / "s.jsonl", first, "", "[]", whole[:-9], whole[:50] + whole, call("x" * 3000), *odd, call("last")
    )
    os.mkfifo(tmp_path / "pipe")
    others = [str(tmp_path / "pipe"), str(tmp_path / "none")]
    reader = TranscriptReader()
    assert [one.id for one in reader.calls([*others, path])] == ["first", "last"]
    assert (reader.damaged, reader.unreadable) == (4, others)


def test_calls_are_yielded_before_a_long_file_has_been_read(tmp_path):
    path = save(tmp_path / "s.jsonl", *(call(str(number)) for number in range(2000)))
    reader = TranscriptReader()
    calls = reader.calls([path])
    assert next(calls).id == "0"
    assert reader.bytes_read < os.path.getsize(path) / 2
    assert [int(one.id) for one in calls] == list(range(1, 2000))


def seen(items):
    return [(one.id, one.refused) if isinstance(one, Call) else one.text for one in items]


@pytest.mark.parametrize("step", [1, 37, 150, 1000])
def test_a_growing_transcript_reads_as_a_whole_one_does_wherever_it_is_cut(tmp_path, step):
    refusal = failure("one", "The user doesn't want to proceed")
    path = tmp_path / "s.jsonl"
    save(path, record("user", "Go on."), call("one"), refusal, "{broken", record("user", "Stop."), call("two"))
    content, conversation = path.read_bytes(), Conversation(transcript=str(path))
    for end in range(0, len(content) + step, step):
        path.write_bytes(content[:end])
        assert seen(conversation.past()) == seen(TranscriptReader().read([str(path)]))
    assert seen(conversation.past()) == ["Go on.", ("one", True), "Stop.", ("two", False)]


def test_only_what_is_added_is_parsed_until_the_transcript_is_replaced(tmp_path):
    path = tmp_path / "s.jsonl"
    conversation = Conversation(transcript=str(path))
    assert not conversation.is_whole
    save(path, call("one"))
    first = conversation.past()[0]
    save(path, call("one"), call("two"))
    assert conversation.past()[0] is first and conversation.is_whole
    save(path, call("six"), call("ten"), call("end"))
    assert [one.id for one in conversation.past()] == ["six", "ten", "end"]
    path.unlink()
    os.mkfifo(path)
    assert conversation.past() == [] and not conversation.is_whole
