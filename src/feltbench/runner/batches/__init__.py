"""These modules send calls in batches, whose replies may be collected by a later command."""
