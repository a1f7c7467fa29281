"""Constructions: their notation, the matcher, the code that scores them, and the learner."""
