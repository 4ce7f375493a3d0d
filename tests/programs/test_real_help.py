"""git's short help is run for real, since each of its subcommands reads options in its own way."""

import re

from programs.harness import needs, specs, traced


def test_each_short_help_of_git_that_needs_no_rule_only_prints(project):
    needs("strace", "git")
    commands = [f"{key} -h" for key in specs() if key.split()[0] == "git"]
    allowed = [command.split() for command in commands if project.verdict(command) == "allow"]
    assert len(allowed) > 50
    attempts = {
        " ".join(trace.argv): call
        for trace in traced(project, allowed)
        for call in trace.connects + trace.attempts
        if not re.search(r'"/dev/(null|tty)"', call)
    }
    assert attempts == {}
