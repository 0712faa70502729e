"""Search one user's rows for the few from which the proxy gives the best list."""

import numpy as np

from recaudit.interventions.proxy import DISCOUNT, Task, best

FEWEST_CANDIDATES = 80
WANTED, DECAY = 100, 15


def by_swaps(task: Task, n: int) -> np.ndarray:
    """Choose `n` rows when the deleted items can come back.

    It starts from the rows whose items would come back first. Each kept row in turn is then swapped for the candidate
    that gives the best list.
    """
    # Loading the compiler takes a while, and planning a study does not need it.
    from recaudit.interventions.swaps import swapped

    own_score = task.adds[:, : task.rows].sum(axis=0)
    candidates = best(own_score - task.cost * abs(own_score).max(), max(FEWEST_CANDIDATES, 2 * n))
    worth, cost = task.gain / np.float32(task.ideal), task.cost[candidates].astype(float) / n
    kept: np.ndarray = swapped(task.adds[candidates], candidates, n, worth, DISCOUNT, cost, task.exclude_seen != "none")
    return candidates[kept]


def forward(task: Task, n: int) -> np.ndarray:
    """Choose `n` rows, in order, when the history stays barred.

    Each step adds the row that most raises the correlation of the unseen items' scores with weights that fall by rank.
    """
    adds = task.adds[:, task.rows :].astype(float)
    if not adds.size:
        return np.arange(n)
    rank = np.arange(adds.shape[1])
    wanted = np.where(rank < WANTED, np.exp(-rank / DECAY), 0)
    adds, wanted = adds - adds.mean(axis=1, keepdims=True), wanted - wanted.mean()
    agreement, length = adds @ wanted / max(np.linalg.norm(wanted), 1e-12), (adds**2).sum(axis=1)
    total = np.zeros(adds.shape[1])
    kept: list[int] = []
    for size in range(1, n + 1):
        norms = np.sqrt(np.maximum(total @ total + 2 * adds @ total + length, 1e-18))
        value = (agreement[kept].sum() + agreement) / norms - task.cost / size
        value[kept] = -np.inf
        kept.append(int(np.argmax(value)))
        total += adds[kept[-1]]
    return np.array(kept)


def choose(task: Task, n: int) -> np.ndarray:
    """Return the positions of the `n` rows to keep."""
    return forward(task, n) if task.exclude_seen == "history" else by_swaps(task, n)


def fewest(task: Task, target: float) -> np.ndarray:
    """Return the fewest rows that are found to reach the target. Sizes grow by half until one does, then shrink."""
    too_few, size = 0, 1
    while size < task.rows and task.quality(kept := choose(task, size)) < target:
        too_few, size = size, size + max(1, size // 2)
    kept = kept if size < task.rows else np.arange(task.rows)
    while len(kept) - too_few > max(1, too_few // 10):
        fewer = choose(task, (too_few + len(kept)) // 2)
        too_few, kept = (too_few, fewer) if task.quality(fewer) >= target else (len(fewer), kept)
    return kept
