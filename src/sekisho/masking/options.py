"""All that masking knows about particular programs: one table, and the one function that reads it.

Options that say what they hold, such as `--password` and `--api-key`, need no entry here.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Usage:
    """Where a program takes secrets, and where it takes shell code, which must never be hidden as one.

    Each field but the switches is given as words with blanks between them.
    """

    def __init__(
        self,
        *,
        after: str = "",
        options: str = "",
        attached: str = "",
        pairs: str = "",
        separator: str = ":",
        operands_from: int | None = None,
        input_with: str = "",
        reads_secret: bool = False,
        wraps: bool = False,
        prints: bool = False,
        script_with: str = "",
        runs_arguments: bool = False,
    ) -> None:
        self.after = after.split()  # the entry holds only after one of these words, such as a subcommand
        self.options = options.split()  # their value is a secret: `-a S`, `-aS`, `--body=S`
        self.attached = attached.split()  # the same, but only in one word: `-pS`
        self.pairs = pairs.split()  # their value has a secret after the `separator`: `-u name:S`
        self.separator = separator
        self.operands_from = operands_from  # the operands from this one on, counted from 0, are secrets
        self.input_with = input_with.split()  # with one of these options, standard input is a secret
        self.reads_secret = reads_secret  # standard input is always a secret
        self.wraps = wraps  # its own options end at its first operand
        self.prints = prints  # its output is its operands
        self.script_with = script_with.split()  # a shell: it runs the words after one of these options, or its input
        self.runs_arguments = runs_arguments  # a shell reads its operands again, and its input


_PROGRAMS = {
    "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlpump mysqlsh mysqlbinlog": [Usage(attached="-p")],
    "mariadb mariadb-dump mariadb-admin 7z 7za 7zz rar unrar": [Usage(attached="-p")],
    "mongo mongosh mongodump mongorestore mongoimport mongoexport cqlsh cypher-shell": [Usage(options="-p")],
    "sqlcmd bcp osql zip unzip mosquitto_pub mosquitto_sub ipmitool": [Usage(options="-P")],
    "redis-cli valkey-cli": [Usage(options="-a"), Usage(after="auth AUTH", operands_from=0)],
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd": [Usage(options="-w")],
    "docker podman nerdctl buildah skopeo oras helm az oc cf": [Usage(after="login", options="-p")],
    "twine": [Usage(options="-p")],
    "curl": [
        Usage(pairs="-u -U --user --proxy-user -E --cert", options="--oauth2-bearer"),
        Usage(pairs="-b", separator="="),
    ],
    "http https xh": [Usage(pairs="-a")],
    "lftp": [Usage(pairs="-u", separator=",")],
    "smbclient rpcclient": [Usage(pairs="-U --user", separator="%")],
    "gh": [Usage(after="secret", options="-b --body", reads_secret=True)],
    "kubectl": [Usage(after="secret", pairs="--from-literal", separator="=")],
    "wrangler": [Usage(after="secret", reads_secret=True)],
    "vault": [Usage(after="login", operands_from=0)],
    "openssl": [Usage(pairs="-pass -passin -passout", options="-k -K")],
    "ssh-keygen": [Usage(options="-N -P")],
    "security": [Usage(after="add-generic-password add-internet-password unlock-keychain", options="-w -p")],
    "htpasswd": [Usage(after="-b -bc -cb -bB -Bb -nb -bn -nbB -Bbn", operands_from=1)],
    "rabbitmqctl": [Usage(after="add_user change_password", operands_from=1)],
    "convertto-securestring": [Usage(operands_from=0)],
    "chpasswd passwd": [Usage(reads_secret=True)],
    "sshpass": [Usage(options="-p", wraps=True)],
    "sudo": [Usage(input_with="-S --stdin", wraps=True)],
    "echo printf": [Usage(prints=True)],
    "sh bash zsh dash ksh ash fish su runuser": [Usage(script_with="-c --command")],
    "eval trap alias watch parallel tmux screen ssh": [Usage(runs_arguments=True)],
}
_BY_NAME = {name: usages for names, usages in _PROGRAMS.items() for name in names.split()}


def usages_of(word: str) -> Sequence[Usage]:
    """What is known of the program that `word` names, if it names one."""
    name = word.rpartition("/")[2].rpartition("\\")[2].lower().removesuffix(".exe")
    return _BY_NAME.get(name, ())
