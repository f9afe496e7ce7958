"""This route calls a model that the `llm` library knows."""
