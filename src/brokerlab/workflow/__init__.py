"""Opening, watching and finishing a run."""
