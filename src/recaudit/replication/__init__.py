"""The tables, figures and claims of the two papers, and their printed values beside ours."""

TITLE = "The papers' tables"
FILES = (
    "printed",
    "datasets",
    "models",
    "strategies",
    "methods",
    "robustness",
    "standings",
    "best_methods",
    "main_groups",
    "distance",
    "trade_offs",
)
FROM_THE_PAPERS = True
