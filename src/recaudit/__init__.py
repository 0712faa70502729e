"""Measure what data minimization and fairness interventions do to a recommender."""
