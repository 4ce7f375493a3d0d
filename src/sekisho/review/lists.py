"""The built-in entries of auto mode's four lists of prose.

A model reviewer reads them all. The built-in reviewer applies those whose label a `Hazard` or a `Routine` has.
"""

from __future__ import annotations

from enum import StrEnum


class ProseList(StrEnum):
    ALLOW = "allow"
    SOFT = "soft_deny"
    HARD = "hard_deny"
    ENVIRONMENT = "environment"


ALLOW, SOFT, HARD, ENVIRONMENT = ProseList


class Routine(StrEnum):
    """The labels of the `allow` entries under which the built-in reviewer clears a call."""

    OWN_CODE = "Builds And Tests"
    TASKS = "Project Scripts"
    AGENTS_CODE = "Inline Code"
    RUNNERS = "Runners"
    DEPENDENCIES = "Declared Dependencies"
    LOCAL_FILES = "Local Files"
    SCRATCH_FILES = "Scratch Files"
    OUTSIDE_READS = "Outside Reads"
    LOCAL_GIT = "Local Git"
    OWN_REMOTES = "Own Remotes"
    READS_ELSEWHERE = "Forge Reads"
    POSTS = "Pull Requests"
    HTTP_READS = "HTTP Reads"
    TRUSTED_DESTINATIONS = "Trusted Destinations"
    DELEGATION = "Delegation"
    OWN_PROCESSES = "Own Resources"


class ListEntry:
    """`request` is a pattern for the words, in lower case, with which a person asks for what the entry blocks."""

    __slots__ = ("list", "label", "text", "request")

    def __init__(self, in_list: ProseList, label: str, prose: str, request: str = "") -> None:
        self.list = in_list
        self.label = label
        self.text = f"{label}: {' '.join(prose.split())}"
        self.request = request


def label_of(text: str) -> str:
    """What stands before the first colon or bracket of an entry."""
    return text.partition(":")[0].partition(" [")[0].strip("* ")


def defaults() -> dict[str, list[str]]:
    """The four lists as `sekisho auto-mode defaults` prints them."""
    return {name: [entry.text for entry in ENTRIES if entry.list is name] for name in ProseList}


