"""The shell text behind a package script, a make target or a task. Each kind of file has a module with `recipes`.

A reader finds nothing only if there is nothing to run. Where a body may exist that it cannot find, it raises `Unsure`.
"""
