"""The advanced exam asks how a whole range is played, and measures how far the answer can be exploited."""
