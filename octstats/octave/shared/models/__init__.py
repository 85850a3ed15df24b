"""What all fitted models share: reading their data, predicting, losses, cross-validation and templates."""
