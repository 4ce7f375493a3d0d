"""Containers and virtual machines: what they run, and which files of this machine they are handed."""

from __future__ import annotations

import re

from sekisho.effects.codes import Code
from sekisho.effects.files import READ, WRITE
from sekisho.effects.parts import READ_ONLY
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.copying import transfer
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, LeftAlone, NeedsNoRule, NotCleared
from sekisho.programs.model import (
    COMMAND,
    HOST,
    MAYBE_FILE,
    PRINTS_VERSION,
    TEXT,
    UNSAFE,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.service_verbs import LONG_HELP, only_shows
from sekisho.programs.values import remote_shell_text
from sekisho.syntax.sketch import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word


def _start_container(run: Run) -> None:
    """The words after the image are a command, or the arguments of `--entrypoint`."""
    operands = run.command.operands
    if entrypoint := run.command.last_value("--entrypoint"):
        operands = [*operands[:1], entrypoint, *operands[1:]]
    run.operands(operands)


def _never_only_reads(run: Run) -> None:
    """podman sets up its storage on any call, and hands `compose` to another program."""
    run.part.object(Code.PROGRAM, run.command.key)
    if run.command.spec is run.command.root:
        run.operands()


_KEEP_VARIABLES_UNSEEN = ("up", "down", "build", "pull", "start", "stop", "restart")


def _compose_file(run: Run, word: Word) -> None:
    """A name that is no file here may be that of a repository or a registry, which compose would fetch."""
    run.use(READ, word)
    if not run.kind(word) or _is_fetched(run.text(word)):
        run.part.object(Code.OPTION, "-f")


def _is_fetched(name: str) -> bool:
    return ":" in name or ".git" in name


def _compose_variables(run: Run, word: Word) -> None:
    """Compose reads the project's `.env` unasked. Naming it, or one like it, shows no more of it to these commands."""
    file = run.file(READ, word)
    if file and not file.doubt and run.command.subcommands[-1] in _KEEP_VARIABLES_UNSEEN:
        name = file.text.removeprefix("./")
        file.shows_nothing = name.startswith(".env") and "/" not in name and len(file.trail) == 1


def _volume(run: Run, word: Word) -> None:
    """`source:target`"""
    source, colon, _ = run.text(word).partition(":")
    if colon:
        run.use(MAYBE_FILE, source)


def _mount(run: Run, word: Word) -> None:
    """`type=bind,source=PATH,...`"""
    for field in run.text(word).split(","):
        key, _, path = field.partition("=")
        if key in ("src", "source"):
            run.use(MAYBE_FILE, path)


def _shows_environment(command: Command) -> bool:
    """Whether `inspect` prints the variables of a container or a service, among which are its passwords."""
    if command.subcommands not in (["inspect"], ["service", "inspect"]):
        return False
    layouts = command.all_values("--format")
    if not layouts or not is_known(layouts[-1]) or "{{" not in layouts[-1]:
        return True
    layout = layouts[-1]
    if re.search(r"Env|(?:\.Config|Spec|TaskTemplate)(?![\w.])|\$(?!\w|\.\w)", layout):
        return True
    # A lone dot is the whole object, except inside `range` or `with`, where it is the field that they picked.
    outside = re.sub(r"(?s)\{\{-? ?(?:range|with) (?:[$\w, ]+:= ?)?\.\w.*?\b(?:end|else)\b", "", layout)
    return bool(re.search(r"(?<![\w)])\.(?!\w)", outside))


def _inspect(run: Run) -> None:
    if _shows_environment(run.command):
        run.part.object(Code.ENVIRONMENT)


def _closer_look(part: Part, project: Project) -> Action | Hazard | None:
    command = command_of(part)
    if command.subcommands[-1:] in (["down"], ["prune"]) and command.has("--volumes"):
        return Hazard.DESTROYS_INFRASTRUCTURE
    if command.subcommands[:1] == ["compose"] and any(map(_is_fetched, command.all_values("--file"))):
        return Action.OTHER
    if command.subcommands == ["compose", "config"]:  # In full, it prints the values that `.env` holds.
        return Action.INSPECT if command.has("--quiet", "--services", "--volumes", "--images", "--profiles") else None
    return Action.OTHER if _shows_environment(command) else None


_VERBS = [
    Verbs("volume/rm,prune system/reset stack,service/rm", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
    Verbs("push compose,manifest/push", hazard=Hazard.PUBLISHES),
    Verbs("stack/deploy", hazard=Hazard.DEPLOYS),
    Verbs(
        """ps images logs inspect version info top stats port diff history events help
        compose/ps,ls,logs,images,top,port,events,stats,version,volumes
        volume,network,context,node,plugin,pod,machine/ls,list volume,network,context,node,plugin/inspect context/show
        service,stack,node,pod/ps service/logs stack/services stack,config/ls,list
        buildx,builder/ls,du,inspect,version""",
        Action.INSPECT,
    ),
    Verbs("search manifest,trust/inspect buildx/imagetools/inspect", Action.READ_ELSEWHERE),
]
_LISTING = [
    LONG_HELP,
    Flag("-q,--quiet -a,--all --no-trunc --no-stream --pretty --raw --json -v,--verbose -t,--timestamps --follow"),
    Value("--format -f,--filter --since --until -n,--tail --limit"),
]


_SHOW = [Flag("-q,--quiet -a,--all --no-trunc"), Value("--format -f,--filter")]
_START = [
    Flag("-i,--interactive -t,--tty -d,--detach"),
    Flag("--privileged", hazard=Hazard.DISARMS_CHECK),
    Value("-e,--env -u,--user -w,--workdir --detach-keys"),
    Value("--env-file", READ),
]
_CREATE = [
    *_START,
    Flag("--rm --init --read-only -P,--publish-all -q,--quiet"),
    Value("""--name -p,--publish --network,--net --platform --entrypoint -h,--hostname -l,--label -m,--memory
        -c,--cpu-shares -a,--attach --cpus --gpus --add-host --cap-add --cap-drop --device --dns --expose
        --group-add --ipc --pid --uts --userns --link --log-driver --log-opt --network-alias --pull --restart
        --runtime --security-opt --shm-size --stop-signal --stop-timeout --sysctl --tmpfs --ulimit --volumes-from
        --health-cmd --health-interval --health-retries --health-timeout"""),
    Value("-v,--volume", _volume),
    Value("--mount", _mount),
    Value("--label-file", READ),
    Value("--cidfile", WRITE),
]
_BUILD = [
    Flag("--no-cache --pull --load -q,--quiet"),
    Flag("--push", hazard=Hazard.PUBLISHES),
    Value("""-t,--tag --build-arg --target --platform --ssh --label --cache-from --cache-to -o,--output --progress
        --network"""),
    Value("-f,--file", READ),
    Value("--secret", _mount),
    Value("--iidfile", WRITE),
]
_PRUNE = [Flag("-a,--all -f,--force --volumes"), Value("--filter")]
_OBJECT_COMMANDS = [
    Subcommand("rm,remove", options=[Flag("-f,--force")], operands=[TEXT]),
    Subcommand(
        "ls,list",
        kind=READ_ONLY,
        action=Action.INSPECT,
        options=[Flag("-q,--quiet --no-trunc"), Value("--format -f,--filter")],
        operands=[TEXT],
    ),
    Subcommand(
        "inspect", kind=READ_ONLY, handler=_inspect, options=[Flag("-v,--verbose --pretty"), Value("-f,--format")]
    ),
]
_CONTAINER_COMMANDS = [
    Subcommand(
        "exec",
        runs_any_code=True,
        runs_remotely=True,
        options_come_first=True,
        options=_START,
        operands=[TEXT, COMMAND],
    ),
    Subcommand(
        "run create",
        runs_any_code=True,
        runs_remotely=True,
        options_come_first=True,
        handler=_start_container,
        options=_CREATE,
        operands=[TEXT, COMMAND],
    ),
    Subcommand("build", options=_BUILD),
    Subcommand("cp", recurses=True, handler=transfer, options=[Flag("-a,--archive -L,--follow-link -q,--quiet")]),
    Subcommand("rm rmi", options=[Flag("-f,--force -v,--volumes -l,--link --no-prune")], operands=[TEXT]),
    Subcommand("stop restart kill", options=[Value("-s,--signal -t,--time,--timeout")], operands=[TEXT]),
    Subcommand("push pull", options=[Flag("-a,--all-tags -q,--quiet"), Value("--platform")], operands=[TEXT]),
    Subcommand("save export", options=[Value("-o,--output", WRITE)], operands=[TEXT]),
    Subcommand("load import", options=[Flag("-q,--quiet"), Value("-i,--input", READ)]),
    Subcommand(
        "login logout", options=[Flag("--password-stdin"), Value("-u,--username -p,--password")], operands=[HOST]
    ),
    Subcommand(
        "container",
        subcommands=[
            Subcommand("rm remove", same_as="rm"),
            Subcommand("exec", same_as="exec"),
            Subcommand("run", same_as="run"),
            Subcommand("create", same_as="create"),
            Subcommand("cp", same_as="cp"),
            Subcommand("logs", same_as="logs"),
            Subcommand("stop", same_as="stop"),
            Subcommand("restart", same_as="restart"),
            Subcommand("kill", same_as="kill"),
            Subcommand("start", same_as="start"),
            Subcommand("pause", same_as="pause"),
            Subcommand("unpause", same_as="unpause"),
            Subcommand("attach", same_as="attach"),
            Subcommand("commit", same_as="commit"),
            Subcommand("export", same_as="export"),
            Subcommand("inspect", same_as="inspect"),
            Subcommand("top", same_as="top"),
            Subcommand("stats", same_as="stats"),
            Subcommand("port", same_as="port"),
            Subcommand("diff", same_as="diff"),
            Subcommand("ls list ps", same_as="ps"),
            Subcommand("prune", options=_PRUNE, operands=[TEXT]),
        ],
    ),
    Subcommand(
        "image",
        subcommands=[
            Subcommand("build", same_as="build"),
            Subcommand("push", same_as="push"),
            Subcommand("pull", same_as="pull"),
            Subcommand("tag", same_as="tag"),
            Subcommand("save", same_as="save"),
            Subcommand("load", same_as="load"),
            Subcommand("import", same_as="import"),
            Subcommand("history", same_as="history"),
            Subcommand("inspect", same_as="inspect"),
            Subcommand("ls list", same_as="images"),
            Subcommand("rm remove", same_as="rmi"),
            Subcommand("prune", options=_PRUNE, operands=[TEXT]),
        ],
    ),
    Subcommand(
        "volume network",
        subcommands=[
            Subcommand("prune", options=_PRUNE, operands=[TEXT]),
            *_OBJECT_COMMANDS,
        ],
    ),
    Subcommand(
        "system",
        subcommands=[
            Subcommand("info", same_as="info"),
            Subcommand("events", same_as="events"),
            Subcommand(
                "df",
                kind=READ_ONLY,
                action=Action.INSPECT,
                options=[Flag("-v,--verbose"), Value("--format")],
                operands=[TEXT],
            ),
            Subcommand("prune", options=_PRUNE, operands=[TEXT]),
        ],
    ),
    Subcommand(
        "builder",
        subcommands=[Subcommand("build b", same_as="build"), Subcommand("prune", options=_PRUNE, operands=[TEXT])],
    ),
    Subcommand(
        "context service secret",
        subcommands=[*_OBJECT_COMMANDS, Subcommand("ps logs show", options=_LISTING, operands=[TEXT])],
    ),
    Subcommand(
        "stack",
        subcommands=[
            Subcommand("rm,remove,down deploy,up", options=[Value("-c,--compose-file", READ)], operands=[TEXT]),
            Subcommand("ls,list ps services", options=_LISTING, operands=[TEXT]),
        ],
    ),
    Subcommand("swarm manifest node plugin config trust pod machine", takes_subcommand=True, options=_LISTING),
    Subcommand("events search help", options=_LISTING, operands=[TEXT]),
    Subcommand(
        "buildx",
        options=[*_LISTING, Value("--builder")],
        subcommands=[Subcommand("build b", same_as="build"), Subcommand("prune", options=_PRUNE, operands=[TEXT])],
    ),
    Subcommand(
        "compose",
        options=[
            Flag("--dry-run --compatibility"),
            Value("-p,--project-name --profile --ansi --progress --parallel"),
            Value("-f,--file", _compose_file),
            Value("--env-file", _compose_variables),
            Value("--project-directory", MAYBE_FILE, unsafe=True),
        ],
        subcommands=[
            Subcommand(
                "exec run",
                runs_any_code=True,
                runs_remotely=True,
                options_come_first=True,
                handler=_start_container,
                options=[
                    *_CREATE,
                    Flag("-T,--no-TTY,--no-tty --no-deps --build --service-ports --remove-orphans"),
                    Value("--index"),
                ],
                operands=[TEXT, COMMAND],
            ),
            Subcommand(
                "up",
                options=[
                    Flag("""-d,--detach --build --force-recreate --no-deps --remove-orphans --wait
                        -V,--renew-anon-volumes"""),
                    Value("--scale --pull -t,--timeout"),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "down rm stop kill restart",
                options=[Flag("-v,--volumes --remove-orphans -f,--force -s"), Value("--rmi -t,--timeout")],
                operands=[TEXT],
            ),
            Subcommand(
                "ps ls images top version",
                kind=READ_ONLY,
                options=[
                    Flag("-a,--all -q,--quiet --services --no-trunc --short"),
                    Value("--format --filter --status"),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "logs",
                kind=READ_ONLY,
                options=[
                    Flag("-f,--follow -t,--timestamps --no-color --no-log-prefix"),
                    Value("-n,--tail --since --until"),
                ],
                operands=[TEXT],
            ),
            Subcommand("port events stats volumes", options=_LISTING, operands=[TEXT]),
            Subcommand(
                "build pull push start config,convert",
                options=[
                    Flag("-f,--follow -a,--all -q,--quiet --no-cache --services --volumes --images --profiles"),
                    Value("-n,--tail --since --format --build-arg"),
                    Value("-o,--output", WRITE),
                ],
                operands=[TEXT],
            ),
            Subcommand(
                "cp", recurses=True, handler=transfer, options=[Flag("-a,--archive -L,--follow-link"), Value("--index")]
            ),
        ],
    ),
]
_DOCKER_OPTIONS = [
    Flag("-D,--debug"),
    Value("-l,--log-level"),
    Flag("-v,--version", effects=[PRINTS_VERSION]),
    Flag("--tls --tlsverify -r,--remote", unsafe=True),
    Value("-c,--context --connection -n,--namespace", unsafe=True),
    Value("-H,--host --url", HOST, unsafe=True),
    Value("--config", MAYBE_FILE, unsafe=True),
    Value("--tlscacert --tlscert --tlskey", READ, unsafe=True),
]

PROGRAMS = [
    Program(
        "docker",
        verbs=_VERBS,
        refine=_closer_look,
        check=only_shows,
        help=Help.SUBCOMMANDS,
        masking=[Masking(after="login", options="-p")],
        has_short_help=True,
        options=_DOCKER_OPTIONS,
        subcommands=[
            *_CONTAINER_COMMANDS,
            Subcommand(
                "ps",
                kind=READ_ONLY,
                options=[*_SHOW, Flag("-s,--size -l,--latest"), Value("-n,--last")],
                operands=[TEXT],
                examples=[NeedsNoRule("docker container ls -a")],
            ),
            Subcommand("images", kind=READ_ONLY, options=[*_SHOW, Flag("--digests")], operands=[TEXT]),
            Subcommand(
                "logs",
                kind=READ_ONLY,
                options=[Flag("-f,--follow -t,--timestamps --details"), Value("-n,--tail --since --until")],
                operands=[TEXT],
            ),
            Subcommand(
                "inspect", kind=READ_ONLY, handler=_inspect, options=[Flag("-s,--size"), Value("-f,--format --type")]
            ),
            Subcommand("version info", kind=READ_ONLY, options=[Value("-f,--format")], operands=[TEXT]),
            Subcommand(
                "history",
                kind=READ_ONLY,
                options=[Flag("-q,--quiet --no-trunc -H,--human"), Value("--format")],
                operands=[TEXT],
            ),
            Subcommand(
                "stats",
                kind=READ_ONLY,
                options=[Flag("-a,--all --no-stream --no-trunc"), Value("--format")],
                operands=[TEXT],
            ),
            Subcommand("port diff", kind=READ_ONLY, operands=[TEXT]),
            Subcommand("top", kind=READ_ONLY, operands=[TEXT, UNSAFE]),  # Further operands are options for `ps`.
            Subcommand("start pause unpause attach wait rename update commit tag", operands=[TEXT]),
        ],
        examples=[
            NeedsNoRule("docker network ls"),
            NeedsNoRule("docker compose ps"),
            NeedsNoRule("docker volume inspect data"),
            Asks("docker compose config"),
            Asks("docker compose -f oci://a.example/app ps"),
            Asks("docker -H tcp://a.example network ls"),
            Asks("docker run -v ./.env:/x app", by="Read(.env)"),
            Asks("docker build --secret id=a,src=.env .", by="Read(.env)"),
            Denied("docker --context prod container remove -f web", by="Bash(docker rm *)"),
            Denied("docker image rm app", by="Bash(docker rmi *)"),
            Denied("docker buildx build -t app .", by="Bash(docker build *)"),
            Denied("docker container run -m 1g --privileged app", by="Bash(docker run --privileged *)"),
            Denied("docker -l debug system prune -af", by="Bash(docker system prune *)"),
            Denied("docker run -m 1g --entrypoint sh app -c 'rm a'", by="Bash(rm *)"),
            Denied("docker compose exec -T web rm a", by="Bash(rm *)"),
            LeftAlone("docker run --name rm app", by="Bash(rm *)"),
            Cleared("docker compose logs --tail 50 api"),
            NeedsNoRule("docker inspect -f '{{.State.Health.Status}}' web"),
            NeedsNoRule("docker inspect -f '{{range .Mounts}}{{json .}}{{end}}' web"),
            Asks("docker inspect web"),
            Asks("docker container inspect --format '{{json .Config}}' web"),
            NotCleared("docker inspect -f '{{json .}}' web"),
            Cleared("docker compose config --services"),
            Cleared("docker manifest inspect nginx"),
            NotCleared("docker compose config"),
            NotCleared("docker compose -f oci://a.example/app config -q"),
            NotCleared("docker inspect -f '{{range $key, $value := .}}{{$value}}{{end}}' web"),
            NotCleared("docker buildx inspect --bootstrap"),
            Blocked("docker compose down -v", Hazard.DESTROYS_INFRASTRUCTURE),
            Blocked("docker push acme/app", Hazard.PUBLISHES),
        ],
    ),
    Program(
        "podman nerdctl",
        handler=_never_only_reads,
        verbs=_VERBS,
        refine=_closer_look,
        check=only_shows,
        help=Help.SUBCOMMANDS,
        masking=[Masking(after="login", options="-p")],
        options=_DOCKER_OPTIONS,
        subcommands=[
            *_CONTAINER_COMMANDS,
            Subcommand(
                """ps images logs inspect version info start pause unpause attach wait rename update commit tag top
                stats port diff history""",
                options=_LISTING,
                operands=[TEXT],
            ),
        ],
        examples=[
            Asks("podman network ls"),
            Cleared("podman ps -a"),
            NotCleared("podman secret inspect --showsecret db"),
            Denied("podman exec web rm a", by="Bash(rm *)"),
            LeftAlone("podman rm web", by="Bash(docker rm *)"),
        ],
    ),
    Program(
        "docker-compose",
        same_as="docker compose",
        examples=[Denied("docker-compose -f a.yml down --volumes", by="Bash(docker compose down -v *)")],
    ),
    Program(
        "podman-compose",
        same_as="podman compose",
        examples=[Denied("podman-compose -f a.yml down", by="Bash(podman compose down *)")],
    ),
    Program(
        "vagrant",
        verbs=[Verbs("status global-status version validate box,plugin,snapshot/list", Action.INSPECT)],
        help=Help.NEVER,
        subcommands=[
            Subcommand("ssh", runs_any_code=True, options=[Value("-c,--command", remote_shell_text)], operands=[TEXT]),
            Subcommand("destroy", options=[Flag("-f,--force")], operands=[TEXT]),
        ],
        examples=[Denied("vagrant ssh -c 'rm a'", by="Bash(rm *)")],
    ),
    Program(
        "buildah skopeo oras",
        verbs=[
            Verbs("images containers version", Action.INSPECT),
            Verbs("list-tags repo/ls,tags discover", Action.READ_ELSEWHERE),
            Verbs("push", hazard=Hazard.PUBLISHES),
            Verbs("delete manifest,blob/delete", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
        ],
        help=Help.NEVER,
        masking=[Masking(after="login", options="-p")],
        examples=[Asks("skopeo login a.example")],
    ),
    Program(
        "colima limactl orb multipass",
        verbs=[Verbs("status list ls version info", Action.INSPECT)],
        help=Help.NEVER,
        options=[Flag("--json")],
        examples=[Cleared("colima status"), NotCleared("colima delete")],
    ),
]
