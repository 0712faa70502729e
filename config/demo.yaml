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
    protocol:
      min_user_rows: 45
      minimizing_share: 0.5
      background: none
      split: [0.7, 0.1, 0.2]
    # A list is a sweep: one run a value. `full` is always run.
    interventions:
      random: &sizes {n: [7, 100]}
      most_recent: *sizes
      most_favorite: *sizes
      least_favorite: *sizes
      most_rated: *sizes
      most_characteristic: *sizes
      highest_variance: *sizes
    # A list is a tuning grid: the best on validation is kept.
    models:
      userknn: {neighbours: [20, 50]}
      bpr: {lr: 0.005, l2: 0.01}
      ease: {l2: [100, 500]}
      multivae: {lr: 0.01, hidden: 100}
      lightgcn: {lr: 0.01}
      pop: {}
      random: {}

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
      bpr: {lr: {low: 0.002, high: 0.02, log: true}, factors: 32, trials: 4}
    # Tune on the full data, and reuse the winner.
    tune: once
    rerankers:
      fair: {share: [0.2, 0.4]}
      calibration: {weight: [0.5, 0.9]}
      quota: {}
      equity: {weight: [0.1, 0.05, 0.2]}
