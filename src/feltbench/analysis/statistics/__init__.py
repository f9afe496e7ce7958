"""These modules estimate scores and their uncertainty."""
