"""From training rows to ranked lists."""


rule train:
    """Tune one model and store the winner's ranking."""
    input:
        needs("train"),
    output:
        marker("train"),
    log:
        logfile("train"),
    conda:
        "../../envs/recaudit.yaml"
    threads: plan.config.threads
    resources:
        mem_mb=memory("train"),
        runtime=minutes("train"),
        gpu=gpus,
    params:
        command=command("train"),
    shell:
        "{params.command} {log:q}"


rule lists:
    """Take another system's lists as a ranking."""
    input:
        needs("lists"),
    output:
        marker("lists"),
    log:
        logfile("lists"),
    conda:
        "../../envs/recaudit.yaml"
    threads: 1
    resources:
        mem_mb=memory("lists"),
        runtime=minutes("lists"),
    params:
        command=command("lists"),
    shell:
        "{params.command} {log:q}"


rule rerank:
    """Re-rank a stored ranking."""
    input:
        needs("rerank"),
    output:
        marker("rerank"),
    log:
        logfile("rerank"),
    conda:
        "../../envs/recaudit.yaml"
    threads: 1
    resources:
        mem_mb=memory("rerank"),
        runtime=minutes("rerank"),
    params:
        command=command("rerank"),
    shell:
        "{params.command} {log:q}"
