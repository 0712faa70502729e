"""From evaluated runs to intervals, budgets, fronts and findings."""
