"""Run each job in a fork of this process: `python -m recaudit.warm.server DESCRIPTOR`, which is a listening socket.

The server runs no job itself, so none can affect another. It ends when its standard input does, which is when
Snakemake has gone, however that came about.
"""

import fcntl
import gc
import marshal
import os
import select
import signal
import socket
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module, invalidate_caches
from pathlib import Path

FIRST = ("recaudit.job", "recaudit.context", "pyarrow.parquet", "pyarrow.pandas_compat")
# Only these are known to be safe to fork. A user's own modules are imported afresh by each job.
SAFE = {
    *("recaudit", "numpy", "scipy", "pandas", "pyarrow", "pydantic", "psutil", "numba", "optuna", "torch", "recbole"),
    *("matplotlib", "seaborn", "jinja2", "pymoo"),
}


def preload(names: Iterable[str]) -> None:
    """Import these modules, and note which version of recaudit's own each job will now get."""
    for name in names:
        # A job that needs it meets the same error, and reports it.
        with suppress(Exception):
            import_module(name)
    import_module("recaudit.job").note_loaded()
    gc.freeze()


def run_job(client: socket.socket, imported: socket.socket) -> None:
    """Become the job that a client describes, with its streams, its environment and its folder."""
    before = set(sys.modules)
    for ours, theirs in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(theirs, ours)
    script, log, environment, folder = marshal.load(client.makefile("rb"))
    # The client sends nothing more, so the next event on its socket is its end. The job then gets SIGIO, and stops.
    fcntl.fcntl(client, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(client, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([client], [], [], 0)[0]:
        return
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    tempfile.tempdir = None
    invalidate_caches()
    import_module("numpy.random").seed()
    with open(0, encoding="utf-8") as sys.stdin:
        status = import_module("recaudit.job").main(script, log)
    with suppress(OSError):
        imported.send(
            " ".join(name for name in sys.modules if name not in before and name.partition(".")[0] in SAFE).encode(),
            socket.MSG_DONTWAIT,
        )
    client.sendall(bytes([status]))


def serve(listener: socket.socket) -> None:
    """Fork a job for each client, and import from then on whatever two jobs have had to import."""
    reports, imported = socket.socketpair(type=socket.SOCK_DGRAM)
    needed: Counter[str] = Counter()
    jobs: set[int] = set()
    while sys.stdin not in (ready := select.select([sys.stdin, reports, listener], [], [])[0]):
        if reports in ready:
            needed.update(names := reports.recv(2**20).decode().split())
            if again := [name for name in names if needed[name] == 2]:
                preload(again)
            continue
        if FIRST[0] not in sys.modules:
            preload(FIRST)
        with listener.accept()[0] as client:
            if not (job := os.fork()):
                try:
                    listener.close()
                    run_job(client, imported)
                finally:
                    os._exit(0)
        jobs = {own for own in (*jobs, job) if not os.waitpid(own, os.WNOHANG)[0]}
    for job in jobs:
        # If Snakemake was killed, some still run. Only a job that has been waited for counts in the run's CPU time.
        os.kill(job, signal.SIGIO)
        os.waitpid(job, 0)


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM):
        # These are for the jobs. Unlike an ignored signal, a handler is not passed on to the programs that they start.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    gc.set_threshold(200_000)
    with socket.socket(fileno=int(sys.argv[1])) as listening:
        address = Path(listening.getsockname())
        try:
            serve(listening)
        finally:
            address.unlink()
            address.parent.rmdir()
    os._exit(0)
