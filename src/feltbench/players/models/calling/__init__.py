"""These modules hold what every route to a model does around one call."""
