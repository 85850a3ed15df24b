"""Each fit, written once. Arguments are finite float arrays that have been checked."""
