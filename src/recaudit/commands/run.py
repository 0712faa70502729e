"""`recaudit run`: start Snakemake on the workflow."""

import argparse
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from recaudit.cli import CONFIG
from recaudit.config.files import ConfigFile
from recaudit.errors import InputError
from recaudit.paths import ROOT
from recaudit.results.stopping import SIGNALS

OWN_OUTPUT = {"--full-output", "-n", "--dry-run", "--dryrun", "-np", "-p", "-q", "--quiet", "--verbose", "--logger"}
"""With any of these, the user wants Snakemake's output in place of our progress bar."""
HELP = f"""usage: recaudit run [TARGET ...] [OPTION ...]

Run the studies of ./{CONFIG}, and print their verdicts. Only what a change touches is computed again.

targets:
  STUDY               one study (default: all that the config runs)
  results/STUDY/FILE  the study that has this file
  clean               remove what no study needs from the cache

options:
  --configfile FILE   another config; name any target before this
  --cores N           the most cores to use (default: all)
  -n, --dry-run       list the jobs that would run
  --profile slurm     run the jobs on a Slurm cluster
  --unlock            release the lock that a killed run left
  --full-output       show Snakemake's own output in place of the progress bar
  -h, --help          show this help

Any other option goes to Snakemake, and `snakemake --help` lists those."""


def refuse_unreadable(options: list[str]) -> None:
    """Read the config files first. Snakemake does so before the workflow starts, and names no line if it cannot."""
    parser = argparse.ArgumentParser(prog="recaudit run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", type=Path, default=[])
    problems = []
    for path in parser.parse_known_args(options)[0].configfile:
        try:
            ConfigFile(path)
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\nError: ".join(problems))


def snakemake(options: list[str]) -> list[str]:
    """Return the command that runs the workflow with these options."""
    options = [
        str(ROOT / "profiles/slurm") if (before, option) == ("--profile", "slurm") else option
        for before, option in zip(["", *options], options, strict=False)
    ]
    # Ours go last: Snakemake would take a target that follows them for one of their values.
    if not any(option.startswith("--configfile") for option in options):
        if not Path(CONFIG).exists():
            raise InputError(f"there is no {CONFIG} here. Make one with `recaudit init`, or give --configfile.")
        options += ["--configfile", CONFIG]
    refuse_unreadable(options)
    if not OWN_OUTPUT & set(options):
        options += ["--logger", "recaudit"]
    options = [option for option in options if option != "--full-output"]
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile"), *options]


def run(options: list[str]) -> NoReturn:
    """Become Snakemake, so that signals and the exit status are its own."""
    if {"-h", "--help"} & set(options):
        print(HELP)
        sys.exit()
    command = snakemake(options)
    # While Snakemake is being imported, Ctrl-C would give a traceback. The workflow lets the signals through again.
    signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    os.execv(sys.executable, command)
