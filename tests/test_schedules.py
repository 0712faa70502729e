"""The policies that companies write: in a study, in `apply` and the notebook API, and in `verify`."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from periods import AT, DATASET, DATE, KIND, POLICIES, WHO, awkward_log, due, moments
from support import Workflow, planned, rows

from recaudit.api import minimize
from recaudit.config.schema import Questions
from recaudit.errors import InputError
from recaudit.interventions.effect import intervene
from recaudit.interventions.planned import with_marks
from recaudit.interventions.unlink import Unlink
from recaudit.pairs import distinct
from recaudit.runs.plan import EarlierPolicy
from recaudit.runs.results import DatasetResults
from recaudit.times import DAY

EVERY = POLICIES | {"most_rated": {"n": 1}, "limited": {"method": "window", "days": 30, "n": 1}}
STUDY = {"dataset": DATASET, "interventions": EVERY, "protocol": {"cutoff": "auto"}}
AS_OF = ["--as-of", "2024-03-11"]


def write_log(seed):
    log, age = awkward_log(seed)
    log.assign(**{AT: moments(age)}).to_csv("log.csv", index=False)
    return log, age


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("policy", EVERY)
def test_a_second_application_deletes_nothing_and_verify_tells_the_two_files_apart(command, policy, seed):
    log, age = write_log(seed + 10)
    assert command("apply", "--policy", policy, *AS_OF, **STUDY)[0] == 0
    deleted = pd.read_csv("delete.csv")["id"].tolist()
    assert "Delete 0 of" in command("apply", "--policy", policy, *AS_OF, "--input", "keep.csv", "--out", "again")[1]
    Path("recaudit.yaml").unlink()
    assert command("verify", "policy.yaml", "--input", "keep.csv", *AS_OF)[0] == 0
    status, said = command("verify", "policy.yaml", "--input", "log.csv", *AS_OF)
    assert status == 1 and "OVERDUE" in said
    if policy in POLICIES:
        assert deleted == due(policy, log, age) and f"{len(deleted)} of 240 rows are overdue" in said
        frame = log.assign(timestamp=moments(age), user=log[WHO]).query("user != ''")
        settings = dict(POLICIES[policy])
        kept = minimize(frame, settings.pop("method", policy), as_of=DATE, missing_times="drop", **settings)
        assert set(kept["id"]) == set(frame["id"]) - set(deleted)


SMALL = """user,item,timestamp,event
ann,a,2024-01-01,buy
ann,b,2024-02-20,view
bob,a,2024-01-05,buy
bob,a,2024-03-12,view
cy,a,2024-03-10,view
"""
SCHEDULE = {"rules": [{"inactive": {"days": 30}}, {"window": {"days": 10, "only": {"event": "view"}}}]}


@pytest.fixture
def small(command):
    Path("log.csv").write_text(SMALL)
    return {"dataset": {"interactions": "log.csv"}, "interventions": {"schedule": SCHEDULE}, "protocol": {"cutoff": 3}}


def test_windows_come_first_and_a_user_who_came_back_after_the_date_keeps_everything(command, small):
    command("apply", "--policy", "schedule", *AS_OF, **small)
    assert pd.read_csv("delete.csv")["user"].tolist() == ["ann", "ann"]
    said = command("verify", "policy.yaml", "--input", "log.csv", *AS_OF)[1]
    assert (
        "1 row, under the rule that “view” events are deleted after 10 days. The oldest is from 2024-02-20, and 20"
        in said
    )
    assert "1 row, under the rule that all events of a user are deleted 30 days after their last one" in said
    assert [
        command("verify", "policy.yaml", "--input", "log.csv", *AS_OF, "--grace-days", days)[0] for days in ["9", "10"]
    ] == [1, 0]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["policy.yaml", "--input", "log.csv"], "counts back from a date"),
        (["recaudit.yaml", "--input", "log.csv", *AS_OF], "is no policy file"),
        (["policy.yaml", "--input", "gone.csv", *AS_OF], "gone.csv cannot be opened"),
        (["policy.yaml", "--input", "other.csv", *AS_OF], "no column 'timestamp'"),
        (["policy.yaml", "--input", "undated.csv", *AS_OF], "the timestamp is empty"),
    ],
)
def test_an_export_that_cannot_be_verified_never_passes(command, small, words, message):
    command("apply", "--policy", "schedule", *AS_OF, **small)
    pd.read_csv("log.csv").drop(columns="timestamp").to_csv("other.csv", index=False)
    pd.read_csv("log.csv").assign(timestamp="").to_csv("undated.csv", index=False)
    status, said = command("verify", *words)
    assert status == 2 and message in said


def test_the_policy_file_names_nobody_and_stays_when_the_policy_is_applied_again(command, small):
    small["dataset"]["where"] = {"user": {"not": ["bob", "guest"]}, "event": ["buy", "view"]}
    command("apply", "--policy", "schedule", *AS_OF, **small)
    text = Path("policy.yaml").read_text(encoding="utf-8")
    assert "bob" not in text and yaml.safe_load(text)["reading"]["where"] == {"event": {"in": ["buy", "view"]}}
    for name in ("keep.csv", "delete.csv"):
        Path(name).unlink()
    assert "policy.yaml exists already" in command("apply", "--policy", "window", "days=30", *AS_OF)[1]
    assert command("apply", "--policy", "schedule", "--as-of", "2024-03-12")[0] == 0
    assert Path("policy.yaml").read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"method": "unlink", "days": 9}, "can be studied but not applied"),
        ({"method": "window", "days": [7, 30]}, "Name one, as in --policy p days="),
        (
            {"method": "window", "days": 9, "only": {"event": {"not": "bye"}}},
            "no row has that event. Did you mean 'buy'",
        ),
        ({"method": "window", "days": 9, "only": {"kind": "view"}}, "no column 'kind'"),
        ({"method": "window", "days": 9, "n": 1, "only": {"event": "view"}}, "not both"),
        ({"method": "schedule", "rules": [{"window": {"days": 9}, "inactive": {"days": 9}}]}, "starts with a dash"),
        ({"method": "schedule", "rules": [{"window": {"days": 9}}, *SCHEDULE["rules"]]}, "10 days has no effect"),
    ],
)
def test_a_policy_that_would_not_do_what_it_says_is_refused(command, small, entry, message):
    status, said = command("apply", "--policy", "p", *AS_OF, **small | {"interventions": {"p": entry}})
    assert status == 1 and message in said and not Path("delete.csv").exists()


def test_these_policies_need_a_cutoff_and_adding_one_reruns_nothing_else(small):
    def steps(interventions, **protocol):
        study = {"datasets": ["log"], "models": {"ease": {}}, "interventions": interventions, "protocol": protocol}
        found = planned({"datasets": {"log": small["dataset"]}, "studies": {"s": study}}).steps.by_name.values()
        return {step.id for step in found if step.stage not in ("aggregate", "report")}

    with pytest.raises(InputError, match="Give `protocol` a `cutoff`"):
        steps({"schedule": SCHEDULE})
    window = {"window": {"days": 9}}
    assert steps(window, cutoff=2) < steps(window | {"schedule": SCHEDULE}, cutoff=2)


def test_unlink_makes_a_basket_of_each_users_day():
    day = 19_000 * DAY
    events = rows(f"a:x:1:{day} a:y:1:{day + 9} b:x:1:{day} a:x:1:{day + DAY} a:z:1:{day + 5 * DAY} c:x:1:{day}")
    kept = intervene(Unlink(days=2), events, pd.Index(["a", "b"]), 1, as_of=day + 6 * DAY)
    assert pd.factorize(kept["user"])[0].tolist() == [0, 0, 1, 2, 3, 4] and kept["user"].tolist()[4:] == ["a", "c"]
    assert len(distinct(kept["user"]).intersection(["a", "b"])) == 1 and kept["item"].equals(events["item"])


def test_events_that_are_alike_share_out_their_marks():
    marked = rows("a:x:1:5 b:x:1:5 a:x:1:5 a:x:1:5 a:x:1:6").assign(view=[True, True, False, True, False])
    found = with_marks(marked.drop(columns="view").iloc[[4, 0, 3, 2]], marked)
    assert found["view"].tolist()[0] is False and found["view"].sum() == 2


@pytest.mark.parametrize(
    ("history", "left", "goal"), [([130, 200], 0.96, 0.938), ([60, 120], 0.88, 1.023), ([90], 0.88, 1.023)]
)
def test_a_review_is_held_to_the_original_quality(monkeypatch, history, left, goal):
    earlier = EarlierPolicy(keeps="", kept=0.96, windows={60: 0.8, 120: 0.96, 180: 0.99})
    monkeypatch.setattr(DatasetResults, "history", history)
    found = DatasetResults("", SimpleNamespace(earlier=earlier), SimpleNamespace(span=(0, 1)), [], None, Questions())
    assert (found.share_of_the_original, found.held_to_the_original().questions.keep) == pytest.approx((left, goal))


def test_a_study_deletes_what_apply_would_and_gives_the_returning_users_cost(tmp_path):
    rng, size = np.random.default_rng(0), 4000
    user, age = rng.integers(400, size=size), rng.integers(120 * DAY, size=size)
    log = pd.DataFrame(
        {
            "user": user,
            "item": user % 20 * 3 + rng.integers(3, size=size),
            "timestamp": DATE - pd.to_timedelta(age, unit="s"),
        }
    )
    log = log.assign(**{KIND: rng.choice(["view", "buy"], size)})
    log.to_csv(tmp_path / "log.csv", index=False)
    views = {"days": 5, "only": {KIND: "view"}}
    policies = {
        "inactive": {"days": 15},
        "window": views,
        "schedule": {"rules": [{"window": views}, {"inactive": {"days": 15}}]},
    }
    study = {"datasets": ["log"], "models": {"again": {}}, "interventions": policies | {"unlink": {"days": 5}}}
    study["protocol"] = {"cutoff": "2024-02-20", "horizon_days": 20, "exclude_seen": "none", "evaluate_users": 300}
    workflow = Workflow(tmp_path, {"datasets": {"log": {"interactions": "log.csv"}}, "studies": {"audit": study}})
    workflow.call()
    (found,) = json.loads((workflow.results() / "answers.json").read_text(encoding="utf-8"))["results"]
    answers, past = {own["name"]: own for own in found["policies"]}, log[log["timestamp"] < "2024-02-20"]
    for name, settings in policies.items():
        kept = minimize(past, name, as_of="2024-02-20", **settings)
        assert answers[name]["deleted"] == pytest.approx(1 - len(kept) / len(past))
    lapsed = answers["inactive"]["returning"]
    # Nobody else loses anything, and a stranger's list is right by chance alone.
    assert (
        lapsed["kept"]["high"] < 0.4
        and answers["inactive"]["kept"]["value"] > 1 - lapsed["users"] / found["evaluated_users"] - 0.03
    )
    assert (
        found["participation"]["not_drawn"] > 90
        and not answers["unlink"]["chosen"]
        and not answers["unlink"]["privacy"]
    )
    assert "can still be personal data" in workflow.page_text() and "anonym" not in workflow.page_text()
