"""Check everything that can be checked before a job starts."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from recaudit.config.load import load
from recaudit.config.mistakes import ConfigError
from recaudit.errors import InputError
from recaudit.plan.studies import Plan


def checked_plan(user: dict[str, Any], files: Sequence[Path]) -> Plan:
    """The plan; or a message and an exit, since Snakemake would bury it under a traceback."""
    try:
        return Plan(load(user))
    except InputError as error:
        sys.exit(f"Error: {error.located(files) if isinstance(error, ConfigError) else error}")
