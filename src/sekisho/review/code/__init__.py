"""What code can reach.

    reach      code that the agent wrote and runs itself: it may use nothing that reaches beyond the project's files
    python     the same for Python, by its syntax tree and its `python_names`
    compiled   the same for the lines that the agent has added to a compiled program
    paths      what `reach` and `python` do with the files that code names
    search     code that is only built or tested, and scripts that were there before: it is searched for plain harm
    signs      the lines that such a search looks at
    written    that search, on all that the agent has written in the conversation
    baseline   what a file held before the agent changed it, and for `manifests` what they fetched
    arms       the part of a shell script that its first argument picks

These guard against mistakes. Code that hides what it does can pass them, and only the sandbox holds against that.
"""
