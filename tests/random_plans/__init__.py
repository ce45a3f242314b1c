"""Random tables, plans and stages, each with its meaning in plain Python."""
