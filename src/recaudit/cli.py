"""The `recaudit` command, which works from any folder."""

import argparse
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from recaudit.caches import use_a_writable_cache
from recaudit.errors import InputError

CONFIG = "recaudit.yaml"


def percent(text: str) -> float:
    """Read a number from 0 to 100, with or without its sign."""
    if not 0 <= (value := float(text.removesuffix("%"))) <= 100:
        raise ValueError(text)
    return value


def days(text: str) -> float:
    """Read a number of days, up to ten years."""
    if not 0 <= (value := float(text)) <= 3653:
        raise ValueError(text)
    return value


def parser() -> argparse.ArgumentParser:
    """Describe the command line."""
    top = argparse.ArgumentParser(prog="recaudit", description="Audit data minimization and fairness in a recommender.")
    top.add_argument("--version", action="version", version=f"recaudit {version('recaudit')}")
    commands = top.add_subparsers(dest="command", required=True, title="commands")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        return commands.add_parser(name, help=summary, description=description, allow_abbrev=False)

    init = command("init", f"write a commented {CONFIG}, for your own file or else for the demo")
    init.add_argument("folder", type=Path, nargs="?", default=Path(), help="where to write it (default: here)")
    init.add_argument("--data", type=Path, metavar="FILE", help="your file of interactions")

    command("run", f"run the studies of ./{CONFIG}; options and targets go to Snakemake")

    check = command("check", "bring studies up to date, and exit with 1 if a limit is broken, or 2 on an error")
    check.add_argument("studies", nargs="*", metavar="STUDY", help="default: those that the config runs")
    check.add_argument("--cores", default="all", help="the most cores to use (default: all)")

    apply = command("apply", "split your log into keep.csv and delete.csv by a policy; the log is not changed")
    apply.add_argument("study", nargs="?", help="needed if the config has several")
    apply.add_argument("--as-of", metavar="DATE", help="the date from which a policy counts back; later rows are kept")
    apply.add_argument(
        "--policy",
        nargs="+",
        metavar="WORD",
        help="a study's entry, or such as: window days=60 (default: the study's, if it held on test)",
    )
    apply.add_argument("--dataset", help="needed if the study has several")
    apply.add_argument("--input", type=Path, metavar="FILE", help="another export with the dataset's columns")
    apply.add_argument("--out", type=Path, default=Path(), metavar="FOLDER", help="where to write (default: here)")
    apply.add_argument(
        "--delete-up-to",
        type=percent,
        metavar="PERCENT",
        help="allow this much (default: about what the study deleted)",
    )
    apply.add_argument(
        "--sql", metavar="DIALECT", help="also write delete.sql, for postgres, sqlite or another database"
    )
    apply.add_argument("--table", metavar="NAME", help="the table that the log was exported from, such as shop.events")

    verify = command("verify", "exit with 1 if an export has rows that a policy should have deleted, or 2 on an error")
    verify.add_argument("policy", type=Path, help="the policy.yaml that `recaudit apply` wrote")
    verify.add_argument("--input", type=Path, metavar="FILE", required=True, help="the export")
    verify.add_argument("--as-of", metavar="DATE", help="the date of the export")
    verify.add_argument(
        "--grace-days", type=days, default=0, metavar="DAYS", help="allow rows to be so late (default: 0)"
    )
    for own in (check, apply):
        own.add_argument("--configfile", type=Path, default=Path(CONFIG), metavar="FILE", help=f"default: {CONFIG}")
    return top


def main() -> None:
    """Carry out the command line. Each command's module is imported only if it is the one to run."""
    use_a_writable_cache()
    try:
        if sys.argv[1:2] == ["run"]:
            sys.exit(import_module("recaudit.commands.run").run(sys.argv[2:]))
        options = vars(parser().parse_args())
        name = options.pop("command")
        sys.exit(getattr(import_module(f"recaudit.commands.{name}"), name)(**options))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(130)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        # A broken limit is 1, so that a CI job can tell it from a mistake.
        sys.exit(2 if sys.argv[1] in ("check", "verify") else 1)
