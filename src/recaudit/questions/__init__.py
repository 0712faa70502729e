"""A folder for each question, which decides its answer once, words it, and shows its evidence."""
