from recaudit.data import attributes
from recaudit.job import Job
from recaudit.pairs import distinct
from recaudit.protocol.groups import activity, group_table, match


def main(job: Job) -> None:
    train, test = (job.read("split", part, compact=True) for part in ("train", "test"))
    audience = distinct(job.read("split", "audience")["user"])
    users = audience.union(distinct(train["user"], test["user"]))
    table = attributes.load(job.params["table"], job.files)
    job.info["unmatched"] = 0 if table is None else match(table, users, "user")
    groups = group_table(activity(train, users, audience), table, job.params["groupings"], job.params["bins"])
    job.write("groups", groups.reset_index(names=" id"))
