"""These modules turn boards and matches into text."""
