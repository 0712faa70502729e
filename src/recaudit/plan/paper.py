"""Check a study's `paper` against its planned runs, so that a wrong name is found before anything trains."""

from collections.abc import Collection

from recaudit.config.mistakes import Mistakes
from recaudit.config.paper import Paper, PaperFigure, PaperTable
from recaudit.errors import InputError, nearest
from recaudit.plan.datasets import blaming
from recaudit.runs.naming import label_of, matching, method_of
from recaudit.runs.plan import RepeatPlan, StudyPlan
from recaudit.sections.paper.selection import datasets_of, reference, selected


def check_paper(paper: Paper, study: StudyPlan, runs: list[RepeatPlan]) -> None:
    """Raise the first mistake of every table and figure."""
    mistakes = Mistakes()
    for kind in ("tables", "figures"):
        for name, entry in getattr(paper, kind).items():
            with mistakes.noting(), blaming("studies", study.name, "paper", kind, name):
                check_entry(entry, study, runs)
    mistakes.refuse()


def check_entry(entry: PaperTable | PaperFigure, study: StudyPlan, runs: list[RepeatPlan]) -> None:
    """Raise if a table or figure names something that the study does not have."""

    def known(kind: str, wanted: Collection[object], valid: Collection[object]) -> None:
        for name in (name for name in wanted if name is not None and name not in valid):
            raise InputError(f"the study has no {kind} '{name}'. {nearest(str(name), map(str, valid))}")

    datasets = datasets_of(entry, study)
    known("dataset", datasets, study.datasets)
    if entry.league:
        known("goal", [entry.league.goal], study.questions.goals)
        known("loss", [entry.league.loss], study.questions.losses)
    known("metric", entry.metrics if isinstance(entry, PaperTable) else [entry.x, entry.y], study.metrics)
    known("k", entry.k if isinstance(entry, PaperTable) else [entry.k], study.k)
    for dataset in datasets:
        names = [(run.model, label_of(run.used)) for run in runs if run.dataset == dataset and not run.yardstick]
        for row in selected(entry, names):
            if isinstance(entry, PaperTable) and entry.against != "best":
                # In a league, a method has only one setting, so its name is enough.
                reference(entry.against, row, matching(names, entry.against)[:1] if entry.league else names)
    printed = {name for run in runs for name in (run.model, label_of(run.used), method_of(label_of(run.used)))}
    known("name", entry.names, {*printed, *study.datasets, *study.metrics})
