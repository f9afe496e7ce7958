"""This route calls a hosted provider through Pydantic AI."""
