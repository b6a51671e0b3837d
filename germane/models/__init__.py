"""Built-in models and scikit-learn's, fitted to any kind of outcome and scored on held-out rows."""
