"""The one-byte messages between Sekisho and the command's parent. Both sides import them from here."""

# On the control socket. Any other byte from Sekisho is the number of a signal to pass on.
READY = b"r"  # The command is about to start.
NEW_SOCKET = b"s"  # Sekisho asks for a socket on the sandbox's own network, and the answer carries one.

# The questions of the filter on writes. A path follows each, and the answer is 1 if the policy guards it.
FOLDER = b"F"  # Could any name in this folder be guarded?
NAME = b"N"  # Is this file or folder guarded?
LINK = b"L"  # Is this name guarded, given that it is or becomes a link?
READ_ONLY = b"R"  # A mount has already refused this write, so the question only puts it on record.
