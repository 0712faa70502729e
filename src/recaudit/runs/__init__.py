"""A study's runs, gathered over their seeds and cutoffs. Nothing here knows a question."""
