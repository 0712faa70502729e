import pandas as pd

from recaudit.analysis import answers, audit, budget, collect, comparisons, fronts, printed, rankings
from recaudit.analysis.arms import best_model, gather
from recaudit.analysis.verdicts import verdicts
from recaudit.job import Job


def main(job: Job) -> None:
    datasets, questions = job.params["datasets"], job.params["questions"]
    collected = collect.collect(job)
    runs = [run for run in collected if not run.plan["yardstick"]]
    arms, yardsticks = gather(runs), gather([run for run in collected if run.plan["yardstick"]])
    tables = {
        "metrics": collect.metrics_table(runs, "test", job.params["k"]),
        "validation": collect.metrics_table(runs, "valid", job.params["k"]),
        "per_user": collect.stacked(runs, "users"),
        "per_group": collect.stacked(runs, "groups"),
        "tuning": collect.tuning_table(runs),
        "compute": collect.compute_table(runs),
        "datasets": pd.DataFrame(collect.dataset_row(job, name, about) for name, about in datasets.items()),
        "summary": comparisons.summary_table(arms).merge(rankings.place_table(arms), how="left"),
        "group_results": comparisons.group_table(arms),
        "budget": budget.budget_table(arms, datasets, questions),
        "recommendations": fronts.recommendation_table(arms, questions),
        "best_methods": rankings.best_method_table(arms, questions),
        "robustness": rankings.robustness_table(arms),
        "standings": rankings.standing_table(arms),
        "audit": audit.audit_table(arms, yardsticks, datasets),
        "rows": audit.removal_table(arms),
    }
    tables["fronts"], tables["front_volumes"] = fronts.front_tables(arms, questions)
    tables["printed"] = (
        printed.comparison_table(job.files["printed"], arms, tables, job.params) if job.files else pd.DataFrame()
    )
    for name, table in tables.items():
        job.write(name, table)

    for pop in yardsticks:
        own = [arm for arm in arms if arm.dataset == pop.dataset]
        datasets[pop.dataset] |= {
            "answers": answers.answers(own, pop, tables, questions),
            "verdicts": verdicts(own, tables),
            "best_model": best_model(own).model,
            "pop": pop.mean("ndcg"),
        }
    job.info.update(
        tables=list(tables), datasets=datasets, questions=questions, k=job.params["k"], seeds=len(arms[0].runs)
    )
