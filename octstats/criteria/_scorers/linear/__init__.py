"""The fast scorer of least squares, ridge and their kin. Start at `scorer.py`."""
