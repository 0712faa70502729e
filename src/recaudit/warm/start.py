"""Start the warm server for one run of the workflow."""

import atexit
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress

from recaudit.warm.client import ADDRESS

COLD = "RECAUDIT_COLD"
THREADS = ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")
# By default, the memory of each large array is asked of the system and given back, which takes a tenth of a job.
MALLOC = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27), "MALLOC_TOP_PAD_": str(2**24)}
# Importing pyarrow would start a thread, and only a process with a single one is safe to fork.
NO_THREAD = {"JE_ARROW_MALLOC_CONF": "background_thread:false"}


def start(python: str, local: bool) -> None:
    """Start it with this shell command for Python, if the jobs run here and in this environment.

    Only on Linux can a process that has these libraries be forked safely.
    """
    os.environ.pop(ADDRESS, None)
    if not local or sys.platform != "linux" or os.environ.get(COLD):
        return
    # Without a folder for the socket, or with too long a path for one, the jobs start cold.
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        # Only this user can enter the folder.
        address = os.path.join(folder := tempfile.mkdtemp(prefix="recaudit-"), "jobs")
        try:
            listener.bind(address)
        except OSError:
            os.rmdir(folder)
            return
        listener.listen(1024)
        server = subprocess.Popen(
            f"exec env {python} -m recaudit.warm.server {listener.fileno()}",
            shell=True,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=MALLOC | NO_THREAD | os.environ | {f"{library}_NUM_THREADS": "1" for library in THREADS},
        )
        os.environ[ADDRESS] = address
        atexit.register(server.communicate)
