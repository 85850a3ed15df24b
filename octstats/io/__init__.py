"""A reader for each file format, and the bundled data."""
