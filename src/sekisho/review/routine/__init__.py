"""What clears a command. A check that has something against it raises `Unsure`, or adds a doubt to the review.

commands    by the command's action, with `own_code`, `tasks`, `packages` and `web` for the larger ones
unknowns    a command with unknown words that cannot matter, put into known ones
remote      commands that only look at something on another machine or in a container
jobs        stopping a job that the same line has started
arguments   whether a word given to the project's code points beyond the project
files       the files that any command reaches
scripts     the commands in a script of the project's own
tools       the host's tools other than the shell
outgoing    what the call as a whole would carry in or out
"""
