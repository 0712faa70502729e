# From ranked lists to numbers.


rule evaluate:
    """Measure one run on the validation and test rows."""
    input:
        upstream(
            **TRAINING_ROWS,
            **CONTEXT,
            users="split/users.parquet",
            ranking="ranking/ranking.parquet",
            reranked="reranked/lists.parquet",
            strangers="strangers/strangers.parquet",
        ),
    output:
        lists=CACHE / "evaluate/{step}/lists.parquet",
        by_user=CACHE / "evaluate/{step}/users.parquet",
        by_group=CACHE / "evaluate/{step}/groups.parquet",
        by_block=CACHE / "evaluate/{step}/replicates.parquet",
        record=CACHE / "evaluate/{step}/step.json",
    log:
        LOGS / "evaluate/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule attack_rows:
    """Measure what an attacker learns from the kept rows. No model has a part in it."""
    input:
        upstream(
            **CONTEXT,
            train="split/train.parquet",
            events="split/events.parquet",
            users="split/users.parquet",
            split="split/step.json",
            prepared="prepared/prepared.npz",
            kept="kept/train.parquet",
        ),
    output:
        record=CACHE / "attack_rows/{step}/step.json",
    log:
        LOGS / "attack_rows/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule aggregate:
    """Gather a study's runs, and compute its intervals, budgets and fronts."""
    input:
        by_user=every("evaluate", "users.parquet"),
        by_group=every("evaluate", "groups.parquet"),
        by_block=every("evaluate", "replicates.parquet"),
        users=every("split", "users.parquet"),
        user_groups=every("user_groups", "groups.parquet"),
        records=every(None, "step.json"),
        raw=raw_files,
    output:
        tables=directory(CACHE / "aggregate/{step}/tables"),
        record=CACHE / "aggregate/{step}/step.json",
    log:
        LOGS / "aggregate/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT
