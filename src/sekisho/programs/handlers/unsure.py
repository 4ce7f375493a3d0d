"""Arguments that are not sure until the command runs: unknown text, numbers, and what a glob matches."""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.effects.model import OTHER, READ, READ_ONLY
from sekisho.programs.run import Run
from sekisho.syntax.words import ENV, MARKERS, SPLIT, TEXT, TOKEN


def own_words(run: Run) -> None:
    """A program may print its arguments. Of a wrapper's only its own count, and one that splits brings a command."""
    part, command, traits = run.part, run.command, run.command.spec.traits
    own = part.argv if "quiet" not in traits else []
    if "wraps" in traits:
        own = [value for _, value in command.options] + command.operands[: len(command.spec.roles) - 1]
        if any(SPLIT in value for value in own):
            part.refuse("unknown-argument")
    if any(ENV in value for value in own):
        part.refuse("environment")


def allow_for(run: Run) -> None:
    """Allow for other words than the command was read with: more, fewer, options, or the names of folders."""
    part, words = run.part, "".join(run.part.argv)
    if SPLIT in words:
        _further_words(run)
        _vanishing_words(run)
    if part.globs and len(part.argv) != len(part.written):
        _globbed_words(run)
    if run.command.spec.risky:
        _option_globs(run)
    if TOKEN in words:
        _numbers(run, words)


def _names_no_file(run: Run) -> bool:
    """A wrapper's words are judged with the command that it runs, and plain text is no file."""
    spec = run.command.spec
    return "wraps" in spec.traits or (spec.roles == ["text*"] and not spec.handler)


def _further_words(run: Run) -> None:
    """Unquoted unknown text may become several words, so a pattern or a count can bring files along."""
    part = run.part
    if _names_no_file(run):
        return
    named = {file.text for file in part.files}
    if any(SPLIT in word and word not in named for word in part.argv):
        part.refuse("unknown-argument")
        if part.plain:
            run.file(READ, TEXT + SPLIT)
            part.mentions += [word for word in part.argv[1:] if word not in named]


def _vanishing_words(run: Run) -> None:
    """It may also become no word at all, which gives those after it other roles: `$SUDO rm x`."""
    part, parts = run.part, run.line.parts
    kept = [word for word in part.argv[:-1] if SPLIT not in word or word.strip(MARKERS)]
    if len(kept) + 1 < len(part.argv):
        first = len(parts)
        run.line.spawn(part, kept + part.argv[-1:], run.state)
        part.shifted = parts[first:]
        del parts[first:]


def _globbed_words(run: Run) -> None:
    """A glob may match fewer names than we see, so several must not stand where no file does."""
    part = run.part
    if part.nature == OTHER or _names_no_file(run):
        return
    others = set(part.argv[1:]).difference(part.written, [file.text for file in part.files])
    for pattern in part.globs if others and part.written else ():
        matches = globs.matcher(pattern.replace("**/", "*").replace(TOKEN, "*"))
        if any(map(matches, others)) and len(list(filter(matches, part.argv))) > 1:
            part.refuse("unknown-argument")


def _numbers(run: Run, words: str) -> None:
    """A number or a date may name a folder, which the command would walk or copy into."""
    line, part = run.line, run.part
    if words.count(TOKEN) > 1 and (run.command.spec.options or run.command.spec.handler):
        line.mixes = True
    fitting, line.fitting = line.fitting, ()
    for word, name in dict.fromkeys(fitting):
        if word in part.argv and (part.plain or part.nature == READ_ONLY):
            line.spend(4 + len(part.argv) // 16)
            twin = line.add([name if other == word else other for other in part.argv], part.span, run.state.cwd)
            twin.source, twin.written, twin.feed = part.source, part.written, part.feed
            Run(line, twin, run.state).apply()


def _option_globs(run: Run) -> None:
    """A glob that starts with a wildcard or a dash turns into an option if a file has such a name."""
    part = run.part
    written = list(part.written)
    before = written[: written.index("--")] if "--" in written and run.command.ends_at >= 0 else written
    for pattern in part.globs:
        if pattern[0] in "*?[-" and (pattern in before or pattern not in written):
            part.refuse("glob-option", pattern)
            if any(word[:1] == "-" and word not in written for word in part.argv):
                part.doubt("glob-option", pattern)
