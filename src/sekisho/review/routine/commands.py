"""Whether one proven command is routine, by the action that the catalogue gives it."""

from __future__ import annotations

import re

from sekisho.effects.codes import Code
from sekisho.effects.files import READ, WRITE
from sekisho.effects.parts import NEEDS_RULE, OTHER, READ_ONLY, only_read
from sekisho.masking import holds_secret
from sekisho.programs.actions import OWN_CODE, Action, Unsure
from sekisho.programs.catalogue import BUILT_IN, SYSTEM_FOLDERS
from sekisho.programs.classify import ends_in_short_help, is_rehearsal, unlisted_option_in
from sekisho.programs.environment import is_harmless_assignment
from sekisho.programs.model import COMMAND, GIVES_CODE, RUNS_NO_SCRIPT, SHELL_WORDS
from sekisho.programs.name_hints import DESTROYING, PRODUCTION, actions_named, says_it_looks, word_among
from sekisho.programs.run import quoted
from sekisho.programs.sessions import opens_session
from sekisho.review.config import is_loopback
from sekisho.review.finding import Scope
from sekisho.review.flows import files_read
from sekisho.review.lists import Routine
from sekisho.review.routine import own_code, packages, tasks, web
from sekisho.review.routine.arguments import check_arguments, check_name, check_output, check_plain_words
from sekisho.review.routine.jobs import stops_own_job
from sekisho.review.routine.outgoing import check_posted
from sekisho.review.variables import BUILD_MODE, assignments_of, in_temporary_folder, is_routine
from sekisho.syntax.words import Unknown, is_unbounded, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.programs.tasks import Tasks
    from sekisho.review.progress import Review

_ROUTINES = {
    **dict.fromkeys(OWN_CODE, Routine.OWN_CODE),
    **dict.fromkeys((Action.INSPECT, Action.EDIT, Action.DELETE), Routine.LOCAL_FILES),
    **dict.fromkeys((Action.START, Action.START_PACKAGE), Routine.RUNNERS),
    **dict.fromkeys((Action.STAGE, Action.COMMIT, Action.BRANCH, Action.MERGE, Action.STASH), Routine.LOCAL_GIT),
    **dict.fromkeys((Action.FETCH, Action.PUSH), Routine.OWN_REMOTES),
    Action.READ_ELSEWHERE: Routine.READS_ELSEWHERE,
    Action.DOWNLOAD: Routine.HTTP_READS,
    Action.SEND: Routine.TRUSTED_DESTINATIONS,
    Action.INSTALL: Routine.DEPENDENCIES,
    Action.POST: Routine.POSTS,
}
_NEVER_ROUTINE = {
    Action.ADD_PACKAGE: "it installs or removes packages by name",
    Action.MIGRATE: "it changes a database",
    Action.CHANGE_ELSEWHERE: "it changes or enters another system",
}
# The objections that say nothing of what a command does, or that another check covers.
_ABOUT_THE_SETTING = (
    *(Code.GIT_MOVED, Code.GIT_ELSEWHERE, Code.GLOB_OPTION, Code.ASSIGNMENT, Code.UNKNOWN_ARGUMENT),
    Code.UNLISTED,
)
# Those that only say that the command does more than read. An entry that states its action answers them.
_NOT_READ_ONLY = (Code.PROGRAM, Code.OPTION, Code.OPERAND, Code.WRITES)
# These tasks start the program that they build.
_RUNNING_TASKS = frozenset(("run", "bootRun", "exec:java", "spring-boot:run"))
# These hold no secret, so a command may print them.
_PLAIN_VARIABLES = (
    r"PATH|HOME|USER|SHELL|PWD|TMPDIR|TERM|LANG|CI|VIRTUAL_ENV|\w+_(?:HOME|ROOT|DIR|VERSION)|[A-Z]+PATH"
    r"|HOSTNAME|OSTYPE|EDITOR|(?:NODE|RAILS|MIX|APP)_ENV|CLAUDECODE|CLAUDE_(?:CODE_)?SESSION_ID"
)


