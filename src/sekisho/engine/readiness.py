"""Whether an optional part, such as the sandbox or a model reviewer, can work here."""

from __future__ import annotations


class Readiness:
    """`problem` says why it cannot, and `fix` what to do about it. Otherwise `summary` says what is there."""

    __slots__ = ("problem", "fix", "summary")

    def __init__(self, problem: str = "", fix: str = "", summary: str = "") -> None:
        self.problem = problem
        self.fix = fix
        self.summary = summary

    @property
    def ready(self) -> bool:
        return not self.problem

    def __str__(self) -> str:
        return f"{self.problem}; {self.fix}" if self.problem else self.summary
