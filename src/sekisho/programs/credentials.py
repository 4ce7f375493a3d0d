"""Where programs keep credentials. The sandbox hides these places, and the reviewer and `init` know them by name."""

from __future__ import annotations

# With one of these words, as in `.env.example`, a file shows the form of a secret one and holds no secret.
TEMPLATE_WORDS = ("example", "sample", "template", "dist", "defaults", "schema", "tpl")


class Store:
    """Where one program keeps credentials. Each field is given as words with blanks between them."""

    def __init__(
        self,
        owner: str,
        *,
        home: str = "",  # Files or folders in the home folder.
        config: str = "",  # The same in `$XDG_CONFIG_HOME`, which is `~/.config` by default.
        system: str = "",  # Absolute paths.
        settings: str = "",  # Files in the home folder that mostly hold plain settings, so their text decides.
        moved_by: str = "",  # Variables that name another place.
        names: str = "",  # Further files or folders that count as secret wherever they lie, though none is hidden.
    ) -> None:
        self.owner = owner
        self.home = home.split()
        self.config = config.split()
        self.system = system.split()
        self.settings = settings.split()
        self.moved_by = moved_by.split()
        self.names = names.split()


STORES = [
    Store("ssh", home=".ssh"),
    Store("sshd", system="/etc/ssh/ssh_host_rsa_key /etc/ssh/ssh_host_ecdsa_key /etc/ssh/ssh_host_ed25519_key"),
    Store("gpg", home=".gnupg", moved_by="GNUPGHOME"),
    Store("aws", home=".aws", moved_by="AWS_SHARED_CREDENTIALS_FILE"),
    Store("s3cmd", home=".s3cfg"),
    Store("az", home=".azure"),
    Store("gcloud", config="gcloud", moved_by="GOOGLE_APPLICATION_CREDENTIALS"),
    Store("gsutil", home=".boto"),
    Store("doctl", config="doctl"),
    Store("oci", home=".oci"),
    Store("kubectl", home=".kube", moved_by="KUBECONFIG", names="kubeconfig"),
    Store("docker", home=".docker/config.json", system="/run/secrets", names=".docker"),
    Store("podman", config="containers/auth.json"),
    Store("terraform", home=".terraform.d/credentials.tfrc.json", names=".terraform.d"),
    Store("vault", home=".vault-token"),
    Store("wrangler", names=".dev.vars"),
    Store("direnv", names=".envrc"),
    Store("curl", home=".netrc", moved_by="NETRC", names="_netrc"),
    Store("rclone", config="rclone"),
    Store("git", home=".git-credentials", config="git/credentials"),
    Store("gh", config="gh/hosts.yml", names=".config/gh"),
    Store("glab", config="glab-cli"),
    Store("psql", home=".pgpass", moved_by="PGPASSFILE"),
    Store("mysql", home=".my.cnf"),
    Store("htpasswd", names=".htpasswd"),
    Store("twine", home=".pypirc"),
    Store("cargo", home=".cargo/credentials .cargo/credentials.toml"),
    Store("gem", home=".gem/credentials"),
    Store("npm", settings=".npmrc", names=".npmrc"),
    Store("yarn", settings=".yarnrc.yml"),
    Store("mvn", settings=".m2/settings.xml"),
    Store("gradle", settings=".gradle/gradle.properties"),
    Store("Hugging Face", home=".cache/huggingface/token"),
    Store("pass", home=".password-store"),
    Store("op", config="op"),
    Store("sops", config="sops"),
    Store("the desktop's keyring", home=".local/share/keyrings", names="keyrings keychains"),
    Store("Claude Code", home=".claude.json", names=".credentials.json"),
    Store("Codex", home=".codex/auth.json"),
    Store("Gemini CLI", home=".gemini/oauth_creds.json"),
    Store("OpenCode", home=".local/share/opencode/auth.json"),
    Store("Copilot", config="github-copilot"),
    Store("Firefox", home=".mozilla"),
    Store("Chrome", config="google-chrome chromium", names="google-chrome google/chrome"),
    Store("the shell's history", home=".bash_history .zsh_history"),
    Store("the system", system="/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private"),
]

# Names that many programs and projects give to their secrets.
_FOLDERS = ("secrets", ".secrets", "ssl/private")
_FILES = frozenset(
    """credentials credentials.json credentials.toml auth.json oauth_creds.json token .token token.json shadow gshadow
    environ secrets.json secrets.yml secrets.yaml secrets.toml""".split()
)
_STARTS = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".env.", ".env*", "client_secret", "krb5cc", "ssh_host_")
_ENDS = (
    *(".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".kdbx", ".ppk", ".tfstate", ".tfvars", "_history"),
    *("service-account.json", "service_account.json"),
)
_SAMPLES = (".example", ".sample", ".template", ".dist", ".pub", "/known_hosts")


def _places(store: Store) -> list[str]:
    return [*store.home, *(f".config/{name}" for name in store.config), *store.system, *store.names]


_PLACES = [f"/{name.strip('/')}/" for name in (*_FOLDERS, *(name for store in STORES for name in _places(store)))]


def is_secret(path: str) -> bool:
    """Whether a path's name says that it holds secrets. A copy of a store counts wherever it lies."""
    path = "/" + path.lower()
    name = path.rpartition("/")[2]
    if path.endswith(_SAMPLES):
        return False
    if name in _FILES or name.startswith(_STARTS) or name.endswith(_ENDS):
        return True
    return any(place in path + "/" for place in _PLACES)
