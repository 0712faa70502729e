"""Choose one setting of a model for all seeds."""

import numpy as np

from recaudit.errors import InputError
from recaudit.job import Job
from recaudit.models.tuning import at_an_edge
from recaudit.records import RankingRecord


def main(job: Job) -> RankingRecord:
    """Take the best mean on validation. A setting that diverged under any seed is passed over."""
    searches = [RankingRecord.read(path).trials for path in job.gathered["searches"]]
    means = np.array([[trial.valid_ndcg for trial in trials] for trials in searches], float).mean(axis=0)
    if np.isnan(means).all():
        raise InputError("Every setting diverged under one seed or another.")
    winner = searches[0][int(np.nanargmax(means))].settings
    return RankingRecord(settings=winner, at_an_edge=at_an_edge(job.settings["space"], winner))
