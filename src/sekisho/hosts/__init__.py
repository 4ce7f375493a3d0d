"""Sekisho inside an agent: the hook for agent CLIs, its installation, and the adapters in `frameworks/`."""
