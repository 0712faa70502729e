"""Measure what one simple attacker learns from the rows that a policy keeps."""

import pandas as pd

from recaudit.context import Known, needed
from recaudit.interventions.planned import kept_rows
from recaudit.job import Job
from recaudit.privacy.rows import attack
from recaudit.protocol.seen import read_audience
from recaudit.records import AttackRecord
from recaudit.store import read_table


def main(job: Job) -> AttackRecord:
    """Attack the kept rows, or without a policy all of them."""
    train, audience = read_table(job.input["train"], compact=True), read_audience(job.input["users"])
    kept = read_table(job.input["kept"], compact=True) if "kept" in job.input else train
    known, policy = Known.read(job.input), job.settings.pop("policy", None)

    def choose(without: pd.Index) -> pd.DataFrame:
        return kept_rows(read_table(job.input["train"]), job.input, policy, known.without_groups_of(without))[0]

    group = needed(known.user_groups, "groups").iloc[:, 0]
    return attack(train, kept, audience, group, choose=choose if policy else None, **job.settings)
