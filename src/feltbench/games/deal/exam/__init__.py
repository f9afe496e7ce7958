"""These modules set the game's exams."""
