"""Working on a live cluster that the lab did not install: finding it, judging it safe, and taking turns."""
