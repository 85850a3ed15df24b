"""Decision trees, grown on numpy, and forests, grown by scikit-learn."""
