"""What a run with `optimize` ends in: its answer as data, advice, text and a page."""
