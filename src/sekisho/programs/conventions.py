"""What is known of programs that have no entry in the catalogue."""

# The options with which programs usually take a command, or code.
CODE_OPTIONS = frozenset("-c -e -x --cmd --command --eval --exec --execute --run".split())
# After one of these words, a program may well run whatever follows.
RUNNING_WORDS = frozenset("run exec execute x dlx eval foreach each shell ssh spawn call do with".split())
# The PowerShell commands that run code which they are given.
CODE_CMDLETS = frozenset(
    """invoke-expression invoke-command invoke-item start-process start-job start-threadjob add-type new-object
    import-module""".split()
)