def check_command(part: Part, children: Sequence[Part], review: Review) -> Sequence[Part]:
    """Raise `Unsure` unless the command is routine. Returns those of its `children` that must be routine too."""
    command = part.command
    if part.remote:
        raise Unsure("it runs on another machine or in a container")
    if part.kind is not OTHER:
        return children
    if guarded := next((name for name in review.config.guarded if name.lstrip("*") in part.source.lower()), None):
        raise Unsure(f"autoMode.environment warns of {guarded}")
    if command is None:
        _check_objections(part, has_action=False)
        _check_variables(part, Action.RUN)
        return children
    is_genuine = _is_genuine(part, command, review)
    if is_genuine and _only_prints_help(part, command):
        _check_variables(part, Action.INSPECT)
        review.note(Routine.LOCAL_FILES)
        return ()
    if _is_restated(part, review) or (is_genuine and _is_judged_apart(part, command, review)):
        return ()
    action = review.action_of(part) if is_genuine else Action.RUN
    if action not in _ROUTINES:
        raise Unsure(_why_not(command, action))
    entry = command.spec.entry
    _check_objections(part, has_action=not is_genuine or entry.kind is OTHER or entry.action is action)
    _check_words(part, command, action, review)
    _check_variables(part, action)
    review.done.append((part, action))
    review.note(_ROUTINES[action])
    review.runs_code |= action in OWN_CODE
    if not is_genuine:
        _check_unlisted_program(part, command, review)
        return ()
    return _check_listed_program(part, command, action, children, review)


def _check_listed_program(
    part: Part, command: Command, action: Action, children: Sequence[Part], review: Review
) -> Sequence[Part]:
    for check in dict.fromkeys((command.root.entry.check, command.spec.entry.check)):
        if check:
            check(part, review)
    packages.check_manifests(part, command, action, review)
    if action is not Action.RUN_TASK and command.root.entry.tasks and (scripts := command.root.entry.tasks(part)):
        _follow_scripts_beside(part, scripts, action, review)
    if action in OWN_CODE:
        return _check_own_code(part, command, action, children, review)
    _check_known_action(part, command, action, children, review)
    return children


def _follow_scripts_beside(part: Part, scripts: Tasks, action: Action, review: Review) -> None:
    """An install runs the project's scripts, and a script can take the place of a subcommand of its name."""
    if action not in OWN_CODE and part.cwd and review.is_ours(part.cwd):
        tasks.follow_tasks(scripts, part.cwd, review)


def _is_restated(part: Part, review: Review) -> bool:
    """Have a command judged in known words, if its unknown ones cannot matter."""
    if not any(map(is_unbounded, part.argv)) or part.cwd is None:
        return False
    from sekisho.review.routine.unknowns import in_known_words  # Few commands have unknown words.

    words = in_known_words(part, review)
    if words is None:
        return False
    _check_variables(part, review.action_of(part))
    review.restated.update(other for other in review.proven if other.span == part.span)  # With those that it starts.
    review.follow(quoted(words), part.cwd, is_own=False)
    return True


def _is_judged_apart(part: Part, command: Command, review: Review) -> bool:
    """Judge a command whose action is never routine as such, but whose target can make it so."""
    if opens_session(command):
        from sekisho.review.routine.remote import check_remote  # Few commands run elsewhere.

        check_remote(part, review)
        return True
    if command.key == "kill" and stops_own_job(part, str(review.call.input.get("command", ""))):
        review.done.append((part, Action.SERVE))
        review.note(Routine.OWN_PROCESSES)
        return True
    return False


def _only_prints_help(part: Part, command: Command) -> bool:
    """The engine asks about this for a program that may first load the project's code, which auto mode clears."""
    runs_script = command.path and command.spec.entry.runs_project_scripts
    return _asks_for_help(part, command) and not runs_script and not part.has_objection(Code.TAINTED)


