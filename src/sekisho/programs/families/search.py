"""Programs that search or compare whole folders: which files under their operands they open."""

from __future__ import annotations

from sekisho.disk.walk import Compared, Filtered, Ignoring, Tree
from sekisho.disk.world import FOLDER
from sekisho.effects.files import LIST, READ
from sekisho.effects.names import NameList, Searched
from sekisho.effects.parts import READ_ONLY
from sekisho.programs.examples import Asks, Denied, LeftAlone, NeedsNoRule
from sekisho.programs.model import (
    EXCLUDES,
    FOLLOWS_LINKS,
    NUMBER,
    RECURSES,
    REPLACES_OPERAND,
    SHELL_TEXT,
    TEXT,
    Flag,
    Help,
    OptionalValue,
    Program,
    Value,
)
from sekisho.programs.outputs import command_of, its_input, takes_only_input
from sekisho.syntax.words import ANY_NUMBER, all_known, sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

# What ripgrep's common types take in, across its versions. Any other type counts as every file.
_TYPES = {
    "c": "*.[chH] *.[chH].in *.cats",
    "cpp": "*.[ChH] *.[ChH].in *.[ch]pp *.[ch]pp.in *.[ch]xx *.[ch]xx.in *.cc *.cc.in *.hh *.hh.in *.inl",
    "csharp": "*.cs",
    "css": "*.css *.scss",
    "go": "*.go",
    "html": "*.ejs *.htm *.html",
    "java": "*.java *.jsp *.jspx *.properties",
    "js": "*.js *.jsx *.cjs *.mjs *.vue",
    "json": "*.json *.sarif composer.lock",
    "kotlin": "*.kt *.kts",
    "lua": "*.lua",
    "php": "*.php *.php[0-9] *.pht *.phtml",
    "ruby": "*.gemspec *.rb *.rbw *.rake .irbrc Gemfile Rakefile config.ru",
    "rust": "*.rs",
    "sql": "*.psql *.sql",
    "swift": "*.swift",
    "toml": "*.toml Cargo.lock",
    "txt": "*.txt",
    "yaml": "*.yaml *.yml",
    **dict.fromkeys(("md", "markdown"), "*.markdown *.md *.mdown *.mdwn *.mdx *.mkd *.mkdn"),
    **dict.fromkeys(("py", "python"), "*.py *.pyi"),
    **dict.fromkeys(("ts", "typescript"), "*.ts *.tsx *.cts *.mts"),
}
# With only these options, a list of files has nothing in it but their names.
_KEEP_GREPS_LIST = frozenset(
    "-l -L -r -R -E -F -G -P -i -v -w -x -s -n -H -Z -a -I -e -f -m --include --exclude --exclude-dir".split()
)
_KEEP_RIPGREPS_LIST = frozenset(
    """--files -l --files-without-match -0 -u -. --no-ignore --no-ignore-vcs -n -i -S -s -F -w -x -v -U -P -a -L -e -g
    --iglob -t -T -m -d --sort --sortr --no-messages --no-config""".split()
)
_IGNORE_FILES = ("/.gitignore", "/.ignore", "/.rgignore", "/.git", "/.git/info/exclude")


