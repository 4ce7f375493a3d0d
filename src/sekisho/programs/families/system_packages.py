"""The package managers of the system. Listing is routine, and any change is for a person to allow."""

from __future__ import annotations

import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    HOST,
    TEXT,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _queries(part: Part, project: Project) -> Action | None:
    """To rpm and pacman, the other letters mean something harmless only in a query."""
    first = "".join(part.sketch[1:2])
    is_query = re.fullmatch(
        r"-q[ailfR]*|--query" if command_of(part).key == "rpm" else r"-Q[eilmnoqstu]*|-S[si]", first
    )
    return Action.INSPECT if is_query and not any(word.startswith("-") for word in part.sketch[2:]) else None


def _prints_a_folder(part: Part, project: Project) -> Action | None:
    """As the first word, these are commands, and the words after them are names of packages."""
    if "".join(part.sketch[1:2]) not in ("--prefix", "--cellar", "--caskroom", "--cache", "--repository", "--repo"):
        return None
    return Action.INSPECT if not command_of(part).path and not re.search(r"/|\.rb", " ".join(part.sketch[2:])) else None


def _no_formula_file(part: Part, project: Project) -> None:
    """A formula is Ruby, which brew runs even to describe it. One of another tap may be fetched first."""
    for word in sketches_of(command_of(part).operands):
        if word.endswith(".rb") or re.search(r"[^/]/[^/]*/.", word):
            raise Unsure(f"it may run the code of {word}")


PROGRAMS = [
    Program(
        "brew",
        verbs=[
            Verbs("install uninstall reinstall upgrade autoremove", Action.ADD_PACKAGE),
            Verbs("bump-formula-pr bump-cask-pr pr-upload gist-logs", hazard=Hazard.PUBLISHES),
            Verbs("services/start,restart", hazard=Hazard.PERSISTS),
            Verbs("services/$ services/list,info tap/$ analytics/$ analytics/state bundle/check,list", Action.INSPECT),
            Verbs("$ help", Action.INSPECT),
        ],
        refine=_prints_a_folder,
        options_carry_over=True,
        help=Help.NEVER,
        options=[
            Flag("""-v,--verbose -d,--debug -q,--quiet --cask,--casks --formula,--formulae -f,--force --version --config
                --taps -h,--help --installed"""),
            OptionalValue("--json"),
            Flag("--prefix --cellar --caskroom --cache --repository,--repo"),
        ],
        subcommands=[
            Subcommand(
                """install,instal uninstall,remove,rm,uninstal reinstall upgrade update,up tap untap link,ln unlink
                cleanup services bundle""",
                operands=[TEXT],
            ),
            Subcommand(
                """list,ls info,abv deps uses leaves desc outdated missing options search config doctor,dr tap-info
                formulae casks commands log cat which-formula shellenv""",
                action=Action.INSPECT,
                takes_any_option=True,
                check=_no_formula_file,
                options=[Flag("--github", action=Action.OTHER), Value("--output", WRITE, action=Action.OTHER)],
                operands=[TEXT],
            ),
        ],
        examples=[
            Denied("brew rm jq", by="Bash(brew uninstall *)"),
            Cleared("brew deps --tree jq"),
            Cleared("brew --prefix"),
            Cleared("brew --prefix openssl"),
            NotCleared("brew --prefix install jq"),
            NotCleared("brew info ./jq.rb"),
            NotCleared("brew install jq"),
            Blocked("brew services start redis", Hazard.PERSISTS),
        ],
    ),
    Program(
        "apt,apt-get,aptitude",
        verbs=[Verbs("list search show policy depends rdepends", Action.INSPECT), Verbs("*", Action.ADD_PACKAGE)],
        options_carry_over=True,
        options=[
            Flag("""-y,--yes,--assume-yes -q,--quiet -f,--fix-broken -s,--simulate,--dry-run --no-install-recommends
                --purge --reinstall --installed --upgradable -a,--all-versions"""),
            Value("-t,--target-release"),
            Value("-c,--config-file", READ, action=Action.OTHER),
            Value("-o,--option", unsafe=True),
        ],
        subcommands=[
            Subcommand(
                "install remove purge autoremove update upgrade full-upgrade,dist-upgrade list search show",
                operands=[TEXT],
            )
        ],
        examples=[Denied("apt-get -o a=b install jq", by="Bash(apt install *)"), Cleared("apt list --installed")],
    ),
    Program(
        "apt-cache",
        verbs=[Verbs("search show showpkg policy madison depends rdepends pkgnames", Action.INSPECT)],
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("-n,--names-only --installed")],
        operands=[TEXT],
        examples=[Cleared("apt-cache policy jq")],
    ),
    Program(
        "dnf,microdnf,yum zypper",
        verbs=[Verbs("list search info provides repolist", Action.INSPECT), Verbs("*", Action.ADD_PACKAGE)],
        options_carry_over=True,
        options=[
            Flag("-y,--assumeyes -q,--quiet --installed"),
            Value("--enablerepo --setopt", action=Action.OTHER),
            Value("-c,--config", READ, action=Action.OTHER),
        ],
        subcommands=[Subcommand("install,in remove,rm,erase upgrade,update,up list search info", operands=[TEXT])],
        examples=[Denied("yum -y erase jq", by="Bash(dnf remove *)"), Cleared("dnf list --installed")],
    ),
    Program(
        "apk",
        verbs=[Verbs("info list search policy version", Action.INSPECT), Verbs("*", Action.ADD_PACKAGE)],
        options_carry_over=True,
        takes_subcommand=True,
        options=[
            Flag("-q,--quiet -U,--update-cache --no-cache"),
            Value("-p,--root -t,--virtual"),
            Value("-X,--repository", HOST, action=Action.OTHER),
        ],
        examples=[Denied("apk --no-cache del jq", by="Bash(apk del *)")],
    ),
    Program(
        "pacman,paru,yay",
        refine=_queries,
        options=[
            Flag("""-S,--sync -R,--remove -U,--upgrade -Q,--query -y,--refresh -u,--sysupgrade -s -i -c -n -e -l -m -o
                -q -t --noconfirm""")
        ],
        examples=[
            Denied("pacman --remove jq", by="Bash(pacman -R *)"),
            Cleared("pacman -Qi jq"),
            NotCleared("pacman -Si -y"),
        ],
    ),
    Program(
        "rpm",
        refine=_queries,
        options=[Flag("-i,--install -e,--erase -l,--list -q,--query -a -f -R -U -v -h")],
        examples=[Cleared("rpm -qi jq"), NotCleared("rpm -i a.rpm")],
    ),
    Program(
        "dpkg dpkg-query",
        options=[
            Flag("-i,--install -r,--remove -P,--purge", action=Action.OTHER),
            Flag(
                "-l,--list -L,--listfiles -s,--status -S,--search -W,--show --print-architecture", action=Action.INSPECT
            ),
        ],
        examples=[Denied("dpkg --install a.deb", by="Bash(dpkg -i *)"), Cleared("dpkg -L jq")],
    ),
    Program(
        "snap flatpak port winget choco scoop",
        verbs=[
            Verbs("push", hazard=Hazard.PUBLISHES),
            Verbs("list/$ installed/$ search/*/$ info/*/$", Action.INSPECT),  # port takes more commands after `;`.
            Verbs("install uninstall remove upgrade refresh update", Action.ADD_PACKAGE),
        ],
        takes_subcommand=True,
        examples=[Asks("snap install jq"), Cleared("winget list")],
    ),
]
