"""These modules turn the text of a reply into one move."""
