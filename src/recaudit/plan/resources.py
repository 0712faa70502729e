"""What a job asks of the scheduler, from the size of its input."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from recaudit.checksums import parquet_files
from recaudit.errors import InputError
from recaudit.models.halving import search_memory
from recaudit.plan.steps import Step
from recaudit.records import ReadRecord, SplitRecord

BASE_MB = 700
# Peak bytes for each row and each candidate, with room above what benchmarks/scale.py measures.
BYTES_PER_ROW = 150
BYTES_PER_CANDIDATE = 60
# The test of the gaps holds one metric of all runs at once, and two hundred shuffled copies of the labels.
BYTES_PER_USER_AND_RUN, BYTES_PER_USER = 40, 12_000


@dataclass
class Load:
    """How much data a job works on."""

    rows: int = 0
    users: int = 0
    items: int = 0
    listed_users: int = 0


def load_of(step: Step) -> Load:
    """Return nothing until the split exists. Snakemake asks again just before the job starts."""
    with suppress(FileNotFoundError, InputError):
        if split := step.inputs.get("split"):
            sizes = SplitRecord.read(Path(split.record)).sizes
            return Load(sizes.train_rows, sizes.users, sizes.items, sizes.minimizing_users)
        if read := step if step.stage == "read" else step.inputs.get("read"):
            return Load(ReadRecord.read(Path(read.record)).rows)
    return Load()


def unpacked_size(path: Path) -> int:
    """Estimate the bytes of an input as text. Compressed files grow on reading."""
    if path.is_dir():
        return sum(map(unpacked_size, parquet_files(path)))
    return path.stat().st_size * (4 if path.suffix in (".gz", ".parquet", ".xlsx") else 1)


def bytes_to_read(step: Step) -> int:
    """Estimate the memory that the step's files from outside the cache take."""
    return 12 * sum(unpacked_size(file.path) for file in step.files.values() if file.path.exists())


def memory_mb(step: Step) -> int:
    """Estimate the most memory that a job needs."""
    if step.stage in ("read", "lists"):
        # Last.fm is streamed, hence the cap.
        return BASE_MB + (1000 if "reader" in step.settings else bytes_to_read(step) // 2**20)
    if step.stage in ("aggregate", "report"):
        runs = len((step.inputs.get("tables") or step).settings["runs"])
        labelled = (own for own in step.inputs.values() if own.stage == "user_groups")
        users = max((load_of(own).listed_users for own in labelled), default=0)
        logs = (load_of(own).rows for own in step.inputs.values() if own.stage == "read")
        # One whole log at a time is read again, for the share of it that the chosen policy deletes.
        whole = 2 * BYTES_PER_ROW * max(logs, default=0) // 2**20 if step.settings.get("logs") else 0
        return 2 * BASE_MB + whole + runs + users * (runs * BYTES_PER_USER_AND_RUN + BYTES_PER_USER) // 2**20
    load = load_of(step)
    # A table of users or items can be far larger than the study's rows, and whatever needs the items' labels reads all.
    needed = load.rows * BYTES_PER_ROW + bytes_to_read(step.inputs.get("item_groups", step))
    if step.stage in ("train", "match_training", "validate", "match_reranking", "rerank", "evaluate"):
        training = step.inputs.get("ranking", step)
        needed += load.listed_users * training.settings.get("pool", 200) * BYTES_PER_CANDIDATE
    if step.stage in ("train", "match_training"):
        needed += search_memory(step.sized_by, load.users, load.items, load.rows)
    else:
        needed += sum(method.memory(load.users, load.items, load.rows) for method in step.sized_by)
    return BASE_MB + needed // 2**20


def minutes(step: Step) -> int:
    """Return a time limit for training. It is generous, since a job that is cut off loses all its work."""
    millions = load_of(step).rows / 1e6
    fits = 10 * len(step.settings.get("limits", ())) or step.settings.get("trials") or len(step.sized_by)
    return 30 + round(fits * millions * (90 if step.sized_by[0].stops_early else 3))
