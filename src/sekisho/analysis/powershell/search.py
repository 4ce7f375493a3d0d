"""What a PowerShell line might do, for deny rules, ask rules and safety checks.

It takes any syntax, salvages commands from text that cannot be parsed, guesses at values, and follows the code that is
handed to another shell.

What must hold: nothing that it finds, or fails to find, is ever a reason to allow.
"""

from __future__ import annotations

import re

from sekisho.analysis.powershell import invoke
from sekisho.analysis.powershell.files import forbid_system_folders
from sekisho.analysis.powershell.paths import locate, spelled
from sekisho.analysis.powershell.reader import parsed
from sekisho.analysis.powershell.statements import Follower
from sekisho.analysis.search.base import Guesser
from sekisho.analysis.search.search import search as search_bash
from sekisho.effects.codes import Code
from sekisho.effects.files import REMOVE
from sekisho.effects.line import Setting, TooComplex
from sekisho.effects.parts import ALWAYS_ASKS, Part
from sekisho.programs.catalogue import family
from sekisho.programs.cmdlets import shells
from sekisho.programs.cmdlets.native import CMD, CMD_BUILTINS, CMD_REMOVERS, POWERSHELLS
from sekisho.syntax.bash.lexer import TooDeep
from sekisho.syntax.powershell import Refused
from sekisho.syntax.sketch import MARKERS, is_bounded
from sekisho.syntax.words import sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.powershell.values import Value
    from sekisho.effects.line import Line, Process
    from sekisho.syntax.powershell import Node
    from sekisho.syntax.words import Word

_MAX_SALVAGED = 200


def search(text: str, setting: Setting) -> list[Part]:
    """Whatever the PowerShell line might do. Each way of reading it adds its parts."""
    first = Search(text, setting)
    parts = first.everything()
    if first.has_guesses or first.versions_differ:
        second = Search(text, setting, takes_guesses=True)
        second.as_other_version = True
        parts += second.everything()
    return parts


def add_started_shell(line: Line, parent: Part, cwd: str | None) -> None:
    """Add to a bash line what the Windows shell `parent` is told to run, by searching the same call as PowerShell."""
    piped = line.likely_input(parent.feed)
    literals = ["'" + re.sub("['‘-‛]", r"\g<0>\g<0>", word) + "'" for word in (piped or "", *parent.sketch[1:])]
    text = f"{literals[0]} | {family(parent.sketch[0])} {' '.join(literals[1:])}"
    line.spend(len(text))
    setting = Setting(cwd or line.setting.cwd, line.setting.start, line.world, line.setting.catalogue)
    for inner in search(text, setting):
        if inner.parent or inner.weight is ALWAYS_ASKS:
            inner.parent = inner.parent if inner.parent and inner.parent.parent else parent
            inner.span, inner.remote = parent.span, inner.remote or line.remote
            inner.files = [] if line.remote else inner.files
            line.parts.append(inner)
        elif not line.remote:
            parent.files += inner.files  # These are the redirects inside a command line for cmd.exe.


class Search(Guesser, Follower):
    def everything(self) -> list[Part]:
        try:
            self._read()
        except (TooComplex, TooDeep, RecursionError) as error:
            self.give_up(error)
        self.connect_files()
        return self.parts

    def _read(self) -> None:
        try:
            tree = parsed(self.text)
        except Refused as refusal:
            if not self.is_salvaging:
                self._salvage(refusal)
        else:
            self.follow(tree)

    def _salvage(self, refusal: Refused) -> None:
        """PowerShell may well run what we could not read, so show deny rules whatever looks like a command."""
        text, start = self.text, min(refusal.at, len(self.text) - 1)
        if not is_bounded(text):
            self.unknown(Code.UNSUPPORTED, start, len(text), refusal.reason)  # The gap may be what we stumbled on.
            return
        marker = self.unknown(Code.UNSUPPORTED, start, len(text), refusal.reason, ALWAYS_ASKS)
        self.nested += 1
        for command in refusal.commands[:_MAX_SALVAGED]:
            invoke.command(self, command, None)
        self.nested -= 1
        start = max(text.rfind(sign, 0, refusal.at) for sign in "\r\n;|&(){}") + 1
        stretches = re.split(r"[\r\n;|&(){}]+", text[start:].replace("`", ""), maxsplit=_MAX_SALVAGED)
        for stretch in stretches[:_MAX_SALVAGED]:
            self.search_code(marker, stretch)

    def cannot_follow(self, node: Node, code: Code, subject: str | None = None) -> Part:
        return self.unknown(code, node.start, node.end, subject)

    def search_code(self, parent: Part, text: Word) -> None:
        if sketch_of(text).strip(MARKERS):
            self.nested += 1
            self.within(parent, sketch_of(text), parent.span, self._read)
            self.nested -= 1

    def search_started(self, parent: Part, words: Sequence[Word], is_cmd_builtin: bool = False) -> None:
        self.nested += 1
        self.within(parent, "", parent.span, lambda: invoke.from_words(self, words, parent.span, is_cmd_builtin))
        self.nested -= 1

    def start_script(self, parent: Part, text: Word, process: Process) -> None:
        super().start_script(parent, text, process)
        self.spend(len(sketch_of(text)) // 16)
        setting = Setting(process.cwd or self.setting.cwd, self.setting.start, self.world, self.setting.catalogue)
        for inner in search_bash(sketch_of(text), setting, add_started_shell):
            inner.parent, inner.span = inner.parent or parent, parent.span
            if process.remote or self.remote:
                inner.remote, inner.files = True, []
            self.parts.append(inner)

    def search_shell(self, part: Part, piped: Value | None) -> None:
        name = family(sketch_of(part.argv[0]))
        if name != CMD and name not in POWERSHELLS:
            return
        words = list(part.written or part.sketch)[1:]
        self.spend(len(words))  # Each level of a shell within a shell reads them all again.
        text = "\n".join(sketches_of(piped.items)) if piped else ""
        places, stack = self.places, self.stack
        if name == CMD:
            for command in shells.cmd_commands(words, text, spelled(self.world.home, self.world)):
                self._cmd_command(part, command)
        else:
            self.search_code(part, word_from(shells.powershell_code(words, text)))
        self.places, self.stack = places, stack

    def _cmd_command(self, parent: Part, command: shells.CmdCommand) -> None:
        for access, target in command.redirects:
            locate(self, parent, access, word_from(target), self.places[0])
        if not command.words:
            return
        name = command.words[0]
        if name in CMD_REMOVERS:
            for operand in command.operands:
                self._cmd_removal(parent, command, operand)
        elif name in CMD_BUILTINS:
            self.search_started(parent, [word_from(word) for word in (name, *command.operands)], is_cmd_builtin=True)
        else:
            self.search_started(parent, [word_from(word) for word in command.words])

    def _cmd_removal(self, parent: Part, command: shells.CmdCommand, operand: str) -> None:
        first = len(self.parts)
        self.search_started(parent, [word_from(word) for word in command.as_removal(operand)], is_cmd_builtin=True)
        if self.world.environ.get("CLAUDE_CODE_DISABLE_POWERSHELL_CMD_RM_DENY") == "1":
            return
        # What it removes at the most is only checked here, and is not one of the part's own files.
        scratch, folder = Part([], parent.span, parent.cwd), word_from(shells.emptied_by_cmd(operand))
        found = [file for place in self.places for file in locate(self, scratch, REMOVE, folder, place)]
        for part in self.parts[first:]:
            forbid_system_folders(part, found, self.world)
