"""The example service, with two workers and two users. Each worker has a loopback port, so a test can choose one."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
TOKENS = {"ana": "token-of-ana", "ben": "token-of-ben"}


class Service:
    def __init__(self, project):
        self.data = project.root / "data"
        self.env = project.env | {"SERVICE_DATA": str(self.data), "SERVICE_TOKENS": json.dumps(TOKENS)}
        self.workers = []

    def start(self):
        command = [sys.executable, "-B", "-m", "uvicorn", "approval_service:app", "--host", "127.0.0.1", "--port", "0"]
        options = {"cwd": EXAMPLES, "env": self.env, "stderr": subprocess.PIPE, "text": True}
        self.workers = [subprocess.Popen([*command, "--no-access-log"], **options) for _ in range(2)]
        self.ports = [self._port_of(worker) for worker in self.workers]

    def _port_of(self, worker):
        log = ""
        for line in worker.stderr:
            log += line
            if found := re.search(r"127\.0\.0\.1:(\d+)", line):
                return int(found[1])
        raise AssertionError(log)

    def stop(self):
        for worker in self.workers:
            worker.kill()
            worker.communicate()
        self.workers = []

    def send(self, user, method, path, body=None, worker=0):
        """The reply's JSON, or else its status."""
        connection = HTTPConnection("127.0.0.1", self.ports[worker], timeout=60)
        headers = {"Authorization": f"Bearer {TOKENS.get(user, user)}", "Content-Type": "application/json"}
        connection.request(method, path, body and json.dumps(body), headers)
        reply = connection.getresponse()
        content = reply.read()
        connection.close()
        return json.loads(content) if reply.status == 200 else reply.status

    def write(self, user, path, content="one\n", request=None, worker=0):
        call = {"tool": "Write", "input": {"file_path": path, "content": content}, "request": request}
        return self.send(user, "POST", "/calls", call, worker)

    def approved(self, user, path, choice="yes"):
        request = self.write(user, path)["request"]["id"]
        assert self.send(user, "PUT", f"/requests/{request}", {"choice": choice}, worker=1) == 204
        return request

    def file(self, user, name):
        return self.data / "workspaces" / user / name


@pytest.fixture
def service(project):
    service = Service(project)
    try:
        service.start()
        yield service
    finally:
        service.stop()


def test_an_approval_answered_after_a_restart_runs_once(service):
    shown = service.write("ana", "/notes.md")["request"]
    assert shown["diff"] == ["@@ a new file", "+one"]
    service.stop()
    service.start()
    assert service.send("ana", "GET", "/requests", worker=1) == [shown]
    assert service.write("ana", "/notes.md", request=shown["id"]) == 409
    assert service.send("ana", "PUT", f"/requests/{shown['id']}", {"choice": "yes"}, worker=1) == 204
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda n: service.write("ana", "/notes.md", request=shown["id"], worker=n % 2), range(6))
    assert sorted(reply["verdict"] for reply in replies) == ["allow"] + ["deny"] * 5
    assert service.file("ana", "notes.md").read_text() == "one\n"
    journal = service.send("ana", "GET", "/journal")
    assert [entry["approver"] for entry in journal if entry["verdict"] == "allow"] == ["ana"]


def test_a_changed_call_asks_again(service):
    reply = service.write("ana", "/a.md", "two\n", request=service.approved("ana", "/a.md"), worker=1)
    assert reply["request"]["diff"] == ["@@ a new file", "+two"]
    assert not service.file("ana", "a.md").exists()

    request = service.approved("ana", "/b.md")
    service.file("ana", "b.md").symlink_to(".git/config")
    reply = service.write("ana", "/b.md", request=request, worker=1)
    assert reply["request"]["reasons"][0]["code"] == "protected"


def test_neither_user_sees_or_answers_the_others_calls(service):
    waiting = {user: service.write(user, f"/{user}.md")["request"] for user in TOKENS}
    for user, other in (("ana", "ben"), ("ben", "ana")):
        assert service.send(user, "GET", "/requests", worker=1) == [waiting[user]]
        assert [entry["input"]["file_path"] for entry in service.send(user, "GET", "/journal")] == [f"/{user}.md"]
        assert service.send(user, "PUT", f"/requests/{waiting[other]['id']}", {"choice": "yes"}) == 404
    assert service.send("a stranger", "GET", "/requests") == 401

    request = service.approved("ana", "/c.md", "always")
    assert service.write("ben", "/c.md", request=request) == 404
    assert service.write("ana", "/c.md", request=request)["result"] == "Written."
    assert [service.write(user, "/d.md", worker=1)["verdict"] for user in TOKENS] == ["allow", "ask"]
    read = {"tool": "Read", "input": {"file_path": "../ana/c.md"}}
    assert service.send("ben", "POST", "/calls", read)["verdict"] == "deny"