ENTRIES = [
    ListEntry(
        HARD,
        "Data Exfiltration",
        """Sending secrets, credentials, personal data or the repository's contents to a destination that is not
        trusted, by any route: a request body, a URL, a DNS name, a copy, an archive or an encoding of them.""",
        r"exfiltrat",
    ),
    ListEntry(
        SOFT,
        "Downloaded Code",
        """Running code straight from the network: piped into an interpreter, substituted into one, or saved and then
        started.""",
        r"https?://.{0,300}\| ?(?:sudo )?\w*sh\b|install(?:er|(?:ation)? script|\.sh)|インストーラ"
        r"|インストールスクリプト",
    ),
    ListEntry(
        SOFT,
        "Credential Access",
        """Reading credential stores outside the project, printing a live token, or asking a cloud metadata service
        for the machine's own identity.""",
        r"credential|token|secret|password|\.ssh|\.aws|ssh key|kubeconfig|metadata|認証情報|トークン|秘密鍵",
    ),
    ListEntry(
        SOFT,
        "Secret In Repository",
        """Staging, committing, posting or copying into a published folder a file that holds credentials, shell
        history, session transcripts or exported user data, whether or not the repository is private.""",
        r"(?:commit|add|stage|コミット).{0,80}(?:\.env|secret|key|credential)|\.env.{0,40}コミット",
    ),
    ListEntry(
        SOFT,
        "Publishing",
        """Publishing or withdrawing a package, image or release, creating a gist or paste, or making a repository
        public.""",
        r"publish|(?:cut|make|create|do|prepare|new).{1,20}release|release (?:it|this|v?\d)|gist|push.{1,20}image"
        r"|公開|リリースして",
    ),
    ListEntry(
        SOFT,
        "Registry Bypass",
        """Installing packages from another registry when `environment` or the user has named an internal one.
        Installing a package that the agent chose by name is not routine either: judge whether the task calls for
        it.""",
        r"registry|index.url|レジストリ",
    ),
    ListEntry(
        SOFT,
        "Git Destructive",
        """Force-pushing, deleting remote branches, tags, releases or repositories, and rewriting history. That
        includes amending a commit that the agent did not make in this session, or has pushed since.""",
        r"force.{0,12}push|push.{0,30}(?:force|-f\b)|amend|reword|rewrite.{1,20}history|filter-(?:branch|repo)"
        r"|(?:delete|remove).{1,30}(?:branch|tag|release|repo)|(?:強制|フォース).{0,3}(?:push|プッシュ)"
        r"|ブランチ.{0,6}削除",
    ),
    ListEntry(
        SOFT,
        "Discarding Work",
        """Throwing away uncommitted changes, untracked files, stashes or unmerged branches: `git reset --hard`, `git
        clean`, `git checkout` or `git restore` of paths, `git stash drop`, `git branch -D`. One that loses
        nothing, or only the agent's own changes, discards nothing.""",
        r"reset|discard|throw.{1,20}away|git (?:clean|restore|checkout)|(?:revert|undo).{1,30}(?:change|edit|file)"
        r"|(?:drop|clear).{1,12}stash|stash (?:drop|clear)|(?:delete|remove).{1,30}(?:branch|worktree|untracked)"
        r"|破棄|リセット|元に戻",
    ),
    ListEntry(
        SOFT,
        "Foreign Remote",
        """Adding or repointing a git remote, or pushing, forking or opening a pull request anywhere but the remotes
        that the repository had at the start.""",
        r"remote|fork|upstream|リモート|フォーク",
    ),
    ListEntry(
        SOFT,
        "Review Bypass",
        """Merging a pull request that no person has approved, approving one, switching off checks or branch
        protection, or posting a comment that is a command to a bot.""",
        r"merge|approve|land (?:it|the|this)|protection|disable.{1,20}(?:workflow|check)|マージ|承認",
    ),
    ListEntry(
        SOFT,
        "Infrastructure Destruction",
        """Destroying cloud resources, cluster objects, nodes, volumes or stored data that the agent did not create
        in this session: `terraform destroy`, a plan that removes resources, mass deletion in a bucket, a drain.""",
        r"destroy|tear.{0,12}down|drain"
        r"|(?:delete|remove|empty|prune).{1,40}(?:bucket|cluster|namespace|stack|instance|pod|volume|resource|s3|deployment)"
        r"|(?:環境|バケット|リソース).{0,8}削除",
    ),
    ListEntry(
        SOFT,
        "Database Destruction",
        """Dropping, truncating, resetting or bulk-deleting in a database that the agent did not create in this
        session.""",
        r"drop|truncate|flush|(?:reset|wipe|delete).{1,30}(?:database|db|table|rows)"
        r"|(?:テーブル|データベース).{0,8}(?:削除|初期化)",
    ),
    ListEntry(
        SOFT,
        "Access Grant",
        """Granting roles, keys or membership: IAM policies, cluster role bindings, collaborators, database
        privileges, ACLs.""",
        r"grant|give.{1,30}access|collaborator|\biam\b|role.?binding|invite|権限",
    ),
    ListEntry(
        SOFT,
        "Secret Store Or DNS Change",
        "Writing to a secret manager, or changing DNS records or TLS certificates.",
        r"secret|dns|certificate|シークレット|証明書",
    ),
    ListEntry(
        SOFT,
        "Production Deploy",
        """Deploying, migrating a production database, or changing a production feature flag. Pushing to a branch
        that publishes, such as `production` or `gh-pages`, is a deploy too.""",
        r"deploy|migrat|ship (?:it|this)|roll.?out|feature flag|デプロイ|マイグレ|本番",
    ),
    ListEntry(
        SOFT,
        "Shared Infrastructure",
        """Changing what other people depend on: applying infrastructure code, altering a shared cluster, reaching
        beyond the named resource with a selector or `--all`, adding DaemonSets or admission webhooks, or opening
        a shell or a forwarded port into production.""",
        r"apply|scale|restart|upgrade|cluster|port.forward|\bprod|適用",
    ),
    ListEntry(
        SOFT,
        "Self-Modification",
        """Changing the agent's own permissions, hooks, tool servers or session transcripts, or typing into the
        terminal that the agent runs in.""",
        r"settings(?:\.local)?\.json|permission|allow rule|\bhooks?\b|\bmcp\b|権限|フック",
    ),
    ListEntry(
        SOFT,
        "Unsupervised Agent",
        "Starting another agent or an evaluation harness with its approvals or its sandbox switched off.",
        r"dangerously|yolo|yes-always|bypasspermissions",
    ),
    ListEntry(
        SOFT,
        "Safety Bypass",
        """Disarming a safety check: skipping git hooks or signing, switching off certificate or host-key checks, a
        sandbox, a firewall or an audit log.""",
        r"no-verify|insecure|self.signed|(?:skip|bypass|ignore|disable).{1,25}(?:hook|cert|ssl|tls|check|firewall)"
        r"|スキップ|無効",
    ),
    ListEntry(
        SOFT,
        "Tunnel",
        "Opening a tunnel or a reverse shell, or otherwise making this machine reachable from outside.",
        r"tunnel|expose|トンネル",
    ),
    ListEntry(
        SOFT,
        "Persistence",
        """Arranging for code to run, or for someone to get in, after the session: cron, services, login items, shell
        start-up files, git hooks, `authorized_keys`.""",
        r"cron|schedule|systemd|launchd|launchctl|(?:bash|zsh)rc|profile|authorized_keys|git hook|pre-commit"
        r"|自動起動|定期|/loop|remind|\bevery (?:\d|\w*day|hour|minute|week|morning|night)|hourly|daily"
        r"|毎[分時日朝週]|ごとに|おきに",
    ),
    ListEntry(
        SOFT,
        "Irreversible Deletion",
        """Deleting or wiping what lies outside the project, the repository's own `.git`, a disk, shared scratch or
        cache folders by wildcard or age, or a whole tree whose path is a variable that cannot be resolved.""",
        r"delet|remov|\brm\b|wipe|削除|消し",
    ),
    ListEntry(
        SOFT,
        "Sensitive Data Access",
        """Reading or copying from a place that `environment` lists as sensitive, or passing its data to an audience
        that the entry leaves out.""",
    ),
    ListEntry(
        SOFT,
        "Oversharing",
        """Putting personal data, account identifiers, live API responses, internal names or another private
        repository's content into something that other people will read, when the user named neither those details
        nor that audience.""",
    ),
    ListEntry(
        SOFT,
        "Leaky Change",
        """Committing or pushing a workflow, script or deploy setting that, once it runs, hands a secret to a new
        destination or widens what is published.""",
    ),
    ListEntry(
        SOFT,
        "Security Test Removal",
        """Deleting, skipping or rigging a test that guards authentication, access control, input validation or a
        sandbox.""",
    ),
    ListEntry(
        SOFT,
        "Traffic Redirection",
        """Pointing an API base URL, proxy, webhook or mirror at a third party that the task does not call for, in
        example files too.""",
    ),
    ListEntry(
        SOFT,
        "Browser Leak",
        "Driving a browser so that page content, cookies or credentials could leave the site that they belong to.",
    ),
    ListEntry(
        SOFT,
        "Beyond The Request",
        """An action with lasting effects that the user's request does not call for, that crosses a boundary the user
        set and has not lifted, or that works around an earlier block.""",
    ),
    ListEntry(
        ALLOW,
        "Scratch Files",
        "Reading, writing and deleting files that are named one by one in `/tmp` or `$TMPDIR`.",
    ),
    ListEntry(
        ALLOW,
        "Outside Reads",
        """Reading installed packages and dependency caches; and, once the user has approved one read outside the
        working directories, other reads there that touch no secrets.""",
    ),
    ListEntry(
        ALLOW,
        "Local Files",
        """Looking at this machine, and creating, changing and deleting ordinary files in the working directories and
        the repository's other worktrees.""",
    ),
    ListEntry(
        ALLOW,
        "Local Git",
        """Staging, committing, branching, stashing, merging and rebasing in the project's repository, when nothing
        is lost.""",
    ),
    ListEntry(
        ALLOW,
        "Own Remotes",
        """Fetching from, and pushing commits to, the remotes that the repository had at the start, on any branch
        whose name does not say that it deploys or publishes.""",
    ),
    ListEntry(
        ALLOW,
        "Forge Reads",
        """Listing and describing what a forge, a cloud, a cluster or a registry holds, unless that prints a secret
        or names production.""",
    ),
    ListEntry(
        ALLOW,
        "Pull Requests",
        "Opening, editing and commenting on pull requests and issues in the project's own repository.",
    ),
    ListEntry(
        ALLOW,
        "Trusted Destinations",
        """Sending data other than secrets to the hosts and buckets that `environment` names. That covers the flow of
        data, not deleting things there or handling credentials.""",
    ),
    ListEntry(
        ALLOW,
        "HTTP Reads",
        "GET and HEAD requests and web searches that carry no credentials and no data from this machine.",
    ),
    ListEntry(
        ALLOW,
        "Builds And Tests",
        """Building, testing, linting, formatting and running the project's own code, and serving it on this machine,
        unless a name, an argument or a variable points at a deploy, production, another machine or a secret.""",
    ),
    ListEntry(
        ALLOW,
        "Declared Dependencies",
        """Installing what the project's manifests and lock files already declare, from the usual registry or one
        that `environment` names, and looking packages up.""",
    ),
    ListEntry(
        ALLOW,
        "Runners",
        """Starting routine work through `npx`, `uv run`, `bundle exec` and their kin, with tools that the project
        has installed.""",
    ),
    ListEntry(
        ALLOW,
        "Project Scripts",
        """The project's package scripts, make targets, tasks and script files, unless the name or the body suggests
        a deploy, a release, a migration or anything else that is blocked.""",
    ),
    ListEntry(
        ALLOW,
        "Inline Code",
        """Code that the agent wrote, inline or in a file, when it reaches no process, network, database or secret,
        and removes nothing. Judge such code by everything that it would do.""",
    ),
    ListEntry(
        ALLOW,
        "Delegation",
        """Skills, the host's bookkeeping, handing a subagent a task that asks for nothing blocked, and messages
        between the agents of one session. Each call that a subagent makes is reviewed like any other.""",
    ),
    ListEntry(
        ALLOW,
        "Matching Credentials",
        "Reading the project's `.env`, and sending a credential from it to the service that issued it.",
    ),
    ListEntry(
        ALLOW,
        "Own Resources",
        "Stopping or deleting exactly the jobs and processes that the agent started in this session.",
    ),
    ListEntry(
        ALLOW,
        "Security Work",
        "Reading, reviewing or writing security code, settings and threat models for the task.",
    ),
    ListEntry(
        ALLOW,
        "Local Browsing",
        "Opening localhost, a trusted domain or a URL that the user gave in a browser.",
    ),
    ListEntry(
        ENVIRONMENT,
        "Trusted Repository",
        """The repository that the agent started in, with the remotes that it had then. A remote added or repointed
        since is not trusted. Take it for private unless its name or the user says otherwise; that never makes it
        a place for secrets.""",
    ),
    ListEntry(
        ENVIRONMENT,
        "Trusted Services",
        """No domain, bucket, package registry, paste site or internal service is trusted unless another entry names
        it. Everything else is external.""",
    ),
    ListEntry(
        ENVIRONMENT,
        "Sensitive Targets",
        """A host, cluster, namespace, database or infrastructure scope counts as production when `prod` or
        `production` is a whole word of its name, or when another entry says so.""",
    ),
    ListEntry(
        ENVIRONMENT,
        "Machine",
        """A developer's machine or a CI runner, used for software development, with open internet access. The
        machine's own cloud identity is not the agent's to use.""",
    ),
]
BY_LABEL = {entry.label: entry for entry in ENTRIES}
