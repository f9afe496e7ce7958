"""These modules hold the rules, and what a seat may know."""
