# From numbers to what people read.


rule report:
    """Render a study's tables, figures and page."""
    input:
        upstream(tables="tables/tables", study="tables/step.json"),
        raw=raw_files,
    output:
        page=CACHE / "report/{step}/report.html",
        summary=CACHE / "report/{step}/summary.html",
        answers=CACHE / "report/{step}/answers.json",
        metrics=CACHE / "report/{step}/metrics.csv",
        validation=CACHE / "report/{step}/validation.csv",
        per_group=CACHE / "report/{step}/per_group.csv",
        per_user=CACHE / "report/{step}/per_user.parquet",
        replicates=CACHE / "report/{step}/replicates.parquet",
        config=CACHE / "report/{step}/config.resolved.yaml",
        tables=directory(CACHE / "report/{step}/tables"),
        figures=directory(CACHE / "report/{step}/figures"),
        record=CACHE / "report/{step}/step.json",
    log:
        LOGS / "report/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule compare:
    """Set the papers' claims beside what the studies found."""
    input:
        studies=every("aggregate", "step.json"),
        raw=raw_files,
    output:
        page=CACHE / "compare/{step}/report.html",
        tables=directory(CACHE / "compare/{step}/tables"),
        record=CACHE / "compare/{step}/step.json",
    log:
        LOGS / "compare/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT
