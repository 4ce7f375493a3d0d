"""The credential stores and environment variables that a sandboxed command does not get by default."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sekisho.masking import holds_secret, names_secret
from sekisho.places import config_folder

if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.disk.world import World
    from sekisho.sandbox.options import Options

_IN_HOME = """.ssh .gnupg .aws .azure .kube .oci .docker/config.json .netrc .git-credentials .pypirc .pgpass .my.cnf
    .vault-token .password-store .local/share/keyrings .cargo/credentials .cargo/credentials.toml .gem/credentials
    .terraform.d/credentials.tfrc.json .cache/huggingface/token .claude.json .codex/auth.json .gemini/oauth_creds.json
    .local/share/opencode/auth.json .mozilla .bash_history .zsh_history""".split()
_IN_CONFIG = """gh/hosts.yml glab-cli gcloud git/credentials github-copilot op rclone sops containers/auth.json
    google-chrome chromium""".split()
_IN_SYSTEM = """/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private /run/secrets
    /etc/ssh/ssh_host_rsa_key /etc/ssh/ssh_host_ecdsa_key /etc/ssh/ssh_host_ed25519_key""".split()
_MIXED = (".npmrc", ".yarnrc.yml", ".m2/settings.xml", ".gradle/gradle.properties")  # mostly plain settings
_MOVED_BY = "KUBECONFIG AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS GNUPGHOME NETRC PGPASSFILE".split()


def stores(world: World) -> list[str]:
    environ, home = world.environ, world.home
    config = environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
    paths = [f"{home}/{name}" for name in _IN_HOME] + [f"{config}/{name}" for name in _IN_CONFIG] + _IN_SYSTEM
    paths += [path for name in _MOVED_BY for path in environ.get(name, "").split(":") if path[:1] == "/"]
    for path in (f"{home}/{name}" for name in _MIXED):
        if (text := world.text(path)) and ("<password>" in text or holds_secret(text)):
            paths.append(path)
    return [*paths, config_folder(environ) + "/.credentials.json"]


def secret_variables(environ: Mapping[str, str], options: Options) -> list[str]:
    """Those that the settings name, and those whose name or value looks like a secret."""
    listed = {entry.text for entry in options.listed("credentials.envVars", "name")}
    return [
        name
        for name, value in environ.items()
        if name in listed or (name not in options.kept_variables and (names_secret(name) or holds_secret(value)))
    ]
