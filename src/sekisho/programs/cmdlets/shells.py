"""Windows command lines, and the code that a new PowerShell or cmd.exe finds in its own.

All text here is a sketch. What must hold: the code that is found is only a guess, so only the search may follow it.
"""

from __future__ import annotations

import binascii
import re

from sekisho.effects.files import READ, WRITE, Access
from sekisho.syntax.sketch import MARKERS, TEXT, fill

_OPTIONS_WITH_VALUES = """configurationname custompipename executionpolicy ep inputformat if outputformat of
    psconsolefile settingsfile version windowstyle workingdirectory wd""".split()


def command_line(words: list[str]) -> str:
    """Arguments as Windows PowerShell joins them. One is put in quotes if it has a blank outside quotes of its own."""
    return " ".join(f'"{word}"' if re.search(r"\s", "".join(word.split('"')[::2])) else word for word in words)


def split_arguments(line: str) -> list[str]:
    """A Windows command line, split as programs split it."""

    def unquoted(mark: re.Match[str]) -> str:
        if not mark[2]:
            return mark[0]
        pairs, is_escaped = divmod(len(mark[1]), 2)
        return "\\" * pairs + ('"' if is_escaped else "")

    escaped = r'(?>(?:\\\\)+)(?=")|(?>(?:\\\\)*)\\"|\\++'
    words = re.findall(rf'(?>(?:{escaped}|[^\s"\\]|"(?>(?:{escaped}|[^"\\])*)"?)+)', line)
    return [re.sub(r'(\\++|(?="))("?)', unquoted, word) for word in words]


def powershell_code(words: list[str], piped: str) -> str:
    """What a new PowerShell with these arguments runs, or "" if that is in a file."""
    index = 0
    while index < len(words) and re.match(r"[-/–—―]{1,2}[A-Za-z]+$", words[index]):
        option = words[index].lstrip("-/–—―").lower()
        index += 1
        if "command".startswith(option) or option in ("cwa", "commandwithargs"):
            break
        if "file".startswith(option):
            return piped if words[index:] == ["-"] else ""
        if option == "ec" or "encodedcommand".startswith(option):
            return _decoded("".join(words[index : index + 1]))
        if option != "i" and any(name.startswith(option) for name in _OPTIONS_WITH_VALUES):
            index += 1
    return piped if words[index:] in ([], ["-"]) else " ".join(words[index:])


def _decoded(text: str) -> str:
    try:
        return binascii.a2b_base64(text).decode("utf-16-le", "replace")
    except ValueError:
        return ""


class CmdCommand:
    """One command of cmd.exe. `words` is empty if it has only redirects."""

    __slots__ = ("words", "redirects", "switches", "operands")

    def __init__(self, text: str) -> None:
        words: list[str] = []
        self.redirects: list[tuple[Access, str]] = []
        for arrow, written in re.findall(r'(?:[0-9]?(>>?|<)\s*+)?((?>(?:"[^"]*+"?|\^.|[^\s"<>])+))', text):
            word = re.sub(r"\^(.)", r"\1", written).replace('"', "")
            if not arrow:
                words.append(word)
            elif word[:1] != "&" and word.lower() != "nul":
                self.redirects.append((READ if arrow == "<" else WRITE, word))
        self.words = _without_prefixes(words)
        self.switches = {word.lower() for word in self.words[1:] if re.fullmatch(r"(?:/[A-Za-z](?::\S*)?)+", word)}
        self.operands = [word for word in self.words[1:] if word.lower() not in self.switches]

    def as_removal(self, operand: str) -> list[str]:
        """The PowerShell command that removes `operand` as this one does."""
        switches, words = "".join(self.switches), ["Remove-Item"]
        if "/s" in switches:
            words.append("-Recurse")
        if "/q" in switches or "/f" in switches:
            words.append("-Force")
        return [*words, operand]


def cmd_commands(words: list[str], piped: str, home: str) -> list[CmdCommand]:
    """What cmd.exe runs when it has these arguments."""
    line = command_line(words)
    switch = re.search(r"(?i)/[ckr]", line)
    line = line[switch.end() :].strip() if switch else piped
    if line[:1] == '"' and (line.count('"') != 2 or not re.match(r'(?i)"[^"&|]*\.(?:exe|bat|cmd)"', line)):
        line = "".join(line[1:].rsplit('"', 1))  # cmd.exe drops the outer quotes.
    line = re.sub(r"%(\w+)%", lambda found: home if found[1].upper() == "USERPROFILE" else TEXT, line)
    return [CmdCommand(text) for text in re.findall(r'(?>(?:"[^"]*+"?|\^.|>&|[^&|()\r\n"])+)', line)]


def emptied_by_cmd(operand: str) -> str:
    """The most that cmd.exe may remove: a final wildcard stands for its folder, and a variable may be empty."""
    path = operand if operand[:1] in MARKERS else fill(operand, "")
    return re.sub(r"(?<![^\\/])\*(?:\.\*)?$", ".", path)


def _without_prefixes(words: list[str]) -> list[str]:
    """The command after `@`, `call`, `start`, a condition, or the `do` of a loop."""
    at = 0
    while at < len(words):
        word = words[at].lstrip("@").lower()
        belongs_to_prefix = at > 0 and (word == "not" or word.startswith("/") or "==" in word)
        if at > 0 and word in ("exist", "defined", "errorlevel"):
            at += 2
        elif belongs_to_prefix or word in ("", "call", "start", "do", "else", "if"):
            at += 1
        else:
            name, *switches = re.split(r"(?=/)", word) if re.match(r"\w+(?:/\w)+$", word) else [word]
            return [name, *switches, *words[at + 1 :]]
    return []
