"""Which items get the exposure."""

TITLE = "Item groups"
FILES = ("exposure",)