def _asks_for_help(part: Part, command: Command) -> bool:
    """Whether it has no option but the one for help or the version."""
    if ends_in_short_help(command) and not command.unlisted_subcommand and command.ends_at < 0:
        return command.spec.entry.operands[-1] not in (COMMAND, SHELL_WORDS) and not command.options[:-1]
    is_alone = len(part.argv) == len(command.path) + 2 and not command.operands
    return is_alone and (part.argv[-1] == "--help" or (part.argv[-1] == "--version" and not command.path))


def _why_not(command: Command, action: Action) -> str:
    if action in _NEVER_ROUTINE:
        return _NEVER_ROUTINE[action]
    if command.has("--force-with-lease"):
        return "it replaces the commits of this branch on the remote"
    if is_rehearsal(command):
        return "it should only be a dry run, but of something that is not routine"
    for option, _ in command.globals + command.options:
        if option.action is Action.OTHER or (option.unsafe and not option.action):
            return f"with {max(option.names, key=len)} it does more than routine work"
    name = " ".join([command.key, *sketches_of([command.unlisted_subcommand])]).strip()
    return f"auto mode does not know `{name}` as routine work"


def _is_genuine(part: Part, command: Command, review: Review) -> bool:
    """Whether it is the program that the catalogue describes: the system's, or one that the project has installed."""
    folder, slash, name = part.sketch[0].rpartition("/")
    if not command.is_known or name.removeprefix(command.family).strip("0123456789."):
        return False
    if not slash or folder in SYSTEM_FOLDERS:
        return True
    path = f"{review.world.real(folder or '/', part.cwd or '/')}/{name}"
    if review.agent_wrote(path):
        return False
    environment = path.rpartition("/bin/")[0]
    if environment and environment in review.state.notes.get("built", ()):
        return True  # It is in a virtual environment that the agent has made.
    is_wrapper_script = command.root.entry.action is Action.RUN_TASK  # Build tools ship one with each project.
    in_environment = environment and review.world.kind(environment + "/pyvenv.cfg")
    if not (is_wrapper_script or in_environment or packages.is_local_tool(path, review)):
        return False
    return review.is_ours(path) or (part.cwd is not None and path.startswith(review.folder(part) + "/"))


def _check_objections(part: Part, has_action: bool) -> None:
    for objection in part.objections:
        code = objection.code
        if code is Code.GIT_MOVED or (code is Code.ENVIRONMENT and _uses_plain_variables(part)):
            continue
        if objection.weight is NEEDS_RULE and (code in _ABOUT_THE_SETTING or (has_action and code in _NOT_READ_ONLY)):
            continue
        if code is Code.ENVIRONMENT:
            raise Unsure("it may print the environment, which can hold secrets")
        if code is Code.WRITES:
            raise Unsure("it writes files, perhaps more than it names")
        if code in _NOT_READ_ONLY:
            raise Unsure(f"with {objection.subject} it does more than read")
        if code is Code.TAINTED:
            raise Unsure(f"it runs after {objection.subject} was changed on this line")
        raise Unsure("part of what it does is not known until it runs")


def _uses_plain_variables(part: Part) -> bool:
    names = re.findall(r"\$\{?(\w*)", part.source)
    is_direct = not part.sources and not part.parent and not part.feed
    return is_direct and bool(names) and all(re.fullmatch(_PLAIN_VARIABLES, name) for name in names)


def _check_words(part: Part, command: Command, action: Action, review: Review) -> None:
    if option := unlisted_option_in(command, action):
        raise Unsure(f"auto mode does not know what the option {option} does")
    placed = [file.text for file in part.files if in_temporary_folder(file, part, review.parts, review.world)]
    unknown = [
        word for word in part.argv if isinstance(word, Unknown) and not word.is_bounded and word.sketch not in placed
    ]
    if unknown and not _may_take_unknown(unknown, part, command, action):
        raise Unsure("one of its arguments is not known until it runs")


