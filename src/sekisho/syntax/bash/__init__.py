"""Bash text to a syntax tree with spans. This package knows nothing of permissions."""
