"""A build or a test runs the project's code, which the agent edits. So what it has added there is searched."""

from __future__ import annotations

import re

from sekisho.programs.actions import Action, Unsure
from sekisho.programs.name_hints import SOURCE_FILE
from sekisho.review.areas import PROJECT
from sekisho.review.code.baseline import COMPILED_FILE, added, reaches_of
from sekisho.review.code.reach import LANGUAGE_OF_ENDING, check_reach
from sekisho.review.code.search import MAX_SIGNS, objection_to
from sekisho.review.code.signs import EMPTIES, REMOVES, SENDS, STARTS, signs_in
from sekisho.review.finding import Scope
from sekisho.review.flows import downloads, files_read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.progress import Review

_TOOLING = r"/(?:node_modules|\.?venv|\.tox)/|/sitecustomize\.py$"
_TEST_SOURCE = r"_test\.\w+$|Tests?\.\w+$|/(?:tests?|benches)/"
_IMPORT = r"\b(?:import|from|require\w*)\b[^\n;]*"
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
    _check_imported(review)
    if review.runs_compiled:
        for path in review.written():
            is_program = re.search(COMPILED_FILE, path) and not re.search(_TEST_SOURCE, path.removeprefix(review.start))
            if is_program and (review.is_ours(path) or review.is_scratch(path)):
                _check_compiled(path, review)


def _check_compiled(path: str, review: Review) -> None:
    """A program that is run may use any line that the agent has added to it."""
    name = path.rpartition("/")[2]
    try:
        for sign in (sign for text in review.texts(path) for sign in added(reaches_of(path, text), path, review)):
            if sign.command:
                review.follow(sign.command, review.root_of(review.start), is_own=False)
            else:
                scope = Scope("runs of that code", path, sign.harm, sign.line)
                review.doubt(f"it runs code that the agent wrote in {name}, which {sign.harm}", scope)
    except Unsure as why:
        review.doubt(str(why))


def _check_imported(review: Review) -> None:
    """A module that the agent has made is its code as much as the script that imports it."""
    for code, part in review.agents_code:  # The list grows while it is read.
        imports = " ".join(re.findall(_IMPORT, code))
        for path in review.written() if imports else ():
            stem, _, ending = path.rpartition("/")[2].rpartition(".")
            is_made = review.content_before(path) == "" and path not in review.read_as_code
            if not (is_made and ending in LANGUAGE_OF_ENDING and re.search(rf"\b{re.escape(stem)}\b", imports)):
                continue
            text = review.world.text(path) or ""
            review.read_as_code.add(path)
            review.agents_code.append((text, part))
            try:
                check_reach(text, LANGUAGE_OF_ENDING[ending], part, review)
            except Unsure as why:
                review.doubt(f"it loads {stem}.{ending}, which the agent wrote, and {why}", _scope(path, review))


def _scope(path: str, review: Review) -> Scope | None:
    if review.writers(path):
        return None
    return Scope("builds and tests until that file changes again", path, review.world.text(path) or "")


def _search_file(path: str, review: Review) -> None:
    """The lines that the file had before the agent's first change are the project's own."""
    name = path.rpartition("/")[2]
    signs = added(signs_in(review.world.text(path) or ""), path, review)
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
