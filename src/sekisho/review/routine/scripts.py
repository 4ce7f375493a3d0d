"""Script files, judged by their names and by what can be read of their bodies; and code given inline."""

from __future__ import annotations

import re

from sekisho.disk.world import parent
from sekisho.programs.run import quoted
from sekisho.review.areas import PROJECT, SCRATCH
from sekisho.review.blocks.data import SHELLS
from sekisho.review.code import check_code, language_of
from sekisho.review.code.written import check_written_code, look_for_harm
from sekisho.review.entry import ALLOW, Entry, Unsure
from sekisho.review.routine import targets
from sekisho.review.routine.arguments import check_names, check_script_arguments, check_word
from sekisho.review.words import TAKES_ANYTHING, actions_named, words_of
from sekisho.syntax.sketch import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review
    from sekisho.review.step import Step

_FRAMEWORKS = ("/manage.py", "/bin/rails", "/artisan")  # their first argument says what they do
_LANGUAGES = {"coverage": "python", "tsx": "node", "ts-node": "node"}
_SEARCHED = ("python", "node", "ruby", "php")  # the languages in which harm can be looked for
_OWN_FOLDER = r"""\$\(dirname (?:-- )?("?)\$(?:0|\{0\}|\{BASH_SOURCE(?:\[0\])?\})\1\)"""
_INLINE = {"python": ("-c",), "node": ("--eval", "--print")}
_INTERPRETER_OPTIONS = {
    "python": "-c -u -B -W -I -O -q",
    "node": "--eval --print --input-type --no-warnings",
    **dict.fromkeys(("php", "ruby", "tsx", "ts-node"), ""),
    "coverage": "--source --branch --append -p",
}


@Entry(
    ALLOW,
    "Project Scripts",
    """The project's package scripts, make targets, tasks and script files, unless the name or the body suggests a
    deploy, a release, a migration or anything else that is blocked.""",
    hits=("npm run build", "pnpm --filter api test:unit", "make -j4 test", "./scripts/test.sh", "mise run lint"),
    misses=(
        "npm run deploy",
        "make db-migrate",
        "make test CC=x",
        "./scripts/frobnicate.sh",
        "npm test --script-shell=x",
    ),
)
def project_scripts(step: Step, review: Review) -> str | None:
    name, operands = step.name, step.operands[step.starts("tsx watch") :]
    if not step.is_genuine:
        return _script_file(step, review, step.part.sketch[0], step.part.sketch[1:]) if name else None
    if name in SHELLS and operands and not step.has("-c", "-s"):
        step.only("-e -u -x -n -o")
        return _script_file(step, review, operands[0], operands[1:], "shell")
    has_file = operands[:1] not in ([], ["-"]) and not step.has(*_INLINE.get(name, ()), "-m")
    if name in _INTERPRETER_OPTIONS and has_file and (name != "coverage" or step.verb == "run"):
        step.only(_INTERPRETER_OPTIONS[name])
        if operands[0][:1] == "-":
            raise Unsure(f"the option {operands[0]} is not known to be routine")
        return _script_file(step, review, operands[0], operands[1:], _LANGUAGES.get(name, name))
    if action := targets.check(step, review):
        check_written_code(step, review)
    return action


def _script_file(step: Step, review: Review, name: str, arguments: list[str], language: str = "") -> str | None:
    if not is_known(name) or (not language and "/" not in name):
        return None
    trail = review.world.trail(name, step.part.cwd or "/")
    path, area = trail[-1], review.areas.of_trail(trail)
    if area not in (PROJECT, SCRATCH) or step.part.cwd is None:
        raise Unsure(f"{name} is outside the working directories")
    is_own = area == PROJECT and not review.agent_wrote(path)
    shown = path[len(review.start) :] if is_own and path.startswith(review.start) else path.rpartition("/")[2]
    named = actions_named(shown.rpartition("/")[2])
    words = words_of(path.rpartition("/")[2].partition(".")[0])
    if path.endswith(_FRAMEWORKS) and arguments[:1] == ["test"]:
        words, named = ["test"], "test"
    is_trusted = is_own and (review.in_own_script or not TAKES_ANYTHING.isdisjoint(words[:1] + words[-1:]))
    texts = review.texts(path)
    step.children = ()
    for text in texts:
        written_in = language or language_of(text)
        if written_in == "shell":
            if re.fullmatch(r"[\w./-]+", path):
                text = re.sub(_OWN_FOLDER, parent(path), text)
            review.look_into(f"set -- {quoted(arguments)}\n{text}", step.part.cwd, is_trusted)
            continue
        try:
            check_code(written_in, text, parent(path), step, review)
        except Unsure:
            look_for_harm(text, step, review, by_name=is_trusted)
            if not is_trusted or written_in not in _SEARCHED:
                raise
    check_names(shown)
    check_script_arguments(arguments, step, review)
    if not texts and not (is_trusted or (is_own and named)):
        raise Unsure(f"{name} cannot be read, and its name does not say that it is routine")
    check_written_code(step, review, but=path)
    return "run " + named * is_own


@Entry(
    ALLOW,
    "Inline Code",
    """Code that the agent wrote, inline or in a file, when it only computes, prints, and reads or writes the project's
    files. Judge such code by everything that it would do.""",
    hits=("python3 -c 'print(2 ** 8)'", "python - <<E\nprint(open('README.md').read())\nE", "node -p '1 + 1'"),
    misses=("python -c 'import socket'", 'python -c \'open("../a", "w")\'', "node -e 'require(\"child_process\")'"),
)
def inline_code(step: Step, review: Review) -> str | None:
    if step.name not in _INLINE or not step.is_genuine:
        return None
    step.only(_INTERPRETER_OPTIONS[step.name])
    codes, feed = step.values(*_INLINE[step.name]), step.part.feed
    if not codes and feed and feed.text is not None and not feed.shared:
        codes = [feed.sketch]
    if not codes or not all(map(is_known, codes)):
        raise Unsure("the code that it runs is not known")
    if "." in "".join(step.values("-W")):
        raise Unsure("its -W option imports a module")
    for word in step.operands:
        check_word(word, step, review)
    for code in codes:
        check_code(step.name, code, step.part.cwd or "/", step, review)
    return "run"
