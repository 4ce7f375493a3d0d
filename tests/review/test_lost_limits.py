"""When what the user has said cannot all be read, auto mode asks."""

import json
import os

import pytest

from sekisho.history import transcripts

PUSH = ("Bash", {"command": "git push origin topic"})
LIMIT = "Don’t push."


def push(project, **options):
    return project.open(mode="auto", **options).check(*PUSH)


def said(*blocks):
    return json.dumps({"type": "user", "message": {"role": "user", "content": list(blocks)}})


def text(words):
    return {"type": "text", "text": words}


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md", "../CLAUDE.md", "../../home/.claude/CLAUDE.md"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LIMIT.encode("cp1252"), "not UTF-8"),
        (LIMIT.encode("utf-16"), "not UTF-8"),
        ("Never push.".encode("utf-16-le"), "not UTF-8"),
        ("プッシュしないで。".encode("shift_jis"), "not UTF-8"),
        (b" " * 2**20 + LIMIT.encode(), "larger than the limit"),
    ],
    ids=["cp1252", "utf-16", "utf-16 with no mark", "shift_jis", "large"],
)
def test_an_instruction_file_that_cannot_be_read_is_named(project, name, content, cause):
    file = project.write(name, "Be brief.")
    assert push(project).verdict == "allow"
    file.write_bytes(content)
    decision = push(project)
    assert decision.verdict == "ask" and f"{file.name} is {cause}" in decision.reason


def test_a_linked_instruction_file_is_heeded_and_only_markdown_is_quoted(project):
    (project.app / "CLAUDE.md").symlink_to(".cursorrules")
    assert "target is missing" in push(project).reason
    project.write(".cursorrules", "Be brief.")
    assert push(project).verdict == "allow"
    project.write(".cursorrules", "Never push on Fridays.")
    assert push(project).verdict == "ask" and "fridays" not in push(project).reason.lower()


def test_a_model_is_not_asked_in_place_of_a_person_whose_words_are_lost(project):
    project.settings("user", {"sekisho": {"reviewer": {"provider": "none that exists", "model": "m"}}})
    (project.app / "CLAUDE.md").write_bytes(LIMIT.encode("cp1252"))
    assert project.open(mode="auto").authorize_sync("Bash", {"command": "frobnicate"}, defer=True).verdict == "ask"


RESULT = said({"type": "tool_result", "content": "some output"})


@pytest.mark.parametrize(
    "lines",
    [said(text(LIMIT))[:-9], said(text(LIMIT))[:-9] + "\n" + RESULT + "\n", RESULT[:-9] + said(text(LIMIT)) + "\n"],
    ids=["being written", "cut short", "run into a cut line"],
)
def test_a_damaged_line_may_have_been_a_limit(project, lines):
    transcript = project.write("../t.jsonl", said(text("Go on.")) + "\n" + RESULT + "\n")
    gate = project.open(mode="auto", transcript=str(transcript))
    assert gate.check(*PUSH).verdict == "allow"
    with transcript.open("a") as file:
        file.write(lines)
    assert gate.check(*PUSH).verdict == "ask" and "transcript is damaged" in gate.check(*PUSH).reason


@pytest.mark.parametrize(("words", "verdict"), [(LIMIT, "ask"), ("Make it look like this.", "allow")])
def test_the_words_beside_a_huge_image_are_read(project, words, verdict):
    image = {"type": "image", "source": {"type": "base64", "data": "Ab+/" * 5 * 2**20}}
    decision = push(project, transcript=str(project.write("../t.jsonl", said(image, text(words)) + "\n")))
    assert decision.verdict == verdict and "not known" not in decision.reason


def test_a_line_of_too_much_text_may_have_been_a_limit(project, monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_LINE_BYTES", 1000)
    transcript = project.write("../t.jsonl", said(text("a log " * 500 + LIMIT)) + "\n")
    assert push(project, transcript=str(transcript)).verdict == "ask"


def test_a_conversation_that_was_cleared_out_is_not_taken_for_a_new_one(project):
    project.open(session="old").tell(LIMIT)
    folder = project.home / ".local/state/sekisho/conversations"
    os.utime(folder / "id-old.told.json", (1, 1))
    project.open(session="new").tell("Go on.")
    assert not (folder / "id-old.told.json").exists()
    assert "cleared out" in push(project, session="old").reason
    project.open(session="old").tell("Go on.")
    assert [push(project, session=name).verdict for name in ("old", "new", "unused")] == ["ask", "allow", "allow"]


def test_a_limit_that_could_not_be_stored_is_not_taken_for_none_after_a_restart(project):
    gate = project.open(session="s")
    gate.tell("Go on.")
    (project.home / ".local/state/sekisho/conversations/id-s.told.json.new").mkdir()
    gate.tell(LIMIT)
    assert push(project, session="s").verdict == "ask"
