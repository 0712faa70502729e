"""What a step's key holds, and what it leaves out."""

import sys
from types import SimpleNamespace

import pytest
from support import SHOP, forget_sources, planned, shop_config

from recaudit.checksums import checksum
from recaudit.config.methods import tuned
from recaudit.context import Context
from recaudit.errors import InputError
from recaudit.models.base import Training
from recaudit.models.tuning import Search
from recaudit.plan import sources
from recaudit.plan.files import inspect
from recaudit.plan.steps import Steps, script, upstream_of

MINE = """
from recaudit.models.pop import Pop

class Mine(Pop):
    weight: int | float = 1

    def fit(self, data):
        import helper
        return super().fit(data)
"""


@pytest.fixture
def own(shop, monkeypatch):
    """The shop, with a model of the user's that imports a helper."""
    (shop / "mine.py").write_text(MINE)
    (shop / "helper.py").write_text("def half(x):\n    return x / 2\n")
    monkeypatch.syspath_prepend(shop)
    yield shop
    sys.modules.pop("mine", None)
    forget_sources()


def steps(config):
    forget_sources()
    return {f"{step.stage}/{step.name}" for step in upstream_of([planned(config).reports["audit"]])}


def labels(names):
    return sorted(name.rpartition("-")[0].removesuffix("-seed1") for name in names)


def digest():
    forget_sources()
    return sources.code(script("train"), "mine:Mine").digest


def test_a_parquet_folder_is_hashed_by_its_parquet_files_names_and_content(tmp_path):
    def folder(name, files):
        (tmp_path / name).mkdir()
        for file, content in files.items():
            (tmp_path / name / file).parent.mkdir(exist_ok=True)
            (tmp_path / name / file).write_text(content)
        md5 = inspect(tmp_path / name, tmp_path / "cache").md5
        assert md5 == checksum(tmp_path / name)
        return md5

    first = folder("first", {"a.parquet": "1", "day=1/b.parquet": "2"})
    assert folder("copy", {"day=1/b.parquet": "2", "a.parquet": "1", "_SUCCESS": ""}) == first
    assert folder("renamed", {"a.parquet": "1", "day=2/b.parquet": "2"}) != first
    assert folder("edited", {"a.parquet": "1", "day=1/b.parquet": "3"}) != first
    with pytest.raises(InputError, match=r"a folder without \.parquet files"):
        folder("other", {"a.csv": "1"})


def test_settings_in_another_order_give_the_same_steps(shop):
    def config(order):
        bpr = {"lr": {"low": 0.001, "high": 0.1}, "factors": [8, 16], "l2": [0, 1]}
        equity = {"weight": [0.1, 0.2], "scale": "raw"}
        return shop_config(models={"bpr": dict(order(bpr.items()))}, rerankers={"equity": dict(order(equity.items()))})

    assert steps(config(list)) == steps(config(reversed))


def test_whatever_order_a_job_can_see_is_in_its_key(tmp_path):
    names = {Steps(tmp_path).add("split", "", params).name for params in ({"a": 1, "b": 2}, {"b": 2, "a": 1})}
    assert len(names) == 2


def search(space, trials, score):
    """Search a model whose validation score is this function of its settings."""
    data = Training(None, None, None, None, 1, Context(users=None, items=None, seed=1), validate=score)
    found = Search(lambda settings: SimpleNamespace(fit=lambda data: settings), data)
    return found.run(space, trials)[0], [trial.settings for trial in found.trials]


def test_settings_in_another_order_give_the_same_winner():
    def differ(settings):
        return abs(settings["a"] - settings["b"])

    # Two combinations tie, and the first in the order of the names wins.
    assert search({"b": [0, 1], "a": [0, 1]}, None, differ)[0] == {"a": 0, "b": 1}
    a, b = {"low": 0.0, "high": 1.0}, {"low": 0.0, "high": 2.0}
    assert search({"a": a, "b": b}, 5, differ) == search({"b": b, "a": a}, 5, differ)


