"""Lines as git reads them, so that git itself can judge our matcher."""

from sekisho.disk.pathset import Pattern, _ends_in_escape, can_match


def ignore_file(text, folder):
    """The patterns of a `.gitignore` that lies in `folder`, as git reads it. Only a line feed ends a line."""
    lines = (_without_final_blanks(line.removesuffix("\r")) for line in text.removeprefix("\ufeff").split("\n"))
    return [Pattern(line, folder) for line in lines if can_match(line)]


def _without_final_blanks(line):
    """A blank after a backslash stays."""
    stripped = line.rstrip(" ")
    return line[: len(stripped) + 1] if _ends_in_escape(stripped) else stripped
