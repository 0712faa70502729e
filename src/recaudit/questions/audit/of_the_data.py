"""Checks of the data, the split and the groups."""

import pandas as pd

from recaudit.data.origin import counted
from recaudit.protocol.pooling import POOLED
from recaudit.questions.audit.findings import Findings, naming, some
from recaudit.runs.people import FATES, LEFT_OUT, left_out, why_left_out
from recaudit.runs.repeat import Repeat
from recaudit.runs.results import DatasetResults
from recaudit.times import PLAUSIBLE, written


def split_checks(repeats: list[Repeat]) -> Findings:
    """Look for repeats, overlaps and unequal parts. Counts are the largest over the seeds."""
    splits = [repeat.records.split for repeat in repeats]
    merged = max(split.removed["repeated pairs merged"] for split in splits)
    # Across a cutoff, a pair may well occur again.
    repeated = max(split.sizes.repeated_rows - (split.sizes.test_in_train if split.period else 0) for split in splits)
    found = f"{merged:,} rows repeated a user-item pair and were merged." if merged else None
    yield "repeated pairs", f"{repeated:,} rows repeat a user-item pair, and were kept." if repeated else found

    test, valid = (
        max(split.sizes.test_in_train for split in splits),
        max(split.sizes.valid_in_train for split in splits),
    )
    test_rows, valid_rows = (
        max(split.sizes.test_rows for split in splits),
        max(split.sizes.valid_rows for split in splits),
    )
    found = (
        f"{test:,} of {test_rows:,} test rows ({test / test_rows:.0%}) and {valid:,} validation rows are also "
        "training rows."
    )
    if splits[0].period:
        dropped = [split.removed["held-out pairs that the user already had"] for split in splits]
        share = sum(dropped) / (sum(dropped) + sum(split.sizes.test_rows for split in splits))
        found = (
            f"{share:.0%} of the pairs after the cutoffs were dropped from the test, since the user already had them."
        )
        yield "repeats dropped from the test", found if share >= 0.05 else None
        return
    yield "overlap between the parts", found if test or valid else None
    found = (
        f"There are {valid_rows:,} validation rows and {test_rows:,} test rows. Minimization keeps a larger share of "
        "nDCG on the larger part, so validation predicts the test less well than with equal parts."
    )
    yield "held-out parts of unequal size", found if valid_rows and not 2 / 3 < valid_rows / test_rows < 3 / 2 else None


def oddity_checks(dataset: DatasetResults, repeats: list[Repeat]) -> Findings:
    """Look for crawlers and for stray times. The report is passed on, so it describes an account and gives no id."""
    shares = max((repeat.records.split.crawlers for repeat in repeats), key=sum)
    who = "One user holds" if len(shares) == 1 else f"{len(shares)} users hold"
    found = f"{who} {sum(shares):.1%} of the training rows, and far more rows or items than any usual user does."
    yield "accounts that are no single person", found if shares else None
    span, strays = dataset.read.span, dataset.read.stray_rows
    if span and PLAUSIBLE[0] <= span[0] <= span[1] < PLAUSIBLE[1]:
        found = f"The log runs from {written(span[0])[:10]} to {written(span[1])[:10]}, apart from "
        yield "stray times", f"{found}{counted(strays, 'row')} far outside that time." if strays else None


def group_checks(repeats: list[Repeat]) -> Findings:
    """Look for ids without a group, and for groups that are too small."""
    unmatched = {
        "users": max(repeat.records.user_groups.unmatched for repeat in repeats),
        "items": max(repeat.records.item_groups.unmatched for repeat in repeats),
    }
    found = [
        f"{count:,} {side} are not in their table, and have no group." for side, count in unmatched.items() if count
    ]
    yield "ids without attributes", " ".join(found) or None

    groups, key = pd.concat(repeat.groups for repeat in repeats).query("part == 'test'"), ["side", "grouping", "group"]
    # New users are left out by design, and have their own figures.
    unmeasured = groups.query("not measured and not (grouping == 'activity' and group == 'new')").drop_duplicates(key)
    small, bare = (
        [left_out_of_gaps(row) for _, row in own.iterrows()]
        for own in (unmeasured.dropna(subset="group"), unmeasured[unmeasured["group"].isna()])
    )
    yield "groups left out of the gaps: too small", naming("These count in no gap: {}.", small)
    if bare:
        yield "groups left out of the gaps: no label", naming("These count in no gap: {}.", bare)
    if len(tiny := groups.query("measured and size < 20").drop_duplicates(key)):
        template = "These groups count in the gaps, though they are so small that chance rules them: {}."
        names = (f"{row.group} ({row.size} {row.side}s)" for row in tiny.itertuples())
        yield "groups too small to measure", naming(template, names)


def left_out_of_gaps(row: pd.Series) -> str:
    """Describe a group that counts in no gap, without naming a small group of users."""
    members = f"{row['size']:,} {row['side']}{'' if row['size'] == 1 else 's'}"
    if pd.isna(row["group"]):
        return f"{members} with no {row['grouping']}"
    if row["group"] == POOLED:
        return f"{members} whose groups by {row['grouping']} are pooled for `min_group_size`"
    return f"{members} with {row['grouping']} {row['group']}"


def participation_check(table: pd.DataFrame, has_cutoffs: bool) -> Findings:
    """Say who was never evaluated, in all and in the groups that lost most. `table` is one dataset's."""
    groupings = list(table["grouping"].unique())
    key = [name for name in ("seed", "cutoff") if name in table and table[name].notna().all()]
    by_seed = table[table["grouping"] == groupings[0]].groupby(key)[["users", *FATES]].sum()
    lost = by_seed[list(LEFT_OUT)].sum(axis=1)
    found = [why_left_out(by_seed.iloc[lost.argmax()], "users")] if lost.any() else []
    for grouping in groupings:
        if len(groups := left_out(table, grouping)):
            counts = some(f"{row.lost:,} of {row.users:,} in {row.group}" for row in groups.itertuples())
            found.append(f"By {grouping}: {counts}.")
    if found and len(by_seed) > 1:
        found.append("Each of these counts is from its own worst repeat.")
    if found and (not_drawn := by_seed["not_drawn"].max()):
        found.append(f"Another {not_drawn:,} were not drawn to be evaluated, which was left to chance.")
    if has_cutoffs:
        yield "users who were never evaluated: after a cutoff", " ".join(found) or None
    else:
        yield "users who were never evaluated: in a split", " ".join(found) or None


def notes(dataset: DatasetResults, repeats: list[Repeat]) -> Findings:
    """Pass on what planning, reading and splitting had to say."""
    found = list(dataset.plan.notes)
    if (zeros := dataset.read.ratings_up_to_zero) and dataset.plan.protocol.positive_threshold is None:
        found.append(f"{zeros:,} ratings are 0 or less, and count as positive: no `positive_threshold` is set.")
    for records in (own for repeat in repeats for own in (repeat.rehearsal, repeat.records) if own):
        found += [*records.split.notes, *records.user_groups.notes, *records.item_groups.notes, *records.ranking.notes]
    for note in dict.fromkeys(found):
        yield "protocol", note
