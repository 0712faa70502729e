# From the interactions to training rows.


rule split:
    """Filter, sample and merge the rows, choose the minimizing users, and split their rows."""
    input:
        upstream(**CONTEXT, rows="read/rows.parquet", read="read/step.json"),
    output:
        train=CACHE / "split/{step}/train.parquet",
        valid=CACHE / "split/{step}/valid.parquet",
        test=CACHE / "split/{step}/test.parquet",
        events=CACHE / "split/{step}/events.parquet",
        users=CACHE / "split/{step}/users.parquet",
        record=CACHE / "split/{step}/step.json",
    log:
        LOGS / "split/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule user_groups:
    """Label the users."""
    input:
        upstream(
            train="split/train.parquet",
            valid="split/valid.parquet",
            test="split/test.parquet",
            users="split/users.parquet",
        ),
        raw=raw_files,
    output:
        user_groups=CACHE / "user_groups/{step}/groups.parquet",
        record=CACHE / "user_groups/{step}/step.json",
    log:
        LOGS / "user_groups/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule item_groups:
    """Label the items, and find the head and the tail."""
    input:
        upstream(
            train="split/train.parquet",
            valid="split/valid.parquet",
            test="split/test.parquet",
            user_groups="user_groups/groups.parquet",
        ),
        raw=raw_files,
    output:
        item_groups=CACHE / "item_groups/{step}/groups.parquet",
        categories=CACHE / "item_groups/{step}/categories.parquet",
        record=CACHE / "item_groups/{step}/step.json",
    log:
        LOGS / "item_groups/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule prepare_strategy:
    """Do what all sizes of a strategy have in common, such as fitting its proxy."""
    input:
        upstream(train="split/train.parquet", users="split/users.parquet"),
    output:
        prepared=CACHE / "prepare_strategy/{step}/prepared.npz",
        record=CACHE / "prepare_strategy/{step}/step.json",
    log:
        LOGS / "prepare_strategy/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT


rule intervene:
    """Minimize or rebalance the training rows."""
    input:
        upstream(
            **CONTEXT,
            train="split/train.parquet",
            events="split/events.parquet",
            users="split/users.parquet",
            split="split/step.json",
            prepared="prepared/prepared.npz",
            marked="marked/rows.parquet",
        ),
    output:
        kept=CACHE / "intervene/{step}/train.parquet",
        events=CACHE / "intervene/{step}/events.parquet",
        record=CACHE / "intervene/{step}/step.json",
    log:
        LOGS / "intervene/{step}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
    params:
        job=job_command,
    shell:
        RUN_SCRIPT
