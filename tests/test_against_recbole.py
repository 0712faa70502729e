"""Each model that we sped up gives RecBole's own loss and gradients, or its scores."""

import numpy as np
import pytest
import torch
from recbole.model.general_recommender import BPR, EASE, LightGCN, MultiVAE
from recbole.model.general_recommender.itemknn import ComputeSimilarity
from recbole.model.loss import EmbLoss
from scipy.sparse import csr_array, csr_matrix
from test_models import TRAIN, model, training

from recaudit.models import top
from recaudit.models.nets import bpr, lightgcn, multivae, shim
from recaudit.models.nets.general import old_libraries
from recaudit.models.nets.pairwise import Sampler

DATA = training(TRAIN)[0]
USERS = np.arange(90)


def close(ours, theirs):
    torch.testing.assert_close(torch.as_tensor(ours).float().flatten(), theirs.detach().flatten(), rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("name", ["bpr", "lightgcn"])
def test_pairwise_loss_gradients_and_scores(name):
    settings = model(name, factors=8, l2=0.3, batch_size=500)
    config = shim.config(embedding_size=8, n_layers=3, reg_weight=0.3, require_pow=True)
    with old_libraries():
        theirs = (BPR if name == "bpr" else LightGCN)(config, shim.MatrixDataset(DATA.matrix))
    ours = bpr.Net(settings, DATA) if name == "bpr" else lightgcn.Net(settings, 3, DATA)
    ours.table *= 5
    theirs.load_state_dict(ours.state_dict())
    batch = next(ours.batches(np.random.default_rng(0)))
    user, item, negative = torch.from_numpy(batch - np.array([[0], [90], [90]]))
    expected = theirs.calculate_loss({"user": user, "item": item, "neg_item": negative})
    if name == "bpr":
        rows = theirs.user_embedding(user), theirs.item_embedding(item), theirs.item_embedding(negative)
        expected = expected + 0.3 * EmbLoss()(*rows, require_pow=True)
    expected.backward()
    loss, (gradient,) = ours.gradients(batch)
    close(loss(), expected)
    close(gradient, torch.cat([theirs.user_embedding.weight.grad, theirs.item_embedding.weight.grad]))
    close(ours.scorer()(USERS), theirs.full_sort_predict({"user": torch.from_numpy(USERS)}))


def test_multivae_loss_gradients_and_scores(monkeypatch):
    monkeypatch.setattr(top, "BLOCK_CELLS", 1)
    dense = torch.from_numpy(DATA.matrix.toarray())
    monkeypatch.setattr(MultiVAE, "build_histroy_items", lambda *_: None)
    monkeypatch.setattr(MultiVAE, "get_rating_matrix", lambda _, user: dense[user])
    config = shim.config(
        mlp_hidden_size=[12], latent_dimension=8, dropout_prob=0.5, anneal_cap=0.2, total_anneal_steps=10
    )
    theirs, ours = (
        MultiVAE(config, shim.MatrixDataset(DATA.matrix)),
        multivae.Net(DATA, 12, 4, 0.5, 1024, 0.2, 10, 0.01),
    )
    theirs.load_state_dict(ours.state_dict())
    batch, order = next(ours.batches(np.random.default_rng(0))), np.random.default_rng(0).permutation(90)
    assert batch[1].nnz / batch[0].nnz == pytest.approx(0.5, abs=0.05)
    # Both get the same dropout mask and the same noise.
    mask = 2 * torch.from_numpy(batch[1].toarray() > 0)
    monkeypatch.setattr(
        torch.nn.functional, "dropout", lambda values, _, training: values * mask if training else values
    )
    torch.manual_seed(0)
    expected = theirs.calculate_loss({"user": torch.from_numpy(order)})
    expected.backward()
    torch.manual_seed(0)
    loss, gradients = ours.gradients(batch)
    close(loss(), expected)
    first, last = theirs.encoder[0], theirs.decoder[2]
    inner = [last.bias, first.bias, *theirs.encoder[2].parameters(), *theirs.decoder[0].parameters()]
    outer = [first.weight.grad.T, last.weight.grad.T]
    for gradient, wanted in zip(gradients, [*outer, *(weight.grad for weight in inner)], strict=True):
        close(gradient, wanted)
    close(ours.scorer()(USERS), theirs.eval().full_sort_predict({"user": torch.from_numpy(USERS)}))


@pytest.mark.parametrize("users", [90, 40], ids=["in items", "in users"])
def test_ease_scores(users, monkeypatch):
    monkeypatch.setattr(top, "BLOCK_CELLS", 1)
    data = training(TRAIN[TRAIN["user"].isin(DATA.users[:users])])[0]
    theirs = EASE(
        type("Config", (dict,), {"device": "cpu"})(shim.config(reg_weight=20.0)), shim.MatrixDataset(data.matrix)
    )
    expected = theirs.full_sort_predict({"user": torch.arange(users)}).reshape(users, -1).numpy()
    assert np.allclose(model("ease", l2=20).fit(data)(np.arange(users)), expected, atol=1e-5)


def test_userknn_scores(monkeypatch):
    monkeypatch.setattr(top, "BLOCK_CELLS", 1)
    # Random ratings, so that no two neighbours tie.
    data = training(TRAIN.assign(rating=np.random.default_rng(0).uniform(1, 5, len(TRAIN))))[0]
    weights = ComputeSimilarity(csr_matrix(data.ratings), topk=7).compute_similarity("user")[1]
    ours = model("userknn", neighbours=7, include_self=False, direction="borrow").fit(data)(USERS)
    assert np.allclose(ours, (weights @ data.ratings).toarray(), atol=1e-4)


@pytest.mark.parametrize(("sampling", "first_share"), [("rows", 0.75), ("users", 0.5)])
def test_negatives_are_uniform_over_unseen_items(sampling, first_share):
    seen = np.array([[1, 0, 1, 1, 0], [0, 0, 0, 0, 1]], np.float32)
    sampler, rng = Sampler(csr_array(seen), sampling), np.random.default_rng(0)
    user, positive, negative = np.hstack([sampler.epoch(rng) for _ in range(2000)])
    assert seen[user, positive].all() and not seen[user, negative].any()
    assert (user == 0).mean() == pytest.approx(first_share, abs=0.02)
    assert np.bincount(negative[user == 1]) / (user == 1).sum() == pytest.approx([0.25] * 4, abs=0.03)
