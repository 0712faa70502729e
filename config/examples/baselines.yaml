# Each baseline with its default range, on the first of the five MovieLens-1M folds of Anelli, Bellogín, Di Noia, Jannach
# and Pomo (UMAP 2022). Save their test rows as test0.tsv.gz, and the other rows as train0.tsv.gz, in the working directory.
datasets:
  fold:
    train: train0.tsv.gz
    test: test0.tsv.gz
    feedback: implicit
studies:
  baselines:
    datasets: [fold]
    protocol: {keep_candidates: false}
    models: {itemknn: tune, rp3beta: tune, ials: tune, ease: tune}
