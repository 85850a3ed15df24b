"""Searches and cross-validation."""
