# Both studies on MovieLens-100K, which comes with RecBole, on a smaller grid.
# Paths are relative to the folder that you run in. Every key is in docs/configuration.md.

# What a plain run builds. Each study is also a target of its own.
run: [demo-minimization, demo-interventions]

# To audit your own data, describe it here and name it in a study's `datasets`.
# datasets:
#   shop:
#     interactions: ratings.csv
#     columns: {user: customer, item: sku, rating: stars, timestamp: when}
#     users: {path: customers.csv, id: customer, group_by: gender}
#     items: {path: products.csv, id: sku, group_by: origin}

studies:
  # How little data can we keep?
  demo-minimization:
    datasets: [ml-100k]
    # For numbers to publish, give three seeds or more.
    seeds: [1]
    # A list is a sweep: one run a value. `full` is always run.
    interventions:
      random: &sizes {n: [5, 15, 40, 100, 200]}
      most_favorite: *sizes
      most_rated: *sizes
      most_useful: *sizes
      least_revealing: *sizes
    # A list is a tuning grid: the best on validation is kept.
    models:
      ease: {l2: [200, 1000]}
      userknn: {neighbours: [30, 60]}

  # Which fairness method is worth its cost?
  demo-interventions:
    datasets: [ml-100k]
    seeds: [1]
    protocol: {positive_threshold: 3}
    interventions:
      relabel: {}
      oversample: {}
      undersample: {}
    models:
      # A range is searched by Bayesian optimization.
      bpr: {optimizer: adagrad, l2: {low: 0.005, high: 0.05, log: true}, trials: 4}
    # Tune on the full data, and reuse the winner.
    tune: once
    # `match` finds the strength at which a method loses 1%, 3% and 10% of the accuracy.
    rerankers:
      fair: {share: match}
      calibration: {weight: match}
      equity: {weight: match}
      balance: {weight: match}
      pmmf: {weight: match, shares: catalogue}
