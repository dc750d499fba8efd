"""Commands that a rollout adds to the helper on each host. Standard library only, and Python 3.9."""
