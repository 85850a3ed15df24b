"""What the ported functions share: options, tables, progress and the base of the models."""
