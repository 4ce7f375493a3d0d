"""The entries of the catalogue, in one module for each family of programs. Each module has a list `PROGRAMS`."""
