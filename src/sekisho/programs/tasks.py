"""Which of the project's tasks a command runs. An entry's `tasks` function returns this."""

from __future__ import annotations

from enum import StrEnum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class TaskFile(StrEnum):
    """A kind of file that defines tasks. Its reader is the module of this name in `task_files/`."""

    PACKAGE_JSON = "package_json"
    MAKEFILE = "makefile"
    JUSTFILE = "justfile"
    MISE = "mise"
    TASKFILE = "taskfile"
    COMPOSER = "composer"
    DENO = "deno"
    PYPROJECT = "pyproject"
    TOX = "tox"
    RAKEFILE = "rakefile"


# Tasks also come from plugins and from code, so these files show only some of what a name runs.
PARTLY_READ = (TaskFile.TOX, TaskFile.RAKEFILE)


class Tasks:
    """With no `names` the default task runs. `packages` choose among those of a workspace, and `*` is all of them.

    With `may_be_program`, a name that no file defines is that of a program, which the command then starts.
    """

    __slots__ = ("file", "names", "arguments", "packages", "may_be_program")

    def __init__(
        self,
        file: TaskFile,
        names: Sequence[str],
        arguments: Sequence[str] = (),
        packages: Sequence[str] = (),
        may_be_program: bool = False,
    ) -> None:
        self.file = file
        self.names = names
        self.arguments = arguments
        self.packages = packages
        self.may_be_program = may_be_program
