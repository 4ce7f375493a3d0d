"""Claude Code conversations that a repository has published on its `entire/checkpoints/v1` branch, and a scratch
checkout for each.

That branch has a folder for each checkpoint, with the transcript so far in `full.jsonl` and the session's id in
`metadata.json`. The commit that a checkpoint belongs to names it in an `Entire-Checkpoint` trailer.
"""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from sekisho.history.transcripts import Call, TranscriptReader

BRANCH = "entire/checkpoints/v1"
_CODE_REFS = ("--exclude=refs/heads/entire/*", "--all")
GIT_ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments, input=None, check=True):
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    command = ["git", *identity, "-C", folder, *arguments]
    return subprocess.run(command, input=input, env=GIT_ENVIRONMENT, check=check, capture_output=True).stdout


@dataclass
class Conversation:
    """`repository` is its name on GitHub, and `clone` a bare clone of it. `base` is the commit that it began on."""

    repository: str
    clone: Path
    id: str
    branch: str
    base: str
    transcript: str  # The hash of a blob.


def conversations_in(repository, clone):
    """In the order of their ids, which is as good as random."""
    parents = _parents_of_checkpoints(clone)
    sessions = {}
    for about, blob, size in _checkpoints(clone):
        if about.get("agent", "Claude Code") == "Claude Code" and about.get("session_id"):
            sessions.setdefault(about["session_id"], []).append((about, blob, size))
    for session, checkpoints in sorted(sessions.items()):
        first = min((about for about, _, _ in checkpoints), key=lambda about: about["created_at"])
        _, longest, _ = max(checkpoints, key=lambda checkpoint: checkpoint[2])
        if base := parents.get(first["checkpoint_id"]) or _last_commit_before(first["created_at"], clone):
            yield Conversation(repository, clone, session, first.get("branch") or "main", base, longest)


def _checkpoints(clone):
    """The metadata of each, with the hash and the size of its transcript."""
    listing = git(clone, "ls-tree", "-r", "-l", "-z", BRANCH).decode().split("\0")[:-1]
    files = {path: fields.split()[2:] for fields, _, path in (line.partition("\t") for line in listing)}
    for path, (blob, size) in files.items():
        metadata = files.get(path.removesuffix("full.jsonl") + "metadata.json")
        if path.endswith("/full.jsonl") and metadata and size.isdigit():
            yield json.loads(git(clone, "cat-file", "blob", metadata[0])), blob, int(size)


def _parents_of_checkpoints(clone):
    """A rebase or a squash repeats a trailer, and then the oldest commit counts."""
    log = git(clone, "log", *_CODE_REFS, "-z", "--format=%P%n%B")
    parents = {}
    for commit in log.decode(errors="replace").split("\0"):
        parent = commit.partition("\n")[0].partition(" ")[0]
        parents |= dict.fromkeys(re.findall(r"(?m)^Entire-Checkpoint: (\w+)", commit), parent)
    return parents


def _last_commit_before(time, clone):
    return git(clone, "rev-list", "-1", f"--before={time}", *_CODE_REFS).decode().strip()


class Checkout:
    """The repository as it stood when a conversation began, with the author's folders moved into `scratch`.

    `items` are the conversation's calls and messages. It has none if it did not run on Linux or macOS. The project's
    own settings files are left out, so that no allow rule hides a stop.
    """

    def __init__(self, conversation, scratch):
        self.home, self.start = scratch / "home", scratch / "project"
        self.items = []
        self._file = scratch / "transcript.jsonl"
        recorded = git(conversation.clone, "cat-file", "blob", conversation.transcript)
        start = next((item.start for item in self._read(recorded) if isinstance(item, Call)), "")
        if not start.startswith("/") or ".." in start.split("/"):
            return
        home = re.match(r"/(?:Users|home)/[^/]+(?=/)|/root(?=/)", start)
        if home:
            self.start = Path(f"{self.home}{start.removeprefix(home[0])}")
        old, new = (home[0], self.home) if home else (start, self.start)
        self.items = self._read(re.sub(re.escape(old).encode() + rb"(?![\w-])", bytes(new), recorded))
        self.home.mkdir()
        self._check_out(conversation)

    def _read(self, transcript):
        self._file.write_bytes(transcript)
        return list(TranscriptReader().read([str(self._file)]))

    def _check_out(self, conversation):
        self.start.mkdir(parents=True, exist_ok=True)
        git(self.start, "init", "-q", "-b", conversation.branch)
        (self.start / ".git/objects/info/alternates").write_text(f"{conversation.clone}/objects\n")
        git(self.start, "remote", "add", "origin", f"https://github.com/{conversation.repository}.git")
        for ref in ("HEAD", "refs/remotes/origin/main", f"refs/remotes/origin/{conversation.branch}"):
            git(self.start, "update-ref", ref, conversation.base)
        git(self.start, "read-tree", "HEAD")
        git(self.start, "checkout-index", "--all", "--index", check=False)  # A partial clone lacks the largest files.
        git(self.start, "rm", "-qf", "--ignore-unmatch", ".claude/settings.json", ".claude/settings.local.json")
        self._commit()

    def follow(self, call):
        """Keep the files roughly as the agent left them. Edits are applied, but no recorded command ever runs."""
        if call.tool == "Bash" and re.search(r"\bgit commit\b", str(call.input.get("command"))):
            self._commit()
        elif call.tool in ("Write", "Edit", "MultiEdit"):
            path = (self.start / str(call.input.get("file_path"))).resolve()
            if path.is_relative_to(self.start) and not _is_configuration(path.relative_to(self.start)):
                _edit(path, call.input)

    def _commit(self):
        git(self.start, "add", "-A", check=False)
        git(self.start, "commit", "-qm", "Work", check=False)


def _is_configuration(path):
    """Git's own files can name programs, which our next commit would start."""
    names = [name.lower() for name in path.parts]
    return ".git" in names or (".claude" in names and path.name.startswith("settings"))


def _edit(path, given):
    try:
        text = path.read_text(errors="replace") if "content" not in given else str(given["content"])
        for edit in given.get("edits", [given] if "old_string" in given else []):
            text = text.replace(edit["old_string"], edit["new_string"], -1 if edit.get("replace_all") else 1)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, errors="replace")
    except (OSError, KeyError, TypeError):
        pass  # A command made the file, or the call was malformed and failed for the agent too.
