"""Hand a job to the warm server, or else run it cold: `python -I -S client.py SCRIPT LOG`.

It imports next to nothing, not even recaudit, so that it starts in a hundredth of a second.
"""

import _signal  # type: ignore[import-not-found,unused-ignore]
import _socket
import marshal
import os
import sys

ADDRESS = "RECAUDIT_WARM"


def main(script: str, log: str) -> int:
    """Return the job's exit status."""
    if _signal.getsignal(_signal.SIGINT) != _signal.SIG_IGN:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    server = _socket.socket(_socket.AF_UNIX)
    try:
        # The server's libraries were set up for one thread.
        server.connect(os.environ[ADDRESS] if os.environ.get("OMP_NUM_THREADS") == "1" else "")
    except (KeyError, OSError):
        os.execv(sys.executable, [sys.executable, "-P", "-m", "recaudit.job", script, log])
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
    server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    server.sendall(marshal.dumps((script, log, dict(os.environ), os.getcwd())))
    if status := server.recv(1):
        return status[0]
    with open(log, "a", encoding="utf-8") as stream:
        print("Error: the job was killed or crashed. Most often, the machine ran out of memory.", file=stream)
    return 137


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
