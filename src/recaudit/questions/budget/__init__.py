"""How little data can we keep?"""

TITLE = "Data budget"
FILES = ("budget", "policies", "cutoffs", "deleted", "deleted_groups", "harmed", "accuracy", "accuracy_seen_list")
