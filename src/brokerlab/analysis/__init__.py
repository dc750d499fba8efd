"""Figures, statistics and answers, from a run folder alone."""
