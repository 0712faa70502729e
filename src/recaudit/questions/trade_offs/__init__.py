"""Which fairness method is worth its cost?"""

TITLE = "Trade-offs"
FILES = ("recommendations", "fronts", "front_volumes")
