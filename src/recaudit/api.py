"""Use recaudit on data frames: minimize rows, re-rank and evaluate lists, and open a study's results.

Rows have columns `user`, `item` and optionally `rating` and `timestamp`. Lists have `user`, `item`,
and `rank` or `score` or both. They are checked and converted as the workflow's files are, and ids come back in the
type in which they were given.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from numbers import Integral
from typing import Any

import pandas as pd

from recaudit import registry
from recaudit.caches import use_a_writable_cache
from recaudit.config import protocol as keys
from recaudit.config.datasets import Dataset
from recaudit.config.methods import single
from recaudit.config.mistakes import validate
from recaudit.config.protocol import Protocol
from recaudit.context import Known
from recaudit.data import frames
from recaudit.data.layout import MISSING_LABELS
from recaudit.errors import InputError
from recaudit.interventions.base import Intervention
from recaudit.interventions.period import conditions_of
from recaudit.method import build
from recaudit.metrics.base import Metric
from recaudit.metrics.evaluate import Evaluation, Evaluator
from recaudit.metrics.lists import Conventions
from recaudit.models.lists import check, in_order
from recaudit.models.validation import validate as score_validation
from recaudit.pairs import distinct
from recaudit.privacy.rows import attack
from recaudit.protocol.groups import activity, group_table, match
from recaudit.protocol.items import ItemFacts, describe_items
from recaudit.protocol.seen import Rows
from recaudit.rerankers.base import Reranker
from recaudit.rerankers.views import Reranking
from recaudit.retention.select import Log, select
from recaudit.runs.published import compare, load
from recaudit.splitters.ready import ready_split
from recaudit.times import moment

__all__ = ["compare", "evaluate", "load", "minimize", "rerank"]
CHOSEN_BY = "recaudit"
use_a_writable_cache()


def minimize(
    rows: pd.DataFrame,
    strategy: str,
    n: int | None = None,
    seed: int = 1,
    *,
    user_groups: pd.Series | None = None,
    missing_labels: Sequence[str] = MISSING_LABELS,
    protocol: dict[str, Any] | None = None,
    as_of: str | date | None = None,
    time_unit: str = "s",
    date_format: str | None = None,
    missing_times: str = "error",
    **settings: Any,
) -> pd.DataFrame:
    """Return the rows that a strategy keeps, in their own order and with their own index.

    They are the rows that `recaudit apply` keeps. A limit on items keeps or drops all events of a pair together.

    Args:
        rows: The interactions.
        strategy: A built-in strategy such as `"most_recent"`, or your own as `"module:Class"`.
        n: The most items to keep for each user.
        seed: It breaks ties, and drives any randomness.
        user_groups: A label for each user, indexed by id. `least_revealing` needs it.
        missing_labels: The labels that mean no group.
        protocol: Settings of the protocol. `most_useful` reads `exclude_seen` and `positive_threshold`.
        as_of: The date from which a policy counts back. Later rows are kept. The default is the end of the rows, stray
            times aside.
        time_unit: The unit of timestamps that are epoch numbers: `"s"`, `"ms"`, `"us"` or `"ns"`.
        date_format: How timestamps are written, unless they are ISO dates.
        missing_times: With `"drop"`, a row whose time is missing or a placeholder is not judged, and so is kept.
        **settings: The strategy's other settings, such as `days` and `only` for `window`, or `rules` for `schedule`.
    """
    settings |= {} if n is None else {"n": n}
    method, rules = named(strategy, settings, registry.INTERVENTIONS, Intervention), validate(Protocol, protocol or {})
    clock: dict[str, Any] = {"time_unit": time_unit, "date_format": date_format, "missing_times": missing_times}
    validate(Dataset, clock | {"interactions": "rows"})
    try:
        now = None if as_of is None else moment(as_of)
    except ValueError as error:
        raise InputError(f"as_of: {error}.") from None
    if "groups" in method.needs and user_groups is None:
        raise InputError(f"{strategy} needs `user_groups` here: a series of labels, indexed by user.")

    def groups_of(own: pd.DataFrame) -> pd.DataFrame:
        return user_table(user_groups, distinct(own["user"]), missing_labels)

    rated = ["rating"] if rules.positive_threshold is not None or "rating" in method.needs else []
    every_row = frames.log(rows, rated, "timestamp" in method.needs or now is not None, **clock)
    every_row = every_row.join(frames.marked(rows, conditions_of(method), date_format))
    log = Log(every_row, pd.Series(True, every_row.index), "rating", rules, seed, groups_of)
    kept = rows[select(log, method, now).keep.to_numpy()]
    if "groups" in method.needs:
        # `evaluate` must be able to repeat the choice, since its attacker may not learn from the groups behind it.
        kept.attrs[CHOSEN_BY] = {"strategy": strategy, "seed": seed, "protocol": protocol} | clock | settings
    return kept


def rerank(
    lists: pd.DataFrame,
    train: pd.DataFrame,
    method: str,
    *,
    valid: pd.DataFrame | None = None,
    k: int = 10,
    user_groups: pd.Series | None = None,
    item_groups: pd.Series | None = None,
    providers: pd.Series | None = None,
    categories: pd.Series | None = None,
    missing_labels: Sequence[str] = MISSING_LABELS,
    protocol: dict[str, Any] | None = None,
    seed: int = 1,
    **settings: Any,
) -> pd.DataFrame:
    """Return the top `k` of each user's candidates under a re-ranker.

    Args:
        lists: The candidates.
        train: The training rows. Their items are left out of the candidates first.
        method: A built-in re-ranker such as `"equity"`, or your own as `"module:Class"`.
        valid: The validation rows, which `cpfair` learns from. Their items are left out of the lists too.
        k: The length of a list.
        user_groups: A label for each user, indexed by id. The default is thirds by activity.
        item_groups: A label for each item, indexed by id. The default is head and tail.
        providers: Each item's provider, indexed by id. The default is the item itself.
        categories: Each item's categories, joined by `|` and indexed by id. The default is as for a dataset.
        missing_labels: The labels that mean no group.
        protocol: Settings of the protocol, such as `{"pool": 100}`.
        seed: It breaks ties, and drives any randomness.
        **settings: The re-ranker's own settings.
    """
    check_length(k)
    reranker, rules = named(method, settings, registry.RERANKERS, Reranker), validate(Protocol, protocol or {})
    ranked, rows = ordered(lists, seed), compact(frames.interactions(train, "train"))
    check(ranked, distinct(rows["user"]), distinct(rows["item"]), "lists")
    rated = ["rating"] if rules.positive_threshold is not None else []
    held_out = rows.iloc[:0] if valid is None else frames.interactions(valid, "valid", rated)
    parts, validation = Rows(rows, held_out, rows.iloc[:0], rows), None
    if "validation" in reranker.needs:
        if valid is None:
            raise InputError(f"{method} learns from validation rows. Give them as `valid`.")
        validation = score_validation(ranked, parts, **rules.pick("positive_threshold", "exclude_seen", "pool"))
    users, items = distinct(ranked["user"]), distinct(ranked["item"], rows["item"], held_out["item"])
    by_item = {"item_groups": item_groups, "providers": providers, "categories": categories}
    known = Known(*grouped(rows, users, items, user_groups, by_item, missing_labels, rules, seed), validation)
    reranking = Reranking(ranked, parts, known, seed, rules.positive_threshold)
    excluded = reranking.seen.excluded(rules.exclude_seen, "test")
    result = reranking.lists(reranker, k, rules.pool, excluded, "test")[0].frame()
    return pd.DataFrame(result).assign(**{side: frames.own_ids(result[side], lists[side]) for side in ("user", "item")})


def evaluate(
    lists: pd.DataFrame,
    train: pd.DataFrame,
    test: pd.DataFrame,
    valid: pd.DataFrame | None = None,
    *,
    kept: pd.DataFrame | None = None,
    k: int = 10,
    user_groups: pd.Series | None = None,
    item_groups: pd.Series | None = None,
    providers: pd.Series | None = None,
    categories: pd.Series | None = None,
    missing_labels: Sequence[str] = MISSING_LABELS,
    protocol: dict[str, Any] | None = None,
    seed: int = 1,
    metrics: dict[str, Metric] | None = None,
) -> Evaluation:
    """Return every metric, as `.metrics`, `.users` and `.groups`.

    Args:
        lists: More than `k` items for each user, since seen items are left out first.
        train: The history before any minimization.
        test: The rows to score the lists on.
        valid: The validation rows, whose items are left out of the lists.
        kept: What `minimize` left of `train`. The items of the other rows are deleted, and so stay in the lists.
            Without it, all of `train` is taken to be still on file.
        k: The length of a list.
        user_groups: A label for each user, indexed by id. The default is thirds by activity.
        item_groups: A label for each item, indexed by id. The default is head and tail.
        providers: Each item's provider, indexed by id. The default is the item itself.
        categories: Each item's categories, joined by `|` and indexed by id. The default is as for a dataset.
        missing_labels: The labels that mean no group.
        protocol: Settings of the protocol, such as `{"positive_threshold": 4}`.
        seed: It breaks ties.
        metrics: Your own metrics by name, to measure beside the built-in ones.
    """
    check_length(k)
    rules, ranked = validate(Protocol, protocol or {}), ordered(lists, seed)
    rated = ["rating"] if rules.positive_threshold is not None or rules.mad_gain == "exponential" else []
    given = {"train": train, "valid": train.iloc[:0] if valid is None else valid, "test": test}
    parts = {name: compact(frames.interactions(rows, name, rated)) for name, rows in given.items()}
    split = ready_split(parts, seed, "rating", rules.duplicates, carve=0, order=rules.order)
    users, in_split = (distinct(*(rows[side] for rows in parts.values())) for side in ("user", "item"))
    check(ranked, users, in_split, "lists")
    by_item = {"item_groups": item_groups, "providers": providers, "categories": categories}
    labels, described = grouped(split.train, users, in_split, user_groups, by_item, missing_labels, rules, seed)
    on_file = split.train if kept is None else frames.interactions(kept, "kept")
    measures = {name: build(path, {}) for name, path in registry.METRICS.items()} | (metrics or {})
    rows, conventions = Rows(split.train, split.valid, split.test, on_file, deleted=True), rules.pick(*keys.EVALUATION)
    evaluator = Evaluator.of(
        ranked, rows, split.audience, Known(labels, described), measures, Conventions(**conventions), seed
    )
    # A notebook's results are not passed on, so its small groups keep their names.
    result = replace(evaluator, pools_groups=False)(evaluator.top(ranked, k)[0], split.test, "test")
    if result is None:
        raise InputError("No user has a positive test row.")
    chosen_by = None if kept is None else kept.attrs.get(CHOSEN_BY)

    def choose(without: pd.Index) -> pd.DataFrame:
        return frames.interactions(
            minimize(train, user_groups=labels.iloc[:, 0].drop(without), **chosen_by or {}), "kept"
        )

    group = labels.iloc[:, 0]
    attacked = attack(split.train, on_file, split.audience, group, rules.min_group_size, seed, chosen_by and choose)
    for name, (value, *replicates) in attacked.measures().items():
        result.metrics[name], result.replicates[name] = value, replicates
    result.users.index = pd.Index(frames.own_ids(result.users.index.to_series(), test["user"]), name="user")
    return result


def named(name: str, settings: dict[str, Any], builtin: dict[str, str], base: type) -> Any:
    """Return a built-in method by its name, or the user's own by `module:Class`."""
    return single(name, settings | ({"class": name} if ":" in name else {}), builtin, base, (name,)).method


