"""What goes into the engine and what comes out. All of it is data; `prose.py` puts it into words.

A `Reason` and a `Decision` are never edited, so any step can keep one. `changed` and `with_reasons` make copies.
"""

from __future__ import annotations

import os
from enum import StrEnum

from sekisho.effects.proof import Proven
from sekisho.engine.modes import Mode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence
    from typing import Any, Final, Literal, NoReturn

    from sekisho.disk.walk import Tree
    from sekisho.effects.codes import Code
    from sekisho.effects.files import File
    from sekisho.effects.parts import Part, Span
    from sekisho.effects.proof import Analysis
    from sekisho.engine.path_map import PathMap
    from sekisho.policy.policy import Problem
    from sekisho.policy.rules import Rule


class Verdict(StrEnum):
    """`ALLOW`, `ASK` or `DENY`. Each is equal to its name in lower case, so `verdict == "deny"` works."""

    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"

    @property
    def rank(self) -> int:
        """The stricter verdict has the higher rank."""
        return _RANKS[self]


ALLOW: Final = Verdict.ALLOW
ASK: Final = Verdict.ASK
DENY: Final = Verdict.DENY
if TYPE_CHECKING:
    # A type checker lets an enum of strings be compared with any string. With this type it flags `== "denied"`.
    VerdictName = Literal[Verdict.ALLOW, Verdict.ASK, Verdict.DENY, "allow", "ask", "deny"]
_RANKS = {ALLOW: 0, ASK: 1, DENY: 2}


class Call:
    """`cwd` is the shell's current directory, if it has left the start directory. `agent` names a subagent."""

    __slots__ = ("tool", "input", "cwd", "agent")

    def __init__(
        self, tool: str, input: Mapping[str, Any], cwd: str | os.PathLike[str] | None = None, agent: str | None = None
    ) -> None:
        self.tool = tool
        self.input = input
        self.cwd = os.fspath(cwd) if isinstance(cwd, os.PathLike) else cwd
        self.agent = agent


class Context:
    """What the engine needs to know about the session."""

    def __init__(self, mode: Mode = Mode.DEFAULT) -> None:
        self.mode = mode
        self.sandboxed = False  # this command will run in a sandbox that we start, and that may stand in for a prompt
        self.plan_bypasses = False  # bypass was enabled at the start of an interactive session
        self.search_is_filtered = True  # the Grep tool leaves denied files out of its results, as Claude Code's does
        self.search_tree: Tree | None = None  # otherwise, which files it opens; all of them by default
        self.covering: Rule | None = None  # an allow rule on the user's own tool, which this call stands for
        self.connects = False  # this WebFetch stands for a sandboxed command's connection: only a domain rule allows it
        self.person_tools: Collection[str] = ()  # tools that always need a person
        self.paths: PathMap | None = None  # what the paths of file tools stand for, if they are virtual


class Reason:
    """The `verdict` on one `part` of a call, or on one of its files. `str()` puts it into words.

    `code` is a stable name for the cause, and `rule` is the deciding `Rule`, if there is one. `is_restriction` says
    that it comes from a rule or a safety check, not from the mere lack of a rule. `is_reviewable` marks an ask that a
    reviewer may settle. `hint` is advice for the model.
    """

    __slots__ = ("verdict", "code", "part", "subject", "rule", "file", "is_restriction", "is_reviewable", "hint")

    def __init__(
        self,
        verdict: Verdict,
        code: Code,
        part: Part | None,
        subject: str = "",
        rule: Rule | None = None,
        *,
        file: File | None = None,
        is_restriction: bool = False,
        is_reviewable: bool = False,
        hint: str = "",
    ) -> None:
        self.verdict: Final = verdict
        self.code: Final = code
        self.part: Final = part
        self.subject: Final = subject
        self.rule: Final = rule
        self.file: Final = file
        self.is_restriction: Final = is_restriction
        self.is_reviewable: Final = is_reviewable
        self.hint: Final = hint

    def changed(self, *, verdict: Verdict | None = None, hint: str | None = None) -> Reason:
        """A copy with another verdict or hint."""
        return Reason(
            verdict or self.verdict,
            self.code,
            self.part,
            self.subject,
            self.rule,
            file=self.file,
            is_restriction=self.is_restriction,
            is_reviewable=self.is_reviewable,
            hint=self.hint if hint is None else hint,
        )

    @property
    def span(self) -> Span | None:
        """Where in the command, path or URL the cause stands."""
        if self.part is None:
            return None
        return self.part.span_of(self.file.text) if self.file else self.part.span

    def __str__(self) -> str:
        from sekisho.engine.prose import sentence

        return sentence(self)

    def __repr__(self) -> str:
        return f"Reason({self.verdict.value}, {self.code.value!r}, {self.subject!r}, {self.rule!r})"