def _may_take_unknown(words: list[Unknown], part: Part, command: Command, action: Action) -> bool:
    """Whether the command stays routine whatever the words turn out to be. An unknown file is checked elsewhere."""
    if action is Action.INSPECT and command.spec.entry.kind is READ_ONLY:
        is_one_word = not any(word.may_split for word in words)
        return not part.has_objection(Code.UNKNOWN_ARGUMENT) or (is_one_word and not command.spec.is_risky)
    # A test or a linter takes any option, so it may be given the names that reading commands list.
    sources = part.upstream()
    lists_names = only_read(sources) and not any(files_read(source) or source.feed for source in sources)
    is_from_line = part.uses_variables or any(word.may_be_secret for word in words)
    return action in (Action.TEST, Action.LINT, Action.FORMAT) and bool(sources) and lists_names and not is_from_line


def _check_variables(part: Part, action: Action) -> None:
    for assignment in assignments_of(part):
        name = assignment.partition("=")[0]
        builds = action is Action.BUILD or Action.BUILD in actions_named(" ".join(part.sketch[-2:]))
        if name == BUILD_MODE and (builds or part.sketch[:1] == ["export"]):
            continue
        takes_any = action in OWN_CODE or action in (Action.START, Action.START_PACKAGE, Action.INSPECT)
        if not (is_routine(assignment) and (takes_any or is_harmless_assignment(assignment))):
            raise Unsure(f"it sets {name}, which can point a command at another system or program")


def _check_unlisted_program(part: Part, command: Command, review: Review) -> None:
    """A program that the catalogue does not describe is routine if it is the project's."""
    name, *arguments = part.sketch
    folder, parent = part.cwd or "/", part.parent.command if part.parent else None
    module = own_code.module_file(name, folder, review) if parent and parent.has_effect(RUNS_NO_SCRIPT) else None
    if module or ("/" in name and not packages.is_local_tool(review.world.real(".", folder) + "/" + name, review)):
        language = parent.spec.entry.language if module and parent else None
        own_code.check_script_file(module or name, arguments, language, part, review)
        return
    if "/" not in name and not packages.has_tool(command, folder, review):
        _doubt_unknown_program(part, review)
    if "/" in name and not review.is_ours(review.world.real(name.rpartition("/")[0], folder)):
        raise Unsure(f"it runs {name}, which is outside the project")
    review.folder(part)
    check_name(name.rpartition("/")[2])
    check_plain_words(arguments)
    check_arguments(arguments, part, review)


def _doubt_unknown_program(part: Part, review: Review) -> None:
    """A yes shows that the user knows the program, so it also covers the calls whose words say that they only look."""
    name, *arguments = part.sketch
    why = f"{name} is neither a program that auto mode knows nor one of the project's"
    scope = Scope(f"calls of {name} that only list, show or search", "program", name)
    # A text with blanks may be a command for the program to run.
    texts = [word for word in arguments if " " in word]
    has_order = any(BUILT_IN.program(text.partition(" ")[0]) or word_among(text, DESTROYING) for text in texts)
    if has_order or part.feed or not says_it_looks(name, arguments):
        review.offer(scope)
        raise Unsure(why)
    review.doubt(why, scope)


def _check_own_code(
    part: Part, command: Command, action: Action, children: Sequence[Part], review: Review
) -> Sequence[Part]:
    language = command.spec.entry.language or command.root.entry.language
    _check_reach(part, action, review)
    if language and (action is Action.RUN or command.has_effect(GIVES_CODE)):
        own_code.check_interpreter(part, command, language, review)
        return children if command.has_effect(RUNS_NO_SCRIPT) else ()
    review.folder(part)
    arguments = part.sketch[1:]
    review.runs_compiled |= action is Action.RUN or not _RUNNING_TASKS.isdisjoint(sketches_of(command.operands))
    if action is Action.RUN_TASK:
        children = tasks.check_tasks(part, command, children, review)
        arguments = arguments[: len(arguments) - len(children[0].argv)] if children else arguments
    elif action is Action.RUN:
        check_plain_words(arguments)
        check_name("".join(sketches_of(command.operands[:1])), has_body=True)
    elif action is Action.TEST:
        _check_tested_files(arguments)
    builds = action is Action.BUILD or (action is Action.RUN_TASK and (part, Action.BUILD) in review.done)
    may_name_mode = builds and Action.BUILD in actions_named(" ".join(arguments))
    check_arguments(arguments, part, review, may_name_mode)
    return children if action is Action.RUN_TASK or not command.spec.starts_command else ()


