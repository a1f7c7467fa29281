"""Studying a corpus: concordances, collexemes, features, and comparisons of groups."""
