# The two papers, each under a sound protocol and as its authors ran it.
# A file given with --configfile is laid over this one. docs/configuration.md lists every key.

run: [minimization, interventions, minimization-published, interventions-published, claims]

datasets:
  # The splits that Bufi et al. released, with the user and item tables of the built-in datasets.
  ml-1m-bufi:
    format: ml-1m
    columns: {user: user_id, item: item_id, rating: rating, timestamp: timestamp}
    train:
      path: bufi2025/ml-1m/dm_candidate.tsv
      url: https://raw.githubusercontent.com/salvatore-bufi/DataMinimizationFairness/26145650cb01d18975ccdd062095d6cc1c5b5c74/data/ml-1m/ml-1m-user_based/dm_candidate.tsv
      md5: 9eb35f180f0613a713768dfa3cb66272
    valid:
      path: bufi2025/ml-1m/dm_val_full.tsv
      url: https://raw.githubusercontent.com/salvatore-bufi/DataMinimizationFairness/26145650cb01d18975ccdd062095d6cc1c5b5c74/data/ml-1m/ml-1m-user_based/dm_val_full.tsv
      md5: 7f1933e44463071fd5cdfd768c8913a0
    test:
      path: bufi2025/ml-1m/dm_test_full.tsv
      url: https://raw.githubusercontent.com/salvatore-bufi/DataMinimizationFairness/26145650cb01d18975ccdd062095d6cc1c5b5c74/data/ml-1m/ml-1m-user_based/dm_test_full.tsv
      md5: 00c3fbcad9bbc61eaa25704c0edd7bb7
  ambar-bufi:
    format: ambar
    columns: {user: user_id, item: track_id, rating: rating}
    train:
      path: bufi2025/ambar/dm_candidate.tsv
      url: https://raw.githubusercontent.com/salvatore-bufi/DataMinimizationFairness/26145650cb01d18975ccdd062095d6cc1c5b5c74/data/ambar/ambar-user_based/dm_candidate.tsv
      md5: c293264e7a02ec7baf26b8df581538b2
    valid:
      path: bufi2025/ambar/dm_val_full.tsv
      url: https://raw.githubusercontent.com/salvatore-bufi/DataMinimizationFairness/26145650cb01d18975ccdd062095d6cc1c5b5c74/data/ambar/ambar-user_based/dm_val_full.tsv
      md5: 7af99d5d84a56925a887d11cb79d72d0
    test:
      path: bufi2025/ambar/dm_test_full.tsv
      url: https://raw.githubusercontent.com/salvatore-bufi/DataMinimizationFairness/26145650cb01d18975ccdd062095d6cc1c5b5c74/data/ambar/ambar-user_based/dm_test_full.tsv
      md5: efd67edb4c0a075b65eeb0245ed8ee67

  ml-1m-genres:
    format: ml-1m
    items: {categories: genres}

