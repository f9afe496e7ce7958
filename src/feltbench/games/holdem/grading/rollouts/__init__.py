"""These modules play hands out in compiled code. They are imported late, since Numba is slow to load."""
