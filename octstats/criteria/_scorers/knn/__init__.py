"""The fast scorer of nearest neighbours."""
