import pandas as pd

from recaudit.errors import InputError
from recaudit.job import Job
from recaudit.metrics.evaluate import Evaluator, ties
from recaudit.pairs import distinct
from recaudit.protocol.items import Items
from recaudit.protocol.pool import Pool, Ranking
from recaudit.protocol.seen import Seen


def main(job: Job) -> None:
    k = job.params.pop("k")
    rows = {part: job.read("split", part, compact=True) for part in ("train", "valid", "test")}
    kept = job.read("kept", "train", compact=True) if "kept" in job.inputs else rows["train"]
    reranked = "reranked" in job.inputs
    names = ("held", "valid", "test") if reranked else ("ranking",)
    listed = {name: job.read("reranked" if reranked else "ranking", name, compact=True) for name in names}
    described = Items.read(job)
    users = distinct(job.read("split", "audience")["user"], rows["test"]["user"])
    items = described.facts.index.union(distinct(*(frame["item"] for frame in listed.values())))
    seen = Seen.of(rows.pop("train"), rows["valid"], kept, users, items)

    if reranked:
        pools = {view: Pool.of(frame, users, items, k) for view, frame in listed.items()}
    else:
        ranking = Ranking(listed.pop("ranking"), users, items)
        pools = {part: ranking.pool(k + 1, seen.excluded(job.params["exclude_seen"], part)) for part in rows}
        pools["held"] = ranking.pool(k, seen.held)
        job.info["ties"] = ties(pools["test"], k)

    evaluate = Evaluator(seen, job.read("users", "groups").set_index(" id").reindex(users), described, **job.params)
    results = {part: found for part in rows if (found := evaluate(pools[part].top(k), pools["held"], rows[part], part))}
    if "test" not in results:
        raise InputError(f"No user has a positive test row (positive_threshold: {evaluate.positive_threshold}).")
    job.write("lists", pools["test"].top(k).frame())
    job.write(
        "users", pd.concat({part: found.users for part, found in results.items()}, names=["part", "user"]).reset_index()
    )
    job.write("groups", pd.concat(found.groups.assign(part=part) for part, found in results.items()))
    job.info["metrics"] = {part: found.metrics for part, found in results.items()}
