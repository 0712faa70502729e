"""From a config to the keyed steps that Snakemake runs."""
