"""What PowerShell's commands are called and what they do. No other package knows a cmdlet by name.

`model.py` has the fields of an entry, `table.py` the entries and `aliases.py` their other names. `names.py` finds an
entry, and spells a command in the one way in which rules are compared. `native.py` has the programs that PowerShell
treats specially, and `shells.py` reads the command lines of a new PowerShell and of cmd.exe.
"""
