# Snakemake picks this profile up by itself.
cores: all
# A cached file's name says what made it, so nothing else needs to trigger a rerun.
rerun-triggers: [mtime]
rerun-incomplete: true
# One failing model does not stop the other runs.
keep-going: true
# The default scheduler starts too few of these short jobs a second.
scheduler: greedy
# Run `clean` in this process.
force-use-threads: true
