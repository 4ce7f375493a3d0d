"""What a line might do."""
