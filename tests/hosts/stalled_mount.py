"""In a mount namespace: run a command while a FUSE mount takes requests and never answers them.

    stalled_mount.py FOLDER COMMAND...

Prints the command's exit status and standard error as JSON, or `null` if it does not end and close its streams.
Exits with status 77 where FUSE cannot be mounted.
"""

import ctypes
import json
import os
import struct
import subprocess
import sys
import threading

folder, *command = sys.argv[1:]
try:
    device = os.open("/dev/fuse", os.O_RDWR)
except OSError:
    sys.exit(77)
options = f"fd={device},rootmode=40000,user_id=0,group_id=0"
if ctypes.CDLL(None).mount(b"stalled", os.fsencode(folder), b"fuse", ctypes.c_ulong(0), options.encode()):
    sys.exit(77)

# Only the kernel's greeting is answered: with protocol 7.22 and no optional features.
(request_id,) = struct.unpack_from("Q", os.read(device, 2**20), 8)
os.write(device, struct.pack("IiQ", 40, 0, request_id) + struct.pack("IIIIHHI", 7, 22, 0, 0, 0, 0, 4096))


def swallow_requests():
    """Once a request has been taken, the process that made it cannot even be killed."""
    while True:
        os.read(device, 2**20)


threading.Thread(target=swallow_requests, daemon=True).start()
process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
try:
    errors = process.communicate(timeout=15)[1]
    print(json.dumps([process.returncode, errors]), flush=True)
except subprocess.TimeoutExpired:
    print("null", flush=True)
os._exit(0)  # This closes the device, which frees whatever still waits.
