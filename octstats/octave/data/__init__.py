"""Reading, drawing, preparing and describing data."""
