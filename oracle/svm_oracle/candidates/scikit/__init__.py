"""What scikit-learn's estimators state, and what they were fitted to."""
