"""Classifiers, and the measures of their predictions."""
