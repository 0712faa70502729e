# What do the 70% who share everything do for the 30% who minimize?
# Both studies evaluate the same users on the same test rows.
studies:
  with-background: &study
    datasets: [ml-1m]
    seeds: [1, 2, 3]
    protocol: {minimizing_share: 0.3, background: full}
    interventions:
      random: {n: 15}
      most_favorite: {n: 15}
    models:
      ease: {l2: [500, 5000]}  # little data needs a much stronger penalty
  without-background:
    <<: *study
    protocol: {minimizing_share: 0.3, background: none}
