"""The fields that describe a program. CONTRIBUTING.md shows how to write an entry.

Wherever names are given, blanks separate different things and commas join the spellings of one thing. So
`Flag("-q,--quiet -v")` is two options, and `Program("grep,egrep")` is one program.

What must hold: an entry of the kind READ_ONLY writes nothing, runs nothing, connects nowhere, prints no environment and
opens only the files that it gives a role, with GNU and with BSD tools, for every listed option that is not `unsafe`.

For auto mode, an entry also states its `action`, which says when the reviewer clears it, and its `hazard`, which is
blocked. `actions.py` explains each. An entry that states neither is asked about. Of these five ways to state them, a
later one overrides an earlier one:

1. The entry: `Subcommand("list status", action=Action.READ_ELSEWHERE)`, `Subcommand("publish", hazard=...)`. A
   subcommand inherits neither. A READ_ONLY entry needs no action.
2. `verbs`, for commands that are too many to list. The first `Verbs` with a pattern that matches the first operands
   counts, so put hazards first, then verbs that change things, and reading verbs last:

       verbs=[
           Verbs("secretsmanager/get-secret-value ecr/get-login*", hazard=Hazard.PRINTS_SECRET),
           Verbs("*/delete-*,terminate-*", hazard=Hazard.DESTROYS_INFRASTRUCTURE),
           Verbs("*/create-*,update-*", Action.CHANGE_ELSEWHERE),
           Verbs("*/describe-*,list-*", Action.READ_ELSEWHERE),
       ]

   Blanks separate patterns, `/` the words of one, and commas the choices for one word. Patterns are in lower case. `*`
   is any text within a word, `**` any number of words, as in `**/list` for groups of any depth, and a final `$` says
   that no operand follows. A program's verbs also count for each listed subcommand that states nothing itself, whose
   first spelling is then the first word. Verbs change nothing but the review.
3. An option: `Flag("--fix", action=Action.FORMAT)`, `Flag("--show-token", hazard=Hazard.PRINTS_SECRET)`. With an option
   whose action is OTHER, or an `unsafe` one that has no action, the command is not cleared.
4. `refine`, a function for what data cannot say, such as the meaning of a query. It returns a hazard, another action,
   or None to leave things as they are. It also sees commands that are only suspected, whose words may be unknown. That
   of a program runs for its subcommands too.
5. `--help`, `--dry-run` and an option with the effect DRY_RUN lift any hazard.

Last, `check` may raise `Unsure` to keep a command from being cleared. That of a program runs for its subcommands too.
"""

from __future__ import annotations

from enum import StrEnum

from sekisho.effects.files import Access
from sekisho.effects.parts import OTHER, READ_ONLY, Kind
from sekisho.programs.actions import Action
from sekisho.programs.fields import with_fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from dataclasses import KW_ONLY

    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.programs.actions import Hazard, Verbs
    from sekisho.programs.examples import Example
    from sekisho.programs.losses import Finder, Lister
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run
    from sekisho.programs.secrets import Masking
    from sekisho.programs.tasks import Tasks
    from sekisho.syntax.words import Word


class Use(StrEnum):
    """What a word is to its program, if it is not surely a file."""

    TEXT = "text"  # Data.
    NUMBER = "number"  # Anything but a number is not read-only.
    UNSAFE = "unsafe"  # Data that makes the command more than a read, as in `git tag NAME`.
    MAYBE_FILE = "maybe-file"  # The command asks if a rule denies a file of that name.
    DIRECTORY = "directory"  # The folder that later paths start from.
    HOST = "host"  # A URL or a host.
    SHELL_TEXT = "shell-text"  # Text for a shell on this machine.
    COMMAND = "command"  # With all later words, a command. Only for the last operand.
    SHELL_WORDS = "shell-words"  # With all later words, text for a shell. Only for the last operand.


if TYPE_CHECKING:
    # What a word is to its program: a file, one of the uses above, or something that a function takes apart.
    Role = Access | Use | Callable[[Run, Word], None]


