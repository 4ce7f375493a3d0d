"""Programs that read whole folders: which files under their operands they open."""

from __future__ import annotations

from sekisho.disk.walk import Compared, Filtered, Ignoring, Tree
from sekisho.effects.model import LIST, READ
from sekisho.syntax.words import TOKEN, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.arguments import Command
    from sekisho.programs.run import Run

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
_IGNORE_FILES = ("/.gitignore", "/.ignore", "/.rgignore", "/.git", "/.git/info/exclude")


def _names(run: Run) -> list[str]:
    """The operands after the pattern."""
    return run.command.operands[0 if "given" in run.effects else 1 :]


def _spend(run: Run) -> None:
    """Each operand gets a walk of its own, built from all the options."""
    if len(run.command.options) > 16:
        run.line.spend(len(run.command.options) * len(run.command.operands) // 4)


def grep(run: Run) -> None:
    command = run.command
    deep = "deep" in run.effects or "deep" in command.spec.traits
    filters, skipped = [], []
    for option, value in command.options:
        if option.name in ("--include", "--exclude"):
            keeps = option.name == "--include"
            filters.append((keeps, value if is_known(value) else "*" * keeps))
        elif option.name == "--exclude-dir":
            skipped.append(value)
        elif "-d" in option.names and value not in ("skip", "read"):
            deep = True
    _spend(run)
    names = _names(run)
    if deep and len(names) == 1 and command.operands[0][:1] == TOKEN and "((" in run.line.text:
        names = [*names, "."]  # a negative number is an option, which makes the name the pattern
    for name in names or ["."] * deep:
        if name != "-" and (file := run.file(READ, name)) and deep:
            file.tree = Filtered("follow" in run.effects, filters, skipped, name)


def diff(run: Run) -> None:
    """Without `-N`, only the names that both sides have are opened."""
    command = run.command
    operands = command.operands
    _spend(run)
    run.line.looks()
    paired = len(operands) == 2 and not (command.has("-N") or command.unlisted or run.line.planned)
    paired = paired and run.cwd is not None and is_known("".join(operands))
    for index, name in enumerate(operands):
        if name != "-" and (file := run.file(READ, name)):
            other = run.line.world.trail(operands[1 - index], run.cwd or "/") if paired else ()
            file.tree = Compared(other, command.values("-x"))
            if not command.has("-r") and not command.unlisted:
                file.tree.depth = 1


def ripgrep(run: Run) -> None:
    command, feed = run.command, run.part.feed
    lists, follows = command.has("--files"), "follow" in run.effects
    fed = feed and (feed.last or (feed.text is not None and not feed.shared))  # a shared text may be `3<<<x`
    piped = bool(fed) and not lists and "-" not in command.values("-f")
    configured = "RIPGREP_CONFIG_PATH" in run.line.world.environ and not command.has("--no-config")
    run.line.looks()
    if planned := run.line.planned:
        run.line.spend(len(planned) // 64)
        configured = configured or any(path.endswith(_IGNORE_FILES) for path in planned)
    _spend(run)
    for name in _names(run) or ["."] * (not piped):
        if name != "-" and (file := run.file(LIST if lists else READ, name)) and (follows or not lists):
            file.tree = Tree(follows) if command.unlisted else _ripgrep_tree(run, name, configured)


def _ripgrep_tree(run: Run, name: str, configured: bool) -> Tree:
    """A configuration file may hold `--hidden` or `--no-ignore`. So, in effect, may an ignore file just changed."""
    command = run.command
    tree = Ignoring("follow" in run.effects, run.cwd or "/", _overrides(command), name)
    unrestricted = len(command.values("-u"))
    tree.hidden = configured or unrestricted > 1 or command.has("--hidden", "--ignore-file")
    tree.ignores = not (configured or unrestricted or command.has("--no-ignore", "--ignore-file"))
    tree.dot_files = not command.has("--no-ignore-dot")
    tree.git_files = not command.has("--no-ignore-vcs")
    tree.parents = not command.has("--no-ignore-parent")
    types = ["all"] if command.has("--type-add") else command.values("-t")
    tree.types = [pattern for kind in types for pattern in _TYPES.get(kind, "*").split()]
    if (depth := "".join(command.values("-d")[-1:])).isdecimal():
        tree.depth = int(depth[:9])
    if command.has("--iglob"):
        tree.advice = tree.advice.replace("--glob", "--iglob")
    return tree


def _overrides(command: Command) -> list[str]:
    plain, caseless = command.values("-g"), command.values("--iglob")
    if command.has("--glob-case-insensitive"):
        plain, caseless = [], plain + caseless
    return plain + [_either_case(text) for text in caseless]


def _either_case(pattern: str) -> str:
    if "[" in pattern or "\\" in pattern:
        return "" if pattern[0] == "!" else "*"
    return "".join(f"[{char.lower()}{char.upper()}]" if char.isalpha() else char for char in pattern)
