"""Training rows in, training rows out."""
