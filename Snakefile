# recaudit: what data minimization and fairness interventions do to a recommender.
# config/config.yaml holds the built-in studies; --configfile adds or replaces studies.

from snakemake.utils import min_version

min_version("9.10")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/protocol.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/reports.smk"


rule all:
    default_target: True
    input:
        everything_for(plan.config.run),
