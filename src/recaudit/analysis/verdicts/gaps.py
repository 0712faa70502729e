"""Are the groups of users served alike?"""

import pandas as pd

from recaudit.analysis.answers.gaps import clearest, gap_figure, mostly_missing, on_full_data
from recaudit.analysis.arms import Arm
from recaudit.answers import Verdict

WHY = "Users with more hidden records score higher whatever the recommender."


def gap_verdict(baseline: Arm, results: pd.DataFrame, participation: pd.DataFrame) -> Verdict:
    """Judge the main grouping on full data. The two tables are those of the baseline's dataset."""
    grouping, points = baseline.main_grouping, {}
    remedy = "" if baseline.cutoffs else " Set `holdout` to give everyone equally many."
    if len(baseline.compared(grouping)) < 2:
        answer = "The study cannot say, since fewer than two groups have enough users who could be tested."
    elif baseline.confounded(grouping):
        answer = "The study cannot say, since more active users have more hidden records."
        points["Why"] = f"{WHY}{remedy} To compare other groups, name a table of them under the dataset's `users`."
    else:
        groups = on_full_data(baseline, results, grouping)
        row, largest = clearest(groups)
        points["Size"] = (
            f"The quality is {row['ndcg']:.3f} for “{row['group']}” and {largest['ndcg']:.3f} for “{largest['group']}”."
        )
        if pd.isna(row["adjusted_gap"]):
            answer = "The study cannot say, since the groups differ too much in their numbers of hidden records."
            points["Why"] = WHY + remedy
        else:
            points["Size"] += f" {WHY} Among users with equally many, the gap is {gap_figure(row, 'adjusted_gap')}."
            answer = "No difference beyond chance was found, which does not prove that there is none."
            side = "worse" if row["adjusted_gap"] < 0 else "better"
            gets = f"{side} recommendations than the group “{largest['group']}”"
            if row["gap_p"] < 0.05 and row["adjusted_gap_low"] * row["adjusted_gap_high"] > 0:
                answer = f"No. The group “{row['group']}” gets {gets}."
            elif row["gap_p"] < 0.05 and len(groups) == 2:
                answer = (
                    f"Probably not. The group “{row['group']}” seems to get {gets}, but the gap's range includes 0."
                )
            elif row["gap_p"] < 0.05:
                answer = "Probably not, but it is unclear which group is worse served."
            points["Certainty"] = (
                f"If all groups were served alike, chance would give such gaps with p = {row['gap_p']:.2g}."
            )
        points["Conditions"] = f"This is for the recommender “{baseline.model}” with all the data."
    if missing := mostly_missing(baseline, participation, grouping):
        points["Left out"] = " ".join(missing)
    return Verdict(question=f"Are the groups of users by {grouping} served alike?", answer=answer, points=points)
