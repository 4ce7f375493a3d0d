"""Programs that keep secrets, or manage who may log in."""

from __future__ import annotations

from sekisho.effects.files import READ
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    HOST,
    SHELL_TEXT,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.programs.service_verbs import (
    HARMFUL,
    HELP,
    nested_verbs,
    only_shows,
)
from sekisho.programs.values import cloud_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _names_only(part: Part, project: Project) -> Action | None:
    command = command_of(part)
    return Action.OTHER if command.operands == ["secrets"] and command.has("--only-names") else None


PROGRAMS = [
    Program(
        "vault",
        verbs=[
            Verbs("status version list kv,secrets,auth,policy,audit/list policy/read", Action.READ_ELSEWHERE),
            Verbs("read kv/get print/token token/create,lookup unwrap", hazard=Hazard.PRINTS_SECRET),
            Verbs("write patch kv/put,patch,rollback", hazard=Hazard.CHANGES_SECRETS_OR_DNS),
            Verbs("policy/write auth/enable", hazard=Hazard.GRANTS_ACCESS),
            Verbs("**/delete,destroy secrets/disable", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
        ],
        check=only_shows,
        options_carry_over=True,
        has_word_options=True,
        takes_subcommand=True,
        masking=[Masking(after="login", operands_from=0)],
        help=Help.NEVER,
        options=[HELP, Flag("-detailed"), Value("-namespace -format -mount"), Value("-address", HOST)],
        operands=[cloud_value],
        examples=[
            Denied("vault -namespace team delete secret/a", by="Bash(vault delete *)"),
            Cleared("vault kv list secret/"),
            Blocked("vault kv get secret/a", Hazard.PRINTS_SECRET),
        ],
    ),
    Program(
        "doppler op infisical",
        check=only_shows,
        verbs=[
            Verbs("whoami me vault,account,projects,configs,environments/list", Action.READ_ELSEWHERE),
            Verbs("read inject export secrets/$ secrets/get,download item,document/get", hazard=Hazard.PRINTS_SECRET),
            *HARMFUL,
        ],
        options_carry_over=True,
        help=Help.NEVER,
        options=[
            HELP,
            Value("-e,--environment,--env -p,--project -c,--config"),
        ],
        subcommands=[
            Subcommand(
                "run",
                runs_any_code=True,
                options=[Value("--command", SHELL_TEXT), Value("--env-file", READ)],
                operands=[COMMAND],
            )
        ],
        refine=_names_only,
        examples=[
            Denied("doppler run -- rm a", by="Bash(rm *)"),
            NotCleared("doppler secrets --only-names"),
            Blocked("op read op://a/b/c", Hazard.PRINTS_SECRET),
        ],
    ),
    Program(
        "ansible-vault",
        check=only_shows,
        verbs=[Verbs("view", hazard=Hazard.PRINTS_SECRET)],
        help=Help.NEVER,
        options=[HELP],
        examples=[Blocked("ansible-vault view vars.yml", Hazard.PRINTS_SECRET)],
    ),
    Program(
        "auth0",
        check=only_shows,
        verbs=[
            Verbs("test/token", hazard=Hazard.PRINTS_SECRET),
            Verbs("api/delete", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
            Verbs("users/roles/assign,add", hazard=Hazard.GRANTS_ACCESS),
            # The raw API, a mail provider, a log stream and the code of a rule are all shown with their keys.
            Verbs("api email,phone/provider logs/streams rules,actions/show,diff event-streams/show"),
            *nested_verbs("list,ls,show,search,search-by-email,tail,stats"),
        ],
        options_carry_over=True,
        takes_subcommand=True,
        help=Help.NEVER,
        options=[
            HELP,
            Flag("--json --csv --no-color --no-input"),
            Value("--tenant -q,--query -f,--filter -n,--number -s,--sort"),
            Flag("-r,--reveal-secrets", hazard=Hazard.PRINTS_SECRET),
        ],
        examples=[Cleared("auth0 apps list"), Blocked("auth0 apps show a -r", Hazard.PRINTS_SECRET)],
    ),
]
