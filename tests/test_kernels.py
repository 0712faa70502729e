"""The hot loops, and their forms for a GPU, give what torch, or plain counting, gives."""

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from torch.nn.functional import softplus
from torch.testing import assert_close

from recaudit.models.nets import adam, triples
from recaudit.models.sampling import nth_unseen
from recaudit.pairs import lookup


@pytest.fixture(params=["compiled", "in torch"])
def either_form(request, monkeypatch):
    """Let tensors on the CPU pass for a GPU's, so that the code for a GPU runs without one."""
    torch.manual_seed(0)
    if request.param == "in torch":
        monkeypatch.setattr(torch.Tensor, "is_cpu", False, raising=False)


def test_every_unseen_item_is_found_in_its_place():
    rng = np.random.default_rng(0)
    seen = rng.random((40, 90)) < np.linspace(0, 1, 40)[:, None]
    # Some users' items are bunched at one end, and so fall into one bin.
    seen[::3], seen[1::6] = np.sort(seen[::3]), np.sort(seen[1::6])[:, ::-1]
    matrix, (user, unseen) = csr_array(seen), np.nonzero(~seen)
    nth = np.concatenate([np.arange(count) for count in (~seen).sum(axis=1)])
    assert nth_unseen(matrix.indptr, matrix.indices, 90, user, nth).tolist() == unseen.tolist()


@pytest.mark.parametrize("asked", [3, 3000], ids=["searched", "in a dense copy"])
def test_pairs_are_looked_up_alike_when_few_and_when_many(asked):
    rng = np.random.default_rng(0)
    dense = rng.integers(3, size=(40, 90))
    user, item = rng.integers(40, size=asked), np.append(rng.integers(90, size=asked - 1), -1)
    assert lookup(csr_array(dense), user, item).tolist() == [*dense[user, item][:-1], 0]


def test_adam_is_torchs(either_form):
    ours, theirs = torch.ones(7, 3), torch.ones(7, 3, requires_grad=True)
    optimizer, reference = adam.Adam([ours], 0.1), torch.optim.Adam([theirs], 0.1)
    # The smallest of these gradients are below ε.
    for gradient in torch.randn(30, 7, 3) * torch.logspace(-10, 2, 7)[:, None]:
        optimizer.step([gradient])
        theirs.grad = gradient
        reference.step()
    assert_close(ours, theirs.detach())


def test_the_triples_gradient_is_autograds(either_form):
    rng, table = np.random.default_rng(0), torch.randn(12, 19)
    batch = np.vstack([rng.integers(4, size=50), rng.integers(4, 12, size=(2, 50))]).astype(np.int32)
    weight = rng.random(50, np.float32)
    margins, gradient = triples.slopes(table, batch, weight, 0.25)
    triples.penalize(gradient, table, batch, 0.1)

    rows = table.requires_grad_()[torch.from_numpy(batch)]
    expected = 0.25 * (rows[0] * (rows[1] - rows[2])).sum(dim=1)
    (torch.from_numpy(weight) @ softplus(-expected) + 0.1 * rows.square().sum() / 2).backward()
    assert_close(torch.from_numpy(margins), expected.detach())
    assert_close(gradient, table.grad)