class Effect(StrEnum):
    """How an option changes its command."""

    REPLACES_OPERAND = "replaces-operand"  # It stands in for the first operand, as `grep -e` does.
    RECURSES = "recurses"
    FOLLOWS_LINKS = "follows-links"
    WRITES_OPERANDS = "writes-operands"  # Operands that would be read are written.
    DRY_RUN = "dry-run"  # Operands that would be written are only read.
    LISTS = "lists"  # UNSAFE operands are only patterns for a listing.
    KEEPS_LINKS = "keeps-links"  # Links are copied as links.
    EXCLUDES = "excludes"  # Its value is a pattern of names to leave out, and never a file.
    MAY_TAKE_OPERAND = "may-take-operand"  # On some systems it takes the next word, which leaves no operand.
    USES_SHELL = "uses-shell"  # The command in the operands is text for a shell.
    ENDS_OPTIONS = "ends-options"  # The program's own arguments end with its value, as after `python -m NAME`.
    PRINTS_VERSION = "prints-version"  # Given alone, it only prints the version.
    GIVES_CODE = "gives-code"  # Its value is code in the entry's `language`, so no operand is a script.
    AUTHENTICATES = "authenticates"  # Its value is a login or a key for the host, so using it there is no leak.
    RUNS_NO_SCRIPT = "runs-no-script"  # The interpreter does not run its first operand: `bash -n`, `python -m`.
    RUNS_INPUT = "runs-input"  # The interpreter runs its standard input, and its operands are arguments: `sh -s`.


class Language(StrEnum):
    """What an interpreter's code is written in."""

    SHELL = "shell"  # A relative of bash.
    OTHER_SHELL = "other-shell"
    PYTHON = "python"
    JAVASCRIPT = "javascript"
    PERL = "perl"
    RUBY = "ruby"
    PHP = "php"
    OTHER = "other"


class Help(StrEnum):
    """Where `--help` and `--version` do nothing but print, when no other argument is given."""

    NEVER = "never"  # It may load the project's code, as `pytest --help` does, or look for updates.
    PROGRAM = "program"
    SUBCOMMANDS = "subcommands"  # After a listed subcommand too.


TEXT, NUMBER, UNSAFE, MAYBE_FILE, DIRECTORY, HOST, SHELL_TEXT, COMMAND, SHELL_WORDS = Use
(
    REPLACES_OPERAND,
    RECURSES,
    FOLLOWS_LINKS,
    WRITES_OPERANDS,
    DRY_RUN,
    LISTS,
    KEEPS_LINKS,
    EXCLUDES,
    MAY_TAKE_OPERAND,
    USES_SHELL,
    ENDS_OPTIONS,
    PRINTS_VERSION,
    GIVES_CODE,
    AUTHENTICATES,
    RUNS_NO_SCRIPT,
    RUNS_INPUT,
) = Effect

ANY_NUMBER_OPTION = "-NUM"  # The name of an option that is written as a number, as in `head -20`.


class Option:
    """One or more options that are alike. With an `unsafe` one, as with an unlisted one, a command needs a rule."""

    __slots__ = ("spellings", "names", "name", "role", "effects", "unsafe", "action", "hazard")
    takes_value = False
    words = 0  # How many of the following words it takes when no value is attached.

    def __init__(
        self,
        spellings: str,
        role: Role = TEXT,
        *,
        effects: Sequence[Effect] = (),
        unsafe: bool = False,
        action: Action | None = None,
        hazard: Hazard | None = None,
    ) -> None:
        self.spellings = spellings
        self.role = role
        self.effects = effects
        self.unsafe = unsafe
        self.action = action
        self.hazard = hazard
        self.names: Sequence[str] = ()  # These two are set on the single options that `only` makes.
        self.name = ""

    def only(self, spellings: str) -> Option:
        """One of the options that this declares."""
        option = type(self)(
            spellings, self.role, effects=self.effects, unsafe=self.unsafe, action=self.action, hazard=self.hazard
        )
        option.names = spellings.split(",")
        option.name = option.names[0]
        return option


