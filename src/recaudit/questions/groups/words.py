"""Say whether the groups of users are served alike."""

from recaudit.answers import Status, Verdict
from recaudit.questions.groups.decide import GroupsAnswer
from recaudit.questions.wording import MORE, figure
from recaudit.runs.people import why_left_out

WHY = "Users with more hidden records score higher whatever the recommender."


def verdict(found: GroupsAnswer) -> Verdict:
    """Word the answer."""
    points = {}
    if gap := found.gap:
        gets = f"{'worse' if gap.worse else 'better'} recommendations than the group “{gap.largest}”"
        answer = {
            Status.DIFFERS: f"No. The group “{gap.group}” gets {gets}."
            if gap.clear
            else "No, but it is unclear which group is worse served.",
            Status.NO_DIFFERENCE: "Yes. Any difference between them is too small to matter.",
            Status.TOO_LITTLE: "The study cannot tell. It shows no difference, and does not rule out one that matters.",
        }[found.status]
        points["Size"] = (
            f"The quality is {gap.levels[0]:.3f} for “{gap.group}” and {gap.levels[1]:.3f} for “{gap.largest}”. {WHY} "
            f"Among users with equally many, the gap is {figure(*gap.adjusted, '+.3f')}."
        )
        points["Certainty"] = f"If all groups were served alike, chance would give such gaps with p = {gap.p:.2g}."
        points["Conditions"] = f"This is for the recommender “{found.model}” with all the data."
    elif found.obstacle == "one group":
        answer = "The study cannot tell, since fewer than two groups have enough users who could be tested."
        points[MORE] = "Merge groups into larger ones, or use data of more users."
    else:
        answer = f"The study cannot tell, since the groups differ too much in their numbers of hidden records. {WHY}"
        points[MORE] = "Compare them in a study without `cutoff`, and set" if found.evidence.cutoffs else "Set"
        points[MORE] += " `holdout` to give everyone equally many."
    points["Left out"] = " ".join(why_left_out(row, f"users of group {row['group']}") for row in found.missing)
    return Verdict(question=f"Are the groups of users by {found.grouping} served alike?", answer=answer, points=points)
