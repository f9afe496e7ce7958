"""The chance of reaching a target, by dynamic programming."""
