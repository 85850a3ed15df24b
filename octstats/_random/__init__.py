"""Random generators, and the rules by which each dialect draws from them."""
