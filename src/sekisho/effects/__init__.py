"""The records that say what a call does: the commands that it starts, and the files and hosts that each one reaches.

Rules, modes, review, saved approvals, lint and suggestions all read these records, and none of them parses a command.
"""
