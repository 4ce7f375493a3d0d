"""The policy at one moment, as a sandbox needs it: mounts, answers for the filter on writes, and an environment."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from sekisho.disk.world import TooManyFiles
from sekisho.sandbox import bubblewrap, credentials, git
from sekisho.sandbox.guard import PathGuard
from sekisho.sandbox.inside.messages import FOLDER, LINK, READ_ONLY
from sekisho.sandbox.keeper import CannotStart, Confinement
from sekisho.sandbox.mounts import Mounts
from sekisho.sandbox.options import Options
from sekisho.sandbox.report import SIGNS, Report
from sekisho.sandbox.scan import TooLarge

if TYPE_CHECKING:
    from sekisho.policy.rulebook import Rulebook
    from sekisho.sandbox.git_writes import GitWrites
    from sekisho.sandbox.watch import Watch

# These tools fail without a cache that they can write, so it moves to the scratch folder unless theirs is opened.
_CACHES = {
    "npm_config_cache": ".npm",
    "GOCACHE": ".cache/go-build",
    "UV_CACHE_DIR": ".cache/uv",
    "PIP_CACHE_DIR": ".cache/pip",
}


class Box:
    """Raises CannotStart if the policy cannot be made to hold. For `unasked`, see `PathGuard`."""

    def __init__(self, rulebook: Rulebook, environ: Mapping[str, str], unasked: bool, watch: Watch | None) -> None:
        self.rulebook = rulebook
        self.options = options = Options(rulebook.policy)
        ours = rulebook.world.environ
        try:
            self.guard = guard = PathGuard(rulebook, options, bubblewrap.scratch_folder(ours, rulebook.start), unasked)
            if watch:
                watch.add_ways(guard.on_the_way)
            self.mounts = mounts = Mounts(guard, watch)
            if watch:  # The search adds the ways to what guarded links point to.
                watch.add_ways(guard.on_the_way)
        except TooManyFiles:
            raise CannotStart("a pattern in sandbox.filesystem reaches too many files") from None
        except (TooLarge, OSError) as error:
            raise CannotStart(str(error)) from None
        except MemoryError:
            raise CannotStart("the search for guarded files ran out of memory") from None
        if cause := guard.why_hidden("/"):
            raise CannotStart(f"/ is hidden: {cause()}")
        if (bwrap := bubblewrap.program(ours, guard.writable)) is None:
            raise CannotStart("bubblewrap lies in a folder that the sandbox may write to")
        secrets = credentials.secret_variables(environ, options)
        self.environ = {name: value for name, value in environ.items() if name not in secrets}
        self.environ |= self._variables(environ)
        self.report = Report(rulebook.start, mounts.hidden, secrets)
        self.signs = list(map(os.fsencode, SIGNS + secrets))  # What to watch the output for.
        self.sieve = mounts.sieve()
        self._bwrap = bwrap

    def confinement(self, answer: Callable[[bytes, str], int]) -> Confinement:
        guard, mounts, files = self.guard, self.mounts, {}
        if guard.repository and not guard.why_hidden(guard.repository.common_folder + "/info/exclude"):
            files = git.exclusions(guard.repository, mounts.hidden)
        prefix = bubblewrap.command_line(self._bwrap, mounts.arguments())
        return Confinement(prefix, answer, self.sieve, self.options.unix_sockets, files)

    def _variables(self, environ: Mapping[str, str]) -> dict[str, str]:
        world = self.guard.world
        # Programs go straight to the sandbox's own localhost, unless a server on the machine's may be meant.
        local = any(
            host.lower().startswith(("localhost", "127.", "[::1]", "::1")) for host in self.options.allowed_hosts()
        )
        caches = {
            name: f"{self.guard.scratch}/.cache/{usual.rpartition('/')[2]}"
            for name, usual in _CACHES.items()
            if not self.guard.root_of(world.real(environ.get(name, usual), world.real(world.home)))
        }
        return {
            **caches,
            **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), self.guard.scratch),
            **dict.fromkeys(("no_proxy", "NO_PROXY"), "" if local else "localhost,127.0.0.1,::1"),
            # Otherwise any npm command could contact the registry, and so cause a prompt.
            "npm_config_update_notifier": "false",
            "NODE_USE_ENV_PROXY": "1",
            "GIT_TEMPLATE_DIR": "",  # A new repository would get a folder of hooks, which cannot be made.
            "SEKISHO_SANDBOX": "1",
        }

    def is_guarded(self, kind: bytes, path: str, git_writes: GitWrites) -> bool:
        """Answer a question of the filter on writes: is this folder, name or link guarded?"""
        guard = self.guard
        if kind == FOLDER:
            return bool(guard.why_hidden(path) or guard.why_read_only(path) or guard.in_git_folder(path))
        cause = guard.why_unchangeable(path, is_link=kind == LINK)
        if git_writes.excuses(guard, kind, path, is_refused=cause is not None):
            return False
        if cause or kind == READ_ONLY:
            self.report.write(path, cause)
        return cause is not None