@pytest.mark.parametrize(
    ("entry", "key", "real"),
    [
        ({"method": "bpr"}, "l2", True),
        ({"class": "mine:Mine"}, "weight", True),
        ({"recbole": "NeuMF"}, "dropout_prob", True),
        ({"recbole": "LightGCN"}, "reg_weight", True),
        ({"recbole": "BPR"}, "weight_decay", True),
        ({"recbole": "SimpleX"}, "negative_weight", True),
        ({"recbole": "LightGCN"}, "n_layers", False),
    ],
)
def test_a_range_with_whole_ends_tries_fractions_if_the_setting_is_real(own, entry, key, real):
    model = tuned("model", entry | {key: {"low": 0, "high": 1}}, ())
    tried = [settings[key] for settings in search(model.space, 4, lambda settings: 0.5)[1]]
    assert all(0 < value < 1 for value in tried) if real else all(type(value) is int for value in tried)


def test_comments_docstrings_and_layout_are_not_in_the_key(own):
    before = digest()
    (own / "helper.py").write_text('"""Halves."""\n\n# Why.\ndef half(x):\n    """Half."""\n    return (x/2)  # so\n')
    assert digest() == before
    (own / "helper.py").write_text("def half(x):\n    return x / 2.0\n")
    assert digest() != before


def test_a_docstring_that_the_code_reads_is_in_the_key(own):
    (own / "helper.py").write_text("def title(model):\n    return model.__doc__\n")
    before = digest()
    (own / "mine.py").write_text(MINE + "# A comment.\n")
    assert digest() == before
    (own / "mine.py").write_text(MINE.replace("(Pop):", '(Pop):\n    """A title."""'))
    assert digest() != before


def test_another_version_of_a_library_reruns_the_steps_that_import_it(own, monkeypatch):
    (own / "helper.py").write_text("import tqdm\n")
    config = shop_config(models={"mine": {"class": "mine:Mine"}, "ncl": {"recbole": "NCL"}, "ease": {}})
    before, installed = steps(config), sources.version

    def rerun_after_upgrading(library):
        monkeypatch.setattr(sources, "version", lambda name: "99" if name == library else installed(name))
        return labels(steps(config) - before)

    last = ["aggregate/audit", "report/audit"]
    assert rerun_after_upgrading("tqdm") == sorted(["train/Mine-full", "evaluate/Mine-full", *last])
    assert rerun_after_upgrading("scikit-learn") == sorted(["train/NCL-full", "evaluate/NCL-full", *last])
    assert rerun_after_upgrading("pyarrow") == labels(before)


def test_the_report_names_files_and_no_folder(own):
    (own / "live.csv").write_text("user,item,rank\n7,7,1\n")
    (own / "printed.csv").write_text("dataset\n")
    (own / "later").mkdir()
    (own / "later/ratings.csv").write_text("user,item,rating,timestamp\n7,new,1,1\n")
    (own / "mine.py").write_text(f"{MINE}\n    given: str\n    default: str = '{own}/default.npy'\n")
    dataset = {"train": str(own / "ratings.csv"), "test": f"../{own.name}/later/ratings.csv"}
    dataset["users"] = SHOP["users"] | {"path": str(own / "users.csv")}
    models = {"live": {"lists": str(own / "live.csv")}, "mine": {"class": "mine:Mine", "given": f"{own}/given.npy"}}
    config = shop_config(dataset, models=models, printed={"values": str(own / "printed.csv")})
    found = planned(config | {"results_dir": str(own / "out")}).reports["audit"].settings["provenance"]
    assert found.pop("config")["datasets"]["shop"]["train"] == {"path": "ratings.csv"}
    assert own.name not in str(found) and "later" not in str(found)
    assert found["shown"]["datasets"]["shop"]["users"]["path"] == {"path": "users.csv"}
    files = {"ratings.csv (1)": "ratings.csv", "ratings.csv (2)": "later/ratings.csv"}
    files |= {name: name for name in ("users.csv", "live.csv", "printed.csv")}
    assert found["checksums"] == {name: checksum(path) for name, path in files.items()}
