"""What the verdicts and the audit say about groups and their users, from tables that are made by hand."""

import pandas as pd
import pytest

from recaudit.questions.audit.of_the_data import participation_check
from recaudit.questions.groups.decide import judged
from recaudit.runs.people import FATES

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
    ((_, finding),) = participation_check(PARTICIPATION, False)
    assert finding.startswith("20 of 100 users were not evaluated")
    assert finding.endswith(
        "By gender: 10 of 40 in F, 12 of 60 in M. Each of these counts is from its own worst repeat. "
        "Another 50 were not drawn to be evaluated, which was left to chance."
    )


@pytest.mark.parametrize(
    ("names", "p", "low", "high", "status"),
    [
        ("MF", 0.001, -0.1, -0.01, "a real difference"),
        ("MF", 0.001, -0.1, 0.01, "too little evidence"),
        ("MFX", 0.001, -0.1, 0.01, "a real difference"),
        ("MF", 0.2, -0.1, -0.01, "too little evidence"),
        ("MF", 0.2, -0.014, 0.01, "no difference that matters"),
    ],
)
def test_a_gap_is_real_only_if_its_test_and_its_range_agree(names, p, low, high, status):
    gap = {"adjusted_gap": (low + high) / 2, "adjusted_gap_low": low, "adjusted_gap_high": high, "gap_p": p}
    assert judged(pd.DataFrame({"group": list(names), "against": "M", "ndcg": 0.3} | gap), 0.05, False)[0] == status
