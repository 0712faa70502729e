# From training rows to ranked lists.


rule train:
    """Tune one model, and store the winner's ranking."""
    input:
        upstream(
            **TRAINING_ROWS,
            **CONTEXT,
            users="split/users.parquet",
            events="split/events.parquet",
            kept_events="kept/events.parquet",
            tuned="tuned/step.json",
            matched="matched/step.json",
        ),
        raw=raw_files,
    output:
        ranking=CACHE / "train/{step}/ranking.parquet",
        strangers=CACHE / "train/{step}/strangers.parquet",
        record=CACHE / "train/{step}/step.json",
    log:
        LOGS / "train/{step}.log",
    conda:
        ENVIRONMENT
    threads: PLAN.config.threads
    resources:
        **GPU,
        runtime=training_minutes,
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule match_training:
    """Find the strengths at which a kind of fair training uses up the league's limits."""
    input:
        upstream(
            **TRAINING_ROWS,
            **CONTEXT,
            users="split/users.parquet",
            events="split/events.parquet",
            kept_events="kept/events.parquet",
            ranking="ranking/ranking.parquet",
            tuned="ranking/step.json",
        ),
        raw=raw_files,
    output:
        record=CACHE / "match_training/{step}/step.json",
    log:
        LOGS / "match_training/{step}.log",
    conda:
        ENVIRONMENT
    threads: PLAN.config.threads
    resources:
        **GPU,
        runtime=training_minutes,
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule agree:
    """Choose the settings that are best on average over the seeds."""
    input:
        searches=every("train", "step.json"),
    output:
        record=CACHE / "agree/{step}/step.json",
    log:
        LOGS / "agree/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule lists:
    """Take another system's lists as a ranking."""
    input:
        upstream(train="split/train.parquet", valid="split/valid.parquet", test="split/test.parquet"),
        raw=raw_files,
    output:
        ranking=CACHE / "lists/{step}/ranking.parquet",
        record=CACHE / "lists/{step}/step.json",
    log:
        LOGS / "lists/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule validate:
    """Score a ranking on the validation rows, if a method needs that."""
    input:
        upstream(**TRAINING_ROWS, ranking="ranking/ranking.parquet"),
    output:
        valid_users=CACHE / "validate/{step}/users.parquet",
        valid_lists=CACHE / "validate/{step}/lists.parquet",
        record=CACHE / "validate/{step}/step.json",
    log:
        LOGS / "validate/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule match_reranking:
    """Find the strengths at which a re-ranker uses up the league's limits."""
    input:
        upstream(**TRAINING_ROWS, **CONTEXT, ranking="ranking/ranking.parquet"),
    output:
        record=CACHE / "match_reranking/{step}/step.json",
    log:
        LOGS / "match_reranking/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule rerank:
    """Re-rank a stored ranking."""
    input:
        upstream(**TRAINING_ROWS, **CONTEXT, ranking="ranking/ranking.parquet", matched="matched/step.json"),
    output:
        lists=CACHE / "rerank/{step}/lists.parquet",
        record=CACHE / "rerank/{step}/step.json",
    log:
        LOGS / "rerank/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT
