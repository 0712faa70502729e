# From training rows to ranked lists.


rule train:
    """Tune one model, and store the winner's ranking."""
    input:
        unpack(training_rows),
        unpack(context),
        users=upstream("split", "users.parquet"),
        events=upstream("split", "events.parquet"),
        kept_events=upstream("kept", "events.parquet"),
        tuned=upstream("tuned", "step.json"),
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
        script=python_script("train"),
        settings=step_settings,
        files=named_files,
    shell:
        RUN_SCRIPT


rule lists:
    """Take another system's lists as a ranking."""
    input:
        train=upstream("split", "train.parquet"),
        valid=upstream("split", "valid.parquet"),
        test=upstream("split", "test.parquet"),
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
        script=python_script("lists"),
        settings=step_settings,
        files=named_files,
    shell:
        RUN_SCRIPT


rule validate:
    """Score a ranking on the validation rows, if a method needs that."""
    input:
        unpack(training_rows),
        ranking=upstream("ranking", "ranking.parquet"),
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
        script=python_script("validate"),
        settings=step_settings,
        files=named_files,
    shell:
        RUN_SCRIPT


rule rerank:
    """Re-rank a stored ranking."""
    input:
        unpack(training_rows),
        unpack(context),
        ranking=upstream("ranking", "ranking.parquet"),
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
        script=python_script("rerank"),
        settings=step_settings,
        files=named_files,
    shell:
        RUN_SCRIPT
