"""The arguments of the hook's parent. Linux is covered by the tests that start the hook."""

import sys

from sekisho.hosts.parent import split_sysctl


def test_the_arguments_are_found_in_what_macos_gives():
    data = (3).to_bytes(4, sys.byteorder) + b"/bin/claude\0\0\0claude\0--tools\0\0HOME=/h\0"
    assert split_sysctl(data) == ["claude", "--tools", ""]
