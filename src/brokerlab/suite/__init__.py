"""Suites: what to measure, and its expansion into points."""
