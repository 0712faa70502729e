# Keeping the most rated items narrows exposure. Does re-ranking repair that?
studies:
  minimize-then-rerank:
    datasets: [ml-1m]
    seeds: [1, 2, 3]
    protocol: {minimizing_share: 0.3, background: none}
    interventions:
      most_rated: {n: 15}
      most_favorite: {n: 15}
    models:
      ease: {l2: [500, 5000]}  # little data needs a much stronger penalty
    rerankers:
      equity: {weight: [0.1, 0.2]}
    # Re-rank after every intervention, not only after `full`.
    combine: true