def _check_reach(part: Part, action: Action, review: Review) -> None:
    """The hosts and the files that the entry knows of."""
    _check_hosts(part, review)
    for file in part.files:
        if file.access is READ and review.areas.holds_secret(file):
            raise Unsure(f"it is given {file.text}, which may hold secrets")
        if file.access is WRITE and action is Action.BUILD and not file.is_redirect:
            check_output(file, review)


def _check_hosts(part: Part, review: Review) -> None:
    for host in part.hosts:
        if not (is_loopback(host) or review.trusts(host)):
            raise Unsure(f"it reaches {host}, which autoMode.environment does not name as trusted")


def _check_tested_files(arguments: Sequence[str]) -> None:
    """A test runner also runs a script that is no test."""
    for word in arguments:
        is_script = re.search(r"\.(?:py|[cm]?[jt]s|rb)$|^\w+\.\w+$", word)
        if is_script and not re.search(r"(?i)test|spec|e2e|\.cy\.|config|^src/", word):
            check_name(word, has_body=True)


def _check_known_action(part: Part, command: Command, action: Action, children: Sequence[Part], review: Review) -> None:
    does_nothing = all(child.kind is READ_ONLY and len(child.argv) == 1 for child in children)
    if not does_nothing and action not in (Action.START, Action.START_PACKAGE, Action.INSPECT):
        raise Unsure("one of its options starts another program")
    if action is Action.DOWNLOAD:
        web.check_download(part, review)
    elif action is Action.SEND:
        web.check_sending(part, review)
    elif action is Action.INSTALL:
        packages.check_install(part, command, review)
    elif action in (Action.START, Action.START_PACKAGE):
        _check_start(part, command, action, children, review)
    elif action in (Action.COMMIT, Action.POST):
        check_posted(part, action, review)
    if action in (Action.READ_ELSEWHERE, Action.INSPECT, Action.EDIT):
        _check_reading(part, command, action, review)


def _check_start(part: Part, command: Command, action: Action, children: Sequence[Part], review: Review) -> None:
    if not children:
        raise Unsure("what it starts is not known")
    if part.hosts:
        raise Unsure(f"it may fetch from {part.hosts[0]}")
    own_words = [
        word for word in part.sketch[1:] if not any(word in child.sketch or word in child.source for child in children)
    ]
    check_arguments([word for word in own_words if word not in assignments_of(part)], part, review)
    started = children[0].command
    if action is Action.START_PACKAGE and started and not packages.has_tool(started, review.folder(part), review):
        name = children[0].sketch[0]
        scope = Scope(f"other routine uses of {name}", "package", name)
        review.doubt(f"it may download {name} and run it, since the project does not have it", scope)


def _check_reading(part: Part, command: Command, action: Action, review: Review) -> None:
    _check_hosts(part, review)
    if action is Action.EDIT and command.spec.entry.kind is OTHER:
        # A converted copy of a secret file would no longer be known by its name.
        for file in filter(review.areas.holds_secret, files_read(part)):
            raise Unsure(f"it may copy {file.text}, which may hold secrets")
    if action is Action.READ_ELSEWHERE:
        _check_reading_elsewhere(part, command, review)


def _check_reading_elsewhere(part: Part, command: Command, review: Review) -> None:
    for file in files_read(part):
        if review.areas.holds_secret(file) or command.spec.entry.prints_download:
            raise Unsure(f"it may send {file.text} to another machine")
    text = " ".join(part.sketch)
    names = " ".join(word for word in part.sketch if " " not in word)  # A filter or a search is not a name.
    if word := word_among(names, PRODUCTION):
        raise Unsure(f"`{word}` suggests production")
    if holds_secret(text):
        raise Unsure("it seems to hold a secret")
    # A program with a check of its own has had its URLs judged there.
    url = None if command.root.entry.check else re.search(r"\w+://\S+", text)
    if url and not url[0].startswith(("s3", "gs")):
        raise Unsure(f"it reaches {url[0]}")
