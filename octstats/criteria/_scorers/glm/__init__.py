"""The fast scorer of generalised linear models."""
