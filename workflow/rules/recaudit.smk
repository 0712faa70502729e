# Every rule but `all`, in the order of the method. A workflow with an `all` of its own includes this file.

from snakemake.utils import min_version

min_version("9.11.7")


include: "setup.smk"
include: "common.smk"
include: "data.smk"
include: "protocol.smk"
include: "models.smk"
include: "evaluation.smk"
include: "reports.smk"
include: "results.smk"
