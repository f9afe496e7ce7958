"""These modules drive a game: they word each request, read each reply and keep the facts that follow."""
