"""Phrases found without a grammar."""
