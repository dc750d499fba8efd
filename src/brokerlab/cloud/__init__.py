"""Machines on AWS, Azure and GCP: what to make, what it costs, and how it ends."""
