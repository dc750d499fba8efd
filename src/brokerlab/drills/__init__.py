"""Failure drills: break a lab's cluster under load, and account for every record."""
