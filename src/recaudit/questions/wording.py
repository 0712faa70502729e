"""The words and figures that the answers' sentences share."""

import math
from collections.abc import Iterable

from recaudit.answers import Share
from recaudit.digits import with_interval
from recaudit.questions.base import Evidence, Limit
from recaudit.stats.intervals import Estimate

MORE = "What would tell"
"""The heading under which a verdict with too little evidence says what would supply more."""


def figure(value: float, low: float, high: float, spec: str) -> str:
    """Write a value with its 95% interval, or say that it has none."""
    if math.isnan(low):
        return "not measurable" if math.isnan(value) else f"{value:{spec}} (untested)"
    return "{} ({} to {})".format(*with_interval(value, low, high, spec))


def span(estimate: Estimate, spec: str, limits: tuple[float, float] = (-math.inf, math.inf)) -> str:
    """Write an estimate, with its interval cut to the values that it can take."""
    value, low, high = estimate.columns("value", limits).values()
    return figure(value, low, high, spec)


def percent(share: Share | None, spec: str = ".1%") -> str:
    """Write a share with its interval."""
    value, low, high = (
        math.nan if own is None else own for own in (share.model_dump().values() if share else [None] * 3)
    )
    return figure(value, low, high, spec)


def listing(words: Iterable[object]) -> str:
    """Join words as in "a, b and c"."""
    *first, last = map(str, words)
    return f"{', '.join(first)} and {last}" if first else last


def against(limit: Limit) -> str:
    """Set a figure beside its limit."""
    known = not math.isnan(limit.value)
    if limit.name in ("keep", "max_loss"):
        does = f"{'keeps' if limit.at_least else 'loses'} {limit.value:.1%} of {limit.label}"
        return f"it {does if known else 'cannot be judged'}, and `{limit.name}` is {100 * limit.bound:g}%"
    value, side = f"is {limit.value:.4g}" if known else "cannot be measured", "least" if limit.at_least else "most"
    return f"its {limit.label} {value}, and `{limit.name}` must be at {side} {limit.bound:g}"


def more_evidence(evidence: Evidence) -> str:
    """Say what would narrow an interval."""
    if evidence.thin:
        longer = "a longer `horizon_days`, more dates under `cutoff`, or " if evidence.cutoffs else ""
        users = f"{evidence.users:,} {'user' if evidence.users == 1 else 'users'}"
        return f"Only {users} could be tested, and too few of them had a hit. It takes {longer}data of more users."
    if evidence.cutoffs:
        return "More dates under `cutoff`, or data of more users, would narrow the range."
    return "Data of more users would narrow the range, and so would a larger test share under `split`, or more `seeds`."
