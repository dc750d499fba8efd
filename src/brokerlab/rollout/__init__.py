"""Taking a profile to a live cluster, and back."""
