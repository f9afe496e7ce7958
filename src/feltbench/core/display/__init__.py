"""These modules say how a game is shown: in words, in pictures, as choices and as figures."""
