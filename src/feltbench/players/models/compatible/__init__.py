"""This route calls any OpenAI-compatible server directly."""
