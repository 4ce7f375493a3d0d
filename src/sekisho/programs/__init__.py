"""The catalogue: what each program does with its arguments. No other package knows a program by name.

`model.py` has the fields of an entry, and `families/` the entries. `catalogue.py` finds an entry, `arguments.py` reads
a command with it, and `run.py` turns what was read into effects.
"""
