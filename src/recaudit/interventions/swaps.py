"""The inner loops of `most_useful`'s search by swaps, which are compiled because they run for every kept row."""

import numpy as np
from numba import njit

PASSES, CONTENDERS = 2, 60


@njit(cache=True)
def offer(scores: np.ndarray, columns: np.ndarray, score: float, column: int) -> None:
    """Put a column into a list that is kept best first, if it beats the last. Of equals, the earlier stays ahead."""
    place = len(scores) - 1
    if score <= scores[place]:
        return
    while place > 0 and score > scores[place - 1]:
        scores[place], columns[place] = scores[place - 1], columns[place - 1]
        place -= 1
    scores[place], columns[place] = score, column


@njit(cache=True)
def swapped(
    adds: np.ndarray, own: np.ndarray, n: int, worth: np.ndarray, discount: np.ndarray, cost: np.ndarray, bars: bool
) -> np.ndarray:
    """Start from the first `n` candidates, swap each in turn for the best one, and return those that are kept.

    Args:
        adds: What each candidate adds to the score of each column.
        own: The column of each candidate's own item.
        n: The number to keep.
        worth: What each column is worth in a list.
        discount: The weight of each place of a list.
        cost: What keeping each candidate costs.
        bars: Whether a kept item is barred from the list.
    """
    candidates, width = adds.shape
    kept, is_kept = np.arange(n), np.zeros(width, np.bool_)
    scores, most_added = np.zeros(width, np.float32), adds[0].copy()
    for candidate in range(candidates):
        is_kept[own[candidate]] = candidate < n
        for column in range(width):
            most_added[column] = max(most_added[column], adds[candidate, column])
            scores[column] += adds[candidate, column] if candidate < n else np.float32(0)
    reach, contenders = np.empty(CONTENDERS, np.float32), np.zeros(CONTENDERS, np.int64)
    top_scores, top = np.empty(len(discount), np.float32), np.zeros(len(discount), np.int64)

    for _ in range(PASSES):
        changed = False
        for place in range(n):
            before = kept[place]
            is_kept[own[before]] = False
            # Only the columns that some candidate could lift near the top need to be ranked.
            reach[:] = -np.inf
            for column in range(width):
                scores[column] -= adds[before, column]
                if not (bars and is_kept[column]):
                    offer(reach, contenders, scores[column] + most_added[column], column)

            best_value = -np.inf
            for candidate in range(candidates):
                if is_kept[own[candidate]]:
                    continue
                top_scores[:] = -np.inf
                for rank in range(CONTENDERS):
                    if reach[rank] <= top_scores[-1]:
                        break
                    column = contenders[rank]
                    if not (bars and column == own[candidate]):
                        offer(top_scores, top, scores[column] + adds[candidate, column], column)
                value = -cost[candidate]
                for rank in range(len(top)):
                    value += worth[top[rank]] * discount[rank] if top_scores[rank] > -np.inf else 0
                if value > best_value:
                    best_value, kept[place] = value, candidate

            is_kept[own[kept[place]]] = True
            for column in range(width):
                scores[column] += adds[kept[place], column]
            changed |= kept[place] != before
        if not changed:
            break
    return kept
