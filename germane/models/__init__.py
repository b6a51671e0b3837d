"""scikit-learn's models, fitted to any kind of outcome and scored on held-out rows."""
