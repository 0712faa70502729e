"""Does every user get a list? To ask it, copy this folder to src/recaudit/questions/served, and add to `SECTIONS`:

"served": "recaudit.questions.served",
"""

TITLE = "Users without a list"
FILES = ()
