"""Text to trees: bash, PowerShell, sed, awk and jq. Nothing here knows about permissions or looks at the disk."""
