"""Playing and grading on a Dask cluster."""
