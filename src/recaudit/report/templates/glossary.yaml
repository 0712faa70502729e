# The terms that every report explains. docs/reference.py writes docs/glossary.md from the same text.
row: One line of the data, which says that a user rated, bought or played an item. The verdicts call it a record.
pair: A user and an item together. Several rows can have the same pair, and are then usually merged into one.
positive: A row that shows liking. Every row is positive, unless `positive_threshold` names the lowest rating that is.
relevant item: An item for which the user has a positive held-out row. Recommending it is a hit.
model: A way of scoring items for a user, which is learnt from the training rows. The verdicts call it a recommender.
training rows: The rows that a model learns from.
held-out rows: Rows that are hidden from the model, to check its lists against. They are the validation and test rows.
validation: The first trial, on one part of the held-out rows. Every setting, policy and method is chosen on it.
test: The second trial, on the other held-out rows. Nothing is chosen on it, so its figures are not flattered.
k: The number of items in each user's list.
run: One model, trained after at most one intervention, with its lists after at most one re-ranker. It has a repeat for each seed and cutoff.
status: How a question came out. It holds, fell short, or narrows a gap at others' cost; there is a real difference, or none that matters; or there is too little evidence.
full: The run of a model on all the data, without any intervention or re-ranker. Changes are measured from it.
study: A set of runs that are compared with each other.
seed: A number that fixes every random draw. Each seed gives another split and another training.
cutoff: A past date. The model gets the rows before it, and is tested on those of the following days, the horizon.
intervention: A change to the training rows, such as deleting some, or evening them out between groups of users.
strategy: An intervention that deletes rows. `n` is the number that it keeps for each user.
policy: A strategy at one size, such as the last 60 days.
minimizing users: The users whose rows a policy deletes, and who are evaluated. Any others are background users.
share kept: A run's nDCG divided by that of `full`, for the same users.
enough: A policy is enough if the whole interval of its share kept reaches the goal, which is 90% unless `keep` says otherwise.
confirmed: A policy is confirmed, and holds, if it is enough on both validation and test, and its model gains from personal data.
data budget: Of the policies that are enough both on validation and on test, the one that deletes most.
seen list: A list of every item that each user has had. It keeps deleted items out of their lists, and is personal data.
re-ranker: A method that picks each user's list anew from the model's best items, the pool, to make it fairer.
exposure: The number of lists that an item, or a provider's items, appear in.
provider: Whoever supplies an item, such as a seller or an artist. Unless the dataset names them, each item is its own.
head and tail: The head is the most popular fifth of the items, and the tail is the rest.
activity: The users' groups by their number of training rows, which are the thirds `low`, `medium` and `high`.
pop: The model that shows everyone the most popular items. Every study runs it, as the least that a model should beat.
trending: The model that shows everyone what the most users have had lately. A study that splits by time runs it too.
again: The model that shows each user what they have had often and lately. A study in which repeats count runs it too.
blend: The model that mixes what is trending, what the user had before, and what others chose with those items.
floor: A model that is not personal, which is `pop`, `trending` or `random`. It is shown for comparison, and never advised.
front: The runs that no other run beats on both accuracy and one measure of fairness.
interval: The range in brackets or in small type. In 95 of 100 such studies, it would hold the true value.
p-value: How often chance alone would give a difference this large. Below 0.05, the difference counts as measurable.
Holm's correction: An adjustment of p-values for having made many comparisons at once.
tie: Items with equal scores, which a seeded random order then ranks.
