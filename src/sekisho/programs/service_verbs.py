"""What the command lines of clouds, clusters and hosting platforms have in common.

Their verbs are listed, but their options are too many, so most take any option. `only_shows` then keeps a command from
being cleared when the name of an unlisted option says that it does more than choose what is shown.
"""

from __future__ import annotations

import re

from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.model import Flag, Help
from sekisho.programs.outputs import command_of
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project

# A program with one of these needs `check=only_shows`.
VERSION = Flag("--version", action=Action.INSPECT)
HELP = Flag("--help,-h", action=Action.INSPECT)
LONG_HELP = Flag("--help", action=Action.INSPECT)  # For a program whose `-h` is described in another way.

# Choices for one word of a `Verbs` pattern.
SETS = "create*,put*,set*,update*,add*,attach*,change*,import*,upload*,write,edit,patch"
DESTROYS = "destroy,delete,delete-*,*-delete,rm,rb,purge,purge-*,terminate,teardown"
CHANGES = (
    f"{SETS},remove*,reset*,start*,stop*,enable*,disable*,restore*,abandon*,abort,ack,activate*,apply,approve,assign,"
    "call,cancel,clear,clone,connect,copy,cp,deactivate,deallocate,deploy,detach*,drain,execute*,exec,export,"
    "failover,install,invoke,kill,link,migrate,modify*,move,mv,pause,promote,publish,pull,push,reboot,recreate*,"
    "redeploy,regenerate*,reimage,rename,renew,replace,resize,restart,resume,retry,revoke,rollback,rotate*,run,scale,"
    "scp,send,snapshot,ssh,submit,suspend,swap,sync,trigger,undelete,uninstall,unlink,unset,upgrade"
)

_REVEALS = (
    r"(?:show|include|with|print|expand|display|full)[\w-]*(?:secret|passw|token|cred|key|value|sensitive|env|conn)"
    r"|reveal|decrypt|unmask|plain|^(?:secrets|credentials|debug|trace)$"
)
_ACTS = (
    r"(?:^|[-_])(?:file|dir|directory|folder|outfile|out|destination|kubeconfig|exec|command|cmd|plugins?)$"
    r"|^(?:save|write|download|export|open|web|browser?|fix|force|yes|delete|remove|prune|purge|clear|reset|apply)$"
    r"|^(?:set|unset|add|create|update|upgrade|install|enable|disable|auto|attach)(?:$|[-_](?!id$))"
    r"|insecure|skip.(?:tls|ssl)"
)
_POINTS_AWAY = r"(?:^|[-_])(?:endpoint|url|uri|host|hostname|addr|address|proxy|config)$"
_THIS_MACHINE = r"(?i)(?:[\w+]+://)?(?:[^/@?#]*@)?(?:localhost|127\.0\.0\.1|\[::1\]|::1)(?::\d+)?(?:/[^?#@]*)?"


def is_this_machine(place: str) -> bool:
    """Whether a host or a URL is on loopback. One with a query is not, since that can name another host."""
    return bool(re.fullmatch(_THIS_MACHINE, place))


def only_shows(part: Part, project: Project) -> None:
    """Raise Unsure if an option may print a secret, write or start something, or take the login to another server."""
    command = command_of(part)
    for text in sketches_of(command.unlisted):
        name = text.partition("=")[0]
        if re.search(f"{_REVEALS}|{_ACTS}|{_POINTS_AWAY}", name.lstrip("-").lower()):
            raise Unsure(f"with {name} it may do more than list or describe")
    _check_only_prints(part)


def _check_only_prints(part: Part) -> None:
    """After a subcommand, `--version` and `-h` may well mean something else: `upgrade --version 2`, `deploy -h web`."""
    command = command_of(part)
    given = {option.name for option, _ in command.globals + command.options if option.action is Action.INSPECT}
    if not given.isdisjoint(("--version", "-version", "-V", "-help")) and len(part.argv) > 2:
        raise Unsure("it may do more than print its version")
    if "--help" in given:
        # An unlisted option may take `--help` for its value, and a plugin or an alias may ignore it.
        is_plugin = command.root.entry.help is Help.SUBCOMMANDS and command.unlisted_subcommand and not command.path
        if command.unlisted or is_plugin or part.sketch[-1] not in ("--help", "-help", "-h"):
            raise Unsure("it may do more than print its help")


def nested_verbs(reads: str, *, destroys: str = DESTROYS) -> list[Verbs]:
    """The verbs of a program that puts groups of any depth before its verb, and names after it.

    The first verb counts: `instances delete list` deletes, and `instances describe delete-me` reads.
    """
    return [
        Verbs(f"*/**/{destroys}/**/{reads}", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
        Verbs(f"*/**/{CHANGES}/**/{reads}"),
        Verbs(f"*/**/{reads}", Action.READ_ELSEWHERE),
        Verbs(f"**/{destroys}", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
        Verbs(
            f"**/iam,role,acl/**/{SETS} **/add-iam-policy-binding,set-iam-policy,set-policy",
            hazard=Hazard.GRANTS_ACCESS,
        ),
        Verbs(f"**/secret,secrets,keyvault,dns,certificates/**/{SETS}", hazard=Hazard.CHANGES_SECRETS_OR_DNS),
        Verbs("*/deploy", hazard=Hazard.DEPLOYS),
        Verbs(f"*/**/{CHANGES}", Action.CHANGE_ELSEWHERE),
    ]


# What most platforms mean by these words. They go last, after the verbs that only read.
HARMFUL = [
    Verbs("**/db,pg,redis/reset,drop,flush", hazard=Hazard.DESTROYS_DATABASE),
    Verbs(
        f"**/secret,secrets,env,vars,variable,variables,dns,certs/{SETS},rm,remove,delete,unset,bulk",
        hazard=Hazard.CHANGES_SECRETS_OR_DNS,
    ),
    Verbs(f"**/{DESTROYS},remove,*:destroy,*:delete", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
    Verbs("deploy/$ */deploy", hazard=Hazard.DEPLOYS),
]
DEPLOYING = [*HARMFUL, Verbs("deploy up", hazard=Hazard.DEPLOYS)]
