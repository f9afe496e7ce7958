"""These modules say what a call costs."""
