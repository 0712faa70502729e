"""The protocol audit, where the rows went, and what the study cost."""

from collections.abc import Iterator

import pandas as pd

from recaudit.analysis.audit import data, runs, time
from recaudit.analysis.audit.advice import ADVICE
from recaudit.analysis.audit.findings import Findings
from recaudit.analysis.results import DatasetResults, StudyResults
from recaudit.report.cells import labels, layout, number
from recaudit.report.table import Cell, Table
from recaudit.report.view import Picture, View
from recaudit.sections.base import Section


class Audit(Section):
    """Checks the data and the runs for whatever could make a number mislead."""

    title = "Audit and compute"
    files = ("audit", "rows", "compute", "winners", "meanings", "rule_graph")

    def compute(self, results: StudyResults) -> dict[str, pd.DataFrame]:
        """Run every check on every dataset."""
        rows = (
            {"dataset": dataset.name, "check": check, "passed": finding is None, "finding": finding}
            | dict(zip(("effect", "remedy"), ADVICE[check] if finding else (None, None), strict=True))
            for dataset in results.datasets
            for check, finding in checks(dataset, results.table("participation", dataset=dataset.name))
        )
        return {"audit": pd.DataFrame(rows)}

    def render(self, view: View) -> Iterator[Table | Picture]:
        """List the checks, the rows and the cost, and draw the rules."""
        from recaudit.report.rule_graph import rule_graph

        columns = labels("dataset", "check", "passed", "finding")
        yield Table("audit", "Every check", "The protocol audit.", *layout(view.tables["audit"], columns), keys=2)
        if not view.last:
            return
        columns = labels(*view.tables["rows"].columns.drop("rows")) | {"rows": number("rows", ",d")}
        caption = "Every row that was read is counted once for each seed and cutoff."
        yield Table("rows", "Where the rows went", caption, *layout(view.tables["rows"], columns), any_k=True)

        yield winners_table(view.tables["tuning"])
        compute = view.tables["compute"]
        columns = labels("dataset", "stage", "model") | {"jobs": number("jobs", "d")}
        columns |= {"CPU seconds": number("cpu_seconds", ",.0f"), "peak MB": number("peak_mb", ",d")}
        minutes = compute["cpu_seconds"].sum() / 60
        caption = f"{minutes:,.1f} CPU minutes from the split to the evaluation, measured when each job ran."
        yield Table("compute", "Compute time", caption, *layout(compute, columns), any_k=True)
        rows = [[Cell(name), Cell(info.heading), Cell(info.meaning)] for name, info in view.plan.metrics.items()]
        header, caption = ["column", "metric", "meaning"], "An arrow points the better way."
        data = pd.DataFrame([[cell.text for cell in row] for row in rows], columns=header)
        yield Table("meanings", "What the metrics mean", caption, header, rows, data, any_k=True)
        caption = "Each box is a rule, and each arrow a cached file."
        yield Picture("rule_graph", "The rule graph", caption, rule_graph(view.edges), any_k=True)


def winners_table(tuning: pd.DataFrame) -> Table:
    """Lay out the settings that won each model's tuning."""
    winners = tuning[tuning["chosen"]] if len(tuning) else tuning
    columns = labels(*(name for name in ("dataset", "model", "run", "seed", "cutoff") if name in winners))
    keys = len(columns)
    columns |= labels("settings") | {
        "nDCG on validation": number("valid_ndcg"),
        "best epoch": number("best_epoch", "g"),
    }
    caption = "The settings with which each model was trained. Those that are not named had their defaults."
    return Table("winners", "The winning settings", caption, *layout(winners, columns), winners, any_k=True, keys=keys)


def checks(dataset: DatasetResults, participation: pd.DataFrame) -> Findings:
    """Yield every check of one dataset, in the order of the pipeline."""
    baselines = [run for arm in dataset.arms if arm.baseline is arm for run in arm.all_runs]
    yield from data.split_checks(baselines)
    yield from data.oddity_checks(dataset, baselines)
    yield from time.split_checks(baselines)
    yield from time.cutoff_checks(baselines)
    yield from data.group_checks(baselines)
    yield from data.participation_check(participation)
    yield from runs.intervention_checks(dataset.arms, dataset.plan.protocol.train_on)
    yield from time.policy_checks(dataset.arms)
    yield from runs.model_checks(dataset.arms, dataset.pop)
    yield from runs.reranker_checks(dataset.arms)
    yield from runs.list_checks(dataset.arms)
    yield from data.notes(dataset, baselines)
