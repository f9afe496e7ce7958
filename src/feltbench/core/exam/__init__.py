"""These modules hold an exam, its scores, and the papers that its questions make up."""
