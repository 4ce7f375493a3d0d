"""Headers that the environment holds for a provider's own server do not go to another."""

import pytest
from review.test_model import UNSURE, model  # noqa: F401


@pytest.mark.parametrize("name", ["X-Gateway-Key", "Authorization", "authorization", "X-Api-Key"])
def test_custom_headers_do_not_go_to_a_custom_address(project, model, monkeypatch, name):  # noqa: F811
    monkeypatch.setenv(f"{model.provider.upper()}_CUSTOM_HEADERS", f"X-Team: team-hunter2\n{name}: hunter2")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-hunter2")
    project.env["REVIEWER_KEY"] = "key-for-this-server"
    assert model.gate("no", apiKeyEnv="REVIEWER_KEY").authorize_sync("Bash", UNSURE).allowed
    assert "hunter2" not in model.seen[0]["headers"]
    assert "key-for-this-server" in model.seen[0]["headers"]
