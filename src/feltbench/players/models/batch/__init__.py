"""These modules send many requests at once, and collect their replies later."""
