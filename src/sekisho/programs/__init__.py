"""What each program does with its arguments. See `table.py` for the notation and `tables/` for the data."""
