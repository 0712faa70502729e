from recaudit.job import Job
from recaudit.method import build
from recaudit.pairs import distinct
from recaudit.protocol.items import Items
from recaudit.protocol.pool import Ranking
from recaudit.protocol.seen import Seen
from recaudit.rerankers.context import make_context


def main(job: Job) -> None:
    params = job.params
    method = build(params["method"], params["settings"])
    train, valid = (job.read("split", part, compact=True) for part in ("train", "valid"))
    kept = job.read("kept", "train", compact=True) if "kept" in job.inputs else train
    listed = job.read("ranking", "ranking", compact=True)
    users, items = distinct(listed["user"]), distinct(listed["item"], train["item"], valid["item"])
    ranking, seen = Ranking(listed, users, items), Seen.of(train, valid, kept, users, items)
    del train, valid, kept, listed
    user_group = job.read("users", "groups").set_index(" id").iloc[:, 0].reindex(users)
    context = make_context(user_group, Items.read(job), items, seen.held, params["seed"])

    # The test part comes last, so that the notes are about it.
    views = {"held": seen.held} | {part: seen.excluded(params["exclude_seen"], part) for part in ("valid", "test")}
    previous = lists = None
    for view, excluded in views.items():
        if lists is None or (excluded != previous).nnz:
            lists = method.apply(ranking.pool(method.pool or params["pool"], excluded), params["k"], context).frame()
        job.write(view, lists)
        previous = excluded
    job.info["notes"] = context.notes
