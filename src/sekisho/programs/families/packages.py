"""The package managers of other languages, and those of the system."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    DRY_RUN,
    HOST,
    MAYBE_FILE,
    SHELL_TEXT,
    TEXT,
    Flag,
    Help,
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


def _go_packages(part: Part, project: Project) -> None:
    for word in sketches_of(command_of(part).operands[:1] if part.sketch[1] == "run" else command_of(part).operands):
        if "@" in word:
            raise Unsure(f"it downloads {word}, which the project may not declare")


_CARGO = [
    Flag("--workspace,--all -r,--release --all-features --no-default-features --all-targets --lib"),
    Value("-p,--package --exclude --profile -F,--features --target --bin --example --test -j,--jobs --message-format"),
    Value("--target-dir", WRITE),
]
_GO = [
    Flag("-v -x -a -n -race -trimpath -cover"),
    Value("-tags -ldflags -gcflags -mod -p"),
    Value("-modfile -overlay", READ),
    Value("-exec,-toolexec,-vettool", SHELL_TEXT),
]

PROGRAMS = [
    Program(
        "bundle,bundler",
        verbs=[
            Verbs("install $", Action.INSTALL),
            Verbs("update add remove", Action.ADD_PACKAGE),
            Verbs("exec", Action.START),
            Verbs("list show info check", Action.INSPECT),
        ],
        manifests="Gemfile* *.gemspec",
        help=Help.NEVER,
        subcommands=[
            Subcommand("exec,e,ex,exe", runs_any_code=True, options=[Value("--gemfile", READ)], operands=[COMMAND]),
            Subcommand("install,i update add remove", options=[Value("--path --without -j,--jobs")], operands=[TEXT]),
        ],
        examples=[Denied("bundle exec rm a", by="Bash(rm *)")],
    ),
    Program(
        "gem",
        verbs=[
            Verbs("push yank", hazard=Hazard.PUBLISHES),
            Verbs("install uninstall update", Action.ADD_PACKAGE),
            Verbs("list info", Action.INSPECT),
            Verbs("build", Action.BUILD),
        ],
        takes_prefixes=True,
        subcommands=[
            Subcommand(
                "install,i uninstall update push yank owner build list info signin",
                options=[Value("-v,--version"), Value("-s,--source,--host", HOST)],
            ),
            Subcommand("exec", runs_any_code=True, options=[Value("-g,--gem -v,--version")], operands=[COMMAND]),
        ],
        examples=[Denied("gem pu app.gem", by="Bash(gem push *)")],
    ),
    Program(
        "composer",
        verbs=[
            Verbs("install", Action.INSTALL),
            Verbs("update require remove", Action.ADD_PACKAGE),
            Verbs("show", Action.INSPECT),
            Verbs("run-script", Action.RUN_TASK),
        ],
        manifests="composer.json composer.lock",
        options_carry_over=True,
        takes_prefixes=True,
        help=Help.NEVER,
        options=[Flag("-n,--no-interaction -q,--quiet -v,--verbose"), Value("-d,--working-dir", DIRECTORY)],
        subcommands=[
            Subcommand(
                "install,i update,u,upgrade require,r remove,rm,uninstall reinstall show,info init",
                options=[Flag("--dev")],
                operands=[TEXT],
            ),
            Subcommand("run-script,run", runs_project_scripts=True, operands=[TEXT, MAYBE_FILE]),
            Subcommand("exec", runs_any_code=True, operands=[COMMAND]),
        ],
        examples=[Denied("composer exec rm a", by="Bash(rm *)")],
    ),
    Program(
        "cargo",
        verbs=[
            Verbs("publish yank", hazard=Hazard.PUBLISHES),
            Verbs("build doc clean package", Action.BUILD),
            Verbs("test bench nextest", Action.TEST),
            Verbs("check clippy tree metadata version", Action.LINT),
            Verbs("fmt fix", Action.FORMAT),
            Verbs("run", Action.RUN),
            Verbs("fetch", Action.INSTALL),
            Verbs("install uninstall add remove update", Action.ADD_PACKAGE),
        ],
        manifests="Cargo.toml Cargo.lock rust-toolchain* build.rs",
        fetches_unasked=True,
        options_carry_over=True,
        help=Help.NEVER,
        options=[
            Flag("-q,--quiet -v,--verbose --locked --offline --frozen"),
            Value("--color"),
            Value("-Z", action=Action.OTHER),
            Flag("--fix", action=Action.FORMAT),
            Flag("--check", effects=[DRY_RUN]),
            Flag("-V,--version", action=Action.LINT),
            Value("-C", DIRECTORY),
            Value("--manifest-path", MAYBE_FILE),
            Value("--config", MAYBE_FILE, unsafe=True),
        ],
        subcommands=[
            Subcommand(
                "build,b check,c test,t clippy fmt fix doc,d bench clean tree metadata package nextest", options=_CARGO
            ),
            Subcommand("run,r", runs_project_scripts=True, options=_CARGO),
            Subcommand(
                "publish yank owner login",
                options=[
                    *_CARGO,
                    Flag("-n,--dry-run --allow-dirty"),
                    Value("--registry --token"),
                    Value("--index", HOST),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "install uninstall add remove,rm update fetch",
                options=[
                    *_CARGO,
                    Flag("-f,--force --dev"),
                    Value("--path --version --branch --tag --rev --registry"),
                    Value("--git --index", HOST),
                    Value("--root", WRITE),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "watch",
                runs_any_code=True,
                options=[
                    Flag("-c,--clear"),
                    Value("-x,--exec -w,--watch -i,--ignore"),
                    Value("-s,--shell", SHELL_TEXT),
                ],
                operands=[COMMAND],
            ),
        ],
        examples=[
            Denied("cargo +nightly --config a=1 publish", by="Bash(cargo publish *)"),
            Cleared("cargo tree --duplicates"),
            Cleared("cargo build --release"),
            NotCleared("cargo publish --dry-run"),
            Blocked("cargo publish", Hazard.PUBLISHES),
        ],
    ),
    Program(
        "rustup",
        help=Help.NEVER,
        options=[Flag("-q,--quiet -v,--verbose")],
        subcommands=[
            Subcommand(
                "run",
                runs_any_code=True,
                options_come_first=True,
                options=[Flag("--install")],
                operands=[TEXT, COMMAND],
            )
        ],
        examples=[Denied("rustup run stable rm a", by="Bash(rm *)")],
    ),
    Program(
        "go",
        verbs=[
            Verbs("build generate clean", Action.BUILD),
            Verbs("test tool/cover", Action.TEST),
            Verbs("vet list doc mod/why,graph,verify", Action.LINT),
            Verbs("version env", Action.INSPECT),
            Verbs("fmt fix", Action.FORMAT),
            Verbs("run", Action.RUN),
            Verbs("mod/download,tidy,vendor", Action.INSTALL),
            Verbs("install get", Action.ADD_PACKAGE),
        ],
        check=_go_packages,
        manifests="go.mod go.work",
        fetches_unasked=True,
        options_carry_over=True,
        has_word_options=True,
        help=Help.NEVER,
        options=[Value("-C", DIRECTORY)],
        subcommands=[
            Subcommand(
                "build install vet list get generate fmt fix clean",
                options=[
                    *_GO,
                    Flag("-json -m -u -cache"),
                    Flag("-modcache -i", action=Action.OTHER),
                    Flag("-fix", action=Action.FORMAT),
                    Value("-f"),
                    Value("-o", WRITE),
                ],
            ),
            Subcommand(
                "test",
                options=[
                    *_GO,
                    Flag("-short -failfast -json -c"),
                    Value("""-run -skip -bench -benchtime -fuzz -fuzztime -count -timeout -parallel -cpu -covermode
                        -coverpkg"""),
                    Value("-o -coverprofile -cpuprofile -memprofile", WRITE),
                ],
            ),
            Subcommand("run", runs_any_code=True, options_come_first=True, options=_GO),
            Subcommand("tool", runs_any_code=True, options=[Flag("-n")], operands=[COMMAND]),
            Subcommand(
                "env version doc",
                options=[Flag("-json -m -all -src"), Flag("-w -u", action=Action.OTHER)],
                operands=[TEXT],
            ),
            Subcommand("mod work", takes_subcommand=True),
        ],
        examples=[Denied("go test -exec 'rm a' ./...", by="Bash(rm *)")],
    ),
    Program(
        "dotnet-ef",
        same_as="dotnet ef",
        examples=[Denied("dotnet-ef database drop", by="Bash(dotnet ef database drop *)")],
    ),
    Program(
        "dotnet",
        verbs=[
            Verbs("nuget/push,delete", hazard=Hazard.PUBLISHES),
            Verbs("ef/database/drop", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("ef/database", Action.MIGRATE),
            Verbs("build clean pack", Action.BUILD),
            Verbs("test", Action.TEST),
            Verbs("run", Action.RUN),
            Verbs("format", Action.FORMAT),
            Verbs("restore", Action.INSTALL),
            Verbs("add remove", Action.ADD_PACKAGE),
        ],
        manifests="*.*proj *.props *.targets nuget.config NuGet.Config",
        fetches_unasked=True,
        runs_project_scripts=True,
        subcommands=[
            Subcommand(
                "ef",
                options=[
                    Flag("-f,--force"),
                    Value("-c,--context"),
                    Value("-p,--project -s,--startup-project", MAYBE_FILE),
                ],
                operands=[TEXT],
            )
        ],
        examples=[Denied("dotnet ef -c App database drop", by="Bash(dotnet ef database drop *)")],
    ),
    Program(
        "swift flutter dart mix pod nuget",
        verbs=[
            Verbs("publish hex.publish push trunk/push pub/publish package-registry/publish", hazard=Hazard.PUBLISHES),
            Verbs("ecto.drop ecto.reset", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("build compile", Action.BUILD),
            Verbs("test", Action.TEST),
            Verbs("analyze", Action.LINT),
            Verbs("format", Action.FORMAT),
            Verbs("deps.get pub/get", Action.INSTALL),
        ],
        manifests="Package.swift Package.resolved pubspec.* mix.exs mix.lock",
        fetches_unasked=True,
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Asks("mix --version")],
    ),
    Program(
        "brew",
        verbs=[Verbs("list info", Action.INSPECT), Verbs("install uninstall reinstall upgrade", Action.ADD_PACKAGE)],
        options_carry_over=True,
        help=Help.NEVER,
        options=[Flag("-v,--verbose -d,--debug -q,--quiet --cask,--casks --formula -f,--force")],
        subcommands=[
            Subcommand(
                """install,instal uninstall,remove,rm,uninstal reinstall upgrade update,up list,ls info,abv tap
                untap link,ln unlink cleanup search services bundle""",
                operands=[TEXT],
            )
        ],
        examples=[Denied("brew rm jq", by="Bash(brew uninstall *)")],
    ),
    Program(
        "apt,apt-get,aptitude",
        verbs=[Verbs("list search show", Action.INSPECT), Verbs("*", Action.ADD_PACKAGE)],
        options_carry_over=True,
        options=[
            Flag("""-y,--yes,--assume-yes -q,--quiet -f,--fix-broken -s,--simulate,--dry-run --no-install-recommends
                --purge --reinstall"""),
            Value("-t,--target-release"),
            Value("-c,--config-file", READ),
            Value("-o,--option", unsafe=True),
        ],
        subcommands=[
            Subcommand(
                "install remove purge autoremove update upgrade full-upgrade,dist-upgrade list search show",
                operands=[TEXT],
            )
        ],
        examples=[Denied("apt-get -o a=b install jq", by="Bash(apt install *)")],
    ),
    Program(
        "dnf,microdnf,yum zypper",
        options_carry_over=True,
        options=[Flag("-y,--assumeyes -q,--quiet"), Value("--enablerepo --setopt"), Value("-c,--config", READ)],
        subcommands=[Subcommand("install,in remove,rm,erase upgrade,update,up list search info", operands=[TEXT])],
        examples=[Denied("yum -y erase jq", by="Bash(dnf remove *)")],
    ),
    Program(
        "apk",
        options_carry_over=True,
        takes_subcommand=True,
        options=[
            Flag("-q,--quiet -U,--update-cache --no-cache"),
            Value("-p,--root -t,--virtual"),
            Value("-X,--repository", HOST),
        ],
        examples=[Denied("apk --no-cache del jq", by="Bash(apk del *)")],
    ),
    Program(
        "pacman,paru,yay",
        options=[
            Flag("""-S,--sync -R,--remove -U,--upgrade -Q,--query -y,--refresh -u,--sysupgrade -s -i -c -n
                --noconfirm""")
        ],
        examples=[Denied("pacman --remove jq", by="Bash(pacman -R *)")],
    ),
    Program(
        "dpkg rpm",
        options=[Flag("-i,--install -r,--remove -P,--purge -e,--erase -l,--list -L -s -S -q -a -U -v -h")],
        examples=[Denied("dpkg --install a.deb", by="Bash(dpkg -i *)")],
    ),
    Program("snap flatpak port winget choco scoop", takes_subcommand=True, examples=[Asks("snap install jq")]),
    Program("rspec phpunit pest", help=Help.NEVER, action=Action.TEST, examples=[Cleared("rspec spec")]),
    Program(
        "zig cabal stack",
        help=Help.NEVER,
        verbs=[Verbs("build/$ build/all,test", Action.BUILD), Verbs("test/$ test/all", Action.TEST)],
        options=[Flag("--copy-bins", action=Action.OTHER)],
        manifests="*.cabal cabal.project stack.yaml build.zig*",
        fetches_unasked=True,
        examples=[Cleared("cabal build")],
    ),
    Program(
        "goreleaser",
        help=Help.NEVER,
        verbs=[Verbs("release", hazard=Hazard.PUBLISHES)],
        examples=[Blocked("goreleaser release", Hazard.PUBLISHES)],
    ),
]
