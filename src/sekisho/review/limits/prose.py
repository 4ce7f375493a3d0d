"""From a message or a Markdown file to the sentences that its writer says, without what is only shown or pasted."""

from __future__ import annotations

MAX_LEAD = 200
_FENCES = ("```", "~~~")
_BULLETS = ("- ", "* ", "+ ", "• ", "・", "❌", "🚫", "⛔")
_LOG_STARTS = ("$ ", "error:", "fatal:", "hint:", "remote:", "warning:", "Error:", "ERROR", "WARN ", "INFO ", "DEBUG ")
_ENDS = (". ", ".\n", ".** ", "! ", "!\n", "? ", "?\n", "。")
_REFUSALS = ("no", "nope", "not now", "not yet", "but not now", "but not yet", "never", "don't", "だめ", "まだだめ")


class Passage:
    """A paragraph, a heading or an item of a list. `lead` is the line that opens its list, such as "Do not:"."""

    __slots__ = ("text", "lead", "folded")

    def __init__(self, text: str, lead: str) -> None:
        self.text = text
        self.lead = lead
        self.folded = f" {lead} {text} ".lower()


class _Reader:
    def __init__(self, skips_quotes: bool) -> None:
        self.skips_quotes = skips_quotes
        self.found: list[Passage] = []
        self.lines: list[str] = []  # Those of the passage that is being read.
        # The open leads, outermost first, with the indent that their items need.
        self.leads: list[tuple[int, str]] = []
        self.heading = ""
        self.lead = ""
        self.unanswered = ""  # A heading or a lead that nothing has followed yet. A paragraph may complete it too.
        self.item_indent = -1  # That of the passage that is being read, if it is an item.

    def read(self, raw: str) -> None:
        line = raw.strip()
        if line.startswith(">"):
            line = "" if self.skips_quotes else line.lstrip("> ")
        if not line or line[0] == "|" or _is_log(line):
            self.close()
        elif line[0] == "#" and line.lstrip("#")[:1] == " ":
            self.close()
            self.heading, self.leads = line.lstrip("# ")[:MAX_LEAD], []
            self.found.append(Passage(self.heading, ""))
            self.unanswered = self.heading
        elif (item := _item(line)) is not None:
            self.close()
            self._open_item(item, len(raw) - len(raw.lstrip()))
        else:
            self._add_prose(line)

    def show(self, code: list[str]) -> None:
        """Code says nothing by itself, but it can be the list that a line such as "Never run these:" announces."""
        self.close()
        if self.leads:
            commands = (line.partition(" #")[0].strip().removeprefix("$ ") for line in code)
            self.found += [Passage(f"`{command}`", self.leads[-1][1]) for command in commands if command[:1].isalpha()]
        self.leads, self.unanswered = [], ""

    def close(self) -> None:
        if not self.lines:
            return
        text = "\n".join(self.lines)
        self.lines = []
        self.found.append(Passage(text, self.lead))
        self.unanswered = text.rpartition("\n")[2].rpartition(". ")[2][-MAX_LEAD:] if _announces(text) else ""
        if self.unanswered:
            self.leads.append((self.item_indent + 1, self.unanswered))

    def _open_item(self, item: str, indent: int) -> None:
        while self.leads and self.leads[-1][0] > indent:
            self.leads.pop()
        self.lead = self.leads[-1][1] if self.leads else self.heading
        self.lines, self.item_indent = [item], indent

    def _add_prose(self, line: str) -> None:
        if self.lines and _announces(self.lines[-1]):
            self.close()
            self.lead = self.leads[-1][1] if self.leads else ""
        elif not self.lines:
            self.lead, self.leads, self.item_indent = self.unanswered, [], -1
        self.lines.append(line)


def normalized(text: str) -> str:
    """Without a byte-order mark, and with full-width letters as plain ones. Their first two bytes give those away."""
    if text.isascii():
        return text
    text, data = text.removeprefix("\ufeff"), text.encode(errors="replace")
    if b"\xef\xbc" not in data and b"\xef\xbd" not in data:
        return text
    from unicodedata import normalize  # Loading its tables would slow every hook down.

    return normalize("NFKC", text)


def passages(text: str, skips_quotes: bool) -> list[Passage]:
    """In a message, a line that starts with `>` quotes someone else. In a file of instructions it is for emphasis."""
    reader = _Reader(skips_quotes)
    code: list[str] | None = None
    for line in text.splitlines():
        bare = line.lstrip()
        if not bare.startswith(_FENCES) or bare.count("```") > 1:
            if code is None:
                reader.read(line)
            else:
                code.append(line)
        elif code is None:
            code = []
        else:
            reader.show(code)
            code = None
    for line in code or ():  # A fence that is never closed must not hide the rest of the text.
        reader.read(line)
    reader.close()
    return reader.found


def sentences(passage: str) -> list[str]:
    """A line break ends a sentence unless the text is only wrapped there. "Push? No." stays together."""
    found: list[str] = []
    for end in _ENDS:  # A regular expression would take longer to compile than this takes to run.
        passage = passage.replace(end, end[0] + "\0")
    for piece in passage.replace("e.g.\0", "e.g. ").replace("i.e.\0", "i.e. ").split("\0"):
        for sentence in _unwrapped(piece.strip().split("\n")):
            if found and len(found[-1]) < MAX_LEAD and sentence.lower().rstrip(".!。") in _REFUSALS:
                found[-1] += " " + sentence
            elif sentence:
                found.append(sentence)
    return found


def _unwrapped(lines: list[str]) -> list[str]:
    groups = [[lines[0]]]
    for line in lines[1:]:
        last = groups[-1][-1]
        is_open = last.lower().endswith((" not", "n't", "never", ",", " or", " and", " to", " the", " before"))
        if is_open or (len(last) > 60 and not line[:1].isupper()):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [" ".join(group) for group in groups]


def _item(line: str) -> str | None:
    if line.startswith(_BULLETS):
        return line.lstrip("-+•・").removeprefix("* ").strip().removeprefix("[ ] ")
    if line[0].isdigit() and (rest := line.lstrip("0123456789")).startswith((". ", ") ")):
        return rest[2:]
    return None


def _announces(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "：")) or (
        text.startswith("**") and text.endswith("**") and len(text) < 40
    )


def _is_log(line: str) -> bool:
    if line.startswith(_LOG_STARTS):
        return True
    start = line.lstrip("[")[:10]
    return start[:2].isdigit() and (start.count(":") >= 2 or start.count("-") == 2 or start.count("/") == 2)
