"""From a tool call to what it does."""
