"""The public names that are new since 0.1.0, by subject."""
