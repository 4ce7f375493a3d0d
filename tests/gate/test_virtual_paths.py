import pytest

from sekisho import Gate, Policy


@pytest.fixture
def gate(project):
    (project.app / "alias").symlink_to(".env")
    return Gate(Policy(deny=["Read(.env)"]), project.app, paths={"/": ".", "/etc": "/etc"})


@pytest.mark.parametrize(
    "path", ["/.env", "//.env", "/./.env", ".env", " /.env", "/alias", "/../.env", "\\.env", "~/x"]
)
def test_a_denied_file_is_denied_by_its_virtual_name(gate, path):
    gate.add_rule("Read")
    assert gate.check("Read", {"file_path": path}).verdict == "deny"
    assert gate.readable([path, "/a.py"]) == ["/a.py"]


def test_ordinary_reads_are_free_and_the_tool_gets_its_own_path_back(gate):
    outcome = gate.authorize_sync("Read", {"file_path": "/src/a.py"})
    assert (outcome.allowed, outcome.input) == (True, {"file_path": "/src/a.py"})
    assert gate.check("Glob", {"path": "/", "pattern": "/src/**/*.py"}).verdict == "allow"
    assert gate.check("Read", {"file_path": "/etc/hosts"}).verdict == "ask"


def test_a_request_shows_the_virtual_path_and_the_real_file(gate, project):
    shown = gate.authorize_sync("Write", {"file_path": "/a.py", "content": ""}, defer=True).request.as_json()
    assert (shown["text"], shown["reasons"][0]["span"]) == ("/a.py", [0, 5])
    assert shown["parts"][0]["files"][0]["path"] == str(project.app / "a.py")


def test_a_path_outside_the_map_is_denied(project):
    gate = Gate(Policy(allow=["Read"]), project.app, paths={"/workspace": "."})
    assert "none of these folders: /workspace" in gate.check("Read", {"file_path": "/workspace2/a"}).reason
