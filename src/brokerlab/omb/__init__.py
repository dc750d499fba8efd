"""Turning OpenMessaging Benchmark's files into a suite."""
