"""Shortlists of the best subsets for least squares and ridge. Start at `branching.py`."""