def _searched(run: Run) -> list[Word]:
    """The operands after the pattern."""
    command = run.command
    if len(command.options) > 16:  # Each operand gets a walk of its own, built from all the options.
        run.line.spend(len(command.options) * len(command.operands) // 4)
    return command.operands if command.has_effect(REPLACES_OPERAND) else command.operands[1:]


def _grep(run: Run) -> None:
    command = run.command
    recurses = run.recurses or any(action not in ("skip", "read") for action in command.values("-d"))
    names = _searched(run)
    if recurses and not names:
        names = ["."]
    for name in names:
        if name != "-" and (file := run.file(READ, name)) and recurses:
            skipped = sketches_of(command.values("--exclude-dir"))
            file.tree = Filtered(run.follows_links, _grep_filters(command), skipped, sketch_of(name))
    if command.has("-l", "-L") and command.option_names <= _KEEP_GREPS_LIST:
        run.part.found = lambda: _names_among(run, _searched(run), command.has("-Z"), is_implied=names == ["."])


def _names_among(run: Run, operands: list[Word], ends_with_nul: bool, is_implied: bool) -> NameList | None:
    """The files that a search goes through. With no operand it may search `.`, and then prints no `./`."""
    line, files = run.line, {file.text: file for file in run.part.files if not file.is_redirect}
    texts = all_known(operands or ["."]) if operands or is_implied else None
    if texts is None or run.cwd is None or line.planned or any(text not in files for text in texts):
        return None
    line.relies_on_disk()
    names = NameList(line.world, run.cwd, ends_with_nul)
    if run.follows_links:
        names.left_out = (FOLDER,)
    else:
        names.keep_only_files()
    for text in texts:
        file = files[text]
        if file.tree and line.world.kind(file.path) is FOLDER:
            prefix = text if text.endswith("/") else text + "/"
            names.folders.append(Searched(text, file.trail, prefix if operands else "", file.tree))
        else:
            names.names.append(text)
    return names


def _grep_filters(command: Command) -> list[tuple[bool, str]]:
    """Whether each filter keeps files, and its pattern. An unknown pattern keeps all and leaves out none."""
    filters = []
    for option, value in command.options:
        if option.name == "--include":
            filters.append((True, value if isinstance(value, str) else "*"))
        elif option.name == "--exclude":
            filters.append((False, value if isinstance(value, str) else ""))
    return filters


def _count_of_lines(part: Part, line: Line) -> list[Word] | None:
    """`grep -c` on its input prints a number. None of the other options here adds a name to it."""
    harmless = set("-v -i -E -F -e -w -x -m -G -P -a -o -s -z -h -n".split())
    is_count = command_of(part).option_names - harmless == {"-c"}
    return [ANY_NUMBER, ""] if is_count and takes_only_input(part) else None


def _diff(run: Run) -> None:
    """Without `-N`, only the names that both sides have are opened."""
    command, line = run.command, run.line
    line.spend(len(command.options) * len(command.operands) // 16)
    line.relies_on_disk()
    pair = all_known(command.operands) if len(command.operands) == 2 else None
    if run.cwd is None or command.has("-N") or command.unlisted or line.planned:
        pair = None
    for index, name in enumerate(command.operands):
        if name != "-" and (file := run.file(READ, name)):
            other = line.world.trail(pair[1 - index], run.cwd or "/") if pair else ()
            file.tree = Compared(other, sketches_of(command.values("-x")))
            if not command.has("-r") and not command.unlisted:
                file.tree.depth = 1


def _ripgrep(run: Run) -> None:
    command = run.command
    only_lists = command.has("--files")
    names = _searched(run)
    if not names and (only_lists or not _reads_input(run)):
        names = ["."]
    for name in names:
        file = None if name == "-" else run.file(LIST if only_lists else READ, name)
        if file:
            file.tree = Tree(run.follows_links) if command.unlisted else _ripgrep_tree(run, sketch_of(name))
    prints_names = command.has("--files", "-l", "--files-without-match") and not _has_configuration_file(run)
    if prints_names and command.option_names <= _KEEP_RIPGREPS_LIST:
        run.part.found = lambda: _names_among(run, _searched(run), command.has("-0"), is_implied=names == ["."])


def _reads_input(run: Run) -> bool:
    """Whether ripgrep surely searches its standard input. A shared text may be on another descriptor: `3<<<x`."""
    feed = run.part.feed
    if feed is None or "-" in run.command.values("-f"):
        return False
    return feed.last is not None or (feed.text is not None and not feed.shared)


def _has_configuration_file(run: Run) -> bool:
    return "RIPGREP_CONFIG_PATH" in run.line.world.environ and not run.command.has("--no-config")


def _is_configured(run: Run) -> bool:
    """A configuration file may hold `--hidden` or `--no-ignore`. So, in effect, may an ignore file just changed."""
    line = run.line
    line.relies_on_disk()
    line.spend(len(line.planned) // 64)
    return _has_configuration_file(run) or any(path.lower().endswith(_IGNORE_FILES) for path in line.planned)


def _ripgrep_tree(run: Run, name: str) -> Tree:
    command = run.command
    tree = Ignoring(run.follows_links, run.cwd or "/", _globs_of(command), name)
    is_configured = _is_configured(run) or command.has("--ignore-file")
    unrestricted = len(command.values("-u"))
    tree.hidden = is_configured or unrestricted > 1 or command.has("--hidden")
    tree.ignores = not (is_configured or unrestricted or command.has("--no-ignore"))
    tree.dot_files = not command.has("--no-ignore-dot")
    tree.git_files = not command.has("--no-ignore-vcs")
    tree.parents = not command.has("--no-ignore-parent")
    types = ["all"] if command.has("--type-add") else sketches_of(command.values("-t"))
    tree.types = [pattern for kind in types for pattern in _TYPES.get(kind, "*").split()]
    depth = command.last_value("-d")
    if isinstance(depth, str) and depth.isdecimal():
        tree.depth = int(depth[:9])
    if command.has("--iglob"):
        tree.advice = tree.advice.replace("--glob", "--iglob")
    tree.folder_advice = tree.advice
    return tree


def _globs_of(command: Command) -> list[str]:
    """ripgrep's globs, as sketches. One with a gap leaves nothing out."""
    plain, caseless = sketches_of(command.values("-g")), sketches_of(command.values("--iglob"))
    if command.has("--glob-case-insensitive"):
        plain, caseless = [], plain + caseless
    return plain + [_in_either_case(text) for text in caseless]


def _in_either_case(pattern: str) -> str:
    if "[" in pattern or "\\" in pattern:
        return "" if pattern[0] == "!" else "*"
    return "".join(f"[{char.lower()}{char.upper()}]" if char.isalpha() else char for char in pattern)


_GREP = [
    Flag("""-E,--extended-regexp -F,--fixed-strings -G,--basic-regexp -P,--perl-regexp -i,--ignore-case
        --no-ignore-case -v,--invert-match -w,--word-regexp -x,--line-regexp -c,--count -l,--files-with-matches
        -L,--files-without-match -o,--only-matching -q,--quiet,--silent -s,--no-messages -b,--byte-offset
        -H,--with-filename -h,--no-filename -n,--line-number -T,--initial-tab -Z,--null -z,--null-data -NUM
        -a,--text -I -U,--binary --line-buffered --no-group-separator -V,--version --help"""),
    Value("""-d,--directories -D,--devices --include --exclude --exclude-dir -m,--max-count -A,--after-context
        -B,--before-context --binary-files --label --group-separator"""),
    OptionalValue("--color,--colour"),
    Flag("-r,--recursive", effects=[RECURSES]),
    Flag("-R,--dereference-recursive", effects=[RECURSES, FOLLOWS_LINKS]),
    Flag("-S", effects=[FOLLOWS_LINKS]),
    Value("-e,--regexp", effects=[REPLACES_OPERAND]),
    Value("--exclude-from", READ),
    Value("-C,--context", NUMBER),
    Value("-f,--file", READ, effects=[REPLACES_OPERAND]),
]

PROGRAMS = [
    Program(
        "grep,egrep,fgrep,ggrep",
        kind=READ_ONLY,
        is_file_utility=True,
        handler=_grep,
        probably_prints=its_input,
        keeps_lines_with="-v -i -E -F -e -w -x -m",
        operands=[TEXT, READ],
        prints=_count_of_lines,
        options=_GREP,
        examples=[NeedsNoRule("grep -rn x docs"), Asks("grep --context x ../other/data.txt")],
    ),
    Program(
        "rgrep",
        is_file_utility=True,
        recurses=True,
        handler=_grep,
        options=_GREP,
        examples=[Denied("rgrep x", by="Read(.env)")],
    ),
    Program(
        "zgrep,zegrep bzgrep xzgrep ugrep",
        is_file_utility=True,
        handler=_grep,
        options=_GREP,
        examples=[Denied("zgrep x .env", by="Read(.env)")],
    ),
    Program(
        "rg",
        kind=READ_ONLY,
        is_file_utility=True,
        handler=_ripgrep,
        options=[
            Flag("""--glob-case-insensitive -u,--unrestricted -.,--hidden --no-ignore --no-ignore-vcs --no-ignore-dot
                --no-ignore-parent -n,--line-number -N,--no-line-number -i,--ignore-case -S,--smart-case
                -s,--case-sensitive -F,--fixed-strings -w,--word-regexp -x,--line-regexp -v,--invert-match
                -l,--files-with-matches --files-without-match -c,--count --count-matches -o,--only-matching
                -q,--quiet --max-columns-preview -U,--multiline --multiline-dotall -P,--pcre2 -a,--text --binary
                -H,--with-filename -I,--no-filename --heading --no-heading --column --vimgrep --json --stats
                --trim -p,--pretty -0,--null --null-data --no-messages -b,--byte-offset --no-config --passthru
                --crlf --line-buffered --type-list --include-zero --no-context-separator --one-file-system
                -V,--version -h,--help"""),
            Value("""-g,--glob --iglob -t,--type -T,--type-not -A,--after-context -B,--before-context -C,--context
                -m,--max-count -M,--max-columns -d,--max-depth,--maxdepth --max-filesize -r,--replace --color
                --colors --sort --sortr -j,--threads -E,--encoding --context-separator --field-match-separator
                --path-separator"""),
            Flag("--files", effects=[REPLACES_OPERAND]),
            Flag("-L,--follow", effects=[FOLLOWS_LINKS]),
            Value("-e,--regexp", effects=[REPLACES_OPERAND]),
            Value("--ignore-file", READ),
            Value("-f,--file", READ, effects=[REPLACES_OPERAND]),
            Flag("-z,--search-zip", unsafe=True),
            Value("--engine --type-add --pre-glob", unsafe=True),
            Value("--pre --hostname-bin", SHELL_TEXT, unsafe=True),
        ],
        examples=[NeedsNoRule("rg --files src"), Asks("rg --files ../other"), LeftAlone("rg -t md x", by="Read(.env)")],
    ),
    Program(
        "ag",
        recurses=True,
        defaults_to_here=True,
        options=[Value("-A -B -C -G -g -m --ignore,--ignore-dir"), Value("--pager", SHELL_TEXT)],
        operands=[TEXT, READ],
        examples=[Denied("ag x src", by="Read(.env)")],
    ),
    Program(
        "ack",
        recurses=True,
        defaults_to_here=True,
        help=Help.NEVER,
        options=[Value("-A -B -C -G -g -m --ignore,--ignore-dir"), Value("--pager", SHELL_TEXT)],
        operands=[TEXT, READ],
        examples=[Denied("ack --pager 'rm a' x", by="Bash(rm *)")],
    ),
    Program(
        "diff",
        kind=READ_ONLY,
        is_file_utility=True,
        handler=_diff,
        options=[
            Flag("""-u -c -r,--recursive -q,--brief -N,--new-file -w,--ignore-all-space -b,--ignore-space-change
                -B,--ignore-blank-lines -i,--ignore-case -y,--side-by-side -Z -s,--report-identical-files
                -a,--text -p -d,--minimal --suppress-common-lines --strip-trailing-cr -NUM"""),
            Value("-U -C -W,--width -L,--label -I,--ignore-matching-lines"),
            OptionalValue("--unified --context --color"),
            Value("-x,--exclude", effects=[EXCLUDES]),
            Value("-X,--exclude-from", READ),
            Value("--from-file --to-file", READ, unsafe=True),
        ],
        examples=[NeedsNoRule("diff -u README.md notes.txt"), Denied("diff -rN src docs", by="Read(.env)")],
    ),
]
