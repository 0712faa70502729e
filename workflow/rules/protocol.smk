# From the interactions to training rows.


rule split:
    """Filter, sample and merge the rows, choose the minimizing users, and split their rows."""
    input:
        unpack(context),
        rows=upstream("read", "rows.parquet"),
        read=upstream("read", "step.json"),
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
        script=python_script("split"),
        settings=step_settings,
        files=named_files,
    shell:
        RUN_SCRIPT


rule user_groups:
    """Label the users."""
    input:
        train=upstream("split", "train.parquet"),
        valid=upstream("split", "valid.parquet"),
        test=upstream("split", "test.parquet"),
        users=upstream("split", "users.parquet"),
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
        script=python_script("user_groups"),
        settings=step_settings,
        files=named_files,
    shell:
        RUN_SCRIPT


rule item_groups:
    """Label the items, and find the head and the tail."""
    input:
        train=upstream("split", "train.parquet"),
        valid=upstream("split", "valid.parquet"),
        test=upstream("split", "test.parquet"),
        user_groups=upstream("user_groups", "groups.parquet"),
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
        script=python_script("item_groups"),
        settings=step_settings,
        files=named_files,
    shell:
        RUN_SCRIPT


rule prepare_strategy:
    """Do what all sizes of a strategy have in common, such as fitting its proxy."""
    input:
        train=upstream("split", "train.parquet"),
        users=upstream("split", "users.parquet"),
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
        script=python_script("prepare_strategy"),
        settings=step_settings,
        files=named_files,
    shell:
        RUN_SCRIPT


rule intervene:
    """Minimize or rebalance the training rows."""
    input:
        unpack(context),
        train=upstream("split", "train.parquet"),
        events=upstream("split", "events.parquet"),
        users=upstream("split", "users.parquet"),
        split=upstream("split", "step.json"),
        prepared=upstream("prepared", "prepared.npz"),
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
        script=python_script("intervene"),
        settings=step_settings,
        files=named_files,
    shell:
        RUN_SCRIPT
