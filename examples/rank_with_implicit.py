"""Rank with the `implicit` library's ALS, as a `command:` model: rank_with_implicit.py TRAIN USERS K LISTS."""

import sys

import numpy as np
import pandas as pd
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix

train, users, k, lists = sys.argv[1:]
# Ids are text, even if they look like 007 or NA.
events, wanted = (pd.read_csv(path, dtype=str, keep_default_na=False) for path in (train, users))
pairs = events.drop_duplicates(["user", "item"])
(row, user_ids), (column, item_ids) = pd.factorize(pairs["user"]), pd.factorize(pairs["item"])
matrix = csr_matrix((np.ones(len(pairs), np.float32), (row, column)))

model = AlternatingLeastSquares(factors=16, regularization=5, num_threads=1, random_state=0)
model.fit(matrix, show_progress=False)

# recaudit takes out the items that a user may not be shown, and K leaves room for that.
known = np.flatnonzero(user_ids.isin(wanted["user"]))
top, scores = model.recommend(known, matrix[known], N=min(int(k), len(item_ids)), filter_already_liked_items=False)
found = {"user": user_ids[known].repeat(top.shape[1]), "item": item_ids[top.ravel()], "score": scores.ravel()}
pd.DataFrame(found).to_csv(lists, index=False)
