"""Tools whose job is to release a project, or to send its reports to a service.

Projects declare these like any other tool. Without an entry here, that would make them routine.
"""

from __future__ import annotations

from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Blocked, Cleared, NotCleared
from sekisho.programs.model import (
    DRY_RUN,
    Flag,
    Help,
    Program,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def _publishing_policy(part: Part, project: Project) -> Action | Hazard | None:
    """With no policy it publishes when it finds a token, so only `never` makes it a plain build."""
    policies = set(command_of(part).all_values("--publish"))
    if not policies:
        return None
    return Action.BUILD if policies == {"never"} else Hazard.PUBLISHES


PROGRAMS = [
    Program(
        "semantic-release release-it np gh-pages surge clean-publish",
        help=Help.NEVER,
        hazard=Hazard.PUBLISHES,
        options=[Flag("--version", effects=[DRY_RUN])],
        examples=[Blocked("npx semantic-release", Hazard.PUBLISHES)],
    ),
    Program(
        "changeset vsce ovsx jsr electron-forge web-ext wxt jreleaser",
        help=Help.NEVER,
        verbs=[
            Verbs("publish unpublish sign submit release full-release", hazard=Hazard.PUBLISHES),
            Verbs("package make build zip prepare", Action.BUILD),
            Verbs("status ls lint", Action.LINT),
        ],
        masking=[Masking(after="publish", options="-p --pat")],
        takes_subcommand=True,
        examples=[Blocked("changeset publish", Hazard.PUBLISHES), Cleared("vsce package")],
    ),
    Program(
        "electron-builder",
        help=Help.NEVER,
        refine=_publishing_policy,
        options=[Value("-p,--publish")],
        examples=[
            Cleared("electron-builder --mac -p never"),
            Blocked("electron-builder -p always", Hazard.PUBLISHES),
        ],
    ),
    Program(
        "ghp-import mike",
        help=Help.NEVER,
        options=[Flag("-p,--push", hazard=Hazard.PUBLISHES)],
        examples=[Blocked("mike deploy --push 1.0", Hazard.PUBLISHES)],
    ),
    Program(
        """bumpp standard-version commit-and-tag-version changelogen bump2version,bumpversion bump-my-version tbump
        release-please""",
        help=Help.NEVER,
        examples=[NotCleared("bumpp patch")],
    ),
    Program(
        "chromatic percy codecov,codecovcli coveralls sonar-scanner sentry-cli lhci crowdin",
        action=Action.CHANGE_ELSEWHERE,
        help=Help.NEVER,
        masking=[Masking(options="-t")],
        examples=[NotCleared("codecov -f coverage.xml")],
    ),
]