class Flag(Option):
    """An option without a value."""

    __slots__ = ()


class Value(Option):
    """An option with a value, which is attached or is the next word."""

    __slots__ = ()
    takes_value = True
    words = 1


class OptionalValue(Option):
    """An option whose value may be left out, and must be attached: `--color=always`."""

    __slots__ = ()
    takes_value = True


class TwoValues(Option):
    """An option with two values. The role is that of the second: `jq --rawfile NAME FILE`."""

    __slots__ = ()
    takes_value = True
    words = 2


def unlisted_option(name: str) -> Option:
    """What stands for an option that the entry does not list."""
    option = Flag(name, MAYBE_FILE)
    option.names, option.name = [name], name
    return option


def unexplained(run: Run, word: Word) -> None:
    """The role of an operand that its entry says nothing about. It needs a rule, and it may be a file."""
    run.use(UNSAFE, word)
    run.use(MAYBE_FILE, word)


@with_fields
class Entry:
    """What a program, or one of its subcommands, does with its arguments. Write a `Program` or a `Subcommand`."""

    names: str
    _: KW_ONLY
    # Another name for the entry with this key. For a subcommand, leave the program's name out of the key.
    same_as: str = ""
    # READ_ONLY needs no rule, EDIT is what acceptEdits takes, and OTHER needs a rule.
    kind: Kind = OTHER
    options: Sequence[Option] = ()
    # The role of each operand in order. The last one repeats. With neither these nor a handler, any needs a rule.
    operands: Sequence[Role] = ()
    subcommands: Sequence[Subcommand] = ()
    # A function that takes over the operands, where roles cannot describe them.
    handler: Callable[[Run], None] | None = None
    # Commands with the verdicts that they must get. The tests insist on one for each program.
    examples: Sequence[Example] = ()
    # Where it takes a secret. Only that of a `Program` counts.
    masking: Sequence[Masking] = ()

    # -- What it does.
    is_wrapper: bool = False  # It only starts its command, which must pass by itself.
    is_file_utility: bool = False  # Even under an allow rule, its files must be in a working directory.
    only_reads_with: str = ""  # It is READ_ONLY only with one of these options: `git apply --check`.
    edits_in_place: bool = False  # It is READ_ONLY, but a plain edit when it writes.
    replaces_files: bool = False  # It puts a new file in place of its destination, even of /dev/null.
    needs_exact_rule: bool = False  # A rule with a wildcard does not allow it.
    prints_arguments: bool = True  # Most programs do, if only in an error, so a secret among them would show.
    has_unsafe_arguments: bool = False  # An argument can write or run something, though no option is `unsafe`.
    recurses: bool = False  # It always goes into folders.
    follows_links: bool = False  # It always follows links there.
    defaults_to_here: bool = False  # With no file it takes the current directory.
    changes_directory: bool = False  # It moves the shell into its operand.
    loses_nothing: bool = False  # It only creates files, so a saved rule may end in a wildcard.
    removes_only_empty: bool = False  # It fails on a folder that holds anything.
    changes_any_file: bool = False  # Its operands say which files it changes, though no role shows that.

    # -- What auto mode makes of it. The head of this file explains the first five.
    action: Action = Action.OTHER
    hazard: Hazard | None = None
    verbs: Sequence[Verbs] = ()
    refine: Callable[[Part, Project], Action | Hazard | None] | None = None
    check: Callable[[Part, Project], None] | None = None
    # Whether the state of the project makes its hazard none, as for a `git restore` that loses nothing.
    lifts_hazard: Callable[[Part, Project], bool] | None = None
    tasks: Callable[[Part], Tasks | None] | None = None  # On a program: the tasks that it runs, to read them.
    # An unlisted option only chooses what is shown. List each one that does more. A program's counts below it.
    takes_any_option: bool = False
    # On a program: the files that say what it installs, as names with `*`. If the agent changed one, installs ask.
    manifests: str = ""
    fetches_unasked: bool = False  # On a program: its builds and tests also fetch what the manifests name.
    package: str = ""  # The packages that bring the program, if they are not named like it: "typescript" for tsc.
    output_holds: str = ""  # What it prints or packs that must not leave the machine: "the repository".
    prints_download: bool = False  # What it prints may be any file on the network, though no role is HOST.
    saves_download_without: str = ""  # With none of these options, it saves what it fetches under the URL's name.
    sets_remote: bool = False  # It changes where pushes go.
    keeps_content: bool = False  # It changes only the mode or the owner of its files.
    copies_input: bool = False  # With no argument it prints its input as it is.
    takes_assignments: bool = False  # Its first operands are `NAME=value`, for the command that it starts.
    finds_program: bool = False  # It prints the path of the program that its operand names.

    # -- What it starts.
    # It is an interpreter. It runs the code in a GIVES_CODE option, or else its first operand, or else its input.
    language: Language | None = None
    takes_queries: bool = False  # A query can do anything, so a rule that is saved for it is an exact one.
    options_run_any_code: bool = False  # An option before the subcommand can run anything: `git -c alias.x=!sh`.
    runs_any_code: bool = False  # It runs code from the command line, so a wildcard rule for it is a broad one.
    runs_project_scripts: bool = False
    runs_one_script: bool = False  # Its own name says which of the project's scripts: `npm test`.
    runs_operands: bool = False  # Its operands are a command, which its handler starts.
    runs_remotely: bool = False  # Its command runs in a container or on another machine.

    # -- How it reads its arguments.
    help: Help | None = None  # By default PROGRAM, or NEVER if it runs the project's scripts.
    has_short_help: bool = False  # `-h` is `--help` wherever no option of that name is listed.
    has_versions: bool = False  # A name such as `python3.12` is the same program.
    takes_subcommand: bool = False  # Its first operand is a subcommand, though none is listed.
    options_carry_over: bool = False  # Its options also count after a subcommand.
    takes_prefixes: bool = False  # A subcommand may be cut short while it stays unique.
    resource_kinds: str = ""  # Its first operand is one of these kinds, with or without `/name`.
    has_no_options: bool = False  # Every argument is an operand.
    options_come_first: bool = False  # Options end at the first operand.
    has_word_options: bool = False  # Each option is a whole word, after one dash or two.
    cluster_values_follow: bool = False  # In a cluster, the values are the words after it: `-Lo 2 out`.
    has_dashless_cluster: bool = False  # The first word may be such a cluster without its dash: `tar cf`.

    # -- What it prints, for a substitution or a pipe.
    prints: Callable[[Part, Line], list[Word] | None] | None = None  # Every output that it can give.
    probably_prints: Callable[[Part, Line], str | None] | None = None  # A guess, which only the search takes.
    keeps_lines_with: str | None = None  # With only these options, it passes some input lines on unchanged.

    # -- What undo saves, where that is not the files that it writes or removes. `losses.py` explains it.
    destroys: Callable[[Part], Finder | None] | None = None
    overwrites: Lister | None = None

    def __post_init__(self) -> None:
        if not self.operands and self.kind is READ_ONLY:
            self.operands = (TEXT if self.handler else unexplained,)
        self.operands = self.operands or (MAYBE_FILE,)
        self.kind = READ_ONLY if self.is_wrapper else self.kind
        self.takes_subcommand = self.takes_subcommand or bool(self.subcommands)


class Program(Entry):
    """The entry of a program, which a family lists in its `PROGRAMS`."""


class Subcommand(Entry):
    """An entry among the `subcommands` of another."""


def spellings_in(names: str) -> dict[str, str]:
    """Each spelling in `names`, with the first spelling of the same thing."""
    return {name: group.partition(",")[0] for group in names.split() for name in group.split(",")}
