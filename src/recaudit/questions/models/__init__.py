"""Which model is best?"""

TITLE = "Models"
FILES = ("model_ranking",)
