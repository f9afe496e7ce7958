"""Games played to their end at speed, in Numba. Importing any module here imports Numba, so do it lazily."""
