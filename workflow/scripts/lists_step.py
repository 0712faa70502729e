from recaudit.data import plain
from recaudit.job import Job
from recaudit.models.lists import check, in_order
from recaudit.pairs import distinct


def main(job: Job) -> None:
    lists = plain.lists(job.files["lists"], job.params["dialect"], job.params["decimal"])
    parts = [job.read("split", part, compact=True) for part in ("train", "valid", "test")]
    users, items = (distinct(*(rows[side] for rows in parts)) for side in ("user", "item"))
    job.info.update(check(lists, users, items, job.files["lists"]), settings={}, trials=[])
    job.write("ranking", in_order(lists[lists["user"].isin(users)], job.params["seed"]))
