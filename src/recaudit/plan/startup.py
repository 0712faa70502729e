"""Check everything that can be checked before a job starts."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from recaudit.config.load import entries, load
from recaudit.config.mistakes import ConfigError
from recaudit.errors import InputError
from recaudit.plan.studies import Plan


def checked_plan(user: dict[str, Any], files: Sequence[Path]) -> Plan:
    """The plan; or a message and an exit, since Snakemake would bury it under a traceback."""
    try:
        config = load(user)
        return Plan(config, spare=config.studies.keys() - {*entries(user, "studies"), *config.run})
    except InputError as error:
        sys.exit(f"Error: {error.located(files) if isinstance(error, ConfigError) else error}")
