# From files to one table of interactions.


rule download:
    """Verify or download files. They are no outputs, since Snakemake deletes those."""
    output:
        record=CACHE / "download/{step}/step.json",
    log:
        LOGS / "download/{step}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule read:
    """Read a dataset's interactions."""
    input:
        raw=raw_files,
    output:
        rows=CACHE / "read/{step}/rows.parquet",
        record=CACHE / "read/{step}/step.json",
    log:
        LOGS / "read/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT
