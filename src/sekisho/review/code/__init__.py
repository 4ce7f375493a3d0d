"""What code can reach.

    reach    code that the agent wrote and runs itself: it may use nothing that reaches beyond the project's files
    python   the same for Python, by its syntax tree and its `python_names`
    paths    what both do with the files that code names
    search   code that is only built or tested, and scripts that were there before: it is searched for plain harm
    signs    the lines that such a search looks at
    written  that search, on all that the agent has written in the conversation

These guard against mistakes. Code that hides what it does can pass them, and only the sandbox holds against that.
"""
