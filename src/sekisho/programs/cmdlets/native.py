"""The native programs that PowerShell, or Windows, treats differently from a Unix shell."""

# These are aliases on Windows, but the system's own programs on Linux and macOS.
UNIX_PROGRAMS = frozenset(
    "ac cat clear compare cp cpp diff kill ls mkdir mount mv ps rm rmdir sleep sort start tee write".split()
)
# Windows has programs of its own under these names, which the catalogue does not describe.
NAMESAKES = frozenset("find tree timeout expand more hostname whoami".split())
# Any other program may be a batch file on Windows, whose arguments cmd.exe reads as syntax.
NEVER_BATCH = frozenset(
    "git gh rg node python py dotnet cargo go docker kubectl curl cmd pwsh powershell uv java".split()
)

POWERSHELLS = ("pwsh", "powershell")
CMD = "cmd"
# These builtins of cmd.exe are aliases in PowerShell too, for cmdlets that do much the same.
CMD_BUILTINS = frozenset("type copy move ren dir md mkdir cd chdir pushd".split())
CMD_REMOVERS = frozenset("rd rmdir del erase".split())
