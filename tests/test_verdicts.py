"""What the verdicts and the audit say about groups and their users, from tables that are made by hand."""

from types import SimpleNamespace

import pandas as pd
import pytest

from recaudit.analysis.audit.data import participation_check
from recaudit.analysis.people import FATES
from recaudit.analysis.verdicts.gaps import gap_verdict

PARTICIPATION = pd.DataFrame(
    [
        (1, "F", 40, 10, 3, 0, 7, 20),
        (1, "M", 60, 20, 0, 0, 10, 30),
        (2, "F", 40, 12, 0, 0, 7, 21),
        (2, "M", 60, 19, 2, 0, 10, 29),
    ],
    columns=["seed", "group", "users", *FATES],
).assign(grouping="gender")


def test_the_audit_accounts_for_every_user_who_was_not_evaluated():
    ((_, finding),) = participation_check(PARTICIPATION)
    assert finding.startswith("20 of 100 users were not evaluated")
    assert finding.endswith(
        "By gender: 10 of 40 in F, 12 of 60 in M. Each of these counts is from its own worst repeat. "
        "Another 50 were not drawn to be evaluated, which was left to chance."
    )


@pytest.mark.parametrize(
    ("names", "p", "high", "answer"),
    [
        ("MF", 0.001, -0.01, "No. The group “F” gets worse recommendations than the group “M”."),
        ("MF", 0.001, 0.01, "Probably not. The group “F” seems to get worse recommendations than the group “M”, but"),
        ("MFX", 0.001, 0.01, "Probably not, but it is unclear which group is worse served."),
        ("MF", 0.2, -0.01, "No difference beyond chance was found"),
    ],
)
def test_a_gap_is_called_real_only_if_its_test_and_its_range_agree(names, p, high, answer):
    baseline = SimpleNamespace(
        main_grouping="gender", model="ease", cutoffs=[], compared=lambda _: names, confounded=lambda _: False
    )
    shared = {"model": "ease", "run": "full", "grouping": "gender", "compared": True, "against": "M", "ndcg": 0.3}
    gap = {"adjusted_gap": -0.05, "adjusted_gap_low": -0.1, "adjusted_gap_high": high, "gap_p": p}
    results = pd.DataFrame({"group": list(names)} | shared | gap)
    assert gap_verdict(baseline, results, PARTICIPATION).answer.startswith(answer)
