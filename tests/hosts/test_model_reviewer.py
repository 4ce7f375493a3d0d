"""A model reviewer in the installed hook, against a server on loopback."""

import json

import pytest
from hosts.hook_calls import payload, run_hook, said
from review.test_model import UNSURE, model  # noqa: F401

from sekisho.hosts import reviews


def configure(project, server, *replies):
    server.replies = list(replies)
    project.settings("user", {"sekisho": {"level": "auto", "reviewer": server.settings}})


@pytest.mark.parametrize(
    ("replies", "verdict"),
    [(["no"], "allow"), (["yes", "VERDICT: BLOCK [Publishing] it ships"], "deny"), ([400], "ask")],
)
def test_the_model_takes_what_the_built_in_reviewer_is_unsure_of(project, model, replies, verdict):  # noqa: F811
    configure(project, model, *replies)
    done = run_hook(project, "claude", payload(project, "claude", "Bash", UNSURE))
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == verdict
    assert len(model.seen) == len(replies)


def test_a_model_that_takes_too_long_leaves_the_call_to_a_person(project, model, monkeypatch):  # noqa: F811
    configure(project, model, 5.0)
    monkeypatch.setattr(reviews, "MODEL_SECONDS", 0.2)
    assert said(project, "claude", "Bash", UNSURE, permission_mode="bypassPermissions") == "ask"
