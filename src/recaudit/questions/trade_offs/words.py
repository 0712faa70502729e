"""Say which fairness method is worth its cost."""

from recaudit.answers import Status, Verdict
from recaudit.questions.trade_offs.decide import Chosen, TradeOffAnswer
from recaudit.questions.wording import MORE, against, listing, span

QUESTIONS = {
    "gini": "Can the recommendations be spread over more items?",
    "rsp": "Can the groups of items by {grouping} get more equal chances?",
    "provider_gini": "Can the recommendations be spread over more providers?",
    "ndcg_ratio": "Can the groups of users by {grouping} be served more equally?",
}


def verdict(found: TradeOffAnswer) -> Verdict:
    """Word the answer. Only a run that held on test is advice."""
    question = QUESTIONS.get(found.fairness, "Can “{label}” be improved at little cost?")
    question = question.format(label=found.info.label, grouping=found.grouping)
    within, chosen, points = f"“{found.model}” within a loss of {100 * found.max_loss:g}%", found.chosen, {}
    if found.confounded:
        answer = "The study cannot tell. Its groups go by activity, and more active users score higher for any model."
        points[MORE] = "Name other groups with `group_by`" + ("." if found.evidence.cutoffs else ", or set `holdout`.")
    elif chosen:
        answer = {
            Status.HOLDS: f"Yes. Use {chosen.label}.",
            Status.AT_OTHERS_COST: f"Only by serving others worse: {chosen.label} narrows the gap, but is not "
            f"shown to help “{chosen.worst_group}”.",
            Status.FELL_SHORT: f"No method is confirmed. The first trial chose {chosen.label}, and it fell short.",
            Status.TOO_LITTLE: f"The study cannot tell. The most promising method is {chosen.label}.",
        }[found.status]
        points = of_the_run(found, chosen)
    else:
        answer = {
            Status.NO_DIFFERENCE: f"Nothing that was tried helps {within} by enough to matter.",
            Status.FELL_SHORT: f"Nothing that was tried keeps {within} and any other limits.",
            Status.TOO_LITTLE: f"The study cannot tell whether anything that was tried helps {within}.",
        }[found.status]
    if found.passed_over:
        how = (
            "looks better in the second trial, but in the first, which chooses,"
            if chosen
            else "comes nearest, but in the first trial"
        )
        points["Not chosen"] = f"{found.passed_over} {how} {listing(map(against, found.kept_out_by))}."
    if found.unsure:
        points["May be better"] = (
            f"{found.unsure} gains more in both trials. It was not chosen because its gain varies too much to be sure "
            "of it among so many runs. A study with fewer methods or more seeds would tell."
        )
    # The overview calls nDCG the quality.
    points = {heading: text.replace("of nDCG", "of the quality") for heading, text in points.items()}
    return Verdict(question=question, answer=answer, points=points, methods=chosen.methods if chosen else [])


def of_the_run(found: TradeOffAnswer, chosen: Chosen) -> dict[str, str]:
    """Give a chosen run's gain, cost and certainty, and what the verdict assumes."""
    info, before = found.info, found.before["fairness"]
    gain = (
        f"“{info.label}” goes from {before:.3f} to {before + chosen.fairness_change.value:.3f}, a change of "
        f"{span(chosen.fairness_change, '+.3f')}. {'Higher' if info.higher_is_better else 'Lower'} is better. "
        f"It measures this: {info.meaning}"
    )
    if chosen.worst_group:
        gain += (
            f" The quality changes by {span(chosen.for_the_worst, '+.3f')} for the worst served group, "
            f"“{chosen.worst_group}”, and by {span(chosen.for_the_others, '+.3f')} for the others."
        )
    cost = f"It loses {span(chosen.loss, '.1%')} of {found.limits[0].label}, where a negative loss is a gain."
    if chosen.worsens:
        cost += f" It also measurably worsens {listing(f'“{label}”' for label in chosen.worsens.values())}."
    if reasons := [*map(against, found.broken), *([] if chosen.gain_holds else ["no gain beyond chance showed"])]:
        certainty = f"A first trial chose it, but in the second one {listing(reasons)}."
    else:
        certainty = "A first trial chose it, and in a second one both the gain and the limit on the loss held."
        certainty += f" The true loss may be above {100 * found.max_loss:g}%." if chosen.may_exceed else ""
    if chosen.lucky:
        certainty += " The recommender was trained again, and one repeat cannot show how much of the change is luck."
    conditions = f"This is for the recommender “{found.model}”, and was not tried together with other advice here."
    points = {"Gain": gain, "Cost": cost, "Certainty": certainty, "Conditions": conditions}
    if chosen.matched:
        lowest, *higher = chosen.matched
        values = f"values from {lowest:g} to {higher[-1]:g} in the repeats" if higher else f"the value {lowest:g}"
        points = {"Setting": f"`match` found {values}. Other data or another model needs a new search."} | points
    return points
