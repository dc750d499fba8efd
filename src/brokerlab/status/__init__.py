"""How a running cluster is doing."""
