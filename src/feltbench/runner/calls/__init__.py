"""Admitting, retrying and storing a call to a model."""
