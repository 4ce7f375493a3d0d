import pytest
from undo.scene import Scene


@pytest.fixture
def scene(project, monkeypatch):
    monkeypatch.chdir(project.app)  # Codex's hook takes its project from where it is started.
    return Scene(project)
