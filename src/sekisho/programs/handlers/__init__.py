"""Programs whose arguments a table entry cannot describe.

`@module.function` among an entry's traits names a function of the `Run`, which takes over the operands.
`module.function` as a role names a function of the `Run` and one value.
"""
