"""Constituency parsers that learn from text alone."""