def check_length(k: int) -> None:
    """Refuse a `k` that is no length."""
    if isinstance(k, bool) or not isinstance(k, Integral) or k < 1:
        raise InputError(f"`k` is the length of a list, so it must be a whole number of at least 1, not {k!r}.")


def ordered(lists: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Check and convert lists, and put them in order."""
    return in_order(compact(frames.lists(lists)), seed)


def compact(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with their ids as categories, so that each id is looked up once and not in every step."""
    return rows.astype({"user": "category", "item": "category"})


def user_table(labels: pd.Series, users: pd.Index, missing_labels: Sequence[str]) -> pd.DataFrame:
    """Check and convert the labels of the users."""
    frame = frames.groups(labels, "user_groups", missing_labels)
    match(frame, users, "user")
    return frame


def grouped(
    train: pd.DataFrame,
    users: pd.Index,
    items: pd.Index,
    by_user: pd.Series | None,
    by_item: dict[str, pd.Series | None],
    missing_labels: Sequence[str],
    rules: Protocol,
    seed: int,
) -> tuple[pd.DataFrame, ItemFacts]:
    """Return the users' labels and the facts about the items, as the workflow's steps would."""

    trained = distinct(train["user"])
    everyone = users.union(trained)
    labels = group_table(
        activity(train, everyone, trained),
        None if by_user is None else user_table(by_user, users, missing_labels),
        [["activity" if by_user is None else "group"]],
        {},
    )
    given = {name: own for name, own in by_item.items() if own is not None}
    columns = {name: frames.groups(own, name, missing_labels)["group"] for name, own in given.items()}
    for column in columns.values():
        match(column.to_frame(), items, "item")
    settings: dict[str, Any] = {
        "groupings": [["item_groups" if "item_groups" in given else "popularity"]],
        "bins": {},
        "categories": "categories" if "categories" in given else None,
        "provider": "providers" if "providers" in given else None,
        "separator": "|",
    }
    table = pd.DataFrame(columns) if columns else None
    described = describe_items(train, items, table, labels.iloc[:, 0], seed, **settings, **rules.pick(*keys.ITEMS))
    described.groups = described.groups.rename(columns={"item_groups": "group"})
    return labels, described
