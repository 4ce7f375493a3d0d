"""What a redirect does to its command. An output target is a write, and an input source a read."""

from __future__ import annotations

import re

from sekisho.disk.walk import Tree
from sekisho.disk.world import FOLDER
from sekisho.effects.codes import Code
from sekisho.effects.files import READ, WRITE
from sekisho.effects.parts import NEEDS_BARE_RULE, Feed
from sekisho.syntax.words import is_unbounded, sketch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.files import Access
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.syntax.bash.nodes import Redirect
    from sekisho.syntax.words import Word


def feed_text(part: Part, redirect: Redirect, text: Word, sources: Sequence[Part]) -> None:
    """A heredoc or a here-string. `sources` are the substitutions in it."""
    is_elsewhere = redirect.descriptor not in ("", "0") or part.is_output_diverted
    has_other_input = part.feed is not None  # zsh reads each input in turn, where bash reads only the last.
    part.feed = Feed(sources, text=text, shared=is_elsewhere or has_other_input)


def open_files(
    line: Line, part: Part, redirect: Redirect, targets: list[Word], has_glob: bool, sources: Sequence[Part]
) -> None:
    """Any other redirect, whose word has expanded to `targets`."""
    operator = redirect.operator
    if operator.startswith("<"):
        part.feed = Feed(sources)
        if redirect.descriptor not in ("", "0"):
            part.object(Code.DESCRIPTOR, weight=NEEDS_BARE_RULE)  # /dev/stdout would open that file again, to write.
        if re.compile(r"[0-9]*-[0-9]*>").match(line.text, redirect.target.start):
            part.object(Code.ZSH, "<->", NEEDS_BARE_RULE)  # There it is a glob for numbers.
    elif redirect.descriptor != "2" or targets != ["/dev/null"]:
        part.is_output_diverted = True
    if operator.endswith("&"):
        targets = _files_after_ampersand(line, part, redirect, targets)
    has_tilde = line.text[redirect.target.start] == "~"
    for target in targets:
        if sketch_of(target).startswith(("/dev/tcp/", "/dev/udp/")):
            part.hosts.append(sketch_of(target).split("/")[3])
            part.object(Code.SOCKET, target, NEEDS_BARE_RULE)
            continue
        if operator.startswith("<"):
            _open(line, part, READ, target, has_glob)
        if operator == "<>" or not operator.startswith("<"):
            _open(line, part, WRITE, target, has_glob or has_tilde, appends=operator.endswith(">>"))


def _files_after_ampersand(line: Line, part: Part, redirect: Redirect, targets: list[Word]) -> list[Word]:
    """`2>&1` copies a descriptor, and `>&log` writes a file."""
    is_input = redirect.operator == "<&"
    if len(targets) == 1 and targets[0] in (("0", "-") if is_input else ("1", "2", "-")):
        return []
    if is_input or not re.fullmatch(r"[\w./-]*[A-Za-z][\w./-]*", redirect.target.text or ""):
        # Another number could be any file, and bash expands other text twice.
        part.object(Code.DESCRIPTOR, weight=NEEDS_BARE_RULE)
        line.needs_search = True
        return [target for target in targets if not sketch_of(target).rstrip("-").isdigit()]
    return targets


def _open(line: Line, part: Part, access: Access, target: Word, expands: bool, appends: bool = False) -> None:
    file = line.file(part, access, target, part.cwd)
    if file is None:
        return
    file.is_redirect = True
    file.keeps_content = appends
    if access is READ and (line.copies or line.world.kind(file.path) == FOLDER):
        file.tree = Tree(follows=True)  # With a folder as its input, `grep -R x /dev/stdin` walks it.
    if expands:
        file.doubt = file.doubt or Code.REDIRECT_EXPANDS
    elif access is READ and part.cwd != line.setting.cwd and file.text[0] != "/" and not is_unbounded(target):
        file.doubt = Code.INPUT_AFTER_CD
