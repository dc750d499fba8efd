"""A cluster: its description, and the decisions behind deploying it."""
