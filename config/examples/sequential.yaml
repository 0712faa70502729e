# The built-in study `minimization-sequential`, cut down to what two cores do in a quarter of an hour.
studies:
  sequential:
    extends: minimization-sequential
    seeds: [1]
    interventions:
      most_recent: {n: [3, 15, 50, 100]}
      random: &size {n: 15}
      most_favorite: *size
      least_favorite: *size
      most_rated: *size
      most_characteristic: *size
      highest_variance: *size
