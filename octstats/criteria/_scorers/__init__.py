"""The fast scorers, each of which must agree with the plain call of its criterion."""
