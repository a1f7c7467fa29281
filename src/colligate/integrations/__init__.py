"""colligate inside scikit-learn, spaCy and NLTK."""
