"""This package finds the chance of reaching a target, by dynamic programming."""
