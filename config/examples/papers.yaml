# The two papers' studies as docs/findings-papers.md reports them: without Last.fm, and on the authors' AMBAR users.
# sample_2500_users.tsv.gz has all rows of the 2,500 AMBAR users whom Bufi et al. sampled. To make it, take dm.tsv and
# ds.tsv from data/ambar/ambar-user_based in github.com/salvatore-bufi/DataMinimizationFairness, and run
#   (cat dm.tsv; tail -n +2 ds.tsv) | gzip > sample_2500_users.tsv.gz
# in the working directory. Everything else is downloaded.
run: [minimization, minimization-published, interventions, interventions-published, claims]
datasets:
  ambar: {format: ambar, interactions: sample_2500_users.tsv.gz, columns: {user: user_id, item: track_id}}
studies:
  # The sample has been filtered already.
  minimization: {extends: minimization, overrides: {ambar: {min_user_rows: 0}}}
  interventions: {extends: interventions, datasets: [ml-1m]}
  interventions-published: {extends: interventions-published, datasets: [ml-1m]}
