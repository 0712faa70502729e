"""Run one rule's script: `python -m recaudit.job SCRIPT LOG`.

Standard input has two lines of JSON: the rule's files, and its settings. A study's would not fit on a command line.
The script writes into a scratch folder, and its files are then renamed into place, so none is ever half written.
"""

import errno
import gc
import json
import os
import runpy
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

if __name__ == "__main__" and signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
    # Until the job has a log, Ctrl-C ends it without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)

from recaudit.checksums import checksum
from recaudit.errors import InputError
from recaudit.store import RECORD, StepRecord

PLANNED = "RECAUDIT_CHECKSUMS"
"""The environment variable in which the workflow passes the checksums of the code and data that it planned with."""
# SIGIO tells a warm job that Snakemake has killed its client. Windows lacks it.
STOPPING = (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGIO", signal.SIGTERM))
DISK_FULL = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


@dataclass
class Job:
    """What a script is given. Its `main(job)` writes every output, and returns the step's record."""

    input: dict[str, Path]
    """The rule's input files by name. An optional one that this job lacks is absent."""
    gathered: dict[str, list[Path]]
    """The rule's inputs that are lists of files."""
    output: dict[str, Path]
    settings: dict[str, Any]
    raw: dict[str, str]
    """The files from outside the cache, such as the user's own."""


LOADED: dict[str, str] = {}
"""The checksums that recaudit's files had when the warm server imported them."""


def loaded_files() -> set[str]:
    """Return the source files of the imported modules."""
    return {
        path
        for module in list(sys.modules.values())
        if isinstance(path := getattr(module, "__dict__", {}).get("__file__"), str)
    }


def note_loaded() -> None:
    """Remember what recaudit's imported files are like. Later jobs run that code, whatever becomes of the files."""
    own = (path for path in loaded_files() - LOADED.keys() if path.startswith(os.path.dirname(__file__)))
    LOADED.update({path: checksum(path) for path in own})


def refuse_changes(raw: dict[str, str], script: str) -> None:
    """Raise if the job's data or code is not what was planned, since its result would get the wrong key."""
    planned = json.loads(os.environ.get(PLANNED, "{}"))
    for path in planned.keys() & {*raw.values(), script, *loaded_files()}:
        if (LOADED.get(path) or checksum(path)) != planned[path]:
            raise InputError(f"{path} changed while the workflow was running. Run it again.")


def run(script: str, files: dict[str, Any], settings: dict[str, Any]) -> None:
    """Call the script's `main`, and put its outputs and its record in place."""
    outputs = {name: Path(path) for name, path in files["output"].items()}
    folder, started = outputs["record"].parent, time.monotonic()
    # Frequent garbage collection finds nothing during the large imports, and slows every job.
    gc.set_threshold(200_000)
    main: Callable[[Job], StepRecord] = runpy.run_path(script)["main"]
    # What has been imported stays to the end, so no collection need go through it.
    gc.freeze()
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        scratch = Path(name)
        job = Job(
            input={name: Path(path) for name, path in files["input"].items() if isinstance(path, str)},
            gathered={
                name: list(map(Path, paths)) for name, paths in files["input"].items() if isinstance(paths, list)
            },
            output={name: scratch / path.name for name, path in outputs.items()},
            settings=settings,
            raw=files["raw"],
        )
        record = main(job)
        refuse_changes(job.raw, script)
        written = sorted(path for path in scratch.rglob("*") if path.is_file())
        record.written = {path.relative_to(scratch).as_posix(): path.stat().st_size for path in written}
        record.cpu_seconds, record.peak_mb = time.process_time(), peak_mb()
        cost = {
            "s": round(time.monotonic() - started, 4),
            "max_rss": record.peak_mb,
            "cpu_time": round(record.cpu_seconds, 4),
        }
        (folder / "cost.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in (cost, cost.values())))
        job.output["record"].write_text(record.model_dump_json(), encoding="utf-8")
        for output in sorted(outputs, key=lambda output: outputs[output].name == RECORD):
            job.output[output].replace(outputs[output])


def peak_mb() -> int:
    """Return the most memory that this process has held."""
    import resource

    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def stop(*_: object) -> None:
    """Unwind the job, and let no second signal interrupt it while it removes its scratch files."""
    for number in STOPPING:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def logged(work: Callable[[], None], log: str) -> int:
    """Do the work with its output in `log`, and return the exit status. After a failure, the last line says why."""
    details = ""
    try:
        for number in STOPPING:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, stop)
        with open(log, "w", encoding="utf-8", buffering=1) as stream, redirect_stdout(stream), redirect_stderr(stream):
            work()
        return 0
    except KeyboardInterrupt:
        with suppress(OSError), open(log, "a", encoding="utf-8") as stream:
            print("Error: the job was stopped from outside, as by a time limit.", file=stream)
        return 1
    except InputError as error:
        message = str(error)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            message = f"cannot write a result: {os.strerror(error.errno)}. Make room, and run again."
        else:
            message, details = f"{type(error).__name__}: {error} (traceback in {log})", traceback.format_exc()
    line = f"Error: {' '.join(message.split())}"
    print(line, file=sys.stderr, flush=True)
    # On a full disk the log cannot be written either.
    with suppress(OSError), open(log, "a", encoding="utf-8") as stream:
        print(details + line, file=stream)
    return 1


def main(script: str, log: str) -> int:
    """Run the job that standard input describes, and return its exit status."""
    files, settings = map(json.loads, sys.stdin)
    # The user's modules come last, so that none of their files hides the standard library or a package.
    sys.path.append(os.getcwd())
    return logged(lambda: run(script, files, settings), log)


if __name__ == "__main__":
    # Everything is on disk by now, and unloading torch in the usual way takes half a second.
    os._exit(main(*sys.argv[1:]))
