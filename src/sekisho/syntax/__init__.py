"""Text to trees: bash, PowerShell, and the small languages inside a command, such as sed, awk, jq and SQL.

Nothing here knows about permissions or looks at the disk.
"""
