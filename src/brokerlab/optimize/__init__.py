"""The search for a suite's best settings: what to try next, and what the trials show. It runs nothing."""
