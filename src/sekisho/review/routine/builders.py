"""Compilers and build systems. Nearly any option of theirs can start a program, so each has a short list of its own."""

from __future__ import annotations

import re
from itertools import pairwise

from sekisho.disk.world import join
from sekisho.review.code.written import look_for_harm
from sekisho.review.entry import Unsure
from sekisho.review.manifests import BUILD_FILES
from sekisho.review.routine.arguments import check_inside, check_names, check_output, check_word
from sekisho.review.words import actions_named, is_plain_target, shipping_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review
    from sekisho.review.step import Step

_OPTIONS = {
    "gradle": "--quiet --offline --info --stacktrace --no-daemon --continue --parallel --tests --exclude-task",
    "mvn": "--quiet --batch-mode --offline -o --projects -am -D",
    "sbt": "",
    "rake": "-q --quiet",
    "cmake": "-S -B -G -D --build --target --config --parallel",
    "ninja": "-C -j -k -n -v",
    "meson": "-C -j -v --buildtype",
    "bazel": "--config --keep_going --test_output --test_filter --test_summary --verbose_failures",
}
_WRAPPERS = ("./gradlew", "./mvnw")
_SETTING = r"test=[\w.*#,]+|skip\w+(?:=true)?|CMAKE_BUILD_TYPE=\w+|\w+=(?:ON|OFF)"  # the value of `-D`
# How one target brings another along, in Gradle, sbt, Maven and Rake.
_BRINGS = r"(?:dependsOn|finalizedBy|addCommandAlias|<goal>|Rake::Task|\btask\b.*?(?:=>|\w: ))(.*)"

# A compiler's options are whole words, each of which must be an everyday one. The group is a path.
_C_WORDS = (
    r"-[cESgvwo]|-O\w*|-g\w+|-W[\w=+-]+|-std=[\w+]+|-[DU]\w+(?:=[\w.]*)?|-l\w[\w+.-]*|-[IL](.*)|-MM?D|-MP"
    r"|-m(?:32|64|arch=[\w-]+)|-(?:pedantic|pthread|shared|static|pipe|-coverage)"
    r"|-f(?:no-)?(?:PI[CE]|pi[ce]|lto|openmp|syntax-only|sanitize=[\w,]+|omit-frame-pointer|exceptions|rtti|stack-[\w-]+)"
)
COMPILERS = {
    **dict.fromkeys(("gcc", "g++", "cc", "c++", "clang", "clang++"), _C_WORDS),
    "rustc": r"-[Ogo]|--test|--edition(?:=\d+)?|--crate-type(?:=\w+)?",
    "javac": r"-[dg]|-cp|-Xlint[\w:,-]*|-Werror|--release",
}


def check(step: Step, review: Review) -> str | None:
    if step.name in COMPILERS and step.is_genuine:
        return _compile(step, review)
    is_wrapper = step.name in ("gradlew", "mvnw") and step.part.sketch[0] in _WRAPPERS
    if not (is_wrapper or (step.name in _OPTIONS and step.is_genuine)):
        return None
    step.only(_OPTIONS[step.name.removesuffix("w")])
    for names, value in step.options:
        if "-D" in names and (not re.fullmatch(_SETTING, value) or shipping_word(value.partition("=")[0])):
            raise Unsure(f"the setting {value} is not known to be routine")
        if not {"-D", "-G", "--tests", "--test_filter"}.intersection(names):
            check_inside(value, step, review)
        if "-B" in names:
            check_output(value, step, review)
    targets = _targets(step, review)
    for name in targets:
        check_names(name)
        if not re.fullmatch(r"[\w:][\w:-]*", name) or not is_plain_target(name):
            raise Unsure(f"{name} cannot be read, and its name does not say that it is routine")
    search_files(step, review)
    return actions_named(" ".join(targets)) or "build"


def _targets(step: Step, review: Review) -> list[str]:
    """The words that say what is to be done. The other operands are checked here."""
    words = step.operands
    if step.name == "cmake":
        words = [word for word in words if not word.isdigit()]  # a number of jobs
        if step.has("--build"):
            return step.values("--target") + words
        for word in words:
            check_inside(word, step, review)
        return []
    if step.starts("meson setup"):
        for word in words[1:]:
            check_inside(word, step, review)
        return []
    if not words and step.name != "ninja":
        raise Unsure("it names no target")
    if step.name == "bazel":
        check_names(*step.values("--config"))
        if step.verb not in ("build", "test", "coverage") or not all(re.fullmatch(r"[\w/.:*+-]+", w) for w in words):
            raise Unsure("it does more than build or test the project's own targets")
        return words[:1]
    if step.starts("gradle", "gradlew"):  # before the last colon stands a subproject, and the table adds the task alone
        check_names(*words)
        return [word for word in words if ":" not in word]
    return words


def search_files(step: Step, review: Review) -> None:
    """Look for plain harm in the build files where the tool runs, and at the top of the project."""
    for folder in dict.fromkeys((review.folder(step.part), review.start)):
        for name, _ in review.world.entries(folder):
            if re.fullmatch(BUILD_FILES[step.name], name) and f"./{name}" not in _WRAPPERS:
                text = review.world.text(join(folder, name)) or ""
                look_for_harm(text, step, review, by_name=True)
                if word := shipping_word(" ".join(re.findall(_BRINGS, text))):
                    raise Unsure(f"{name} ties `{word}` to another target")


def _compile(step: Step, review: Review) -> str:
    review.folder(step.part)
    for previous, word in pairwise(step.part.sketch):
        if word[:1] in ("-", "@"):
            option = re.fullmatch(COMPILERS[step.name], word)
            if not option:
                raise Unsure(f"the option {word} is not known to be routine")
            word = "".join(filter(None, option.groups()))
        elif previous in ("-o", "-d"):
            check_output(word, step, review)
        check_word(word, step, review)
        for entry in word.split(":") if previous == "-cp" else ():
            check_inside(entry, step, review)
        if review.areas.is_secret(review.world.real(word or ".", review.folder(step.part))):
            raise Unsure(f"{word} may hold secrets")
    return "build"
