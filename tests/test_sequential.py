"""`sasrec`, and the refit and the order of equal times that its protocol needs."""

import numpy as np
import pandas as pd
import pytest
import torch
from support import Workflow, planned, rows, shop_config, write_shop

from recaudit.context import Known
from recaudit.errors import InputError
from recaudit.models.nets.sasrec import Dropout, Net
from recaudit.models.sasrec import SASRec
from recaudit.models.sequences import PADDING, Sequences
from recaudit.models.training import prepare
from recaudit.pairs import distinct
from recaudit.protocol.prepare import in_file_order
from recaudit.protocol.seen import Rows

RULES = {"positive_threshold": None, "train_on": "positives", "exclude_seen": "kept"}


def training(events):
    none = events.iloc[:0]
    return prepare(Rows(events, none, none, events), distinct(events["user"]), 1, "", Known(), events=events, **RULES)


def walks(users=200, items=30, seed=0):
    """Each user goes round a ring of items, so that only the order of their events says what comes next."""
    rng = np.random.default_rng(seed)
    steps = [
        (user, (start + step) % items, step)
        for user, start in enumerate(rng.integers(items, size=users))
        for step in range(rng.integers(5, 12))
    ]
    log = pd.DataFrame(steps, columns=["user", "item", "timestamp"]).astype({"user": "str", "item": "str"})
    return log.assign(timestamp=log["timestamp"] + 10**9).sample(frac=1, random_state=seed)


def test_a_sequence_is_the_latest_events_in_their_order():
    data, _ = training(rows("a:x:1:3 b:y:1:9 a:y:1:1 a:z:1:2 a:w:1:4"))
    ((part, items),) = Sequences.of(data).latest(data.users.get_indexer(["b", "a"]), 3)
    assert part.tolist() == [1, 0] and data.items[items[0]].tolist() == ["z", "x", "w"]
    assert items[1].tolist() == [data.items.get_loc("y"), PADDING, PADDING]


@pytest.mark.parametrize("heads", [1, 2])
def test_no_position_sees_a_later_one_or_the_padding(heads):
    net, sizes = Net(SASRec(heads=heads, factors=16), training(walks())[0]).eval(), torch.tensor([8])
    items = torch.arange(8)[None]
    states = net(items, sizes)
    for place in range(1, 8):
        changed = net(items.index_fill(1, torch.arange(place, 8), 20), sizes)
        assert torch.equal(changed[:, :place], states[:, :place]) and not torch.allclose(
            changed[:, place], states[:, place]
        )
    padded = net(torch.cat([items, torch.full((1, 3), PADDING)], dim=1), sizes)
    assert torch.allclose(padded[:, :8], states, atol=1e-5)


def test_dropout_hides_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    values = Dropout(0.3)(torch.ones(100_001))
    for lane in range(4):
        assert (values[lane::4] == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert values.mean() == pytest.approx(1, abs=0.01)


def test_it_learns_what_comes_next_and_nothing_from_a_shuffled_order():
    log = walks()
    last = log.loc[log.groupby("user")["timestamp"].idxmax()].set_index("user")["item"].astype(int)

    def right(events):
        data, _ = training(events)
        scores = SASRec(epochs=30, factors=16, lr=0.01, batch_size=50).fit(data)(np.arange(len(data.users)))
        return (data.items[scores.argmax(axis=1)].astype(int) == (last[data.users].to_numpy() + 1) % 30).mean()

    assert right(log) > 0.95 and right(log.assign(timestamp=log["timestamp"].to_numpy()[::-1])) < 0.2


def test_equal_times_follow_the_file_and_pass_no_other_event():
    time = in_file_order(rows("a:x:1:7 b:x:1:7 a:y:1:7 a:z:1:8 a:w:1:7"))["timestamp"]
    assert time.tolist() == pytest.approx([7, 7, 7 + 1 / 3, 8, 7 + 2 / 3])


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"models": {"sasrec": {}}}, "a random split would have it learn from events after"),
        ({"protocol": {"refit": True}}, "for a ready split, or for `order: time`"),
        ({"models": {"gru4rec": {}}}, "The built-in one is `sasrec`"),
    ],
)
def test_what_needs_the_order_of_time_is_refused_without_it(shop, study, message):
    with pytest.raises(InputError, match=message):
        planned(shop_config(**study))


SPY = """
import json
import numpy as np
from recaudit.models.sasrec import SASRec
from recaudit.models.sequences import Sequences

class Spy(SASRec):
    def learner(self, data):
        found = Sequences.of(data)
        items = np.split(data.items[found.item].to_numpy(), found.ends[:-1])
        with open(f"given-{len(found.item)}.json", "w") as file:
            json.dump(dict(zip(data.users, map(list, items))), file)
        return super().learner(data)
"""
SMALL = {"class": "spy:Spy", "factors": 8, "epochs": 2, "min_steps": 1}


def given(folder):
    return [pd.read_json(path, typ="series", convert_axes=False).to_dict() for path in folder.glob("given-*.json")]


def study_of(folder, log, **study):
    write_shop(folder)
    log.to_csv(folder / "ratings.csv", index=False)
    (folder / "spy.py").write_text(SPY)
    workflow = Workflow(folder, shop_config({"interactions": "ratings.csv"}, **study))
    workflow.call()
    return workflow


def test_with_a_refit_each_experiment_reads_only_its_own_kept_events(tmp_path):
    # All of a user's events are at one time, so the file alone has their order.
    log = walks(60).sort_values("timestamp").assign(timestamp=10**9)
    protocol = {"order": "time", "holdout": 1, "refit": True, "equal_times": "file"}
    methods = {"models": {"sasrec": SMALL | {"lr": [0.01, 0.001]}, "ials": {"factors": 4}}, "rerankers": {"equity": {}}}
    workflow = study_of(tmp_path, log, protocol=protocol, interventions={"most_recent": {"n": 2}}, **methods)
    whole = log.groupby("user")["item"].agg(list)
    expected = [whole.str[:-2], whole.str[:-1], whole.str[-3:-1]]
    found = given(tmp_path)
    # The two runs of the policy are of one size, so the test's has replaced the rehearsal's.
    assert len(found) == 3 and all(own.to_dict() in found for own in expected)
    validation = pd.read_csv(workflow.results() / "validation.csv")
    assert len(validation) == len(workflow.metrics()) == 6 and (validation["users"] == 60).all()


def test_under_a_cutoff_no_deleted_or_later_event_is_in_a_sequence(tmp_path):
    log = walks(60).assign(
        timestamp=lambda own: pd.Timestamp("2024-01-01") + pd.to_timedelta(own["timestamp"] - 10**9, "D")
    )
    protocol = {"cutoff": "2024-01-06", "horizon_days": 2}
    study_of(tmp_path, log, protocol=protocol, models={"sasrec": SMALL}, interventions={"window": {"days": 2}})
    whole = log.sort_values("timestamp").groupby("user")["item"].agg(list)
    assert sorted(given(tmp_path), key=str) == sorted(
        (own.to_dict() for own in (whole.str[:3], whole.str[:5], whole.str[3:5])), key=str
    )
