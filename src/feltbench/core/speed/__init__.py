"""These helpers make slow work quicker, and change no result."""
