"""For each check, what its finding does to the answers, and what to do about it.

Where one check can fail for several causes, the cause follows its name after a colon.
"""

ADVICE = {
    "repeated pairs": (
        "Merged repeats do no harm, but count as one row in every figure. Repeats that are kept flatter the model.",
        "Keep `duplicates: merge`, unless you are repeating a paper that did not.",
    ),
    "accounts that are no single person": (
        "They count in no share deleted, and hide nobody from the attacker. The models do learn from them.",
        "If they are crawlers or an id that guests share, leave them out with `where`. They have the most `train_rows` "
        "in per_user.parquet, and `recaudit init --data` names them.",
    ),
    "stray times": (
        "They set no date, and count in no share deleted.",
        "If they are mistakes, correct them, or leave them out with a bound under `where`.",
    ),
    "repeats dropped from the test": (
        "The verdicts are about finding new items. They say nothing of predicting what a user will have again.",
        "If having an item again counts as a success for you, set `exclude_seen: none` under `protocol`.",
    ),
    "overlap between the parts": (
        "The model is tested on pairs that it has learnt, so accuracy and the share kept can be far off.",
        "Remove the overlap from your files, or let recaudit split one file of interactions.",
    ),
    "held-out parts of unequal size": (
        "A policy may be chosen that is larger or smaller than the test would allow. The test figures are sound.",
        "Give validation and test equal shares under `split`.",
    ),
    "training rows from the future": (
        "Accuracy may be higher than in real use, and old rows may seem more useful than they are.",
        "Set `cutoff: auto` under `protocol`.",
    ),
    "a split that ties in time decided": (
        "For these users the test is partly a random one, and says less about predicting the future.",
        "Use finer timestamps, or a `cutoff`.",
    ),
    "a single cutoff": (
        "The intervals leave out the variation between seasons, so a verdict may not hold at another time of year.",
        "List four or more dates under `cutoff`, spread over a year.",
    ),
    "cutoffs that share their rows": (
        "A confirmed policy is a little less certain than it seems.",
        "Move the cutoffs apart, or shorten `horizon_days`.",
    ),
    "ids without attributes": (
        "They count in overall accuracy, but in no figure about groups.",
        "If they are many, check that the table is complete and writes its ids as the interactions do.",
    ),
    "groups left out of the gaps: too small": (
        "No verdict on fairness says anything about them.",
        "Merge small groups into larger ones: by their labels in your table, or with `bins` if they are numbers.",
    ),
    "groups left out of the gaps: no label": (
        "No verdict on fairness says anything about them.",
        "If they matter to you, give them a label in their table.",
    ),
    "groups too small to measure": (
        "One member can decide a gap, so the figures on fairness are unreliable.",
        "Raise `min_group_size` to 20 or more.",
    ),
    "users who were never evaluated: after a cutoff": (
        "The answers are about the users who came back, who tend to be the more active ones.",
        "If a group that matters to you is not among them, lengthen `horizon_days`, or lower any filter.",
    ),
    "users who were never evaluated: in a split": (
        "The answers are about the other users, who tend to be the more active ones.",
        "If a group that matters to you is among them, hold out more rows, or lower any filter or threshold.",
    ),
    "interventions that changed nothing": (
        "Their results equal those of the full data, and are no evidence that they are harmless.",
        "Try a smaller size or a greater strength, or remove them.",
    ),
    "policies that ties in time decided": (
        "These policies are partly random ones, so their results say less about recent rows.",
        "Use finer timestamps, or a policy in days.",
    ),
    "recent rows tested on older ones": (
        "The share that these policies keep is probably understated.",
        "Set `cutoff: auto` under `protocol` before you decide on them.",
    ),
    "policies that delete next to nothing": (
        "The verdict on each of them rests on the other cutoffs alone.",
        "Use later cutoffs or shorter periods.",
    ),
    "models that do not beat pop": (
        "A weak model has little to lose, so its share kept makes deleting look cheap.",
        "Tune it more widely, or draw no conclusion from it.",
    ),
    "diverged settings": (
        "The best of the remaining settings was used, so the answers stand.",
        "Lower the largest learning rate to save time.",
    ),
    "fits that were best at their first check": (
        "If such a run is a policy, its share kept may be too low. If it is on full data, every share may be too high.",
        "Lower the learning rate, or raise `patience`.",
    ),
    "fits that were best at their last check": (
        "If such a run is a policy, its share kept may be too low. If it is on full data, every share may be too high.",
        "Raise `epochs`.",
    ),
    "winners at the edge of their range": (
        "That model may be better than it seems. Under a policy, this makes deleting look dearer than it is.",
        "Add values beyond that edge. With `tune`, write the wider range beside `tune: true`.",
    ),
    "ready lists": (
        "Missing lists and unknown items lower that system's accuracy, and seen items are left out before scoring.",
        "Export deeper lists for every user of the split, with the same ids.",
    ),
    "validation": (
        "Its results are shown, but no advice is given for it.",
        "Give the split validation rows, and leave their items in any ready lists.",
    ),
    "item groups that a method removes": (
        "The method may look fair by an average while these items get no exposure at all.",
        "Look at the table of exposure. Try a milder setting, or merge the small groups.",
    ),
    "re-rankers that changed nothing": (
        "Their results equal the model's own, and are no evidence for or against the method.",
        "Try stronger settings, or remove them.",
    ),
    "quotas that the pool could not meet": (
        "These runs change the lists less than their settings say. Their figures are right for what they did.",
        "Raise `pool` under `protocol` if the quota must hold for everyone.",
    ),
    "guarantees that the pool could not meet": (
        "The guarantee does not hold for these items. The figures are right for what the runs did.",
        "Raise `pool` under `protocol` if it must hold for every item.",
    ),
    "recommended items already seen": (
        "After a deletion this is part of its true cost, and is in the answers. Otherwise it lowers accuracy.",
        "Nothing, if that is how your system would behave. If it bars all seen items, set `exclude_seen: history`.",
    ),
    "lists decided by ties": (
        "Chance ordered the tied items, so these runs' figures are noisier. Mostly tied runs are never advised.",
        "Keep more rows, or use a model that scores more items.",
    ),
    "users left with no positives": (
        "They count with a list of popular items, as they would in real use.",
        "Nothing, unless they are many. Then keep more rows, or lower `positive_threshold`.",
    ),
    "users without a list": (
        "They lower that run's accuracy, and can widen its gaps between groups.",
        "Give every user a list.",
    ),
    "protocol": (
        "The answers are for the data and the settings as they are described here.",
        "If that is not what you meant, change the file or the config.",
    ),
}
