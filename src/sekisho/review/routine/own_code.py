"""Programs that are run by their path, scripts that are given to an interpreter, and code on the command line."""

from __future__ import annotations

import re

from sekisho.disk.world import FILE, is_under, join, parent
from sekisho.programs.actions import Action, Unsure
from sekisho.programs.model import GIVES_CODE, RUNS_NO_SCRIPT, WRITES_OPERANDS, Language
from sekisho.programs.name_hints import actions_named
from sekisho.programs.run import quoted
from sekisho.programs.task_files.recipes import language_of
from sekisho.review.areas import DEPENDENCY, PROJECT, SCRATCH
from sekisho.review.code.arms import without_other_arms
from sekisho.review.code.reach import LANGUAGE_OF_ENDING, check_reach
from sekisho.review.code.search import check_own_script
from sekisho.review.lists import Routine
from sekisho.review.routine.arguments import check_arguments, check_name, check_plain_words
from sekisho.syntax.sketch import is_known
from sekisho.syntax.words import sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.review.progress import Review

_OWN_FOLDER = r"""\$\(dirname (?:-- )?("?)\$(?:0|\{0\}|\{BASH_SOURCE(?:\[0\])?\})\1\)"""
_GIVING_CODE = ("--eval", "--command")
_TEST_FILE = r"/(?:tests?|specs?|__tests__)/(?:.*/)?(?:test_\w+|\w+[._](?:test|spec))\.\w+$"
_LOADS_CODE = r"-(?:r|-require|-import|-loader|-inspect\S*|i|M.+)"


def check_interpreter(part: Part, command: Command, language: Language, review: Review) -> None:
    operands = sketches_of(command.operands)
    own_words = part.sketch[1 : len(part.argv) - len(operands)]
    codes = [sketch_of(value) for option, value in command.options if GIVES_CODE in option.effects]
    for word in (word for word in own_words if word not in codes and not command.has_effect(WRITES_OPERANDS)):
        if re.fullmatch(_LOADS_CODE, word.partition("=")[0]) or re.search(r"::\w+\.", word):
            raise Unsure(f"with {word} it loads other code")
    check_arguments([word for word in own_words if word not in codes and word not in _GIVING_CODE], part, review)
    if command.has_effect(RUNS_NO_SCRIPT) and not command.has("-s") and not codes:
        return  # What it starts instead is judged by itself.
    if not codes and operands[:1] not in ([], ["-"]) and not command.has("-s"):
        check_script_file(operands[0], operands[1:], language, part, review)
        return
    for code in codes or [_input_of(part)]:
        _check_agents_code(code, language, part, review)
    check_arguments([word for word in operands if word not in [file.text for file in part.files]], part, review)


def _input_of(part: Part) -> str:
    feed = part.feed
    if feed is None or feed.text is None or feed.shared:
        raise Unsure("the code that it runs is not known until then")
    return feed.sketch


def _check_agents_code(code: str, language: Language, part: Part, review: Review) -> None:
    if not is_known(code):
        raise Unsure("the code that it runs is not known until then")
    if part.cwd is None or not review.is_scratch(part.cwd):
        review.folder(part)
    if language is Language.SHELL:
        review.follow(code, part.cwd or "/", is_own=False)
    else:
        check_reach(code, language, part, review)
        review.agents_code.append((code, part))
    review.note(Routine.AGENTS_CODE)


def check_script_file(
    name: str, arguments: Sequence[str], language: Language | None, part: Part, review: Review
) -> None:
    """With no `language`, the file is run by its path."""
    path = review.world.real(name, part.cwd or "/")
    if path.endswith("/bin/activate"):
        _check_activation(path, part, review)
        return
    area, is_agents = review.areas.of_path(path), review.agent_wrote(path)
    if not (is_agents and area is SCRATCH and review.is_scratch(part.cwd or "/")):
        review.folder(part)
    is_addition = area is DEPENDENCY and (is_under(path, review.world.config_folder) or not language)
    if not (review.is_ours(path) or is_addition or (area is SCRATCH and is_agents)):
        raise Unsure(f"it runs {name}, which is outside the project")
    if review.is_secret(path):
        raise Unsure(f"it loads {name}, which may hold secrets")
    has_shell_body = follow_script_file(path, arguments, language, part, review)
    shown = path.removeprefix(review.root_of(path)) if area is PROJECT and not is_agents else path.rpartition("/")[2]
    check_name(re.sub(r"/(?:target|build|bin)/.*/", "/", shown), has_shell_body or is_agents)
    named = actions_named(path.rpartition("/")[2]) | actions_named("".join(arguments[:1]))
    if Action.TEST not in named or is_agents or len(arguments) < 2:
        check_plain_words(arguments)
    check_arguments(arguments, part, review)
    review.done += [(part, action) for action in named]
    review.note(Routine.AGENTS_CODE if is_agents else Routine.TASKS)


def follow_script_file(
    path: str, arguments: Sequence[str], language: Language | None, part: Part, review: Review
) -> bool:
    """Judge what a file holds. Returns whether that is shell text."""
    if _is_built(path, review):
        review.runs_compiled = True
        return False
    is_own, is_shell = not review.agent_wrote(path), False
    texts = review.texts(path)
    review.runs_compiled |= not texts and not language  # A build on the same line may be about to make it.
    if not texts and not is_own:
        raise Unsure(f"what the agent put into {path.rpartition('/')[2]} is not known")
    for text in texts:
        by_name = None if text.startswith("#!") else LANGUAGE_OF_ENDING.get(path.rpartition(".")[2])
        written_in = language or by_name or language_of(text)
        is_shell = written_in is Language.SHELL
        if is_shell:
            body = re.sub(_OWN_FOLDER, parent(path), text) if re.fullmatch(r"[\w./-]+", path) else text
            if is_own and arguments and not part.globs:
                body = without_other_arms(body, arguments[0])
            review.follow(f"set -- {quoted(arguments)}\n{body}", part.cwd or "/", is_own)
        elif is_own:
            check_own_script(text, written_in, part, review)
        elif review.writers(path) or not re.search(_TEST_FILE, path):  # A test is searched as under a test runner.
            check_reach(text, written_in, part, review)
            review.read_as_code.add(path)
            review.agents_code.append((text, part))
    return is_shell


def _is_built(path: str, review: Review) -> bool:
    """Whether the file is a program that a build made. Its source is then what is judged."""
    if writers := review.writers(path):
        return all(review.action_of(writer) is Action.BUILD for writer in writers)
    if path in review.state.notes.get("built", ()):
        return True
    return b"\0" in (review.world.read(path, 1024) or b"") and not review.agent_wrote(path)


def _check_activation(path: str, part: Part, review: Review) -> None:
    """A virtual environment in the project only puts its own tools first on the path."""
    review.folder(part)
    is_touched = any(is_under(written, parent(path)) for written in review.written())
    is_environment = not review.world.kind(path) or review.world.kind(join(parent(parent(path)), "pyvenv.cfg")) is FILE
    if is_touched or not is_environment or not review.is_ours(path):
        raise Unsure("it is not an untouched virtual environment of the project's")


def module_file(name: str, folder: str, review: Review) -> str | None:
    """The file of the project's that an interpreter runs for the name of a module."""
    if not re.fullmatch(r"\w+(?:\.\w+)*", name):
        return None
    stem = name.replace(".", "/")
    paths = (join(folder, top + stem + end) for top in ("", "src/") for end in (".py", "/__main__.py"))
    return next((path for path in paths if review.world.kind(path) or review.writers(path)), None)
