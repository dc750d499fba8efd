"""Runs on the hosts, in the helper of `brokerlab.production`: Python 3.9, and no dependencies."""
