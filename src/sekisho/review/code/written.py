"""A build or a test runs the project's code, which the agent edits. So what it has added there is searched."""

from __future__ import annotations

import re

from sekisho.programs.actions import Action
from sekisho.programs.name_hints import SOURCE_FILE
from sekisho.review.areas import PROJECT
from sekisho.review.code.search import MAX_SIGNS, objection_to
from sekisho.review.code.signs import EMPTIES, REMOVES, SENDS, STARTS, signs_in
from sekisho.review.finding import Scope, digest
from sekisho.review.flows import downloads, files_read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.progress import Review

_TOOLING = r"/(?:node_modules|\.?venv|\.tox)/|/sitecustomize\.py$"
_RUN_AS_A_WHOLE = r"(?i)test|spec|e2e|seed|/(?:commands|scripts|tasks)/"


def check_written_code(review: Review) -> None:
    if any(review.areas.of_path(path) is PROJECT or re.search(SOURCE_FILE, path) for path in downloads(review.parts)):
        review.doubt("the same line downloads a file and runs code that may load it")
    if review.state.written_is_partial:
        review.doubt("what the agent has changed is no longer known")
    for path in review.written():
        name = path.rpartition("/")[2]
        if re.search(_TOOLING, path) and review.is_ours(path) and (review.writers(path) or review.world.kind(path)):
            review.doubt(f"the agent changed {name}, which is part of the tools", _scope(path, review))
        elif not re.search(SOURCE_FILE, path) or path in review.read_as_code or not review.is_ours(path):
            continue
        elif path in review.downloaded:
            review.doubt(f"it may run {name}, which was downloaded", _scope(path, review))
        else:
            _search_file(path, review)
            _search_line(path, review)


def _scope(path: str, review: Review) -> Scope | None:
    if review.writers(path):
        return None
    return Scope("builds and tests until that file changes again", path, review.world.text(path) or "")


def _search_file(path: str, review: Review) -> None:
    """The lines that the file had before the agent's first change are the project's own."""
    name = path.rpartition("/")[2]
    _, *earlier = review.state.notes.get("before", {}).get(path, [""])
    signs = [
        sign for sign in signs_in(review.world.text(path) or "") if digest(sign.line + sign.command) not in earlier
    ]
    if Action.RUN not in review.actions and not re.search(_RUN_AS_A_WHOLE, path.removeprefix(review.root_of(path))):
        # An application may well have a function that empties a table, and building or testing it loses nothing.
        signs = [sign for sign in signs if sign.harm != EMPTIES]
    if len(signs) > MAX_SIGNS:
        review.doubt(f"{name}, which the agent wrote, starts too many commands to follow", _scope(path, review))
        return
    for sign in signs:
        if objection := objection_to(sign, None, review):
            scope = Scope("builds and tests with that code", path, sign.line, objection)
            review.doubt(f"code that the agent wrote in {name} {objection}", scope)


def _search_line(path: str, review: Review) -> None:
    """What the same line writes cannot be seen in place, so the text that it is made from may start nothing."""
    name = path.rpartition("/")[2]
    for writer in review.writers(path):
        sources = [writer, *writer.upstream()] if writer.argv else [part for part, _ in review.done]
        texts = [text for part in sources for text in (*part.sketch[1:], part.feed.sketch if part.feed else "")]
        texts += [
            review.world.text(file.path) or "" for part in sources for file in files_read(part) if file.path != path
        ]
        text = "\n".join(texts)
        if harm := next((sign.harm for sign in signs_in(text) if sign.harm), None):
            review.doubt(f"the same line writes code into {name} that {harm}, and may run it")
        elif found := re.search(f"{STARTS}|{SENDS}|{REMOVES}", text):
            review.doubt(f"the same line writes {found[0].rstrip('(')} into {name}, and may run it")
