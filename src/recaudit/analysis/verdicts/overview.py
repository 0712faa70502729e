"""What was studied, and on whom."""

from recaudit.analysis.arms import contest
from recaudit.analysis.results import DatasetResults
from recaudit.analysis.wording import listing
from recaudit.answers import DatasetAnswers


def overview(found: DatasetAnswers, dataset: DatasetResults, seeds: int) -> str:
    """Describe the data, the test and the model that the verdicts are about."""
    dates = f", from {found.first_date} to {found.last_date}" if found.first_date else ""
    text = (
        f"The data has {found.rows:,} records of {found.users:,} users and {found.items:,} items{dates}. A record says "
        "that a user rated, bought or played an item. "
    )
    if found.cutoffs:
        text += (
            f"The study went back to {listing(cutoff[:10] for cutoff in found.cutoffs)}, recommended {found.k} items "
            f"to each user, and compared them with what the user chose in the next {found.horizon_days:.0f} days. "
        )
    else:
        text += (
            f"The study hid some of each user's records, recommended {found.k} items to the user, and compared them "
            "with the hidden ones. "
        )
    text += f"The results rest on {found.evaluated_users:,} users"
    if len(found.cutoffs) > 1:
        text += " on average at each date"
    elif seeds > 1 and not found.cutoffs:
        text += " on average in each repeat"
    text += f". The study was repeated {seeds} times with other random draws. " if seeds > 1 else ". "
    best, rivals = dataset.best, len(contest(dataset.arms)[0])
    which = f"the best of {rivals} recommenders" if rivals > 1 else "the recommender"
    text += (
        "Quality is how often, and how high in the list, the right items appeared, on a scale from 0 to 1 that is "
        f"called nDCG. With all the data, {which}, “{best.model}”, reaches {best.mean('ndcg'):.3f}."
    )
    if not best.is_like(dataset.pop):
        text += f" Showing everyone the most popular items reaches {dataset.pop.mean('ndcg'):.3f}."
    return f"{text} Brackets give the range in which the true figure probably lies (95%)."
