"""Recommenders, their tuning, and their rankings."""
