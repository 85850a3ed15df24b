"""The fast scorers of the discriminants and of normal naive Bayes."""
