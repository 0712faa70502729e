# The two papers' studies as docs/findings-papers.md reports them: without Last.fm, and on the authors' AMBAR users.
# sample_2500_users.tsv.gz has all rows of the 2,500 AMBAR users whom Bufi et al. sampled, with the columns user_id,
# track_id and rating. It is from github.com/salvatore-bufi/DataMinimizationFairness, and goes into the working
# directory. Everything else is downloaded.
run: [minimization, minimization-published, interventions, interventions-published, claims]
datasets:
  ambar: {format: ambar, interactions: sample_2500_users.tsv.gz, columns: {user: user_id, item: track_id}}
studies:
  # The sample has been filtered already.
  minimization: {extends: minimization, overrides: {ambar: {min_user_rows: 0}}}
  interventions: {extends: interventions, datasets: [ml-1m]}
  interventions-published: {extends: interventions-published, datasets: [ml-1m]}
