"""These modules search a whole turn and value its ends. Each imports Numba, so import them lazily."""
