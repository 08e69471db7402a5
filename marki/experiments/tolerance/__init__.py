"""How good each part must be: a sweep that chooses its own points."""
