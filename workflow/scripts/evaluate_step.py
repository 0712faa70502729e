"""Measure one run on the validation and test rows."""

import pandas as pd

from recaudit.checksums import checksum
from recaudit.context import Known
from recaudit.errors import InputError
from recaudit.job import Job
from recaudit.method import build
from recaudit.metrics.evaluate import Evaluator
from recaudit.metrics.lists import Conventions
from recaudit.pairs import among
from recaudit.protocol.labels import is_positive
from recaudit.protocol.pool import unstack_views
from recaudit.protocol.seen import Rows, read_audience
from recaudit.protocol.timing import older_than_all
from recaudit.records import EvaluationRecord
from recaudit.store import read_table, write_table


def without_a_few_newcomers(rows: pd.DataFrame, audience: pd.Index, rules: Conventions) -> pd.DataFrame:
    """Leave the new users out if they are a small group, whose figures would be everybody's less the known users'."""
    new = ~among(rows["user"], audience)
    evaluated = rows.loc[new & is_positive(rows, rules.positive_threshold), "user"].nunique()
    return rows[~new] if evaluated < rules.min_group_size else rows


def main(job: Job) -> EvaluationRecord:
    """Write the test lists, and both parts' results by user, by group and by block of users."""
    k, rules, seed = job.settings["k"], Conventions(**job.settings["protocol"]), job.settings["seed"]
    rows, audience = Rows.read(job.input, job.settings["deletes"]), read_audience(job.input["users"])
    listed = read_table(job.input.get("reranked") or job.input["ranking"], compact=True)
    metrics = {name: build(**spec) for name, spec in job.settings["metrics"].items()}
    evaluate = Evaluator.of(listed, rows, audience, Known.read(job.input), metrics, rules, seed)
    users, seen, held_out = evaluate.context.users, evaluate.seen, {"valid": rows.valid, "test": rows.test}
    if "reranked" in job.input:
        pools, tied = unstack_views(listed, users, evaluate.context.items, k), None
    else:
        pools, tied = evaluate.top(listed, k)
    if "strangers" in job.input:
        # No model may know who will be new after a cutoff, so those users get their list only here.
        popular = read_table(job.input["strangers"]).set_index("item")["score"]
        new = ~among(users, audience)
        pools = {view: pool.giving(new, popular) for view, pool in pools.items()}
        held_out = {part: without_a_few_newcomers(own, audience, rules) for part, own in held_out.items()}
    timed = rows.deleted and not rows.by_time and "timestamp" in rows.kept
    stale = {"older_than_kept": older_than_all(rows.test, rows.kept)} if timed else {}
    del rows, listed

    results = {part: found for part, own in held_out.items() if (found := evaluate(pools, own, part))}
    if seen.parts[0] not in results:
        part = "test" if "test" in seen.parts else "validation"
        raise InputError(f"No user has a positive {part} row (positive_threshold: {rules.positive_threshold}).")

    by_user = pd.concat({part: found.users for part, found in results.items()}, names=["part", "user"])
    write_table(pools[evaluate.main_view].frame(), job.output["lists"])
    write_table(by_user.reset_index(), job.output["by_user"])
    write_table(pd.concat(found.groups.assign(part=part) for part, found in results.items()), job.output["by_group"])
    write_table(
        pd.concat(found.replicates.assign(part=part) for part, found in results.items()), job.output["by_block"]
    )
    return EvaluationRecord(
        metrics={part: found.metrics | stale for part, found in results.items()},
        chance={part: found.chance for part, found in results.items()},
        ties=tied,
        lists_checksum=checksum(job.output["lists"]),
    )
