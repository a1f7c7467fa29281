"""The published learner (Dunn, 2018): association thresholds and tabu search under its description length."""
