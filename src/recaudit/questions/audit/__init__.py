"""What could make a number mislead?"""

TITLE = "Audit and compute"
FILES = ("audit", "rows", "compute", "winners", "meanings", "rule_graph")
