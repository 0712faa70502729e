# From the cache to results/<study>/, which is what a user or their own rule asks for.
# These outputs are flagged `update`, so that Snakemake does not delete them first: one might be the user's by then.


rule publish:
    """Copy a study's report from the cache into its folder."""
    input:
        page=cached_report("report.html"),
        record=cached_report("step.json"),
    output:
        page=report(update(RESULTS / "{study}/report.html"), category="{study}", labels={"file": "report.html"}),
        metrics=report(update(RESULTS / "{study}/metrics.csv"), category="{study}", labels={"file": "metrics.csv"}),
        summary=report(update(RESULTS / "{study}/summary.html"), category="{study}", labels={"file": "summary.html"}),
        answers=update(RESULTS / "{study}/answers.json"),
        validation=update(RESULTS / "{study}/validation.csv"),
        per_group=update(RESULTS / "{study}/per_group.csv"),
        per_user=update(RESULTS / "{study}/per_user.parquet"),
        replicates=update(RESULTS / "{study}/replicates.parquet"),
        config=update(RESULTS / "{study}/config.resolved.yaml"),
    log:
        LOGS / "publish/{study}.log",
    wildcard_constraints:
        study=one_of(PLAN.config.studies),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=publication,
        steps=steps_behind,
    shell:
        "printf %s {params.steps:q} | {params.command} {log:q}"


rule publish_claims:
    """Copy the page of the papers' claims from the cache into its folder."""
    input:
        page=cached_report("report.html"),
        record=cached_report("step.json"),
    output:
        page=report(update(RESULTS / "claims/report.html"), category="claims", labels={"file": "report.html"}),
    log:
        LOGS / "publish/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=publication,
        steps=steps_behind,
    shell:
        "printf %s {params.steps:q} | {params.command} {log:q}"


rule result_file:
    """Stand for one table or figure. Which of them a study has depends on its runs, and `publish` copies them all."""
    input:
        record=cached_report("step.json"),
        published=ancient(RESULTS / "{study}/report.html"),
    output:
        report(update(RESULTS / "{study}/{file}"), category="{study}", labels={"file": "{file}"}),
    log:
        LOGS / "publish/{study}/{file}.log",
    wildcard_constraints:
        study=one_of(PLAN.targets),
        file=INNER_FILES,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "test -s {output:q} || {{ echo 'Error: the report has no' {wildcards.file:q} | tee {log:q} >&2; exit 1; }}"


for TARGET in PLAN.targets:

    rule:
        name:
            TARGET
        input:
            results_of([TARGET]),


rule clean:
    """Remove cached steps that neither this config nor a report in the results folder needs."""
    log:
        LOGS / "clean.log",
    localrule: True
    run:
        summary = clean(PLAN)
        Path(log[0]).write_text(summary)
        print(summary)


# Snakemake calls these three only if this workflow is the main one or included, and not if it is a module.
onstart:
    messages.begin(PLAN)
    stopping.while_running()
    start_warm(PYTHON, local=workflow.local_exec and not CONDA)
    internals.drop_default_rate_limit(workflow)


onsuccess:
    print(messages.headlines(PLAN), file=sys.stderr)


onerror:
    causes = messages.failures(PLAN)
    if not stopping.stopped.is_set() and (smaller := smaller_studies(PLAN)):
        messages.HELD.close()
        run_smaller(config.get("recaudit", config), smaller)
    print(causes, file=sys.stderr)
