"""These modules gather what each page of the report shows."""
