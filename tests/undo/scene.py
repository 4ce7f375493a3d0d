"""A repository with every kind of work in it, and an agent whose commands really run there, in the jail."""

import json
import os
import stat
import subprocess

from hosts.hook_calls import payload, reply, run_hook
from jail import jail


def snapshot(folder):
    """Every name under `folder` with its kind, mode and bytes, apart from the folder's own `.git`."""
    found = {}
    for root, folders, files in os.walk(folder):
        if root == str(folder) and ".git" in folders:
            folders.remove(".git")
        for path in (os.path.join(root, name) for name in folders + files):
            mode = os.lstat(path).st_mode
            if stat.S_ISLNK(mode):
                content = os.readlink(path)
            elif stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    content = file.read()
            else:
                content = None
            found[os.path.relpath(path, folder)] = (oct(mode), content)
    return found


class Scene:
    def __init__(self, project):
        self.project, self.app, self.git, self.write = project, project.app, project.git, project.write
        self.store = project.home / ".local/state/sekisho/undo"
        self.write(project.home / ".gitconfig", "[user]\nname = test\nemail = test@example.com\n")
        self.write(".gitignore", ".env\nnode_modules/\nbuild/\n*.log\n")
        self.git("add", "-A")
        self.git("commit", "-qm", "first")
        self.write(".env", "TOKEN=only-copy\n").chmod(0o600)
        self.write("src/app.py", "changed\n")
        self.write("draft.txt", "draft\n")

    def limits(self, **values):
        self.project.settings("user", {"sekisho": {"undo": values}})

    def hook(self, command, mode="bypassPermissions", host="claude"):
        """What the hook says, asked in this process."""
        answer = reply(self.project, host, "Bash", {"command": command}, permission_mode=mode)
        return (answer or {}).get("hookSpecificOutput", {})

    def real_hook(self, command, mode="bypassPermissions", *flags):
        sent = payload(self.project, "claude", "Bash", {"command": command}, permission_mode=mode)
        done = run_hook(self.project, "claude", sent, *flags)
        assert done.returncode == 0, done.stderr
        return done

    def shell(self, command, check=True):
        words = [*jail(writable=[self.project.root]), "bash", "-c", command]
        done = subprocess.run(words, cwd=self.app, env=self.project.env, capture_output=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0 or not check, done.stderr

    def act(self, command, check=True):
        """Ask the hook, and then run the command, as a host would after any prompt."""
        assert self.hook(command).get("permissionDecision") != "deny"
        self.shell(command, check)

    @property
    def undo(self):
        return self.project.open().undo

    def offered(self):
        return [call.call for call in self.undo.calls()]

    def at_risk(self):
        """Of the latest call that has destroyed something."""
        return sorted(os.path.relpath(item.place, self.app) for item in self.undo.find().items if item.is_at_risk)

    def stored(self):
        return sorted(path.read_bytes() for path in self.store.glob("contents/*"))

    def git_state(self):
        asked = (
            "status --porcelain --branch",
            "ls-files --stage",
            "for-each-ref refs/heads",
            "stash list --format=%H%gs",
        )
        state = [sorted(self.git(*words.split()).stdout.splitlines()) for words in asked]
        return [*state, self.git("worktree", "list").stdout, self.git("rev-parse", "HEAD").stdout]

    def listed(self):
        return json.loads(self.project.cli("undo", "--list", "--json").stdout)