def restriction(verdict: Verdict, code: Code, part: Part | None, subject: str = "", rule: Rule | None = None) -> Reason:
    """A reason that comes from a rule or a safety check."""
    return Reason(verdict, code, part, subject, rule, is_restriction=True)


class Decision:
    """What the rules and the mode make of a `call`. The strictest of its `reasons` is the `verdict`.

    `analysis` has the call's effects, and `problems` are the settings that were skipped. `bool()` of a decision raises,
    so that `if gate.check(...)` cannot allow everything.
    """

    __slots__ = ("verdict", "reasons", "call", "analysis", "mode", "problems")

    def __init__(
        self,
        call: Call,
        mode: Mode,
        reasons: Sequence[Reason],
        analysis: Analysis | None = None,
        problems: Sequence[Problem] = (),
    ) -> None:
        verdict = reasons[0].verdict
        for reason in reasons:
            if _RANKS[reason.verdict] > _RANKS[verdict]:
                verdict = reason.verdict
        self.verdict: Final[VerdictName] = verdict
        self.reasons: Final = reasons
        self.call: Final = call
        self.analysis: Final = analysis
        self.mode: Final = mode
        self.problems: Final = problems

    @property
    def rank(self) -> int:
        """The stricter decision has the higher rank."""
        return Verdict(self.verdict).rank

    @property
    def parts(self) -> Sequence[Part]:
        """Everything that the call does or might do. That is enough to stop it, but never to let it through."""
        return self.analysis.all_parts if self.analysis else ()

    @property
    def proof(self) -> Proven | None:
        return self.analysis if isinstance(self.analysis, Proven) else None

    @property
    def awaits_review(self) -> bool:
        """Whether it is an ask that a reviewer may settle, at least in part."""
        return self.verdict is ASK and any(reason.is_reviewable for reason in self.reasons)

    @property
    def causes(self) -> set[object]:
        """What stands in the call's way, in a form that can be compared with another decision's."""
        return {
            (reason.verdict, reason.code, reason.subject, reason.span, reason.file and reason.file.trail)
            for reason in self.reasons
            if reason.verdict is not ALLOW
        }

    @property
    def deciding(self) -> Reason:
        """The first reason for the verdict, with rules and safety checks before the rest."""
        same = [reason for reason in self.reasons if reason.verdict is self.verdict]
        return max(same, key=lambda reason: (reason.is_restriction, reason.rule is not None))

    @property
    def reason(self) -> str:
        """Why, in a sentence or two that a person or a model can act on."""
        from sekisho.engine.prose import summary

        return summary(self)

    def with_reasons(self, reasons: Sequence[Reason]) -> Decision:
        return Decision(self.call, self.mode, reasons, self.analysis, self.problems)

    def __bool__(self) -> NoReturn:
        raise TypeError('a Decision is neither true nor false; test `decision.verdict == "allow"`')

    def __repr__(self) -> str:
        return f"<Decision {self.verdict}: {self.reason}>"
