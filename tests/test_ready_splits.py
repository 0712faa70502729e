"""A ready split with ready lists, and that nothing before evaluation depends on the test rows."""

import pandas as pd
import pytest
from support import SHOP, Workflow, shop_config, shop_tables, write_shop

RATINGS = shop_tables()[0]
TEST = RATINGS.groupby("user").tail(3)
TRAIN = RATINGS.drop(index=TEST.index)


@pytest.fixture(scope="module")
def workflow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ready")
    write_shop(folder)
    TRAIN.to_csv(folder / "train.csv", index=False)
    TEST.to_csv(folder / "test.csv", index=False)
    # Perfect lists for half of the users, each led by a seen item; and one stranger.
    listed = pd.concat([TRAIN.groupby("user").head(1), TEST])[["user", "item"]]
    listed = listed[listed["user"].isin(RATINGS["user"].unique()[:45])]
    listed = pd.concat([listed, pd.DataFrame({"user": ["stranger"], "item": ["novel"]})])
    listed.assign(rank=listed.groupby("user").cumcount() + 1).iloc[::-1].to_csv(folder / "recs.csv", index=False)
    dataset = {"train": "train.csv", "test": "test.csv", "users": SHOP["users"]}
    models = {"bpr": {"lr": [0.03, 0.001], "epochs": 10}, "pop": {}, "production": {"lists": "recs.csv"}}
    found = Workflow(
        folder,
        shop_config(
            dataset, models=models, interventions={"most_rated": {"n": 5}}, rerankers={"equity": {}}, tune="once"
        ),
    )
    found.call()
    return found


def test_ready_lists_run_under_full_only_and_mismatches_are_reported(workflow):
    production = workflow.metrics().query("model == 'production'")
    assert production[["intervention", "reranker", "recall"]].values.tolist() == [
        ["full", "none", 0.5],
        ["full", "equity", 0.5],
    ]
    assert production["ndcg"].iloc[0] == 0.5
    finding = workflow.table("audit").set_index("check")["finding"]["ready lists"]
    for part in (
        "45 users of the split have no list",
        "1 listed users are not",
        "1 listed items are not",
        "45 of the items",
    ):
        assert part in finding


def test_only_a_model_that_tunes_gives_up_training_rows(workflow):
    full = workflow.metrics().query("intervention == 'full' and reranker == 'none'").set_index("model")
    sizes = {model: len(pd.read_parquet(workflow.results() / path)) for model, path in full["train_file"].items()}
    assert sizes["pop"] == sizes["production"] == len(TRAIN) > sizes["bpr"]
    assert "set aside for the models that tune" in (workflow.results() / "report.html").read_text(encoding="utf-8")


def test_ready_lists_that_win_leave_the_budget_to_a_trained_model(workflow):
    page = (workflow.results() / "report.html").read_text(encoding="utf-8")
    assert "“production” is the best" in page and "This is for the recommender “bpr”" in page


def test_fits_that_ran_out_of_epochs_are_named(workflow):
    fits = workflow.table("tuning").query("model == 'bpr' and chosen")
    findings = workflow.table("audit").set_index("check")["finding"].fillna("")
    for check, flagged in (("last", fits["best_check"] == fits["checks"]), ("first", fits["best_check"] == 1)):
        assert findings[f"fits that were best at their {check} check"].count("bpr") == flagged.sum()
    # Ten epochs of two steps are checked after 3, 6, 9 and 10, and ten epochs of one step after 5 and 10.
    assert fits["checks"].tolist() == [4, 2]


def test_tuning_once_reuses_the_baselines_winner(workflow):
    tried = workflow.table("tuning").query("model == 'bpr'")
    assert tried["intervention"].tolist() == ["full", "full", "most_rated"]
    assert tried.query("chosen")["settings"].nunique() == 1


def test_other_test_rows_change_no_kept_row_setting_or_list(workflow):
    def before_evaluation():
        runs = workflow.metrics().query("model != 'production'")
        return [
            list(runs["model_params"]),
            *(
                pd.read_parquet(workflow.results() / path).values.tolist()
                for path in [*runs["train_file"], *runs["lists_file"]]
            ),
        ]

    before, scores = before_evaluation(), workflow.metrics()["ndcg"]
    new = pd.DataFrame({"user": ["u10", "newcomer"], "item": ["!first", "i10"], "rating": 5, "timestamp": 1})
    pd.concat([TEST.iloc[30:], new]).to_csv(workflow.folder / "test.csv", index=False)
    workflow.call()
    assert before_evaluation() == before and not workflow.metrics()["ndcg"].equals(scores)
