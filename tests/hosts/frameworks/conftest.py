import pytest


@pytest.fixture(autouse=True)
def no_calls_home(monkeypatch):
    """The frameworks' own update checks and tracing stay off."""
    monkeypatch.setenv("PYDANTIC_AI_NO_VERSION_CHECK", "1")
    monkeypatch.setenv("FASTMCP_CHECK_FOR_UPDATES", "off")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
