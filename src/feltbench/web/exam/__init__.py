"""These modules let a person sit an exam."""
