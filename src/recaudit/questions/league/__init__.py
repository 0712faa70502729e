"""Which fairness method does most at an equal cost in accuracy?"""

TITLE = "League table"
FILES = ("league",)
