"""Generalised linear models, the linear one among them."""
