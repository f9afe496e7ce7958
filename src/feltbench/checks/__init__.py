"""Checks before a run (its cost, its players) and after it (verification)."""
