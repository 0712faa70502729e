"""The tables and figures that the config asks for under `paper`."""

TITLE = "For your paper"
FILES = ("paper",)
