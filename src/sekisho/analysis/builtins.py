"""What the prover and the search share about the shell's builtins."""

from __future__ import annotations

import re
from itertools import cycle

from sekisho.disk.world import join
from sekisho.effects.files import LIST, PROBE
from sekisho.effects.parts import READ_ONLY
from sekisho.syntax.words import ANY_TEXT, Unknown, may_split, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.syntax.words import Word

    Place = tuple[str | None, str | None]  # A real directory and its spelling, or None twice if it is unknown.

# The builtins that change the shell's state, or run code in it.
STATEFUL = frozenset(
    """cd chdir pushd popd export declare typeset local readonly unset read mapfile readarray getopts printf test [ let
    set shift exit return break continue eval source . trap alias command builtin time noglob nocorrect
    shopt setopt unsetopt hash enable""".split()
)
PREFIXES = ("command", "builtin", "time", "noglob", "nocorrect")  # These may run another builtin in this shell.
FILE_TESTS = frozenset("-" + letter for letter in "bcdefghkprsuwxGLNOS")
NUMBER_TESTS = frozenset("-eq -ne -lt -le -gt -ge".split())
# Bash or zsh evaluates what is assigned to one of these, obeys it, or keeps a value of its own there.
_KEPT_BY_THE_SHELL = (
    r"S?RANDOM|SECONDS|LINENO|PPID|E?[UG]ID|BASHPID|EPOCH(?:SECONDS|REALTIME)|PIPESTATUS|FUNCNAME|FUNCNEST|GROUPS|ARGC"
    r"|SHLVL|SAVEHIST|KEYTIMEOUT|LISTMAX|LOGCHECK|TTYIDLE|ERRNO|USERNAME|TMPPREFIX|MODULE_PATH|KEYBOARD_HACK|histchars"
    r"|(?:ZSH|zsh|ZLE|TRY_BLOCK|dis)_\w+|pipestatus|dirstack|[gs]aliases|builtins|reswords|patchars|parameters|usergroups"
    r"|(?:named|user|job)dirs|job(?:states|texts)|func(?:stack|\w*trace|tions_source)|historywords|term(?:cap|info)"
)
_FIELD = r"%%|%([-+ #0-9.*']*)[hlL]*([a-zA-Z])"
_ESCAPED_PERCENT = r"\\(?:[0-7]?0*45|[xuU]0*25)"  # To zsh this starts a field too.
TERMINAL_SIZE = ("COLUMNS", "LINES")  # A number here is harmless, but zsh evaluates anything else.


def is_kept_by_the_shell(name: str) -> bool:
    return bool(re.fullmatch(_KEPT_BY_THE_SHELL, name))


def enter_directory(line: Line, part: Part, target: Word, pwd: str | None) -> tuple[list[Place], bool]:
    """Where `cd target` may lead, and whether it may also leave the shell where it was."""
    if isinstance(target, str) and _may_lead_elsewhere(line, part, target):
        target = word_from(line.guess(target, ANY_TEXT.sketch))
    file = line.file(part, LIST, target, part.cwd)
    if not target:
        return [(part.cwd, pwd)], True
    if file is None or file.doubt or isinstance(target, Unknown):
        return [(None, None)], True
    # By default `..` undoes a link in the spelling. With -P, or if that finds nothing, it is the real parent.
    spelled = join(pwd or "/", line.world.portable(target))
    real = line.world.real(spelled) if pwd != part.cwd or ".." in target else file.path
    places: list[Place] = [(real, spelled)]
    if real != file.path or (spelled != file.path and part.command and part.command.options):
        line.file(part, LIST, spelled, "/")
        places.append((file.path, file.path))
    line.relies_on_disk()
    is_disturbed = bool(line.planned) and any(map(line.replaces, file.trail))
    goes_back_up = ".." in target.lstrip("./")
    return places, len(places) > 1 or is_disturbed or goes_back_up or not line.world.can_enter(file.path)


def _may_lead_elsewhere(line: Line, part: Part, target: str) -> bool:
    is_looked_up = not target.startswith(("/", ".")) and "CDPATH" in line.world.environ
    return is_looked_up or target.startswith("+") or bool(part.command and part.command.unlisted)


def probe_tested_files(line: Line, part: Part, words: Sequence[Word]) -> None:
    """The files that `test` or `[[ ]]` looks for."""
    for index, word in enumerate(words[:-1]):
        if word in FILE_TESTS and (file := line.file(part, PROBE, words[index + 1], part.cwd)):
            # A test of a glob, or of a name under a folder, would tell what a denied folder holds.
            file.shows_nothing = not part.globs and "/" not in file.text.removeprefix("./")


def numeric_values(layout: str, values: Sequence[Word], may_shift: bool) -> Sequence[Word]:
    """The values that `printf` may take for numbers. With `may_shift`, any value can come to any field."""
    if "%" in re.sub(_FIELD, "", layout) or re.search(_ESCAPED_PERCENT, layout):
        return values
    takes_number: list[bool] = []
    for flags, letter in re.findall(_FIELD, layout):
        takes_number += [True for flag in flags if flag == "*"]
        if letter:
            takes_number.append(letter not in "sbqc")
    if any(takes_number) and (may_shift or any(map(may_split, values))):
        return values
    return [value for value, is_number in zip(values, cycle(takes_number)) if is_number]


def sure_outputs(line: Line, part: Part, pwd: str | None) -> list[Word] | None:
    """Every text that a command can print, without its last line break. None if that is not known."""
    command = part.command
    if command is None or part.is_output_diverted:
        return None
    # A program such as mktemp needs a rule, and yet what it prints is known if nothing else stands against it.
    only_needs_rule = command.spec.entry.kind is not READ_ONLY and len(part.objections) == 1
    if part.kind is not READ_ONLY and not (only_needs_rule and part.objection.subject == command.key):
        return None
    outputs: list[Word] | None = None
    if command.key == "pwd":
        folders = [part.cwd] if command.option_names == {"-P"} else [pwd]
        if command.has("-P") or part.argv[0] != "pwd":  # The program, unlike the builtin, resolves links.
            folders.append(part.cwd)
        outputs = [folder for folder in dict.fromkeys(folders) if folder] or None
    elif command.spec.entry.prints:
        outputs = command.spec.entry.prints(part, line)
    if outputs and any(file.is_redirect for file in part.files):
        return [*outputs, ""]  # A redirect that fails stops the command.
    return outputs
