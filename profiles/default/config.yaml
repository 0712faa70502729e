# Snakemake picks this profile up by itself, and lets it override any other.
__use_yte__: true
__definitions__:
  - import os, sys
  - elsewhere = [word for word in sys.argv if word.startswith(("--profile", "--executor"))]
# On a cluster, `all` would cut each job's threads to the cores of the submit host.
?if not (elsewhere or os.environ.get("SNAKEMAKE_PROFILE")):
  cores: all
  # Every job that asks for a GPU takes the first one, so they take turns.
  resources: {gpu: 1}
# A cached file's name says what made it, so no other trigger is needed.
rerun-triggers: [mtime]
rerun-incomplete: true
# One failing model does not stop the other runs.
keep-going: true
# The default scheduler starts too few of these short jobs a second.
scheduler: greedy
# Run `clean` in this process.
force-use-threads: true
