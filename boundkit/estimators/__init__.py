"""scikit-learn estimators that train until the gradient falls to its own noise."""
