"""A FastAPI service that runs file tools for several users' agents, with approvals that survive a restart.

    pip install . fastapi uvicorn
    SERVICE_DATA=data SERVICE_TOKENS='{"ana": "a-long-random-token"}' \
        uvicorn --app-dir examples approval_service:app --workers 2

Each HTTP request carries `Authorization: Bearer TOKEN`.

    POST /calls          {"tool": "Write", "input": {...}}     runs it, refuses it, or returns a request
    GET  /requests                                             the requests that wait for this user
    PUT  /requests/ID    {"choice": "yes"}                     the user's answer
    POST /calls          {"tool": ..., "input": ..., "request": ID}     the same call again, after the answer
    GET  /journal                                              this user's decisions

Workers share only a SQLite file and the workspaces. The program that drives the model holds the user's token here; the
model itself must never get it, or it could answer its own requests.
"""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

from sekisho import Answer, Gate, Policy

DATA = Path(os.environ["SERVICE_DATA"]).resolve()
TOKENS: dict[str, str] = json.loads(os.environ["SERVICE_TOKENS"])
FENCES = {"blockReadsOutsideWorkingDirectories": True, "blockWritesOutsideWorkingDirectories": True}
POLICY = Policy(deny=["Read(.env)"], settings={"permissions": FENCES})
TABLES = (
    "gates (user PRIMARY KEY, state)",
    "requests (id PRIMARY KEY, user, shown, choice)",
    "journal (user, entry)",
)

app = FastAPI()


class Call(BaseModel):
    tool: Literal["Read", "Write"]
    input: dict[str, str]
    request: str | None = None


class Reply(BaseModel):
    choice: Literal["yes", "always", "no"]


def signed_in(credentials: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> str:
    for user, token in TOKENS.items():
        if secrets.compare_digest(credentials.credentials.encode(), token.encode()):
            return user
    raise HTTPException(401, "Unknown token.")


User = Annotated[str, Depends(signed_in)]


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """One worker at a time, so that no two start from the same state and both accept an answer."""
    DATA.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(DATA / "service.db", timeout=30)) as database, database:
        database.execute("BEGIN IMMEDIATE")
        for table in TABLES:
            database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        yield database


def gate_of(user: str, workspace: Path, database: sqlite3.Connection) -> Gate:
    def record(entry: dict[str, Any]) -> None:
        database.execute("INSERT INTO journal VALUES (?, ?)", (user, json.dumps(entry)))

    gate = Gate(POLICY, workspace, session=user, paths={"/": workspace}, journal=record)
    if row := database.execute("SELECT state FROM gates WHERE user = ?", (user,)).fetchone():
        gate.restore(json.loads(row[0]))
    return gate


def answer_to(request: str, user: str, database: sqlite3.Connection) -> Answer:
    row = database.execute("SELECT choice FROM requests WHERE id = ? AND user = ?", (request, user)).fetchone()
    if row is None:
        raise HTTPException(404, "You have no such request.")
    if row[0] is None:
        raise HTTPException(409, "The request has no answer yet.")
    return Answer(row[0], request=request, by=user)


def run_tool(tool: str, given: Mapping[str, str], workspace: Path) -> str:
    path = workspace / given["file_path"].lstrip("/")
    try:
        if tool == "Read":
            return path.read_text(encoding="utf-8", errors="replace")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(given["content"], encoding="utf-8")
    except OSError as error:
        return f"Failed: {error.strerror}."
    return "Written."


@app.post("/calls")
def make_call(call: Call, user: User) -> dict[str, Any]:
    if call.tool == "Write" and "content" not in call.input:
        raise HTTPException(422, "Write needs `content`.")
    workspace = DATA / "workspaces" / user
    workspace.mkdir(parents=True, exist_ok=True)
    with transaction() as database:
        gate = gate_of(user, workspace, database)
        answer = answer_to(call.request, user, database) if call.request else None
        outcome = gate.authorize_sync(call.tool, call.input, defer=True, answer=answer)
        shown = outcome.request.as_json() if outcome.request else None
        if shown:
            database.execute("INSERT INTO requests VALUES (?, ?, ?, NULL)", (shown["id"], user, json.dumps(shown)))
        database.execute("REPLACE INTO gates VALUES (?, ?)", (user, json.dumps(gate.export())))
    # The approval is stored as used before the tool runs. A crash in between loses the call, but never repeats it.
    result = run_tool(call.tool, outcome.input, workspace) if outcome.allowed else None
    return {"verdict": outcome.verdict, "message": outcome.message, "request": shown, "result": result}


@app.get("/requests")
def waiting_requests(user: User) -> list[Any]:
    with transaction() as database:
        rows = database.execute("SELECT shown FROM requests WHERE user = ? AND choice IS NULL ORDER BY id", (user,))
        return [json.loads(shown) for (shown,) in rows]


@app.put("/requests/{request}", status_code=204)
def answer_request(request: str, reply: Reply, user: User) -> None:
    with transaction() as database:
        change = "UPDATE requests SET choice = ? WHERE id = ? AND user = ? AND choice IS NULL"
        if not database.execute(change, (reply.choice, request, user)).rowcount:
            raise HTTPException(404, "No such request waits for you.")


@app.get("/journal")
def journal(user: User) -> list[Any]:
    with transaction() as database:
        rows = database.execute("SELECT entry FROM journal WHERE user = ? ORDER BY rowid", (user,))
        return [json.loads(entry) for (entry,) in rows]
