"""The disk as a decision sees it: files, links, wildcards, ignore files and the state of a git repository."""
