# One method for the users' side and one for the providers': do their effects add up?
studies:
  preprocess-then-rerank:
    datasets: [ml-1m]
    seeds: [1, 2, 3]
    protocol: {positive_threshold: 3}
    interventions:
      undersample: {}
    models:
      ease: {l2: 500}
    rerankers:
      equity: {weight: 0.1}
    combine: true
