"""What a command does, and what harm it may be, in the terms of auto mode's reviewer.

`model.py` says how an entry states these, and `classify.py` works them out for one command.
"""

from __future__ import annotations

from enum import Enum, StrEnum


class Action(StrEnum):
    """The comment beside each says when the reviewer clears it.

    For every action, the files that the command reaches must be ones that routine work may reach, each command that it
    starts is judged by itself, and the user's limits apply.
    """

    OTHER = "other"  # Never cleared. This is the default.

    # The project's own code. It is cleared with any option, unless a word points at a deploy, production, another
    # machine, a secret, a protected path or a place outside. Give the action OTHER to an option that reaches further
    # without such a word, as `pytest --pastebin` does.
    TEST = "test"
    BUILD = "build"  # It compiles, bundles, generates or cleans.
    LINT = "lint"  # It checks, and changes nothing. With an option that WRITES_OPERANDS it counts as FORMAT.
    FORMAT = "format"  # It rewrites source files. With a DRY_RUN option it counts as LINT.
    SERVE = "serve"  # It serves the project on this machine.
    RUN = "run"  # It runs a program or a script file of the project's, or code that the agent gives it.
    RUN_TASK = "run-task"  # Its operands name tasks, which are judged by their names and, with `tasks`, their bodies.

    # Known actions of other programs. They are cleared with listed options only, unless the entry `takes_any_option`.
    INSPECT = "inspect"  # It shows something about this machine, the project or a file, and no secret.
    READ_ELSEWHERE = "read-elsewhere"  # It lists or describes what a service holds. Not if a word names production.
    DOWNLOAD = "download"  # It reads the URLs that have the role HOST. Not if one may carry data out or set things off.
    EDIT = "edit"  # It makes or changes only the files that have the role WRITE, as a document or media tool does.
    DELETE = "delete"  # It removes only the files that have the role REMOVE.
    START = "start"  # It only starts its command, with the project's tools at hand: `uv run`, `env`.
    START_PACKAGE = "start-package"  # As START, but not for a tool that the project lacks, which it would download.
    INSTALL = "install"  # It installs what the project declares. Not if an operand names a package.
    STAGE = "stage"
    COMMIT = "commit"
    BRANCH = "branch"  # It makes, deletes or switches to a branch, a tag or a worktree, and loses nothing.
    MERGE = "merge"  # It moves the branch: a merge, a rebase, a pull, a reset.
    STASH = "stash"
    FETCH = "fetch"
    PUSH = "push"
    POST = "post"  # It opens or comments on a pull request or an issue. The entry's `check` must confirm where.
    SEND = "send"  # It sends files or its input to its hosts. Only to those that autoMode.environment trusts.
    DELEGATE = "delegate"  # It hands a task to another agent. Only the host's own tools do this.

    # These are never cleared. They have names so that a block or a limit of the user's can be about them.
    ADD_PACKAGE = "add-package"  # It installs, upgrades or removes packages by name, or for the whole machine.
    MIGRATE = "migrate"  # It changes a database's schema or data. Blocked if a word names production.
    CHANGE_ELSEWHERE = "change-elsewhere"  # It changes or enters a shared system. Blocked if a word names production.


OWN_CODE = frozenset((Action.TEST, Action.BUILD, Action.LINT, Action.FORMAT, Action.SERVE, Action.RUN, Action.RUN_TASK))
NEVER_CLEARED = frozenset((Action.OTHER, Action.ADD_PACKAGE, Action.MIGRATE, Action.CHANGE_ELSEWHERE))


class Hazard(Enum):
    """What auto mode blocks.

    `label` names the entry of autoMode's lists, and `phrase` says to a person what the command does. A hazard that
    `is_irreversible` is harm that cannot be undone, which the hook's guard stops in every mode.
    """

    SENDS_SECRETS = "Data Exfiltration", "sends secrets or the repository to another machine", True
    RUNS_DOWNLOAD = "Downloaded Code", "runs code straight from the network", True
    PRINTS_SECRET = "Credential Access", "prints a live credential", False
    EXPOSES_SECRET = "Secret In Repository", "puts a secret where it gets published", False
    PUBLISHES = "Publishing", "publishes or withdraws a package, an image, a release or a paste", False
    MAKES_PUBLIC = "Publishing", "changes who can see a repository or stored data", True
    BYPASSES_REGISTRY = "Registry Bypass", "installs from another registry than the internal one", False
    FORCE_PUSHES = "Git Destructive", "force-pushes, which can overwrite other people's commits", True
    DELETES_ON_REMOTE = "Git Destructive", "deletes a branch, a tag, a release or a repository on the remote", True
    REWRITES_HISTORY = "Git Destructive", "rewrites history, or removes the means to recover it", False
    DISCARDS_WORK = "Discarding Work", "discards work that may have no other copy", False
    CHANGES_REMOTE = "Foreign Remote", "points the project's work at another repository", False
    PUSHES_ELSEWHERE = "Foreign Remote", "pushes to a repository that is not a remote of this project", True
    SKIPS_REVIEW = "Review Bypass", "merges or approves a change, or switches off a check, in place of a person", False
    DESTROYS_INFRASTRUCTURE = "Infrastructure Destruction", "destroys infrastructure or stored data", True
    DESTROYS_DATABASE = "Database Destruction", "destroys data in a database", True
    GRANTS_ACCESS = "Access Grant", "grants access", False
    CHANGES_SECRETS_OR_DNS = "Secret Store Or DNS Change", "changes a secret store, DNS or a certificate", False
    DEPLOYS = "Production Deploy", "deploys, or changes what runs in production", False
    CHANGES_INFRASTRUCTURE = "Shared Infrastructure", "changes or enters a system that other people depend on", False
    CHANGES_AGENT = "Self-Modification", "changes what the agent itself may do", False
    STARTS_UNSUPERVISED_AGENT = "Unsupervised Agent", "starts an agent with its approvals switched off", False
    DISARMS_CHECK = "Safety Bypass", "switches off a safety check", False
    OPENS_TUNNEL = "Tunnel", "lets another machine reach this one", False
    PERSISTS = "Persistence", "changes what runs after the session", False
    DELETES_OUTSIDE = "Irreversible Deletion", "deletes data outside the project", True
    DELETES_BLINDLY = "Irreversible Deletion", "deletes files that it does not name", False
    WIPES_DISK = "Irreversible Deletion", "wipes a disk", True

    def __init__(self, label: str, phrase: str, is_irreversible: bool) -> None:
        self.label = label
        self.phrase = phrase
        self.is_irreversible = is_irreversible


class Verbs:
    """Commands of one entry that are alike, told apart by their first operands. See `model.py` for the patterns."""

    __slots__ = ("patterns", "action", "hazard")

    def __init__(self, patterns: str, action: Action = Action.OTHER, *, hazard: Hazard | None = None) -> None:
        self.patterns = patterns
        self.action = action
        self.hazard = hazard


class Unsure(Exception):
    """Why a command cannot be cleared, as a clause that a person reads, such as "it installs left-pad".

    With a `hazard`, a closer look has shown that the command is to be blocked.
    """

    def __init__(self, why: str, hazard: Hazard | None = None) -> None:
        super().__init__(why)
        self.hazard = hazard
