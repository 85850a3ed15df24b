"""Moves, strategies and stopping rules. They know only a scorer."""
