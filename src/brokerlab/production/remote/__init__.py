"""The helper that runs as root on each host. Standard library only, and Python 3.9."""
