"""Filtering, splitting, groups, and what counts as seen."""
