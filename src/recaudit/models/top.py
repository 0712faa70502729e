"""Find the highest scores of each row. Of equal scores, the one in the lowest column comes first."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from recaudit.pairs import places

# Fixed, because the last digits of a matrix product depend on the shape of the block.
BLOCK_CELLS = 2**20


def blocks(rows: int, columns: int) -> Iterator[slice]:
    """Yield slices of the rows, each with about a million cells."""
    size = max(32, BLOCK_CELLS // columns)
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))


def in_order(row: np.ndarray, column: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Return the positions that sort cells by row, then by falling score, and then by column."""
    if score.dtype != np.float32:
        return np.lexsort([column, -score, row])
    # One integer for each cell sorts several times faster than three keys. A block has far fewer than 2³¹ cells.
    bits = (-score + np.float32(0)).view(np.int32).astype(np.int64)
    level = np.where(bits < 0, -1 - (bits & 0x7FFFFFFF), bits) + 2**31
    return np.argsort((row * 2**32 + level) * (int(column.max(initial=0)) + 1) + column)


def best(scores: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row, column and place of each row's `depth` highest scores, in order, but never of a -inf."""
    width = min(scores.shape[1], 16 * depth)
    folds = scores.shape[1] // width
    # The depth-th largest of these maxima is a cheap lower bound on the depth-th largest score.
    maxima = scores[:, : folds * width].reshape(len(scores), folds, width).max(axis=1)
    place = max(width - depth, 0)
    bound = np.maximum(np.partition(maxima, place, axis=1)[:, place], np.finfo(scores.dtype).min)
    flat = np.flatnonzero(scores >= bound[:, None])
    row, value = flat // scores.shape[1], scores.ravel()[flat]
    # Sparse models tie on nearly every item; only the first few of a tie need sorting.
    tied = np.flatnonzero(value == bound[row])
    needed = np.ones(len(flat), bool)
    needed[tied[places(row[tied]) >= depth]] = False
    row, column = np.divmod(flat[needed], scores.shape[1])
    column = column[in_order(row, column, value[needed])]
    rank = places(row)
    return row[rank < depth], column[rank < depth], rank[rank < depth]


def leaders(scores: np.ndarray, depth: int) -> np.ndarray:
    """Return the columns that `best` would, as a row for each user that is padded with -1. It overwrites `scores`.

    For a short list, taking out the maximum again and again is the quicker way.
    """
    rows, columns = np.arange(len(scores)), np.empty((len(scores), depth), int)
    for place in range(depth):
        column = scores.argmax(axis=1)
        columns[:, place] = np.where(scores[rows, column] > -np.inf, column, -1)
        scores[rows, column] = -np.inf
    return columns


def padded(scores: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's stored scores and their columns, in the columns' order, padded with -inf and with -1."""
    scores.sort_indices()
    sizes = np.diff(scores.indptr)
    stored = np.arange(max(sizes.max(initial=0), 1)) < sizes[:, None]
    values, columns = np.full(stored.shape, -np.inf, np.float32), np.full(stored.shape, -1, np.int32)
    values[stored], columns[stored] = scores.data, scores.indices
    return values, columns


def strongest(scores: csr_array, depth: int) -> csr_array:
    """Keep the `depth` highest scores of each row, of those that are stored and not zero."""
    scores.eliminate_zeros()
    starts, sizes = scores.indptr, np.diff(scores.indptr)
    lowest = np.full(len(sizes), -np.inf, scores.dtype)
    # A few rows can be far longer than the rest, so padding them all to one length would be slower than this loop.
    for row in np.flatnonzero(sizes > depth).tolist():
        lowest[row] = np.partition(scores.data[starts[row] : starts[row + 1]], -depth)[-depth]
    kept = np.flatnonzero(scores.data >= np.repeat(lowest, sizes))
    found = csr_array((scores.data[kept], scores.indices[kept], np.searchsorted(kept, starts)), shape=scores.shape)
    found.sort_indices()
    rows, sizes = np.repeat(np.arange(len(sizes)), np.diff(found.indptr)), np.diff(found.indptr)
    tied = np.flatnonzero(found.data == lowest[rows])
    room = depth - sizes + np.bincount(rows[tied], minlength=len(sizes))
    found.data[tied[places(rows[tied]) >= room[rows[tied]]]] = 0
    found.eliminate_zeros()
    return found
