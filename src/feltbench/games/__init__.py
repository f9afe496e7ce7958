"""The built-in games import `feltbench.core` and nothing else of the package."""
