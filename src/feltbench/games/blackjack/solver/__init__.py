"""These modules find the expected value of each action, by counting the cards that can come."""
