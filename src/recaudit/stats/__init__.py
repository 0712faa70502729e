"""Intervals, tests and resampling. Nothing here knows a run or a question."""
