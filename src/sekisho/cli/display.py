"""Users' rules, commands and paths made fit for a report: secrets masked, on one line, and short."""

from __future__ import annotations

from dataclasses import dataclass

from sekisho.engine.prose import place, shown
from sekisho.history.excerpt import shortened
from sekisho.places import short_path
from sekisho.policy.rules import Rule


@dataclass(frozen=True)
class Display:
    start: str
    home: str

    def text(self, text: str, limit: int = 100) -> str:
        return shown(shortened(text, limit), limit)

    def sentence(self, text: str) -> str:
        return self.text(text, 600)

    def path(self, path: str) -> str:
        return shown(short_path(path, self.start, self.home), 1000)

    def rule(self, rule: Rule) -> str:
        return f"{rule.verdict:5}  {self.text(rule.text)}  ({self.path(place(rule))})"


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
