"""The messages between Sekisho and the commands' parent. Each begins with one of these bytes."""

# On the control socket.
READY = b"r"  # Commands can start. In a sandbox it carries the proxy's port.
START = b"c"  # It carries a file that describes a command, a pipe for its exit status, and the command's own files.
SIGNAL = b"k"  # The number of a signal follows, which is for every process.
END = b"e"  # The number of a command follows, which is to be killed with all that it has started.
SIEVE = b"v"  # It carries a file with a new sieve. The answer says that it is in force.
NEW_SOCKET = b"s"  # An address family follows, and the answer carries a socket on the sandbox's own network.
MOUNTS = b"m"  # The answer carries the sandbox's table of mounts.

# The questions of the filter. A path follows each, and the answer is 1 if the policy guards it.
FOLDER = b"F"  # Could any name in this folder be guarded?
NAME = b"N"  # Is this file or folder guarded?
LINK = b"L"  # Is this name guarded, given that it is or becomes a link?
NEW_FOLDER = b"D"  # Is this name guarded, given that it becomes an empty folder?
REMOVAL = b"U"  # Is this file guarded, given that it is only removed?
READ_ONLY = b"R"  # A mount has already refused this write, so the question only puts it on record.

# Git wants to write one of the files that control it. The answer is 1 if Sekisho has written it in git's place.
GIT_FILE = b"G"
# Git was stopped at this guarded path, and what it had changed has been put back, wholly or in part.
UNDONE = b"W"
HALF_UNDONE = b"H"
# An address and a port on loopback follow, where nothing listens. The answer is a port that leads to the machine's
# own server there, or 0.
FORWARD = b"P"

STATE_DESCRIPTOR = 250  # Where a lasting shell's command finds the file in which it leaves its directory and variables.
