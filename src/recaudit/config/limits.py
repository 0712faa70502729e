"""The largest config that is accepted. Each limit lies above any real use; docs/configuration.md lists them."""

FILE_BYTES = 1_000_000
SWEEP = 1_000
GRID = 10_000
TRIALS = 10_000
SEEDS = 1_000
CUTOFFS = 100
K = 1_000
POOL = 50_000
RUNS = 50_000
