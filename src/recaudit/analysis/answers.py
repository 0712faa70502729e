"""The results in plain sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from recaudit.analysis.arms import Arm, best_model, contest

NAMES = {
    "ndcg": "nDCG",
    "ndcg_held": "nDCG (history forgotten)",
    "map": "MAP",
    "mad": "MAD",
    "rsp": "RSP",
    "gini": "Gini",
    "ndcg_ratio": "worst-to-best group nDCG",
    "ugf_ndcg": "nDCG gap",
    "ugf_coverage": "coverage gap",
    "tail": "tail share",
}
Tables = dict[str, pd.DataFrame]


def named(metric: str) -> str:
    return NAMES.get(metric, metric)


def rows(table: pd.DataFrame, **wanted: Any) -> list[dict[str, Any]]:
    return [row for row in table.to_dict("records") if all(row[key] == value for key, value in wanted.items())]


def span(row: dict[str, Any], name: str, spec: str) -> str:
    """A value, and its 95% interval if it has one."""
    value, low, high = (row[f"{name}{end}"] for end in ("", "_low", "_high"))
    return f"{value:{spec}}" + ("" if np.isnan(low) else f" ({low:{spec}} to {high:{spec}})")


def budget_answers(best: Arm, tables: Tables, keep: float) -> Iterator[str]:
    own = rows(tables["budget"], dataset=best.dataset, model=best.model)
    for way, scope in dict.fromkeys((row["history"], row["scope"]) for row in own):
        options = [row for row in own if (row["history"], row["scope"]) == (way, scope)]
        # Chosen on validation: the smallest budget, then the highest lower end.
        row = min(
            options,
            key=lambda row: (
                np.inf if pd.isna(row["budget"]) else row["budget"],
                -np.nan_to_num(row["valid_kept_low"]),
            ),
        )
        goal = (
            f"{keep:.0%} of {best.model}'s nDCG{' in every group' if scope != 'overall' else ''}, with the history "
            f"{way}"
        )
        result = f"keeps {span(row, 'kept', '.0%')}" + (f" for {row['group']}" if row["group"] != "all" else "")
        if np.isnan(row["kept"]):
            continue
        if pd.isna(row["budget"]):
            yield (
                f"No tried n is enough on validation for {goal}. The nearest, {row['strategy']} with n = "
                f"{row['at_n']}, {result} on test."
            )
        else:
            yield (
                f"For {goal}, keep {row['budget']} rows a user by {row['strategy']}, deleting "
                f"{row['rows_deleted']:.0%} of their rows. "
                f"On test that {result}, nDCG {row['ndcg']:.3f}: "
                f"{'confirmed' if row['confirmed'] else 'not confirmed'}."
            )


def trade_off_answers(best: Arm, tables: Tables, questions: dict[str, Any]) -> Iterator[str]:
    for row in rows(tables["recommendations"], dataset=best.dataset, model=best.model):
        accuracy, fairness = named(row["accuracy"]), named(row["fairness"])
        limit = (
            f"a {100 * questions['max_loss']:g}% loss of {accuracy}"
            f"{' and the other limits' if questions['limits'] else ''}"
        )
        if pd.isna(row["run"]):
            yield f"No run of {best.model} stays within {limit}."
        elif row["run"] == "full":
            yield f"Within {limit}, no run of {best.model} improves {fairness} on validation."
        else:
            low, high = row["fairness_change_low"], row["fairness_change_high"]
            doubt = ", untested without varying seeds," if np.isnan(low) else ", within noise," * (low <= 0 <= high)
            yield (
                f"Within {limit}, {best.model}'s best run for {fairness} is {row['run']}. On test, {fairness} moves by "
                f"{span(row, 'fairness_change', '+.3f')} from {row['fairness_full']:.3f}"
                f"{doubt} "
                f"and {accuracy} by {span(row, 'accuracy_change', '+.4f')}"
                f"{'' if row['holds_on_test'] else ', which breaks the limit'}."
            )


def gap_answer(best: Arm, tables: Tables) -> str:
    grouping = best.runs[0].labels.columns[0]
    groups = rows(tables["group_results"], dataset=best.dataset, model=best.model, run="full", grouping=grouping)
    if len(groups) < 2:
        return f"Fewer than two groups by {grouping} are large enough to compare."
    low, high = (pick(groups, key=lambda row: row["ndcg"]) for pick in (min, max))
    # One question, fixed in advance: its answer must not depend on how many other runs the study has.
    verdict = "more than chance" if low["gap_p"] < 0.05 else "within chance"
    return (
        f"By {grouping}, {best.model}'s nDCG runs from {low['ndcg']:.3f} ({low['group']}) to {high['ndcg']:.3f} "
        f"({high['group']}): "
        f"{verdict} (permutation test, p = {low['gap_p']:.2g})."
    )


def answers(arms: list[Arm], pop: Arm, tables: Tables, questions: dict[str, Any]) -> list[str]:
    """For one dataset, about its best model."""
    best = best_model(arms)
    rivals, part = contest(arms)
    chosen = f", the best model on {'validation' if part == 'valid' else part},"
    first = (
        f"With full data, {best.model}{chosen if len(rivals) > 1 and not best.floor else ''} reaches nDCG "
        f"{span(best.estimate('ndcg').columns('ndcg', (0, 1)), 'ndcg', '.3f')}; pop reaches {pop.mean('ndcg'):.3f}."
    )
    return [
        first,
        *budget_answers(best, tables, questions["keep"]),
        gap_answer(best, tables),
        *trade_off_answers(best, tables, questions),
    ]
