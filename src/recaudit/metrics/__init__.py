"""Accuracy, user fairness and provider fairness of one run."""
