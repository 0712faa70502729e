"""Notice that a run was stopped from outside, by Ctrl-C or a time limit, so that no job is blamed for it."""

import signal
import sys
import threading
from functools import partial
from types import FrameType
from typing import Any

SIGNALS = (signal.SIGINT, signal.SIGTERM)
STOPPED = "Stopped. Finished steps are kept: run the same command again, and it goes on from here."
stopped = threading.Event()


def while_planning() -> None:
    """Leave at once on a signal, since no job runs yet. `recaudit run` holds signals back until this is in place."""

    def leave(number: int, frame: FrameType | None) -> None:
        print("Stopped before any job started.", file=sys.stderr, flush=True)
        sys.exit(128 + number)

    if threading.current_thread() is threading.main_thread():
        for number in SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, leave)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)


def while_running() -> None:
    """Note a signal, and then let Snakemake wind its jobs down as it would."""

    def note(then: Any, number: int, frame: FrameType | None) -> None:
        stopped.set()
        then(number, frame)

    if threading.current_thread() is threading.main_thread():
        for number, then in zip(SIGNALS, (signal.default_int_handler, signal.getsignal(signal.SIGTERM)), strict=True):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, partial(note, then))
