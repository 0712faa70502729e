"""Give the libraries a place for their caches where the home folder cannot be written, as under `docker --user`."""

import os
from pathlib import Path


def use_a_writable_cache() -> None:
    """Point Snakemake, numba and matplotlib at the working directory, unless their usual folder will do."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    nearest = next(folder for folder in (usual, *usual.parents) if os.path.exists(folder))
    if not (usual.is_absolute() and nearest.is_dir() and os.access(nearest, os.W_OK)):
        own = Path(".snakemake/cache").absolute()
        os.environ["XDG_CACHE_HOME"] = str(own)
        # For lack of a folder for its settings, matplotlib would warn in every process.
        os.environ.setdefault("MPLCONFIGDIR", str(own / "matplotlib"))