studies:
  # Bufi, Paparella, Anelli and Di Noia, "Less Data, More Questions", IIR 2025.
  minimization:
    datasets: [ml-1m, ambar]
    seeds: [1, 2, 3]
    protocol:
      min_user_rows: 45
      sample_users: 2500
      minimizing_share: 0.3
      background: none
      split: [0.7, 0.1, 0.2]
    overrides:
      # Counted in distinct pairs, this filter would leave nothing of the paper's population.
      ambar: {min_item_rows: 45, filter_counts: rows}
    interventions: &strategies
      random: &sizes {n: [1, 3, 7, 15, 100]}
      most_recent: *sizes
      most_favorite: *sizes
      least_favorite: *sizes
      most_rated: *sizes
      most_characteristic: *sizes
      highest_variance: *sizes
    models:
      userknn: {neighbours: [20, 30, 50], similarity: [cosine, jaccard]}
      bpr: {optimizer: adagrad, lr: [0.2, 0.1, 0.05], l2: [0.1, 0.03, 0.01]}
      ease: {l2: [500, 1000, 5000]}
      multivae: {lr: [0.01, 0.001], hidden: [100, 200], latent: [100, 200]}
      lightgcn: {lr: &rates [0.01, 0.005, 0.001], l2: *rates}
      pop: {}
      random: {}

  minimization-published:
    sound: minimization
    datasets: [ml-1m-bufi, ambar-bufi]
    seeds: [42]
    protocol:
      duplicates: keep
      # The authors' strategies break ties by the order of their files.
      order: file
      train_on: all
      exclude_seen: held
      catalogue: known
      min_group_size: 1
      mad_gain: exponential
      hypervolume_reference: [1, 1.5, 1]
    interventions: *strategies
    halving: false
    models:
      userknn: {neighbours: [20, 30, 50], similarity: [cosine, shifted_jaccard]}
      bpr: {lr: *rates, l2: *rates, sampling: users, batch_size: 1024, <<: &stopping {epochs: 300, patience: 5, min_steps: 1}}
      ease: {l2: [500, 1000, 5000]}
      # Liang et al.'s model, which the authors ran.
      multivae: {lr: [0.01, 0.001], hidden: [100, 200], latent: [100, 200], noise: 1, anneal_steps: 200000, <<: *stopping}
      lightgcn: {lr: *rates, l2: *rates, sampling: users, batch_size: 1024, <<: *stopping}
    printed:
      values: bufi2025.csv
      differences:
        - where: {intervention: random}
          reason: the authors' random sample is another one
        - where: {table: Table 2}
          reason: it averages over strategies, and the authors' random sample is another one
        - where: {model: ease}
          reason: the authors ran a variant on ratings, and this is Steck's model

  # Huang, "Fairness and Bias in Recommendation Systems", TU Delft 2025.
  interventions:
    datasets: [ml-1m, lastfm-nl]
    seeds: [1, 2, 3]
    overrides: &thresholds
      ml-1m: {positive_threshold: 3}
      lastfm-nl: {positive_threshold: 2}
    interventions:
      relabel: &strengths {strength: [1, 0.5]}
      oversample: *strengths
      undersample: *strengths
    models:
      bpr:
        optimizer: adagrad
        lr: {low: 0.03, high: 0.3, log: true}
        l2: {low: 0.003, high: 0.1, log: true}
        factors: {low: 32, high: 128, log: true}
        epochs: 100
        trials: 15
    tune: once
    rerankers:
      fair: {share: [0.2, 0.1, 0.3, 0.4, 0.5]}
      calibration: {weight: [0.5, 0.3, 0.7, 0.9]}
      quota: {}
      equity: {weight: [0.1, 0.05, 0.15, 0.2]}

  interventions-published:
    sound: interventions
    datasets: [ml-1m, lastfm-nl]
    # With `order: recbole`, this seed gives the thesis's own ML-1M split.
    seeds: [42]
    protocol:
      order: recbole
      train_on: all
      exclude_seen: none
      pool: 50
      catalogue: train
      min_group_size: 1
      tail_share: 0.2
      coverage_gap: raw
      entropy_over: recommended
    overrides: *thresholds
    interventions:
      relabel: {}
      oversample: {items: uniform}
      undersample: {}
    models:
      bpr: {factors: 64, lr: 0.0005, batch_size: 1024, l2: 0, epochs: 100, patience: 10, min_steps: 1}
    rerankers:
      fair: {share: 0.1}
      # The thesis calls this one Calibration.
      quota: {}
      equity: {weight: 0.3, scale: raw, order: id}
    printed:
      values: huang2025.csv
      differences:
        - where: {dataset: lastfm-nl}
          reason: the thesis's split of this dataset is not known to be ours
        - where: {intervention: [oversample, undersample]}
          reason: the thesis's random draw of rows is another one

  # Does the order of the strategies hold for a model that reads sequences? This is not part of the default target.
  minimization-sequential:
    datasets: [ml-1m]
    seeds: [1, 2, 3]
    protocol:
      min_user_rows: 45
      sample_users: 2500
      order: time
      equal_times: file
      holdout: 1
      refit: true
      keep_candidates: false
    interventions:
      random: &lengths {n: [3, 7, 15, 50, 100]}
      most_recent: *lengths
      most_favorite: *lengths
      least_favorite: *lengths
      most_rated: *lengths
      most_characteristic: *lengths
      highest_variance: *lengths
    models:
      sasrec: {}
      ease: tune
      ials: {factors: 64, l2: [3, 10, 30, 100]}
      blend: {}

  # Every fairness method at equal cost in accuracy. These two are not part of the default target.
  fairness-benchmark:
    datasets: [ml-1m-genres]
    seeds: [1, 2, 3]
    protocol: {positive_threshold: 3}
    interventions: {relabel: {}, oversample: {}, undersample: {}}
    models:
      ease: tune
      popularity_power: {baseline: ease, popularity_power: match}
      group_weight: {baseline: ease, group_weight: match}
      bpr: {optimizer: adagrad, lr: [0.05, 0.1, 0.2], l2: [0.005, 0.015, 0.04], epochs: 100}
      inverse_propensity: {baseline: bpr, inverse_propensity: match}
      robust: {baseline: bpr, robust: match}
    tune: once
    rerankers:
      # These aim at the exposure of single items, or of their providers. `pmmf` cannot: a budget for each item costs too much.
      fair: {share: match}
      equity: {weight: match}
      balance: {weight: match}
      fairrec: {alpha: match}
      cpfair: {weight: match}
      xquad: {weight: match}
      min_regularizer: {weight: match, shares: catalogue}
      elastic-items: {method: elastic, weight: match, over: providers}
      # These aim at the item groups. RSP asks for equal exposure for each item of every group, which is `catalogue`.
      pmmf: {weight: match, shares: catalogue}
      detconstsort: {strength: match}
      fair-groups: {method: fair, share: match, protected: underexposed}
      calibration-groups: {method: calibration, weight: match, categories: groups}
      # These four pull towards equal totals. That can overshoot parity at a small loss, so they also get milder values.
      elastic: {weight: [0.15, 0.3, 0.5, match]}
      balance-groups: {method: balance, weight: [0.015, 0.03, 0.055, match], over: groups}
      min_regularizer-groups: {method: min_regularizer, weight: [0.01, 0.02, 0.035, match], over: groups, shares: catalogue}
      mmr-groups: {method: mmr, weight: [0.05, 0.1, match], categories: groups}
      # These aim at the groups of users, or at each user's own list.
      cpfair-users: {method: cpfair, weight: 0, user_weight: match}
      quota: {}
      calibration: {weight: match}
      mmr: {weight: match}

  # The adversary belongs to a third model, on which the re-rankers need not run again.
  fairness-adversary:
    datasets: [ml-1m-genres]
    seeds: [1, 2, 3]
    protocol: {positive_threshold: 3}
    models:
      multivae: {lr: 0.003, batch_size: 256, epochs: 40}
      adversary: {baseline: multivae, adversary: sweep}
    questions: {fronts: [[ndcg, leak_auc_lists]]}

claims:
  - source: Bufi et al. 2025
    question: strategy
    text: most_favorite and highest_variance preserve performance best; most_rated and most_characteristic worst.
    best: [most_favorite, highest_variance]
    studies: &bufi [minimization-published, minimization]
  - source: Bufi et al. 2025
    question: model
    text: LightGCN is the most robust model overall.
    best: [lightgcn]
    studies: *bufi
  - source: Huang 2025
    question: accuracy
    text: Undersampling is best for accuracy.
    best: [undersample]
    studies: &huang [interventions-published, interventions]
  - source: Huang 2025
    question: user_fairness
    text: Oversampling is best for user fairness.
    best: [oversample]
    studies: *huang
  - source: Huang 2025
    question: item_fairness
    text: Equity of attention is best for item fairness.
    best: [equity]
    studies: *huang
