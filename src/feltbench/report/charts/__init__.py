"""These modules draw the report's charts."""
