"""Partitions, random streams and the search loop. Counts from 0 and prints nothing."""
