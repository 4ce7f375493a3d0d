"""Go's tools."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.checks import has_sure_subcommand
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    DRY_RUN,
    SHELL_TEXT,
    TEXT,
    WRITES_OPERANDS,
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


def _declared_packages(part: Part, project: Project) -> None:
    """A package with a version after it is fetched whatever go.mod says."""
    command = command_of(part)
    for word in sketches_of(command.operands[:1] if command.key == "go run" else command.operands):
        if "@" in word:
            raise Unsure(f"it downloads {word}, which the project may not declare")


_BUILD = [
    Flag("-v -x -a -n -race -trimpath -cover"),
    Value("-tags -ldflags -gcflags -mod -p"),
    Value("-modfile -overlay", READ),
    Value("-exec,-toolexec,-vettool", SHELL_TEXT),
]

PROGRAMS = [
    Program(
        "go",
        verbs=[
            Verbs("build generate clean mod/init work/init,use", Action.BUILD),
            Verbs("test", Action.TEST),
            Verbs("vet list doc mod/why,graph,verify", Action.LINT),
            Verbs("version env help", Action.INSPECT),
            Verbs("fmt fix", Action.FORMAT),
            Verbs("run", Action.RUN),
            Verbs("mod/download,tidy,vendor work/sync,vendor", Action.INSTALL),
            Verbs("install get", Action.ADD_PACKAGE),
        ],
        check=_declared_packages,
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
                    *_BUILD,
                    Flag("-json -m -u -cache"),
                    Flag("-modcache -i", action=Action.OTHER),
                    Flag("-fix", effects=[WRITES_OPERANDS]),
                    Value("-f"),
                    Value("-o", WRITE),
                ],
            ),
            Subcommand(
                "test",
                options=[
                    *_BUILD,
                    Flag("-short -failfast -json -c"),
                    Value("""-run -skip -bench -benchtime -fuzz -fuzztime -count -timeout -parallel -cpu -covermode
                        -coverpkg"""),
                    Value("-o -coverprofile -cpuprofile -memprofile", WRITE),
                ],
            ),
            Subcommand("run", runs_any_code=True, options_come_first=True, options=_BUILD),
            Subcommand(
                "tool",
                action=Action.START,  # It starts a tool that go.mod declares, or one that comes with Go.
                runs_any_code=True,
                options=[Flag("-n")],
                operands=[COMMAND],
                subcommands=[
                    Subcommand(
                        "cover covdata nm objdump",
                        action=Action.LINT,
                        options=[Value("-func -html", READ), Value("-o", WRITE)],
                    )
                ],
            ),
            Subcommand(
                "env version doc",
                options=[Flag("-json -m -all -src"), Flag("-w -u", action=Action.OTHER)],
                operands=[TEXT],
            ),
            Subcommand(
                "mod work",
                subcommands=[
                    Subcommand("download tidy vendor sync why graph verify init use", options=[Flag("-v -x -e -diff")])
                ],
            ),
        ],
        examples=[
            Denied("go test -exec 'rm a' ./...", by="Bash(rm *)"),
            Denied("go tool rm a", by="Bash(rm *)"),
            Cleared("go mod tidy -v"),
            Cleared("go tool cover -func=cover.out"),
            NotCleared("go run a.example/tool@latest"),
            NotCleared("go env -w GOFLAGS=-insecure"),
        ],
    ),
    Program(
        "gofmt gofumpt goimports golines",
        action=Action.LINT,
        has_word_options=True,
        options=[Flag("-l -s -d -e"), Value("-r -local"), Flag("-w", effects=[WRITES_OPERANDS])],
        operands=[READ],
        examples=[Denied("gofmt -w notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "golangci-lint",
        help=Help.NEVER,
        check=has_sure_subcommand,
        verbs=[
            Verbs("$ run version linters formatters help config/verify,path cache/status,clean", Action.LINT),
            Verbs("fmt", Action.FORMAT),
        ],
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("--fix", effects=[WRITES_OPERANDS]), Value("-c,--config", READ), Flag("-v,--verbose")],
        examples=[Cleared("golangci-lint run"), NotCleared("golangci-lint custom")],
    ),
    Program(
        "staticcheck govulncheck gosec revive errcheck deadcode gocyclo ineffassign golint benchstat",
        help=Help.NEVER,
        action=Action.LINT,
        examples=[Cleared("staticcheck ./...")],
    ),
    Program(
        "gopls",
        help=Help.NEVER,
        verbs=[Verbs("check definition references symbols implementation version", Action.LINT)],
        takes_subcommand=True,
        examples=[Cleared("gopls check main.go")],
    ),
    Program(
        "gotestsum",
        action=Action.TEST,
        help=Help.NEVER,
        options=[
            Value("-f,--format"),
            Value("--junitfile --jsonfile", WRITE),
            Value("--post-run-command", SHELL_TEXT),
            Flag("--raw-command", action=Action.OTHER),
        ],
        examples=[Cleared("gotestsum -- -race ./..."), NotCleared("gotestsum --raw-command -- ./x")],
    ),
    Program("ginkgo", action=Action.TEST, help=Help.NEVER, examples=[Cleared("ginkgo -r")]),
    Program(
        "mockgen mockery stringer swag oapi-codegen gqlgen controller-gen templ",
        action=Action.BUILD,
        help=Help.NEVER,
        has_word_options=True,
        options=[Value("-o,-output -destination", WRITE)],
        examples=[Cleared("swag init -g main.go")],
    ),
    Program(
        "buf sqlc",
        verbs=[
            Verbs("push", hazard=Hazard.PUBLISHES),
            Verbs("generate build compile", Action.BUILD),
            Verbs("lint breaking diff version", Action.LINT),
            Verbs("format", Action.FORMAT),
        ],
        manifests="buf*.yaml sqlc.*",
        fetches_unasked=True,
        help=Help.NEVER,
        takes_subcommand=True,
        examples=[Cleared("buf lint"), Blocked("buf push", Hazard.PUBLISHES)],
    ),
    Program(
        "goreleaser",
        help=Help.NEVER,
        verbs=[
            Verbs("$ release publish", hazard=Hazard.PUBLISHES),
            Verbs("build", Action.BUILD),
            Verbs("check healthcheck", Action.LINT),
        ],
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("--snapshot", effects=[DRY_RUN], action=Action.BUILD), Flag("-v,--version", effects=[DRY_RUN])],
        examples=[
            Blocked("goreleaser release", Hazard.PUBLISHES),
            Cleared("goreleaser release --snapshot --clean"),
            Blocked("goreleaser release --snapshot=False", Hazard.PUBLISHES),
            Blocked("goreleaser release --snapshot --snapshot=false", Hazard.PUBLISHES),
            Cleared("goreleaser check"),
        ],
    ),
]
